// The menus, sliders and buttons.

const ZOOM = 1.4;

class Controls {
  #isNew = watcher();

  constructor(root, store, plane) {
    const $ = (this.$ = (id) => root.getElementById(id));
    const { datasets, formulations, kernels, solvers, overlays } = store.menus;
    this.store = store;

    const titled = (menu) =>
      Object.entries(menu).map(([name, { title }]) => new Option(title, name));
    $("dataset").append(...titled(datasets));
    $("formulation").append(...titled(formulations));
    $("kernel").append(...titled(kernels));
    $("solver").append(new Option("Automatic", ""), ...solvers.map((name) => new Option(name)));
    for (const name of ["formulation", "kernel", "solver"]) {
      $(name).onchange = () => store.edit({ [name]: $(name).value });
    }
    $("dataset").onchange = $("reset").onclick = () => {
      const dataset = $("dataset").value;
      const { points } = datasets[dataset].scene;
      plane.zoom = 1;
      store.mark({ chosen: null });
      store.edit(
        dataset === store.scene.dataset ? { points } : { dataset, ...datasets[dataset].scene },
      );
    };
    $("clear").onclick = () => store.edit({ points: [] });
    $("undo").onclick = store.undo;
    $("redo").onclick = store.redo;
    for (const [id, factor] of [
      ["zoom-out", ZOOM],
      ["zoom-in", 1 / ZOOM],
    ]) {
      $(id).onclick = () => {
        plane.zoom *= factor;
        plane.fit();
      };
    }
    for (const name of ["C", "sigma"]) this.#listenToNumber(name);

    for (const name of overlays) {
      const button = html(
        "button",
        { id: name },
        lineSwatch(`overlay ${name}`),
        formulations[name].title,
      );
      const wanted = (other) => store.scene.overlays.includes(other) !== (other === name);
      button.onclick = () => store.edit({ overlays: overlays.filter(wanted) });
      $("overlays").append(button);
    }
    for (const brush of [-1, 1]) {
      const button = html("button", {}, swatch(dot([0, 0], brush, 6)), html("span", {}));
      button.onclick = () => store.mark({ brush });
      $("brushes").append(button);
    }

    const save = (ask, name) =>
      store.link.ask(ask, store.scene, ({ file }) => file && download(name, file));
    $("csv").onclick = () => save("csv", "points.csv");
    $("script").onclick = () => save("script", "scene.py");
    $("svg").onclick = () => download("scene.svg", plane.asFile($("legend")));
  }

  #listenToNumber(name) {
    const [slider, box] = [this.$(`${name}-slider`), this.$(name)];
    slider.oninput = () => this.store.edit({ [name]: +(10 ** slider.value).toPrecision(2) }, name);
    slider.onchange = () => this.store.endGesture();
    box.onchange = () => {
      const [above, below = 1] = box.value.split("/");
      const value = above / below;
      const valid = value > 0 && value < Infinity;
      const advice = name === "C" ? " For C = ∞, choose the hard margin." : "";
      box.setCustomValidity(valid ? "" : `Type a number above 0, such as 0.5 or 1/2.${advice}`);
      if (box.reportValidity()) this.store.edit({ [name]: value });
    };
  }

  draw() {
    const { $ } = this;
    const { scene, dataset, menus, brush, past, future, lost } = this.store;
    $("undo").disabled = !past.length;
    $("redo").disabled = !future.length;
    $("csv").disabled = $("script").disabled = lost;
    const settings = ["dataset", "formulation", "kernel", "solver", "C", "sigma", "overlays"];
    if (!this.#isNew("settings", brush, ...settings.map((name) => scene[name]))) return;

    [...$("brushes").children].forEach((button, k) => {
      button.ariaPressed = brush === 2 * k - 1;
      button.lastChild.textContent = dataset.classes[k];
    });
    const { price, takesKernel } = menus.formulations[scene.formulation];
    for (const name of ["dataset", "formulation", "solver"]) $(name).value = scene[name];
    $("kernel").value = takesKernel ? scene.kernel : "linear";
    $("kernel").disabled = !takesKernel;
    $("C-name").textContent = price === "C" ? "Price of slack, C" : "C = 1/λ";
    const width = Math.log10(dataset.scene.sigma);
    this.#drawNumber("C", [-3, 4], Boolean(price) || scene.overlays.length > 0);
    this.#drawNumber("sigma", [width - 1.2, width + 1.2], $("kernel").value !== "linear");
    for (const name of menus.overlays) $(name).ariaPressed = scene.overlays.includes(name);
  }

  #drawNumber(name, [min, max], used) {
    const value = this.store.scene[name];
    const slider = this.$(`${name}-slider`);
    Object.assign(slider, { min, max, disabled: !used, ariaValueText: value });
    // Rounding the value must not pull the thumb back from where a key has just put it.
    if (+(10 ** slider.value).toPrecision(2) !== value) slider.value = Math.log10(value);
    Object.assign(this.$(name), {
      value: +value.toPrecision(4),
      disabled: !used,
    }).setCustomValidity("");
  }
}

function download(name, text) {
  const href = URL.createObjectURL(new Blob([text]));
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
