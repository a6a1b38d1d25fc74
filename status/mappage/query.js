// Windows, and what they read. As in `geoberg export`, one whose minX is above its maxX crosses the antimeridian.

const MAX_COORDINATE = 1e12;
const MAX_WIDTH = inDegrees ? 360 : 1e9;

const crosses = (bbox) => bbox[0] > bbox[2];
const unwrapped = (bbox) => (crosses(bbox) ? [bbox[0], bbox[1], bbox[2] + 360, bbox[3]] : bbox);
const halvesOf = (bbox) => (crosses(bbox) ? [unwrapped(bbox), [bbox[0] - 360, ...bbox.slice(1)]] : [bbox]);

// Drops the noise of binary arithmetic, so that 0.1 + 0.2 is written 0.3.
const tidy = (value) => significant(Number(value.toFixed(12)), 14);

function windowAround([x, y], size) {
  const bbox = around([wrapped(x), y], size);
  if (windowsWrap && size[0] < 360 && Math.abs(wrapped(x)) <= 180) {
    if (bbox[2] > 180) bbox[2] -= 360;
    if (bbox[0] < -180) bbox[0] += 360;
    if (crosses(bbox)) [bbox[1], bbox[3]] = [clamp(bbox[1], -90, 90), clamp(bbox[3], -90, 90)];
  }
  return bbox.map((edge) => tidy(clamp(edge, -MAX_COORDINATE, MAX_COORDINATE)));
}

// Says why export would refuse a window, or returns "".
function faultIn(bbox) {
  if (bbox[1] > bbox[3]) return "MINY is above MAXY.";
  if (!crosses(bbox)) return "";
  if (!windowsWrap) return "MINX is above MAXX, and these coordinates have no antimeridian to cross.";
  const inRange = bbox[0] <= 180 && bbox[2] >= -180 && bbox[1] >= -90 && bbox[3] <= 90;
  return inRange ? "" : "A window across the antimeridian must lie within ±180 and ±90.";
}

function readBy(bbox, layout) {
  const halves = halvesOf(bbox);
  const isMet = (box) => halves.some((half) => meets(box, half));
  const files = layout.files.filter((file) => isMet(file.bounds));
  const groups = files.flatMap((file) => file.groups.filter((group) => group.always || isMet(group.box)));
  const rows = sumRows(groups);
  return { files, groups, rows, share: rows / (layout.storedRows || 1) };
}

// Of a hundred windows on sampled rows, the one with the median cost, so that the first view flatters nothing.
function typicalWindow() {
  const side = significant(page.now.window_side, 2) || 0.1;
  const step = Math.ceil(sample.length / 101);
  const windows = sample.filter((_, i) => i % step === 0)
    .map((box) => windowAround(centreOf(box).map((value) => rounded(value, side / 100)), [side, side]))
    .map((bbox) => ({ bbox, rows: readBy(bbox, now).rows }))
    .sort((a, b) => a.rows - b.rows);
  return windows[windows.length >> 1]?.bbox ?? windowAround([0, 0], [side, side]);
}

function exportCommand(bbox) {
  const flags = [`--bbox=${bbox}`, "-o", "window.geojson"];
  if (page.crs.names.length > 1 && page.crs.srid) flags.unshift(`--srid=${page.crs.srid}`);
  const words = page.table.startsWith("-") ? [...flags, "--", page.table] : [page.table, ...flags];
  return ["geoberg", "export", ...words].map(shellWord);
}
