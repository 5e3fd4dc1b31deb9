"""Whether a kernel can take the place of the points."""

from ..algebra import Call, Sum, Symbol, Term
from ..programs import Program


def only_inner_products(dual: Program, X: Symbol) -> bool:
    """Whether each point stands in the length of a sum of points, and nowhere else."""
    terms = [term for formula in dual.formulas() for term in formula.terms if Sum([term]).count(X)]
    return bool(terms) and all(_is_length(term, X) for term in terms)


def _is_length(term: Term, X: Symbol) -> bool:
    f, *others = (f for f in term.factors if Sum.of(f).count(X))
    if others or not (isinstance(f, Call) and f.name in ("square", "square_over", "norm")):
        return False
    summed = [j for j in term.over + f.over if j.axis.root is X.axes[1].root]
    if len(summed) != 1 or any(summed[0] in g.free for g in term.factors if g is not f):
        return False
    parts = f.args[0].expanded().terms
    features = [
        [Sum.of(g).symbols() for g in part.factors if summed[0] in g.free] for part in parts
    ]
    return all(holders == [[X]] for holders in features) and Sum(parts).count(X) == len(parts)
