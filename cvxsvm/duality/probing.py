"""Running a builder on numbers so unusual that each constant shows where it came from."""

import functools
import inspect
import math
from collections.abc import Callable
from numbers import Real

import cvxpy as cp
import numpy as np

from .._base import Dense, Formulation, Matrix, dense
from ..kernels import Gaussian
from ..problems import Dual, Primal
from .origins import origins
from .primal import Given, Probe, given

SHAPES = (43, 13), (47, 17)  # primes, so that no size is a simple multiple of another
AnyBuilder = Callable[..., Formulation | cp.Problem]


def name_of(build: AnyBuilder) -> str:
    return str(getattr(build, "__name__", "the builder"))


def arguments_of(build: AnyBuilder) -> tuple[dict[str, object], dict[str, object]]:
    """Its options that are numbers, with their defaults or None; and a kernel and h if it asks."""
    parameters = list(inspect.signature(build).parameters.values())
    named = [p for p in parameters[2:] if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    functions = {"kernel": Gaussian(2.0), "h": _features}
    needed = {
        p.name: functions[p.name] for p in named if p.name in functions and p.default is p.empty
    }
    numbers = {
        p.name: None if p.default is p.empty else p.default
        for p in named
        if p.name not in needed
        and (
            p.default is p.empty
            or (isinstance(p.default, Real) and not isinstance(p.default, bool))
        )
    }
    return numbers, dict(needed)


def _features(X: Matrix) -> Dense:
    return np.hstack([dense(X), np.tanh(dense(X)[:, :6])])


def built(
    build: AnyBuilder, X: Dense, y: np.ndarray, **options: object
) -> Formulation | cp.Problem:
    try:
        made = build(X.copy(), y.copy(), **options)
    except Exception as error:  # it is the user's code, and can raise anything
        raise ValueError(
            f"{name_of(build)}(X, y) failed on {X.shape[0]} random points with {X.shape[1]} "
            f"features and labels ±1 ({type(error).__name__}: {error})."
        ) from error
    if not isinstance(made, Primal | Dual | cp.Problem):
        raise ValueError(
            f"{name_of(build)} returned {type(made).__name__}. "
            "A builder returns a Primal, a Dual or a cvxpy.Problem."
        )
    return made


def probed(build: AnyBuilder, turn: int = 0) -> Given:
    rng, (N, d) = np.random.default_rng(turn), SHAPES[turn]
    X, y = rng.normal(size=(N, d)), rng.permutation(np.resize([1.0, -1.0], N))
    defaults, functions = arguments_of(build)
    # A little under the default, since an option such as ν or τ has a range.
    options = {
        name: (float(value) if value and math.isfinite(value) else 0.5) * rng.uniform(0.6, 0.95)
        for name, value in defaults.items()
    }
    fractional = {name: options[name] for name in options if not isinstance(defaults[name], int)}
    # A whole number may be a count or a power, and the labels may be classes to index with.
    attempts = [(y, options), (y, fractional), (rng.permutation(np.arange(N) % 3), options)]
    errors = []
    for labels, values in attempts:
        arguments = {"X": X, "y": labels, **values, **functions}
        own_names = list(inspect.signature(build).parameters)[:2]
        found = functools.cache(functools.partial(origins, build, arguments, *own_names))
        try:
            made = built(build, X, labels, **values, **functions)
            return given(made, Probe(X, labels, values, defaults, found))
        except ValueError as error:
            errors.append(error)
    if errors[1].__cause__:
        remedy = " Build the problem on your own data, and derive that."
        raise ValueError(f"{errors[1]}{remedy}") from errors[1].__cause__
    raise errors[1]
