// Turns the mouse, touch and keys on a panel into changes of the view and of the window.

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ZOOM_KEYS = { "+": 2, "=": 2, "-": 0.5, "_": 0.5 };
const [WINDOW_STEP, PAN_STEP] = [10, 50];

const gap = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

function followPointers(panel, fields, redraw) {
  const { canvas, view } = panel;
  const pressed = new Map();
  // Lasts from the first finger down to the last one up. It stays a "click" until it moves or gains a finger.
  let gesture = null;

  canvas.addEventListener("pointerdown", (event) => {
    // Control-click is a right click on a Mac.
    if (event.button !== 0 || event.ctrlKey) return;
    pressed.set(event.pointerId, panel.pixelOf(event));
    gesture = { kind: pressed.size > 1 ? "pan" : "click", start: panel.pixelOf(event) };
    canvas.setPointerCapture(event.pointerId);
  });

  canvas.addEventListener("pointermove", (event) => {
    const [from, to] = [pressed.get(event.pointerId), panel.pixelOf(event)];
    if (!from) return panel.point(contains([0, 0, view.width, view.height], boxOf(to)) ? to : null);
    if (gesture.kind === "click") {
      if (gap(gesture.start, to) < (event.pointerType === "mouse" ? 4 : 10)) return;
      gesture.kind = event.shiftKey ? "draw" : "pan";
    }
    const other = [...pressed].find(([id]) => id !== event.pointerId)?.[1];
    pressed.set(event.pointerId, to);
    panel.point(null);
    if (gesture.kind === "draw") {
      fields.span(view.placeAt(gesture.start), view.placeAt(to), 1 / view.scale);
    } else if (other) {
      view.zoom(Math.max(gap(to, other), 1) / Math.max(gap(from, other), 1), [(from[0] + other[0]) / 2, (from[1] + other[1]) / 2]);
      view.pan((to[0] - from[0]) / 2, (to[1] - from[1]) / 2);
    } else {
      view.pan(to[0] - from[0], to[1] - from[1]);
    }
    redraw();
  });

  canvas.addEventListener("pointerup", (event) => {
    if (pressed.delete(event.pointerId) && gesture.kind === "click") fields.moveTo(view.placeAt(gesture.start), 1 / view.scale);
  });
  canvas.addEventListener("pointercancel", (event) => pressed.delete(event.pointerId));
  canvas.addEventListener("pointerleave", () => panel.point(null));

  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    // A pinch on a touchpad arrives as small turns of the wheel with Control held.
    view.zoom(Math.exp(clamp(-pixels / (event.ctrlKey ? 100 : 400), -1, 1)), panel.pixelOf(event));
    redraw();
  }, { passive: false });
}

function followKeys({ canvas, view }, fields, redraw) {
  canvas.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const arrow = ARROWS[event.key];
    if (arrow && event.shiftKey) {
      view.pan(-PAN_STEP * arrow[0], -PAN_STEP * arrow[1]);
    } else if (arrow) {
      const [x, y] = fields.centre;
      fields.moveTo([x + WINDOW_STEP * arrow[0] / view.scaleX, y - WINDOW_STEP * arrow[1] / view.scale], 1 / view.scale);
      view.reveal(fields.centre);
    } else if (event.key in ZOOM_KEYS) {
      view.zoom(ZOOM_KEYS[event.key]);
    } else if (event.key === "Enter") {
      fields.moveTo([view.x, view.y], 1 / view.scale);
    } else {
      return;
    }
    event.preventDefault();
    redraw();
  });
}
