"""The nonlinear functions: how each is written, and what it becomes in a dual.

A Lagrangian holds a function f as m·f(v) − w·v, with a variable v, a weight m ≥ 0 and the pull w
of everything else on v. (A concave f has −m.) `least` is the infimum of that over v, which is
−m·f*(w/m) for the conjugate f*, with the conditions under which it is finite.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import cvxpy as cp

from .algebra import ONE, ZERO, Call, Indices, Sum, call, unknown
from .programs import Relation


class Place(NamedTuple):
    """m·f(v) − w·v, for each value of `free`."""

    f: Call
    v: Sum
    m: Sum
    w: Sum
    free: Indices

    def each(self, left: Sum, right: Sum) -> Relation:
        """left ≤ right, entry by entry."""
        return Relation(left, "≤", right, self.free + self.f.over)

    def once(self, left: Sum, right: Sum) -> Relation:
        return Relation(left, "≤", right, self.free)


Least: TypeAlias = tuple[Sum, list[Relation]]


@dataclass(frozen=True)
class Atom:
    """In the templates, x and y are the arguments, X and Y the same in brackets where a product
    needs them, and k is the index that the function runs over."""

    text: str
    latex: str
    python: str = ""
    reads: type | None = None
    least: Callable[[Place], Least] | None = None
    slope: Callable[[Place], Sum] | None = None  # f′(v). A norm has none.
    curvature: int = 1
    even: bool = False  # f(−v) = f(v) ≥ 0, and so f grows with |v|


def _parabola(p: Place) -> Sum:
    return -call("square_over", p.w, p.m) / 4


def _relative(a: Sum, b: Sum) -> Sum:
    return call("rel_entr", a, b)


def _entropy(p: Place) -> Least:
    if p.m.constant:
        return -p.m * call("exp", p.w / p.m - 1), []
    t = unknown("t", p.free)(*p.free)  # t ≥ m·exp(w/m − 1), in the form that CVXPY takes
    return -t, [p.each(_relative(p.m, t), p.m - p.w)]


def _log_sum_exp(p: Place) -> Least:
    shares = Relation(p.w.summed(*p.f.over) - p.m, "=", ZERO, p.free)
    return -_relative(p.w, p.m).summed(*p.f.over), [p.each(ZERO, p.w), shares]


def _quadratic(p: Place) -> Least:
    """vᵀPv. P may have no inverse, so the dual keeps a variable z with Pz = Pv."""
    (j, k), P = p.f.over, p.f.args[2]
    z = unknown("z", [j])
    Pz = (P * z(k)).summed(k) * 2
    if p.m.constant:
        form = p.m * call("quad_form", z(j), z(k), P, over=(j, k))
        return -form, [Relation(p.w, "=", p.m * Pz, (j,))]
    return -call("quad_over", z(j), z(k), P, p.m, over=(j, k)), [Relation(p.w, "=", Pz, (j,))]


ATOMS = {
    "square": Atom(
        *("{X}²", "{X}^2", "cp.square({x})"),
        least=lambda p: (_parabola(p), []),
        slope=lambda p: p.v * 2,
        even=True,
    ),
    "abs": Atom(
        *("|{x}|", r"\lvert {x}\rvert", "cp.abs({x})", cp.abs),
        least=lambda p: (ZERO, [p.each(call("abs", p.w), p.m)]),
        even=True,
    ),
    "norm": Atom(
        *("‖{x}‖", r"\lVert {x}\rVert", "cp.norm({x}{fro}{axis})"),
        least=lambda p: (ZERO, [p.once(call("norm", p.w, over=p.f.over), p.m)]),
        even=True,
    ),
    "norm_inf": Atom(
        *("‖{x}‖∞", r"\lVert {x}\rVert_\infty", "cp.norm_inf({x}{axis})", cp.norm_inf),
        least=lambda p: (ZERO, [p.once(call("abs", p.w).summed(*p.f.over), p.m)]),
        even=True,
    ),
    "huber": Atom(
        *("huber({x}, {y})", r"\operatorname{{huber}}({x}, {y})", "cp.huber({x}, {y})"),
        type(cp.huber(0)),  # the class has another name in CVXPY 1.9.0
        least=lambda p: (_parabola(p), [p.each(call("abs", p.w), p.f.args[1] * p.m * 2)]),
        slope=lambda p: call("clip", *p.f.args) * 2,
        even=True,
    ),
    "exp": Atom(
        *("exp({x})", r"\exp({x})", "cp.exp({x})", cp.exp),
        least=lambda p: (p.w - _relative(p.w, p.m), [p.each(ZERO, p.w)]),
        slope=lambda p: call("exp", p.v),
    ),
    "logistic": Atom(
        *("log(1 + exp({x}))", r"\log(1 + \exp({x}))", "cp.logistic({x})", cp.logistic),
        least=lambda p: (
            -_relative(p.w, p.m) - _relative(p.m - p.w, p.m),
            [p.each(ZERO, p.w), p.each(p.w, p.m)],
        ),
        slope=lambda p: ONE / (ONE + call("exp", -p.v)),
    ),
    "log": Atom(
        *("log {X}", r"\log {X}", "cp.log({x})", cp.log),
        least=lambda p: (p.m - _relative(p.m, -p.w), [p.each(p.w, ZERO)]),
        slope=lambda p: ONE / p.v,
        curvature=-1,
    ),
    "xlogx": Atom(  # −entr: the code of a term with it takes the other sign
        *("{X} log {X}", r"{X}\log {X}", "cp.entr({x})"),
        least=_entropy,
        slope=lambda p: call("log", p.v) + 1,
    ),
    "log_sum_exp": Atom(
        *("log Σ{k} exp({x})", r"\log\sum{k}\exp({x})", "cp.log_sum_exp({x}{axis})"),
        reads=cp.log_sum_exp,
        least=_log_sum_exp,
        slope=lambda p: call("exp", p.v) / call("exp", p.v).summed(*p.f.over),
    ),
    # Its arguments are vⱼ, vₖ and Pⱼₖ. An atom with no template is printed as a product.
    "quad_form": Atom(
        *("", "", "cp.quad_form({x}, cp.psd_wrap({P}))"),
        least=_quadratic,
        slope=lambda p: (p.f.args[2] * p.f.args[1]).summed(p.f.over[1]) * 2,
    ),
    # These have no `least`: they are rewritten with a slack variable.
    "maximum": Atom("max({all})", r"\max({all})", reads=cp.maximum),
    "minimum": Atom("min({all})", r"\min({all})", reads=cp.minimum, curvature=-1),
    "pos": Atom("[{x}]⁺", "[{x}]^+"),
    "max": Atom("max{k} {X}", r"\max{k} {X}", reads=cp.max),
    "min": Atom("min{k} {X}", r"\min{k} {X}", reads=cp.min, curvature=-1),
    # These appear only in a dual or a derivative.
    "square_over": Atom("", "", "square_over({x}, {y})"),
    "quad_over": Atom("", "", "cp.quad_over_lin(root({P}) @ {x}, {y})"),
    "rel_entr": Atom("{X} log({X}/{Y})", r"{X}\log\frac{{{x}}}{{{y}}}", "cp.rel_entr({x}, {y})"),
    "clip": Atom("clip({x}, ±{Y})", r"\operatorname{{clip}}({x}, \pm {Y})"),
}

# What a dual's source defines for itself, if it calls it.
HELPERS = {
    "square_over": '''def square_over(a, b):
    """a²/b, entry by entry."""
    pairs = zip(cp.vec(a, order="C"), cp.vec(b + np.zeros(a.shape), order="C"))
    ratios = cp.hstack([cp.quad_over_lin(*pair) for pair in pairs])
    return cp.reshape(ratios, a.shape, order="C")''',
    "root": '''def root(P):
    """R with RᵀR = P."""
    values, vectors = np.linalg.eigh(P)
    return np.sqrt(values.clip(0))[:, None] * vectors.T''',
}


def has_domain(formula: Sum) -> bool:
    """Whether it restricts its variables, as log x does, even with a weight of 0."""
    return any(isinstance(f, Call) and f.name in ("log", "xlogx") for f in formula.walk())
