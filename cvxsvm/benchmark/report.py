"""The report, computed from the stored rows alone: in Markdown, and in LaTeX."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from .._files import atomically
from ..report import Block, Figure, Heading, Paragraph, Table, as_latex_document, as_markdown
from ..report.latex import as_booktabs
from . import charts, comparison, families, statistics, store, tables
from .option_sweeps import option_sweeps_in
from .tolerance_sweep import SLOW_SECONDS
from .trial import SWEPT_C

_METHOD = (
    "A problem is solved if cvxsvm's certificate, computed from the solver's own answer, is within "
    "the accuracy. OSQP's own polish is on unless its name says otherwise, and cvxsvm's is off. "
    "Each solver's tolerance starts at 1e-3, and is tightened tenfold until the problem is solved. "
    "Times are the solver's alone, as the median of cold solves, repeated in turn with the other "
    f"solvers' (once less if they take over {SLOW_SECONDS} s). A mean time is a geometric mean "
    f"shifted by {tables.milliseconds(statistics.SHIFT_SECONDS)} ms, in which a failure is charged "
    "the time limit. Iterations are the geometric mean over the problems that the solver solved, "
    "so one that fails the hard problems shows fewer."
)
_RANGE = (
    "A size with one instance, such as real data, contributes the range of its timings. That range "
    f"is taken to reach at least a factor of {statistics.LEAST_RANGE_FACTOR} each way, or "
    f"{statistics.SINGLE_TIMING_RANGE_FACTOR} for a single timing."
)
_LATEX_PAGE = "a4paper,landscape,margin=15mm"


@dataclass(frozen=True)
class Chart:
    stem: str
    caption: str
    draw: Callable[[Path], None]


@dataclass(frozen=True)
class ReportSection:
    name: str  # of its table's file
    title: str
    text: str
    table: pd.DataFrame
    charts: Sequence[Chart] = ()


def write(out: Path, compared: pd.DataFrame | None = None, *, redraw: bool = True) -> None:
    """Write report.md, report.tex, each table and each chart. `compared` adds a comparison."""
    rows, sweep = store.load(out), store.load(out, sweep=True)
    sections = [
        *(() if compared is None else _comparison_sections(compared)),
        *_result_sections(rows),
        *_sweep_section(sweep),
        *_context_sections(rows, sweep),
    ]
    blocks: list[Block] = [Heading("Solver benchmark", 1), Paragraph(_METHOD)]
    blocks.append(Paragraph(f"The columns low and high are {meaning_of_intervals(rows)}. {_RANGE}"))
    (out / "tables").mkdir(exist_ok=True)
    for section in (section for section in sections if not section.table.empty):
        table = as_table(section.table)
        _write(out / "tables" / f"{section.name}.tex", as_booktabs(table))
        blocks += Heading(section.title), Paragraph(section.text), table
        for chart in section.charts:
            blocks.append(Figure(chart.stem, chart.caption))
            if redraw:
                chart.draw(out / chart.stem)
    _write(out / "report.tex", as_latex_document(blocks, page=_LATEX_PAGE))
    _write(out / "report.md", as_markdown(blocks) + _failed_rows(rows, sweep))


def meaning_of_intervals(rows: pd.DataFrame) -> str:
    if (
        len(rows)
        and rows.groupby([*store.DATA_SET, "formulation", "solver", "tol"]).size().max() > 1
    ):
        return "a 95% bootstrap interval, from resampling the instances of each size"
    return (
        "the range of the repeated timings, which covers timing noise only: each size has one "
        "problem, and --instances draws more"
    )


def as_table(frame: pd.DataFrame) -> Table:
    """Convert a DataFrame of text. Empty columns are left out, and numbers align to the right."""
    frame = frame.loc[:, (frame != "").any()]
    is_numeric = [
        pd.to_numeric(cells[cells != ""], errors="coerce").notna().all()
        for _, cells in frame.items()
    ]
    align = "".join("r" if numeric else "l" for numeric in is_numeric)
    return Table(list(frame.columns), frame.to_numpy().tolist(), align)


def _comparison_sections(compared: pd.DataFrame) -> Iterator[ReportSection]:
    text = " ".join(comparison.remarks(compared))
    yield ReportSection("comparison", "Against the earlier run", text, comparison.summary(compared))
    text = f"At most {comparison.MOST_CHANGES}, the largest first. comparison.csv has every row."
    yield ReportSection("changes", "The largest changes", text, comparison.changes(compared))


def _result_sections(rows: pd.DataFrame) -> Iterator[ReportSection]:
    """Yield the sections on cold solves, except those that would have nothing to compare."""
    tried = statistics.attempted(rows)
    has_rivals = tried.solver.nunique() > 1
    accuracies = ", ".join(map(tables.accuracy_text, rows.tol.unique()))
    if has_rivals:
        text = (
            "The solver that solves the most problems and, among those, has the lowest mean time. "
            "Another is too close to call unless the intervals for their differences show that it "
            "fails more often, or is slower. The best is named first, and the figures are its own."
        )
        yield ReportSection("recommendation", "Recommendation", text, tables.recommendations(rows))
    yield from _option_sections(rows)

    forms = tried[tried.formulation.map(rows.attrs["kinds"]) == "svm"]
    forms = forms[forms.groupby(store.DATA_SET).formulation.transform("nunique") > 1]
    text = (
        "Of the formulations that state the linear soft margin, the one with the least time in the "
        "solver. The time to build and compile it is not counted."
    )
    yield ReportSection("forms", "Which form of the linear SVM", text, tables.best_forms(forms))

    text = "Of the problems that the solver takes."
    yield ReportSection("success", "Success rates", text, tables.success(rows))
    text = (
        "Rows by status, over all accuracies. A solver's own claim of optimality refers to its own "
        "stopping rule, and not to the accuracy that was asked for."
    )
    yield ReportSection("outcomes", "Outcomes", text, tables.outcomes(rows))

    caption = (
        f"Performance profiles at accuracy {accuracies}: the share of problems that each solver "
        "solves within a given multiple of the best solver's time."
    )
    profiles = [Chart("profiles", caption, partial(charts.profiles, rows))] if has_rivals else []
    table = tables.performance(statistics.common(rows), [])
    text = "Over the problems that every solver takes."
    yield ReportSection("means", "Shifted geometric means", text, table, profiles)

    if tried.formulation.nunique() > 1:
        table = tables.performance(rows, ["formulation"])
        yield ReportSection("formulations", "By formulation", "Over all of its problems.", table)
    table = tables.performance(rows[rows.family == families.OSQP_PAPER], ["features"])
    text = "An SVM with no intercept, and 100 rows for each feature, 15% dense."
    yield ReportSection("osqp-paper", "The family of the OSQP paper", text, table)
    yield from _growth_section(tried)

    caption = (
        f"Certified error against time, when asked for accuracy {accuracies} (the grey lines). "
        "Each panel has one size of one family, and each point is the median of its instances. "
        "A solver has fewer points where one answer met several accuracies."
    )
    trade_off = Chart("accuracy", caption, partial(charts.work_precision, rows))
    text = (
        "Medians over the rows that each solver solved. A spread is the range of any repeats "
        "over their median, and the peak is memory beyond the idle worker's. For ECOS, CVXPY "
        "factors a Gram matrix while it compiles."
    )
    shown = [trade_off] if rows.tol.nunique() > 1 else []
    yield ReportSection("costs", "Where the time goes", text, tables.costs(rows), shown)


def _option_sections(rows: pd.DataFrame) -> Iterator[ReportSection]:
    for number, sweep in enumerate(option_sweeps_in(rows), 1):
        name, title = f"setting-{number}", f"{sweep.solver} against {sweep.option}"
        accuracies = ", ".join(map(tables.accuracy_text, sweep.rows.tol.unique()))
        caption = (
            f"{title}, at accuracy {accuracies}. Iterations are over the problems that were "
            "solved at every value that solved any."
        )
        chart = Chart(name, caption, partial(charts.option_sweep, sweep))
        text = "Over the problems that were attempted at every value."
        yield ReportSection(name, title, text, tables.option_sweep(sweep), [chart])


def _growth_section(tried: pd.DataFrame) -> Iterator[ReportSection]:
    if tried.empty:
        return
    tols = sorted(set(tried.tol))
    middle = tols[(len(tols) - 1) // 2]
    growing = tried[tried.family.isin(families.GROWING) & (tried.tol == middle)]
    sizes = growing.groupby("formulation")["size"].transform("nunique")
    growing, accuracy = growing[sizes >= tables.FEWEST_SIZES], tables.accuracy_text(middle)
    text = (
        f"The power of N that each grows by, at accuracy {accuracy}, over the sizes at which every "
        "instance was solved, up to the largest N shown. The interval takes one power to fit all "
        "those sizes. In the OSQP paper's family the features grow with N."
    )
    points = "Each point is the median of the instances, and its bar is their range."
    drawn = [
        Chart(
            stem,
            f"The solver's {measure} against N, to accuracy {accuracy}. {points}",
            partial(charts.scaling, growing, measure),
        )
        for stem, measure in [("scaling", "seconds"), ("iterations", "iterations")]
    ]
    title = "Time and iterations against N"
    yield ReportSection("growth", title, text, tables.exponents(growing), drawn)


def _sweep_section(sweep: pd.DataFrame) -> Iterator[ReportSection]:
    accuracies = ", ".join(map(tables.accuracy_text, sweep.tol.unique()))
    text = (
        f"Totals for {len(SWEPT_C)} values of C over two decades, on the first instance, each to "
        f"accuracy {accuracies}: rebuilt every time, with a CVXPY Parameter, and with a Parameter "
        "and warm starts."
    )
    title = "A sweep over C (not cold, and not counted above)"
    yield ReportSection("sweep", title, text, tables.sweeps_over_C(sweep))


def _context_sections(rows: pd.DataFrame, sweep: pd.DataFrame) -> Iterator[ReportSection]:
    """Yield what a reader needs to repeat the study: what was left out, the data, the machine."""
    description, every = (
        rows.attrs,
        pd.concat([part for part in (rows, sweep) if len(part)] or [rows]),
    )
    left_out = [
        (name, reason)
        for name, reason in description.get("left_out", {}).items()
        if name not in set(rows.formulation)
    ]
    table = pd.DataFrame(left_out, columns=["formulation", "reason"])
    yield ReportSection("left-out", "Left out", "These have no row in results.csv.", table)

    table = tables.generators(every, list(description["data"]))
    text = "How each family's data is made. The code is in cvxsvm/benchmark/families.py."
    yield ReportSection("families", "Families", text, table)
    text = "The size is the number of rows. Nonzeros are those of X, as the mean of the instances."
    yield ReportSection("data", "Sizes and seeds", text, tables.data_sets(every))

    facts = [
        (part, str(name), str(value))
        for part in ("machine", "versions", "settings")
        for name, value in description[part].items()
    ]
    text = "results.csv has the options that each solver was given."
    table = pd.DataFrame(facts, columns=["part", "name", "value"])
    yield ReportSection("run", "This run", text, table)


def _failed_rows(*frames: pd.DataFrame) -> str:
    """Return the commands that repeat failed rows. They are indented, as ``` could end a fence."""
    commands = []
    for row in (row for rows in frames for row in rows[rows.reproduce != ""].itertuples()):
        error = f", error {row.error:.1e}" if pd.notna(row.error) else ""
        outcome = f"{row.solver} at {tables.accuracy_text(row.tol)}: {tables.spelled(row.status)}"
        commands.append(f"\n    # {outcome}{error}\n    {row.reproduce}\n")
    text = "Each command runs one row again, from the folder that this run was started in."
    return f"\n## Failed rows\n\n{text}\n{''.join(commands)}" if commands else ""


def _write(path: Path, text: str) -> None:
    with atomically(path) as temporary:
        temporary.write_text(text, "utf-8")
