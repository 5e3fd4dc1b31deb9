// Puts the explorer into an element. bundle.py joins the scripts before this one into one module.

export function mount(host, { send, fillsWindow = false }) {
  const root = host.attachShadow({ mode: "open" }); // a notebook's styles stay out, and ours in
  root.innerHTML = MARKUP;
  const page = root.getElementById("explorer");
  page.classList.toggle("fills-window", fillsWindow);
  const stopFollowingTheme = followTheme(page, root.getElementById("theme"));
  const link = new Link(send);
  let store;

  link.ask("start", undefined, ({ scene, menus }) => {
    let views = [];
    let scheduled = false;
    const draw = () => {
      scheduled = false;
      page.ariaBusy = store.due.length > 0;
      page.classList.toggle("slow", store.slow);
      for (const view of views) view.draw();
    };
    store = new Store(link, menus, scene, () => {
      plane.fit();
      if (!scheduled) requestAnimationFrame(draw);
      scheduled = true;
    });
    const plane = new Plane(root.getElementById("plane"), store);
    const chart = new Chart(root.getElementById("chart"), store);
    views = [plane, chart, new Panel(root, store), new Controls(root, store, plane)];
    listenToPointer(plane, store);
    listenToKeys(plane, store);
    listenToUndo(fillsWindow ? window : page, store);
  });
  return { receive: (text) => link.receive(text), lose: () => store?.lose(), stopFollowingTheme };
}

// Light or dark: as JupyterLab is, or else the system, until the button says otherwise.
function followTheme(page, button) {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const follow = () => {
    const lab = document.body.dataset.jpThemeLight;
    page.classList.toggle("dark", lab ? lab === "false" : system.matches);
  };
  const observer = new MutationObserver(follow);
  observer.observe(document.body, { attributeFilter: ["data-jp-theme-light"] });
  system.addEventListener("change", follow);
  button.onclick = () => page.classList.toggle("dark");
  follow();
  return () => {
    observer.disconnect();
    system.removeEventListener("change", follow);
  };
}

// What anywidget calls, for each place where a notebook shows the widget.
export default {
  render({ model, el }) {
    // The attribute keeps JupyterLab's shortcuts, which move and delete cells, off our keys.
    const host = el.appendChild(html("div", { "data-lm-suppress-shortcuts": "true" }));
    const explorer = mount(host, { send: (text) => model.send(text) });
    model.on("msg:custom", explorer.receive);
    return () => {
      model.off("msg:custom", explorer.receive);
      explorer.stopFollowingTheme();
    };
  },
};
