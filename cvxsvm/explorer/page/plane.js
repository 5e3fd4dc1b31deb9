// The picture: the points, the classifier, and the other losses' boundaries.

const ALIKE = 4; // axes whose spans differ by less than this share a scale, so angles are true
const EDGE = 0.96; // points stay within this share of the view
const BANDS = ["negative sure", "negative", "positive", "positive sure"];

class Plane {
  zoom = 1;
  cursor = [0.5, 0.5]; // the keyboard's, in the unit square
  #layers = {};
  #isNew = watcher();

  constructor(node, store) {
    Object.assign(this, { node, store });
    for (const name of ["bands", "axes", "curves", "overlays", "support", "points", "top"]) {
      const isAnswer = !["axes", "points", "top"].includes(name);
      this.#layers[name] = svg("g", { class: isAnswer ? `${name} answer` : name });
    }
    node.append(svg("rect", { class: "paper", width: "100%", height: "100%" }));
    node.append(...Object.values(this.#layers));
    new ResizeObserver(([{ contentRect }]) => {
      if (contentRect.width > 100 && contentRect.height > 100) this.size = contentRect;
      this.fit();
    }).observe(node.parentNode);
  }

  get pixels() {
    return this.store.scene.points.map((point) => this.axes.pixel(point));
  }

  // Show the data set's frame and every point. Dragging never moves the view: see `inside`.
  fit() {
    if (!this.size) return;
    const box = { x: 54, y: 2, width: this.size.width - 66, height: this.size.height - 40 };
    const [left, right, bottom, top] = this.store.dataset.frame;
    const centre = [(left + right) / 2, (bottom + top) / 2];
    const half = [(right - left) / 2, (top - bottom) / 2];
    if (Math.max(...half) < ALIKE * Math.min(...half)) {
      const scale = Math.max(half[0] / box.width, half[1] / box.height);
      half.splice(0, 2, scale * box.width, scale * box.height);
    }
    const { points } = this.store.scene;
    const reach = (point) => [0, 1].map((k) => Math.abs(point[k] - centre[k]) / half[k] / EDGE);
    this.zoom = Math.max(this.zoom, ...points.flatMap(reach));
    const view = [0, 1].flatMap((k) =>
      [-1, 1].map((side) => centre[k] + side * half[k] * this.zoom),
    );
    if (!this.#isNew("view", ...view, box.width, box.height)) return;
    this.axes = new Axes(box, view);
    this.store.look(view);
  }

  // The place of a pixel, kept in view, and rounded to what a pixel can mean.
  inside(pixel) {
    const { view } = this.axes;
    return this.axes.place(pixel).map((value, k) => {
      const [low, high] = view.slice(2 * k);
      const unit = 10 ** Math.floor(Math.log10((high - low) / 1000));
      const inset = ((high - low) * (1 - EDGE)) / 2 + unit;
      const kept = Math.min(Math.max(value, low + inset), high - inset);
      return +(Math.round(kept / unit) * unit).toPrecision(15);
    });
  }

  get cursorPixel() {
    const { x, y, width, height } = this.axes;
    return [x + width * this.cursor[0], y + height * this.cursor[1]];
  }

  draw() {
    const { axes, store } = this;
    if (!axes) return;
    const { picture, parts, rows, scene, marked, dataset } = store;
    const pixels = this.pixels;
    const solved = picture?.bands && `${picture.scene.view}` === `${axes.view}`;
    const { steps } = store.menus;
    const pixel = (value, k) =>
      k % 2 ? axes.y + axes.height * (1 - value / steps) : axes.x + (axes.width * value) / steps;
    const tenths = (value, k) => Math.round(10 * pixel(value, k)) / 10;
    const outline = (curves) => curves.map((curve) => `M${curve.map(tenths)}`).join("");

    this.#layer("axes", [axes, dataset], () => axes.draw(dataset.axes));
    this.#layer("bands", [axes, picture], () =>
      solved ? picture.bands.map((band, k) => path(`band ${BANDS[k]}`, outline(band))) : [],
    );
    this.#layer("curves", [axes, picture], () =>
      solved
        ? [path("margin", outline(picture.margins)), path("boundary", outline(picture.boundary))]
        : [],
    );
    this.#layer("overlays", [axes, parts, scene.overlays, solved], () =>
      store.overlays.map(([name, { boundary = [] }]) => path(`overlay ${name}`, outline(boundary))),
    );
    this.#layer("support", [axes, rows, scene.points, solved], () =>
      Object.entries(solved && rows ? SUPPORT : {}).map(([role, shape]) =>
        path(role, pixels.map((at, row) => (rows.role[row] === role ? shape(at) : "")).join("")),
      ),
    );
    drawDots(this.#layers.points, pixels, scene.points, pixels.length > 200 ? 4 : 5.5);
    this.#layer("top", [axes, picture, scene.points, marked, this.cursor], () => {
      const where = { x: axes.x + axes.width / 2, y: 28, "text-anchor": "middle" };
      const title = picture?.explanation?.title;
      return [
        marked === null
          ? path("cursor", `M${spot(...this.cursorPixel)}m-10,0h20m-10,-10v20`)
          : path("halo", circle(pixels[marked], 16)),
        ...(title ? [svg("text", { class: "verdict", ...where }, title)] : []),
      ];
    });
    this.node.classList.toggle("over-point", store.hovered !== null);
  }

  // The picture as a file, with its styles written into it and the legend below.
  asFile(legend) {
    const { width, height } = this.size;
    const copy = styledCopy(this.node);
    copy.querySelectorAll(".halo, .cursor").forEach((mark) => mark.remove());
    const origin = this.node.getBoundingClientRect();
    const { color } = getComputedStyle(legend);
    for (const entry of legend.children) {
      const { left, top, height: line } = entry.getBoundingClientRect();
      const transform = `translate(${left - origin.left + 9} ${top - origin.top + line / 2})`;
      const words = svg("text", { x: 14, y: 4.5, fill: color, "font-size": 13 }, entry.textContent);
      copy.append(svg("g", { transform }, styledCopy(entry.querySelector("path")), words));
    }
    const full = height + legend.offsetHeight;
    const size = { width, height: full, viewBox: `0 0 ${width} ${full}` };
    const file = svg("svg", { ...size, "font-family": getComputedStyle(legend).fontFamily });
    file.append(...copy.children);
    return new XMLSerializer().serializeToString(file);
  }

  #layer(name, inputs, children) {
    if (this.#isNew(name, ...inputs)) this.#layers[name].replaceChildren(...children());
  }
}

const PAINT = `fill fill-opacity fill-rule font-size paint-order
  stroke stroke-dasharray stroke-opacity stroke-width`.split(/\s+/);

function styledCopy(node) {
  const copy = node.cloneNode(true);
  const copies = [copy, ...copy.querySelectorAll("*")];
  [node, ...node.querySelectorAll("*")].forEach((original, index) => {
    if (!original.matches("path, rect, text")) return;
    const style = getComputedStyle(original);
    for (const name of PAINT) {
      copies[index].setAttribute(name, style.getPropertyValue(name));
    }
  });
  return copy;
}
