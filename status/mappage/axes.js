// The coordinates along a plot's edges, and its scale bar.

// The room for labels, to the left of the plot and below it.
const GUTTER = 20;
const AXIS_COLOUR = "#55616e";

function ticks(low, high, pixelsPerUnit) {
  const limit = (inDegrees ? 140 : 170) / pixelsPerUnit;
  const step = inDegrees && limit >= 30 ? [180, 90, 60, 30].find((degrees) => degrees <= limit) : roundStep(limit);
  const first = Math.ceil(low / step);
  const length = clamp(Math.floor(high / step) - first + 1, 0, 100);
  return Array.from({ length }, (_, i) => rounded((first + i) * step, step));
}

const tickLabel = (value) => (inDegrees ? `${tidy(value)}°` : `${value}`).replace("-", "−");

function drawAxes(pen, view) {
  const [minX, minY, maxX, maxY] = view.box;
  const [west, east] = goesRound ? [view.copies[0] - 180, view.copies.at(-1) + 180] : [minX, maxX];
  const pole = goesRound ? 90 : Infinity;
  Object.assign(pen, { fillStyle: AXIS_COLOUR, font: "11px system-ui, sans-serif", textAlign: "center", textBaseline: "middle" });
  // Both axes run along the pen's x, with the plot on one side.
  const mark = (label, at, length, side) => {
    const margin = pen.measureText(label).width / 2;
    pen.fillRect(Math.floor(at), 0, 1, 4 * side);
    if (at > margin && at < length - margin) pen.fillText(label, at, 12 * side);
  };
  pen.save();
  pen.translate(0, view.height);
  for (const x of ticks(Math.max(minX, west), Math.min(maxX, east), view.scaleX)) mark(tickLabel(wrapped(x)), view.toX(x), view.width, 1);
  pen.rotate(-Math.PI / 2);
  for (const y of ticks(Math.max(minY, -pole), Math.min(maxY, pole), view.scale)) mark(tickLabel(y), view.height - view.toY(y), view.height, -1);
  pen.restore();
  Object.assign(pen, { strokeStyle: "#aab4bf", lineWidth: 1 }).strokeRect(0.5, 0.5, view.width - 1, view.height - 1);
}

// The bar is true from west to east, halfway up the plot.
function drawScaleBar(pen, view) {
  const metres = metresPerX(view.y);
  if (inDegrees && metres < 1) return;
  const perPixel = (metres || 1) / view.scaleX;
  const length = roundStep(100 * perPixel);
  const label = metres ? distance(length) : count(length, "unit");
  const [pixels, bottom] = [length / perPixel, view.height - 8];
  Object.assign(pen, { fillStyle: "rgb(255 255 255 / 85%)", textAlign: "left" });
  pen.fillRect(4, bottom - 18, Math.max(pixels, pen.measureText(label).width) + 8, 22);
  pen.fillStyle = "#1c2530";
  pen.fillRect(8, bottom - 2, pixels, 2);
  pen.fillText(label, 8, bottom - 10);
}
