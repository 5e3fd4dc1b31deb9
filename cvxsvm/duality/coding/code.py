"""Formulas as CVXPY code: Σᵢ αᵢyᵢxᵢₖ is X.T @ cp.multiply(y, alpha)."""

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from enum import IntEnum
from fractions import Fraction

import cvxpy as cp

from ..algebra import GROUP, ZERO, Axis, Call, Entry, Factor, Index, Indices, Sum, Symbol, Term
from ..atoms import ATOMS
from ..printing.styles import is_decimal
from ..programs import Relation
from ..refusal import refuse


class Binding(IntEnum):
    SUM = 0
    PRODUCT = 1
    ATOM = 2


@dataclass(frozen=True)
class Piece:
    """Code for an array with these axes. It is `live` if CVXPY evaluates it, and not NumPy."""

    code: str
    axes: Indices = ()
    live: bool = False
    binding: Binding = Binding.ATOM

    def within(self, binding: Binding) -> str:
        return self.code if self.binding >= binding else f"({self.code})"

    def facing(self, axes: Indices) -> "Piece":
        """Turned, or given an axis of length 1, so that it broadcasts to these axes."""
        if len(self.axes) == 2 and self.axes != axes:
            return Piece(self.within(Binding.ATOM) + ".T", axes, self.live)
        if len(self.axes) == 1 and len(axes) == 2:
            key = "[:, None]" if self.axes[0] is axes[0] else "[None, :]"
            return Piece(self.within(Binding.ATOM) + key, axes, self.live)
        return self


