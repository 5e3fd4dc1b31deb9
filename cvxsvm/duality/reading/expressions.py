"""From CVXPY's expression trees to formulas in index notation."""

from fractions import Fraction

import cvxpy as cp
import numpy as np
from cvxpy.atoms.affine.add_expr import AddExpression
from cvxpy.atoms.affine.binary_operators import DivExpression, MulExpression
from cvxpy.atoms.affine.concatenate import Concatenate
from cvxpy.atoms.affine.diag import diag_mat, diag_vec
from cvxpy.atoms.affine.hstack import Hstack
from cvxpy.atoms.affine.index import index, special_index
from cvxpy.atoms.affine.promote import Promote
from cvxpy.atoms.affine.sum import Sum as CvxpySum
from cvxpy.atoms.affine.trace import Trace
from cvxpy.atoms.affine.unary_operators import NegExpression
from cvxpy.atoms.affine.vstack import Vstack
from cvxpy.atoms.affine.wraps import Wrap
from cvxpy.atoms.axis_atom import AxisAtom
from cvxpy.atoms.elementwise.elementwise import Elementwise
from cvxpy.atoms.elementwise.power import Power
from cvxpy.atoms.pnorm import Pnorm
from cvxpy.atoms.quad_form import QuadForm

from ..._base import Matrix
from ..algebra import ONE, Indices, Sum, Symbol, Term, call, total
from ..algebra import unknown as new_unknown
from ..atoms import ATOMS, has_domain
from ..refusal import refuse, refuse_atom, refuse_lost_domain
from .constants import Constants
from .loops import rolled
from .scalars import Role
from .selections import Selections, fresh

_BY_CLASS = {atom.reads: name for name, atom in ATOMS.items() if atom.reads}


