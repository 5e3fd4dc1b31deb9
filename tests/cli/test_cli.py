import csv
import inspect
import os
import shlex
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from cvxsvm import problems
from cvxsvm._base import BUILDERS
from cvxsvm._phrases import shell_command
from cvxsvm.builders import built_ins
from cvxsvm.solving.solvers import installed

CLASSIFIERS = [
    name
    for name, builder in built_ins().items()
    if builder.task == "classification" and set(builder.required) <= {"kernel"}
]
SQUARE = "x1,x2,y\n1,1,a\n1,-1,a\n-1,1,b\n-1,-1,b\n"


def written(text, name="data.csv"):
    Path(name).write_text(text, "utf-8")
    return name


def test_compare_on_the_bundled_data(cli):
    out = cli("compare").out
    assert "breast cancer" in out
    assert "Primal and dual agree" in out
    assert max(map(len, out.splitlines())) <= 100


@pytest.mark.parametrize(("kernel", "dual"), [("linear", "dual"), ("rbf", "kernel_dual")])
def test_compare_puts_every_form_on_one_scale(cli, table, kernel, dual):
    flags = "--time-limit", 600, "--json", "--plot", "p.png"  # a slow machine must not cut OSQP off
    result = cli("compare", table, "-C", 4, "--kernel", kernel, *flags).json
    *rows, peer = result["rows"]
    forms = "soft_margin", "hinge", dual
    expected = [(form, solver) for form in forms for solver in ("SCS", "OSQP", "ECOS")]
    assert [(row["formulation"], row["solver"]) for row in rows] == expected
    for row in (row for row in rows if row["solver"] in installed()):
        assert row["objective"] == pytest.approx(result["optimum"]["objective"], rel=1e-5)
        assert row["beta_distance"] < 1e-3
    assert result["agree"]
    assert (peer["solver"], peer["status"]) == ("LIBSVM", "reference")
    assert 0 < peer["gap"] < 1e-2
    assert Image.open("p.png").width > 1000


@pytest.mark.parametrize(
    "flags",
    [
        "--task regression --label Height --epsilon 0.3",
        "--formulation svr --dual svr_dual --label Height",
        "--formulation nu_svr_dual --kernel rbf --label Height --nu 0.3",
        "--task novelty --kernel rbf --nu 0.2",
    ],
)
def test_compare_takes_every_task(cli, table, flags):
    flags = f"{flags} --drop kind --sample 40 --solver clarabel --json --plot p.png"
    result = cli("compare", table, *flags.split()).json
    assert result["task"] == ("novelty" if "novelty" in flags else "regression")
    primal, dual = (row["objective"] for row in result["rows"])
    assert primal == pytest.approx(dual, rel=1e-6)
    assert result["agree"]


def test_a_row_without_an_answer_says_why(cli, monkeypatch):
    present = [name for name in installed() if name != "ECOS"]
    monkeypatch.setattr("cvxsvm.solving.solvers.installed", lambda: present)
    flags = "--formulation logistic --lam 1 --sample 20 --time-limit 0.5"
    text = " ".join(cli("compare", *flags.split()).out.split())
    assert text.count("pip install ecos") == 1
    assert "OSQP cannot" in text


def test_output_is_utf8_even_where_the_default_is_not(tmp_path):
    command = [sys.executable, "-m", "cvxsvm", "derive", "soft_margin", "--python"]
    as_on_windows = os.environ | {"PYTHONIOENCODING": "cp1252"}
    source = subprocess.run(command, env=as_on_windows, capture_output=True, check=True).stdout
    assert "α" in source.decode("utf-8")
    compile(source, "dual.py", "exec")


def test_a_command_is_quoted_for_the_users_shell(monkeypatch):
    words = "cvxsvm", "--drop", "my id", "--only", "a&b*", r"C:\data\x.csv"
    monkeypatch.setattr("cvxsvm._phrases.os", SimpleNamespace(name="posix"))
    assert tuple(shlex.split(shell_command(*words))) == words
    monkeypatch.setattr("cvxsvm._phrases.os", SimpleNamespace(name="nt"))
    assert shell_command(*words) == r'cvxsvm --drop "my id" --only "a&b*" C:\data\x.csv'


def test_compare_checks_homework(cli):
    out = cli("compare", written(SQUARE), "--points").out
    assert "β = (-1, 0)" in out
    assert "β₀ = 0," in out
    points = cli("compare", "data.csv", "--points", "--json").json["points"]
    assert sum(point["alpha"] for point in points) == pytest.approx(1)
    assert [point["margin"] for point in points] == pytest.approx([1] * len(points))


