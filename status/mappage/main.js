// Joins the parts, and keeps the window in the page's address.

const view = new View();
const panels = [before && new Panel("Before the last compaction", before, view), new Panel("Now", now, view)].filter(Boolean);

// The last button's choice of view, which is made again after a resize until the user moves the map.
let framing = null;
let frameRequest = 0;

function draw() {
  [view.width, view.height] = panels[0].plotSize;
  if (framing) view.fit(framing);
  for (const panel of panels) panel.draw((layer) => layerLabel(layer).querySelector("input").checked);
}

function redraw() {
  cancelAnimationFrame(frameRequest);
  frameRequest = requestAnimationFrame(draw);
}

function viewMoved() {
  framing = null;
  redraw();
}

function frame(box) {
  const least = Math.max(...fields.size) || 0.1;
  framing = isEmpty(box) ? around(fields.centre, [least, least]) : Math.max(...sizeOf(box)) > 0 ? box : grown(box, least, least);
  redraw();
}

function zoomBy(factor) {
  view.zoom(factor);
  viewMoved();
}

// Browsers limit how often a page may change its address.
let addressTimer = 0;

function windowChanged(bbox) {
  for (const panel of panels) panel.setWindow(bbox);
  byId("command").replaceChildren(...phrases(bbox ? exportCommand(bbox) : [], " "));
  Object.assign(byId("copy"), { disabled: !bbox, textContent: "Copy" });
  clearTimeout(addressTimer);
  if (bbox) addressTimer = setTimeout(() => history.replaceState(null, "", `#bbox=${bbox}`), 300);
  redraw();
}

function revealWindow() {
  const [x, y] = [view.x, view.y];
  view.reveal(fields.centre);
  if (view.x !== x || view.y !== y) viewMoved();
}

function windowInAddress() {
  const bbox = parseNumbers(location.hash.replace(/^#bbox=/, "").replaceAll(/%2C/gi, ","), 4);
  return bbox && !faultIn(bbox) ? bbox : null;
}

async function copyCommand() {
  try {
    await navigator.clipboard.writeText(byId("command").textContent);
    byId("copy").textContent = "Copied";
  } catch {
    // Plain HTTP has no clipboard.
    getSelection().selectAllChildren(byId("command"));
    byId("copy").textContent = "Selected";
  }
}

const fields = new WindowFields(windowChanged, revealWindow);

for (const panel of panels) {
  followPointers(panel, fields, viewMoved);
  followKeys(panel, fields, viewMoved);
}
for (const [id, action] of Object.entries({
  "zoom-window": () => frame(around(fields.centre, fields.size.map((side) => 8 * side))),
  "zoom-all": () => frame(mainExtent.box),
  "zoom-outliers": () => frame(fullExtent),
  "zoom-in": () => zoomBy(2),
  "zoom-out": () => zoomBy(0.5),
  "copy": copyCommand,
})) byId(id).addEventListener("click", action);
byId("zoom-outliers").hidden = !mainExtent.hasOutliers;
byId("key").addEventListener("input", redraw);
addEventListener("hashchange", () => {
  fields.set(windowInAddress() ?? typicalWindow());
  revealWindow();
});
new ResizeObserver(draw).observe(panels[0].canvas);

writeCaptions();
fields.set(windowInAddress() ?? typicalWindow());
frame(mainExtent.box);
