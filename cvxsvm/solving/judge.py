"""Give each kind of problem the certificate that fits it."""

from dataclasses import replace

import numpy as np

from .. import problems
from ..problems import Dual
from ..problems import a01_misclassification as big_m
from ..svm import active_set, certificate
from ..svm.data import Point, TrainingSet
from . import diagnosis, residuals
from .errors import SolveError
from .extract import Answer, Formulation, builder_of, is_unedited, option, point_of, training_of
from .run import Run
from .smooth import SmoothLoss
from .solution import Solution, certified, snapshot

_SMOOTH = problems.least_squares, problems.huberized, problems.logistic


def judged(
    formulation: Formulation, solved: Formulation, answer: Answer, run: Run, refine: bool
) -> Solution:
    """Certify the answer to `formulation` that came from `solved`: itself, or it rescaled."""
    data = training_of(formulation, answer.C)
    point, builder = point_of(data, answer), builder_of(formulation)
    if formulation.problem.is_mixed_integer() and run.solver == "HIGHS":
        return _mixed_integer(formulation, solved, data, point, run)
    if is_unedited(formulation) and builder in _SMOOTH:
        return _smooth(formulation, solved, data, point, refine)
    if not is_unedited(formulation) or point.alpha is None:
        return _general(formulation, solved, data, point, run)
    if builder is problems.nu_dual:
        return _nu(option(formulation, "nu"), data, point, refine)
    return _svm(formulation, data, point, refine)


def _svm(formulation: Formulation, data: TrainingSet, point: Point, refine: bool) -> Solution:
    solution = certified(data, active_set.polished(data, point) if refine else point)
    assert solution._bounds is not None
    value, builder = solution._bounds.primal, builder_of(formulation)
    if isinstance(formulation, Dual):
        value = solution._bounds.dual
    elif builder is problems.hinge:
        value *= option(formulation, "lam")
    elif builder is problems.min_norm:
        value = (2 * value) ** 0.5
    elif builder is problems.max_margin:
        value = (2 * value) ** -0.5
    return replace(solution, objective=value)


def _nu(nu: float, data: TrainingSet, point: Point, refine: bool) -> Solution:
    """The ν-SVM is the soft margin at the C where Σ αᵢ = νNC."""
    N = len(data.y)

    def recorded(data: TrainingSet, point: Point) -> Solution:
        C = data.C[0]
        solution = certified(data, point, total=nu * N * C)
        assert solution._bounds is not None
        # Its objective is −½‖β‖², far smaller than the soft margin's when the margin is noise.
        size = solution.margin**-2 / 2
        gap = abs(solution._bounds.primal - solution._bounds.dual) / size if size else np.inf
        return replace(solution, objective=-size / (N * C) ** 2, gap=gap)

    def polished_at(C: float) -> tuple[TrainingSet, Point]:
        other = TrainingSet(data.X, data.y, np.full(N, C), data.kernel, data.gram)
        return other, active_set.polished(other, other.point(point.alpha * C / data.C[0], point.b))

    solutions = [recorded(data, point)]
    if refine:  # Σ αᵢ is piecewise linear in C, so two exact solves give the right C
        C, nearby = data.C[0], data.C[0] * (1 + 1e-6)
        first, second = polished_at(C), polished_at(nearby)
        surplus = first[1].alpha.sum() - nu * N * C
        slope = (second[1].alpha.sum() - nu * N * nearby - surplus) / (nearby - C)
        solutions.insert(0, recorded(*first))
        if abs(surplus) < abs(slope) * C / 2:
            solutions.insert(0, recorded(*polished_at(C - surplus / slope)))
    return min(solutions, key=lambda solution: max(solution.error, active_set.EXACT))


