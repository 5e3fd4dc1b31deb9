"""`cvxsvm compare`."""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike
from typer import Argument, Option

from .. import plot as draw
from .._base import ROUNDING, Vector, checks
from .._phrases import counted, shortened
from .._progress import tracked
from ..builders import BuilderDescription, find_builder
from ..duality import derive
from ..named_kernels import parameters_of
from ..plot.by_task import draw_model
from ..solving.accept import OPTIMAL_ERROR
from ..solving.solution import Solution
from ..solving.solvers import installed_name
from ..solving.structures import verified_svm
from ..studies import libsvm
from ..studies.agreement import agreement
from ..studies.primal_dual import SolverRow, Study
from . import inputs, options, terminal
from .builders import bound_to_data, chosen_builder
from .solve import point_records, point_table
from .terminal import number, say

_COLUMNS = "{:<{wide}}  {:<8}  {:<13}  {:>15}  {:>7}  {:>7}  {:>7}  {:>6}  {:>7}"
_HEADINGS = "formulation", "solver", "status", "objective", "gap", "Δβ", "Δβ₀", "SVs", "seconds"
_LONGEST_NAME = 18
_LONGEST_BETA = 6  # entries that are worth printing


def command(
    data: Annotated[Path | None, Argument(help="A table or a LIBSVM file.")] = None,
    *,
    formulation: Annotated[
        str | None,
        Option(metavar="NAME", help="See `cvxsvm show`; or FILE.py:FUNCTION. Its dual is derived."),
    ] = None,
    dual: Annotated[
        str | None,
        Option(metavar="NAME", help="Your own dual, as FILE.py:FUNCTION, to use instead."),
    ] = None,
    task: options.TaskName = None,
    model: options.KernelOptions,
    lam: options.Lam = None,
    nu: options.Nu = None,
    epsilon: options.Epsilon = None,
    solver: options.Solvers = None,
    points: Annotated[bool, Option("--points", help="List each point's multipliers.")] = False,
    time_limit: Annotated[
        float, Option(metavar="SECONDS", parser=options.number, help="For each solve.")
    ] = 5,
    plot: options.Plot = None,
    json: options.Json = False,
    file: options.TwoClassOptions,
) -> None:
    """Compare primal and dual on SCS, OSQP and ECOS.

    Solves the soft margin, the hinge form and the dual, or any --formulation and its dual, and
    measures each solver's own answer against a certified optimum. The kernel is linear by default.
    With no DATA, it uses scikit-learn's breast cancer data, or its diabetes data for regression.
    """
    options.check_plot(plot, data)
    checks.check_positive("--time-limit", time_limit)
    solvers = [installed_name(name) for name in solver] if solver else ["SCS", "OSQP", "ECOS"]
    kernel = model.kernel or "linear"
    given = model.given() | options.those_given(lam=lam, nu=nu, epsilon=epsilon)
    primal, task_name = chosen_builder(formulation, task, with_kernel=kernel != "linear")
    training = inputs.training_set(data, file, task_name)
    say(training.description, aside=json)
    inputs.hint_at_scaling(training.X, file.scale, kernel)

    if formulation or dual or task_name != "classification":
        study = _study_of_a_pair(primal, dual, kernel, given, training, json)
    else:
        study = _study_of_the_svm(kernel, given, training, json)
    costs = _costs_for_the_points(study) if points else None

    coming = study.rows(solvers, time_limit)
    total = len(study.forms) * len(solvers)
    rows = list(tracked("Comparing", coming, total)) if json else _print_table(study, coming)
    peer = libsvm.reference(study) if study.svm else None
    agree, verdict = agreement(study, rows)

    if json:
        content = _as_json(study.optimum, [*rows, peer] if peer else rows)
        content |= {"classes": training.classes, "agree": agree, "verdict": verdict}
        if costs is not None:
            records = point_records(study.optimum, training, C=costs)
            content["points"] = [point for point in records if point["kind"] != "zero"]
        terminal.print_json(content)
    else:
        _print_optimum(study.optimum, peer)
        if costs is not None:
            point_table(study.optimum, training, C=costs)
            say()
        say(verdict, wrap=True)
    if plot:
        _draw(plot, study, training, scaled=file.scale != "none")
        say(f"Drew {plot}.", aside=json)


def _study_of_the_svm(
    kernel_name: str, given: dict[str, Any], training: inputs.CommandData, aside: bool
) -> Study:
    C, indefinite = given.pop("C", 1.0), given.pop("indefinite", "raise")
    subject = f"the SVM with the {kernel_name} kernel"
    options.refuse_unused(given, parameters_of(kernel_name), subject)
    kernel = training.kernel(kernel_name, **given)
    say(_setting(training, f"{kernel_name} kernel", {"C": C} | vars(kernel)), aside=aside)
    return Study.of_the_svm(training.X, training.y, kernel, C, indefinite)


