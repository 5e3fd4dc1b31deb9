// The words and numbers around the plane. Every one of them was worked out in Python.

const ROLES = {
  outside: "Outside the margin: it has no say in f",
  free: "Free support vector, on the margin",
  bounded: "Bounded support vector",
  fitted: "A term of the loss",
};
const FACTS = { margin: "y · f(x)", alpha: "α", mu: "μ", xi: "ξ" };

const NOISE = 1e-9; // a value this small beside its kind is rounding, and shows as 0

function factOf(rows, name, row) {
  const scale = { alpha: Math.max(...(rows.alpha ?? [])), mu: rows.bound }[name] ?? 1;
  return number(Math.abs(rows[name][row]) < NOISE * scale ? 0 : rows[name][row]);
}

class Panel {
  #isNew = watcher();

  constructor(root, store) {
    this.$ = (selector) => root.querySelector(selector);
    this.store = store;
    this.$("#explanation button").onclick = () => store.edit(store.picture.explanation.settings);
    this.$("#relabel").onclick = store.relabel;
    this.$("#delete").onclick = store.remove;
  }

  draw() {
    const { report, picture, scene, marked, chosen, rows, overlays } = this.store;
    if (this.#isNew("point", marked, chosen, rows, scene.points[marked]?.[2])) this.#point();
    const told = overlays.map(([name, { errors, note }]) => [name, errors, note]).join();
    if (!report || !this.#isNew("report", report, told, picture.explanation)) return;
    this.#problems(report, picture.explanation);
    this.#explanation(picture.explanation);
    this.#aroundPlane(report, picture);
  }

  #problems(report, explanation) {
    for (const [name, markup] of Object.entries(report.math ?? {})) {
      // MathML, made from the formulation alone: no user's text is in it.
      const node = this.$(name === "where" ? "#where" : `#${name} .math`);
      if (this.#isNew(name, markup)) node.innerHTML = markup;
    }
    for (const side of ["primal", "dual"]) {
      const { value = null, solver, note } = report[side] ?? {};
      const absent = explanation?.[side] ?? "not solved";
      this.$(`#${side} output`).textContent = value === null ? absent : number(value, 8);
      this.$(`#${side} small`).textContent = !solver ? "" : note ? "not certified" : solver;
      this.$(`#${side} .result`).classList.toggle("doubtful", value === null || Boolean(note));
    }
    const gap = report.gap ?? null;
    this.$("#gap").textContent = gap === null ? "" : `gap ${number(gap, 2)}`;
    this.$("#gap").classList.toggle("doubtful", Boolean(report.primal?.note || report.dual?.note));
  }

  #explanation(explanation) {
    this.$("#explanation").hidden = !explanation;
    this.$("#multipliers").hidden = Boolean(explanation);
    this.$("#explanation h3").textContent = explanation?.title;
    this.$("#explanation p").textContent = explanation?.text;
    this.$("#explanation button").textContent = explanation?.remedy;
    this.$("#explanation button").hidden = !explanation?.remedy;
  }

  #aroundPlane({ scene, rows, errors, margin, primal, dual }, picture) {
    const { menus, overlays } = this.store;
    const title = (name) => menus.formulations[name].title;
    const summary = [counted(scene.points.length, "point")];
    if (rows) summary.push(`${errors} misclassified`);
    if (margin) summary.push(`margin ${number(margin, 3)}`);
    this.$("#summary").textContent = summary.join(" · ");

    const entry = (mark, words) => html("span", {}, mark, words);
    const count = (role) => rows.role.filter((other) => other === role).length;
    const legend = rows ? [entry(lineSwatch("boundary"), "f = 0")] : [];
    if (picture.margins?.length) legend.push(entry(lineSwatch("margin"), "f = ±1"));
    for (const [role, shape] of [
      ["free", circle],
      ["bounded", square],
    ]) {
      const mark = swatch(path(role, shape([0, 0], 6)));
      if (rows && count(role))
        legend.push(entry(mark, counted(count(role), `${role} support vector`)));
    }
    for (const [name, overlay] of overlays) {
      const result = "errors" in overlay ? `${overlay.errors} misclassified` : "not solved";
      const unseen = "errors" in overlay && !overlay.boundary.length ? ", out of view" : "";
      legend.push(entry(lineSwatch(`overlay ${name}`), `${title(name)}: ${result}${unseen}`));
    }
    this.$("#legend").replaceChildren(...legend);

    const parts = overlays.map(([name, overlay]) => [title(name), overlay]);
    const notes = [["Primal", primal], ["Dual", dual], ...parts]
      .filter(([, part]) => part?.note)
      .map(([name, { note }]) => `${name}: ${note}`);
    if (picture.boundary?.length === 0) {
      notes.push(
        "No boundary is in view: f(x) has one sign all over it. A larger C may bring one.",
      );
    }
    if (scene.points.length >= menus.maxPoints) notes.push("No more points fit.");
    this.$("#notes").textContent = notes.join("\n");
  }

  #point() {
    const { marked, chosen, rows, scene, dataset } = this.store;
    const known = marked !== null && rows;
    const fact = (name) => `${FACTS[name]} = ${factOf(rows, name, marked)}`;
    const facts = (...names) => (known ? names.filter((name) => rows[name]) : []);

    this.$(".point").classList.toggle("marked", marked !== null);
    this.$("#point-name").textContent =
      marked === null
        ? "No point marked"
        : `Point ${marked + 1}: ${dataset.classes[+(scene.points[marked][2] > 0)]}`;
    const hint = marked === null ? "Click the plane to add a point. Drag one to move it." : "";
    const role = known
      ? ROLES[rows.role[marked]] + (rows.wrong[marked] ? ", misclassified" : "")
      : hint;
    if (this.$("#role").textContent !== role) this.$("#role").textContent = role; // it is read aloud
    this.$("#facts").replaceChildren(
      ...facts(...Object.keys(FACTS)).flatMap((name) => [
        html("dt", {}, FACTS[name]),
        html("dd", { "data-fact": name }, factOf(rows, name, marked)),
      ]),
    );
    this.$("#primal .mark").textContent = facts(rows?.xi ? "xi" : "margin")
      .map(fact)
      .join("");
    this.$("#dual .mark").textContent = facts("alpha").map(fact).join("");
    this.$("#relabel").disabled = this.$("#delete").disabled = chosen === null;
  }
}
