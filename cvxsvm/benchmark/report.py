"""report.md, computed from the rows alone."""

import re
from pathlib import Path

import pandas as pd

from .._files import atomically
from . import charts, plan, statistics, store, tables
from .trial import SWEPT_C


def write(out: Path) -> None:
    rows, sweep = store.load(out), store.load(out, sweep=True)
    tols = sorted(set(rows.tol))
    middle = tols[(len(tols) - 1) // 2] if tols else 0.0
    growing = rows[rows.family.isin(plan.SCALING) & (rows.tol == middle)]
    shift, accuracy = tables.duration(statistics.SHIFT), tables.heading(middle)
    parts = [
        "# Solver benchmark",
        "A run is solved if cvxsvm's certificate, computed from the solver's unpolished answer, "
        "is within the accuracy. Each solver's tolerance starts at 1e-3 and is tightened tenfold "
        "until it is. Times are the solver's alone, as the median of cold solves. A mean is a "
        f"geometric mean shifted by {shift}, in which a failure is charged the time limit.",
        _section(
            "Recommendation",
            "The solver that solves the most problems and, among those, has the lowest mean time.",
            tables.recommendations(rows),
        ),
        _section(
            "Which form of the linear SVM",
            "The soft margin, the hinge form and the dual have the same answer. This is the "
            "quickest way to it.",
            tables.best_forms(rows),
        ),
        _section("Success rates", "Of the problems that the solver takes.", tables.success(rows)),
        _section("Outcomes", "Rows by status, over all accuracies.", tables.outcomes(rows)),
        _section(
            "Shifted geometric means",
            "Over the problems that every solver takes.",
            tables.mean_times(rows),
            ("Performance profiles", "profiles.png"),
        ),
        _section("By formulation", "Mean time, and problems solved.", tables.by_formulation(rows)),
        _section(
            "Time against N",
            f"The fitted p in time = c·Nᵖ, at accuracy {accuracy}, where three sizes were solved.",
            tables.exponents(growing),
            ("Time against N", "scaling.png"),
        ),
        _section(
            "Accuracy against time, and where the time goes",
            "Medians over the solved rows. The spread is the range of the repeats over their "
            "median, and the peak is memory beyond the idle worker's. For ECOS, CVXPY factors a "
            "Gram matrix while it compiles. The picture has a point for every row with an answer.",
            tables.costs(rows),
            ("Accuracy against time", "accuracy.png"),
        ),
        _section(
            "A sweep over C (not cold, and not counted above)",
            f"{len(SWEPT_C)} values of C over two decades, each to accuracy {accuracy}: rebuilt "
            "every time, with a CVXPY Parameter, and with a Parameter and warm starts. Each cell "
            "is the total for building and compiling + the solver's, and its iterations.",
            tables.sweeps(sweep),
        ),
        "## This run",
        *(
            f"{part.capitalize()}: "
            + ", ".join(_escaped(f"{name} {value}") for name, value in rows.attrs[part].items())
            for part in ("machine", "versions", "settings")
        ),
        "`results.csv` has the options that each solver was given.",
    ]
    text = "\n\n".join(filter(None, parts)) + "\n"
    for name, chart, shown in [
        ("profiles.png", charts.profiles, rows),
        ("scaling.png", charts.scaling, growing),
        ("accuracy.png", charts.accuracy, rows),
    ]:
        if f"]({name})" in text:
            chart(shown, out / name)
    with atomically(out / "report.md") as temporary:
        temporary.write_text(text, "utf-8")


def _section(
    title: str, text: str, table: pd.DataFrame, image: tuple[str, str] | None = None
) -> str:
    if table.empty:
        return ""
    lines = [table.columns, ["---"] * table.shape[1], *table.to_numpy()]
    body = "\n".join(f"| {' | '.join(map(_escaped, line))} |" for line in lines)
    return f"## {title}\n\n{text}\n\n{body}" + ("\n\n![{}]({})".format(*image) if image else "")


def _escaped(text: str) -> str:
    """Users' names stay text in Markdown."""
    return re.sub(r"([\\`*<>|\[\]$&~]|(?<![^\W_])_|_(?![^\W_]))", r"\\\1", text)
