"""Where a dual's record finds the classifier."""

from typing import TypeAlias

from ..problems import Dual
from .algebra import ZERO, Entry, Index, Indices, Sum, Symbol
from .lagrange import Duality
from .primal import Given

# A record's argument after X and y: its keyword or "", and its code or a formula with its axes.
Argument: TypeAlias = tuple[str, str | tuple[Indices, Sum]]


def readouts(given: Given, duality: Duality) -> tuple[str, list[Argument]]:
    """The kind of record, and its arguments."""
    if isinstance(given.record, Dual):
        return _of_a_dual(given, duality)
    alpha = _named("α", duality)
    one_per_row = alpha and [axis.root for axis in alpha.axes] == [given.rows]
    arguments: list[Argument] = [("", _whole(alpha) if alpha and one_per_row else "None")]
    for c in duality.dual.constraints:
        if c.sign == "≤" and c.left.lone and c.left.symbols() == [alpha] and one_per_row:
            if isinstance(C := c.right.lone, Entry) and C.symbol.name == "C":
                arguments.append(("C", C.symbol.code))
    if getattr(given.record, "h", None):
        arguments.append(("h", "h"))
    return "Dual", [*arguments, *given.readouts.items()]


def _of_a_dual(given: Given, duality: Duality) -> tuple[str, list[Argument]]:
    """The dual's dual holds yᵢ(βᵀxᵢ + β₀) in the derivative by αᵢ, and so shows β and β₀."""
    X, y, K = given.constants.points, given.constants.labels, given.constants.gram
    assert X and y
    alpha = given.readouts.get("alpha", ((), ZERO))[1].lone
    infima = [i for i in duality.infima if isinstance(alpha, Entry) and i.variable is alpha.symbol]
    if not infima:
        return "Dual", [("", "None")]
    [i], w = infima[0].indices, infima[0].w
    scores = _beside(-w, y, (i,))
    beta0 = duality.reduced(Sum(term for term in scores.terms if i not in term.free))
    if K and infima[0].place and K in infima[0].value.symbols():
        z = next(s for s in infima[0].value.symbols() if s in duality.helpers)
        return "Dual", [
            ("", _whole(z)),
            ("kernel", "kernel"),
            ("gram", K.code),
            ("beta0", ((), beta0)),
        ]
    j = Index(X.axes[1])
    if beta := duality.reduced(_beside(scores, X, (i, j))):
        return "Primal", [("", ((j,), beta)), ("", ((), beta0))]
    return "Dual", [("", "None")]


def _beside(formula: Sum, symbol: Symbol, indices: Indices) -> Sum:
    """What multiplies this entry of the symbol."""
    return Sum(
        term.without(f, indices)
        for term in formula.terms
        for f in term.factors
        if isinstance(f, Entry) and f.symbol is symbol and f.indices[0] is indices[0]
    )


def _named(name: str, duality: Duality) -> Symbol | None:
    return next((symbol for symbol in duality.dual.unknowns() if symbol.name == name), None)


def _whole(symbol: Symbol) -> tuple[Indices, Sum]:
    indices = symbol.indices()
    return indices, symbol(*indices)
