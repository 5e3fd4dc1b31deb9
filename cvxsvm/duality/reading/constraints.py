"""From CVXPY's constraints, and what its variables declare, to relations."""

from collections.abc import Iterator

import cvxpy as cp
import numpy as np
from cvxpy.constraints import Equality, Inequality

from ..programs import Relation
from ..refusal import refuse, refuse_attribute
from .expressions import Reader
from .selections import fresh


def relation(c: cp.Constraint, reader: Reader) -> Relation:
    if isinstance(c, cp.SOC):
        c = cp.norm(c.args[1], 2, axis=c.axis) <= c.args[0]
    if isinstance(c, cp.NonNeg | cp.Zero):
        c = c.args[0] >= 0 if isinstance(c, cp.NonNeg) else c.args[0] == 0
    if not isinstance(c, Inequality | Equality):
        refuse(f"a {type(c).__name__} constraint", "Write it with <=, >=, == and norms.")
    at, less = fresh(*c.shape), isinstance(c, Inequality)
    capped = less and reader.maximising and isinstance(c.args[0], cp.Variable)
    left = reader.spread(c.args[0], at, "floor")
    right = reader.spread(c.args[1], at, "cap" if capped and reader.constants.labels else "")
    used = tuple(i for i in at if i.axis.size > 1 or i in (left.free + right.free))
    written = Relation(left, "≤" if less else "=", right, used)
    # CVXPY forgets which way round it was written. People put the longer side first.
    lengths = [(not side.constant, len(side.symbols())) for side in (left, right)]
    return written.turned() if less and lengths[1] > lengths[0] else written


def declared(variable: cp.Variable) -> Iterator[cp.Constraint]:
    for name, value in variable.attributes.items():
        if value is None or value is False:
            continue
        if name in ("nonneg", "pos", "nonpos", "neg"):
            yield variable >= 0 if name in ("nonneg", "pos") else variable <= 0
        elif name == "bounds":
            for bound, lower in zip(variable.bounds, (True, False), strict=True):
                if isinstance(bound, cp.Expression) or np.isfinite(bound).any():
                    yield variable >= bound if lower else variable <= bound
        else:
            refuse_attribute(variable, name)