@pytest.mark.parametrize("minus", ["-", "−"])
def test_plus_is_the_positive_class(cli, minus):
    data = written(SQUARE.replace("a", "+").replace("b", minus))
    assert cli("compare", data, "--json").json["optimum"]["beta"] == pytest.approx([1, 0])
    cli("fit", data, "--model", "m.npz")
    rows = cli("predict", "m.npz", data, "--json").json["predictions"]
    assert [(row["prediction"], row["score"] > 0) for row in rows[1:3]] == [
        ("+", True),
        (minus, False),
    ]


def test_compare_explains_an_interval(cli):
    out = cli("compare", written("0,-1\n1,-1\n3,1\n6,1\n"), "-C", 0.01).out
    assert "every β₀ in [-1, 0.52] is optimal" in " ".join(out.split())


def test_compare_admits_a_disagreement(cli, table, monkeypatch):
    monkeypatch.setattr("cvxsvm.studies.primal_dual.SOLVER_TOL", 0.3)
    result = cli("compare", table, "--solver", "clarabel", "--json").json
    assert not result["agree"]
    assert "Stopped short" in result["verdict"]


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("compare absent.csv", "absent.csv: No such file"),
        ("compare table.csv -C inf", "not linearly separable"),
        ("compare table.csv -C 0", "-C must be above 0"),
        ("compare table.csv --label colour", "3 classes (blue, grün, red). Pick two"),
        ("compare table.csv --label colour --classes red pink", "ones of: blue"),
        ("compare table.csv --kernel sigmoid --coef0 1", "--indefinite clip"),
        ("compare table.csv --formulation svr --task novelty", "for regression, not novelty"),
        ("compare table.csv --epsilon 1", "--epsilon has no meaning"),
        ("compare table.csv --gamma 2", "--gamma has no meaning"),
        ("compare table.csv --solver gurobi", "not installed"),
        ("compare table.csv --plot p.doc", ".png, .pdf or .svg"),
        ("fit table.csv --model table.csv", "would destroy"),
        ("fit table.csv --model nowhere/m.npz", "not a folder"),
        ("fit table.csv --model m.npz --lam 1", "--lam has no meaning"),
        ("fit table.csv --model m.npz --formulation logistic --kernel rbf", "is linear"),
        ("fit table.csv --model m.npz --formulation logistic --solver osqp", "OSQP cannot take"),
        ("fit table.csv --model m.npz --formulation hard_margin --tune", "nothing left to tune"),
        ("fit table.csv --model m.npz --label size", "no column 'size'"),
        ("fit table.csv --model m.npz --formulation feature_primal", "needs h, which"),
        ("fit table.csv", "Give --model FILE"),
        ("fit table.csv --folds 2 --keep NA --missing NA", "both --keep and --missing"),
        ("fit table.csv --folds 2 --encoding klingon", "no encoding 'klingon'"),
        ("predict m.npz table.csv --out p.ods", "Use .csv, .tsv or .xlsx"),
        ("predict table.csv table.csv", "not a cvxsvm model"),
        ("show perceptron", "Choose one of: misclassification"),
        ("figures mona-lisa", "--list"),
        ("bench --out . -C 2", "apply to DATA"),
    ],
)
def test_errors_name_a_remedy_and_lose_nothing(cli, table, args, message):
    before = table.read_bytes()
    assert message in cli(*args.split(), fails=True).err
    assert table.read_bytes() == before
    assert list(table.parent.iterdir()) == [table]


@pytest.mark.parametrize(
    "args", ["explore --no-open", "bench --out o --export --quick --only gaussian-30x*-dual"]
)
def test_a_data_option_without_data_still_runs_and_warns(cli, monkeypatch, args):
    monkeypatch.setattr("cvxsvm.cli.explore.serve", lambda *_: None)
    assert "--scale has no effect" in cli(*args.split(), "--scale", "standard").err


