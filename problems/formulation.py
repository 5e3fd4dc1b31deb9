"""The records that a builder returns: a CVXPY problem, and where to read its answer."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, ParamSpec, Self, TypeVar

import cvxpy as cp

from .checks import Cost, KernelFunction, Matrix, Vector, checked


@dataclass(frozen=True)
class Recipe:
    """The call that built a problem, which tells the solving layer how to certify it."""

    builder: Callable[..., Any]
    options: dict[str, Any]
    problem: cp.Problem


@dataclass(frozen=True, eq=False, repr=False)
class Formulation:
    problem: cp.Problem
    X: Matrix
    y: Vector
    _: KW_ONLY
    C: Cost | None = None
    _recipe: Recipe | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.problem, cp.Problem):
            raise ValueError(f"problem must be a cvxpy.Problem, not {type(self.problem).__name__}.")
        for name, value in zip("Xy", checked(self.X, self.y, copy=False), strict=True):
            object.__setattr__(self, name, value)

    def subject_to(self, *constraints: cp.Constraint) -> Self:
        """Return a copy with more constraints on the same variables."""
        extended = cp.Problem(self.problem.objective, [*self.problem.constraints, *constraints])
        return replace(self, problem=extended)

    @property
    def name(self) -> str:
        if self._recipe is None:
            return "custom"
        edited = self.problem is not self._recipe.problem
        return self._recipe.builder.__name__ + (" (edited)" if edited else "")

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}: {self.X.shape[0]} × {self.X.shape[1]}>"


@dataclass(frozen=True, eq=False, repr=False)
class Primal(Formulation):
    """A problem over the classifier f(x) = βᵀx + β₀.

    Optional: `margins` is the constraint yᵢf(xᵢ) ≥ …, whose multiplier is α; `C` is the upper
    bound on α; `loss` is each row's loss as an expression in one variable, ŷ.
    """

    beta: cp.Expression
    beta0: cp.Expression
    _: KW_ONLY
    margins: cp.Constraint | None = None
    loss: cp.Expression | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Dual(Formulation):
    """A problem over the multipliers α of the classifier f(x) = Σ αᵢyᵢK(xᵢ, x) + β₀.

    Optional: `balance` is the constraint Σ αᵢyᵢ = 0, whose multiplier is β₀; `C` is the upper
    bound on α; `kernel` is K, linear if left out; `gram` is K on the training rows; `projector`
    took a clipped kernel's Gram matrix to `gram`.
    """

    alpha: cp.Expression
    _: KW_ONLY
    balance: cp.Constraint | None = None
    kernel: KernelFunction | None = None
    gram: Matrix | None = None
    projector: Matrix | None = None


Arguments = ParamSpec("Arguments")
Record = TypeVar("Record", bound=Formulation)


def builder(build: Callable[Arguments, Record]) -> Callable[Arguments, Record]:
    """Make a builder sign its record with the call that made it."""
    signature = inspect.signature(build)

    @functools.wraps(build)
    def signed(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Record:
        record = build(*args, **kwargs)
        call = signature.bind(*args, **kwargs)
        call.apply_defaults()
        options = {name: value for name, value in call.arguments.items() if name not in ("X", "y")}
        return replace(record, _recipe=Recipe(signed, options, record.problem))

    return signed
