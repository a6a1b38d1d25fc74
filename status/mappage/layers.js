// What a plot shows. Boxes are summed into pixels rather than painted over each other,
// so a colour means the same under ten row groups as under ten thousand.

// How each layer's boxes are outlined.
const LAYERS = {
  rows: { colour: "#1c2530", opacity: 0.25 },
  groups: { colour: "#5d6b7a", opacity: 0.6 },
  read: { colour: "#1457c2", opacity: 1, thickness: 2 },
  added: { colour: "#0b7d4b", opacity: 0.9 },
  files: { colour: "#8a2fb5", opacity: 0.9 },
};

// Each shade is for the shares below its limit.
const SHADES = [
  { limit: 0.001, colour: "#fffdee" },
  { limit: 0.003, colour: "#fff9da" },
  { limit: 0.01, colour: "#fff2c2" },
  { limit: 0.03, colour: "#fee6ab" },
  { limit: 0.1, colour: "#fdd49a" },
  { limit: 0.3, colour: "#fbbd90" },
  { limit: Infinity, colour: "#f6a28c" },
];

// A colour as the four bytes of an ImageData pixel.
const pixelOf = (colour) => new Uint32Array(Uint8Array.from(`${colour}ff`.match(/\w\w/g), (hex) => parseInt(hex, 16)).buffer)[0];

// Sums rectangles over the plot's pixels. Each costs four additions, whatever its size.
class Coverage {
  constructor(view) {
    this.width = view.width;
    this.height = view.height;
    this.corners = new Float64Array((view.width + 1) * (view.height + 1));
  }

  // The right and bottom pixels are left out.
  add(left, top, right, bottom, value) {
    [left, right] = [clamp(left, 0, this.width), clamp(right, 0, this.width)];
    [top, bottom] = [clamp(top, 0, this.height), clamp(bottom, 0, this.height)];
    if (left >= right || top >= bottom) return;
    const stride = this.width + 1;
    this.corners[top * stride + left] += value;
    this.corners[top * stride + right] -= value;
    this.corners[bottom * stride + left] -= value;
    this.corners[bottom * stride + right] += value;
  }

  // Colours each pixel whose sum is positive. Also tells what share of the plot that was, and its mean sum.
  paint(pixelFor) {
    const image = new ImageData(this.width, this.height);
    const pixels = new Uint32Array(image.data.buffer);
    const columns = new Float64Array(this.width);
    let [inked, total] = [0, 0];
    for (let y = 0; y < this.height; y++) {
      for (let x = 0, sum = 0; x < this.width; x++) {
        sum += columns[x] += this.corners[y * (this.width + 1) + x];
        if (sum > 0) {
          pixels[y * this.width + x] = pixelFor(sum);
          inked++;
          total += sum;
        }
      }
    }
    const canvas = Object.assign(document.createElement("canvas"), { width: this.width, height: this.height });
    canvas.getContext("2d").putImageData(image, 0, 0);
    return { canvas, inked: inked / pixels.length, depth: total / (inked || 1) };
  }
}

// Shades each place by the share of rows that a window of this size reads when it is centred there.
function drawShade(pen, view, layout, [width, height]) {
  const coverage = new Coverage(view);
  const sight = view.box;
  const add = (box, rows) => meets(box, sight) && coverage.add(...view.pixelsOf(box).map(Math.round), rows);
  for (const group of layout.groups) {
    const reach = group.always ? EVERYWHERE : grown(group.box, width / 2, height / 2);
    if (!goesRound) add(reach, group.rows);
    else if (sizeOf(reach)[0] >= 360) add([-Infinity, reach[1], Infinity, reach[3]], group.rows);
    else for (const shift of [-360, 0, 360]) add(shifted(reach, shift), group.rows);
  }
  const shades = SHADES.map(({ limit, colour }) => ({ rows: limit * layout.storedRows, pixel: pixelOf(colour) }));
  pen.drawImage(coverage.paint((rows) => shades.find((shade) => rows < shade.rows).pixel).canvas, 0, 0);
}

// Outlines fade as they fill the plot or pile up in bands, so that the rows and the shade show through.
function drawOutlines(pen, view, boxes, { colour, opacity, thickness = 1 }) {
  if (boxes.length === 0) return;
  const coverage = new Coverage(view);
  for (const box of boxes) {
    const [left, top, right, bottom] = view.pixelsOf(box).map(Math.floor);
    coverage.add(left, top, right + 1, bottom + 1, 1);
    coverage.add(left + thickness, top + thickness, right + 1 - thickness, bottom + 1 - thickness, -1);
  }
  const pixel = pixelOf(colour);
  const { canvas, inked, depth } = coverage.paint(() => pixel);
  pen.globalAlpha = opacity * Math.min(clamp(0.05 / inked, 0.1, 1), clamp(1.5 / depth, 0.25, 1));
  pen.drawImage(canvas, 0, 0);
  pen.globalAlpha = 1;
}

// A row is a dot at its centre, and also a faint box once that is large enough to see.
function drawRows(pen, view) {
  const inSight = view.inSight(sample);
  const large = inSight.filter((box) => Math.max((box[2] - box[0]) * view.scaleX, (box[3] - box[1]) * view.scale) > 6);
  drawOutlines(pen, view, large, LAYERS.rows);
  // Rows in one pixel share a dot, so that a town is as easy to see as a lone row, and a crowd hides nothing.
  const dots = new Map();
  for (const [x, y] of inSight.map(centreOf)) {
    const pixel = [view.toX(x), view.toY(y)];
    dots.set(Math.floor(pixel[1]) * view.width + Math.floor(pixel[0]), pixel);
  }
  const crowding = dots.size / (view.width * view.height);
  const size = clamp(0.16 / Math.sqrt(crowding), 1.1, 3);
  Object.assign(pen, { fillStyle: LAYERS.rows.colour, globalAlpha: clamp(0.012 / crowding, 0.5, 0.8) });
  for (const [left, top] of dots.values()) pen.fillRect(left - size / 2, top - size / 2, size, size);
  pen.globalAlpha = 1;
}

// Greys out what lies beyond the poles, and beyond the antimeridian where the map stops there.
function drawWorldEdge(pen, view) {
  const [west, east] = [view.copies[0] - 180, view.copies.at(-1) + 180];
  const [left, top, right, bottom] = view.pixelsOf([west, -90, east, 90]);
  pen.beginPath();
  pen.rect(0, 0, view.width, view.height);
  pen.rect(left, top, right - left, bottom - top);
  pen.fillStyle = "#eef1f4";
  pen.fill("evenodd");
}

// A window too small to see gets a ring.
function drawWindow(pen, view, bbox) {
  pen.beginPath();
  for (const box of view.inSight(halvesOf(bbox))) {
    const [left, top, right, bottom] = view.pixelsOf(box);
    pen.rect(left - 0.5, top - 0.5, right - left + 1, bottom - top + 1);
    if (Math.max(right - left, bottom - top) >= 10) continue;
    pen.moveTo((left + right) / 2 + 11, (top + bottom) / 2);
    pen.arc((left + right) / 2, (top + bottom) / 2, 11, 0, 2 * Math.PI);
  }
  for (const [strokeStyle, lineWidth] of [["#fff", 4], ["#000", 2]]) Object.assign(pen, { strokeStyle, lineWidth }).stroke();
}
