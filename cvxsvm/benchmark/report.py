"""The report, computed from the rows alone: in Markdown, and in LaTeX with a file a table."""

import functools
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from .._files import atomically
from . import charts, documents, families, settings, statistics, store, tables
from .documents import Section
from .ladder import SLOW
from .trial import SWEPT_C

_TITLE = "Solver benchmark"
_METHOD = (
    "A run is solved if cvxsvm's certificate, computed from the solver's own answer, is within the "
    "accuracy. OSQP's own polish is on, and cvxsvm's is off. Each solver's tolerance starts at "
    "1e-3, and is tightened tenfold until the run is solved. "
    "Times are the solver's alone, as the median of cold solves, repeated in turn with the "
    f"other solvers' (once less if they take over {SLOW} s). A mean time is a geometric mean "
    f"shifted by {tables.duration(statistics.SHIFT)}, in which a failure is charged the time "
    "limit. In brackets is the same mean of the fastest and of the slowest repeats, each taken at "
    f"least {statistics.LEAST_SPREAD - 1:.0%} from its median. Iterations (it.) are the geometric "
    "mean over the solved problems, and do not depend on the machine's speed."
)


def write(out: Path) -> None:
    rows, sweep = store.load(out), store.load(out, sweep=True)
    tols = sorted(set(rows.tol) or set(sweep.tol))
    middle = tols[(len(tols) - 1) // 2] if tols else 0.0
    growing = rows[rows.family.isin(families.SCALING) & (rows.tol == middle)]
    growing = growing[growing.groupby("formulation")["size"].transform("nunique") > 1]
    drawings: dict[str, Callable[[Path], None]] = {
        "profiles": functools.partial(charts.profiles, rows),
        "scaling": functools.partial(charts.scaling, growing, "seconds"),
        "iterations": functools.partial(charts.scaling, growing, "iterations"),
        "accuracy": functools.partial(charts.accuracy, rows),
    }
    sections = _sections(rows, growing, sweep, tables.heading(middle))
    for number, each in enumerate(settings.sweeps_in(rows), 1):
        name, title = f"setting-{number}", f"{each.solver} against {each.option}"
        drawings[name] = functools.partial(charts.setting, each)
        text = (
            "The chart's iterations are over the problems solved at every value that solved any. "
            "Lines coincide where one answer met several accuracies."
        )
        sections.insert(number, Section(name, title, text, tables.by_setting(each), (name,)))
    sections = [section for section in sections if not section.table.empty]

    (out / "tables").mkdir(exist_ok=True)
    for section in sections:
        _write(out / "tables" / f"{section.name}.tex", documents.tabular(section.table))
        for name in section.charts:
            drawings[name](out / name)
    _write(out / "report.tex", documents.latex(_TITLE, _METHOD, sections))
    parts = [f"# {_TITLE}", _METHOD, *map(documents.markdown, sections), *_failures(rows, sweep)]
    _write(out / "report.md", "\n\n".join(parts) + "\n")


def _sections(
    rows: pd.DataFrame, growing: pd.DataFrame, sweep: pd.DataFrame, accuracy: str
) -> list[Section]:
    facts = [
        (part, str(name), str(value))
        for part in ("machine", "versions", "settings")
        for name, value in rows.attrs[part].items()
    ]
    return [
        Section(
            "recommendation",
            "Recommendation",
            "The solver that solves the most problems and, among those, has the lowest mean time. "
            "Where intervals meet, it is too close to call, and the lowest mean is named first.",
            tables.recommendations(rows),
        ),
        Section(
            "forms",
            "Which form of the linear SVM",
            "Of the formulations that state the linear soft margin, and so have the same answer, "
            "this is the quickest way to it.",
            tables.best_forms(rows),
        ),
        Section(
            "success",
            "Success rates",
            "Of the problems that the solver takes.",
            tables.success(rows),
        ),
        Section(
            "outcomes", "Outcomes", "Rows by status, over all accuracies.", tables.outcomes(rows)
        ),
        Section(
            "means",
            "Shifted geometric means",
            "Over the problems that every solver takes. The chart is a performance profile: the "
            "share of them that each solves within a given multiple of the best time.",
            tables.mean_times(rows),
            ("profiles",),
        ),
        Section(
            "formulations",
            "By formulation",
            "Mean time and iterations.",
            tables.by_formulation(rows),
        ),
        Section(
            "osqp-paper",
            "The family of the OSQP paper",
            "An SVM with no intercept, and 100 rows for each feature, 15% dense.",
            tables.by_features(rows[rows.family == families.OSQP_PAPER]),
        ),
        Section(
            "growth",
            "Time and iterations against N",
            f"The power of N that each grows by, at accuracy {accuracy}, where three sizes were "
            "solved. In the OSQP paper's family the features grow with N.",
            tables.exponents(growing),
            ("scaling", "iterations"),
        ),
        Section(
            "costs",
            "Accuracy against time, and where the time goes",
            "Medians over the solved rows. The spread is the range of the repeats over their "
            "median, and the peak is memory beyond the idle worker's. For ECOS, CVXPY factors a "
            "Gram matrix while it compiles. The picture has a point for every row with an answer.",
            tables.costs(rows),
            ("accuracy",),
        ),
        Section(
            "sweep",
            "A sweep over C (not cold, and not counted above)",
            f"{len(SWEPT_C)} values of C over two decades, each to accuracy {accuracy}: rebuilt "
            "every time, with a CVXPY Parameter, and with a Parameter and warm starts. Each cell "
            "is the total for building and compiling + the solver's, and its iterations.",
            tables.sweeps(sweep),
        ),
        Section(
            "run",
            "This run",
            "results.csv has the options that each solver was given.",
            pd.DataFrame(facts, columns=["part", "name", "value"]),
        ),
    ]


def _failures(*frames: pd.DataFrame) -> list[str]:
    """Indented as code, which no text inside it can end."""
    commands = [
        f"    # {row.solver} at {tables.heading(row.tol)}: {tables.spelled(row.status)}"
        + f", error {row.error:.1e}" * pd.notna(row.error)
        + f"\n    {row.reproduce}"
        for rows in frames
        for row in rows[rows.reproduce != ""].itertuples()
    ]
    text = "Each command runs one row again, from the folder that this run was started in."
    return ["## Failed rows", text, *commands] if commands else []


def _write(path: Path, text: str) -> None:
    with atomically(path) as temporary:
        temporary.write_text(text, "utf-8")
