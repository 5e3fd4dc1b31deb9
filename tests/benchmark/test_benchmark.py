"""Plans, solver configurations and runs."""

import functools
import inspect
import json
import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import cvxpy as cp
import numpy as np
import pandas as pd
import pytest
from cvxpy.reductions.solvers.qp_solvers.osqp_qpif import OSQP
from in_process import InProcess

from cvxsvm import benchmark, problems, solve
from cvxsvm.benchmark import families, plan, runner, store
from cvxsvm.benchmark.configurations import configurations_of
from cvxsvm.benchmark.tolerance_sweep import ToleranceSweep, timed_rows
from cvxsvm.benchmark.trial import Trial

ONE = {"solvers": ["scs"], "tols": [1e-6], "repeats": 2}
Process = runner.Worker
pytestmark = pytest.mark.usefixtures("quick_benchmarks")


def cases_of(builders, **options):
    return plan.planned(builders, **options).cases(InProcess(), 9)[0]


def test_each_kind_of_formulation_gets_its_families():
    cases = cases_of(None)
    assert len({case.name for case in cases}) == len(cases)
    counts = pd.Series([case.formulation for case in cases if case.mode == "cold"]).value_counts()
    assert counts.to_dict() == dict.fromkeys(["soft_margin", "hinge", "dual"], 14) | {
        **{"logistic": 10, "kernel_dual": 6, "least_squares": 6, "huberized": 6},
        **{"hard_margin": 5, "no_intercept": 5, "svr": 5},
    }
    assert {c.formulation for c in cases if c.mode == "warm"} == {"soft_margin", "dual"}
    assert {c.data.family for c in cases if c.formulation == "hard_margin"} == {"separable"}


def test_a_pasted_builder_gets_the_plan_of_the_built_in():
    names = [*plan.FORMULATIONS, "max_margin", "misclassification"]
    built_in, pasted = [getattr(problems, name) for name in names], []
    for build in built_in:
        scope = dict(vars(inspect.getmodule(build)), __name__="mine", builder=lambda f: f)
        exec(inspect.getsource(build), scope)
        pasted.append(scope[build.__name__])
    theirs = cases_of({f"my{k}": build for k, build in enumerate(pasted)})
    ours = cases_of({f"my{k}": build for k, build in enumerate(built_in)})
    assert [case.name for case in theirs] == [case.name for case in ours]
    assert [len(c.data.y) for c in ours if c.formulation == f"my{len(names) - 1}"] == [100]


def test_the_osqp_papers_family():
    sets = list(families.osqp_paper_family(quick=False).instances((0, 1)))
    assert [data.X.shape for data in sets] == [(100 * n, n) for n in (10, 20, 50, 100, 200)]
    X, y = sets[-1].X, sets[-1].y
    signed = (X * y[:, None]).tocsr().data
    found = X.nnz / np.prod(X.shape), signed.mean(), signed.var()
    assert found == pytest.approx((0.15, 1 / 200, 1 / 200), rel=0.05)

    X, y, beta = sets[0].X, sets[0].y, cp.Variable(10)
    cp.Problem(
        cp.Minimize(cp.sum_squares(beta) + cp.sum(cp.pos(1 - cp.multiply(y, X @ beta))))
    ).solve("CLARABEL")
    found = solve(families.no_intercept(X, y, C=sets[0].C))
    assert (found.beta, found.beta0) == (pytest.approx(beta.value, abs=1e-5), 0)


def test_a_row_says_the_C_that_was_solved(tmp_path, blobs):
    seen = []

    def mine(X, y, C=3.0, lam=0.25):
        seen.append((C, lam))
        return problems.huberized(X, y, lam=lam / C)

    builders = {
        "mine": mine,
        "held": functools.partial(problems.soft_margin, C=7),
        "hidden": lambda X, y: problems.hinge(X, y, lam=0.2),
        "free": lambda X, y: problems.least_squares(X, y),
    }
    rows = benchmark.run(tmp_path, builders, data={"blobs": blobs}, C=10, **ONE)
    assert seen[-1] == (10, 0.25)
    assert rows.C.tolist() == [10, 7, 5, 10]
    assert ["takes no C" in note for note in rows.note] == [False, False, False, True]
    with pytest.raises(ValueError, match=r"feature_primal cannot be called .* 'h'"):
        benchmark.run(tmp_path, [problems.feature_primal])


