"""The classifiers, against scikit-learn's checks and against LIBSVM."""

import pickle

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import svm
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_iris, load_wine, make_blobs
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import chi2_kernel, laplacian_kernel, rbf_kernel
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.utils.estimator_checks import check_estimator

from cvxsvm import (
    SVC,
    AccuracyWarning,
    FarFieldGuard,
    FormulationClassifier,
    IndefiniteKernelError,
    NotSeparableError,
    kernels,
    problems,
)
from cvxsvm.estimators import multiclass
from cvxsvm.estimators.tuning import tune


@pytest.fixture(params=[2, 4], ids=["binary", "four_classes"])
def data(request):
    X, y = make_blobs(160, 3, centers=request.param, cluster_std=5, random_state=1)
    return scale(X), np.array(["ant", "bee", "cat", "dog"])[y]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "estimator",
    [SVC(), FormulationClassifier(problems.logistic, params={"lam": 1.0})],
    ids=["SVC", "FormulationClassifier"],
)
def test_check_estimator(estimator):
    results = check_estimator(estimator, on_fail=None)
    assert len(results) > 40
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"] == []


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"kernel": "linear", "C": 3, "decision_function_shape": "ovo"},
        {"kernel": "poly", "degree": 2, "coef0": 1, "gamma": "auto"},
        {"class_weight": "balanced", "gamma": 2.0},
        {"class_weight": {"ant": 4}},
    ],
)
def test_a_replacement_for_scikit_learn(data, options):
    X, y = data
    ours = SVC(**options).fit(X, y)
    theirs = svm.SVC(tol=1e-10, break_ties="decision_function_shape" not in options, **options)
    theirs.fit(X, y)
    for name in "support_", "n_support_", "support_vectors_", "classes_":
        assert_array_equal(getattr(ours, name), getattr(theirs, name))
    for name in "dual_coef_", "intercept_", *["coef_"] * (options.get("kernel") == "linear"):
        assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-3)
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-4)
    assert max(solution.gap for solution in ours.solutions_) <= 1e-9


def test_sample_weights_and_sparse_input(data):
    X, y = data
    weight = np.random.default_rng(0).uniform(0.1, 3, len(y))
    ours = SVC(gamma=1).fit(sp.csr_matrix(X), y, weight)
    theirs = svm.SVC(gamma=1, tol=1e-10).fit(X, y, weight)
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-4)


def test_a_class_without_weight_is_left_out():
    X, y = load_iris(return_X_y=True)
    weighted, without = SVC().fit(X, y, y != 0), SVC().fit(X[50:], y[50:])
    assert_array_equal(weighted.support_, without.support_ + 50)
    assert_allclose(weighted.decision_function(X), without.decision_function(X), atol=1e-8)


@pytest.mark.parametrize(
    ("name", "function"),
    [("rbf", rbf_kernel), ("laplacian", laplacian_kernel), ("chi2", chi2_kernel)],
)
def test_named_callable_and_precomputed_kernels_agree(data, name, function):
    X, y = np.abs(data[0]), data[1]
    expected = SVC(kernel=name, gamma=0.7).fit(X, y).binary_scores(X[:9] + 1)
    called = SVC(kernel=lambda A, B: function(A, B, gamma=0.7)).fit(X, y)
    stored = pickle.loads(pickle.dumps(SVC(kernel="precomputed").fit(function(X, gamma=0.7), y)))
    new = function(X[:9] + 1, X, gamma=0.7)
    assert_allclose(called.binary_scores(X[:9] + 1), expected, atol=1e-7)
    assert_allclose(stored.binary_scores(new), expected, atol=1e-7)
    assert_allclose(stored.solutions_[-1].decision_function(new), expected[:, -1], atol=1e-7)


def test_sigmoid_needs_clipping(blobs):
    X, y = blobs
    with pytest.raises(IndefiniteKernelError):
        SVC(kernel="sigmoid", coef0=1).fit(X, y)
    clipped = SVC(kernel="sigmoid", coef0=1, indefinite="clip").fit(X, y)
    assert_allclose(clipped.decision_function(X), clipped.solutions_[0].scores, atol=1e-9)


def test_hard_margin(blobs, separable):
    assert SVC(kernel="linear", C=np.inf).fit(*separable).solutions_[0].slack.max() < 1e-9
    with pytest.raises(NotSeparableError):
        SVC(kernel="linear", C=np.inf).fit(*blobs)


def test_an_uncertified_fit_warns():
    X, y = load_wine(return_X_y=True)
    with pytest.warns(AccuracyWarning, match="binary problems.*scaling"):
        SVC(kernel="poly", degree=5, gamma=1, coef0=1).fit(X + 1e4, y)


