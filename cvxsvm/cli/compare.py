from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from typer import Argument, Option

from .. import plot as draw
from .._phrases import counted, shortened
from ..estimators.named_kernels import named_kernel, parameters_of
from ..plot.saving import picture
from ..plot.style import name_axes
from ..solving.solution import Solution
from ..solving.solvers import installed_name
from ..studies.primal_dual import CERTIFIED, Row, Study, verdict
from . import inputs, options, terminal
from .terminal import number, say


def command(
    data: Annotated[Path | None, Argument(help="A table or a LIBSVM file.")] = None,
    *,
    model: options.KernelOptions,
    solver: options.Solvers = None,
    points: Annotated[bool, Option("--points", help="List each support vector.")] = False,
    time_limit: Annotated[
        float, Option(metavar="SECONDS", min=0.001, help="For each solve but ECOS's.")
    ] = 5,
    plot: options.Plot = None,
    json: options.Json = False,
    file: options.TwoClassOptions,
) -> None:
    """Compare primal and dual on SCS, OSQP and ECOS.

    Solves the soft margin, the hinge form and the dual, and measures each solver's own answer
    against a certified optimum. The kernel is linear by default. With no DATA, it uses
    scikit-learn's breast cancer data.
    """
    options.check_plot(plot, data)
    names = [installed_name(name) for name in solver] if solver else ["SCS", "OSQP", "ECOS"]
    name, shape = model.kernel or "linear", model.given()
    C, indefinite = shape.pop("C", 1.0), shape.pop("indefinite", "raise")
    options.refuse_unused(shape, parameters_of(name), f"the {name} kernel")
    two = inputs.two_classes(data, file)
    kernel = named_kernel(name, two.X, **shape)
    say(two.description, aside=json)
    inputs.hint_at_scaling(two.X, file.scale, name)
    settings = terminal.settings({"C": C} | vars(kernel))
    say(f"The positive class is '{two.classes[1]}'; {name} kernel, {settings}.", aside=json)

    study = Study(two.X, two.y, kernel, C, indefinite)
    rows, peer, best = study.rows(names, time_limit), study.libsvm(), study.optimum
    support = _support_vectors(best, two) if points else None
    if json:
        summary = "status", "objective", "gap", "beta", "beta0", "beta0_interval", "margin"
        terminal.print_json(
            {
                "rows": [asdict(row) for row in [*rows, peer]],
                "optimum": {key: getattr(best, key) for key in summary}
                | {"support_vectors": len(best.support)},
                "classes": two.classes,
                "agree": best.status == "optimal" and {r.agrees for r in rows} - {None} == {True},
                "verdict": verdict(rows, best),
            }
            | ({"points": support} if points else {})
        )
    else:
        _print(rows, peer, best, support)
    if plot:
        primal, dual = study.pair()
        with picture(plot, (13, 6.4)) as figure:
            left, right = figure.subplots(1, 2)
            draw.boundary(dual, two.X, two.labels, ax=left)
            name_axes(left, two.names, scaled=file.scale != "none")
            left.set_title(f"primal {primal.objective:.8g}, dual {dual.objective:.8g}")
            draw.primal_vs_dual(primal, dual, ax=right)
        say(f"Drew {plot}.", aside=json)


def _support_vectors(best: Solution, two: inputs.TwoClasses) -> list[dict[str, Any]]:
    labels, alpha, slack = two.labels, np.asarray(best.alpha), best.slack
    return [
        {
            "row": two.rows[row],
            "label": labels[row],
            "kind": "free" if row in best.free_support else "bounded",
            "alpha": alpha[row],
            "slack": slack[row],
            "margin": best.y[row] * best.scores[row],
        }
        for row in best.support
    ]


def _print(rows: list[Row], peer: Row, best: Solution, support: list[Any] | None) -> None:
    terminal.table(
        ["formulation", "solver", "status", "objective", "gap", "Δβ", "Δβ₀", "SVs", "seconds"],
        [
            [
                *(row.formulation, row.solver, row.status, number(row.objective, "#.10g")),
                *(number(v, ".1e") for v in (row.gap, row.beta_distance, row.beta0_distance)),
                *(number(row.support_vectors, ","), number(row.seconds, ".4f")),
            ]
            for row in [*rows, peer]
        ],
        left=3,
    )
    say(f"Each row is a solver's own answer, and is optimal if its gap is under {CERTIFIED:g}.")
    say("Δβ (relative) and Δβ₀ are distances from the optimum below.")
    say()
    title = "Certified optimum" if best.status == "optimal" else "Best answer, not certified"
    say(f"{title}: {best.objective:.10g}, with gap {best.error:.1e}.")
    if best.beta is not None and len(best.beta) <= 6:
        say(f"β = ({', '.join(f'{b:.6g}' for b in _denoised(best.beta, best.beta))})")
    say(
        f"β₀ = {_denoised(best.beta0, 1):.6g}, margin {best.margin:.6g}, "
        f"{counted(len(best.support), 'support vector')} ({len(best.free_support)} free)."
    )
    if support is None:
        say()
    else:
        terminal.table(
            ["row", "label", "kind", "α", "ξ", "y·f(x)"],
            [
                [
                    *(shortened(str(p[key]), 24) for key in ("row", "label", "kind")),
                    *(f"{p['alpha']:.6g}", f"{p['slack']:.6f}", f"{p['margin']:.6f}"),
                ]
                for p in support
            ],
            left=3,
        )
    say(verdict(rows, best), wrap=True)


def _denoised(values: Any, scale: Any) -> Any:
    return np.where(np.abs(values) < 1e-12 * np.abs(scale).max(), 0.0, values)
