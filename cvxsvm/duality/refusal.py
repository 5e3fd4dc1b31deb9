"""What has no rule here, and what to write instead."""

from typing import NoReturn

import cvxpy as cp

from .._phrases import printable
from .algebra import GROUP, Call
from .programs import Program

_MOST_PARTS = 40  # nobody reads a longer derivation, and its time grows as the square
_KNOWN = (
    "sum_squares, square, quad_form, norm (1, 2 or inf), abs, pos, neg, maximum, minimum, max, "
    "min, huber, logistic, exp, log, entr and log_sum_exp"
)
_REWRITES = {
    "Power": "Only the power 2 is known. Write sqrt(u) as a variable t with square(t) <= u.",
    "Pnorm": "Only the norms 1, 2 and inf are known.",
    "quad_over_lin": "Its denominator must be a constant.",
    "sum_largest": "Write sum_largest(u, k) as k * t + sum(pos(u - t)), with a new variable t.",
    "kl_div": "With a constant q, write it as -entr(p) - multiply(p, np.log(q)) - p + q.",
    "rel_entr": "With a constant q, write it as -entr(p) - multiply(p, np.log(q)).",
    "GeoMean": "To maximise it, maximise the sum of the logs.",
    "special_index": "Index with numbers, slices, or one-dimensional arrays of one length.",
}
_CALLED = {"Power": "power", "Pnorm": "norm", "GeoMean": "geo_mean", "special_index": "indexing"}


def refuse(part: str, remedy: str) -> NoReturn:
    raise ValueError(f"Cannot derive the dual of a problem with {printable(part)}. {remedy}")


def refuse_atom(e: cp.Expression) -> NoReturn:
    kind = type(e).__name__.removesuffix("Approx")
    p = getattr(e, "p", None)
    order = "" if p is None else f", p={float(getattr(p, 'value', p)):g}"
    variables = ", ".join(variable.name() for variable in e.variables())
    remedy = _REWRITES.get(kind, f"Write it with affine operations and {_KNOWN}.")
    refuse(f"{_CALLED.get(kind, kind)}(…{order}) of {variables}", remedy)


def refuse_attribute(variable: cp.Variable, name: str) -> NoReturn:
    if name not in ("boolean", "integer"):
        refuse(f"the {name} variable {variable.name()}", "Use a plain real variable.")
    kind, within = ("boolean (0-1 integer)", " in [0, 1]") if name == "boolean" else (name, "")
    refuse(
        f"the {kind} variable {variable.name()}",
        f"It is not convex. Relax it to a continuous variable{within}.",
    )


def refuse_lost_domain() -> NoReturn:
    refuse("a weight of 0 on log or entr", "Leave the term out, and state its domain.")


def check_length(program: Program) -> None:
    calls = [f for formula in program.formulas() for f in formula.walk() if isinstance(f, Call)]
    parts = len(program.constraints) + sum(f.name != GROUP for f in calls)
    if parts > _MOST_PARTS:
        refuse(
            f"{parts} constraints and nonlinear terms (the limit is {_MOST_PARTS})",
            "Write those of a loop as one, on vectors.",
        )


def check_convex(problem: cp.Problem) -> None:
    parts = {"an objective": problem.objective}
    parts |= {f"a constraint (number {n})": c for n, c in enumerate(problem.constraints, 1)}
    for name, part in parts.items():
        if not part.is_dcp():
            refuse(
                f"{name} that CVXPY's rules (DCP) do not show to be convex",
                "Rewrite it, and declare a Parameter that weights a term with nonneg=True.",
            )
