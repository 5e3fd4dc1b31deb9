// Editing the points, by mouse, touch or keyboard.

const SLOP = 4; // pixels that a press may wander before it is a drag
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

function listenToPointer(plane, store) {
  const { node } = plane;
  let press = null;
  let added = [false, false]; // by each of the last two presses

  node.addEventListener("pointerdown", (event) => {
    if (press || event.button === 1) return;
    const at = pointerAt(event);
    const found = nearest(plane.pixels, event);
    const other = event.button === 2;
    added = [added[1], found === null];
    store.mark({ chosen: found, hovered: null });
    if (found !== null && other) return store.remove();
    if (found === null && !plane.axes.holds(at)) return;
    press = { id: event.pointerId, from: at, grip: found === null ? at : plane.pixels[found] };
    if (found === null) store.add(plane.inside(at), other ? -store.brush : store.brush, press);
    node.setPointerCapture(event.pointerId);
  });
  node.addEventListener("pointermove", (event) => {
    if (!press) {
      const hovered = nearest(plane.pixels, event);
      if (hovered !== store.hovered) store.mark({ hovered });
    } else if (event.pointerId === press.id) {
      const shift = pointerAt(event).map((value, k) => value - press.from[k]);
      press.moved ||= Math.hypot(...shift) > SLOP;
      if (press.moved) store.move(plane.inside(shift.map((by, k) => press.grip[k] + by)), press);
    }
  });
  for (const type of ["pointerup", "pointercancel"]) {
    node.addEventListener(type, (event) => {
      if (event.pointerId === press?.id) press = null;
    });
  }
  node.addEventListener("pointerleave", () => store.mark({ hovered: null }));
  node.addEventListener("dblclick", () => added.includes(true) || store.relabel());
  node.addEventListener("contextmenu", (event) => {
    event.preventDefault();
    event.stopPropagation(); // JupyterLab has a menu of its own
  });
}

function listenToKeys(plane, store) {
  const step = (by) => {
    const count = store.scene.points.length;
    const from = store.chosen ?? (by > 0 ? -1 : 0);
    if (count) store.mark({ chosen: (from + by + count) % count });
  };
  const nudge = (direction, pixels) => {
    const from = store.chosen === null ? plane.cursorPixel : plane.pixels[store.chosen];
    const to = plane.inside(from.map((value, k) => value + direction[k] * pixels));
    if (store.chosen !== null) return store.move(to, `nudging ${store.chosen}`);
    const [x, y] = plane.axes.pixel(to);
    plane.cursor = [(x - plane.axes.x) / plane.axes.width, (y - plane.axes.y) / plane.axes.height];
    store.changed();
  };
  const add = () => {
    if (store.chosen === null) store.add(plane.inside(plane.cursorPixel), store.brush);
    store.mark({ chosen: null }); // so that the arrows go on to the next place
  };
  const actions = {
    enter: add,
    " ": add,
    n: () => step(1),
    p: () => step(-1),
    r: store.relabel,
    delete: store.remove,
    backspace: store.remove,
    escape: () => store.mark({ chosen: null }),
    1: () => store.mark({ brush: -1 }),
    2: () => store.mark({ brush: 1 }),
  };

  plane.node.addEventListener("keydown", (event) => {
    const direction = ARROWS[event.key];
    const action = direction
      ? () => nudge(direction, event.shiftKey ? 40 : 8)
      : actions[event.key.toLowerCase()];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    event.stopPropagation();
    store.mark({ chosen: store.marked, hovered: null }); // keys act on the point that is marked
    action();
  });
}

function listenToUndo(target, store) {
  target.addEventListener("keydown", (event) => {
    const key = (event.ctrlKey || event.metaKey) && event.key.toLowerCase();
    if (!["z", "y"].includes(key) || event.composedPath()[0].matches("[inputmode]")) return;
    event.preventDefault();
    if (key === "y" || event.shiftKey) store.redo();
    else store.undo();
  });
}
