// Boxes, as [minX, minY, maxX, maxY] with their edges included.

const NOWHERE = [Infinity, Infinity, -Infinity, -Infinity];
const EVERYWHERE = [-Infinity, -Infinity, Infinity, Infinity];

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

// The page's data writes a point as two numbers, and an empty box as none.
const boxOf = (cells = []) => ({ 0: NOWHERE, 2: [...cells, ...cells], 4: cells })[cells.length];
const around = ([x, y], [width, height]) => [x - width / 2, y - height / 2, x + width / 2, y + height / 2];

const isEmpty = (box) => !(box[0] <= box[2]);
const centreOf = (box) => [box[0] / 2 + box[2] / 2, box[1] / 2 + box[3] / 2];
const sizeOf = (box) => [box[2] - box[0], box[3] - box[1]];
const shifted = (box, x) => [box[0] + x, box[1], box[2] + x, box[3]];
const grown = (box, x, y) => [box[0] - x, box[1] - y, box[2] + x, box[3] + y];
const union = (a, b) => [Math.min(a[0], b[0]), Math.min(a[1], b[1]), Math.max(a[2], b[2]), Math.max(a[3], b[3])];
const unionOf = (boxes) => boxes.reduce(union, NOWHERE);
const meets = (a, b) => a[0] <= b[2] && a[2] >= b[0] && a[1] <= b[3] && a[3] >= b[1];
const contains = (a, b) => a[0] <= b[0] && a[2] >= b[2] && a[1] <= b[1] && a[3] >= b[3];
