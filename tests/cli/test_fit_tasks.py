"""fit and predict for regression, novelty, the RVM, probabilities and metrics, against peers."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn import metrics, svm
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from cvxsvm import RVC, RVR, SVC, load_model
from cvxsvm.estimators.tuning import splits_of

OWN = """
import cvxpy as cp
from cvxsvm import problems

def ridge(X, y, lam=1.0):
    beta, beta0 = cp.Variable(X.shape[1]), cp.Variable()
    objective = cp.Minimize(cp.sum_squares(X @ beta + beta0 - y) + lam * cp.sum_squares(beta))
    problem = cp.Problem(objective)
    return problems.Primal(problem=problem, beta=beta, beta0=beta0, X=X, y=y, task="regression")

def centred(X, y): return problems.svr(X, y - y.mean())
"""


def saved(X, y=None, name="d.csv"):
    frame = pd.DataFrame(X).add_prefix("x")
    (frame if y is None else frame.assign(y=y)).to_csv(name, index=False)
    return name


def predicted(cli, *args):
    return pd.read_csv(io.StringIO(cli("predict", *args).out))


@pytest.fixture
def wave():
    rng = np.random.default_rng(0)
    X = rng.uniform(-3, 3, (40, 1))
    return X, np.sin(X[:, 0]) + rng.normal(0, 0.1, 40)


@pytest.mark.parametrize(
    ("flags", "peer"),
    [
        ("--task regression --epsilon 0.2", svm.SVR(epsilon=0.2)),
        ("--task regression --nu 0.3", svm.NuSVR(nu=0.3)),
        ("--formulation svr_dual --epsilon 0.2", svm.SVR(epsilon=0.2)),
    ],
)
def test_regression_is_libsvms(cli, wave, flags, peer):
    X, y = wave
    fit = cli("fit", saved(X, y), "--model", "m.npz", "-C", 3, *flags.split(), "--json").json
    expected = peer.set_params(C=3, tol=1e-9).fit(X, y).predict(X)
    assert (fit["task"], fit["certified"]) == ("regression", True)
    assert fit["support_vectors"] == len(peer.support_)
    on_the_tube = peer.support_[abs(peer.dual_coef_[0]) < 2.99]
    assert fit["epsilon"] == pytest.approx(abs(y - expected)[on_the_tube].mean(), abs=1e-5)

    result = cli("predict", "m.npz", "d.csv", "--json").json
    assert [row["prediction"] for row in result["predictions"]] == pytest.approx(expected, abs=1e-5)
    assert result["rmse"] == pytest.approx(metrics.root_mean_squared_error(y, expected), abs=1e-5)
    assert result["r2"] == pytest.approx(metrics.r2_score(y, expected), abs=1e-5)
    assert load_model("m.npz").predict(X) == pytest.approx(expected, abs=1e-5)
    assert list(predicted(cli, "m.npz", saved(X))) == ["row", "prediction", "far_field"]


def test_regression_is_cross_validated(cli, wave):
    X, y = wave[0][:12], wave[1][:12]
    expected = cross_val_predict(svm.SVR(gamma=0.5, tol=1e-9), X, y, cv=LeaveOneOut())
    flags = "--task", "regression", "--gamma", 0.5, "--folds", 12, "--plot", "p.png", "--json"
    fit = cli("fit", saved(X, y), *flags).json
    assert fit["cv_rmse"] == pytest.approx(metrics.root_mean_squared_error(y, expected), abs=1e-5)
    assert fit["cv_r2"] == pytest.approx(metrics.r2_score(y, expected), abs=1e-5)
    assert Path("p.png").exists()


def test_tuning_does_not_depend_on_the_targets_units(cli, wave):
    flags = [
        "--task",
        "regression",
        "--tune",
        "--folds",
        "2",
        "--gamma",
        "0.5",
        "--jobs",
        "1",
        "--json",
    ]
    small, large = (cli("fit", saved(wave[0], wave[1] * unit), *flags) for unit in (1, 1e5))
    assert large.json["cv_r2"] == pytest.approx(small.json["cv_r2"], abs=1e-3)
    assert large.json["cv_r2"] > 0.9
    for name in "C", "epsilon":
        assert large.json["parameters"][name] == pytest.approx(1e5 * small.json["parameters"][name])
    assert "Warning" not in large.err


@pytest.mark.parametrize(
    ("unit", "flags", "warning"),
    [
        (1, "", ""),
        (1000, "", "ε = 0.1 is negligible"),
        (0.01, "", "ε = 0.1 covers all of the target"),
        (1000, "--epsilon 50", "C = 1 is small"),
        (1000, "--epsilon 0 -C 500", ""),
    ],
)
def test_options_out_of_proportion_to_the_target_are_named(cli, wave, unit, flags, warning):
    data = saved(wave[0], wave[1] * unit)
    err = cli("fit", data, "--model", "m.npz", "--task", "regression", *flags.split()).err
    assert warning in err
    assert bool(err) == bool(warning)
    if warning:  # its advice works
        advice = err.partition("try ")[2].partition(", or")[0].split()
        assert "e+" not in "".join(advice)
        assert not cli("fit", data, "--model", "m.npz", "--task", "regression", *advice).err
        assert cli("predict", "m.npz", data, "--json").json["r2"] > 0.9


def test_a_users_regression_is_stored(cli, blobs):
    Path("own.py").write_text(OWN)
    X, y = blobs[0], blobs[0] @ [2, -1] + 5
    cli("fit", saved(X, y), "--model", "m.npz", "--formulation", "own.py:ridge", "--lam", 0)
    assert predicted(cli, "m.npz", "d.csv").prediction.tolist() == pytest.approx(y, abs=1e-6)
    flags = "--model", "m.npz", "--formulation", "own.py:centred"
    assert "changes the targets" in cli("fit", "d.csv", *flags, fails=True).err


@pytest.mark.parametrize("flags", ["--task novelty", "--formulation one_class_dual"])
def test_novelty_is_libsvms(cli, blobs, flags):
    X, new = blobs[0], np.random.default_rng(1).normal(0, 2, (50, 2))
    cli("fit", saved(X), "--model", "m.npz", "--nu", 0.2, "--gamma", 0.5, *flags.split())
    expected = svm.OneClassSVM(nu=0.2, gamma=0.5, tol=1e-9).fit(X).predict(new)
    result = cli("predict", "m.npz", saved(new), "--json").json
    assert [row["prediction"] for row in result["predictions"]] == expected.tolist()
    assert 0 < result["novel"] == (expected < 0).sum() < 50
    assert load_model("m.npz").predict(new).tolist() == expected.tolist()


def test_novelty_tunes_to_the_narrowest_kernel_that_keeps_its_promise(cli, blobs):
    flags = [
        "--task",
        "novelty",
        "--nu",
        "0.1",
        "--tune",
        "--folds",
        "3",
        "--jobs",
        "1",
        "--plot",
        "p.png",
        "--json",
    ]
    fit = cli("fit", saved(blobs[0]), *flags).json
    limit = 0.1 + 2 * (0.1 * 0.9 / 100) ** 0.5
    rejected = {each["parameters"]["gamma"]: 1 - each["score"] for each in fit["settings"]}
    assert fit["parameters"]["gamma"] == max(g for g, share in rejected.items() if share <= limit)
    assert min(rejected) < fit["parameters"]["gamma"] < max(rejected)
    assert fit["cv_rejected"] == pytest.approx(rejected[fit["parameters"]["gamma"]])


def test_the_rvm_writes_standard_deviations(cli, wave):
    X, y = wave
    fit = cli(
        "fit", saved(X, y), "--model", "m.npz", "--task", "regression", "--rvm", "--json"
    ).json
    reference = RVR().fit(X, y)
    assert fit["rvm"]["relevance_vectors"] == len(reference.relevance_)
    assert fit["certified"] is None  # only its last step can be
    rows = predicted(cli, "m.npz", "d.csv")
    np.testing.assert_allclose([rows.prediction, rows["std"]], reference.predict(X, True), 1e-6)


def test_an_rvm_with_no_relevance_vector_is_stored(cli):
    cli("fit", saved(np.arange(8.0), 3.0), "--model", "m.npz", "--task", "regression", "--rvm")
    assert predicted(cli, "m.npz", "d.csv").prediction.tolist() == [3] * 8


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    ("flag", "reference"),
    [("--rvm", RVC()), ("--probability", SVC(probability=True, random_state=0))],
)
def test_probabilities_are_the_estimators(cli, blobs, classes, flag, reference):
    X, y = blobs[0][::2], np.array(["a", "b", "c"])[np.arange(50) * classes // 50]
    cli("fit", saved(X, y), "--model", "m.npz", flag)
    rows = predicted(cli, "m.npz", "d.csv").filter(like="probability_")
    assert list(rows) == [f"probability_{name}" for name in "abc"[:classes]]
    np.testing.assert_allclose(rows, reference.fit(X, y).predict_proba(X), atol=1e-6)


@pytest.mark.parametrize("flags", [[], ["--probability"]])
def test_the_logistic_loss_gives_its_own_probabilities(cli, blobs, flags):
    cli("fit", saved(*blobs), "--model", "m.npz", "--formulation", "logistic", *flags)
    expected = LogisticRegression(C=np.inf, tol=1e-10).fit(*blobs).predict_proba(blobs[0])
    np.testing.assert_allclose(predicted(cli, "m.npz", "d.csv").iloc[:, -2:], expected, atol=1e-5)


def test_any_formulation_can_be_calibrated(cli):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 1))
    truth = expit(3 * X[:, 0] + 1)
    flags = (
        "--formulation",
        "least_squares",
        "--probability",
        "--folds",
        2,
        "--metric",
        "neg_log_loss",
    )
    y = rng.random(400) < truth
    fit = cli("fit", saved(X, y), "--model", "m.npz", *flags, "--json").json
    assert fit["cv_score"] == pytest.approx(-metrics.log_loss(y, truth), abs=0.02)
    assert abs(predicted(cli, "m.npz", "d.csv").probability_True - truth).mean() < 0.04


@pytest.mark.parametrize("metric", ["balanced_accuracy", "roc_auc"])
def test_each_setting_is_scored_by_the_metric(cli, blobs, metric):
    X, y = blobs[0][:62], (blobs[1][:62] > 0).astype(int)
    flags = "--tune", "--gamma", 0.1, "--folds", 2, "--jobs", 1, "--metric", metric, "--json"
    fit, scorer = cli("fit", saved(X, y), *flags).json, metrics.get_scorer(metric)
    assert fit["metric"] == metric
    for setting in fit["settings"]:
        peer = svm.SVC(gamma=0.1, tol=1e-6, **setting["parameters"])
        folds = [scorer(peer.fit(X[a], y[a]), X[b], y[b]) for a, b in splits_of(y, 2)]
        assert setting["score"] == pytest.approx(np.mean(folds), abs=0.01)
    best = max(fit["settings"], key=lambda setting: round(setting["score"], 9))
    assert (fit["cv_score"], fit["parameters"]["C"]) == (best["score"], best["parameters"]["C"])


def test_json_keeps_the_note_on_the_edge_of_the_grid(cli, blobs):
    flags = "--tune", "--kernel", "linear", "--folds", 2, "--jobs", 1
    data = saved(blobs[0][:80] / 30, blobs[1][:80])
    note = "C = 100 is at the edge of the grid. A value beyond it may be better."
    assert note in cli("fit", data, *flags, "--json").json["notes"]
    assert cli("fit", data, *flags).out.count(note) == 1


def test_a_clipped_kernel_is_reported(cli, table):
    flags = table, "--model", "m.npz", "--indefinite", "clip"
    assert "kernel was clipped" in cli("fit", *flags, "--kernel", "sigmoid", "--coef0", 1).out
    assert cli("fit", *flags, "--kernel", "sigmoid", "--coef0", 1, "--json").json["clipped"]
    assert not cli("fit", *flags, "--json").json["clipped"]


def test_the_real_limits_on_rows_are_named(cli):
    data = saved(np.linspace(-1, 1, 5001), np.arange(5001) % 2)
    flags = "--model", "m.npz", "--kernel", "sigmoid"
    clipping = cli("fit", data, *flags, "--indefinite", "clip", fails=True).err
    assert "clipping a kernel is limited to 5,000" in clipping
    assert "cvxsvm fit" not in clipping
    assert "RVM is limited to 5,000" in cli("fit", data, *flags, "--rvm", "--tune", fails=True).err


def test_a_label_that_depends_on_the_date_is_learned(cli):
    days = pd.date_range("2021-01-01", periods=73, freq="5D")
    pd.DataFrame({"day": days, "late": days.month > 6}).to_csv("d.csv", index=False)
    fit = cli("fit", "d.csv", "--model", "m.npz", "--folds", 3, "--scale", "standard", "--json")
    assert fit.json["cv_accuracy"] > 0.95
    assert "Warning" not in fit.err
    for new in ["2021-02-02", "2021-11-02"], pd.to_datetime(["2021-02-02", "2021-11-02"]):
        assert load_model("m.npz").predict(pd.DataFrame({"day": new})).tolist() == ["False", "True"]


def test_the_weights_of_an_arff_file_are_used_or_refused(cli, blobs):
    X, y, weights = blobs[0][::4], blobs[1][::4], np.arange(25) % 3
    header = "@relation r\n@attribute a real\n@attribute b real\n@attribute y {-1,1}\n@data\n"
    rows = (f"{a},{b},{c:g},{{{w}}}\n" for (a, b), c, w in zip(X, y, weights, strict=True))
    Path("d.arff").write_text(header + "".join(rows))
    cli("fit", "d.arff", "--model", "m.npz", "--gamma", 1)
    repeated = SVC(gamma=1).fit(X.repeat(weights, axis=0), y.repeat(weights))
    np.testing.assert_allclose(
        load_model("m.npz").decision_function(X), repeated.decision_function(X), atol=1e-7
    )
    for command in "fit d.arff --model m.npz --rvm", "compare d.arff":
        assert "weights" in cli(*command.split(), fails=True).err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--task regression", "Regression needs numbers"),
        ("--epsilon 1", "--epsilon has no meaning"),
        ("--task novelty -C 2", "-C has no meaning"),
        ("--task novelty --rvm", "leave out --rvm"),
        ("--task novelty --folds 2 --metric accuracy", "no labels to score"),
        ("--task regression --nu 0.5 --epsilon 1", "--epsilon has no meaning"),
        ("--task regression --probability", "For error bars, use --rvm"),
        ("--task regression --multiclass ovr", "--multiclass has no meaning"),
        ("--task regression --class-weight balanced", "--class-weight has no meaning"),
        ("--task regression --formulation hinge", "for classification, not regression"),
        ("--rvm -C 2", "-C has no meaning for the RVM"),
        ("--rvm --formulation hinge", "Leave one out"),
        ("--metric roc_auc", "Add one, or leave it out"),
        ("--folds 2 --metric r2", "not one of scikit-learn's metrics for classification"),
        ("--folds 2 --label colour --metric f1", "Use --metric f1_macro"),
        ("--folds 2 --metric goodness", "balanced_accuracy"),
    ],
)
def test_an_option_is_used_or_refused(cli, table, flags, message):
    assert message in cli("fit", table, "--model", "m.npz", *flags.split(), fails=True).err
    assert not Path("m.npz").exists()


def test_the_motorcycle_data(public, cli):
    flags = [
        "--task",
        "regression",
        "--gamma",
        "0.02",
        "-C",
        "100",
        "--epsilon",
        "10",
        "--model",
        "m.npz",
        "--json",
    ]
    assert cli("fit", public / "mass/mcycle.csv", *flags).json["support_vectors"] == 78
    assert load_model("m.npz").predict([[20], [30]]) == pytest.approx(
        [-120.6248, 31.6676], abs=1e-3
    )