@pytest.mark.parametrize(
    ("entries", "labels"),
    [
        (["osqp:rho=0.1", "OSQP:rho=10", "osqp", "OSQP"], ["OSQP:rho=0.1", "OSQP:rho=10", "OSQP"]),
        (["PIQP:eps_abs,eps_rel"], ["PIQP"]),
        (["X:a", "X:b"], ["X:a", "X:b"]),
        (["X:eps,a=1,2,other,b=no"], ["X:a=1,b=no", "X:a=2,b=no"]),
        (["X:backend=dense, sparse"], ["X:backend=dense", "X:backend=sparse"]),
    ],
)
def test_labels(entries, labels):
    assert [each.label for each in configurations_of(entries)] == labels


def test_a_configurations_options():
    [one] = configurations_of(
        ["OSQP:mine,eps_abs=1/4,max_iter=7,polishing=false,solver_type=direct"]
    )
    expected = {"mine": 1e-5, "eps_rel": 1e-5, "eps_abs": 0.25, "time_limit": 2, "max_iter": 7}
    options = one.options(1e-5, 2)
    assert (expected | {"solver_type": "direct"}).items() <= options.items()
    assert (options["polishing"] is False, type(options["max_iter"])) == (True, int)


@pytest.mark.parametrize(
    "solver",
    [
        *["OSQP:rhoo=1", "OSQP:rho=-1", "OSQP:rho=big", "OSQP:rho=", "OSQP:rho=1,rho=2", "OSQP:3"],
        *["SCS:eps_absolute", "CLARABEL:rho=1", "HIGHS:rho=1", "SCS:warm_start=true"],
    ],
)
def test_a_wrong_option_is_refused_before_the_run(cli, solver):
    error = cli("bench", "--quick", "--out", "b", "--solver", solver, fails=True).err
    assert solver.partition(":")[0] in error
    assert not Path("b").exists()


def test_the_terminal_says_why_a_solver_attempted_nothing(cli):
    Path("overlap.csv").write_text("x,y\n0,a\n1,b\n2,a\n3,b\n")
    flags = "--formulation hard_margin --solver clarabel --tol 1e-3 --repeats 1 --out o"
    printed = cli("bench", "overlap.csv", *flags.split()).out
    assert "CLARABEL infeasible" in " ".join(printed.split())


def test_settings_and_solver_objects_are_configurations(tmp_path, blobs):
    class Mine(OSQP):
        def name(self):
            return "Mine"

    solvers = ["OSQP:adaptive_rho=false,rho=0.1,10", (Mine(), "adaptive_rho=false,rho=10"), Mine()]
    rows = benchmark.run(
        tmp_path, [problems.hinge], data={"b": blobs}, **ONE | {"solvers": solvers}
    )
    assert rows.solver.tolist() == [
        *["OSQP:adaptive_rho=false,rho=0.1", "OSQP:adaptive_rho=false,rho=10"],
        *["Mine:adaptive_rho=false,rho=10", "Mine"],
    ]
    assert set(rows.status) == {"solved"}
    assert rows.iterations[0] != rows.iterations[1] == rows.iterations[2]
    assert "## OSQP:adaptive_rho=false against rho" in (tmp_path / "report.md").read_text("utf-8")


def test_repeats_go_round_the_configurations():
    order = []

    class Scripted(InProcess):
        def call(self, seconds, function, case, solver, options):
            order.append(solver)
            times = {
                "build": 0,
                "compile": 0,
                "solver": 2 if solver == "OSQP" else len(order) / 100,
            }
            return Trial(error=1e-7, solver_status="optimal", seconds=times)

    [case, *_] = cases_of([problems.hinge], quick=True)
    sweeps = [
        ToleranceSweep(Scripted(), case, c, 5)
        for c in configurations_of(["SCS", "OSQP", "CLARABEL"])
    ]
    rows = timed_rows([(each, tol) for each in sweeps for tol in (1e-3, 1e-6)], 3)
    assert order == ["SCS", "OSQP", "CLARABEL"] * 2 + ["SCS", "CLARABEL"]
    assert [row["repeats"] for row in rows] == [3, 3, 2, 2, 3, 3]
    assert [rows[0][f"seconds{end}"] for end in ("_min", "", "_max")] == [0.01, 0.04, 0.07]