class Reader:
    def __init__(self, constants: Constants, variables: dict[int, str]) -> None:
        self.constants, self.names = constants, variables
        self.symbols: dict[int, Symbol] = {}
        self.selections = Selections(constants, self.read)
        self.in_objective = self.maximising = False

    def objective(self, objective: cp.Minimize | cp.Maximize) -> Sum:
        self.in_objective, self.maximising = True, isinstance(objective, cp.Maximize)
        at = fresh(*objective.expr.shape)
        formula = self.read(objective.expr, at).summed(*at)
        self.in_objective = False
        return formula

    def spread(self, e: cp.Expression, at: Indices, role: Role = "") -> Sum:
        """Read e as NumPy would broadcast it."""
        own = at[len(at) - e.ndim :]
        inner = [i if i.axis.size == n else fresh(n)[0] for i, n in zip(own, e.shape, strict=True)]
        return self.read(e, tuple(inner), role).summed(*(i for i in inner if i not in at))

    def read(self, e: cp.Expression, at: Indices, role: Role = "") -> Sum:
        """The entry of e at these indices."""
        if e.ndim > 2 or 0 in e.shape:
            refuse(f"an expression of shape {e.shape}", "Use non-empty vectors and matrices.")
        if isinstance(e, cp.Variable):
            # An axis of length 1 is no axis, unless it is that of a single feature.
            X = self.constants.points
            single = X is not None and X.axes[1].size == 1
            kept = [i for n, i in enumerate(at) if i.axis.size > 1 or (single and n == 0)]
            if e.id not in self.symbols:
                self.symbols[e.id] = new_unknown(self.names[e.id], kept)
            return self.symbols[e.id](*kept)
        formula = self._affine(e, at, role)
        if formula is None and not e.variables():
            if e.parameters() and e.args:
                refuse(f"{type(e).__name__} of a Parameter", "Make the result the Parameter.")
            return self.constants.read(e, at, role)
        formula = self._nonlinear(e, at) if formula is None else formula
        return refuse_atom(e) if formula is None else formula

    def _affine(self, e: cp.Expression, at: Indices, role: Role) -> Sum | None:
        match e, e.args:
            case AddExpression(), parts:
                return total(self.spread(part, at) for part in (parts if at else rolled(parts)))
            case NegExpression(), [part]:
                return -self.read(part, at, role)
            case Promote() | cp.broadcast_to() | Wrap() | cp.conj() | cp.real(), [part]:
                return self.spread(part, at, role)
            case cp.multiply(), [a, b]:
                left, right = (self.spread(p, at, self._role(p, q)) for p, q in [(a, b), (b, a)])
                return _product(left, right)
            case MulExpression(), [a, b]:
                [k] = fresh(a.shape[-1])
                left = self.read(a, (*at[: a.ndim - 1], k), self._role(a, b) if not at else "")
                right = self.read(b, (k, *at[a.ndim - 1 :]), self._role(b, a) if not at else "")
                return _product(left, right).summed(k)
            case DivExpression(), [a, b]:
                return self._quotient(self.spread(a, at), b, at)
            case CvxpySum(), [_]:
                inner, over = self._reduced(e, at)
                return inner.summed(*over)
            case cp.transpose(), [part]:
                return self.read(part, at if e.axes in ([0, 1], (0, 1)) else at[::-1], role)
            case cp.reshape(), [part]:
                return self.selections.reshaped(part, e.order, at)
            case index() | special_index(), [part]:
                key = e._orig_key if isinstance(e, index) else e.key
                if _is_entrywise(part):  # pick first, so that no entry is left with a weight of 0
                    return self.read(part.copy([a[key] if a.shape else a for a in part.args]), at)
                return self.selections.indexed(part, key, at)
            case Hstack() | Vstack() | Concatenate(axis=int()), _:
                return self.selections.stacked(e, at)
            case cp.cumsum(axis=int(axis)), [part] if at:
                i, [j] = at[axis], fresh(part.shape[axis])
                i.axis.join(j.axis)
                ones = self.selections.matrix("L", "np.tri({})", (i,), (i, j), "a triangle of ones")
                return (ones * self.read(part, tuple(j if k is i else k for k in at))).summed(j)
            case diag_vec(k=0), [part]:
                return self.selections.identity(*at) * self.read(part, at[:1])
            case Trace() | diag_mat(k=0), [part]:
                over = fresh(*part.shape)[len(at) :]
                pair = at + over
                return (self.selections.identity(*pair) * self.read(part, pair)).summed(*over)
        return None

    def _nonlinear(self, e: cp.Expression, at: Indices) -> Sum | None:
        part = e.args[0]
        bend = 0 if part.is_affine() else 1 if part.is_convex() else -1
        if isinstance(e, Power):
            if e.p.value == 1:
                return self.read(part, at)
            if e.p.value != 2:
                return None
            if not (isinstance(part, Pnorm) and part.p == 2):
                return call("square", self.read(part, at), curvature=bend)
            return self.read(cp.sum_squares(part.args[0], part.axis, part.keepdims), at)
        if isinstance(e, QuadForm):
            return self._quadratic(e, bend)
        if isinstance(e, cp.entr):
            return -call("xlogx", self.read(part, at), curvature=bend)
        if isinstance(e, cp.log1p):
            return call("log", ONE + self.read(part, at), curvature=bend)
        name = _BY_CLASS.get(type(e))
        if name and not isinstance(e, AxisAtom):
            args = [self.spread(arg, at) for arg in e.args]
            if name == "huber":
                args.append(self.read(e.M, (), "threshold"))
            if name in ("maximum", "minimum") and len(args) == 2 and not all(args):
                sign = ATOMS[name].curvature
                return call("pos", total(args) * sign) * sign
            return call(name, *args, curvature=bend)

        if isinstance(e, cp.quad_over_lin) and e.args[1].is_constant():
            inner, over = self._reduced(e, at)
            squares = call("square", inner, curvature=bend).summed(*over)
            return self._quotient(squares, e.args[1], ())
        if isinstance(e, Pnorm) and e.p == 2:
            name = "norm"
        if not name and not isinstance(e, cp.norm1):
            return None
        inner, over = self._reduced(e, at)
        if name is None or (not over and ATOMS[name].even):
            return call("abs", inner, curvature=bend).summed(*over)
        return call(name, inner, over=over, curvature=bend) if over else inner

    def _reduced(self, e: cp.Expression, at: Indices) -> tuple[Sum, Indices]:
        """The argument of a sum, a norm or the like, and the indices that it runs over."""
        part = _unflattened(e.args[0]) if e.axis is None else e.args[0]
        axes = range(part.ndim) if e.axis is None else np.atleast_1d(e.axis) % max(part.ndim, 1)
        outer = iter(i for n, i in enumerate(at) if not (e.keepdims and n in axes))
        inner = [fresh(size)[0] if n in axes else next(outer) for n, size in enumerate(part.shape)]
        formula = self.read(part, tuple(inner))
        over = (i for i in inner if i not in at and (i.axis.size > 1 or i in formula.free))
        return formula, tuple(over)

    def _quotient(self, top: Sum, bottom: cp.Expression, at: Indices) -> Sum:
        axis = next((term.over[0].axis for term in top.terms if term.over), None)
        if axis and axis.size > 2 and isinstance(bottom, cp.Constant) and not bottom.shape:
            for times in 1, 2:  # a mean, or half of one
                if bottom.value == times * axis.size:
                    return top / (self.constants.length(axis) * times)
        return top / self.spread(bottom, at)

    def _quadratic(self, e: QuadForm, bend: int) -> Sum:
        (v, P), sign = e.args, 1 if e.is_atom_convex() else -1
        j, k = fresh(*P.shape)
        j.axis.join(k.axis)
        vector = self.read(cp.vec(v, order="F") if v.ndim != 1 else v, (j,))
        plain = P.args[0] if isinstance(P, Wrap) else P
        if isinstance(plain, cp.Constant) and (scale := _multiple_of_identity(plain.value)):
            squares = call("square", vector, curvature=bend).summed(j)
            return self.constants.scalar(scale, "square" if scale != 1 else "") * squares
        matrix = self.read(P, (j, k), "matrix")
        match matrix.terms:
            case [Term(number, factors, [feature])] if matrix.count(self.constants.points) == 2:
                # P holds the points' inner products, so this is the square of a sum of points.
                half = Sum([Term(Fraction(1), tuple(f for f in factors if j in f.free))])
                weight = Sum([Term(number, tuple(f for f in factors if not f.free))])
                if not (weight * (half * half.renamed({j: k})).summed(feature) - matrix):
                    inner = (half * vector).summed(j)
                    return weight * call("square", inner, curvature=bend).summed(feature)
        args = vector, vector.renamed({j: k}), matrix * sign
        return call("quad_form", *args, over=(j, k), curvature=bend) * sign

    def _role(self, weight: cp.Expression, weighed: cp.Expression) -> Role:
        """What a constant is, going by the term of the objective that it multiplies."""
        if not self.in_objective or weight.variables() or isinstance(weight, Promote):
            return ""
        labels = self.constants.labels
        if weight.shape:
            return "" if labels and self.maximising else "price"
        core = weighed.args[0] if isinstance(weighed, CvxpySum) else weighed
        sizes = [part.shape[0] for part in (core, *core.args[:1]) if part.shape]
        if isinstance(core, cp.quad_over_lin | Power | QuadForm):
            return "square"
        if labels and labels.axes[0].size in sizes:
            return "" if self.maximising else "price"
        return "" if core.is_affine() else "penalty"


