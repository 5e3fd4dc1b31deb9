"""Polish a solver's answer, and give it the certificate that fits what the problem states."""

from dataclasses import replace

import numpy as np

from .._base import Formulation, gram
from ..problems import Dual
from ..proofs import general, smooth
from ..statement import Kind, Statement
from ..statement.form import Pair
from ..statement.losses import Logistic
from ..statement.statement import Reading
from ..svm import active_set, certificate
from ..svm.data import Point, TrainingSet
from . import diagnosis
from .errors import SolveError
from .integers import error_count, integer_defects
from .run import Run
from .solution import Side, Solution, certified, snapshot, with_note

ARBITRARY = (
    "The classes are separable and nothing penalises β, so every hyperplane with a wide enough "
    "margin has zero loss, and this one is arbitrary. Set lam (--lam) above 0, or use hard_margin."
)
_NO_MINIMISER = (
    "The logistic loss has no minimiser: a hyperplane separates the classes, wholly or in part, so "
    "the loss falls for ever as ‖β‖ grows, and this β is arbitrary. Set lam (--lam) above 0."
)
_FAR = 0.1  # a solver this far from the optimum has not computed it, and the Solution says so
_NUDGE = 1e-6  # the relative change in C over which Σ αᵢ is taken to be linear


def judged(record: Formulation, statement: Statement, run: Run, polish: bool) -> Solution:
    form, reply = run.compiled.form, run.reply
    assert reply.x is not None
    pair = form.pair(reply.x, np.full(len(form.b), np.nan) if reply.z is None else reply.z)
    if reply.s is not None:
        pair.s[form.linear_rows :] = reply.s[form.linear_rows :]

    if statement.kind is Kind.OTHER or (
        reply.z is None and statement.kind in (Kind.SOFT_MARGIN, Kind.NU)
    ):
        found = _any_problem(statement, run, pair, polish)
    else:
        reading = statement.read(run.compiled.carried_over(pair))
        if reading.reason:
            raise SolveError(f"{run.solver}'s answer leaves the classes no margin.")
        if statement.kind is Kind.SOFT_MARGIN:
            found = _soft_margin(statement, reading, isinstance(record, Dual), polish)
        elif statement.kind is Kind.NU:
            found = _nu(statement, reading, polish)
        elif statement.kind is Kind.SMOOTH_LOSS:
            found = _smooth_loss(statement, reading, polish)
        else:
            found = error_count(statement, _point(statement.data, reading), reply, polish)
    if np.isnan(found.error):
        raise SolveError(f"{run.solver} gave no usable answer.")

    if (
        statement.unpenalised
        and found.status != "no_minimiser"
        and _costs_nothing(statement, found)
    ):
        found = with_note(found, ARBITRARY)
    if clipped := gram.clipped_eigenvalues(statement.data.projector):
        note = f"The kernel was clipped: {clipped} of its eigenvalues were negative, and are 0."
        found = with_note(replace(found, _clipped=note), note)
    return replace(
        found,
        solver=run.solver,
        solver_status=reply.status,
        iterations=reply.iterations,
        _side=_side(record, statement, found),
    )._on_raw_rows(record)


def _point(data: TrainingSet, reading: Reading) -> Point:
    alpha = np.zeros(len(data.y)) if reading.alpha is None else reading.alpha
    point = data.point(alpha, 0.0, reading.beta)
    assert reading.beta0 is not None
    b = reading.beta0 - data.beta0(point)
    return replace(point, b=b, f=point.f + b)


def _soft_margin(statement: Statement, reading: Reading, dual: bool, polish: bool) -> Solution:
    data = statement.data
    if dual:  # β is then no variable of its own, and is best summed on the centred features
        assert reading.alpha is not None
        reading = replace(reading, beta=None, alpha=np.maximum(reading.alpha, 0))
    point = _point(data, reading)
    found = certified(data, active_set.polished(data, point) if polish else point)
    assert found._bounds is not None
    value = found._bounds.dual if dual else found._bounds.primal
    return replace(found, objective=statement.objective(value))


