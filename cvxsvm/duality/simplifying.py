"""What a person does to a formula before showing it. None of it changes a value."""

import math
from dataclasses import replace

from .algebra import GROUP, ONE, ZERO, Call, Entry, Factor, Sum, Term, call
from .atoms import ATOMS
from .programs import Relation


def sign(formula: Sum) -> int:
    """1 if it is plainly never negative, −1 if never positive, and otherwise 0."""
    signs = {(1 if t.number > 0 else -1) * math.prod(map(_sign, t.factors)) for t in formula.terms}
    return signs.pop() if len(signs) == 1 else 0


def _sign(f: Factor) -> int:
    if isinstance(f, Entry):
        return f.symbol.sign if f.power % 2 else abs(f.symbol.sign)
    if f.name == GROUP:
        return sign(f.args[0]) if f.power % 2 else abs(sign(f.args[0]))
    return int(ATOMS[f.name].even)


def tidied(formula: Sum) -> Sum:
    return formula.mapped(_tidied).expanded()


def _tidied(f: Factor) -> Sum:
    if isinstance(f, Entry):
        return Sum.of(f)
    x, *others = (arg.expanded() for arg in f.args)
    name, scale = f.name, ONE
    if name == "square_over" and others[0] and others[0].constant:
        name, scale = "square", ONE / others.pop()
    if ATOMS[name].even or name == "square_over":
        if not x:
            return ZERO
        x = -x if _negative(x) else x
    if name == "abs" and sign(x):
        return x * sign(x)
    if name == "rel_entr" and others[0].number == 1:
        return call("xlogx", x)
    if name == "rel_entr" and x.number == 1:
        return -call("log", others[0])
    return scale * Sum.of(replace(f, name=name, args=(x, *others)))


def _negative(formula: Sum) -> bool:
    """Whether it reads better with the other sign, going by the first of its longest terms."""
    terms = [term for term in formula.terms if not term.constant] or formula.terms
    return max(terms, key=_length).number < 0 and sign(formula) <= 0


def _length(term: Term) -> int:
    return sum(bool(factor.free) for factor in term.factors)


def factored(formula: Sum) -> Sum:
    """yᵢβᵀxᵢ + yᵢβ₀ as yᵢ(βᵀxᵢ + β₀), here and inside every function."""

    def inside(f: Factor) -> Sum:
        return Sum.of(replace(f, args=tuple(map(_factored, f.args))) if isinstance(f, Call) else f)

    return _factored(formula.mapped(inside))


def _factored(formula: Sum) -> Sum:
    for first, term in enumerate(formula.terms):
        for entry in (f for f in term.factors if isinstance(f, Entry) and f.constant):
            rests = {other: _divided(other, entry, term) for other in formula.terms[first:]}
            inner = Sum(rest for rest in rests.values() if rest)
            if len(inner.terms) > 1 and len(inner.free) < 3 and inner.affine and not inner.constant:
                flip = -1 if all(t.number < 0 for t in inner.terms) else 1
                product = Sum.of(entry) * _factored(inner * flip) * flip
                product = product.summed(*(i for i in entry.indices if i in term.over))
                others = [other for other, rest in rests.items() if not rest]
                return _factored(Sum([*formula.terms[:first], *product.terms, *others]))
    # As on the slides: ½‖β‖² + C Σ ξᵢ, βᵀxᵢ + β₀, and what is subtracted last.
    added = [term for term in formula.terms if term.number > 0]
    added.sort(key=lambda term: (not term.constant, Sum([term]).affine, -_length(term)))
    taken = [term for term in formula.terms if term.number < 0]
    taken.sort(key=lambda t: any(isinstance(f, Call) and f.name == "square" for f in t.factors))
    return Sum(added + taken)


def _divided(term: Term, entry: Entry, home: Term) -> Term | None:
    """The term without the entry, in the indices of the term that the entry came from."""
    bound = tuple(i for i in entry.indices if i in home.over)
    for f in term.factors:
        own = tuple(i for i in f.free if i in term.over)
        if f.power == entry.power and f.key(own) == entry.key(bound):
            return term.without(f, entry.indices)
    return None


def arranged(relation: Relation) -> Relation:
    """With the main terms on the left, and as few minus signs as may be."""
    excess, equation = relation.excess, relation.sign == "="
    unknown = [term for term in excess.terms if not term.constant]
    alone = all(_length(term) <= 1 and not term.over for term in unknown)
    main = Sum(
        [term for term in unknown if not Sum([term]).affine]
        or [term for term in unknown if equation or alone or not _is_slack(term)]
        or unknown
    )
    if (
        len(main.terms) == len(excess.terms) == 2
        and main.terms[0].number * main.terms[1].number < 0
    ):
        main = Sum([min(main.terms, key=lambda term: (_length(term), term.number < 0))])
    rest = main - excess
    result = replace(relation, left=main, sign="=" if equation else "≤", right=rest)
    if main and _negative(main):
        result = replace(result, left=-rest, right=-main).turned()
    if equation and result.owner and result.owner[1] < 0 and not rest.constant:
        result = result.turned()  # so that its multiplier is the variable, and not minus that
    return result.mapped(factored)


def _is_slack(term: Term) -> bool:
    match term:
        case Term(_, [Entry(symbol)], ()):
            return symbol.sign > 0
    return False
