"""What a problem over β and β₀ states."""

import functools
from dataclasses import replace

import cvxpy as cp
import numpy as np
import scipy.sparse as sp

from .._base import Mask, Matrix, Rows, Vector, checks
from ..problems import Primal
from ..svm.data import TrainingSet
from .aim import Aim, aim_of
from .form import (
    SAME,
    Pair,
    Place,
    StandardForm,
    Substitution,
    common,
    entries_per_row,
    probe,
    substituted,
)
from .internals import Compiled
from .losses import PenalisedLoss, Sample, penalised_loss
from .margins import Margins, margins_in
from .statement import Kind, Reading, Scale, Statement

_MOST_FEATURES = 2_000  # a smooth loss's certificate factors a dense matrix of this order


def primal_statement(record: Primal, compiled: Compiled) -> Statement:
    X = record.X if record.h is None else checks.features(record.X, record.h)
    y, n = record.y, X.shape[1]
    _check(record, n)
    data = TrainingSet(X, y, np.full(len(y), np.inf))
    scale = Scale(compiled.form.sense, 0.0, 0.5)
    unknown = Statement(Kind.OTHER, data, scale, functools.partial(_as_written, record))

    beta = cp.reshape(record.beta, n, order="F")
    place = compiled.place(cp.hstack([beta, cp.reshape(record.beta0, 1, order="F")]))
    if (place := place or compiled.place(beta)) is None:
        return unknown
    intercept = len(place.columns) > n
    design = sp.hstack([sp.csr_array(X), sp.csr_array(np.ones((len(y), int(intercept))))])
    signed = sp.csr_array(design * y[:, None])
    reduced = substituted(compiled.form, place)

    if intercept and n <= _MOST_FEATURES and (loss := _loss(compiled, reduced, place, signed)):
        unit = float(loss.weights.mean()) / 2
        scale = Scale(scale.sense, loss.constant, unit)
        loss = replace(loss, weights=loss.weights / (2 * unit), lam=loss.lam / (2 * unit))
        return replace(
            unknown, kind=Kind.SMOOTH_LOSS, scale=scale, loss=loss, unpenalised=not loss.lam
        )

    form, curved = reduced.form, reduced.hessian_times(probe(len(compiled.form.c))) != 0
    with_beta0 = np.flatnonzero(
        form.is_inequality & (entries_per_row(form.A[:, place.columns[n:]]) > 0)
    )
    named = form.blocks.get(getattr(record.margins, "id", -1), with_beta0[:0])
    tries = (
        margins_in(form, place.columns, signed, rows.copy(), curved) for rows in (with_beta0, named)
    )
    margins = next(filter(None, tries), None)
    aim = aim_of(reduced, place.columns[:n], margins)
    if margins is None:
        return replace(unknown, scale=Scale(scale.sense, 0.0, aim.unit))

    # What is left once the margins and the aim are accounted for makes this another problem.
    rows_left = (entries_per_row(form.A) > 0) | (form.b < 0) | (form.is_equality & (form.b != 0))
    rows_left[margins.rows] = rows_left[margins.sign_rows] = False
    columns_left = (form.c != 0) | curved
    columns_left[margins.others.indices] = True
    columns_left[margins.slacks.indices] = False
    if aim.rows is not None:
        rows_left[aim.rows] = columns_left[list(aim.columns)] = False
        columns_left[place.columns[:n]] = form.c[place.columns[:n]] != 0
    level = 0 if aim.power < 0 else 1
    plain = (
        intercept
        and not columns_left.any()
        and np.allclose(margins.levels, level, rtol=0, atol=SAME)
    )
    alone = plain and not rows_left.any() and not len(form.integers)

    C = margins.prices / (2 * aim.unit if aim.power == 1 else 1)
    statement = Statement(
        Kind.OTHER,
        TrainingSet(X, y, C),
        Scale(scale.sense, form.offset, aim.unit, aim.power),
        functools.partial(_read, record, margins, aim),
        hard=aim.power < 0 or not (margins.others[np.isinf(C)].nnz or (margins.levels <= 0).any()),
        unpenalised=alone and aim.rows is None,
    )
    if alone and aim.rows is not None and C[y > 0].any() and C[y < 0].any():
        return replace(statement, kind=Kind.SOFT_MARGIN)
    if plain and (bound := _big_m_bound(form, place.columns[:n], margins, rows_left)) is not None:
        price = float(form.c[form.booleans[0]])
        return replace(
            statement,
            kind=Kind.ERROR_COUNT,
            scale=replace(statement.scale, unit=price / 2),
            bound=bound,
        )
    return statement


