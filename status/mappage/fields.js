// The window's three fields. The bbox is what gets counted, and an edit of one field rewrites the others.

// Returns null unless the text has exactly this many plain numbers.
function parseNumbers(text, length) {
  const parts = text.replaceAll("−", "-").trim().split(/\s*,\s*|\s+/);
  const isNumber = (part) => /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(part) && Math.abs(part) <= MAX_COORDINATE;
  return parts.length === length && parts.every(isNumber) ? parts.map(Number) : null;
}

class WindowFields {
  #inputs = { bbox: byId("bbox"), centre: byId("centre"), width: byId("width") };
  // The last valid window, from which a move or an edit starts.
  #last;
  #onChange;

  // onChange gets the window, or null while a field is wrong. onTyped follows once an edit is complete.
  constructor(onChange, onTyped) {
    this.#onChange = onChange;
    for (const input of Object.values(this.#inputs)) {
      let start = null;
      // "1" on the way to "139.7" must not cost the window its size.
      input.addEventListener("input", () => this.#edit(input, start ??= this.#last));
      input.addEventListener("change", () => {
        start = null;
        if (this.bbox) onTyped();
      });
      input.addEventListener("blur", () => { start = null; });
    }
  }

  get centre() { return this.#centreOf(this.#last); }
  get size() { return sizeOf(unwrapped(this.#last)); }

  set(bbox, typedIn = null) {
    this.bbox = this.#last = bbox;
    const texts = { bbox: bbox.join(","), centre: this.centre.map(tidy).join(", "), width: significant(tidy(this.size[0]), 7) };
    for (const [name, input] of Object.entries(this.#inputs)) {
      if (input !== typedIn) input.value = texts[name];
    }
    this.#report(null, "");
  }

  // Places are rounded to the precision of the pixel that they were picked at, so that they stay short.
  moveTo(place, precision) { this.set(windowAround(place.map((value) => rounded(value, precision)), this.size)); }

  span(from, to, precision) {
    const box = unionOf([from, to].map((place) => boxOf(place.map((value) => rounded(value, precision)))));
    this.set(windowAround(centreOf(box), sizeOf(box)));
  }

  #centreOf(bbox) {
    const [x, y] = centreOf(unwrapped(bbox));
    return [crosses(bbox) && x > 180 ? x - 360 : x, y];
  }

  #edit(input, start) {
    const { bbox, problem } = this.#parse(input, start);
    if (problem) {
      this.bbox = null;
      this.#report(input, problem);
    } else {
      this.set(bbox, input);
    }
  }

  #parse(input, start) {
    if (input === this.#inputs.bbox) {
      const bbox = parseNumbers(input.value, 4);
      return { bbox, problem: bbox ? faultIn(bbox) : "Write the window as MINX,MINY,MAXX,MAXY, like 8.5,47.3,8.6,47.4." };
    }
    if (input === this.#inputs.centre) {
      const centre = parseNumbers(input.value, 2);
      return centre ? { bbox: windowAround(centre, sizeOf(unwrapped(start))) } : { problem: "Write the centre as X, Y, like 8.55, 47.35." };
    }
    const [width] = parseNumbers(input.value, 1) ?? [];
    return width >= 0 && width <= MAX_WIDTH
      ? { bbox: windowAround(this.#centreOf(start), [width, width]) }
      : { problem: `The width must be a number from 0 to ${MAX_WIDTH.toLocaleString("en")}.` };
  }

  #report(wrongInput, problem) {
    for (const input of Object.values(this.#inputs)) input.setAttribute("aria-invalid", input === wrongInput);
    Object.assign(byId("problem"), { textContent: problem, hidden: !problem });
    const metres = this.bbox && this.size[0] * metresPerX(this.centre[1]);
    byId("ground").textContent = metres >= 0.001 ? `(${distance(metres)})` : "";
    this.#onChange(this.bbox);
  }
}
