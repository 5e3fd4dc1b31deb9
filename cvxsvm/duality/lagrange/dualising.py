"""From a primal to its dual, by the steps of the slide."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

from ..algebra import ZERO, Call, Entry, Indices, Sum, Symbol, Term, total, unknown
from ..atoms import ATOMS, Place
from ..names import Names
from ..programs import Program, Relation
from ..simplifying import arranged, factored, tidied
from .eliminating import Elimination, reduced
from .rewriting import rewritten


@dataclass(frozen=True)
class Infimum:
    """The Lagrangian's least value over one variable v. It holds v as m·f(v) − w·v, or as −w·v."""

    variable: Symbol
    indices: Indices
    w: Sum
    place: Place | None
    value: Sum
    conditions: list[Relation]

    def formula(self, reduced: Callable[[Sum], Sum] = tidied) -> Sum | None:
        """The best v, where the multipliers alone give it."""
        if self.place and self.place.f.name == "square" and self.place.m.constant:
            return factored(reduced(self.w)) / (self.place.m * 2)
        return None


@dataclass(frozen=True)
class Duality:
    primal: Program
    lifted: Program  # the primal, with the variables that `rewritten` adds
    multipliers: dict[Symbol, Relation]
    lagrangian: Sum
    infima: list[Infimum]
    function: Sum
    eliminations: list[Elimination]
    dual: Program

    @property
    def helpers(self) -> list[Symbol]:
        """The variables of the dual that are not multipliers."""
        symbols = (symbol for infimum in self.infima for symbol in infimum.value.symbols())
        return [s for s in dict.fromkeys(symbols) if s.unknown and s not in self.multipliers]

    def reduced(self, formula: Sum) -> Sum:
        """A formula in the multipliers, in those that are left in the dual."""
        for step in self.eliminations:
            formula = step.applied(formula)
        return tidied(formula.zeroed(*self.multipliers.keys() - self.dual.unknowns()))

    def recovered(self, variable: Symbol) -> tuple[Indices, Sum] | Relation | None:
        """A primal variable, as a formula in the dual's or as the multiplier of a constraint."""
        for infimum in self.infima:
            if infimum.variable is variable and (best := infimum.formula(self.reduced)) is not None:
                return infimum.indices, best
        for constraint in self.dual.constraints:
            if constraint.owner and constraint.owner[0] is variable:
                return constraint
        bent = any(infimum.variable is variable and infimum.place for infimum in self.infima)
        spent = (s.used for s in self.eliminations if not (s.leaves and s.leaves.owner))
        if bent or any(c and c.owner and c.owner[0] is variable for c in spent):
            return None
        return variable.indices(), ZERO  # its constraint always holds


def dualised(primal: Program, names: Names, kept: Collection[Symbol] = ()) -> Duality:
    """Each variable in `kept` comes out as the multiplier of a constraint of the dual."""
    lifted = rewritten(primal, names, kept)
    multipliers = {unknown("", c.indices, int(c.sign != "=")): c for c in lifted.constraints}
    # Everything below minimises. A maximum is the minimum of the negative.
    lagrangian = lifted.objective * lifted.sense
    for multiplier, c in multipliers.items():
        price = multiplier(*c.indices) * (c.left - c.right)
        lagrangian += (-price if c.sign == "≥" else price).summed(*c.indices)

    terms = list(lagrangian.expanded().terms)
    infima = [_infimum(variable, terms) for variable in lifted.unknowns()]
    function = tidied(Sum(terms) + total(infimum.value for infimum in infima))
    conditions = tuple(c.mapped(tidied) for infimum in infima for c in infimum.conditions)
    dual, eliminations = reduced(Program(-1, function, conditions), list(multipliers), kept)

    signs = [(s, s.indices()) for s in multipliers if s.sign and s in dual.unknowns()]
    constraints = [Relation(s(*indices), "≥", ZERO, indices) for s, indices in signs]
    others = [arranged(c) for c in dual.constraints]
    sense = lifted.sense
    constraints = constraints + others if sense > 0 else others + constraints
    constraints.sort(key=lambda c: c.sign == "=")
    order = sorted(multipliers, key=lambda s: (s.sign, -len(s.axes)))
    dual = Program(-sense, factored(dual.objective * sense), tuple(constraints), tuple(order))
    return Duality(
        primal,
        lifted,
        multipliers,
        lagrangian * sense,
        infima,
        function * sense,
        eliminations,
        dual,
    )


def _infimum(variable: Symbol, terms: list[Term]) -> Infimum:
    """Takes the terms that hold the variable out of `terms`."""
    own = [term for term in terms if Sum([term]).count(variable)]
    terms[:] = [term for term in terms if term not in own]
    held = [(term, f) for term in own for f in term.factors if Sum.of(f).count(variable)]
    f = next((f for _, f in held if isinstance(f, Call)), None)
    entry = f.args[0].lone if f else None
    indices = entry.free if entry else variable.indices()
    w = -Sum(term.without(e, indices) for term, e in held if isinstance(e, Entry))
    if f is None:
        equation = Relation(w, "=", ZERO, indices, owner=(variable, 1))
        return Infimum(variable, indices, w, None, ZERO, [equation])

    atom = ATOMS[f.name]
    assert atom.least
    m = Sum(term.without(c, f.free) for term, c in held if isinstance(c, Call)) * atom.curvature
    place = Place(f, variable(*indices), m, w, f.free)
    value, conditions = atom.least(place)
    conditions = [
        replace(c, owner=(variable, 1)) if c.sign == "=" and c.left is w else c for c in conditions
    ]
    return Infimum(variable, indices, w, place, value.summed(*f.free), conditions)
