"""What a problem over α states.

Its condition of optimality in α reads k·yᵢf(xᵢ) = k + (terms in αᵢ alone), where k is the weight
of Σ αᵢ in the objective. So f is the pull of all that couples the rows: the quadratic term, the
constraints on Σ αᵢyᵢxᵢ, and the balance.
"""

import functools
from dataclasses import dataclass, field, replace

import cvxpy as cp
import numpy as np
import scipy.sparse as sp

from .._base import Dense, Mask, Rows, Vector, checks, dense, gram, records
from ..problems import Dual
from ..svm.data import TrainingSet
from .form import (
    Pair,
    Place,
    StandardForm,
    common,
    entries_per_row,
    multiples,
    substituted,
)
from .internals import Compiled
from .statement import Kind, Reading, Scale, Statement

_SAME_GRAM = 1e-12  # against √(KᵢᵢKⱼⱼ): a Gram matrix may have been through a factorisation
_IN_SPAN = 1e-9  # the relative residual below which a constraint is one on Σ αᵢyᵢxᵢ in disguise
_UNKNOWN = (
    "β and β₀ cannot be read from this dual: {}. Say where they are, with beta= and beta0= in "
    "your Dual, or solve the primal."
)


@dataclass
class Constraints:
    """The rows of the standard form that hold α, sorted by what they say."""

    boxes: list[int] = field(default_factory=list)  # on a single αᵢ and nothing else
    sums: dict[int, tuple[float, float]] = field(default_factory=dict)  # p Σ αᵢyᵢ + q Σ αᵢ
    features: list[tuple[Rows, float]] = field(default_factory=list)  # end in a·Σ αᵢyᵢxᵢ
    others: list[int] = field(default_factory=list)  # on several αᵢ


def dual_statement(record: Dual, compiled: Compiled) -> Statement:
    data, form = _training_set(record), compiled.form
    place = _place(record, compiled)
    scale = Scale(form.sense, 0.0, -0.5)
    if place is None:
        blind = Reading(reason=_UNKNOWN.format("its alpha is not a variable"))
        return Statement(Kind.OTHER, data, scale, lambda _: _told(record, data, blind))

    on_alpha = form.A[:, place.columns] / place.factors
    holds = _sorted(form, sp.csr_array(on_alpha), data)
    in_features = np.isin(np.arange(len(form.b)), [r for rows, _ in holds.features for r in rows])
    reduced = substituted(form, place, in_features)
    form, columns = reduced.form, place.columns
    others = np.isin(np.arange(len(form.c)), columns, invert=True)
    holds.others = [row for row in holds.others if entries_per_row(form.A)[row]]

    # The quadratic term is direct·YKY, plus squares of single αᵢ, plus squares of Σ αᵢyᵢxᵢ.
    hessian = sp.csr_array(reduced.hessian_times(sp.eye_array(len(form.c), format="csr")))
    direct, only_gram = _gram_weight(hessian[columns][:, columns], data)
    through, squared = _weight_through_features(form, hessian, holds, others)
    coupled = direct is None or entries_per_row(hessian[others][:, columns]).max(initial=0) > 1
    weight, k = (direct or 0.0) + through, common(-form.c[columns])

    low, high = _box(form, columns, holds.boxes)
    read = functools.partial(_read, record, data, form, columns, holds, direct, weight, k, high)
    if coupled:
        blind = Reading(reason=_UNKNOWN.format("its quadratic term is not the kernel's"))
        return Statement(Kind.OTHER, data, scale, lambda _: _told(record, data, blind))
    if not (weight > 0 and k is not None and k >= 0):
        return Statement(Kind.OTHER, data, scale, read)

    rows_left = (entries_per_row(form.A) > 0) | (form.b < 0) | (form.is_equality & (form.b != 0))
    rows_left[holds.boxes] = rows_left[list(holds.sums)] = False
    rows_left &= ~in_features if squared.any() else True
    columns_left = others & ~squared & ((form.c != 0) | (entries_per_row(hessian) > 0))
    alone = only_gram and not (
        rows_left.any() or columns_left.any() or low.any() or len(form.integers)
    )
    alone = alone and high.min() >= 0 and high[data.y > 0].any() and high[data.y < 0].any()
    balances = [
        r for r, (_, q) in holds.sums.items() if r < form.equalities and not q and not form.b[r]
    ]
    totals = [
        r
        for r, (p, q) in holds.sums.items()
        if not p and q * form.b[r] > 0 and (q < 0 or r < form.equalities)
    ]
    alone = alone and bool(balances) and len(balances) + len(totals) == len(holds.sums)

    if not k:
        cap = common(high)
        if not (alone and len(totals) == 1 and cap and cap < np.inf):
            return Statement(Kind.OTHER, data, scale, read)
        nu = form.b[totals[0]] / holds.sums[totals[0]][1] / (len(high) * cap)
        scale = Scale(form.sense, form.offset, weight * (len(high) * cap) ** 2 / 2)
        return Statement(Kind.NU, data, scale, read, nu=float(nu))
    kind = Kind.SOFT_MARGIN if alone and not totals else Kind.OTHER
    data = TrainingSet(data.X, data.y, high * (weight / k), data.kernel, data.gram, data.projector)
    scale = Scale(form.sense, form.offset, -(k**2) / weight / 2)
    return Statement(
        kind,
        data,
        scale,
        functools.partial(read, told=kind is Kind.OTHER),
        hard=kind is Kind.SOFT_MARGIN,
    )