def _is_entrywise(e: cp.Expression) -> bool:
    plain = isinstance(e, Elementwise) and e.variables() and not e.domain
    return bool(plain) and all(arg.shape in (e.shape, ()) for arg in e.args)


def _product(left: Sum, right: Sum) -> Sum:
    if not (left and right) and has_domain(left + right):
        refuse_lost_domain()
    if not (left.constant or right.constant):
        refuse("a product of two variables", "Write a square as sum_squares or quad_form.")
    return left * right


def _unflattened(e: cp.Expression) -> cp.Expression:
    """The same entries in their first shape, for a function that ignores their order."""
    if isinstance(e, cp.reshape):
        return _unflattened(e.args[0])
    if isinstance(e, cp.multiply):  # as in vdot
        a, b = (part.args[0] if isinstance(part, cp.conj) else part for part in e.args)
        alike = isinstance(a, cp.reshape) and isinstance(b, cp.reshape) and a.order == b.order
        if alike and a.args[0].shape == b.args[0].shape:
            return cp.multiply(a.args[0], b.args[0])
    return e


def _multiple_of_identity(P: Matrix) -> float:
    diagonal = P.diagonal()
    plain = (P != 0).sum() == len(diagonal) and (diagonal == diagonal[0]).all()
    return float(diagonal[0]) if plain else 0.0
