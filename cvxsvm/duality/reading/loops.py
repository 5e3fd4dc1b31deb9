"""What a loop over the rows wrote one number at a time, as one vector."""

from collections.abc import Hashable, Sequence

import cvxpy as cp
import numpy as np
from cvxpy.atoms.affine.add_expr import AddExpression
from cvxpy.atoms.affine.binary_operators import DivExpression, MulExpression
from cvxpy.atoms.affine.index import index, special_index
from cvxpy.atoms.affine.unary_operators import NegExpression
from cvxpy.atoms.elementwise.elementwise import Elementwise
from cvxpy.constraints import Equality, Inequality

_FEWEST = 4  # of a kind; fewer read better as they were written
_ENTRYWISE = AddExpression | NegExpression | DivExpression | cp.multiply | Elementwise


def rolled(parts: Sequence[cp.Expression | cp.Constraint]) -> list[cp.Expression | cp.Constraint]:
    """The terms of a sum, or a list of constraints, with those of one form taken together."""
    if len(parts) < _FEWEST:
        return list(parts)
    kinds: dict[Hashable, list[cp.Expression]] = {}
    for part in parts:
        kinds.setdefault(_form(part), []).append(part)
    result = []
    for kind in kinds.values():
        stack = _stacked(kind) if len(kind) >= _FEWEST and kind[0].shape == () else None
        if stack is None or stack.shape == () or not stack.is_dcp():
            result += kind
        else:
            result.append(stack if isinstance(stack, cp.Constraint) else cp.sum(stack))
    return result


def _form(e: cp.Expression) -> Hashable:
    """Equal for two that differ only in their numbers, their row of data and their entry."""
    if e.shape == () and isinstance(e, cp.Constant):
        return "number"
    if _is_entry(e):
        return "entry", _exactly(e.args[0])
    if (side := _row_in(e)) is not None:
        return "row", side, _exactly(e.args[1 - side])
    if e.shape == () and isinstance(e, _ENTRYWISE | Inequality | Equality):
        return type(e).__name__, _settings(e), tuple(map(_form, e.args))
    return _exactly(e) if e.shape == () else id(e)


def _stacked(kind: Sequence[cp.Expression]) -> cp.Expression:
    first = kind[0]
    if isinstance(first, cp.Constant):
        values = np.array([e.value for e in kind])
        return cp.Constant(values) if np.ptp(values) else first
    if _is_entry(first):
        return first.args[0][np.array([e.key[0].start for e in kind])]
    if (side := _row_in(first)) is not None:
        return np.array([e.args[side].value for e in kind]) @ first.args[1 - side]
    if not isinstance(first, _ENTRYWISE | Inequality | Equality):
        return first
    args = [_stacked(parts) for parts in zip(*(e.args for e in kind), strict=True)]
    if isinstance(first, AddExpression):
        return sum(args[1:], args[0])
    return type(first)(*args) if isinstance(first, cp.Constraint) else first.copy(args)


def _is_entry(e: cp.Expression) -> bool:
    return isinstance(e, index) and e.shape == () and e.args[0].ndim == 1


def _row_in(e: cp.Expression) -> int | None:
    """In X[i] @ β or β @ X[i], the side that the data are on."""
    if type(e) is not MulExpression or any(arg.ndim != 1 for arg in e.args):
        return None
    return next((n for n, arg in enumerate(e.args) if isinstance(arg, cp.Constant)), None)


def _exactly(e: cp.Expression) -> Hashable:
    if isinstance(e, cp.Constant) and e.shape == ():
        return complex(e.value)
    if isinstance(e, cp.Constraint) or not e.args or isinstance(e, special_index):
        return id(e)
    return type(e).__name__, _settings(e), tuple(map(_exactly, e.args))


def _settings(e: cp.Expression) -> tuple[str, ...]:
    """Such as an axis, a power or Huber's M."""
    settings = [] if isinstance(e, cp.Constraint) else e.get_data() or []
    return tuple(repr(_exactly(s) if isinstance(s, cp.Expression) else s) for s in settings)
