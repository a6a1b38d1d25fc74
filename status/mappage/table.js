// The table's data, and where its rows lie.

const page = JSON.parse(byId("page").textContent);
const sample = page.sample.map(boxOf);
const sumRows = (groups) => groups.reduce((rows, group) => rows + group.rows, 0);

function layoutOf(snapshot) {
  const files = snapshot.files.map((file) => {
    const groups = file.groups.map((group) => ({ ...group, box: boxOf(group.box) }));
    const bounds = file.bounds ? boxOf(file.bounds) : EVERYWHERE;
    return { groups, bounds, added: file.added, box: unionOf(groups.map((group) => group.box)) };
  });
  const groups = files.flatMap((file) => file.groups);
  return { at: snapshot.at, score: snapshot.score, liveRows: snapshot.live_rows, storedRows: sumRows(groups), files, groups };
}

const now = layoutOf(page.now);
const before = page.before && layoutOf(page.before);
const addedGroups = now.files.filter((file) => file.added).flatMap((file) => file.groups);

const fullExtent = unionOf([...sample, ...now.files.map((file) => file.box)]);
const inDegrees = page.crs.unit.name === "degree" || !page.crs.srid && contains([-360, -90, 360, 90], fullExtent);
const windowsWrap = page.crs.wraps && inDegrees;
// Longitudes are stored as given, so only a table that keeps within ±180 can be drawn as going round.
const goesRound = windowsWrap && contains([-180.001, -Infinity, 180.001, Infinity], fullExtent);
const wrapped = (x) => (goesRound && Math.abs(x) > 180 ? x - 360 * Math.round(x / 360) : x);

// The extent of the boxes, without those far from the middle 98% of the rows.
function withoutOutliers(rows, groups) {
  if (rows.length < 10) return unionOf([...rows, ...groups]);
  const trim = Math.ceil(rows.length / 100);
  const [lows, highs] = [[0, 1], [2, 3]].map((edges) => edges.map((edge) => Float64Array.from(rows, (box) => box[edge]).sort()));
  const core = [...lows.map((values) => values[trim]), ...highs.map((values) => values.at(-1 - trim))];
  const reach = Math.max(...sizeOf(core));
  const fence = grown(core, reach, reach);
  return unionOf([...rows.filter((box) => meets(fence, box)), ...groups.filter((box) => contains(fence, box))]);
}

function findMainExtent() {
  const groups = now.groups.map((group) => group.box);
  const plain = withoutOutliers(sample, groups);
  if (goesRound && sizeOf(plain)[0] > 180) {
    // Rows on both sides of the antimeridian are neighbours.
    const eastward = sample.map((box) => (box[2] < 0 ? shifted(box, 360) : box));
    const joined = withoutOutliers(eastward, []);
    if (sizeOf(joined)[0] < 120) return { box: joined, hasOutliers: !contains(joined, unionOf(eastward)) };
  }
  return { box: plain, hasOutliers: !contains(plain, fullExtent) };
}

const mainExtent = findMainExtent();

const METRES_PER_DEGREE = 111_320;
const cosine = (degrees) => Math.cos(clamp(degrees, -90, 90) * Math.PI / 180);

// The length of one unit of x at this y, or 0 if that is unknown.
const metresPerX = (y) => (inDegrees ? METRES_PER_DEGREE * cosine(y) : page.crs.unit.metres);