@dataclass(frozen=True)
class Coder:
    identifiers: Mapping[Symbol, str]
    length: Callable[[Axis], str]

    def relation(self, relation: Relation) -> str:
        if relation.sign == "=" and relation.owner and self.sum(relation.right).live:
            # Python may hand a == b to b, and the multiplier would then have the other sign.
            relation = replace(relation, left=relation.excess, right=ZERO)
        at = relation.indices
        full = bool(relation.owner) and {*at} != {*relation.left.free, *relation.right.free}
        axes = at if full else tuple(i for i in at if i in relation.left.free + relation.right.free)
        left = self.array(relation.left, axes) if full else self._broadcast(relation.left, axes)
        right = self._broadcast(relation.right, axes)
        sign = {"≤": "<=", "≥": ">=", "=": "=="}[relation.sign]
        code = left.code if left.live or right.live else f"cp.Constant({left.code})"
        return f"{code} {sign} {right.code}"

    def terms(self, formula: Sum) -> list[str]:
        """The terms of a scalar, each with its sign."""
        return _signed(formula, [self._term(term) for term in formula.terms])

    def array(self, formula: Sum, axes: Indices) -> Piece:
        """With exactly these axes."""
        piece = self.sum(formula, axes)
        if missing := [index for index in axes if index not in piece.axes]:
            ones = (Piece(f"np.ones({self.length(index.axis)})", (index,)) for index in missing)
            piece = functools.reduce(_times, ones, piece)
        return piece.facing(axes)

    def _broadcast(self, formula: Sum, axes: Indices) -> Piece:
        return self.sum(formula, axes).facing(axes)

    def sum(self, formula: Sum, order: Indices = ()) -> Piece:
        """With the axes that it depends on, in this order as far as that goes."""
        pieces = [self._term(term) for term in formula.terms]
        if len(pieces) == 1 and not _is_negative(formula.terms[0]):
            return pieces[0]
        own = (
            index for piece in sorted(pieces, key=lambda p: -len(p.axes)) for index in piece.axes
        )
        axes = tuple(dict.fromkeys([*(i for i in order if i in formula.free), *own]))
        code = " ".join(_signed(formula, [piece.facing(axes) for piece in pieces]))
        return Piece(
            code, axes, any(p.live for p in pieces), Binding.SUM if pieces else Binding.ATOM
        )

    def _term(self, term: Term) -> Piece:
        """Without its sign."""
        scalars = [f for f in term.factors if not f.free and (f.constant or f.power < 0)]
        over = list(term.over)
        pieces = []
        for f in (f for f in term.factors if f not in scalars):
            piece = self._norm(f, term, over) or self._factor(f)
            if f.power < 0:
                piece = replace(
                    piece, code=f"1 / {piece.within(Binding.ATOM)}", binding=Binding.PRODUCT
                )
            pieces.append(piece)
        top = [self._factor(f) for f in scalars if f.power > 0]
        bottom = [self._factor(f) for f in scalars if f.power < 0]
        for idle in [index for index in over if not any(index in p.axes for p in pieces)]:
            over.remove(idle)
            length = self.length(idle.axis)
            top.append(Piece(length, binding=Binding.SUM if " " in length else Binding.ATOM))
        if len(over) == 2 and all({*piece.axes} == {*over} for piece in pieces):
            whole = _product(pieces)
            pieces, over = [replace(whole, code=_sum(whole), axes=(), binding=Binding.ATOM)], []
        while over:
            index = min(over, key=lambda i: _cost(i, pieces))
            over.remove(index)
            held = [piece for piece in pieces if index in piece.axes]
            pieces = [piece for piece in pieces if piece not in held] + [_summed(index, held)]
        return _scaled(abs(term.number), top, bottom, _product(pieces) if pieces else None)

    def _norm(self, f: Factor, term: Term, over: list[Index]) -> Piece | None:
        """Σⱼ vⱼ² as sum_squares(v), and the like. Takes the indices that it sums out of `over`."""
        if not (isinstance(f, Call) and f.name in _SUMMED and f.power == 1):
            return None
        others = {i for g in term.factors if g is not f for i in g.free}
        others |= {i for arg in f.args[1:] for i in arg.free}
        if not all(index in over and index not in others for index in f.free):
            return None
        if not f.free and f.name != "square_over":
            return None
        over[:] = [index for index in over if index not in f.free]
        return Piece(_SUMMED[f.name].format(*(self.sum(arg).code for arg in f.args)), (), True)

    def _factor(self, f: Factor) -> Piece:
        if isinstance(f, Entry):
            live = f.symbol.unknown or isinstance(f.symbol.value, cp.Parameter)
            piece = Piece(self.identifiers[f.symbol], f.indices, live)
        else:
            piece = self.sum(f.args[0]) if f.name == GROUP else self._call(f)
        if abs(f.power) == 1:
            return piece
        return replace(
            piece, code=f"{piece.within(Binding.ATOM)} ** {abs(f.power)}", binding=Binding.PRODUCT
        )

    def _call(self, f: Call) -> Piece:
        template = ATOMS[f.name].python
        if f.name in ("quad_form", "quad_over"):
            x, P = self.array(f.args[0], f.over[:1]), self.array(f.args[2], f.over)
            return Piece(template.format(x=x.code, P=P.code, y=self.sum(f.args[-1]).code), (), True)
        axes = tuple(dict.fromkeys(self.sum(f.args[0]).axes + f.free + f.over))
        x, y = self.array(f.args[0], axes), self.sum(f.args[-1], axes)
        y = self.array(f.args[-1], axes) if y.axes and len(f.args) > 1 else y
        axis = f", axis={axes.index(f.over[0])}" if f.over and f.free else ""
        code = template.format(x=x.code, y=y.code, axis=axis, fro=', "fro"' * (len(f.over) == 2))
        free = tuple(index for index in axes if index not in f.over)
        return Piece(code, free, True)


_SUMMED = {
    "square": "cp.sum_squares({})",
    "abs": "cp.norm1({})",
    "square_over": "cp.quad_over_lin({}, {})",
}


