"""Trial runs of a builder: data of several shapes, and options on both sides of their defaults.

Comparing the runs shows how each constant of the problem depends on the data and the options.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import cvxpy as cp
import numpy as np

from ..._base import Dense, Formulation, Labels, Matrix, dense
from ...builders import BuilderDescription
from ...kernels import Gaussian
from ..refusal import DERIVE_THE_RECORD
from .cvxpy_tree import is_degenerate
from .nodes import Node
from .origins import numbers_in
from .problem_tree import problem_in, problem_tree


class TrialShape(NamedTuple):
    rows: int
    features: int
    classes: int
    option_factor: float  # the options are about this many times their defaults


# No size is a simple multiple of another. The first two runs are mild, so that any builder takes
# them. The others have a few rows, more columns than rows, and some hundreds of rows.
_SHAPES = [
    TrialShape(43, 13, 5, 0.77),
    TrialShape(47, 17, 6, 1.23),
    TrialShape(7, 3, 4, 0.013),
    TrialShape(11, 29, 5, 83.0),
    TrialShape(211, 6, 4, 0.31),
]
_SHAPE_FOR_OTHER_LABELS = TrialShape(19, 8, 5, 0.59)
_SHAPE_FOR_THE_DEFAULTS = TrialShape(17, 7, 4, 1.0)
# A number in the builder's text may be a threshold, as in X[:1000]. There is a run past it, up to:
_MOST_ROWS, _MOST_ROWS_WITH_A_KERNEL, _MOST_FEATURES = 5000, 1000, 1000
_STAND_IN_FOR_A_DEFAULT = 0.5  # for an option that has none, or 0 or ∞. It is in range for ν and τ.

# The kinds of y, each with the words that state it as an assumption.
SIGNS, TARGETS, CLASSES = "yᵢ = ±1", "real yᵢ", "yᵢ ∈ {0, 1, …}"
_FIXED_CLASSES = {"yᵢ ∈ {0, 1, 2}": 3, "yᵢ ∈ {0, 1}": 2}


def _feature_map(X: Matrix) -> Dense:
    return np.hstack([dense(X), np.tanh(dense(X)[:, :2])])


_FUNCTIONS = {"kernel": Gaussian(0.1), "h": _feature_map}


@dataclass(frozen=True)
class TrialRun:
    """One run. `arguments` holds X, y and the keywords, by name."""

    arguments: dict[str, Any]
    built: Formulation | cp.Problem

    @cached_property
    def tree(self) -> Node:
        return problem_tree(self.built)

    @property
    def data(self) -> dict[str, Any]:
        """The arguments, with the kernel or the feature map that the builder chose for itself."""
        own = {name: getattr(self.built, name, None) for name in _FUNCTIONS}
        return {name: function for name, function in own.items() if function} | self.arguments

    @property
    def is_usable(self) -> bool:
        problem = problem_in(self.built)
        return problem.is_dcp() and not is_degenerate(problem)

    @property
    def number_of_unknowns(self) -> int:
        return sum(variable.size for variable in problem_in(self.built).variables())

    def __str__(self) -> str:
        numbers = [f"{k} = {v:.3g}" for k, v in self.arguments.items() if isinstance(v, float)]
        return ", ".join(["{} × {} trial data".format(*self.arguments["X"].shape), *numbers])


def run_builder(builder: BuilderDescription, arguments: Mapping[str, Any]) -> TrialRun:
    """Call the builder. Whatever goes wrong in a user's code becomes a ValueError."""
    keywords = dict(arguments)
    X, y = keywords.pop("X"), keywords.pop("y")
    return TrialRun(dict(arguments), builder.trial(X, y, keywords, DERIVE_THE_RECORD))


def with_parameters(builder: BuilderDescription, run: TrialRun) -> TrialRun:
    """The same run with each option as a `cp.Parameter`, which keeps its name in the problem."""
    parameters = {
        name: cp.Parameter(name=name, value=value, nonneg=value > 0, nonpos=value < 0)
        for name, value in run.arguments.items()
        if isinstance(value, float)
    }
    return replace(run, built=run_builder(builder, run.arguments | parameters).built)


