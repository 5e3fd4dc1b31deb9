"""The fast way to the optimum: a guess, bold active-set steps, and safe ones if those give up."""

import contextlib
import time
from collections.abc import Iterable, Iterator

import numpy as np

from .._base import Dense, Matrix
from .._distances import squared_euclidean
from .._progress import report
from ..kernels import Gaussian
from ..svm.data import TrainingSet
from ..svm.steps import State, bold_steps
from .cache import Cached
from .safe import safe_steps
from .systems import Systems

_BOLD_LAXITY, _SAFE_LAXITY = 0.3, 0.03  # a line search needs a truer direction
_SINGLE_PRECISION_ROWS = 4_000  # from here on, a rough pass saves more kernel values than it adds
_SINGLE_PRECISION_C = 100  # beyond it, seven digits of K do not fix f
_SETTLED_SHARE = 0.01  # of the free rows still moving, at which double precision takes over
_REPORT_SECONDS = 0.25


class Steps:
    """Counts the steps of one fit, reports them, and stops them at the limit."""

    def __init__(self, limit: int | None = None) -> None:
        self.taken, self.limit, self._reported = 0, limit, time.monotonic()

    @property
    def exhausted(self) -> bool:
        return self.limit is not None and self.taken >= self.limit

    def counted(self, data: TrainingSet, states: Iterator[State]) -> Iterable[State]:
        # Equations that cannot be factored end the steps, and the certificate judges the last.
        with contextlib.suppress(np.linalg.LinAlgError):
            while not self.exhausted and (state := next(states, None)):
                self.taken += 1
                if time.monotonic() > self._reported + _REPORT_SECONDS:
                    self._reported = time.monotonic()
                    report("Solving", self.taken, None, f"gap ≈ {_rough_gap(data, state):.1e}")
                yield state


def descend(data: TrainingSet, state: State, steps: Steps) -> State:
    """Step from this state to the optimum, or as near as the limit and floating point allow."""
    if rough := _in_single_precision(data):
        for found in steps.counted(rough, bold_steps(rough, state, Systems(rough, _BOLD_LAXITY))):
            state = found if found.unsettled <= state.unsettled else state
            if found.unsettled < 1 + _SETTLED_SHARE * found.free.sum():
                break
        state, rough = state._replace(unsettled=np.inf), None
    for found in steps.counted(data, bold_steps(data, state, Systems(data, _BOLD_LAXITY))):
        state = found if found.unsettled <= state.unsettled else state
    if state.unsettled:
        for found in steps.counted(data, safe_steps(data, state, Systems(data, _SAFE_LAXITY))):
            state = found
    return state


def _rough_gap(data: TrainingSet, state: State) -> float:
    """The duality gap if f were that of these weights, which costs no kernel values."""
    alpha, shortfall = abs(state.weights), 1 - data.y * state.f
    paid = np.where(np.isinf(data.C), alpha.max(), data.C) @ np.maximum(shortfall, 0)
    primal = abs(state.weights @ (state.f - state.b)) / 2 + paid
    return min(1.0, float((paid - alpha @ shortfall) / (primal or 1.0)))


def _in_single_precision(data: TrainingSet) -> TrainingSet | None:
    kernel, big = data.kernel, len(data.y) >= _SINGLE_PRECISION_ROWS and data.gram is None
    if not big or type(kernel) is not Gaussian or data.C.max() > _SINGLE_PRECISION_C:
        return None

    def rough(A: Matrix, B: Matrix) -> Dense:
        exponent = squared_euclidean(A, B, -kernel.gamma, np.float32)
        return np.exp(exponent, out=exponent)

    single = Cached(data.X, data.y, data.C, rough, np.float32)
    single.diagonal = data.diagonal
    return single