def _training_set(record: Dual) -> TrainingSet:
    X, K = checks.features(record.X, record.h) if record.h else record.X, record.gram
    if record.kernel is not None and K is None:
        K, _ = gram.gram_matrix(X, record.kernel)
    return TrainingSet(
        X, record.y, np.full(len(record.y), np.inf), record.kernel, K, record.projector
    )


def _place(record: Dual, compiled: Compiled) -> Place | None:
    if (alpha := record.alpha) is None:
        return None
    used = {variable.id for variable in record.problem.variables()}
    if not isinstance(alpha, cp.Expression) or any(v.id not in used for v in alpha.variables()):
        raise ValueError("alpha must be a variable of the problem, and it is not.")
    if alpha.size != len(record.y):
        raise ValueError(
            f"alpha has {alpha.size} entries. It needs one for each of the {len(record.y)} rows."
        )
    return compiled.place(alpha)


def _sorted(form: StandardForm, on_alpha: sp.csr_array, data: TrainingSet) -> Constraints:
    holds, y, n = Constraints(), data.y, data.X.shape[1]
    count = entries_per_row(on_alpha)
    pure = (count == entries_per_row(form.A)) & (np.arange(len(count)) < form.linear_rows)
    signed = sp.csr_array(data.X.T * y) if data.kernel is None else None
    for rows in form.blocks.values():
        if not count[rows].any():
            continue
        box = len(rows) == len(y) and pure[rows].all() and (count[rows] == 1).all()
        if len(rows) == 1 and pure[rows[0]] and count[rows[0]] > 1:
            row = on_alpha[rows].toarray()[0]
            above, below = common(row[y > 0]), common(row[y < 0])
            if above is not None and below is not None:
                holds.sums[rows[0]] = (above - below) / 2, (above + below) / 2
                continue
        if (
            not box
            and signed is not None
            and len(rows) - n in (0, 1)
            and not count[rows[:-n]].any()
        ):
            if a := common(multiples(on_alpha[rows[-n:]], signed)):
                holds.features.append((rows, a))
                continue
        holds.boxes += rows[pure[rows] & (count[rows] == 1)].tolist()
        holds.others += rows[count[rows] > 1].tolist()
    return holds


def _gram_weight(hessian: sp.csr_array, data: TrainingSet) -> tuple[float | None, bool]:
    """The s with hessian = s·YKY off the diagonal, if there is one; and whether on it too."""
    diagonal = hessian.diagonal()
    if hessian.nnz == np.count_nonzero(diagonal) and (data.kernel is None or not hessian.nnz):
        if not hessian.nnz or len(diagonal) > data.X.shape[1]:
            return 0.0, not hessian.nnz
    H = hessian.toarray()
    Q: Dense = (
        data.y[:, None] * (dense(data.X @ data.X.T) if data.gram is None else data.gram) * data.y
    )
    sizes = np.sqrt(np.outer(np.abs(Q.diagonal()), np.abs(Q.diagonal())))
    apart = np.abs(Q - np.diag(Q.diagonal()))
    for i, j in (Q.diagonal().argmax(),) * 2, np.unravel_index(apart.argmax(), Q.shape):
        s = H[i, j] / Q[i, j] if Q[i, j] else 0.0
        same = np.abs(H - s * Q) <= _SAME_GRAM * s * sizes
        if (same | np.eye(len(Q), dtype=bool)).all():
            return float(s), bool(same.all())
    return None, False


