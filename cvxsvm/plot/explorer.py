"""The classroom demo: points, formulation, kernel, C and σ, all live."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.backend_bases import MouseButton
from matplotlib.figure import Figure
from matplotlib.widgets import Button, RadioButtons, Slider

from .. import kernels, problems
from .._base import KernelFunction, Matrix, Vector
from ..solving.errors import SolveError
from ..solving.solution import Solution
from ..solving.solve import solve_silently
from . import style
from .decisions import boundary, points

KERNELS: dict[str, Callable[[float], KernelFunction]] = {
    "linear": lambda sigma: kernels.Linear(),
    "Gaussian": kernels.Gaussian.from_sigma_b,
    "Laplacian": lambda sigma: kernels.Laplacian(1 / sigma),
    "polynomial, degree 3": lambda sigma: kernels.Polynomial(3, gamma=1 / (2 * sigma**2)),
}
FORMULATIONS: dict[str, Callable[[Matrix, Vector, KernelFunction, float], Any]] = {
    "dual": lambda X, y, kernel, C: problems.kernel_dual(X, y, kernel, C=C),
    "dual, C = ∞": lambda X, y, kernel, C: problems.kernel_dual(X, y, kernel, C=np.inf),
    "soft margin": lambda X, y, kernel, C: problems.soft_margin(X, y, C=C),
    "hard margin": lambda X, y, kernel, C: problems.hard_margin(X, y),
    "hinge": lambda X, y, kernel, C: problems.hinge(X, y, lam=1 / C),
    "logistic": lambda X, y, kernel, C: problems.logistic(X, y, lam=1 / C),
    "Huberized": lambda X, y, kernel, C: problems.huberized(X, y, lam=1 / C),
    "least squares": lambda X, y, kernel, C: problems.least_squares(X, y, lam=1 / C),
}
_REACH = 9  # pixels within which a click removes a point


class Explorer:
    """X has two columns and y is ±1. `names` are the axes' and `classes` those of −1 and +1."""

    def __init__(
        self, figure: Figure, X: Matrix, y: Vector, names: list[str], classes: list[str]
    ) -> None:
        self.figure, self.X, self.y = figure, X, y
        self.names, self.classes = names, [style.plain(name) for name in classes]
        self.solution: Solution | None = None
        self.ax = figure.add_axes((0.07, 0.17, 0.6, 0.72))
        points(X, y, ax=self.ax)
        self.ax.set_adjustable("datalim")
        self.ax.set_autoscale_on(True)
        self.ax.apply_aspect()  # widen the limits to fill the space, which leaves room to click
        self.ax.set_adjustable("box")
        self.limits: dict[str, Any] = {"xlim": self.ax.get_xlim(), "ylim": self.ax.get_ylim()}
        self.status = figure.text(0.07, 0.975, "", va="top")
        negative, positive = self.classes
        advice = (
            f"Left click adds {negative}, right click adds {positive}. Click a point to remove it."
        )
        figure.text(0.07, 0.02, advice, color=style.GREY)

        self.formulation = self._choice((0.72, 0.58, 0.25, 0.3), "formulation", FORMULATIONS)
        self.kernel = self._choice((0.72, 0.36, 0.25, 0.16), "kernel (for the duals)", KERNELS)
        width = float(np.log10(X.std(axis=0).mean() or 1.0))
        self.C = self._slider(0.28, "C", -3, 4, 0)
        self.sigma = self._slider(0.22, "σ", width - 1.5, width + 1, width - 0.2)
        self.clear = Button(figure.add_axes((0.72, 0.11, 0.25, 0.06)), "Remove all points")
        self.clear.on_clicked(lambda _: self._keep(np.zeros(len(self.y), dtype=bool)))
        figure.canvas.mpl_connect("button_press_event", self._click)
        self.update()

    def update(self, _: Any = None) -> None:
        for slider in self.C, self.sigma:
            slider.valtext.set_text(f"{10**slider.val:.3g}")
        self.solution, status = self._solved()
        self.status.set_text(status)
        # Clearing the Axes would rebuild its ticks, which is most of the cost of a redraw.
        for artist in [*self.ax.collections, *self.ax.lines]:
            artist.remove()
        self.ax.set(**self.limits)
        if self.solution is not None:
            boundary(self.solution, self.X, self.y, resolution=110, ax=self.ax)
        elif len(self.y):
            colors = style.PALETTE[int(self.y.min() > 0) :]
            points(self.X, self.y, colors=colors, ax=self.ax)
        self.ax.legend_ = None
        self.ax.set(xlabel=style.plain(self.names[0]), ylabel=style.plain(self.names[1]))
        self.figure.canvas.draw_idle()

    def _solved(self) -> tuple[Solution | None, str]:
        if len(set(self.y)) < 2:
            return None, "There is nothing to separate. Add points of both classes."
        kernel = KERNELS[self.kernel.value_selected](10**self.sigma.val)
        build = FORMULATIONS[self.formulation.value_selected]
        try:
            found = solve_silently(build(self.X, self.y, kernel, 10**self.C.val), tol=1e-6)
        except (SolveError, ValueError) as error:
            return None, str(error).replace(". ", ".\n", 1)
        first = f"objective {found.objective:.6g}"
        second = f"training errors: {(found.y * found.scores <= 0).sum()} of {len(found.y)}"
        if bounds := found._bounds:
            first = (
                f"primal {bounds.primal:.6g}     dual {bounds.dual:.6g}     gap {bounds.gap:.0e}"
            )
            second += (
                f"     support vectors: {len(found.free_support)} free (circled), "
                f"{len(found.bounded_support)} bounded (boxed)"
            )
        return (
            found,
            f"{first}{'' if found.status == 'optimal' else '     NOT CERTIFIED'}\n{second}",
        )

    def _click(self, event: Any) -> None:
        if event.inaxes is not self.ax or self.figure.canvas.widgetlock.locked():
            return
        pixels = np.hypot(*(self.ax.transData.transform(self.X) - (event.x, event.y)).T)
        if len(pixels) and pixels.min() <= _REACH:
            self._keep(np.arange(len(pixels)) != pixels.argmin())
            return
        self.X = np.vstack([self.X, [event.xdata, event.ydata]])
        self.y = np.append(self.y, -1 if event.button is MouseButton.LEFT else 1)
        self.update()

    def _keep(self, rows: Vector) -> None:
        self.X, self.y = self.X[rows], self.y[rows]
        self.update()

    def _choice(self, box: tuple[float, float, float, float], title: str, of: Any) -> RadioButtons:
        ax = self.figure.add_axes(box)
        ax.set_title(title, loc="left")
        buttons = RadioButtons(ax, list(of), useblit=False)
        buttons.on_clicked(self.update)
        return buttons

    def _slider(self, bottom: float, name: str, low: float, high: float, start: float) -> Slider:
        """A slider over the logarithm."""
        ax = self.figure.add_axes((0.74, bottom, 0.17, 0.04))
        slider = Slider(ax, name, low, high, valinit=start, initcolor="none")
        slider.drawon = False  # `update` draws
        slider.on_changed(self.update)
        return slider