def _check(record: Primal, features: int) -> None:
    used = {variable.id for variable in record.problem.variables()}
    for name, size in ("beta", features), ("beta0", 1):
        part = getattr(record, name)
        if not isinstance(part, cp.Expression) or any(v.id not in used for v in part.variables()):
            raise ValueError(
                f"{name} must be a variable of the problem, or an expression in them. "
                "For no intercept, pass beta0=cvxpy.Constant(0)."
            )
        if part.size != size:
            raise ValueError(f"{name} has {part.size} entries, and must have {size} for this X.")


def _loss(
    compiled: Compiled, reduced: Substitution, place: Place, signed: Matrix
) -> PenalisedLoss | None:
    """The objective, if it is a smooth loss and the constraints only define variables."""
    problem, form = compiled.problem, reduced.form
    rows = np.concatenate(
        [[], *(form.blocks.get(each.id, []) for each in problem.constraints)]
    ).astype(int)
    defining = all(
        each.id in form.blocks and each.expr.is_affine()
        for each in problem.constraints
        if hasattr(each, "expr")
    )
    if not defining or form.A[rows].nnz or form.b[rows].any():
        return None
    if any(
        value is not None and value is not False
        for v in problem.variables()
        for value in v.attributes.values()
    ):
        return None
    u = probe(len(form.c))
    u[place.columns] /= np.maximum(abs(signed).max(axis=0).toarray().ravel(), 1e-100)
    x, theta = reduced.T @ u + reduced.shift, u[place.columns]
    sample = Sample(
        lambda part: compiled.evaluated(part, x),
        theta[:-1],
        signed @ theta,
        abs(signed) @ theta + 1,
    )
    return penalised_loss(form.sense * problem.objective.expr, sample)


def _big_m_bound(
    form: StandardForm, beta: Rows, margins: Margins, rows_left: Mask
) -> Vector | None:
    """The bound on each |βⱼ|, if all that the problem does beside is count the rows let off."""
    excuses, A, b = margins.slacks.indices, form.A[rows_left], form.b[rows_left]
    counts = len(excuses) == len(margins.rows) and set(excuses) == set(form.booleans) == set(
        form.integers
    )
    on_beta = (entries_per_row(A) == 1).all() and np.isin(A.indices, beta).all() and (b > 0).all()
    if not (counts and common(form.c[excuses]) and on_beta and not form.P.nnz):
        return None
    bound = np.full(len(form.c), np.inf)
    np.minimum.at(bound, A.indices, b / np.abs(A.data))
    return bound[beta]


def _as_written(record: Primal, pair: Pair | None = None) -> Reading:
    alpha = getattr(record.margins, "dual_value", None)
    alpha = np.ravel(alpha) if np.size(alpha) == len(record.y) else None
    return Reading(
        np.ravel(record.beta.value).astype(float),
        np.asarray(record.beta0.value, dtype=float).item(),
        alpha,
    )


def _read(record: Primal, margins: Margins, aim: Aim, pair: Pair) -> Reading:
    found = _as_written(record)
    assert found.beta is not None
    assert found.beta0 is not None
    if np.isnan(pair.z).any():
        return replace(found, alpha=None)
    stretch = 1.0
    if aim.power < 0:  # the margins lie at ±M
        stretch = 1 / (margins.others @ pair.x)[0]
    # At the optimum the objective changes by this much for a unit of ½‖β‖².
    squared_norm = np.sum((stretch * found.beta) ** 2)
    rate = 2 * aim.unit * aim.power * squared_norm ** (aim.power - 1)
    alpha = pair.z[margins.rows] * margins.scales / (stretch * rate)
    excess = stretch * (pair.s[margins.rows] / margins.scales - margins.slacks @ pair.x)
    return Reading(stretch * found.beta, stretch * found.beta0, alpha, excess=excess)
