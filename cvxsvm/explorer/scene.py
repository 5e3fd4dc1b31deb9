"""Everything that the user has chosen. It comes from the page, so none of it is trusted."""

from collections.abc import Collection
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np

from .._base import Dense, KernelFunction, Vector
from .._phrases import listed
from .choices import FORMULATIONS, KERNEL_CHOICES, OVERLAYS, SOLVERS, Form

MAX_POINTS = 5_000  # as many as a dense kernel dual takes
MAX_BYTES = 2**20  # of a request; the most points, at full precision, fill a third of it
_LARGEST = 1e100  # squares of such numbers, and of their inverses, are still finite


@dataclass(frozen=True)
class Scene:
    dataset: str  # where the points began, which names the axes and the classes
    points: list[list[float]]  # x₁, x₂ and the label, ±1
    formulation: str
    kernel: str
    C: float
    sigma: float
    solver: str  # or "", to let `solve` choose
    overlays: list[str]
    view: list[float]  # the left, right, bottom and top of the picture

    @classmethod
    def from_page(cls, content: object, datasets: Collection[str]) -> Self:
        names = [field.name for field in fields(cls)]
        if not isinstance(content, dict) or set(content) != set(names):
            raise ValueError(f"A scene must have exactly these keys: {', '.join(names)}.")
        scene = cls(**content)
        _check_choice("dataset", scene.dataset, datasets)
        _check_choice("formulation", scene.formulation, FORMULATIONS)
        _check_choice("kernel", scene.kernel, KERNEL_CHOICES)
        _check_choice("solver", scene.solver, [*SOLVERS, ""])
        if not isinstance(scene.overlays, list) or len(scene.overlays) > len(OVERLAYS):
            raise ValueError(f"overlays must be a list out of {listed(OVERLAYS)}.")
        for name in scene.overlays:
            _check_choice("an overlay", name, OVERLAYS)
        for name, value in ("C", scene.C), ("σ", scene.sigma):
            if not (_are_numbers([value], 1) and value >= 1 / _LARGEST):
                raise ValueError(f"{name} must be a number from {1 / _LARGEST:g} to {_LARGEST:g}.")
        view = scene.view
        if not (_are_numbers(view, 4) and view[0] < view[1] and view[2] < view[3]):
            raise ValueError("view must be four numbers: left < right, and bottom < top.")
        if not isinstance(scene.points, list) or len(scene.points) > MAX_POINTS:
            raise ValueError(f"points must be a list of at most {MAX_POINTS:,}.")
        if not all(_are_numbers(point, 3) and abs(point[2]) == 1 for point in scene.points):
            raise ValueError(f"A point must be two numbers within ±{_LARGEST:g}, and a label, ±1.")
        return scene

    @cached_property
    def X(self) -> Dense:
        return np.array([point[:2] for point in self.points], dtype=float).reshape(-1, 2)

    @cached_property
    def y(self) -> Vector:
        return np.array([point[2] for point in self.points], dtype=float)

    @property
    def form(self) -> Form:
        return FORMULATIONS[self.formulation]

    @property
    def kernel_function(self) -> KernelFunction | None:
        """None where the classifier is a straight line."""
        curved = self.form.takes_kernel and self.kernel != "linear"
        return KERNEL_CHOICES[self.kernel].of_width(self.sigma) if curved else None

    @property
    def cost(self) -> float:
        """The price of slack."""
        return self.C if self.form.price else np.inf


def _check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {listed(filter(None, choices), 10)}.")


def _are_numbers(values: object, count: int) -> bool:
    return (
        isinstance(values, list)
        and len(values) == count
        and all(type(value) in (int, float) and abs(value) <= _LARGEST for value in values)
    )