def _weight_through_features(
    form: StandardForm, hessian: sp.csr_array, holds: Constraints, others: Mask
) -> tuple[float, Mask]:
    """The s of a term (s/2)‖Σ αᵢyᵢxᵢ + …‖², and its variables if they do nothing else."""
    diagonal, nothing = hessian.diagonal(), np.zeros(len(others), dtype=bool)
    if len(holds.features) != 1:
        return 0.0, nothing
    [(rows, a)] = holds.features
    is_norm = any(cone[0] == rows[0] for cone in form.norms)
    if not (is_norm or rows[-1] < form.equalities):
        return 0.0, nothing
    defining = rows[:1] if is_norm else rows
    squares = sp.csr_array(form.A[defining] * (others & (diagonal > 0)))
    squares.eliminate_zeros()
    t = squares.indices
    if (
        (entries_per_row(squares) != 1).any()
        or len(set(t)) < len(t)
        or (entries_per_row(hessian)[t] != 1).any()
    ):
        return 0.0, nothing
    weight = common(diagonal[t] * (a / squares.data) ** 2) or 0.0
    plain = form.A[rows][:, others].nnz == len(t) and not (form.b[rows].any() or form.c[t].any())
    nothing[t] = plain and weight > 0
    return weight, nothing


def _box(form: StandardForm, columns: Rows, rows: list[int]) -> tuple[Vector, Vector]:
    A, limits = form.A[rows], form.b[rows] / form.A[rows].data
    low, high = np.full(len(form.c), -np.inf), np.full(len(form.c), np.inf)
    fixed = form.is_equality[rows]
    np.maximum.at(low, A.indices[fixed | (A.data < 0)], limits[fixed | (A.data < 0)])
    np.minimum.at(high, A.indices[fixed | (A.data > 0)], limits[fixed | (A.data > 0)])
    return low[columns], high[columns]


def _read(
    record: Dual,
    data: TrainingSet,
    form: StandardForm,
    columns: Rows,
    holds: Constraints,
    direct: float,
    weight: float,
    k: float | None,
    high: Vector,
    pair: Pair,
    told: bool = True,
) -> Reading:
    assert record.alpha is not None
    alpha, z = np.ravel(record.alpha.value), pair.z
    balance, total = np.array(
        [[0, 0], *(np.multiply(pq, z[r]) for r, pq in holds.sums.items())]
    ).sum(axis=0)
    if k == 0 and holds.sums:  # as in the ν-SVM, Σ αᵢ is held up by a constraint
        k = -total if total else None
    pull = None
    if data.kernel is None:
        pull = direct * (data.X.T @ (alpha * data.y))
        pull += sum(a * z[rows[-len(pull) :]] for rows, a in holds.features)

    reason = ""
    if np.isnan(z).any():
        reason = "the solver gave no multipliers"
    elif k is None and weight != 1:  # unless the record's own Σ αᵢyᵢK(xᵢ, x) settles the scale
        reason = "its objective has no term Σ αᵢ to give their scale"
    elif k is not None and k <= 0:
        reason = "it leaves the classes no margin"
    elif not (direct or holds.features) or _disguised(
        form.A[holds.others][:, columns], z[holds.others], data
    ):
        reason = "the points do not enter it through Σ αᵢyᵢxᵢ or the kernel"
    if reason:
        return _told(record, data, Reading(reason=_UNKNOWN.format(reason)))

    k = k or 1.0
    stretch = weight / k if weight else 1.0
    excess = -(form.A[holds.boxes].T @ z[holds.boxes])[columns] / k
    found = Reading(
        None if pull is None else pull / k, balance / k, stretch * alpha, stretch * high, excess
    )
    return _told(record, data, found) if told else found


def _disguised(A: sp.csr_array, z: Vector, data: TrainingSet) -> bool:
    """Do these constraints pull on α as the points themselves would?"""
    pull = data.y * (A.T @ z)
    if data.kernel is not None or not pull.any() or data.X.shape[1] + 1 >= len(pull):
        return False
    design = np.column_stack([dense(data.features), np.ones(len(pull))])
    residual = pull - design @ np.linalg.lstsq(design, pull)[0]
    return bool(np.linalg.norm(residual) <= _IN_SPAN * np.linalg.norm(pull))


def _told(record: Dual, data: TrainingSet, found: Reading) -> Reading:
    """The reading, with whatever the record itself says of β and β₀."""
    if found.alpha is None and record.alpha is not None:
        found = replace(found, alpha=np.ravel(record.alpha.value))
    if record.beta is not None:
        beta = _value(record.beta)
        if len(beta) != data.X.shape[1]:
            raise ValueError(f"beta has {len(beta)} entries, and must have one for each feature.")
        found = replace(found, beta=beta, beta0=found.beta0 or 0.0, reason="")
    if record.beta0 is not None and (data.kernel is not None or found.beta is not None):
        found = replace(found, beta0=_value(record.beta0).item(), reason="")
    return found


def _value(source: records.Readout) -> Vector:
    if isinstance(source, cp.Constraint):
        return np.ravel(source.dual_value).astype(float)
    return np.ravel(source.value if isinstance(source, cp.Expression) else source()).astype(float)
