"""The multipliers' letters: the lectures' for a classifier, and a convex course's otherwise."""

from ..algebra import Entry, Symbol
from ..names import Names
from ..programs import Relation
from ..reading.given import Given
from .dualising import Duality


def name_multipliers(duality: Duality, given: Given, names: Names) -> None:
    kept = duality.dual.unknowns()

    def turn(symbol: Symbol) -> tuple[bool, bool, bool]:
        constraint = duality.multipliers[symbol]
        return not constraint.wish, symbol not in kept, _is_bound(constraint)

    for symbol in sorted(duality.multipliers, key=turn):
        wishes = _wishes(symbol, duality.multipliers[symbol], symbol in kept, given)
        symbol.name = names.take(*wishes.split(), *"γηζκθπω")
    for symbol in duality.helpers:
        symbol.name = names.take(symbol.name)


def _wishes(symbol: Symbol, constraint: Relation, kept: bool, given: Given) -> str:
    axes = [axis.root for axis in symbol.axes]
    if constraint.wish:
        return constraint.wish
    if given.is_svm_dual:  # its multipliers are the primal's variables
        if axes == [given.features]:
            return "β w"
        if not axes:
            return "β₀" if constraint.sign == "=" else "ρ"
        if given.rows in axes and constraint.sign != "=" and not _is_bound(constraint):
            return "ξ"
    if _is_bound(constraint):
        return "μ η"
    if given.rows in axes and (kept or constraint.sign != "="):
        return "α α*"
    return "ν" if constraint.sign == "=" else "λ"


def _is_bound(constraint: Relation) -> bool:
    """Whether it is ξ ≥ 0."""
    return (
        isinstance(constraint.left.lone, Entry) and constraint.sign == "≥" and not constraint.right
    )