def _nu(statement: Statement, reading: Reading, polish: bool) -> Solution:
    """The ν-SVM is the soft margin at the C where Σ αᵢ = νNC."""
    assert reading.C is not None
    assert reading.alpha is not None
    data, C, N = statement.data, reading.C[0], len(reading.C)
    start = _point(data, replace(reading, beta=None, alpha=np.maximum(reading.alpha, 0)))

    def at(other: float, polish: bool) -> tuple[Solution, float]:
        """The answer at another C, and by how much its Σ αᵢ exceeds νNC."""
        rows = TrainingSet(data.X, data.y, np.full(N, other), data.kernel, data.gram)
        point = rows.point(start.alpha * other / C, start.b)
        point = active_set.polished(rows, point) if polish else point
        found = certified(rows, point, total=statement.nu * N * other)
        assert found._bounds is not None
        # Its objective is ½‖β‖², far smaller than the soft margin's when the margin is noise.
        size = rows.squared_norm(point) / 2
        gap = abs(found._bounds.primal - found._bounds.dual) / size if size > 0 else np.inf
        found = replace(found, objective=statement.objective(size / (N * other) ** 2), gap=gap)
        return found, point.alpha.sum() - statement.nu * N * other

    answers = [at(C, False)[0]]
    if polish:  # Σ αᵢ is piecewise linear in C, so two exact solves give the right C
        (found, surplus), (_, nearby) = at(C, True), at(C * (1 + _NUDGE), True)
        slope = (nearby - surplus) / (C * _NUDGE)
        answers.insert(0, found)
        if abs(surplus) < abs(slope) * C / 2:
            answers.insert(0, at(C - surplus / slope, True)[0])
    return min(answers, key=lambda found: max(found.error, active_set.EXACT))


def _smooth_loss(statement: Statement, reading: Reading, polish: bool) -> Solution:
    data, loss = statement.data, statement.loss
    assert loss is not None
    objective, own = smooth.Objective.of(loss, data), smooth.coefficients(_point(data, reading))
    endless = (
        isinstance(loss.shape, Logistic)
        and not loss.lam
        and diagnosis.runs_off(data, objective.signed @ own)
    )
    best, bound = (own, 0.0) if endless else smooth.minimised(objective, own)
    theta = best if polish else own
    found = snapshot(
        data,
        data.point(np.zeros(len(data.y)), theta[-1], theta[:-1]),
        alpha=None,
        objective=statement.objective(objective.value(theta)),
        kkt=objective.defects(theta, objective.value(theta) if endless else bound),
    )
    if endless:
        return replace(found, status="no_minimiser", note=_NO_MINIMISER)
    if polish and found.error < _FAR < objective.defects(own, bound)["bound"]:
        return with_note(found, "The solver stopped far from it, and Newton's method did the rest.")
    return found


def _any_problem(statement: Statement, run: Run, pair: Pair, polish: bool) -> Solution:
    compiled, form, status, note = run.compiled, run.compiled.form, "inaccurate", ""
    if run.reply.integer_bound is not None:
        kkt, status, note = integer_defects(form, pair, run.reply)
    elif run.reply.z is None:
        violation = max(
            (np.max(each.violation()) for each in compiled.problem.constraints), default=0
        )
        kkt, status = {"primal_feasibility": float(violation)}, "unverified"
        note = (
            f"Only feasibility can be checked when {run.solver} solves a problem of this kind. "
            "Use CLARABEL, SCS, ECOS or HIGHS for a certificate."
        )
    else:
        quadratic, carried, exact = compiled.quadratic, compiled.carried_over(pair), None
        witness = None if polish and quadratic.form.is_qp else general.witness(form, pair)
        if witness is None and quadratic.form.is_qp:
            exact = general.exact_answer(quadratic.form, carried)
        if exact and polish:
            quadratic.assign(carried := exact[0])
        if exact:
            kkt = general.defects(quadratic.form, carried, exact[1])
        else:
            kkt = general.defects(form, pair, witness or general.witness(form, pair))
        return _recorded(statement, carried, compiled.problem.value, kkt)
    found = _recorded(statement, compiled.carried_over(pair), compiled.problem.value, kkt)
    return replace(found, status=status, note=f"{note} {found.note}".strip())


def _recorded(statement: Statement, pair: Pair, value: float, kkt: dict[str, float]) -> Solution:
    data, reading = statement.data, statement.read(pair)
    point = None if reading.reason else _point(data, reading)
    free = bounded = None
    if reading.alpha is not None:
        if reading.C is not None:
            data = TrainingSet(data.X, data.y, reading.C, data.kernel, data.gram, data.projector)
        f = (
            point.f
            if point and reading.excess is None
            else data.y * (1 + (0 if reading.excess is None else reading.excess))
        )
        free, bounded = certificate.partition(data, Point(reading.alpha, None, 0.0, f))
    alpha = None if reading.alpha is None else np.maximum(reading.alpha, 0)
    return snapshot(
        data,
        point,
        free,
        bounded,
        alpha=alpha,
        objective=float(value),
        kkt=kkt,
        note=reading.reason,
    )


def _costs_nothing(statement: Statement, found: Solution) -> bool:
    one_sided = statement.loss is None or statement.loss.shape.low == 0
    return one_sided and found.scores is not None and (found.y * found.scores).min() > 0.5


def _side(record: Formulation, statement: Statement, found: Solution) -> Side:
    scale, dual = statement.scale, isinstance(record, Dual)
    on_the_slides = scale.on_the_slides(found.objective)
    if statement.kind is Kind.NU and found._bounds:
        on_the_slides = found._bounds.dual
    return Side(dual, (-1 if dual else 1) * scale.sense * found.objective, on_the_slides)
