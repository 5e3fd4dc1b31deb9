"""Symbols for the arrays in a problem. CVXPY keeps yᵢxᵢ, like X itself, as a bare array."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

import cvxpy as cp
import numpy as np
import scipy.sparse as sp

from ..._base import Labels, Matrix
from ..algebra import ONE, Axis, Index, Indices, Recipe, Sum, Symbol
from ..names import Names, greek, identifier, plain
from .origins import Origin
from .scalars import SAME, Role, by_place, by_probe, typed

# An array that we have a formula for. The formula is only made if the array is met.
Pattern: TypeAlias = tuple[Matrix, Callable[[], Sum]]
_INVENTED = {"price": "C γ", "cap": "C", "threshold": "M", "penalty": "λ γ ρ", "square": "λ γ ρ"}


class Constants:
    """The data of one problem. `origins` is given when a builder was run on numbers of our own
    choosing, so that a constant equals a formula in them only if it is that formula."""

    def __init__(self, names: Names, origins: Callable[[], list[Origin]] | None = None) -> None:
        self.names, self.origins = names, origins
        self.symbols: list[Symbol] = []
        self.options: list[Symbol] = []
        self.points: Symbol | None = None
        self.labels: Symbol | None = None
        self.gram: Symbol | None = None
        self.codes: set[str] = set()

    def add(
        self,
        wishes: str,
        value: float | Matrix | cp.Parameter | None,
        code: str = "",
        made: str = "",
    ) -> Symbol:
        """A new symbol. `made` is the code that computes it, if it is not an argument."""
        name = self.names.take(*wishes.split())
        symbol = Symbol(name, tuple(map(Axis, getattr(value, "shape", ()))), value=value)
        symbol.code = code or identifier(name, self.codes)
        symbol.recipe = Recipe.literal(made) if made else None
        if isinstance(value, cp.Parameter):
            symbol.sign = 1 if value.is_nonneg() else -1 if value.is_nonpos() else 0
        elif isinstance(value, float) and not made:
            symbol.sign = 1 if value >= 0 else -1
        self.codes.add(symbol.code)
        self.symbols.append(symbol)
        return symbol

    def defined(self, wishes: str, value: float | Matrix, code: str) -> Symbol:
        symbol = self.add(wishes, value, made=code)
        symbol.meaning = "", code
        return symbol

    def length(self, axis: Axis) -> Sum:
        """N, d or the like."""
        data = self.points or self.labels
        known = zip(data.axes if data else (), "Nd", strict=False)
        axis, name = next((pair for pair in known if pair[0].size == axis.size), (axis, "n m p"))
        for symbol in self.symbols:
            recipe = symbol.recipe
            if recipe and recipe.code == "{}" and recipe.axes[0].root is axis.root:
                return symbol()
        symbol = self.add(name, float(axis.size))
        symbol.recipe = Recipe("{}", (axis,))
        return symbol()

    def read(self, leaf: cp.Expression, at: Indices, role: Role) -> Sum:
        name = _own_name(leaf)
        if isinstance(leaf, cp.Parameter) and (self.origins is None or leaf.value is None):
            known = next((s for s in self.symbols if s.value is leaf), None)
            return (known or self.add(name or "p q θ", leaf))(*at)
        value = sp.csr_array(leaf.value) if sp.issparse(leaf.value) else np.asarray(leaf.value)
        numbers = value.data if sp.issparse(value) else value
        if np.iscomplexobj(numbers) or not np.isfinite(numbers).all():
            raise ValueError(
                "Cannot derive the dual of a problem with a constant that is infinite, NaN or "
                "complex. Leave out a bound that is infinite."
            )
        if name and not value.shape and self.origins is None:
            same = (s for s in self.symbols if greek(s.name) == greek(name) and not s.axes)
            known = next((s for s in same if s.value == float(value)), None)
            return (known or self.add(name, float(value)))()
        return self._array(value.astype(float, copy=False), at, role, name)

    def scalar(self, value: float, role: Role) -> Sum:
        if value < 0:
            return -self.scalar(-value, role if value != -1 else "")
        known = by_probe(value, self) if self.origins else by_place(value, role, self)
        if known is not None:
            return known
        for symbol in self.symbols:
            if isinstance(symbol.value, float) and symbol.value == value and not typed(value):
                return symbol()
        if found := self._origin(value):
            return found()
        times = 2 if role == "square" and self.labels else 1  # the lectures write (λ/2)‖β‖²
        return self.add(_INVENTED.get(role, "t κ θ"), value * times)() / times

    def positions(self, key: Labels) -> str:
        """Code for an array that is used as an index."""
        known = [(origin.code, origin.value) for origin in self.origins()] if self.origins else []
        if self.labels:
            masks = {"y > 0": self.labels.array > 0, "y < 0": self.labels.array < 0}
            known += [*masks.items(), *((f"({c}).astype(int)", m * 1) for c, m in masks.items())]
        known += [(s.code, s.value) for s in self.symbols if isinstance(s.value, np.ndarray)]
        for code, value in known:
            if np.asarray(value).dtype.kind == key.dtype.kind and np.array_equal(value, key):
                return code
        if key.dtype != bool and len(key) <= 3:
            return str(key.tolist())
        return self.add("chosen", key).code

    def _array(self, value: Matrix, at: Indices, role: Role, name: str) -> Sum:
        if (known := self.recognised(value, at, role)) is not None:
            return known
        for axis in (0, 1) if value.ndim == 2 and not sp.issparse(value) else ():
            if (value == value.take([0], axis)).all():  # a vector, repeated
                return self._array(value.take(0, axis), (at[1 - axis],), "", name)
        wishes = "c r q" if role == "price" else "b r q s" if value.ndim == 1 else "A G F B E"
        return self.add(name or ("P Q" if role == "matrix" else wishes), value)(*at)

    def recognised(self, value: Matrix, at: Indices, role: Role = "") -> Sum | None:
        """An array as a formula in the data, if it has one."""
        if value.min() == value.max():
            return self.scalar(float(value.max()), role if value.ndim < 2 else "")
        for pattern, formula in self._known(value.shape, at):
            if scale := _ratio(value, pattern):
                return self.scalar(scale, role if abs(scale - 1) > SAME else "") * formula()
        if sp.issparse(value) or (value.ndim == 2 and 1 in value.shape):
            return None
        made = [origin for origin in self.origins() if origin.name] if self.origins else []
        for name, code, array in [*made, *self._usual(value)]:
            if np.shape(array) == value.shape:
                for pattern, complement in (array, False), (1 - np.asarray(array), True):
                    if np.array_equal(pattern, value):
                        entry = self.defined(greek(name), np.asarray(array, float), code)(*at)
                        return ONE - entry if complement else entry
        found = self._origin(value)
        return found(*at) if found else None

    def _known(self, shape: tuple[int, ...], at: Indices) -> Iterator[Pattern]:
        """The arrays of this shape that have a formula in the symbols so far."""
        X, y, K = self.points, self.labels, self.gram
        arrays = [s for s in self.symbols if isinstance(s.value, np.ndarray | sp.sparray)]
        for symbol in arrays:
            for turned in (False, True)[: len(shape)]:
                if symbol.array.shape[:: -1 if turned else 1] == shape:
                    yield from _forms(symbol, y, at[::-1] if turned else at, turned)
        if y and shape == (y.axes[0].size,) * 2:
            (i, j), signs = at, np.outer(y.array, y.array)
            if K:
                yield K.array * signs, lambda: y(i) * y(j) * K(i, j)
            if X is None:
                return
            k, products = Index(X.axes[1]), X.array @ X.array.T
            yield products, lambda: (X(i, k) * X(j, k)).summed(k)
            yield products * signs, lambda: (y(i) * y(j) * X(i, k) * X(j, k)).summed(k)

    def _usual(self, value: Matrix) -> Iterator[tuple[str, str, Matrix]]:
        """What people often make of X and y, for when there is no builder to read."""
        if not (self.points and self.labels) or sp.issparse(self.points.array):
            return
        X, y, name = self.points.array, self.labels.array, self.points.code
        yield "Y", "np.eye(2)[(y > 0).astype(int)]", np.eye(2)[(y > 0).astype(int)]
        if y.dtype.kind == "i":
            yield "Y", "np.eye(y.max() + 1)[y]", np.eye(int(y.max()) + 1)[y.astype(int)]
        yield "A G", f"{name}[y > 0]", X[y > 0]
        yield "A G", f"{name}[y < 0]", X[y < 0]
        yield "Z", f"np.c_[{name}, np.ones(len(y))]", np.c_[X, np.ones(len(y))]
        if value.shape == y.shape and self.origins is None:
            plus, minus = float(value[y > 0][0]), float(value[y < 0][0])
            yield "c r", f"np.where(y > 0, {plus}, {minus})", np.where(y > 0, plus, minus)

    def _origin(self, value: Matrix | float) -> Symbol | None:
        """A symbol for what the builder computes on the way, under the builder's own name."""
        for origin in self.origins() if self.origins and not sp.issparse(value) else ():
            if np.array_equal(origin.value, value):
                wishes = greek(origin.name) or ("A G F" if np.ndim(value) == 2 else "c b r")
                return self.defined(wishes, value, origin.code)
        return None


