"use strict";
const byId = (id) => document.getElementById(id);
const page = JSON.parse(byId("page").textContent);

// A box is [minX, minY, maxX, maxY].
const NOWHERE = [Infinity, Infinity, -Infinity, -Infinity];
const EVERYWHERE = [-Infinity, -Infinity, Infinity, Infinity];
const union = (a, b) => [Math.min(a[0], b[0]), Math.min(a[1], b[1]), Math.max(a[2], b[2]), Math.max(a[3], b[3])];
const meets = (a, b) => a[0] <= b[2] && a[2] >= b[0] && a[1] <= b[3] && a[3] >= b[1];
const square = ([x, y], side) => [x - side / 2, y - side / 2, x + side / 2, y + side / 2];
const sumRows = (groups) => groups.reduce((rows, group) => rows + group.rows, 0);
const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const percent = (share) => `${(100 * share).toFixed(1)}%`;

const panels = page.panels.map((panel) => {
  const files = panel.files.map((cells) => {
    const groups = cells.map(([rows, ...box]) => ({ rows, box: [EVERYWHERE, NOWHERE][box.length] ?? box }));
    return { groups, box: groups.map((group) => group.box).reduce(union, NOWHERE) };
  });
  const groups = files.flatMap((file) => file.groups);
  const element = byId("panel").content.firstElementChild.cloneNode(true);
  element.querySelector("h2").textContent = `${panel.title}: a typical window reads ${percent(panel.score)}`;
  element.querySelector(".quiet").textContent = [
    count(sumRows(groups), "row"), count(files.length, "file"), count(groups.length, "row group"),
    `${panel.at.slice(0, 16).replace("T", " ")} UTC`,
  ].join(" · ");
  document.querySelector("main").append(element);
  return { files, groups, canvas: element.querySelector("canvas"), reads: element.querySelector(".reads") };
});
byId("hint").hidden = panels.length > 1;
byId("width").value = Number(page.window.toPrecision(2)) || 0.1;

const windowAt = (centre) => square(centre, Math.max(Number(byId("width").value), 0));
const groupsRead = (panel, box) => panel.groups.filter((group) => meets(group.box, box));

// The window starts at the sampled place with the median cost, so that it flatters nothing.
function typicalPlace() {
  const step = Math.ceil(page.sample.length / 101);
  const places = page.sample.filter((_, i) => i % step === 0)
    .map((place) => ({ place, rows: sumRows(groupsRead(panels.at(-1), windowAt(place))) }))
    .sort((a, b) => a.rows - b.rows);
  return places[places.length >> 1]?.place ?? [0, 0];
}

let place = typicalPlace();
const view = { x: 0, y: 0, scale: 1 };

function show([minX, minY, maxX, maxY]) {
  const { clientWidth, clientHeight } = panels[0].canvas;
  view.x = minX / 2 + maxX / 2;
  view.y = minY / 2 + maxY / 2;
  view.scale = 0.94 * Math.min(clientWidth / (maxX - minX || 1), clientHeight / (maxY - minY || 1));
  redraw();
}

function showAll() {
  show(page.sample.map((centre) => square(centre, 0)).reduce(union, windowAt(place)));
}

function draw(panel) {
  const { canvas } = panel;
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  const clamp = (value, size) => Math.min(Math.max(value, -4), size + 4);
  const toX = (x) => clamp(width / 2 + (x - view.x) * view.scale, width);
  const toY = (y) => clamp(height / 2 - (y - view.y) * view.scale, height);
  const onScreen = ([minX, minY, maxX, maxY]) => [toX(minX), toY(maxY), toX(maxX) - toX(minX) || 1, toY(minY) - toY(maxY) || 1];
  const outline = (items, colour, lineWidth) => {
    Object.assign(pen, { strokeStyle: colour, lineWidth });
    for (const { box } of items.filter((item) => item.box[0] <= item.box[2])) pen.strokeRect(...onScreen(box));
  };
  const query = windowAt(place);
  const read = groupsRead(panel, query);
  const rows = sumRows(panel.groups) || 1;

  // The shade deepens with the share of rows read, so a wide group of a few large features stays faint.
  for (const group of read) {
    pen.fillStyle = `rgb(226 94 16 / ${Math.min(5 * group.rows / rows, 0.4)})`;
    pen.fillRect(...onScreen(group.box));
  }
  pen.fillStyle = "rgb(28 37 48 / 45%)";
  for (const [x, y] of page.sample) pen.fillRect(toX(x) - 0.75, toY(y) - 0.75, 1.5, 1.5);
  if (byId("show-groups").checked) outline(panel.groups, "rgb(31 102 181 / 35%)", 1);
  if (byId("show-files").checked) outline(panel.files, "rgb(107 63 160 / 70%)", 1.5);
  outline(read, "rgb(226 94 16 / 85%)", 1.5);
  outline([{ box: query }], "#000", 2);
  pen.beginPath();
  pen.arc(toX(place[0]), toY(place[1]), 9, 0, 2 * Math.PI);
  pen.stroke();

  const opened = panel.files.filter((file) => meets(file.box, query)).length;
  panel.reads.textContent = `The window at ${place.map((value) => Number(value.toFixed(3))).join(", ")} reads ` +
    `${count(sumRows(read), "row")} (${percent(sumRows(read) / rows)}): ` +
    `${count(read.length, "row group")} in ${count(opened, "file")}.`;
}

let frame = 0;
function redraw() {
  cancelAnimationFrame(frame);
  frame = requestAnimationFrame(() => panels.forEach(draw));
}

for (const { canvas } of panels) {
  const under = (event) => [
    view.x + (event.offsetX - canvas.clientWidth / 2) / view.scale,
    view.y - (event.offsetY - canvas.clientHeight / 2) / view.scale,
  ];
  const keepUnder = (event, [x, y]) => {
    const [nowX, nowY] = under(event);
    view.x += x - nowX;
    view.y += y - nowY;
    redraw();
  };
  let grip = null;
  canvas.onpointerdown = (event) => {
    grip = { at: under(event), x: event.offsetX, y: event.offsetY, dragged: false };
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    if (grip && (grip.dragged ||= Math.hypot(event.offsetX - grip.x, event.offsetY - grip.y) > 3)) keepUnder(event, grip.at);
  };
  canvas.onpointerup = (event) => {
    if (grip && !grip.dragged) place = under(event);
    grip = null;
    redraw();
  };
  canvas.onwheel = (event) => {
    event.preventDefault();
    const at = under(event);
    view.scale *= Math.exp(-event.deltaY / 400);
    keepUnder(event, at);
  };
}
for (const input of document.querySelectorAll("input")) input.oninput = redraw;
byId("zoom-all").onclick = showAll;
byId("zoom-window").onclick = () => show(square(place, 20 * byId("width").value));
onresize = redraw;
showAll();
panels.forEach(draw);
