// One layout on the page: its heading, its plot and its figures.

class Panel {
  constructor(title, layout, view) {
    const element = byId("panel").content.firstElementChild.cloneNode(true);
    const part = (selector) => element.querySelector(selector);
    Object.assign(this, { layout, view, canvas: part("canvas"), reads: part(".reads"), pointer: part(".pointer") });
    part("h2").textContent = `${title}: a typical window reads ${percent(layout.score)}`;
    const deleted = layout.storedRows - layout.liveRows;
    const facts = [
      count(layout.liveRows, "row") + (deleted > 0 ? `, and ${deleted.toLocaleString("en")} deleted but stored` : ""),
      count(layout.files.length, "file"), count(layout.groups.length, "row group"), minuteOf(layout.at),
    ];
    part(".holds").append(...phrases(facts, " · "));
    this.canvas.setAttribute("aria-label", `Map: ${title}`);
    document.querySelector("main").append(element);
  }

  get plotSize() { return [this.canvas.clientWidth, this.canvas.clientHeight].map((side) => Math.max(side - GUTTER, 1)); }

  pixelOf(event) {
    const { left, top } = this.canvas.getBoundingClientRect();
    return [event.clientX - left - GUTTER, event.clientY - top];
  }

  // A null window has no figures.
  setWindow(bbox) {
    this.bbox = bbox;
    const { files, groups, rows, share } = this.read = bbox ? readBy(bbox, this.layout) : { groups: [] };
    const withDeleted = this.layout.storedRows > this.layout.liveRows ? ", deleted ones included" : "";
    this.reads.textContent = !bbox ? "No window to count." :
      `This window reads ${count(rows, "row")} (${percent(share)}${withDeleted}): ` +
      `${count(groups.length, "row group")} in ${count(files.length, "file")}.`;
  }

  // Names the place under the pointer, or nothing for a null pixel.
  point(pixel) {
    this.pointer.hidden = !pixel;
    if (!pixel) return;
    const [x, y] = this.view.placeAt(pixel);
    const place = [wrapped(x), y].map((value) => rounded(value, 1 / this.view.scale));
    const cost = this.bbox && readBy(windowAround([x, y], sizeOf(unwrapped(this.bbox))), this.layout);
    this.pointer.textContent = place.join(", ") + (cost ? ` · reads ${percent(cost.share)}` : "");
  }

  draw(shows) {
    const { canvas, view, layout, bbox } = this;
    canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
    canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
    const pen = canvas.getContext("2d");
    pen.imageSmoothingEnabled = false;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.translate(GUTTER, 0);
    const outline = (layer, items) => {
      if (shows(layer)) drawOutlines(pen, view, view.inSight(items.map((item) => item.box)), LAYERS[layer]);
    };

    pen.save();
    pen.rect(0, 0, view.width, view.height);
    pen.clip();
    if (bbox) drawShade(pen, view, layout, sizeOf(unwrapped(bbox)));
    if (goesRound) drawWorldEdge(pen, view);
    outline("groups", layout.groups);
    outline("added", layout === now ? addedGroups : []);
    outline("files", layout.files);
    outline("read", this.read.groups);
    if (shows("rows")) drawRows(pen, view);
    if (bbox) drawWindow(pen, view, bbox);
    pen.restore();
    drawAxes(pen, view);
    drawScaleBar(pen, view);
  }
}
