"""Indexing, stacking and reshaping, as products with matrices of 0 and 1."""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import cvxpy as cp
import numpy as np
from cvxpy.atoms.affine.hstack import Hstack
from cvxpy.atoms.affine.vstack import Vstack
from numpy.typing import ArrayLike

from ..algebra import ONE, Axis, Index, Indices, Recipe, Sum, Symbol, total
from ..names import SUBSCRIPTS
from .constants import Constants

Read: TypeAlias = Callable[[cp.Expression, Indices], Sum]
Key: TypeAlias = Any  # whatever NumPy takes between square brackets
_DENSE = 1000  # the longest side of an identity matrix that is worth writing as np.eye


def fresh(*sizes: int) -> Indices:
    return tuple(Index(Axis(size)) for size in sizes)


class Selections:
    def __init__(self, constants: Constants, read: Read) -> None:
        self.constants, self.read = constants, read
        self.made: dict[object, Symbol] = {}

    def matrix(
        self, wishes: str, code: str, sizes: Indices, at: Indices, words: str, key: str = ""
    ) -> Sum:
        """An array of 0 and 1, whose code has a {} for the length of each of `sizes`."""
        same = code, tuple(index.axis.size for index in sizes + at)
        if same not in self.made:
            symbol = self.made[same] = self.constants.add(wishes, None)
            symbol.axes, symbol.sign = tuple(index.axis for index in at), 1
            symbol.recipe = Recipe(code, tuple(index.axis for index in sizes))
            symbol.meaning = words, key
        return self.made[same](*at)

    def identity(self, i: Index, j: Index) -> Sum:
        i.axis.join(j.axis)
        return self.matrix("I", _eye(i), (i,), (i, j), "the identity matrix")

    def indexed(self, part: cp.Expression, key: Key | tuple[Key, ...], at: Indices) -> Sum | None:
        keys = list(key) if isinstance(key, tuple) else [key]
        if np.ndim(keys[0]) == 2 and np.asarray(keys[0]).dtype == bool:
            keys = list(np.nonzero(np.asarray(keys[0])))
        rest = [slice(None)] * (part.ndim - sum(k is not None and k is not ... for k in keys))
        gap = next((n for n, k in enumerate(keys) if k is ...), len(keys))
        keys[gap : gap + 1] = rest
        arrays = [k for k in keys if np.ndim(k)]
        if len({np.shape(k) for k in arrays}) > 1 or any(np.ndim(k) > 1 for k in arrays):
            return None
        if arrays and any(k is None for k in keys):
            return None

        outer, shared = iter(at), None
        inner: list[Index] = []
        units: dict[Index, int] = {}
        picks = ONE
        for k in keys:
            if k is None:
                next(outer)
                continue
            [j] = fresh(part.shape[len(inner)])
            if not isinstance(k, slice) and not np.ndim(k):
                units[j] = int(k)
            else:
                i = shared if np.ndim(k) and shared else next(outer)
                shared = i if np.ndim(k) else shared
                whole = np.array_equal(np.arange(j.axis.size)[k], np.arange(j.axis.size))
                if whole and i not in inner:
                    j = i
                else:
                    picks *= self._rows(i, j, k)
            inner.append(j)
        formula = self.read(part, tuple(inner))
        for j, position in units.items():
            if j.axis.size > 1 or j in formula.free:
                picks *= self._unit(j, position)
        return (picks * formula).summed(*(j for j in inner if j not in at))

    def _unit(self, j: Index, k: int) -> Sum:
        position = self._position(k)
        name = "e" + (str(k + 1).translate(SUBSCRIPTS) if position.isdigit() else "")
        code = f"np.eye({{}})[{position}]"
        if j.axis.size > _DENSE:
            code = f"np.eye(1, {{0}}, {f'{{0}} - {-k}' if k < 0 else position})[0]"
        return self.matrix(name, code, (j,), (j,), "the unit vector that picks ", f"[{position}]")

    def _rows(self, i: Index, j: Index, k: slice | ArrayLike) -> Sum:
        if isinstance(k, slice):
            ends = ["" if end is None else self._position(end, j) for end in (k.start, k.stop)]
            code = ":".join(ends + [str(k.step)] * (k.step is not None))
        else:
            if j.axis.size < i.axis.size and j.axis.size <= _DENSE:  # as in scores[rows, classes]
                known = self.constants.recognised(np.eye(j.axis.size)[np.asarray(k)], (i, j))
                if known is not None:
                    return known
            code = self.constants.positions(np.asarray(k))
        key, words = Recipe.literal(code).code, "the matrix that picks "
        i.axis.describe(Recipe(f"len(np.arange({{}})[{key}])", (j.axis,)))
        return self.matrix("S T U V", f"{_eye(j)}[{key}]", (j,), (i, j), words, f"[{code}]")

    def _position(self, number: int, sliced: Index | None = None) -> str:
        """In a builder, a position that equals a size of our data is that size. Otherwise only
        the d of w[:d] is, in a vector that ends with β₀."""
        if X := self.constants.points:
            for axis, code in zip(X.axes, ("len(y)", "X.shape[1]"), strict=True):
                for shift, suffix in (0, ""), (1, " + 1"), (-1, " - 1"):
                    last = sliced and sliced.axis.size == number + 1 and not shift
                    if number == axis.size + shift and (self.constants.origins or last):
                        return code + suffix
        return str(number)

    def stacked(self, stack: cp.Expression, at: Indices) -> Sum:
        if isinstance(stack, Hstack | Vstack):
            axis = 0 if isinstance(stack, Vstack) else stack.ndim - 1
        else:
            axis = stack.axis
        i, before = at[axis], fresh()
        parts: list[Sum] = []
        for part in stack.args:
            flat = part.ndim < stack.ndim  # a vector, as one row of a matrix
            [j] = fresh(1 if flat else part.shape[axis])
            others = [index for index in at if index is not i]
            inner = others[len(others) - part.ndim :] if flat else others
            block = self.read(part, tuple(inner if flat else [*inner[:axis], j, *inner[axis:]]))
            start = " + ".join("{}" for _ in before) or "0"
            meaning = f"the matrix that puts part {len(parts) + 1} of a stack in its place"
            if j.axis.size == 1 and j not in block.free:
                code = f"np.eye(1, {{}}, {start})[0]"
                meaning = meaning.replace("matrix", "unit vector")
                parts.append(self.matrix("e", code, (i, *before), (i,), meaning) * block)
            else:
                eye = "np.eye({}, {}, " if i.axis.size <= _DENSE else "sp.eye_array({}, {}, k="
                place = self.matrix("E F G", f"{eye}{start}).T", (j, i, *before), (i, j), meaning)
                parts.append((place * block).summed(j))
            before += (j,)
        i.axis.describe(Recipe(" + ".join("{}" for _ in before), tuple(j.axis for j in before)))
        return total(parts)

    def reshaped(self, part: cp.Expression, order: str, at: Indices) -> Sum:
        inner = list(fresh(*part.shape))
        source, target = ([i for i in side if i.axis.size > 1] for side in (inner, at))
        if [i.axis.size for i in source] == [i.axis.size for i in target]:
            same = dict(zip(source, target, strict=True))
            units = (j for j in inner if j not in same)
            return self.read(part, tuple(same.get(j, j) for j in inner)).summed(*units)
        # k counts the entries, and a matrix for each axis says where entry k lies.
        [k] = target if len(target) == 1 else source if len(source) == 1 else fresh(part.size)
        places = math.prod((self._places(k, side, order) for side in (source, target)), start=ONE)
        summed = dict.fromkeys(index for index in (k, *inner) if index not in at)
        return (places * self.read(part, tuple(inner))).summed(*summed)

    def _places(self, k: Index, pair: list[Index], order: str) -> Sum:
        if len(pair) == 1:
            return ONE
        fast, slow = pair if order == "F" else pair[::-1]
        k.axis.describe(Recipe("({}) * ({})", (fast.axis, slow.axis)))
        meaning = "the matrix that gives each entry of a reshaped array its row or column"
        tiled, repeated = "np.tile(np.eye({}), ({}, 1))", "np.repeat(np.eye({}), {}, axis=0)"
        return self.matrix("R", tiled, (fast, slow), (k, fast), meaning) * self.matrix(
            "R", repeated, (slow, fast), (k, slow), meaning
        )


def _eye(index: Index) -> str:
    return "np.eye({})" if index.axis.size <= _DENSE else 'sp.eye_array({}, format="csr")'
