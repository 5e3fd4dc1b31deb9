"""The problem that we were given, in symbols, with what its record says about it."""

import contextlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import cvxpy as cp
import numpy as np

from .._base import Formulation, Matrix, Vector, checks
from ..problems import Dual, Primal
from .algebra import Axis, Indices, Program, Sum, Symbol
from .atoms import has_domain
from .constants import Constants
from .names import Names, greek, plain
from .origins import Origin
from .reading import Reader, refuse
from .selections import fresh


@dataclass(frozen=True)
class Probe:
    """The arguments that we ran a builder on."""

    X: Matrix
    y: Vector
    options: Mapping[str, float]
    defaults: Mapping[str, object]
    origins: Callable[[], list[Origin]]


@dataclass(frozen=True)
class Given:
    program: Program
    constants: Constants
    record: Formulation | None
    defaults: dict[Symbol, object]  # of the options
    readouts: dict[str, tuple[Indices, Sum]]  # a primal's beta and beta0, or a dual's alpha

    @property
    def rows(self) -> Axis | None:
        return self.constants.labels.axes[0].root if self.constants.labels else None

    @property
    def features(self) -> Axis | None:
        return self.constants.points.axes[1].root if self.constants.points else None

    @cached_property
    def indexed(self) -> set[Axis]:
        """The axes whose index is always printed: rows, picks of rows, and classes."""
        symbols = [s for s in self.program.symbols() if len(s.axes) == 2]
        classes = {s.axes[1].root for s in symbols if s.unknown}
        picks = {s.axes[0].root for s in symbols if s.value is None and s.axes[1].root is self.rows}
        return {
            axis for axis in (*classes, *picks, self.rows) if axis and axis is not self.features
        }

    @property
    def is_svm_dual(self) -> bool:
        return isinstance(self.record, Dual) or (
            self.record is None and self.program.sense < 0 and self.rows is not None
        )

    def zeros(self) -> list[Symbol]:
        """The options that are 0 unless they are set."""
        values = {
            s: v.value if isinstance(v, cp.Parameter) else v for s, v in self.defaults.items()
        }
        present = self.program.symbols()
        return [symbol for symbol, value in values.items() if value == 0 and symbol in present]

    def at_zero(self) -> "Given":
        zeros = self.zeros()
        program = self.program.mapped(lambda formula: formula.zeroed(*zeros))
        if sum(map(has_domain, program.formulas())) < sum(map(has_domain, self.program.formulas())):
            refuse("a weight of 0 on log or entr", "Leave the term out, and state its domain.")
        return replace(self, program=program)


def given(what: Formulation | cp.Problem, probe: Probe | None = None) -> Given:
    record, problem = (None, what) if isinstance(what, cp.Problem) else (what, what.problem)
    outputs = {"beta": record.beta, "beta0": record.beta0} if isinstance(record, Primal) else {}
    if isinstance(record, Dual) and record.alpha is not None:
        outputs = {"alpha": record.alpha}
    outputs = {name: cp.Expression.cast_to_const(e) for name, e in outputs.items()}

    names = Names()
    variables = [*problem.variables(), *(v for e in outputs.values() for v in e.variables())]
    own = {v.id: plain(v.name()) for v in variables if v.name() != f"var{v.id}"}
    own = {key: names.take(name or "x") for key, name in own.items()}
    constants = Constants(names, probe.origins if probe else None)
    _know_the_data(constants, problem, record, probe)
    usual = {"beta": "β", "beta0": "β₀", "alpha": "α"}
    wishes = {e.id: usual[name] for name, e in outputs.items() if isinstance(e, cp.Variable)}
    for variable in (v for v in variables if v.id not in own):
        letters = wishes.get(variable.id) or _letters(variable, constants)
        own[variable.id] = names.take(*letters.split())

    reader = Reader(constants, own)
    declared = [c for variable in problem.variables() for c in reader.attributes(variable)]
    _check_convex(problem)
    objective = reader.objective(problem.objective)
    margins = record.margins if isinstance(record, Primal) else None
    constraints = tuple(
        replace(reader.constraint(c), wish="α" if c is margins else "")
        for c in [*problem.constraints, *declared]
    )
    sense = 1 if isinstance(problem.objective, cp.Minimize) else -1
    order = tuple(reader.symbols[key] for key in sorted(reader.symbols))  # as they were declared
    program = Program(sense, objective, constraints, order)

    readouts = {}
    for name, e in outputs.items():
        at = fresh(*e.shape)
        with contextlib.suppress(ValueError):  # the dual stands without it
            if e.is_affine():
                formula = reader.read(e, at)
                readouts[name] = ((), formula.summed(*at)) if name == "beta0" else (at, formula)
    scalars = [s for s in constants.symbols if not s.axes and not s.recipe]
    defaults = {s: probe.defaults.get(s.code) if probe else s.value for s in scalars}
    return Given(program, constants, record, defaults, readouts)