def scripted_row(mode, *replies):
    """The row of a solver whose trials, at ever tighter tolerances, have these outcomes."""
    remaining = iter(replies)

    class Scripted(InProcess):
        def call(self, *_):
            if isinstance(reply := next(remaining), Exception):
                raise reply
            return reply

    case = next(case for case in cases_of([problems.dual]) if case.mode == mode)
    sweep = ToleranceSweep(Scripted(), case, configurations_of(["SCS"])[0], 5)
    return timed_rows([(sweep, 1e-6)], 1)[0]


def test_a_crash_after_a_rough_answer_is_reported_as_a_crash():
    rough = Trial(error=0.1, solver_status="optimal")
    row = scripted_row("cold", rough, runner.CrashError("It crashed."))
    assert (row["status"], row["note"]) == ("failed", "It crashed.")


def test_one_solve_at_the_time_limit_times_out_a_sweep_over_C():
    seconds = {"build": 0, "compile": 0, "solver": 6}
    cut_off = Trial(error=0.1, solver_status="user_limit", seconds=seconds, longest_solve=5)
    assert scripted_row("warm", cut_off)["status"] == "timed_out"


def test_a_hang_a_crash_and_a_lie_each_cost_one_row(tmp_path, blobs, monkeypatch):
    def pinned(X, y):
        import threadpoolctl

        assert {pool["num_threads"] for pool in threadpoolctl.threadpool_info()} == {1}
        return problems.hinge(X, y)

    class Faulty(OSQP):
        def __init__(self, fault):
            super().__init__()
            self.fault = fault

        def name(self):
            return self.fault

        def solve_via_data(self, data, *args, **kwargs):
            if len(data["q"]) > 100 and self.fault != "lie":  # past the warm-up
                time.sleep(600) if self.fault == "hang" else os._exit(1)
            return super().solve_via_data(data | {"q": 2 * data["q"]}, *args, **kwargs)

    monkeypatch.setattr(runner, "Worker", Process)
    options = ONE | {"solvers": [*map(Faulty, ["hang", "crash", "lie"]), "SCS"], "time_limit": 1}
    builders = [pinned, lambda X, y: 1 / 0]
    rows = benchmark.run(tmp_path, builders, data={"blobs": blobs}, **options)
    assert rows.status.tolist() == ["timed_out", "failed", "inaccurate", "solved", *["failed"] * 4]
    assert (rows.solver_status[2], rows.error[2] > 1e-4) == ("optimal", True)
    assert (rows.error[3] <= 1e-6, rows.repeats[3]) == (True, 2)
    assert "ZeroDivisionError" in rows.note[4]


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_a_busy_worker_dies_with_its_killed_parent(tmp_path):
    script = (
        "import os; from cvxsvm._worker import Worker\n"
        "Worker().call(None, lambda: (print(os.getpid(), flush=True), sum(range(10**10))))"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        worker = int(parent.stdout.readline())
        parent.kill()
    for _ in range(100):
        try:
            if "zombie" in Path(f"/proc/{worker}/status").read_text():
                return
        except OSError:
            return
        time.sleep(0.05)
    os.kill(worker, signal.SIGKILL)
    pytest.fail("The worker outlived its parent.")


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
    changes = (
        {"repeats": 3},
        {"data": {"=a|b": (blobs[0] + 1, blobs[1])}},
        {"solvers": ["SCS:alpha"]},
    )
    for change in changes:
        with pytest.raises(ValueError, match="Choose another folder"):
            benchmark.run(tmp_path, [problems.hinge], **options | change)


def test_a_changed_builder_is_not_resumed(cli):
    source = (
        "from cvxsvm import problems\nM = 2\ndef own(X, y):\n"
        "    return problems.huberized(X, y, M=M if len(y) < 100 else 3)\n"
    )
    command = [
        "bench",
        "--quick",
        "--out",
        "b",
        "--solver",
        "osqp",
        "--tol",
        "1e-3",
        "--formulation",
        "mine.py:own",
    ]
    for old, new, refusal in [
        ("", "", ""),
        ("    return", "    # a comment\n    return", ""),
        ("else 3", "else 4.0", "other builders (own)"),
        ("M = 2", "M = 1.5", "other problems (own)"),
    ]:
        Path("mine.py").write_text(source.replace(old, new))
        assert refusal in cli(*command, fails=bool(refusal)).err


def test_a_second_run_into_one_folder_is_refused(tmp_path, blobs):
    options = ONE | {"data": {"b": blobs}}
    with store.locked(tmp_path), pytest.raises(ValueError, match="Another run"):
        benchmark.run(tmp_path, [problems.hinge], **options)
    assert not (tmp_path / "run.json").exists()
    assert len(benchmark.run(tmp_path, [problems.hinge], **options)) == 1


def test_the_command_keeps_every_outcome_as_a_row(cli, table):
    Path("mine.py").write_text("from cvxsvm import problems\nlogistic = problems.logistic\n")
    names = "mine.py:logistic", "logistic", "hard_margin", "soft_margin"
    forms = [f"--formulation={name}" for name in names]
    solvers = "--solver=osqp", "--solver=absent", "--time-limit=2"
    assert "soft_margin" in cli("bench", table, "--out", "b", "--tol", 1e-6, *forms, *solvers).out
    rows, sweep = benchmark.load("b"), benchmark.load("b", sweep=True)
    assert tuple(rows.formulation[::2]) == names
    assert rows.status[::2].tolist() == ["unsupported", "unsupported", "infeasible", "solved"]
    assert set(rows.status[1::2]) == {"not_installed"}
    assert json.loads(rows.options[6])["eps_abs"] <= 1e-3
    assert sweep[sweep.status == "solved"]["mode"].tolist() == ["rebuilt", "parameter", "warm"]
    assert sweep.iterations[0] == sweep.iterations[2] != sweep.iterations[4]
    assert rows.attrs["settings"]["threads"] == 1


@pytest.mark.parametrize("own", [False, True])
def test_a_failed_rows_command_reproduces_it(cli, table, own):
    named = table.rename("it's größer.csv")
    words = [
        named,
        "--drop=colour",
        "--scale=minmax",
        "-C1/2",
        "--classes",
        "yes",
        "no",
        "--header",
    ]
    words = (
        [*words, "--formulation=hinge"]
        if own
        else ["--quick", "--seed=7", "--instances=2", "--only=*-60x5-*-hinge-s7i2"]
    )
    cli("bench", *words, "--out=b", "--solver=SCS:max_iters=3,9999", "--tol=1e-4", "--repeats=1")
    rows = benchmark.load("b")
    assert rows.status.tolist() == ["inaccurate", "solved"]
    assert rows.reproduce[1] == ""
    cli(*shlex.split(rows.reproduce[0])[1:])
    same = [*store.KEY, "status", "error", "iterations", "options"]
    pd.testing.assert_frame_equal(benchmark.load("b/again")[same], rows[same][:1])


def test_a_failed_row_of_a_python_run_names_the_call(tmp_path, blobs):
    given = {"formulations": [problems.hinge, problems.huberized], "data": {"b": blobs}}
    rows = benchmark.run(tmp_path, C=2, solvers=["SCS:max_iters=3"], tols=[1e-6], **given)
    again = eval(rows.reproduce[1], given | {"benchmark": benchmark})
    assert again[[*store.KEY, "error"]].to_numpy().tolist() == [
        rows.loc[1, [*store.KEY, "error"]].tolist()
    ]


@pytest.mark.parametrize(
    ("only", "solver", "status"), [("*-warm", "SCS", "solved"), ("*-30x5-*", "X", "not_installed")]
)
def test_a_run_with_next_to_nothing_in_it_has_a_report(cli, only, solver, status):
    words = "--only", only, "--solver", solver, "--formulation=soft_margin", "--repeats=1"
    cli("bench", "--quick", "--out=b", *words)
    assert set(benchmark.load("b", sweep=only == "*-warm").status) == {status}
    assert f"| {solver} |" in Path("b/report.md").read_text("utf-8")


def test_seeds_and_instances_draw_other_problems_and_the_first_is_the_released_one():
    def drawn(**options):
        cases = cases_of([problems.hinge], only=["gaussian-100x20-C1-hinge", "breast*"], **options)
        return {case.name: case.data.X for case in cases}

    first, other = drawn(instances=2), drawn(seed=7, instances=2)
    stem, real = "gaussian-100x20-C1-hinge", "breast-cancer-569x30-C1-hinge"
    assert list(first) == [stem, real, f"{stem}-s0i2"]
    assert list(other) == [f"{stem}-s7i1", real, f"{stem}-s7i2"]
    assert len({X[0, 0] for X in (first | other).values()}) == 5
    released = np.random.default_rng([100, 20]).normal(size=(100, 20))
    np.testing.assert_allclose(np.abs(first[stem] - released), 20**-0.5)


@pytest.mark.parametrize(
    "family", [*families.families(False), families.osqp_paper_family(True)], ids=lambda f: f.name
)
def test_every_random_family_follows_its_seed(family):
    shape = min(family.shapes)
    sums = [family.generate(*shape, draw)[0].sum() for draw in [(0, 1), (0, 2), (1, 1), (1, 1)]]
    assert len(set(sums)) == (3 if family.is_random else 1)
    assert family.generate(*shape, (0, 1))[0].shape == shape


def test_more_instances_are_added_to_a_run_and_described(cli):
    words = shlex.split("bench --quick --out b --solver scs --tol 1e-3 --formulation svr")
    assert "timing noise only" in " ".join(cli(*words, "--seed", 7).out.split())
    first = benchmark.load("b")
    printed = " ".join(cli(*words, "--seed", 7, "--instances", 2).out.split())
    rows = benchmark.load("b")
    pd.testing.assert_frame_equal(rows[:3], first)
    assert rows.instance.tolist() == [1, 1, 1, 2, 2, 2]
    for said in "accuracy 1e-3", "charged the time limit of 0.5 s", "brackets is a 95% bootstrap":
        assert said in printed
    report = Path("b/report.md").read_text("utf-8")
    assert "| regression | 7 | 60 | 5 | 1 | 2 | 300 |" in report
    assert "| regression | Standard normal X" in report
    for nothing_to_compare in "Recommendation", "Which form", "By formulation", "profiles.png":
        assert nothing_to_compare not in report


def test_each_task_gets_data_that_suits_it():
    names = "svr", "svr_dual", "nu_svr_dual", "one_class_dual"
    cases = cases_of([getattr(problems, name) for name in names], quick=True)
    assert {(case.formulation, case.data.family) for case in cases} == {
        *((name, "regression") for name in names[:3]),
        ("one_class_dual", "gaussian"),
    }


def test_a_file_is_read_for_the_formulations_task(cli, table):
    words = (
        "bench",
        table,
        "--drop=kind",
        "--solver=clarabel",
        "--tol=1e-6",
        "--repeats=1",
        "--json",
    )
    rows = cli(*words, "--out=a", "--label=Width", "--task=regression", "--epsilon=1/2").json[
        "rows"
    ]
    assert [(row["formulation"], row["status"]) for row in rows] == [
        ("svr", "solved"),
        ("svr_dual", "solved"),
    ]
    assert (
        "other problems"
        in cli(*words, "--out=a", "--label=Width", "--task=regression", fails=True).err
    )
    [row] = cli(*words, "--out=b", "--formulation=one_class_dual").json["rows"]
    assert (row["features"], row["status"]) == (rows[0]["features"] + 1, "solved")
    mixed = "--formulation=svr", "--formulation=dual"
    assert "one task at a time" in cli(*words, "--out=c", *mixed, fails=True).err


def test_labels_that_a_classifier_cannot_take_are_refused(tmp_path, blobs):
    with pytest.raises(ValueError, match=r"only -1 and \+1"):
        benchmark.run(tmp_path, [problems.hinge], data={"b": (blobs[0], blobs[1] + 1)})


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["table.csv", "--instances=2"], "--instances draws built-in"),
        (["--formulation=dual", "--epsilon=1"], "--epsilon has no meaning"),
    ],
)
def test_an_option_is_used_or_refused(cli, table, words, cause):
    assert cause in cli("bench", "--out=b", *words, fails=True).err


def test_a_formulation_that_a_pattern_leaves_out_is_named(cli):
    forms = "--formulation=dual", "--formulation=soft_margin"
    said = cli("bench", "--quick", "--out=b", "--only=*x20-C1-*-warm", "--solver=scs", *forms)
    assert "dual is left out. --only matches none" in said.err
    assert "soft_margin is left out. --only matches just its sweep" in said.err
    assert "sweep.csv" in said.out
    assert "results.csv" not in said.out
    assert "| dual | --only matches none" in Path("b/report.md").read_text("utf-8")


def test_a_name_that_matches_nothing_is_refused(tmp_path):
    with pytest.raises(ValueError, match="like gaussian-30x5-C1-hinge"):
        benchmark.run(tmp_path, [problems.hinge], quick=True, only=["gausian*"])


def test_another_programs_results_are_left_alone(tmp_path):
    (tmp_path / "results.csv").write_text("mine")
    with pytest.raises(ValueError, match="another kind"):
        benchmark.run(tmp_path, quick=True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
