"""The records that a builder returns: a CVXPY problem, and where to read its answer."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, ParamSpec, Self, TypeAlias, TypeVar

import cvxpy as cp
from numpy.typing import ArrayLike

from .arrays import Cost, Dense, FeatureMap, KernelFunction, Matrix, Vector
from .checks import checked
from .infinity import in_the_limit

# An expression's value, a constraint's multiplier, or what a function returns after the solve.
Readout: TypeAlias = cp.Expression | cp.Constraint | Callable[[], ArrayLike]


@dataclass(frozen=True)
class Label:
    """What to call a problem and its options in print. It decides nothing."""

    name: str
    options: dict[str, Any]
    problem: cp.Problem


@dataclass(frozen=True, eq=False, repr=False)
class Record:
    problem: cp.Problem
    X: Matrix
    y: Vector
    _: KW_ONLY
    C: Cost | None = None
    _label: Label | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.problem, cp.Problem):
            raise ValueError(f"problem must be a cvxpy.Problem, not {type(self.problem).__name__}.")
        X, y = checked(self.X, self.y, copy=False)
        vars(self).update(X=X, y=y, problem=in_the_limit(self.problem))

    def subject_to(self, *constraints: cp.Constraint) -> Self:
        """Return a copy with more constraints on the same variables."""
        extended = cp.Problem(self.problem.objective, [*self.problem.constraints, *constraints])
        return replace(self, problem=extended)

    @property
    def name(self) -> str:
        if self._label is None:
            return "custom"
        return self._label.name + ("" if self.problem is self._label.problem else " (edited)")

    @property
    def _options(self) -> dict[str, Any]:
        return self._label.options if self._label else {}

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}: {self.X.shape[0]} × {self.X.shape[1]}>"


@dataclass(frozen=True, eq=False, repr=False)
class Primal(Record):
    """A problem over the classifier f(x) = βᵀx + β₀. The keywords are optional.

    margins  the constraint yᵢf(xᵢ) ≥ …, whose multiplier is α
    C        the price of slack, for the reader: `solve` takes it from the problem
    loss     each row's loss, as an expression in one variable, ŷ
    h        a feature map: the problem is on h(X), and f(x) = βᵀh(x) + β₀
    """

    beta: cp.Expression
    beta0: cp.Expression
    _: KW_ONLY
    margins: cp.Constraint | None = None
    loss: cp.Expression | None = None
    h: FeatureMap | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Dual(Record):
    """A problem over the multipliers α of a classifier. The keywords are optional.

    balance, C   the constraint Σ αᵢyᵢ = 0 and the bound on α, for the reader: `solve` takes
                 them from the problem
    kernel       the K of f(x) = Σ αᵢyᵢK(xᵢ, x) + β₀; linear if left out
    gram         K on the training rows; `projector` took an indefinite kernel's to it
    beta, beta0  where to read the classifier, if the problem does not show it: an expression,
                 a constraint whose multiplier it is, or a function to call after the solve
    h            a feature map, as in Primal
    """

    alpha: cp.Expression | None
    _: KW_ONLY
    balance: cp.Constraint | None = None
    kernel: KernelFunction | None = None
    gram: Dense | None = None
    projector: Dense | None = None
    beta: Readout | None = None
    beta0: Readout | None = None
    h: FeatureMap | None = None


Formulation: TypeAlias = Primal | Dual
Arguments = ParamSpec("Arguments")
Built = TypeVar("Built", bound=Record)


def builder(build: Callable[Arguments, Built]) -> Callable[Arguments, Built]:
    """Label a builder's records with its name and options."""
    signature = inspect.signature(build)

    @functools.wraps(build)
    def labelled(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Built:
        record = build(*args, **kwargs)
        call = signature.bind(*args, **kwargs)
        call.apply_defaults()
        options = {name: value for name, value in call.arguments.items() if name not in ("X", "y")}
        C = options["C"] if isinstance(options.get("C"), cp.Parameter) else record.C
        return replace(record, C=C, _label=Label(build.__name__, options, record.problem))

    return labelled
