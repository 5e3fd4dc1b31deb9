"""The problem that we were given, in symbols, with what its record says about it."""

import contextlib
from dataclasses import dataclass, replace
from functools import cached_property

import cvxpy as cp

from ..._base import Formulation
from ...problems import Dual, Primal
from ..algebra import Axis, Indices, Sum, Symbol
from ..atoms import has_domain
from ..names import Names, plain
from ..programs import Program
from ..refusal import check_convex, check_length, refuse_lost_domain
from .constants import Constants
from .constraints import declared, relation
from .data import Probe, known_data
from .expressions import Reader
from .loops import rolled
from .selections import fresh


@dataclass(frozen=True)
class Given:
    program: Program
    constants: Constants
    record: Formulation | None
    defaults: dict[Symbol, float | None]  # of the options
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
        return [symbol for symbol in self.program.symbols() if self.defaults.get(symbol) == 0]

    def at_zero(self) -> "Given":
        zeros = self.zeros()
        program = self.program.mapped(lambda formula: formula.zeroed(*zeros))
        if sum(map(has_domain, program.formulas())) < sum(map(has_domain, self.program.formulas())):
            refuse_lost_domain()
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
    constants = known_data(problem, record, probe, names)
    usual = {"beta": "β", "beta0": "β₀", "alpha": "α"}
    wishes = {e.id: usual[name] for name, e in outputs.items() if isinstance(e, cp.Variable)}
    for variable in (v for v in variables if v.id not in own):
        letters = wishes.get(variable.id) or _letters(variable, constants)
        own[variable.id] = names.take(*letters.split())

    reader = Reader(constants, own)
    implied = [c for variable in problem.variables() for c in declared(variable)]
    check_convex(problem)
    objective = reader.objective(problem.objective)
    margins = record.margins if isinstance(record, Primal) else None
    constraints = tuple(
        replace(relation(c, reader), wish="α" if c is margins else "")
        for c in [*rolled(problem.constraints), *implied]
    )
    sense = 1 if isinstance(problem.objective, cp.Minimize) else -1
    order = tuple(reader.symbols[key] for key in sorted(reader.symbols))  # as they were declared
    program = Program(sense, objective, constraints, order)
    check_length(program)

    readouts = {}
    for name, e in outputs.items():
        at = fresh(*e.shape)
        with contextlib.suppress(ValueError):  # the dual stands without it
            if e.is_affine():
                formula = reader.read(e, at)
                readouts[name] = ((), formula.summed(*at)) if name == "beta0" else (at, formula)
    scalars = [s for s in constants.symbols if not s.axes and not s.recipe]
    defaults = {s: probe.defaults.get(s.code) if probe else _number(s) for s in scalars}
    return Given(program, constants, record, defaults, readouts)


def _number(symbol: Symbol) -> float | None:
    value = getattr(symbol.value, "value", symbol.value)  # a Parameter may have none
    return None if value is None else float(value)


def _letters(variable: cp.Variable, constants: Constants) -> str:
    if variable.ndim == 2 and min(variable.shape) > 1:
        return "W Z V"
    if constants.labels is None:
        return "x z v" if variable.size > 1 else "t s x z"
    if variable.size == constants.labels.axes[0].size:
        return "ξ z v"
    return "β w v" if variable.size > 1 else "β₀ ρ t"
