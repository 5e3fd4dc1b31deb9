"""The lecturer's first step: new variables, until each function has a variable to itself."""

from collections.abc import Collection
from dataclasses import replace

from ..algebra import ZERO, Call, Entry, Factor, Sum, Symbol, unknown
from ..atoms import ATOMS
from ..names import Names
from ..programs import Program, Relation

_SQUARES = ("square", "quad_form")


def rewritten(primal: Program, names: Names, linear: Collection[Symbol] = ()) -> Program:
    """The same problem, in which no variable is in two functions, and those in `linear` in none.

    A variable that stands for a convex formula need only be at least that formula: CVXPY's rules
    have made sure that the optimum pushes it down.
    """
    added: list[Relation] = []
    claimed = set(linear)
    calls = [f for formula in primal.formulas() for f in formula.walk() if isinstance(f, Call)]
    squared = {_own_variable(f) for f in calls if f.name in _SQUARES}  # gives β = … in the end

    def lift(f: Factor) -> Sum:
        if isinstance(f, Entry):
            return Sum.of(f)
        atom = ATOMS[f.name]
        if atom.least is None:
            t = unknown(names.take(*("ξζts" if f.free else "tsξ")), f.free)(*f.free)
            for arg in (*f.args, ZERO) if f.name == "pos" else f.args:
                indices = f.free + tuple(i for i in f.over if i in arg.free)
                added.append(Relation(t, "≥" if atom.curvature > 0 else "≤", arg, indices))
            return t
        variable, arg = _own_variable(f), f.args[0]
        if variable and variable not in claimed and (f.name in _SQUARES or variable not in squared):
            claimed.add(variable)
            return Sum.of(f)
        indices = f.over[:1] if f.name == "quad_form" else tuple(dict.fromkeys(arg.free + f.over))
        symbol = unknown(names.take(*("UVRS" if len(indices) == 2 else "uvrs")), indices)
        u = symbol(*indices)
        claimed.add(symbol)
        if not arg.affine:
            added.append(Relation(u, "≥" if f.curvature > 0 else "≤", arg, indices))
        elif atom.curvature < 0 or (atom.even and _offset(arg) < 0):
            added.append(Relation(u, "=", arg, indices))
        else:  # this way round, the multiplier comes out without a minus sign
            added.append(Relation(arg, "=", u, indices, wish="w" if variable in linear else ""))
        others = (symbol(f.over[1]), f.args[2]) if f.name == "quad_form" else f.args[1:]
        return Sum.of(replace(f, args=(u, *others)))

    def lifted(formula: Sum) -> Sum:
        return formula.mapped(lift)

    primal = replace(primal, constraints=tuple(r for c in primal.constraints for r in _split(c)))
    program = primal.mapped(lambda formula: lifted(formula.mapped(_two_sided)))
    return replace(program, constraints=program.constraints + tuple(added))


def _own_variable(f: Call) -> Symbol | None:
    entry = f.args[0].lone
    if not isinstance(entry, Entry) or entry.constant:
        return None
    whole = entry.indices == f.over[:1] if f.name == "quad_form" else {*f.over} <= {*entry.indices}
    return entry.symbol if whole else None


def _offset(formula: Sum) -> float:
    return sum(float(term.number) for term in formula.terms if term.constant)


def _signs(formula: Sum) -> list[Sum]:
    """|u| − ε as u − ε and −u − ε, of which it is the larger. Anything else as it is."""
    bent = [term for term in formula.terms if not Sum([term]).affine]
    f = Sum(bent).lone
    if not (isinstance(f, Call) and f.name == "abs" and f.args[0].affine):
        return [formula]
    rest = formula - Sum(bent)
    return [f.args[0] + rest, -f.args[0] + rest]


def _split(constraint: Relation) -> list[Relation]:
    less = constraint.turned() if constraint.sign == "≥" else constraint
    sides = _signs(less.left)
    if len(sides) == 1 or not less.right.affine:
        return [constraint]
    return [replace(less, left=side) for side in sides]


def _two_sided(f: Factor) -> Sum:
    """[|u| − ε]⁺ has a multiplier for each side, as in the textbooks."""
    if isinstance(f, Call) and f.name in ("pos", "maximum"):
        return Sum.of(replace(f, args=tuple(side for arg in f.args for side in _signs(arg))))
    return Sum.of(f)
