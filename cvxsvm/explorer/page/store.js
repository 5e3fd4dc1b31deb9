// The scene, its history, and the newest answer to it. A scene is never changed, only replaced.

const UNDO_STEPS = 200;
const REPORT_PAUSE = 250; // milliseconds between reports in a drag; no one reads numbers faster
const PATIENCE = 400; // milliseconds without an answer, after which the old one fades

class Store {
  picture = null; // it and each part hold the scene that they answer
  parts = {}; // "report" and the overlays, the oldest first
  chosen = null; // the index of the point that keys and buttons act on
  hovered = null;
  brush = -1; // the label of the next point
  past = [];
  future = [];
  slow = false;
  lost = false;
  #edit = 0; // counts edits; a whole drag is one
  #gesture = null;
  #busy = false;
  #timer = null;
  #reportedAt = 0;

  constructor(link, menus, scene, changed) {
    Object.assign(this, { link, menus, scene, changed });
  }

  get dataset() {
    return this.menus.datasets[this.scene.dataset];
  }

  get marked() {
    return this.hovered ?? this.chosen;
  }

  get report() {
    return this.parts.report;
  }

  // The overlays that are wanted and that fit the picture, as [name, answer].
  get overlays() {
    const fits = (name) => this.picture?.bands && this.parts[name]?.scene.view === this.scene.view;
    return this.scene.overlays.filter(fits).map((name) => [name, this.parts[name]]);
  }

  // The parts that are out of date, the oldest first.
  get due() {
    const age = (name) => Object.keys(this.parts).indexOf(name);
    const stale = (name) => !this.lost && this.parts[name]?.scene !== this.scene;
    return ["report", ...this.scene.overlays].filter(stale).sort((a, b) => age(a) - age(b));
  }

  // What the report says of each point, provided that it is about these points.
  get rows() {
    const { rows, scene } = this.report ?? {};
    return scene?.points.length === this.scene.points.length ? rows : undefined;
  }

  // Changes that share a gesture, such as the steps of a drag, are undone together.
  edit(changes, gesture = null) {
    if (gesture === null || gesture !== this.#gesture) {
      this.past = [...this.past.slice(1 - UNDO_STEPS), this.scene];
      this.#edit++;
    }
    this.future = [];
    this.#gesture = gesture;
    this.#show({ ...this.scene, ...changes });
  }

  endGesture() {
    this.#gesture = null;
  }

  undo = () => this.#travel(this.past, this.future);
  redo = () => this.#travel(this.future, this.past);

  look(view) {
    this.#show({ ...this.scene, view });
  }

  mark(marks) {
    Object.assign(this, marks);
    this.changed();
  }

  add([u, v], label, gesture) {
    const { points } = this.scene;
    if (points.length >= this.menus.maxPoints) return this.mark({ chosen: null });
    this.chosen = points.length;
    this.edit({ points: [...points, [u, v, label]] }, gesture);
  }

  move([u, v], gesture) {
    this.#editChosen(([, , label]) => [[u, v, label]], gesture);
  }

  relabel = () => this.#editChosen(([u, v, label]) => [[u, v, -label]]);
  remove = () => this.#editChosen(() => []);

  lose() {
    const text = "Python no longer answers. Run cvxsvm explore again, and open its address.";
    this.lost = true;
    this.#stopWaiting();
    this.#explain("The explorer has stopped", text);
    this.changed();
  }

  #editChosen(replacements, gesture) {
    if (this.chosen === null) return;
    const replaced = (point, index) => (index === this.chosen ? replacements(point) : [point]);
    this.edit({ points: this.scene.points.flatMap(replaced) }, gesture);
  }

  #travel(from, to) {
    if (!from.length) return;
    to.push(this.scene);
    this.#edit++;
    this.endGesture();
    this.#show({ ...from.pop(), view: this.scene.view });
  }

  #show(scene) {
    const { points, dataset } = this.scene;
    if (scene.points.length < points.length || scene.dataset !== dataset) {
      this.chosen = this.hovered = null;
    }
    this.scene = scene;
    queueMicrotask(() => this.#solve()); // by then the plane has fitted its view to the scene
    this.changed();
  }

  // One request is out at a time, and the scenes that pass meanwhile are never sent. A reply to an
  // earlier edit is dropped. One to an earlier step of the same drag is the best there is.
  // The parts take turns, so that the boundary never waits for more than one of them.
  #solve() {
    const { scene, due } = this;
    const edit = this.#edit;
    if (this.#busy || !due.length) return;
    const moving = this.picture?.edit === edit && this.picture.scene !== scene;
    const pausing = moving && performance.now() - this.#reportedAt < REPORT_PAUSE;
    const ask = due.find((name) => name !== "report" || !pausing) ?? "picture";
    this.#busy = true;
    this.#timer ??= setTimeout(() => this.mark({ slow: true }), PATIENCE);
    this.link.ask(ask, scene, ({ picture, part, refusal, done }) => {
      if (edit === this.#edit) {
        if (picture) this.picture = { ...picture, scene, edit };
        if (refusal) this.#explain("This scene cannot be solved", refusal);
        if (done && ask !== "picture") this.#keep(ask, { ...part, scene });
        if (done) this.#stopWaiting();
        this.changed();
      }
      if (!done) return;
      this.#busy = false;
      this.#solve();
    });
  }

  #keep(name, part) {
    const { [name]: _, ...older } = this.parts;
    this.parts = { ...older, [name]: part };
    if (name === "report") this.#reportedAt = performance.now();
  }

  #stopWaiting() {
    clearTimeout(this.#timer);
    [this.#timer, this.slow] = [null, false];
  }

  #explain(title, text) {
    const { scene } = this;
    this.picture = { explanation: { title, text }, scene };
    this.#keep("report", { scene });
  }
}