def test_one_vs_rest_and_k_minus_one():
    X, y = load_iris(return_X_y=True)
    theirs = OneVsRestClassifier(svm.SVC(tol=1e-10)).fit(X, y).decision_function(X)
    assert_allclose(
        SVC(multiclass="ovr", n_jobs=2).fit(X, y).decision_function(X), theirs, atol=1e-4
    )
    fewer = SVC(multiclass="k-1").fit(X, y)
    assert len(fewer.solutions_) == 2
    assert_array_equal(fewer.predict(X) == 2, theirs[:, :2].max(axis=1) < 0)


def test_votes_and_ties():
    scores = np.array([[-0.7710, 0.7957, 1.0336], [0.1, -0.9, 0.2]])  # f₁₂, f₁₃, f₂₃
    assert_array_equal(multiclass.votes("ovo", 3, scores), [[1, 2, 0], [1, 1, 1]])
    assert_array_equal(multiclass.class_scores("ovo", 3, scores).argmax(axis=1), [1, 2])


def test_logistic_probabilities(blobs):
    ours = FormulationClassifier(problems.logistic, params={"lam": 2.0}).fit(*blobs)
    theirs = LogisticRegression(C=0.5, tol=1e-10).fit(*blobs)
    assert_allclose(ours.predict_proba(blobs[0]), theirs.predict_proba(blobs[0]), atol=1e-6)
    assert not hasattr(FormulationClassifier(problems.hinge), "predict_proba")


def test_a_kernel_builder_is_the_same_as_svc(data):
    X, y = data
    params = {"kernel": kernels.Gaussian(1.0), "C": 2}
    literal = FormulationClassifier(problems.kernel_dual, params=params).fit(X, y)
    expected = SVC(gamma=1, C=2, multiclass="ovr").fit(X, y).decision_function(X)
    assert_allclose(literal.decision_function(X), expected, atol=1e-7)


@pytest.mark.parametrize(
    ("estimator", "grid"),
    [
        (SVC(), {"svc__C": [1e-3, 1]}),
        (
            FormulationClassifier(problems.hinge),
            {"formulationclassifier__params": [{"lam": 1e9}, {"lam": 1}]},
        ),
    ],
)
def test_pipeline_search_and_calibration(estimator, grid):
    X, y = load_wine(return_X_y=True, as_frame=True)
    search = GridSearchCV(make_pipeline(StandardScaler(), estimator), grid, cv=3).fit(X, y)
    assert search.best_index_ == 1
    assert CalibratedClassifierCV(search.best_estimator_, cv=2).fit(X, y).score(X, y) > 0.95


def test_data_frames_keep_their_names(blobs):
    frame = pd.DataFrame(blobs[0], columns=["a", "b"])
    with pytest.raises(ValueError, match="feature names"):
        SVC().fit(frame, blobs[1]).predict(frame[["b", "a"]])


def test_the_far_field_class(data):
    model = SVC().fit(*data)
    assert model.far_field_class_ == model.predict([[1e3, -1e3, 0]])[0]
    assert SVC(kernel="linear").fit(*data).far_field_class_ is None


@pytest.mark.parametrize("features", [2, 60])
def test_the_guard_flags_rejects_and_sees_a_shift(features):
    X = make_blobs(1200, features, centers=3, random_state=0)[0]
    guard, fresh = FarFieldGuard().fit(X[:600]), X[600:]
    assert guard.flags(fresh).mean() < 0.03
    assert list(guard.reject([X[:600].mean(axis=0) + 100, X[0]], ["a", "b"])) == [None, "b"]
    assert not guard.shift(fresh).shifted
    assert guard.shift(fresh + 1).shifted


def test_tuning_holds_each_row_out_once_and_never_trains_on_it():
    y, seen = np.repeat([0, 1, 2], [20, 12, 1]), []

    def predict(setting, train, test):
        assert not set(train) & set(test)
        assert (y[test] == 1).sum() == 3
        seen.extend(test)
        return np.full(len(test), setting["answer"])

    tuning = tune(predict, {"answer": [1, 0]}, y, folds=4)
    assert sorted(seen) == sorted([*range(33)] * 2)
    assert_allclose(tuning.errors, [21 / 33, 13 / 33])
    assert tuning.best == {"answer": 0}


@pytest.mark.parametrize("rows", [60, 1500])
def test_the_guard_raises_no_false_alarm_on_lumpy_data(rows):
    flagged = []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        X = 1.0 * (rng.random((rows + 1000, 30)) < np.geomspace(0.01, 0.5, 30))
        shift = FarFieldGuard().fit(X[:rows]).shift(X[rows:])
        assert not shift.shifted
        flagged.append(shift.flagged)
    assert np.mean(flagged) < 0.025