def _letters(variable: cp.Variable, constants: Constants) -> str:
    if variable.ndim == 2 and min(variable.shape) > 1:
        return "W Z V"
    if constants.labels is None:
        return "x z v" if variable.size > 1 else "t s x z"
    if variable.size == constants.labels.axes[0].size:
        return "ξ z v"
    return "β w v" if variable.size > 1 else "β₀ ρ t"


def _check_convex(problem: cp.Problem) -> None:
    parts = {"an objective": problem.objective}
    parts |= {f"a constraint (number {n})": c for n, c in enumerate(problem.constraints, 1)}
    for name, part in parts.items():
        if not part.is_dcp():
            refuse(
                f"{name} that CVXPY's rules (DCP) do not show to be convex",
                "Rewrite it, and declare a Parameter that weights a term with nonneg=True.",
            )


def _know_the_data(
    constants: Constants, problem: cp.Problem, record: Formulation | None, probe: Probe | None
) -> None:
    X, y = (record.X, record.y) if record else (probe.X, probe.y) if probe else _data_in(problem)
    if y is None:
        return
    constants.codes |= {"X", "y"}
    constants.labels = constants.add("y", y, code="y")
    rows = constants.labels.axes[0]
    if isinstance(record, Primal) and record.h:
        constants.points = constants.add("H", checks.features(record.X, record.h), made="h(X)")
    elif X is not None:
        constants.points = constants.add("X", X, code="X")
    if constants.points:
        rows.join(constants.points.axes[0])
    if isinstance(record, Dual) and record.kernel:
        K = record.kernel(record.X, record.X) if record.gram is None else record.gram
        constants.gram = constants.add("K", K, made="gram_matrix(X, kernel, indefinite)[0]")
        for axis in constants.gram.axes:
            rows.join(axis)

    options: dict[str, object] = dict(probe.options) if probe else {}
    if record and not probe:
        options = {"C": record.C} | record._options
    for name, value in options.items():
        if not isinstance(value, cp.Parameter):
            numbers = np.array(value)
            if numbers.dtype.kind not in "if" or not np.isfinite(numbers).all():
                continue
            value = numbers.astype(float) if np.ptp(numbers) else float(numbers.max())
        option = constants.add(greek(name), value, code=name)
        constants.options.append(option)
        if isinstance(value, np.ndarray):
            option.sign = int(value.min() >= 0)


def _data_in(problem: cp.Problem) -> tuple[Matrix | None, Vector | None]:
    """In a bare problem, y is a vector of ±1, and X a matrix with a row for each of its entries."""
    arrays = [constant.value for constant in problem.constants()]
    vectors = (np.ravel(a) for a in arrays if isinstance(a, np.ndarray) and a.size in a.shape)
    y = next((v for v in vectors if len(v) > 2 and set(np.unique(v)) == {-1, 1}), None)
    if y is None:
        return None, None
    matrices = (m for a in arrays if np.ndim(a) == 2 for m in (a, a.T) if m.shape[0] == len(y))
    for X in matrices:
        symmetric = X.shape[0] == X.shape[1] and not abs(X - X.T).max() > 1e-9 * abs(X).max()
        if abs(X).min() < abs(X).max() and not symmetric:
            return checks.checked_points(X), y.astype(float)
    return None, None
