// The part of the plane that every panel shows. Pixels count from the top left of a panel's plot.

class View {
  x = 0;
  y = 0;
  // Pixels to a unit of y.
  scale = 1;
  width = 1;
  height = 1;
  // Away from the equator a degree of longitude is drawn shorter, unless the rows span too many latitudes for one ratio.
  aspect = inDegrees && sizeOf(mainExtent.box)[1] < 60 ? Math.max(cosine(centreOf(mainExtent.box)[1] || 0), 0.2) : 1;

  get scaleX() { return this.scale * this.aspect; }
  get middle() { return [this.width / 2, this.height / 2]; }
  get box() { return around([this.x, this.y], [this.width / this.scaleX, this.height / this.scale]); }

  // The shifts in x at which the table is drawn: a close view goes on past the antimeridian.
  get copies() {
    if (!goesRound || sizeOf(this.box)[0] >= 360) return [0];
    return [-360, 0, 360].filter((shift) => meets(this.box, [shift - 180, -Infinity, shift + 180, Infinity]));
  }

  // The boxes that can be seen, each shifted to where it is drawn.
  inSight(boxes) {
    return this.copies.flatMap((shift) => {
      const sight = shifted(this.box, -shift);
      return boxes.filter((box) => meets(box, sight)).map((box) => shifted(box, shift));
    });
  }

  toX(x) { return this.width / 2 + (x - this.x) * this.scaleX; }
  toY(y) { return this.height / 2 - (y - this.y) * this.scale; }
  placeAt([left, top]) { return [this.x + (left - this.width / 2) / this.scaleX, this.y - (top - this.height / 2) / this.scale]; }

  // Returns left, top, right and bottom, cut off just outside the plot.
  pixelsOf(box) {
    return [
      clamp(this.toX(box[0]), -8, this.width + 8), clamp(this.toY(box[3]), -8, this.height + 8),
      clamp(this.toX(box[2]), -8, this.width + 8), clamp(this.toY(box[1]), -8, this.height + 8),
    ];
  }

  centreOn([x, y]) {
    [this.x, this.y] = [wrapped(x), y].map((value) => clamp(value, -MAX_COORDINATE, MAX_COORDINATE));
  }

  pan(right, down) { this.centreOn(this.placeAt([this.width / 2 - right, this.height / 2 - down])); }

  // Keeps the place under a pixel where it is.
  zoom(factor, pixel = this.middle) {
    const [x, y] = this.placeAt(pixel);
    this.#setScale(this.scale * factor);
    this.pan(pixel[0] - this.toX(x), pixel[1] - this.toY(y));
  }

  fit(box) {
    const [width, height] = sizeOf(box);
    this.centreOn(centreOf(box));
    this.#setScale(0.92 * Math.min(this.width / this.aspect / width, this.height / height));
  }

  // Brings a place to the middle, unless it is well in sight.
  reveal(place) {
    const inner = around([this.x, this.y], sizeOf(this.box).map((side) => 0.94 * side));
    if (!this.copies.some((shift) => contains(inner, shifted(boxOf(place), shift)))) this.centreOn(place);
  }

  // From well beyond all rows, down to where doubles still tell pixels apart.
  #setScale(scale) {
    const widest = clamp(20 * Math.max(...sizeOf(fullExtent)), inDegrees ? 1000 : 1e8, 20 * MAX_COORDINATE);
    this.scale = clamp(scale, this.height / widest, inDegrees ? 1e8 : 1e3);
  }
}
