"""The one description of a builder, for the commands, the explorer, the benchmark and `derive`.

A builder is any function `build(X, y, **options)` that returns a Primal or a Dual. Everything
here comes from its signature, its docstring or a record that it builds, and never from its name.
"""

import functools
import inspect
import re
import runpy
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import cvxpy as cp
import numpy as np

from ._base import BUILDERS, Builder, Formulation, Matrix, Vector
from .kernels import Gaussian
from .named_kernels import named_kernel, parameters_of
from .problems import Dual, Primal

_COMMON_OPTIONS = {"C", "lam", "nu", "epsilon"}  # offered to a builder that takes **options
_FIRST_SECTION = re.compile(r"^\w[\w ]*\n-{3,}$", re.MULTILINE)  # of a numpydoc docstring


@dataclass(frozen=True)
class BuilderDescription:
    """What a builder takes, and what it builds. `describe` makes one.

    Attributes
    ----------
    name : str
        What to call it in print.
    build : callable
        The builder itself.
    defaults : dict
        The default of each argument after X and y that has one.
    required : tuple of str
        The arguments after X and y that have none.
    takes_any_option : bool
        Whether its signature ends in `**options`.
    """

    name: str
    build: Callable[..., Any]
    defaults: dict[str, Any]
    required: tuple[str, ...]
    takes_any_option: bool

    @property
    def arguments(self) -> tuple[str, ...]:
        """The names of its arguments after X and y."""
        return (*self.required, *self.defaults)

    @property
    def takes_kernel(self) -> bool:
        return "kernel" in self.arguments

    @property
    def numeric_options(self) -> dict[str, float | None]:
        """Each option that is a number, with its default, or None if it must be given."""
        required = [name for name in self.required if name not in ("kernel", "h")]
        numbers = {
            name: default
            for name, default in self.defaults.items()
            if isinstance(default, int | float) and not isinstance(default, bool)
        }
        return {**dict.fromkeys(required), **numbers}

    @property
    def mathematics(self) -> str:
        """Its docstring up to the first section: a summary line, then the problem."""
        docstring = inspect.getdoc(getattr(self.build, "func", self.build)) or ""
        return _FIRST_SECTION.split(docstring, maxsplit=1)[0].rstrip()

    @property
    def summary(self) -> str:
        return self.mathematics.partition("\n")[0]

    @functools.cached_property
    def task(self) -> str | None:
        """The task that its record states on a little trial data, or None if it builds none.

        Labels ±1 are valid targets for every task. This only proposes: whoever builds the record
        on real data should go by that record's own `task`.
        """
        X, y = np.random.default_rng(0).uniform(size=(20, 2)), np.resize([-1.0, 1.0], 20)
        stand_ins = {"kernel": Gaussian(1.0), "h": lambda X: X}
        try:
            trial = self.record(X, y, {name: stand_ins.get(name, 0.5) for name in self.required})
        except ValueError:
            return None
        return trial.task

    def accepted_options(self, kernel: str = "linear") -> set[str]:
        """The options that have a meaning for it, with those of the kernel of this name."""
        own = set(self.arguments) | (_COMMON_OPTIONS if self.takes_any_option else set())
        return own | (parameters_of(kernel) if self.takes_kernel else set())

    def keywords(self, kernel: str, options: Mapping[str, Any], X: Matrix) -> dict[str, Any]:
        """Turn a command's options into keywords: gamma, degree and coef0 go into the kernel."""
        keywords = dict(options)
        if self.takes_kernel:
            shape = {name: keywords.pop(name) for name in parameters_of(kernel) & options.keys()}
            keywords["kernel"] = named_kernel(kernel, X, **shape)
        return keywords

    def record(self, X: Matrix, y: Vector | None, keywords: Mapping[str, Any]) -> Formulation:
        """Call the builder. Whatever goes wrong in a user's code becomes a ValueError."""
        try:
            record = self.build(X, y, **keywords)
        except (ValueError, MemoryError):
            raise
        except Exception as error:  # it may be the user's code, and can raise anything
            raise ValueError(f"{self.name} raised {error!r}. Fix it, and try again.") from error
        if not isinstance(record, Primal | Dual):
            raise ValueError(
                f"{self.name} returned a {type(record).__name__}. "
                "Have it return a Primal or a Dual."
            )
        return record

    def trial(
        self, X: Matrix, y: np.ndarray, keywords: Mapping[str, Any], remedy: str = ""
    ) -> Formulation | cp.Problem:
        """Call the builder on a copy of trial data of ours. It may return a bare Problem."""
        try:
            # Its warnings would be about our data, and would be repeated for each trial.
            with warnings.catch_warnings(action="ignore"):
                built = self.build(X.copy(), y.copy(), **keywords)
        except Exception as error:  # it is the user's code, and can raise anything
            raise ValueError(
                f"{self.name}(X, y) failed on {X.shape[0]} trial points with {X.shape[1]} features "
                f"({type(error).__name__}: {str(error).strip()}). {remedy}".rstrip()
            ) from error
        if not isinstance(built, Primal | Dual | cp.Problem):
            raise ValueError(
                f"{self.name} returned {type(built).__name__}. "
                "A builder returns a Primal, a Dual or a cvxpy.Problem."
            )
        return built


def describe(build: Callable[..., Any], name: str | None = None) -> BuilderDescription:
    """Describe a builder from its signature, without calling it."""
    after_y = list(inspect.signature(build).parameters.values())[2:]
    named = [p for p in after_y if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    return BuilderDescription(
        name=name or getattr(getattr(build, "func", build), "__name__", "the builder"),
        build=build,
        defaults={p.name: p.default for p in named if p.default is not p.empty},
        required=tuple(p.name for p in named if p.default is p.empty),
        takes_any_option=any(p.kind is p.VAR_KEYWORD for p in after_y),
    )


def built_ins() -> dict[str, BuilderDescription]:
    """Describe the builders of `cvxsvm.problems`, in the order of the lectures."""
    return {name: describe(build) for name, build in BUILDERS.items()}


def find_builder(name: str) -> BuilderDescription:
    """Find a built-in by its name, or run a user's file to find FILE.py:FUNCTION."""
    path, _, function = name.rpartition(":")
    return describe(_from_file(path, function), function) if path else describe(_built_in(name))


def _built_in(name: str) -> Builder:
    key = name.lower().replace("-", "_")
    if key not in BUILDERS:
        raise ValueError(
            f"There is no formulation '{name}'. Choose one of: {', '.join(BUILDERS)}; "
            "or name your own as FILE.py:FUNCTION."
        )
    return BUILDERS[key]


def _from_file(path: str, function: str) -> Builder:
    try:
        build: Builder | None = runpy.run_path(path).get(function)
    except Exception as error:  # it is the user's code, and can raise anything
        raise ValueError(
            f"{path} gave no function {function} ({error!r}). Name one as FILE.py:FUNCTION."
        ) from error
    if not callable(build):
        raise ValueError(f"{path} has no function {function}. Name one as FILE.py:FUNCTION.")
    return build