def _forms(symbol: Symbol, y: Symbol | None, at: Indices, turned: bool) -> Iterator[Pattern]:
    def facing(array: Matrix) -> Matrix:
        return array.T if turned else array

    value = symbol.array
    yield facing(value), lambda: symbol(*at)
    if y and symbol is not y and symbol.axes[0].size == y.axes[0].size:
        yield facing((value.T * y.array).T), lambda: y(at[0]) * symbol(*at)
    if not sp.issparse(value) and symbol is not y and ((value == 0) | (value == 1)).all():
        yield facing(1 - value), lambda: ONE - symbol(*at)


def _own_name(leaf: cp.Expression) -> str:
    if isinstance(leaf, cp.Parameter):
        return "" if leaf.name() == f"param{leaf.id}" else plain(leaf.name())
    return plain(getattr(leaf, "_name", None) or "")


def _ratio(value: Matrix, pattern: Matrix) -> float | None:
    """s with value = s·pattern, if there is one."""
    if sp.issparse(value) or sp.issparse(pattern):
        value, pattern = sp.csr_array(value), sp.csr_array(pattern)
    elif np.array_equal(value, pattern):
        return 1.0
    place = np.unravel_index(abs(pattern).argmax(), pattern.shape)
    scale = float(value[place] / pattern[place]) if pattern[place] else 0.0
    fits = scale and (abs(value - scale * pattern) - SAME * abs(value)).max() <= 0
    return scale if fits else None
