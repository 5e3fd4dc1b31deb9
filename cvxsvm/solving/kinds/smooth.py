"""Least squares, the Huberized loss and the logistic loss."""

from dataclasses import replace

import numpy as np

from ...proofs import smooth
from ...statement import Statement
from ...statement.losses import Logistic
from ...statement.statement import Reading
from .. import diagnosis
from ..solution import Solution, snapshot

_NO_MINIMISER = (
    "The logistic loss has no minimiser: a hyperplane separates the classes, wholly or in part, so "
    "the loss falls for ever as ‖β‖ grows, and this β is arbitrary. Set lam (--lam) above 0."
)


def smooth_loss(statement: Statement, reading: Reading, polish: bool) -> Solution:
    data, loss = statement.data, statement.loss
    assert loss is not None
    objective, own = smooth.Objective.of(loss, data), smooth.coefficients(reading.point(data))
    best, bound = smooth.minimised(objective, own)
    unpenalised_logistic = isinstance(loss.shape, Logistic) and not loss.lam
    endless = unpenalised_logistic and diagnosis.runs_off(data, objective.signed @ best)
    theta = best if polish and not endless else own
    found = snapshot(
        data,
        data.point(np.zeros(len(data.y)), theta[-1], theta[:-1]),
        alpha=None,
        objective=statement.objective(objective.value(theta)),
        kkt=objective.defects(theta, objective.value(theta) if endless else bound),
    )
    return replace(found, status="no_minimiser", note=_NO_MINIMISER) if endless else found
