"""Symbols for the numbers in a problem. CVXPY keeps λ/2 only as 0.05, and X as a bare array."""

import itertools
import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Literal, TypeAlias

import cvxpy as cp
import numpy as np
import scipy.sparse as sp

from .._base import Matrix
from .algebra import ONE, ZERO, Axis, Index, Indices, Recipe, Sum, Symbol
from .names import Names, greek, identifier
from .origins import Origin

# Where a number stands. With C = 1, that alone tells C from the 1 of 1 − ξ.
Role: TypeAlias = Literal["", "price", "penalty", "square", "threshold", "cap", "floor", "matrix"]
_PLACES = {
    "C": ("price", "cap"),
    "λ": ("penalty", "square"),
    "M": ("threshold",),
    "ν": ("floor",),
}
_SAME = 1e-12  # relative; far above the rounding of λ/2 or y·X, and far below any coincidence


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

    def add(self, wishes: str, value: object, code: str = "", recipe: str = "") -> Symbol:
        name = self.names.take(*wishes.split())
        shape = getattr(value, "shape", ())
        symbol = Symbol(name, tuple(map(Axis, shape)), value=value)
        symbol.code = code or identifier(name, self.codes)
        symbol.recipe = Recipe(recipe.replace("{", "{{").replace("}", "}}")) if recipe else None
        if isinstance(value, cp.Parameter):
            symbol.sign = 1 if value.is_nonneg() else -1 if value.is_nonpos() else 0
        elif isinstance(value, float) and not recipe:
            symbol.sign = 1 if value >= 0 else -1
        self.codes.add(symbol.code)
        self.symbols.append(symbol)
        return symbol

    def option(self, name: str, value: object) -> None:
        self.options.append(self.add(greek(name), value, code=name))

    def size(self, axis: Axis, wishes: str = "n m p") -> Symbol:
        for symbol in self.symbols:
            if symbol.recipe and symbol.recipe.code == "{}":
                if symbol.recipe.axes[0].root is axis.root:
                    return symbol
        symbol = self.add(wishes, float(axis.size))
        symbol.recipe = Recipe("{}", (axis,))
        return symbol

    def read(self, leaf: cp.Expression, at: Indices, role: Role) -> Sum:
        name = _own_name(leaf)
        if isinstance(leaf, cp.Parameter) and (self.origins is None or leaf.value is None):
            known = next((s for s in self.symbols if s.value is leaf), None)
            return (known or self.add(name or "p q θ", leaf))(*at)
        value = sp.csr_array(leaf.value) if sp.issparse(leaf.value) else np.asarray(leaf.value)
        numbers = value.data if sp.issparse(value) else value
        if np.iscomplexobj(numbers) or not np.isfinite(numbers).all():
            raise ValueError(
                "The problem holds a constant that is infinite, NaN or complex, so it has no dual "
                "to derive. Leave out a bound that is infinite."
            )
        if name and not value.shape and self.origins is None:
            known = next((s for s in self.symbols if s.name == greek(name)), None)
            same = known and np.array_equal(np.asarray(known.value), value)
            return (known if known and same else self.add(name, float(value)))()
        return self.array(value.astype(float, copy=False), at, role, name)

    def array(self, value: Matrix, at: Indices, role: Role = "", name: str = "") -> Sum:
        if value.min() == value.max():
            return self.scalar(float(value.max()), role if value.ndim < 2 else "")
        for pattern, formula in self._patterns(value.shape, at):
            if scale := _ratio(value, pattern):
                return self.scalar(scale, role if abs(scale - 1) > _SAME else "") * formula()
        if value.ndim == 2 and not sp.issparse(value):
            for axis in 0, 1:
                if (value == value.take([0], axis)).all():  # a vector, repeated
                    return self.array(value.take(0, axis), (at[1 - axis],), "", name)
        if found := self._origin(value):
            return found(*at)
        if self.labels and value.shape == (self.labels.axes[0].size, 2) and not sp.issparse(value):
            one_hot = np.eye(2)[(np.asarray(self.labels.value) > 0).astype(int)]
            if (value == one_hot).all() or (value == 1 - one_hot).all():
                Y = self.add("Y", one_hot, recipe="np.eye(2)[(y > 0).astype(int)]")
                return Y(*at) if (value == one_hot).all() else ONE - Y(*at)
        wishes = "c r q" if role == "price" else "b r q s" if value.ndim == 1 else "A G F B E"
        return self.add(name or ("P Q" if role == "matrix" else wishes), value)(*at)

    def _patterns(
        self, shape: tuple[int, ...], at: Indices
    ) -> Iterator[tuple[Matrix, Callable[[], Sum]]]:
        """The arrays of this shape that have a formula in the symbols so far."""
        X, y = self.points, self.labels
        known = [s for s in self.symbols if isinstance(s.value, np.ndarray | sp.sparray)]
        for turn, order in [(False, at), (True, at[::-1])][: len(shape)]:
            for symbol in known:
                value = symbol.value.T if turn else symbol.value
                if value.shape != shape:
                    continue
                yield value, lambda s=symbol, o=order: s(*o)
                if y and symbol is not y and symbol.axes[0].root is y.axes[0].root:
                    signed = (symbol.value.T * y.value).T
                    yield signed.T if turn else signed, lambda s=symbol, o=order: y(o[0]) * s(*o)
                if not sp.issparse(value) and np.isin(value, (0, 1)).all():
                    yield 1 - value, lambda s=symbol, o=order: ONE - s(*o)
        if y and shape == (y.axes[0].size,) * 2:
            i, j = at
            signs = np.outer(y.value, y.value)
            if K := self.gram:
                yield K.value * signs, lambda: y(i) * y(j) * K(i, j)
            if X:
                k, products = Index(X.axes[1]), X.value @ X.value.T
                yield products, lambda: (X(i, k) * X(j, k)).summed(k)
                yield products * signs, lambda: (y(i) * y(j) * X(i, k) * X(j, k)).summed(k)

    def _origin(self, value: Matrix | float) -> Symbol | None:
        """A symbol for what the builder computes on the way, under the builder's own name."""
        for origin in self.origins() if self.origins else ():
            if np.size(origin.value) == np.size(value) and not sp.issparse(value):
                for code, made in origin.forms():
                    if np.shape(made) == np.shape(value) and np.array_equal(made, value):
                        wishes = origin.name or ("A G F" if np.ndim(value) == 2 else "c b r")
                        symbol = self.add(greek(wishes), value, recipe=code)
                        symbol.meaning = code
                        return symbol
        return None

    def scalar(self, value: float, role: Role) -> Sum:
        if value < 0:
            return -self.scalar(-value, role if value != -1 else "")
        known = self._from_probes(value) if self.origins else self._from_place(value, role)
        if known is not None:
            return known
        for symbol in self.symbols:
            if isinstance(symbol.value, float) and symbol.value == value and not _short(value):
                return symbol()
        if found := self._origin(value):
            return found()
        if role in ("penalty", "square"):
            half = role == "square" and self.labels is not None  # the lectures write (λ/2)‖β‖²
            return self.add("λ γ ρ", value * 2)() / 2 if half else self.add("λ γ ρ", value)()
        wishes = {"price": "C" if self.labels else "γ λ", "cap": "C", "threshold": "M"}
        return self.add(wishes.get(role, "t κ θ"), value)()

    def _from_probes(self, value: float) -> Sum | None:
        """A simple number times a product of up to three of the options and the sizes."""
        assert self.points
        bases: list[tuple[float, Callable[[], Sum]]] = []
        for option in self.options:
            bases += [(option.value, option), (1 - option.value, lambda o=option: ONE - o())]
        for axis, name in zip(self.points.axes, "Nd", strict=True):
            bases.append((axis.size, lambda a=axis, n=name: self.size(a, n)()))
        powers = [(base, power) for base in bases for power in (1, -1)]
        if value not in {axis.size * k for axis in self.points.axes for k in (1, 2)}:
            if (number := _short(value)) is not None:
                return Sum.of(number)
        for count in 1, 2, 3:
            for chosen in itertools.combinations_with_replacement(powers, count):
                number = _short(value / math.prod(base[0] ** power for base, power in chosen))
                if number:
                    formulas = (base[1]() ** power for base, power in chosen)
                    return math.prod(formulas, start=ONE) * number
        return None

    def _from_place(self, value: float, role: Role) -> Sum | None:
        """With only the numbers to go by: an option, if it has this value and belongs here."""
        options = [(o, o.value) for o in self.options if isinstance(o.value, float)]
        N = self.labels.axes[0] if self.labels else Axis(0)
        for option, given in options:
            if role in _PLACES.get(option.name, ()):
                if role == "square" and _close(value, given / 2):
                    return option() / 2
                if _close(value, given):
                    return option()
        if not value:
            return ZERO
        for option, given in options:
            if given and (given % 1 or role == "square") and value != 0.5:
                for scale, power in itertools.product((1, Fraction(1, 2), 2), (1, -1)):
                    if (value % 1 or role) and _close(value, scale * given**power):
                        return option() ** power * scale
            if role == "price" and N.size > 2 and _close(value, given / N.size):
                return option() / self.size(N, "N")()
        if N.size > 2 and role in ("", "price", "cap") and _close(value, 1 / N.size):
            return ONE / self.size(N, "N")()
        weight = role in ("penalty", "square") and value != 0.5
        priced = role in ("price", "cap") and (self.labels is not None or value != 1)
        if weight or role == "threshold" or (priced and not (role == "cap" and self.options)):
            return None
        return None if (number := _short(value)) is None else Sum.of(number)

    def positions(self, key: np.ndarray) -> str:
        """Code for an array that is used as an index."""
        if self.labels:
            y = np.asarray(self.labels.value)
            usual = {"y > 0": y > 0, "y < 0": y < 0}
            usual |= {f"({code}).astype(int)": mask.astype(int) for code, mask in usual.items()}
            for code, value in usual.items():
                if value.dtype.kind == key.dtype.kind and np.array_equal(value, key):
                    return code
        for origin in self.origins() if self.origins else ():
            if np.asarray(origin.value).dtype == key.dtype and np.array_equal(origin.value, key):
                return origin.code
        if key.dtype != bool and len(key) <= 4:
            return str(key.tolist())
        known = (s for s in self.symbols if isinstance(s.value, np.ndarray))
        same = (s for s in known if s.value.dtype == key.dtype and np.array_equal(s.value, key))
        return (next(same, None) or self.add("chosen", key)).code


def _own_name(leaf: cp.Expression) -> str:
    if isinstance(leaf, cp.Parameter):
        return "" if leaf.name() == f"param{leaf.id}" else "_".join(leaf.name().split())
    return "_".join((getattr(leaf, "_name", None) or "").split())


def _close(a: float, b: float) -> bool:
    return math.isclose(a, b, rel_tol=_SAME)


def _short(value: float) -> Fraction | None:
    """The number that a person typed, such as 0.25 or 1/3, if the value is one."""
    for number in Fraction(f"{value:.3g}"), Fraction(round(value * 36), 36):
        if _close(value, float(number)) and abs(value) < 1e9:
            return number
    return None


def _ratio(value: Matrix, pattern: Matrix) -> float | None:
    """s with value = s·pattern, if there is one."""
    place = np.unravel_index(abs(pattern).argmax(), pattern.shape)
    scale = float(value[place] / pattern[place]) if pattern[place] else 0.0
    if sp.issparse(value) != sp.issparse(pattern):
        value, pattern = sp.csr_array(value), sp.csr_array(pattern)
    fits = scale and (abs(value - scale * pattern) - _SAME * abs(value)).max() <= 0
    return scale if fits else None