def test_show_prints_every_builder_with_its_mathematics(cli):
    assert set(BUILDERS) == {name for name in problems.__all__ if name.islower()}
    listing = cli("show").out
    for name, build in BUILDERS.items():
        out = cli("show", name.replace("_", "-")).out
        assert name in listing
        assert "cp.Problem(objective" in out
        assert all(
            line in out for line in inspect.getdoc(build).partition("Parameters")[0].splitlines()
        )


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_fit_any_classifier(cli, separable, name):
    pd.DataFrame(separable[0]).add_prefix("x").assign(y=separable[1]).to_csv("d.csv", index=False)
    fitted = cli("fit", "d.csv", "--model", "m.npz", "--formulation", name, "--json")
    assert fitted.json["certified"] == (name != "logistic")
    assert ("--lam" in fitted.err) == (name == "logistic")
    assert cli("predict", "m.npz", "d.csv", "--json").json["correct"] == 100


def test_tuning_finds_what_a_later_fit_can_repeat(cli, table):
    options = table, "--scale", "standard", "--json", "--jobs", 1
    tuned = cli("fit", *options, "--model", "a.npz", "--tune", "--plot", "p.svg").json
    assert 0.05 < tuned["cv_error"] < 0.25
    chosen = tuned["parameters"]
    cli("fit", *options, "--model", "b.npz", "-C", chosen["C"], "--gamma", chosen["gamma"])
    assert cli("predict", "a.npz", table).out == cli("predict", "b.npz", table).out


def test_predict_answers_every_row_and_says_what_is_odd(cli, table):
    cli("fit", table, "--model", "m.npz")
    new = "KIND,colour,height,width\nyes,red,1,1\nno,red,?,1\nmaybe,red,-1,-1\n,red,90,90\n"
    result = cli("predict", "m.npz", written(new), "--reject", "--out", "p.csv")
    rows = list(csv.DictReader(Path("p.csv").read_text().splitlines()))
    assert [row["prediction"] for row in rows] == ["yes", "", "no", ""]
    assert [row["far_field"] for row in rows] == ["False", "", "False", "True"]
    assert float(rows[0]["score"]) > 0 > float(rows[2]["score"])
    assert "never saw the label maybe" in result.err
    assert "50.00% (1 of 2)" in result.out
    summary = cli("predict", "m.npz", "data.csv", "--json").json
    assert summary["confusion"] == [[0, 0], [0, 1], [1, 0]]


def test_predict_notices_a_shift(cli, table):
    cli("fit", table, "--model", "m.npz")
    assert "shifted" not in cli("predict", "m.npz", table).err
    pd.read_csv(table).eval("Width = Width + 4").drop(columns="kind").to_csv("d.csv", index=False)
    result = cli("predict", "m.npz", "d.csv", "--json")
    assert "shifted" in result.err
    assert result.json["total"] is None


def test_users_text_stays_text(cli, table):
    names = {"no": "=cmd|[red]", "yes": "_$\\frac{$\x1b[2J"}
    frame = pd.read_csv(table).replace(names).drop(columns="colour")
    frame.rename(columns={"Width": "[/b]$_$"}).to_csv(table, index=False)
    fitted = cli("fit", table, "--model", "m.npz", "--plot", "p.png")
    predicted = cli("predict", "m.npz", table)
    assert "[/b]$_$" in fitted.out
    assert "=cmd|[red]" in predicted.err
    assert "\x1b" not in fitted.out + predicted.out + predicted.err
    assert {row[1][0] for row in list(csv.reader(predicted.out.splitlines()))[1:]} == {"'", "_"}


def test_it_runs_as_a_module_beside_a_students_problems_py(tmp_path):
    (tmp_path / "problems.py").write_text("raise SystemExit('the wrong problems')")
    command = [sys.executable, "-m", "cvxsvm", "show", "hinge"]
    assert (
        b"cp.pos" in subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout
    )


def test_a_cluster_trains_the_same_model(cli):
    distributed = pytest.importorskip("distributed")
    y = np.arange(90) % 3
    X = np.random.default_rng(0).normal(size=(90, 2)) + y[:, None]
    pd.DataFrame(X).add_prefix("x").assign(y=y).to_csv("d.csv", index=False)
    options = "fit", "d.csv", "--tune", "--kernel", "linear", "--model"
    cli(*options, "serial.npz", "--jobs", 1)
    with (
        distributed.LocalCluster(
            host="127.0.0.1", n_workers=2, threads_per_worker=1, dashboard_address=None
        ) as cluster,
    ):
        cli(*options, "spread.npz", "--scheduler", cluster.scheduler_address)
        assert cluster.scheduler.n_tasks > 3
    with np.load("serial.npz") as serial, np.load("spread.npz") as spread:
        assert serial["description"] == spread["description"]
        for name in "weights", "intercepts":
            np.testing.assert_allclose(serial[name], spread[name], atol=1e-10)
