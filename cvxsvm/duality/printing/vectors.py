"""Which indices can be left out, because a vector says the same: Σₖ βₖxᵢₖ is βᵀxᵢ."""

from collections.abc import Callable, Sequence

from ..algebra import GROUP, Call, Entry, Factor, Index, Sum, Term


def is_vector(formula: Sum, j: Index) -> bool:
    """Whether it can be written without j."""
    for term in formula.terms:
        holders = [f for f in term.factors if j in f.free]
        if len(holders) > 1 or not all(_can_drop(f, j, ()) for f in holders):
            return False
    return True


def left_out(
    term: Term, vector: Index | None, hides: Callable[[Index], bool]
) -> tuple[list[Index], dict[Factor, Index]]:
    """The indices that products of vectors take care of, and those that a norm does."""
    hidden = [vector] if vector and vector in term.free else []
    norms: dict[Factor, Index] = {}
    for j in filter(hides, term.over):
        match [f for f in term.factors if j in f.free]:
            case [Call("square" | "abs", [x], (), 1) as f] if is_vector(x, j) and f not in norms:
                norms[f] = j
            case [a, b] if _can_drop(a, j, hidden) and _can_drop(b, j, hidden):
                if not any(a in chain and b in chain for chain in chains(term.factors, hidden)):
                    hidden.append(j)
    return hidden, norms


def chains(
    factors: Sequence[Factor], hidden: Sequence[Index], vector: Index | None = None
) -> list[list[Factor]]:
    """The factors, in runs such as νᵀAx that hidden indices tie together."""

    def links(f: Factor) -> set[Index]:
        return {j for j in f.free if j in hidden}

    left, runs = list(factors), []
    while left:
        ends = [f for f in left if vector in f.free] or [f for f in left if len(links(f)) < 2]
        run = [left.pop(left.index(ends[0]))]
        while tied := [f for f in left if links(f) & links(run[-1])]:
            run.append(left.pop(left.index(tied[0])))
        runs.append(run)
    return runs


def _can_drop(f: Factor, j: Index, hidden: Sequence[Index]) -> bool:
    if isinstance(f, Entry):
        return f.power == 1
    alone = not any(index in hidden for index in f.free)
    return f.name == GROUP and f.power == 1 and alone and is_vector(f.args[0], j)
