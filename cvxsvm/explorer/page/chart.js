// α against y·f(x). For the SVM it is a staircase: C inside the margin, 0 outside, free on it.

class Chart {
  #pixels = [];
  #isNew = watcher();
  #marks = svg("g", { class: "answer" });
  #dots = svg("g", { class: "answer" });
  #halo = path("halo", "");

  constructor(node, store) {
    this.store = store;
    node.append(this.#marks, this.#dots, this.#halo);
    new ResizeObserver(([{ contentRect }]) => {
      this.size = contentRect;
      store.changed();
    }).observe(node.parentNode);
    const found = (event) => nearest(this.#pixels, event);
    node.addEventListener("pointermove", (event) => store.mark({ hovered: found(event) }));
    node.addEventListener("pointerdown", (event) => store.mark({ chosen: found(event) }));
    node.addEventListener("pointerleave", () => store.mark({ hovered: null }));
  }

  draw() {
    const { rows, marked, report } = this.store;
    if (this.#isNew("dots", rows, this.size)) {
      this.#pixels = [];
      const drawable = rows?.alpha && this.size?.height > 60;
      this.#marks.replaceChildren(...(drawable ? this.#parts(rows) : []));
      drawDots(this.#dots, this.#pixels, report?.scene.points, 4.5);
    }
    const at = this.#pixels[marked];
    this.#halo.setAttribute("d", at ? circle(at, 10) : "");
  }

  #parts({ alpha, margin, bound, boundName }) {
    const padded = (low, high) => [low - 0.08 * (high - low), high + 0.08 * (high - low)];
    const largest = Math.max(...alpha);
    const showsBound = bound !== null && bound < 3 * largest; // or the αs would be squashed flat
    const view = [
      ...padded(Math.min(0, ...margin), Math.max(2, ...margin)),
      ...padded(Math.min(0, ...alpha), (showsBound ? bound : largest) || 1),
    ];
    const box = { x: 54, y: 6, width: this.size.width - 68, height: this.size.height - 46 };
    const axes = new Axes(box, view);
    const [x, y] = axes.pixel([1, bound]);
    this.#pixels = alpha.map((value, row) => axes.pixel([margin[row], value]));
    const name = { x: box.x + box.width - 6, y: y + 16, "text-anchor": "end" };
    return [
      ...axes.draw(["y · f(x)", "α"]),
      path("guide", `M${x},${box.y}v${box.height}`),
      ...(showsBound
        ? [path("guide", `M${box.x},${y}h${box.width}`), svg("text", name, `α = ${boundName}`)]
        : []),
    ];
  }
}