def _study_of_a_pair(
    primal: BuilderDescription,
    dual_name: str | None,
    kernel: str,
    given: dict[str, Any],
    training: inputs.CommandData,
    aside: bool,
) -> Study:
    build = bound_to_data(primal, kernel, given, training)
    numbers = {name: given.get(name, default) for name, default in primal.numeric_options.items()}
    say(_setting(training, primal.name, numbers | given), aside=aside)
    if dual_name is None:
        forms = {primal.name: build, "derived dual": lambda: derive(build()).formulation}
        return Study.of_a_pair(forms)
    # The dual must have the primal's defaults, and not its own.
    dual = find_builder(dual_name)
    shared = {name: value for name, value in numbers.items() if name in dual.arguments}
    name = f"{dual.name} (dual)" if dual.name == primal.name else dual.name
    build_dual = bound_to_data(dual, kernel, shared | given, training)
    return Study.of_a_pair({primal.name: build, name: build_dual})


def _setting(training: inputs.CommandData, model: str, values: dict[str, Any]) -> str:
    setting = f"{model}, {terminal.settings(values)}" if values else model
    if training.classes:
        return f"The positive class is '{training.classes[1]}'; {setting}."
    return f"The task is {training.task}; {setting}."


def _costs_for_the_points(study: Study) -> Vector:
    """Each row's C, from which --points gets μ = C − α."""
    if study.svm:
        return study.svm.C
    primal, *_ = study.forms.values()
    if (svm := verified_svm(primal())) is None:
        raise ValueError(
            "--points lists the SVM classifier's α, μ and ξ. For this problem, use `cvxsvm solve`."
        )
    return svm.data.C


def _as_json(optimum: Solution, rows: list[SolverRow]) -> dict[str, Any]:
    keys = "status", "objective", "gap", "beta", "beta0", "beta0_interval", "margin"
    summary = {key: getattr(optimum, key) for key in keys}
    summary["support_vectors"] = len(optimum.support)
    return {"rows": [asdict(row) for row in rows], "optimum": summary, "task": optimum.task}


def _print_table(study: Study, coming: Iterable[SolverRow]) -> list[SolverRow]:
    """Print each row as soon as it is known, and return them all."""
    wide = max(len(shortened(name, _LONGEST_NAME)) for name in [_HEADINGS[0], *study.forms])
    heading = _COLUMNS.format(*_HEADINGS, wide=wide)
    for line in "", heading, "─" * len(heading):
        say(line)
    rows = []
    for row in coming:
        labels = shortened(row.formulation, _LONGEST_NAME), row.solver, row.status
        errors = (number(v, ".1e") for v in (row.gap, row.beta_distance, row.beta0_distance))
        counts = number(row.support_vectors, ","), number(row.seconds, ".4f")
        objective = number(row.objective, "#.10g")
        say(_COLUMNS.format(*labels, objective, *errors, *counts, wide=wide).rstrip())
        rows.append(row)
    say()
    say(
        "Each row is a solver's own answer. Its gap is our bound on the relative error of its "
        f"objective, and it is optimal if that is at most {OPTIMAL_ERROR:g}. Δβ (relative) and Δβ₀ "
        "are its distances from the optimum below. SVs counts its support vectors, if it has any.",
        wrap=True,
    )
    unanswered = (row for row in rows if row.agrees is None)
    for reason in dict.fromkeys(note for row in unanswered for note in row.notes):
        say(reason, wrap=True)
    return rows


def _print_optimum(best: Solution, peer: SolverRow | None) -> None:
    say()
    title = "Certified optimum" if best.status == "optimal" else "Best answer, not certified"
    say(f"{title}: {best.objective:.10g}, with gap {best.error:.1e}.")
    if best.beta is not None and len(best.beta) <= _LONGEST_BETA:
        say(f"β = ({', '.join(f'{b:.6g}' for b in _without_rounding(best.beta, best.beta))})")
    if best.scores is not None:
        parts = [f"β₀ = {_without_rounding(best.beta0, best.scores):.6g}"]
        if best.task == "classification":
            parts.append(f"margin {best.margin:.6g}" if np.isfinite(best.margin) else "β = 0")
        if len(best.support):
            support = counted(len(best.support), "support vector")
            parts.append(f"{support} ({len(best.free_support)} free)")
        say(", ".join(parts) + ".")
    if peer and peer.gap is not None:
        say(
            "For comparison, scikit-learn's LIBSVM stops at its default tolerance of 1e-3, with "
            f"objective {peer.objective:.10g} and gap {peer.gap:.1e}, "
            f"after {peer.seconds:.4f} seconds.",
            wrap=True,
        )
    say()


def _draw(path: Path, study: Study, training: inputs.CommandData, scaled: bool) -> None:
    primal, dual = study.certified_pair
    both_have_alpha = primal.alpha is not None and dual.alpha is not None
    with draw.picture(path, (13 if both_have_alpha else 8, 6.4)) as figure:
        left, *right = figure.subplots(1, 2 if both_have_alpha else 1, squeeze=False)[0]
        draw_model(
            dual if study.svm else primal,  # with a kernel, only the dual can be evaluated anywhere
            training.X,
            training.labels,
            feature_names=training.names,
            target_name=training.target,
            scaled=scaled,
            ax=left,
        )
        left.set_title(f"primal {primal.objective:.8g}, dual {dual.objective:.8g}")
        for ax in right:
            draw.primal_vs_dual(primal, dual, ax=ax)


def _without_rounding(values: ArrayLike, peers: ArrayLike) -> Vector:
    """Print as 0 what is only rounding beside the largest of its peers."""
    return np.where(np.abs(values) < ROUNDING * np.abs(peers).max(), 0.0, values)
