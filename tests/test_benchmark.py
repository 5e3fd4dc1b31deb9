import json
import os
import shutil
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from cvxsvm import benchmark, problems
from cvxsvm.benchmark import plan, report, statistics, tables

ONE = {"solvers": ["scs"], "tols": [1e-6], "repeats": 2}
FIXTURE = Path(__file__).parent / "fixtures/v1_benchmark"


def rows_of(*lines):
    rows = pd.DataFrame(lines, columns=["size", "solver", "status", "seconds"])
    return rows.assign(family="f", features=2, C=1, formulation="dual", tol=1e-3, time_limit=9.99)


ROWS = rows_of(
    *[(10, "A", "solved", 0.09), (100, "A", "solved", 0.99), (1000, "A", "solved", 0.99)],
    *[(10, "B", "solved", 0.03), (100, "B", "inaccurate", 0.01), (1000, "B", "unsupported", None)],
)


def test_a_failure_is_charged_the_time_limit():
    shared = statistics.common(ROWS)
    assert set(shared["size"]) == {10, 100}
    means = [statistics.shifted_geometric_mean(shared[shared.solver == name]) for name in "AB"]
    assert means == pytest.approx([(0.1 * 1) ** 0.5 - 0.01, (0.04 * 10) ** 0.5 - 0.01])


def test_performance_ratios():
    ratios = statistics.performance_ratios(statistics.common(ROWS))
    assert ratios["A"] == pytest.approx([1, 3])
    assert ratios["B"].tolist() == [1, np.inf]


def test_exponent():
    rows = rows_of(*[(N, "A", "solved", 3 * N**2) for N in (1, 2, 4)], (8, "A", "timed_out", 5))
    assert statistics.exponent(rows) == pytest.approx(2)
    assert statistics.exponent(rows[1:]) is None


def test_success_comes_before_speed():
    assert tables.success(ROWS)["1e-3"].tolist() == ["3/3 (100%)", "1/2 (50%)"]
    assert tables.recommendations(ROWS)["1e-3"][0].startswith("A,")
    assert tables.recommendations(ROWS[ROWS["size"] == 10])["1e-3"][0] == "B, 30 ms"


@pytest.mark.parametrize("quick", [True, False])
def test_the_plan_covers_every_formulation_once(quick):
    cases = plan.cases({name: getattr(problems, name) for name in plan.FORMULATIONS}, [], quick)
    assert {case.formulation for case in cases} == set(plan.FORMULATIONS)
    assert len({tuple(case.key.values()) for case in cases}) == len(cases)


def test_a_hang_a_crash_and_a_lie_each_cost_one_row(tmp_path, blobs):
    def hang(X, y):
        time.sleep(600)

    def crash(X, y):
        os._exit(1)

    def lie(X, y):
        record = problems.soft_margin(X, y)
        unpack = record.problem.unpack

        def spoil(answer):
            unpack(answer)
            record.beta.value = 2 * record.beta.value

        record.problem.unpack = spoil
        return record

    def pinned(X, y):
        import threadpoolctl

        assert {pool["num_threads"] for pool in threadpoolctl.threadpool_info()} == {1}
        return problems.hinge(X, y)

    builders = [hang, crash, lie, lambda X, y: 1 / 0, pinned]
    rows = benchmark.run(tmp_path, builders, data={"blobs": blobs}, time_limit=2, **ONE)
    assert rows.status.tolist() == ["timed_out", "failed", "inaccurate", "failed", "solved"]
    assert (rows.solver_status[2], rows.error[2] > 0.01) == ("optimal", True)
    assert "ZeroDivisionError" in rows.note[3]
    assert rows.error[4] <= 1e-6
    assert rows.repeats[4] == 2


def test_an_interrupted_run_resumes(tmp_path, blobs):
    options = ONE | {"data": {"=a|b": blobs}, "tols": [1e-3, 1e-9]}
    first = benchmark.run(tmp_path, [problems.hinge, problems.huberized], **options)
    results = tmp_path / "results.csv"
    results.write_bytes(results.read_bytes()[:-30])
    second = benchmark.run(tmp_path, [problems.hinge, problems.huberized], **options)
    pd.testing.assert_frame_equal(first[:3], second[:3])
    assert second.status.tolist() == ["solved"] * 4
    assert second.seconds[3] != first.seconds[3]
    assert set(second.family) == {"=a|b"}
    assert "\n'=a|b," in results.read_text()
    assert r"| =a\|b |" in (tmp_path / "report.md").read_text("utf-8")
    for change in {"repeats": 3}, {"data": {"=a|b": (blobs[0] + 1, blobs[1])}}:
        with pytest.raises(ValueError, match="Choose another folder"):
            benchmark.run(tmp_path, [problems.hinge], **options | change)


def test_the_command_keeps_every_outcome_as_a_row(cli, table):
    Path("mine.py").write_text("from cvxsvm import problems\nown = problems.logistic\n")
    forms = [f"--formulation={name}" for name in ("mine.py:own", "hard_margin", "soft_margin")]
    solvers = "--solver=osqp", "--solver=absent"
    assert "soft_margin" in cli("bench", table, "--out", "b", "--tol", 1e-6, *forms, *solvers).out
    rows, sweep = benchmark.load("b"), benchmark.load("b", sweep=True)
    assert rows.status[::2].tolist() == ["unsupported", "infeasible", "solved"]
    assert set(rows.status[1::2]) == {"not_installed"}
    assert json.loads(rows.options[4])["eps_abs"] <= 1e-3
    assert sweep[sweep.status == "solved"]["mode"].tolist() == ["rebuilt", "parameter", "warm"]
    assert sweep.iterations[0] == sweep.iterations[2] != sweep.iterations[4]
    assert rows.attrs["settings"]["threads"] == 1


def test_another_programs_results_are_left_alone(tmp_path):
    (tmp_path / "results.csv").write_text("mine")
    with pytest.raises(ValueError, match="another kind"):
        benchmark.run(tmp_path, quick=True)
    assert (tmp_path / "results.csv").read_text() == "mine"


def test_a_version_1_result_opens_whole(tmp_path):
    shutil.copytree(FIXTURE, out := tmp_path / "b")
    rows, stored = benchmark.load(out), pd.read_csv(FIXTURE / "results.csv")
    pd.testing.assert_frame_equal(
        rows[stored.columns].replace("", np.nan), stored, check_dtype=False
    )
    report.write(out)
    assert sorted(path.stem for path in out.glob("*.png")) == ["accuracy", "profiles", "scaling"]
    (out / "run.json").write_text(json.dumps(rows.attrs | {"version": 2}))
    with pytest.raises(ValueError, match="Upgrade"):
        benchmark.load(out)
