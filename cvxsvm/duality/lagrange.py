"""From a primal to its dual, by the steps of the slide."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from .algebra import ZERO, Call, Entry, Indices, Program, Relation, Sum, Symbol, Term, total, unknown
from .atoms import ATOMS, Place
from .eliminating import Elimination, reduced
from .names import Names
from .rewriting import rewritten
from .simplifying import arranged, factored, tidied


@dataclass(frozen=True)
class Infimum:
    """The Lagrangian's least value over one variable v. It holds v as m·f(v) − w·v, or as −w·v."""

    variable: Symbol
    indices: Indices
    w: Sum
    place: Place | None
    value: Sum
    conditions: list[Relation]

    @property
    def formula(self) -> Sum | None:
        """The best v, where the multipliers alone give it."""
        if self.place and self.place.f.name == "square" and self.place.m.constant:
            return tidied(self.w / (self.place.m * 2))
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

    def reduced(self, formula: Sum) -> Sum:
        """A formula in the multipliers, in those that are left in the dual."""
        for step in self.eliminations:
            formula = step.applied(formula)
        for symbol in self.multipliers.keys() - self.dual.unknowns():
            formula = formula.substituted(symbol, symbol.indices(), ZERO)
        return tidied(formula)

    def recovered(self, variable: Symbol) -> tuple[Indices, Sum] | Relation | None:
        """A primal variable, as a formula in the dual's or as the multiplier of a constraint."""
        for infimum in self.infima:
            if infimum.variable is variable and infimum.formula is not None:
                return infimum.indices, factored(self.reduced(infimum.formula))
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
    constraints += sorted(map(arranged, dual.constraints), key=lambda c: c.sign == "=")
    sense = lifted.sense
    dual = Program(-sense, factored(dual.objective * sense), tuple(constraints))
    return Duality(
        primal, lifted, multipliers, lagrangian * sense, infima, function * sense, eliminations, dual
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
        return Infimum(variable, indices, w, None, ZERO, [_owned(variable, w, ZERO, indices)])

    atom = ATOMS[f.name]
    assert atom.least
    m = Sum(term.without(c, f.free) for term, c in held if isinstance(c, Call)) * atom.curvature
    place = Place(f, variable(*indices), m, w, f.free)
    value, conditions = atom.least(place)
    conditions = [
        replace(c, owner=(variable, 1)) if c.sign == "=" and c.left is w else c for c in conditions
    ]
    return Infimum(variable, indices, w, place, value.summed(*f.free), conditions)


def _owned(variable: Symbol, left: Sum, right: Sum, indices: Indices) -> Relation:
    return Relation(left, "=", right, indices, owner=(variable, 1))
