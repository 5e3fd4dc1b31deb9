"""Which of a problem's arrays are X, y and K, and what its options are called."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import cvxpy as cp
import numpy as np
from cvxpy.atoms.quad_form import QuadForm

from ..._base import Formulation, Matrix, Vector, checks, dense
from ...problems import Dual
from ..names import Names, greek
from ..refusal import refuse
from .constants import Constants
from .origins import Origin


@dataclass(frozen=True)
class Probe:
    """The arguments that we ran a builder on."""

    X: Matrix
    y: Vector
    options: Mapping[str, float]
    defaults: Mapping[str, float | None]
    origins: Callable[[], list[Origin]]


def known_data(
    problem: cp.Problem, record: Formulation | None, probe: Probe | None, names: Names
) -> Constants:
    constants = Constants(names, probe.origins if probe else None)
    if source := probe or record:
        constants.labels = constants.add("y", source.y, code="y")
        constants.codes.add("X")
        if record and record.h:
            constants.points = constants.add("H", checks.features(record.X, record.h), made="h(X)")
        elif record and probe and not np.array_equal(dense(record.X), probe.X):
            constants.points = constants.add("X", record.X, made=_origin_of(record.X, probe))
        else:
            constants.points = constants.add("X", source.X, code="X")
    else:
        _guess(problem, constants)
    if isinstance(record, Dual) and record.kernel:
        K = record.kernel(record.X, record.X) if record.gram is None else record.gram
        constants.gram = constants.add("K", K, made="gram_matrix(X, kernel, indefinite)[0]")
    if constants.labels:
        points = constants.points.axes[:1] if constants.points else ()
        for axis in (*points, *(constants.gram.axes if constants.gram else ())):
            constants.labels.axes[0].join(axis)

    options = probe.options if probe else {"C": record.C} | record._options if record else {}
    for name, value in options.items():
        _add_option(constants, name, value)
    return constants


def _origin_of(X: Matrix, probe: Probe) -> str:
    for origin in probe.origins():
        if np.array_equal(origin.value, dense(X)):
            return origin.code
    refuse("a record whose X is not the builder's", "Derive the record instead of the builder.")


def _add_option(constants: Constants, name: str, given: object) -> None:
    value: float | Vector | cp.Parameter = np.array(0.0)
    if isinstance(given, cp.Parameter):
        value = given
    elif (numbers := np.array(given)).dtype.kind in "if" and np.isfinite(numbers).all():
        value = numbers.astype(float) if np.ptp(numbers) else float(numbers.max())
    else:
        return
    option = constants.add(greek(name), value, code=name)
    constants.options.append(option)
    if isinstance(value, np.ndarray):
        option.sign = int(value.min() >= 0)


def _guess(problem: cp.Problem, constants: Constants) -> None:
    """In a bare problem, y is a vector of ±1 that has a matrix with a row for each entry."""
    arrays = [constant.value for constant in problem.constants()]
    vectors = (np.ravel(a) for a in arrays if isinstance(a, np.ndarray) and a.size in a.shape)
    y = next((v * 1.0 for v in vectors if len(v) > 2 and set(np.unique(v)) == {-1, 1}), None)
    if y is None:
        return
    for form in _quadratic_forms(problem.objective.expr):
        v, P = form.args
        if v.shape == y.shape and not P.parameters():
            signs = np.outer(y, y) if isinstance(v, cp.Variable) else 1
            constants.gram = constants.add("K", dense(P.value) * signs, code="K")
            break
    else:
        matrices = (m for a in arrays if np.ndim(a) == 2 for m in (a, a.T))
        X = next(
            (m for m in matrices if m.shape[0] == len(y) and abs(m).min() < abs(m).max()), None
        )
        if X is None:
            return
        constants.points = constants.add("X", checks.checked_points(X), code="X")
    constants.labels = constants.add("y", y, code="y")


def _quadratic_forms(e: cp.Expression) -> Iterator[QuadForm]:
    if isinstance(e, QuadForm):
        yield e
    for part in e.args:
        yield from _quadratic_forms(part)