class TrialPlan:
    """The runs of one builder. `options` are those to vary, each with its default or None."""

    def __init__(self, builder: BuilderDescription, options: Mapping[str, float | None]) -> None:
        self.builder, self.options = builder, options
        self.runs: dict[tuple[TrialShape, str], TrialRun | None] = {}

    def kinds_of_labels(self) -> Iterator[list[str]]:
        """Yield all kinds of y that the builder takes, and as a fallback its main kind alone."""
        first = {kind: self._run(_SHAPES[0], kind) for kind in (SIGNS, TARGETS, CLASSES)}
        taken = {kind: run for kind, run in first.items() if run}
        if not taken:
            fixed = (kind for kind in _FIXED_CLASSES if self._run(_SHAPES[0], kind))
            yield [next(fixed, SIGNS)]
            return
        kinds = list(taken)
        unknowns = {kind: run.number_of_unknowns for kind, run in taken.items()}
        if CLASSES in taken and unknowns[CLASSES] != unknowns[kinds[0]]:  # variables for each class
            kinds = [CLASSES, *(kind for kind in kinds if kind == SIGNS)]
        yield kinds
        is_regression = getattr(taken[kinds[0]].built, "task", None) == "regression"
        if len(kinds) > 1 and not is_regression:
            yield kinds[:1]

    def varied_runs(self, kinds: list[str]) -> list[TrialRun]:
        """The main kind of y on every shape that the builder takes, and each other kind once."""
        main, *others = kinds
        # The first run must succeed. If it does not, its error is the one to report.
        first = self._run(_SHAPES[0], main)
        first = first or run_builder(self.builder, self._arguments(_SHAPES[0], main))
        runs = [self._run(shape, main) for shape in [*_SHAPES[1:], *self._past_thresholds()]]
        runs += [self._run(_SHAPE_FOR_OTHER_LABELS, kind) for kind in others]
        return [first, *filter(None, runs)]

    def _past_thresholds(self) -> Iterator[TrialShape]:
        """Extra runs, to cross each number in the builder's text that no standard run crosses."""
        numbers, usual = numbers_in(self.builder.build), _SHAPE_FOR_OTHER_LABELS
        whole = [int(number) for number in numbers if number == int(number)]
        most_rows = _MOST_ROWS_WITH_A_KERNEL if self.builder.takes_kernel else _MOST_ROWS
        if rows := [n for n in whole if max(s.rows for s in _SHAPES) <= n <= most_rows]:
            yield usual._replace(rows=max(rows) + 3)
        if columns := [n for n in whole if max(s.features for s in _SHAPES) <= n <= _MOST_FEATURES]:
            yield usual._replace(features=max(columns) + 3)
        factors = [n / abs(self._usual(name)) for n in numbers for name in self.options]
        if 2 * max(factors, default=0) > max(s.option_factor for s in _SHAPES):
            yield usual._replace(option_factor=2 * max(factors))
        if min(factors, default=1) / 2 < min(s.option_factor for s in _SHAPES):
            yield usual._replace(option_factor=min(factors) / 2)

    def _usual(self, option: str) -> float:
        default = self.options[option]
        return default if default and math.isfinite(default) else _STAND_IN_FOR_A_DEFAULT

    def run_at_the_defaults(self, kind: str) -> TrialRun | None:
        defaults = {
            name: v for name, v in self.options.items() if v is not None and math.isfinite(v)
        }
        return self._usable(self._arguments(_SHAPE_FOR_THE_DEFAULTS, kind) | defaults)

    def _run(self, shape: TrialShape, kind: str) -> TrialRun | None:
        """A run on such data. An option such as ν has a range, so milder options are tried too."""
        if (shape, kind) not in self.runs:
            wanted = self._arguments(shape, kind)
            mild = self._arguments(shape._replace(option_factor=_SHAPES[0].option_factor), kind)
            attempts = [wanted, *(mild | {name: wanted[name]} for name in self.options), mild]
            attempts = attempts[:1] if shape == _SHAPES[0] else attempts
            self.runs[shape, kind] = next(filter(None, map(self._usable, attempts)), None)
        return self.runs[shape, kind]

    def _usable(self, arguments: Mapping[str, Any]) -> TrialRun | None:
        try:
            run = run_builder(self.builder, arguments)
        except ValueError:  # the builder does not take such data, so its dual need not
            return None
        return run if run.is_usable else None

    def _arguments(self, shape: TrialShape, kind: str) -> dict[str, Any]:
        rng = np.random.default_rng(shape.rows)
        arguments: dict[str, Any] = {"X": rng.normal(size=(shape.rows, shape.features))}
        for name in self.options:
            arguments[name] = float(
                self._usual(name) * shape.option_factor * rng.uniform(0.85, 1.15)
            )
        arguments["y"] = rng.permutation(_labels(shape, kind, rng))
        return arguments | {
            name: f for name, f in _FUNCTIONS.items() if name in self.builder.required
        }


def _labels(shape: TrialShape, kind: str, rng: np.random.Generator) -> Labels:
    if kind == TARGETS:
        return rng.normal(size=shape.rows)
    if kind == SIGNS:  # unbalanced, so that Σ yᵢ differs between the runs
        return np.where(np.arange(shape.rows) < 0.4 * shape.rows, -1.0, 1.0)
    return np.arange(shape.rows) % _FIXED_CLASSES.get(kind, shape.classes)
