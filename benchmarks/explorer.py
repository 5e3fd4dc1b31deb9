"""How soon the explorer's boundary follows a dragged point. docs/explorer.md has the method.

    python benchmarks/explorer.py

Each figure is the median of three runs. It needs the `test` extra, and chromium on the PATH. Run
nothing else meanwhile.
"""

import re
import shutil
import subprocess
import sys
import tempfile
import timeit
from pathlib import Path

import numpy as np
from performance import summary
from playwright.sync_api import sync_playwright

from cvxsvm import kernels, problems, samples, solve

X, y = samples.moons(100)
SIGMA = 0.5
MOVES = 300  # one for each frame of the screen
REPEATS = 3

# Each move is timed until a boundary has been painted that was solved for it, or for a later move.
DRAG = """async ([plane, x, y, count]) => {
  const moves = [], delays = [], covered = new Map();
  let received = 0, boundaries = 0;
  const note = ({ data }) => {
    const { id, picture } = JSON.parse(data);
    if (picture?.boundary?.length) received = covered.get(id);
  };
  const send = WebSocket.prototype.send;
  WebSocket.prototype.send = function (text) {
    covered.set(JSON.parse(text).id, moves.length);
    this.addEventListener("message", note);
    send.call(this, text);
  };
  new MutationObserver(() => {
    const shown = received;
    boundaries++;
    setTimeout(() => {  // the page draws just before a paint, and this runs just after it
      while (delays.length < shown) delays.push(performance.now() - moves[delays.length]);
    });
  }).observe(plane.querySelector(".curves"), { childList: true });

  const frame = () => new Promise(requestAnimationFrame);
  for (let k = 0; k < count; k++) {
    await frame();
    moves.push(performance.now());
    const at = { clientX: x + 90 * Math.cos(k / 15), clientY: y + 90 * Math.sin(k / 15) };
    plane.dispatchEvent(new PointerEvent("pointermove", { pointerId: 1, ...at }));
  }
  for (let k = 0; k < 300 && delays.length < count; k++) await frame();
  if (delays.length < count) throw new Error("The boundary did not follow.");
  return [delays, (1000 * boundaries) / (moves.at(-1) - moves[0])];
}"""

# The formulation, the kernel, the overlays, and the problem whose lone solve is the yardstick
CASES = {
    "soft margin": ("soft_margin", "linear", [], lambda: problems.soft_margin(X, y)),
    "Gaussian kernel": (
        "soft_margin",
        "gaussian",
        [],
        lambda: problems.kernel_dual(X, y, kernels.Gaussian.from_sigma_b(SIGMA)),
    ),
    "logistic": ("logistic", "linear", [], lambda: problems.logistic(X, y, lam=1.0)),
    "soft margin, with three other losses overlaid": (
        "soft_margin",
        "linear",
        ["least_squares", "huberized", "logistic"],
        lambda: problems.soft_margin(X, y),
    ),
}


def dragged(page, formulation, kernel, overlays):
    """Drag the middle point in circles. Return each move's delay, and the boundaries a second."""
    page.wait_for_selector("#summary:not(:empty)")
    page.select_option("#formulation", formulation)
    page.select_option("#kernel", kernel)
    if kernel != "linear":
        page.fill("#sigma", str(SIGMA))
        page.press("#sigma", "Enter")
    for name in overlays:
        page.click(f"#{name}")
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    page.wait_for_selector(".explorer[aria-busy=false]")
    box = page.locator("#plane .dot").nth(np.linalg.norm(X, axis=1).argmin()).bounding_box()
    at = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(*at)
    page.mouse.down()
    result = page.evaluate(DRAG, [page.query_selector("#plane"), *at, MOVES])
    page.mouse.up()
    return result


def one_run(browser, address, choices, build):
    """Return the median delay, its 95th percentile, the boundaries a second, and a solve's time."""
    page = browser.new_page(viewport={"width": 1280, "height": 720})  # with nothing stored
    page.goto(address)
    delays, rate = dragged(page, *choices)
    page.close()
    times = timeit.repeat(lambda: solve(build()), number=1, repeat=21)
    return *np.percentile(delays, [50, 95]), rate, 1000 * np.median(times)


def measure(address):
    print("| scene | delay, ms | 95th percentile, ms | boundaries a second | delay ÷ one solve |")
    print("|---|--:|--:|--:|--:|")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-gpu"]
        )
        for name, (*choices, build) in CASES.items():
            runs = np.array([one_run(browser, address, choices, build) for _ in range(REPEATS)])
            delay, slow, rate, _ = np.median(runs, axis=0)
            ratio = summary(runs[:, 0] / runs[:, 3])
            print(f"| {name} | {delay:.0f} | {slow:.0f} | {rate:.0f} | {ratio} |")


def main():
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder) / "moons.csv"
        np.savetxt(data, np.column_stack([X, y]), "%.6g", ",", header="a,b,label", comments="")
        command = [sys.executable, "-m", "cvxsvm", "explore", data, "--no-open", "--port", "0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                found = (re.search(r"http://\S+", line) for line in server.stdout)
                measure(next(filter(None, found))[0])
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
