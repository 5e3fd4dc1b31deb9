"""What the page's menus offer."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from .. import kernels, problems
from .._base import Builder, KernelFunction
from ..solving import solvers


@dataclass(frozen=True)
class Form:
    """A formulation. `price` is the option through which the page's C reaches its builder."""

    title: str
    build: Builder
    price: Literal["C", "lam"] | None = None
    takes_kernel: bool = False
    has_margin: bool = True

    def options(self, C: float) -> dict[str, float]:
        return {self.price: C if self.price == "C" else 1 / C} if self.price else {}


@dataclass(frozen=True)
class Kernel:
    title: str
    formula: str  # in LaTeX
    of_width: Callable[[float], KernelFunction]


FORMULATIONS = {
    form.build.__name__: form
    for form in (
        Form("Soft margin", problems.soft_margin, "C", takes_kernel=True),
        Form("Hard margin", problems.hard_margin, takes_kernel=True),
        Form("Widest margin", problems.max_margin),
        Form("Least norm", problems.min_norm),
        Form("Hinge loss", problems.hinge, "lam"),
        Form("Least squares", problems.least_squares, "lam", has_margin=False),
        Form("Huberized", problems.huberized, "lam", has_margin=False),
        Form("Logistic", problems.logistic, "lam", has_margin=False),
    )
}
OVERLAYS = [name for name, form in FORMULATIONS.items() if not form.has_margin]
KERNEL_CHOICES = {
    "linear": Kernel("Linear", r"x^\top z", lambda sigma: kernels.Linear()),
    "gaussian": Kernel(
        "Gaussian", r"\exp(-\|x - z\|^2 / 2\sigma^2)", kernels.Gaussian.from_sigma_b
    ),
    "laplacian": Kernel(
        "Laplacian", r"\exp(-\|x - z\|_1 / \sigma)", lambda sigma: kernels.Laplacian(1 / sigma)
    ),
    "quadratic": Kernel(
        "Quadratic",
        r"(x^\top z / 2\sigma^2 + 1)^2",
        lambda sigma: kernels.Polynomial(2, gamma=0.5 / sigma**2),
    ),
    "cubic": Kernel(
        "Cubic",
        r"(x^\top z / 2\sigma^2 + 1)^3",
        lambda sigma: kernels.Polynomial(3, gamma=0.5 / sigma**2),
    ),
    "tanh": Kernel(
        "tanh",
        r"\tanh(x^\top z / 2\sigma^2 + 1)",
        lambda sigma: kernels.Sigmoid(0.5 / sigma**2, coef0=1.0),
    ),
}
SOLVERS = sorted(set(solvers.SETTINGS) & set(solvers.installed()))