def _signed(formula: Sum, pieces: list[Piece]) -> list[str]:
    written: list[str] = []
    for term, piece in zip(formula.terms, pieces, strict=True):
        code, minus = piece.within(Binding.PRODUCT), _is_negative(term)
        written.append(f"{'-' if minus else '+'} {code}" if written else "-" * minus + code)
    return written or ["0"]


def _is_negative(term: Term) -> bool:
    entropy = any(isinstance(f, Call) and f.name == "xlogx" for f in term.factors)
    return (term.number < 0) != entropy


def _cost(index: Index, pieces: list[Piece]) -> tuple[int, bool]:
    """Sum first over the index that leaves the smallest array."""
    held = [piece for piece in pieces if index in piece.axes]
    return len({i for piece in held for i in piece.axes}), not any(piece.live for piece in held)


def _summed(index: Index, held: list[Piece]) -> Piece:
    """The product of pieces that all hold an index, summed over it."""
    groups: dict[frozenset[Index], list[Piece]] = {}
    for piece in sorted(held, key=lambda piece: piece.live):
        groups.setdefault(frozenset(piece.axes), []).append(piece)
    vectors = groups.pop(frozenset([index]), [])
    sides = [_product(group) for group in groups.values()]
    if len(sides) > 2:
        refuse("a product that needs an array of three axes", "Name a part of it as a variable.")
    if len(sides) == 2 and vectors:
        sides.sort(key=lambda piece: piece.live)
        sides[1] = _product([*vectors, sides[1]])
    elif sides and vectors:
        sides.append(_product(vectors))
    elif len(vectors) > 1:
        sides = [_product(vectors[:-1]), vectors[-1]]
    if len(sides) == 2:
        a, b = sides
        ahead, behind = (tuple(i for i in side.axes if i is not index) for side in sides)
        a, b = a.facing((*ahead, index)), b.facing((index, *behind))
        code = f"{a.within(Binding.PRODUCT)} @ {b.within(Binding.ATOM)}"
        return Piece(code, ahead + behind, a.live or b.live, Binding.PRODUCT)
    [piece] = sides or vectors
    axis = f", axis={piece.axes.index(index)}" if len(piece.axes) == 2 else ""
    rest = tuple(i for i in piece.axes if i is not index)
    return Piece(_sum(piece, axis), rest, piece.live)


def _sum(piece: Piece, axis: str = "") -> str:
    return f"{'cp' if piece.live else 'np'}.sum({piece.code}{axis})"


def _product(pieces: list[Piece]) -> Piece:
    return functools.reduce(_times, sorted(pieces, key=lambda piece: (piece.live, len(piece.axes))))


def _times(a: Piece, b: Piece) -> Piece:
    axes = tuple(dict.fromkeys(b.axes + a.axes if len(b.axes) > len(a.axes) else a.axes + b.axes))
    if len(axes) > 2:
        refuse("a product that needs an array of three axes", "Name a part of it as a variable.")
    a, b, live = a.facing(axes), b.facing(axes), a.live or b.live
    if live and a.axes and b.axes:
        return Piece(f"cp.multiply({a.code}, {b.code})", axes, live)
    return Piece(
        f"{a.within(Binding.PRODUCT)} * {b.within(Binding.ATOM)}", axes, live, Binding.PRODUCT
    )


def _scaled(number: Fraction, top: list[Piece], bottom: list[Piece], body: Piece | None) -> Piece:
    if is_decimal(number):
        top.insert(0, Piece(repr(float(number))))
    else:
        top[:0] = [Piece(str(number.numerator))] * (number.numerator != 1)
        bottom[:0] = [Piece(str(number.denominator))] * (number.denominator != 1)
    piece = functools.reduce(_times, [*top, *([body] if body else [])] or [Piece("1")])
    if not bottom:
        return piece
    below = functools.reduce(_times, bottom)
    code = f"{piece.within(Binding.PRODUCT)} / {below.within(Binding.ATOM)}"
    return Piece(code, piece.axes, piece.live or below.live, Binding.PRODUCT)
