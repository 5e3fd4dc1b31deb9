"""The statistics, tables and documents, on rows that are written by hand."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot

from cvxsvm import benchmark
from cvxsvm.benchmark import charts, comparison, report, statistics, store, tables
from cvxsvm.benchmark.intervals import uncertain_sum
from cvxsvm.benchmark.option_sweeps import option_sweeps_in

FIXTURES = Path(__file__).parents[1] / "fixtures"


def rows_of(*lines, spread=1.0):
    rows = pd.DataFrame(lines, columns=["size", "solver", "status", "seconds"])
    rows = rows.assign(seconds_min=rows.seconds / spread, seconds_max=rows.seconds * spread)
    rows = rows.assign(family="f", features=2, C=1.0, formulation="dual", mode="cold", tol=1e-3)
    return rows.assign(
        time_limit=9.99, repeats=3, iterations=rows["size"], error=1e-4, seed=0, instance=1
    )


def stored(out, rows, **changes):
    """A result folder with these rows."""
    shutil.copytree(FIXTURES / "v2_benchmark", out)
    rows.reindex(columns=store.COLUMNS).to_csv(out / "results.csv", index=False)
    description = json.loads((out / "run.json").read_text())
    description |= {part: description[part] | values for part, values in changes.items()}
    description |= {"version": 3, "left_out": {}}
    pd.DataFrame(columns=store.COLUMNS).to_csv(out / "sweep.csv", index=False)
    (out / "run.json").write_text(json.dumps(description))
    return out


ROWS = rows_of(
    *[(10, "A", "solved", 0.09), (100, "A", "solved", 0.99), (1000, "A", "solved", 0.99)],
    *[(10, "B", "solved", 0.03), (100, "B", "inaccurate", 0.01), (1000, "B", "unsupported", None)],
)


def test_a_failure_is_charged_the_time_limit():
    shared = statistics.common(ROWS)
    assert set(shared["size"]) == {10, 100}
    means = [statistics.mean_time(shared[shared.solver == name]).value for name in "AB"]
    assert means == pytest.approx([(0.1 * 1) ** 0.5 - 0.01, (0.04 * 10) ** 0.5 - 0.01])


def test_performance_ratios():
    ratios = statistics.performance_ratios(statistics.common(ROWS))
    assert ratios["A"] == pytest.approx([1, 3])
    assert ratios["B"].tolist() == [1, np.inf]


def test_success_comes_before_speed():
    assert tables.success(ROWS).to_numpy().tolist() == [
        ["A", "1e-3", "3", "3", "100"],
        ["B", "1e-3", "1", "2", "50"],
    ]
    assert tables.recommendations(ROWS).use[0] == "A"
    line = tables.recommendations(ROWS[ROWS["size"] == 10]).iloc[0].tolist()
    assert line == ["dual", "1e-3", "B", "30", "27.3", "33", "1", "1"]


@pytest.mark.parametrize(
    ("slower", "spread", "repeats", "verdict"),
    [
        (1.4, 1.15, 3, "A"),
        (1.4, 1.2, 3, "too close to call: A; B"),
        (1.15, 1.0, 3, "too close to call: A; B"),  # repeats that agree by chance
        (1.8, 1.0, 1, "too close to call: A; B"),  # one timing has no spread to show
    ],
)
def test_a_winner_must_stand_clear_of_the_noise(slower, spread, repeats, verdict):
    rows = rows_of((9, "B", "solved", slower), (9, "A", "solved", 1), spread=spread)
    rows = pd.concat([rows, rows_of((9, "C", "solved", 5))], ignore_index=True)
    assert tables.recommendations(rows.assign(repeats=repeats)).use[0] == verdict


@pytest.mark.parametrize(
    ("power", "spread", "shown", "note"),
    [
        (2, 10**0.1, ["2.0", "1.9", "2.1"], ""),
        (2, 4, [""] * 3, "too noisy to tell"),
        (-1.4, 1, [""] * 3, "no clear growth"),
        (0, 1, [""] * 3, "no clear growth"),
    ],
)
def test_an_exponent_has_an_interval_or_is_withheld(power, spread, shown, note):
    lines = [(N, "A", "solved", 3 * N**power) for N in (1, 10, 100)]
    rows = rows_of(*lines, (1000, "A", "timed_out", 5), spread=spread)
    assert tables.exponents(rows).iloc[0].tolist() == ["dual", "A", "100", *shown, "1.0", note]
    assert tables.exponents(rows.assign(iterations=0)).iterations[0] == ""
    assert tables.exponents(rows[1:]).note[0] == "too few solved"


def test_iterations_stand_beside_times():
    first, second = tables.performance(statistics.common(ROWS), []).to_numpy().tolist()
    assert first == ["1e-3", "A", "306", "279", "336", "32", "1e-04", "2", "2"]
    assert second[5:] == ["10", "1e-04", "1", "2"]


def with_instances(**times):
    """Rows of one size, with a time for each instance of each solver."""
    parts = [
        rows_of(*[(9, name, "solved", t) for t in own]).assign(instance=np.arange(len(own)) + 1)
        for name, own in times.items()
    ]
    return pd.concat(parts, ignore_index=True).assign(repeats=1)


@pytest.mark.parametrize(
    ("n", "sizes", "spreads"),
    [
        (5, [9], [0.5]),
        (2, [9], [0.5]),
        (3, range(8), [0.5, *[0.001] * 7]),  # one size has nearly all the variance
        (5, [9] * 4, [0.5] * 4),  # families of one shape share their random numbers
    ],
)
def test_an_interval_over_instances_covers_the_true_mean_as_often_as_it_claims(n, sizes, spreads):
    rng, one_size = np.random.default_rng(0), with_instances(A=np.ones(n))
    rows = pd.concat([one_size.assign(size=size, C=C) for C, size in enumerate(sizes)])
    covered = 0
    for _ in range(1000):
        logs = (rng.normal(size=(10, n))[list(sizes)] * np.c_[spreads]).reshape(-1, 1)
        _, low, high = uncertain_sum(rows, logs).estimate()
        covered += low < 0 < high
    assert 930 <= covered <= 970


def test_one_more_failure_does_not_decide_among_several_instances():
    rows = with_instances(A=[5] * 5, B=[0.1] * 5)
    assert tables.recommendations(rows).use[0] == "B"
    rows.loc[9, "status"] = "timed_out"
    assert tables.recommendations(rows).use[0] == "too close to call: A; B"
    rows.loc[6:, "status"] = "timed_out"
    assert tables.recommendations(rows).use[0] == "A"


def test_a_problem_with_no_minimiser_is_no_solvers_failure():
    rows = rows_of((9, "A", "solved", 1), (10, "A", "no_minimiser", 1))
    assert tables.success(rows).iloc[0].tolist() == ["A", "1e-3", "1", "1", "100"]


def test_sweeps_over_C_at_two_accuracies_are_not_averaged():
    rows = rows_of((9, "A", "solved", 1), (9, "A", "timed_out", 9)).assign(tol=[1e-3, 1e-9])
    table = tables.sweeps_over_C(rows.assign(build_seconds=0.1, compile_seconds=0.1))
    assert table.status.tolist() == ["solved", "timed out"]


def test_solvers_are_compared_on_the_same_instances():
    times = np.array([0.1, 0.5, 1, 3, 8])
    always_slower = with_instances(A=times, B=1.1 * times)
    assert tables.recommendations(always_slower).use[0] == "A"
    ratio = statistics.time_ratio(*(own for _, own in always_slower.groupby("solver")))
    assert ratio == pytest.approx([1 / 1.1] * 3)
    slower_on_average = with_instances(A=times, B=2 * times[::-1])
    assert tables.recommendations(slower_on_average).use[0] == "too close to call: A; B"


def test_accuracies_that_differ_have_their_own_lines():
    rows = pd.concat([ROWS, ROWS.assign(tol=1.2e-3)], ignore_index=True)
    assert tables.success(rows).accuracy.tolist() == ["1e-3", "1.2e-3"] * 2


def test_configurations_that_differ_in_one_option_are_a_sweep():
    times = {"X:a=10": 3, "X:a=2": 1, "X:a=2,b=1": 0.1, "X": 0.1, "Y:a=3": 0.1, "X:a=1/2": 2}
    [sweep] = option_sweeps_in(rows_of(*[(9, name, "solved", t) for name, t in times.items()]))
    assert (sweep.solver, sweep.option, sweep.numbers) == ("X", "a", [0.5, 2, 10])
    assert tables.option_sweep(sweep).verdict.tolist() == ["", "the best", ""]


@pytest.mark.parametrize(("values", "joined"), [("true false", False), ("1 10", True)])
def test_only_numbers_are_joined_and_no_series_hides_another(monkeypatch, values, joined):
    rows = rows_of(*[(9, f"X:a={value}", "solved", 1) for value in values.split()])
    [sweep] = option_sweeps_in(pd.concat([rows, rows.assign(tol=1e-6)], ignore_index=True))
    ax = pyplot.subplots()[1]
    monkeypatch.setattr(charts, "_save", lambda path, panels, title: panels[1](ax))
    charts.option_sweep(sweep, None)
    assert [line.get_linestyle() != "None" for line in ax.lines] == [joined] * 2
    assert (ax.lines[0].get_xdata() != ax.lines[1].get_xdata()).all()


def test_the_chart_of_accuracy_keeps_to_one_size(monkeypatch):
    ax = pyplot.subplots()[1]
    monkeypatch.setattr(charts, "_save", lambda path, panels: panels[0](ax))
    charts.work_precision(statistics.attempted(ROWS), None)
    assert [line.get_xdata().tolist() for line in ax.lines[:2]] == [[0.99], [0.01]]
    assert "100" in ax.get_title()


def test_two_runs_are_compared_row_by_row(tmp_path, cli, monkeypatch):
    monkeypatch.setattr(charts, "_save", lambda *_: None)
    before = [("timed_out", 9), *[("solved", 1)] * 4, ("failed", None), ("solved", 1)]
    after = [("solved", 1), ("inaccurate", 1), *[("solved", t) for t in (0.5, 2, 1.3)]]
    old, new = (
        rows_of(*[(N, "A", *line) for N, line in enumerate(lines)], spread=1.2)
        for lines in (before, [*after, ("timed_out", 9)])
    )
    stored(tmp_path / "old", old, versions={"osqp": "0.6"}, machine={"cores": 1000})
    stored(tmp_path / "new", new, versions={"osqp": "1.0"}, machine={"cores": 2})
    rows = benchmark.compare("old", "new")
    assert rows.change.tolist() == ["gained", "lost", "faster", "slower", "noise", "unsolved"]
    np.testing.assert_allclose(rows.ratio, [np.nan, np.nan, 0.5, 2, 1.3, np.nan])
    differences = {"versions": {"osqp": ("0.6", "1.0")}, "machine": {"cores": (1000, 2)}}
    assert rows.attrs["differences"] == differences
    assert comparison.summary(rows).iloc[0].tolist() == [
        *["A", *"111111", "1.09", "0.76", "1.57", "1.00"]
    ]

    assert "osqp 0.6 → 1.0" in cli("bench", "--out", "new", "--against", "old").out
    assert pd.read_csv("new/comparison.csv").change.tolist() == rows.change.tolist()
    assert "| A | 1 | 1 | 1 | 1 | 1 | 1 | 1.09 |" in Path("new/report.md").read_text("utf-8")
    printed = cli("bench", "--out", "new", "--against", "old", "--json").json
    assert printed["comparison"][3]["ratio"] == 2
    assert "no run.json" in cli("bench", "--out", "next", "--against", "typo", fails=True).err
    assert not Path("next").exists()


def test_a_plain_pair_of_configurations_is_compared_and_all_else_is_listed(tmp_path):
    def run(*solvers):
        return rows_of(*[(9, solver, "solved", 1) for solver in solvers])

    old = run("S", "T", "U", "V")
    new = run("S:normalize=false", "T:a=1", "T:a=2", "U")
    new = pd.concat([new, new[-1:].assign(instance=2), new[-1:].assign(tol=1e-9)])
    rows = benchmark.compare(stored(tmp_path / "old", old), stored(tmp_path / "new", new))
    assert rows[["solver_old", "solver"]].to_numpy().tolist() == [
        ["S", "S:normalize=false"],
        ["U", "U"],
    ]
    assert list(comparison.remarks(rows))[1:] == [
        "Changed solvers: S → S:normalize=false.",
        "Left out, since only the old run has it: solver T, V (2 rows).",
        "Left out, since only the new run has it: solver T:a=1, T:a=2 (2 rows).",
        "Left out, since only the new run has it: accuracy 1e-9 (1 row).",
        "Left out, since only the new run has it: instance 2 (1 row).",
    ]


def test_other_data_under_one_name_are_not_shared(tmp_path, cli):
    for name in "old", "new":
        stored(tmp_path / name, ROWS, data={"f": name})
    assert benchmark.compare("old", "new").empty
    assert "data differ: f" in cli("bench", "--out", "new", "--against", "old", fails=True).err


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("name", ["results", "sweep"])
def test_a_stored_result_opens_whole(version, name):
    folder = FIXTURES / f"v{version}_benchmark"
    rows = benchmark.load(folder, sweep=name == "sweep")
    path = folder / f"{name}.csv"
    numbers = pd.read_csv(path).select_dtypes(float)  # older pandas rounds their last bit
    cells = pd.read_csv(path, converters=dict.fromkeys(numbers, lambda text: float(text or "nan")))
    assert len(cells) >= 6
    pd.testing.assert_frame_equal(
        rows[cells.columns].replace("", np.nan), cells, check_dtype=False, check_exact=True
    )
    assert json.loads((folder / "run.json").read_text()).items() <= rows.attrs.items()


def test_format_1_can_be_the_old_side_but_is_not_resumed(tmp_path):
    rows = benchmark.compare(FIXTURES / "v1_benchmark", FIXTURES / "v2_benchmark")
    assert rows.groupby("formulation").size().to_dict() == {"logistic": 3, "soft_margin": 3}
    absent = ROWS.assign(status="not_installed")
    sides = stored(tmp_path / "absent", absent), stored(tmp_path / "present", ROWS)
    assert set(benchmark.compare(*sides).change) == {"not run"}
    assert rows.attrs["differences"]["versions"]["cvxpy"] == ("1.9.4", "1.10.0")
    shutil.copytree(FIXTURES / "v1_benchmark", tmp_path / "old")
    with pytest.raises(ValueError, match="--against"):
        benchmark.run(tmp_path / "old", quick=True)


@pytest.mark.parametrize("version", [1, 2])
def test_a_damaged_or_newer_description_is_named(tmp_path, version):
    out = shutil.copytree(FIXTURES / f"v{version}_benchmark", tmp_path / "b")
    whole = json.loads((out / "run.json").read_text())
    spoiled = [{k: v for k, v in whole.items() if k != key} for key in whole]
    for description in *spoiled, *(whole | {key: "text"} for key in whole), [], 3:
        (out / "run.json").write_text(json.dumps(description))
        for use in benchmark.load, benchmark.run:
            with pytest.raises(ValueError, match=r"run\.json is (damaged|not a benchmark's)"):
                use(out)
    (out / "run.json").write_text(json.dumps(whole | {"version": 4}))
    with pytest.raises(ValueError, match="Upgrade"):
        benchmark.load(out)


def test_the_report_is_typeset_with_users_text_as_text(tmp_path, pdflatex):
    out = shutil.copytree(FIXTURES / "v2_benchmark", tmp_path / "b")
    name = r"[a]_b&%$#{}~^\input|<é>--β"
    rows = pd.read_csv(out / "results.csv")
    rows.replace({"formulation": {"logistic": name}}).to_csv(out / "results.csv", index=False)
    report.write(out)
    text = (out / "report.md").read_text("utf-8")
    assert r"| \[a\]\_b\&%\$#{}\~^\\input\|\<é\>--β |" in text
    assert all(f"\n    {command}\n" in text for command in rows.reproduce.dropna())
    captions = dict(re.findall(r"^!\[(.*)\]\((.*)\.png\)$", text, re.MULTILINE))
    assert all("accuracy 1e-6" in caption for caption in captions)
    assert set(captions.values()) >= {"iterations", "profiles", "scaling", "setting-1"}
    for kind in "png", "pdf":
        assert sorted(path.stem for path in out.glob(f"*.{kind}")) == sorted(captions.values())
    means = (out / "tables/means.tex").read_text("utf-8").splitlines()[4:-2]
    assert means
    for line in means:  # after the accuracy and the solver, each cell is one number
        assert all(float(cell.strip() or 0) >= 0 for cell in line.rstrip("\\").split("&")[2:])

    inputs = "".join(rf"\input{{tables/{path.name}}}\par" + "\n" for path in out.glob("tables/*"))
    source = (out / "report.tex").read_text("utf-8").replace("graphicx", "graphicx,booktabs")
    (out / "all.tex").write_text(source.replace(r"\end{doc", inputs + r"\end{doc"), "utf-8")
    latex = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "all.tex"]
    done = subprocess.run(latex, cwd=out, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-800:]


def test_a_table_has_rising_sizes_and_no_empty_column():
    frame = tables.tabulated(ROWS[::-1], ["solver", "size"], lambda _: {"note": ""})
    table = report.as_table(frame)
    assert list(table.header) == ["solver", "size"]
    assert [" ".join(line) for line in table.rows] == [
        f"{solver} {size}" for solver in "BA" for size in (10, 100, 1000)
    ]