def _smooth(
    formulation: Formulation, solved: Formulation, data: TrainingSet, point: Point, refine: bool
) -> Solution:
    loss = SmoothLoss(formulation.name, option(formulation, "lam"), option(formulation, "M"))
    endless = (
        loss.name == "logistic"
        and loss.lam == 0
        and (data.y * point.f).max() > 3  # running off to infinity would have gone further
        and diagnosis.separability(data.X, data.y, strict=False)
    )
    if refine and not endless:
        point = loss.polished(data, point)
    assert isinstance(solved, problems.Primal)
    assert solved.loss is not None
    solved.loss.variables()[0].value = point.f
    none = np.zeros(len(data.y), dtype=bool)
    solution = snapshot(
        data,
        point,
        none,
        none,
        objective=float(solved.loss.value.sum()) + loss.lam / 2 * data.squared_norm(point),
        gap=None,
        kkt={"gradient": loss.gradient_size(data, point)},
    )
    if endless:
        note = (
            "The logistic loss has no minimiser: a hyperplane separates the classes, wholly or in "
            "part, so the loss falls for ever as ‖β‖ grows, and this β is arbitrary. Set lam > 0."
        )
        return replace(solution, status="no_minimiser", note=note)
    return solution


def _general(
    formulation: Formulation, solved: Formulation, data: TrainingSet, point: Point, run: Run
) -> Solution:
    kkt = residuals.conic_residuals(run)
    solution = _uncertified(
        data, point, solved, kkt or {"primal_feasibility": residuals.violation(solved.problem)}
    )
    if kkt is None:
        note = (
            f"Only feasibility can be checked when {run.solver} solves a problem of this kind. "
            "Use CLARABEL, SCS or ECOS for a certificate."
        )
        return replace(solution, status="unverified", note=note)
    return solution


def _uncertified(
    data: TrainingSet, point: Point, solved: Formulation, kkt: dict[str, float]
) -> Solution:
    excess = data.y * point.f - 1
    if builder_of(solved) in (*_SMOOTH, problems.misclassification):
        free = bounded = np.zeros(len(excess), dtype=bool)
    elif point.alpha is None:
        free, bounded = np.abs(excess) <= 1e-6, excess < -1e-6
    else:
        free, bounded = certificate.partition(data, point)
        bounded = bounded | (free & (excess < -1e-6))  # the record may not state its C
        free = free & ~bounded
    objective = float(solved.problem.value)
    return snapshot(data, point, free, bounded, objective=objective, gap=None, kkt=kkt)


def _mixed_integer(
    formulation: Formulation, solved: Formulation, data: TrainingSet, point: Point, run: Run
) -> Solution:
    info = run.raw["info"]
    if info.primal_solution_status != 2:  # HiGHS's code for "feasible"
        raise SolveError("HIGHS found no classifier in the time allowed. Raise time_limit.")
    if builder_of(formulation) is not problems.misclassification:
        kkt = {"primal_feasibility": residuals.violation(solved.problem), "bound": info.mip_gap}
        return _uncertified(data, point, solved, kkt)

    errors = int((data.y * point.f <= 0).sum())
    least = int(np.ceil(max(info.mip_dual_bound, 0) - 1e-6))
    bound, _ = big_m.big_m(data.X, option(formulation, "bound"))
    low, high = f"{bound.min():.3g}", f"{bound.max():.3g}"
    scope = f"with every |βⱼ| ≤ {high}" + ("" if low == high else f" (the tightest: {low})")
    kkt = {"errors_above_bound": float(max(errors - least, 0))}
    solution = replace(_uncertified(data, point, solved, kkt), objective=float(errors))
    if errors == least:
        return replace(solution, note=f"{errors} errors, proved the fewest {scope}.")
    if run.status == "user_limit":
        note = (
            f"{errors} errors, not proved optimal: time ran out with at least {least} needed "
            f"{scope}. Raise time_limit, or use fewer rows."
        )
        return replace(solution, status="time_limit", note=note)
    claimed = round(solved.problem.value)
    remedy = "Raise" if errors < claimed else "Lower"
    note = (
        f"{errors} errors on recounting, not proved optimal: the solver counted {claimed} "
        f"{scope}. {remedy} the bound."
    )
    return replace(solution, kkt={"recount": float(abs(errors - claimed) or 1)}, note=note)
