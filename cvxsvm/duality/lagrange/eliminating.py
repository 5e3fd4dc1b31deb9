"""Removing the multipliers that a dual does not need, as μ = C − α ≥ 0 becomes α ≤ C."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from ..algebra import ZERO, Call, Entry, Indices, Sum, Symbol, call
from ..atoms import ATOMS
from ..programs import Program, Relation
from ..simplifying import sign, tidied


@dataclass(frozen=True)
class Elimination:
    why: Literal["equation", "slack", "bound", "zero"]
    symbol: Symbol
    indices: Indices
    value: Sum
    used: Relation | None = None  # the constraint that it uses up
    leaves: Relation | None = None  # what is left of that, given the multiplier's sign

    def applied(self, formula: Sum) -> Sum:
        return tidied(formula.substituted(self.symbol, self.indices, self.value))


def reduced(
    dual: Program, multipliers: list[Symbol], kept: Collection[Symbol]
) -> tuple[Program, list[Elimination]]:
    """`dual` is maximised. The constraint of each variable in `kept` keeps its multiplier."""
    steps: list[Elimination] = []
    while True:
        dual = replace(dual, constraints=tuple(c for c in dual.constraints if not _plain(c)))
        left = [symbol for symbol in multipliers if symbol in dual.unknowns()]
        step = next(_eliminations(dual, left, kept), None)
        if step is None:
            return dual, steps
        steps.append(step)
        constraints = (step.leaves if c is step.used else c for c in dual.constraints)
        dual = replace(dual, constraints=tuple(filter(None, constraints))).mapped(step.applied)


def _plain(constraint: Relation) -> bool:
    """Whether it holds whatever the multipliers are."""
    return not constraint.excess or (constraint.sign != "=" and sign(constraint.excess) < 0)


def _eliminations(
    dual: Program, multipliers: list[Symbol], kept: Collection[Symbol]
) -> Iterator[Elimination]:
    """The steps that are open, the best first."""
    equations = [c for c in dual.constraints if c.sign == "="]
    free = [symbol for symbol in multipliers if not symbol.sign]
    signed = [symbol for symbol in reversed(multipliers) if symbol.sign]
    everywhere = [symbol for formula in dual.formulas() for symbol in formula.symbols()]
    for symbol in sorted(free + signed, key=lambda symbol: everywhere.count(symbol) > 1):
        once = everywhere.count(symbol) == 1
        for equation in equations:
            if not (solved := solved_for(symbol, equation)):
                continue
            indices, value, direction = solved
            spare = not (equation.owner and equation.owner[0] in kept)
            if not symbol.sign and spare:
                yield Elimination("equation", symbol, indices, value, equation)
            elif symbol.sign and (once or (spare and len(value.terms) <= 1)):
                # With nothing else to change, the inequality has the equation's multiplier.
                owner = equation.owner and (equation.owner[0], equation.owner[1] * direction)
                rest = equation.excess.zeroed(symbol) * direction
                leaves = Relation(rest, "≤", ZERO, equation.indices, owner=owner if once else None)
                yield Elimination("slack", symbol, indices, value, equation, leaves)
    for symbol in signed:
        costs = [-dual.objective, *(c.excess for c in dual.constraints)]
        holding = [c for c in dual.constraints if c.excess.count(symbol)]
        if all(c.sign != "=" for c in holding) and all(_grows(cost, symbol) for cost in costs):
            yield Elimination("zero", symbol, symbol.indices(), ZERO)
        elif len(holding) == 1 and _grows(costs[0], symbol, linearly=True):
            yield from _tightened(symbol, holding[0])


def solved_for(symbol: Symbol, relation: Relation) -> tuple[Indices, Sum, int] | None:
    """If it stands alone in the relation: its indices, its value at equality, and the sign of its
    coefficient. Only numbers and options are divided by, since data may hold a 0."""
    excess = relation.excess
    for term in excess.terms if excess.count(symbol) == 1 else ():
        for f in term.factors:
            if isinstance(f, Entry) and f.symbol is symbol and not term.over:
                scale = Sum([term.without(f, f.indices)])
                alone = scale.constant and not scale.free and sign(scale)
                if alone and {*f.indices} == {*relation.indices}:
                    return f.indices, tidied((Sum([term]) - excess) / scale), sign(scale)
    return None


def _grows(cost: Sum, symbol: Symbol, linearly: bool = False) -> bool:
    """Whether a convex cost can only grow with a multiplier that is ≥ 0."""
    for term in (Sum([term]) for term in cost.terms):
        if not term.count(symbol) or (term.affine and sign(term) > 0):
            continue
        calls = [f for f in term.terms[0].factors if isinstance(f, Call) and not f.constant]
        if linearly or len(calls) != 1 or calls[0].args[0].count(symbol) != term.count(symbol):
            return False
        [f] = calls
        if not ((ATOMS[f.name].even or f.name == "square_over") and sign(f.args[0])):
            return False
    return True


def _tightened(symbol: Symbol, bound: Relation) -> Iterator[Elimination]:
    """A multiplier that costs, and is only held up by ‖w‖ ≤ λ, is ‖w‖."""
    entry, size = bound.right.lone, bound.left
    if not (isinstance(entry, Entry) and entry.symbol is symbol and bound.sign == "≤"):
        return
    if size.affine or sign(size) <= 0 or size.count(symbol):
        return
    extra = tuple(index for index in bound.indices if index not in entry.indices)
    if extra and isinstance(f := size.lone, Call) and f.name == "abs":
        size = call("norm_inf", f.args[0], over=extra)
    elif extra:
        return
    yield Elimination("bound", symbol, entry.indices, size, bound)
