// Elements, marks, axes and numbers. Text only ever enters the page as text nodes.

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const html = (tag, attributes, ...children) =>
  filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const path = (kind, outline) => svg("path", { class: kind, d: outline });

// Returns a function that tells whether any of a name's inputs is new, and so needs drawing.
function watcher() {
  const seen = {};
  return (name, ...inputs) => {
    const isNew = !seen[name]?.every((input, k) => input === inputs[k]);
    seen[name] = inputs;
    return isNew;
  };
}

const spot = (x, y) => `${x.toFixed(1)},${y.toFixed(1)}`;
const circle = ([x, y], r) =>
  `M${spot(x - r, y)}a${r},${r} 0 1 0 ${2 * r},0a${r},${r} 0 1 0 ${-2 * r},0Z`;
const square = ([x, y], r) => `M${spot(x - r, y - r)}h${2 * r}v${2 * r}h${-2 * r}Z`;
const triangle = ([x, y], r) =>
  `M${spot(x, y - 1.3 * r)}L${spot(x + 1.2 * r, y + 0.85 * r)}L${spot(x - 1.2 * r, y + 0.85 * r)}Z`;

// The gallery's marks: a disc for −1 and a triangle for +1; a ring or a box on a support vector.
const SUPPORT = { free: (at) => circle(at, 11), bounded: (at) => square(at, 9.5) };

function dot(at, label, r, node = svg("path", {})) {
  const [kind, shape] = label < 0 ? ["negative", circle] : ["positive", triangle];
  for (const [name, value] of Object.entries({ class: `dot ${kind}`, d: shape(at, r) })) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  return node;
}

// Elements are kept from frame to frame, so that the browser repaints only those that moved.
function drawDots(group, pixels, points, r) {
  while (group.children.length > pixels.length) group.lastChild.remove();
  while (group.children.length < pixels.length) group.append(svg("path", {}));
  [...group.children].forEach((node, row) => dot(pixels[row], points[row][2], r, node));
}

const swatch = (mark) =>
  svg("svg", { class: "swatch", width: 18, height: 14, viewBox: "-9 -7 18 14" }, mark);
const lineSwatch = (kind) => swatch(path(kind, "M-9,0H9"));

const withMinus = (text) => text.replaceAll("-", "−");
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

function number(value, digits = 4) {
  const size = Math.abs(value);
  if (size === 0 || (size >= 1e-4 && size < 1e7)) return withMinus(`${+value.toPrecision(digits)}`);
  const [mantissa, exponent] = value.toExponential(Math.min(digits - 1, 4)).split("e");
  const raised = [...`${+exponent}`].map((digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[digit] ?? "⁻").join("");
  return `${withMinus(`${+mantissa}`)} × 10${raised}`;
}

// Round values from low to high, about `count` of them.
function ticks(low, high, count) {
  const rough = (high - low) / Math.max(count, 2);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power * 1.3 >= rough);
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step) - first + 1;
  return Array.from({ length }, (_, index) => +((first + index) * step).toPrecision(12));
}

function tickLabel(value) {
  const [plain, short] = [`${value}`, value.toExponential().replace("+", "")];
  return withMinus(plain.length > short.length + 2 ? short : plain);
}

// A box of pixels that shows a view, [left, right, bottom, top], of some plane.
class Axes {
  constructor(box, view) {
    const { x, y, width, height } = box;
    Object.assign(this, { x, y, width, height, view });
  }

  pixel([u, v]) {
    const [left, right, bottom, top] = this.view;
    return [
      this.x + (this.width * (u - left)) / (right - left),
      this.y + (this.height * (top - v)) / (top - bottom),
    ];
  }

  place([x, y]) {
    const [left, right, bottom, top] = this.view;
    return [
      left + ((right - left) * (x - this.x)) / this.width,
      top - ((top - bottom) * (y - this.y)) / this.height,
    ];
  }

  holds([x, y]) {
    return x >= this.x && x <= this.x + this.width && y >= this.y && y <= this.y + this.height;
  }

  draw([across, up]) {
    const { x, y, width, height, view } = this;
    const text = (words, at, anchor, more = {}) =>
      svg("text", { x: at[0], y: at[1], "text-anchor": anchor, ...more }, words);
    const marks = (low, high, length, room) => {
      const widest = Math.max(...ticks(low, high, 5).map((value) => tickLabel(value).length));
      return ticks(low, high, length / Math.max(room, 14 * widest));
    };
    const parts = [svg("rect", { class: "frame", x, y, width, height })];
    for (const value of marks(view[0], view[1], width, 60)) {
      const [at] = this.pixel([value, 0]);
      parts.push(path("grid", `M${at},${y}v${height}`));
      parts.push(text(tickLabel(value), [at, y + height + 15], "middle"));
    }
    for (const value of marks(view[2], view[3], height, 55)) {
      const [, at] = this.pixel([0, value]);
      const words = tickLabel(value);
      const turned = words.length > 4 && { transform: `rotate(-90 ${x - 6} ${at})` };
      parts.push(path("grid", `M${x},${at}h${width}`));
      parts.push(
        turned ? text(words, [x - 6, at], "middle", turned) : text(words, [x - 5, at + 4], "end"),
      );
    }
    const middle = y + height / 2;
    const upright = up.length > 2 ? { transform: `rotate(-90 16 ${middle})` } : {};
    return [
      ...parts,
      text(across, [x + width / 2, y + height + 32], "middle", { class: "axis-name" }),
      text(up, [16, middle], "middle", { class: "axis-name", ...upright }),
    ];
  }
}

// The index of the mark nearest to a pointer event, or null if none is within reach.
function nearest(pixels, event) {
  const [x, y] = pointerAt(event);
  let reach = event.pointerType === "touch" ? 24 : 12;
  let found = null;
  pixels.forEach((pixel, index) => {
    const distance = Math.hypot(pixel[0] - x, pixel[1] - y);
    if (distance <= reach) [reach, found] = [distance, index];
  });
  return found;
}

function pointerAt(event) {
  const box = event.currentTarget.getBoundingClientRect();
  return [event.clientX - box.left, event.clientY - box.top];
}
