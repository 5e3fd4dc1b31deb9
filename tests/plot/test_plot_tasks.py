"""Regression, novelty detection, one feature, and models with β = 0."""

import functools

import cvxpy as cp
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from legibility import faults
from matplotlib import pyplot
from matplotlib.contour import ContourSet
from sklearn import svm as reference
from sklearn.compose import TransformedTargetRegressor
from sklearn.linear_model import HuberRegressor, RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import cvxsvm
from cvxsvm import SVC, kernels, plot, problems, samples, solve
from cvxsvm.plot.by_task import draw_model

XOR = np.array([[1, 1], [-1, -1], [1, -1], [-1, 1]]) * 0.3 + [0.1, 7], np.array([1, 1, -1, -1])
GAUSSIAN = kernels.Gaussian(1.0)


@pytest.fixture
def wave():
    rng = np.random.default_rng(0)
    X = rng.uniform(-3, 3, (30, 3))
    return X, np.sin(X[:, 0]) + rng.normal(0, 0.2, 30)


def labels(ax):
    return ax.get_legend_handles_labels()[1]


def marked(ax, *words):
    """The places of the marks whose label holds one of these words, in order from the left."""
    found = [c.get_offsets() for c in ax.collections if any(w in c.get_label() for w in words)]
    return sorted(np.vstack(found).tolist())


def tube_lines(ax):
    """The abscissae, f, and the two dashed edges."""
    f, low, high = ax.lines
    return f.get_xdata(), f.get_ydata(), low.get_ydata(), high.get_ydata()


def contour_vertices(ax):
    lines = [c for c in ax.collections if isinstance(c, ContourSet) and not c.filled]
    return np.vstack([np.empty((0, 2)), *(p.vertices for c in lines for p in c.get_paths())])


TUBES = {
    "primal": lambda X, y: solve(problems.svr(X, y, epsilon=0.25)),
    "dual": lambda X, y: solve(problems.svr_dual(X, y, GAUSSIAN, epsilon=0.25)),
    "ours": lambda X, y: cvxsvm.SVR(epsilon=0.25).fit(X, y),
    "theirs": lambda X, y: reference.SVR(epsilon=0.25, tol=1e-9).fit(X, y),
    "pipeline": lambda X, y: make_pipeline(StandardScaler(), cvxsvm.SVR(epsilon=0.25)).fit(X, y),
    "search": lambda X, y: GridSearchCV(cvxsvm.SVR(), {"epsilon": [0.25]}, cv=2).fit(X, y),
}


@pytest.mark.parametrize("features", [1, 3])
@pytest.mark.parametrize("kind", TUBES)
def test_the_tube_is_epsilon_around_f_and_rings_the_rows_that_reach_it(wave, kind, features):
    X, y = wave[0][:, :features], wave[1]
    model = TUBES[kind](X, y)
    ax, predicted = plot.tube(model, X, y), model.predict(X)
    across, f, low, high = tube_lines(ax)
    np.testing.assert_allclose(f, model.predict(across[:, None]) if features == 1 else across)
    np.testing.assert_allclose([f - low, high - f], 0.25)
    places = np.column_stack([X[:, 0] if features == 1 else predicted, y])
    reaching = np.abs(y - predicted) > 0.25 - 1e-5
    assert 0 < reaching.sum() < len(y)
    np.testing.assert_allclose(marked(ax, "support"), sorted(places[reaching].tolist()))


def test_nu_svr_is_drawn_with_the_epsilon_that_it_found(wave):
    X, y = wave[0][:, :1], wave[1]
    found = solve(problems.nu_svr_dual(X, y, GAUSSIAN, nu=0.4))
    epsilon = np.abs(y - found.scores)[found.free_support[0]]
    others = [module.NuSVR(gamma=1, nu=0.4, tol=1e-8).fit(X, y) for module in (cvxsvm, reference)]
    for model in found, *others:
        _, f, _, high = tube_lines(plot.tube(model, X, y))
        np.testing.assert_allclose(high - f, epsilon, rtol=1e-4)


def test_a_transformed_target_has_its_tube_in_the_users_units(wave):
    X, y = wave[0][:, :1], np.exp(wave[1])
    model = TransformedTargetRegressor(
        reference.SVR(epsilon=0.25), func=np.log, inverse_func=np.exp
    )
    _, f, low, high = tube_lines(plot.tube(model.fit(X, y), X, y))
    np.testing.assert_allclose([f / low, high / f], np.exp(0.25))


def test_new_rows_are_not_called_support_vectors(wave):
    X, y = wave
    model = TUBES["primal"](X, y)
    ax = plot.tube(model, X[::-1], y)
    assert "support" not in " ".join(labels(ax))
    assert len(marked(ax, "outside")) == (np.abs(y - model.predict(X[::-1])) >= 0.25).sum()


def test_sparse_rows_are_known_as_the_training_data(wave):
    X, y = sp.csr_array(wave[0]), wave[1]
    model = TUBES["primal"](X, y)
    assert len(marked(plot.tube(model, X, y), "support")) == len(model.support)


def test_a_model_with_no_tube_gets_f_alone(wave):
    X, y = wave
    beta, beta0 = cp.Variable(3), cp.Variable()
    objective = cp.Minimize(cp.sum_squares(X @ beta + beta0 - y) + cp.norm1(beta))
    lasso = solve(problems.Primal(cp.Problem(objective), X, y, beta, beta0, task="regression"))
    for model in lasso, HuberRegressor().fit(X, y):  # whose epsilon is not a tube's
        assert labels(plot.tube(model, X, y)) == ["data", "$f(x)$"]


def test_a_relevance_machine_gets_error_bars_and_no_margins(wave):
    X, y = wave[0][:, :1], wave[1]
    model = cvxsvm.RVR(gamma=1).fit(X, y)
    ax = plot.tube(model, X, y)
    x, edge = next(c for c in ax.collections if "dev" in c.get_label()).get_paths()[0].vertices.T
    f, std = model.predict(x[:, None], return_std=True)
    np.testing.assert_allclose(np.abs(edge - f), std)
    assert [x for x, _ in marked(ax, "relevance")] == sorted(model.relevance_vectors_[:, 0])
    [marker] = next(c for c in ax.collections if "relevance" in c.get_label()).get_paths()
    assert len(marker.vertices) == 5  # a diamond, unlike the circle of a free support vector

    X, y = wave[0], np.sign(wave[1])
    shown = labels(plot.boundary(cvxsvm.RVC(kernel="linear").fit(X, y), X, y, resolution=20))
    assert shown[2:] == ["$f(x) = 0$", "relevance vector"]


@pytest.mark.parametrize("columns", [["size"], ["size", "colour"]])
def test_a_stored_model_has_its_tube(cli, wave, columns):
    X, y = wave
    table = pd.DataFrame({"size": X[:, 0], "colour": ["red", "blue"] * 15, "price": 100 * y})
    table[[*columns, "price"]].to_csv("t.csv", index=False)
    cli("fit", "t.csv", "--task", "regression", "-C", 100, "--epsilon", 25, "--model", "m.npz")
    model = cvxsvm.load_model("m.npz")
    ax = plot.tube(model, table[columns], table["price"])
    _, f, low, high = tube_lines(ax)
    np.testing.assert_allclose([f - low, high - f], 25)
    residuals = np.abs(table["price"] - model.predict(table[columns]))
    assert len(marked(ax, "outside")) == (residuals > 25 - 1e-3).sum() > 0
    assert ax.get_ylabel() == "price"


def test_each_plot_refuses_another_tasks_model_and_names_the_right_one(wave):
    X, y = wave
    regression, classifier = TUBES["primal"](X, y), solve(problems.soft_margin(*XOR))
    for call, remedy in [
        (lambda: plot.boundary(regression, X, y), "plot.tube"),
        (lambda: plot.regions(regression, X, y), "plot.tube"),
        (lambda: plot.kkt_staircase(regression), "not of regression"),
        (lambda: plot.tube(classifier, *XOR), "plot.boundary"),
        (lambda: plot.tube(problems.svr(X, y), X, y), "Solve or fit"),
        (lambda: plot.tube(regression, X, y[1:]), "per row"),
        (lambda: plot.boundary(classifier, XOR[0], None), "not None"),
        (lambda: plot.losses(problems.svr, problems.hinge), "classification and regression"),
    ]:
        with pytest.raises(ValueError, match=remedy):
            call()
    assert not pyplot.get_fignums()


def test_regression_losses_are_drawn_against_the_residual():
    def pinball(X, y):
        y_hat, beta, beta0 = cp.Variable(len(y)), cp.Variable(X.shape[1]), cp.Variable()
        loss = cp.maximum(0.9 * (y - y_hat), 0.1 * (y_hat - y))
        problem = cp.Problem(cp.Minimize(cp.sum(loss)), [y_hat == X @ beta + beta0])
        return problems.Primal(problem, X, y, beta, beta0, loss=loss, task="regression")

    ax = plot.losses(functools.partial(problems.svr, C=7, epsilon=4), pinball)
    insensitive, tilted = (line.get_data() for line in ax.lines[-2:])
    assert np.interp([-10, -4, 1, 4, 5], *insensitive) == pytest.approx([6, 0, 0, 0, 1])
    assert np.interp([-10, 10], *tilted) == pytest.approx([1, 9])
    assert "residual" in ax.get_xlabel()
    assert "insensitive" in labels(ax)[0]


@pytest.mark.parametrize("kind", ["solution", "ours", "theirs"])
def test_a_one_class_boundary(kind):
    X, _ = samples.moons(40)
    if kind == "solution":
        model = solve(problems.one_class_dual(X, None, GAUSSIAN, nu=0.3))
    else:
        module = cvxsvm if kind == "ours" else reference
        model = module.OneClassSVM(gamma=1, nu=0.3, tol=1e-9).fit(X)
    ax, f = plot.boundary(model, X, None, slack=True, resolution=100), model.decision_function(X)
    scale = np.abs(f).max()
    assert np.abs(model.decision_function(contour_vertices(ax))).max() < 0.02 * scale
    assert marked(ax, "outside") == sorted(X[f < -1e-4 * scale].tolist())
    assert marked(ax, "support") == sorted(X[f < 1e-4 * scale].tolist())
    assert len(ax.texts) == len(marked(ax, "outside"))


@pytest.mark.parametrize(
    ("fit", "data"),
    [
        (lambda X, y: solve(problems.least_squares(X, y)), XOR),
        (lambda X, y: solve(problems.soft_margin(X, y)), samples.disc_in_ring()),
        (lambda X, y: solve(problems.dual(X, y, C=1e5)), samples.disc_in_ring()),
        (SVC(kernel="linear").fit, samples.disc_in_ring()),
        (RidgeClassifier().fit, XOR),
    ],
)
def test_no_line_is_drawn_from_rounding_error(fit, data):
    model = fit(*data)
    for ax in [
        plot.boundary(model, *data, heat=True, slack=True, resolution=40),
        plot.regions(model, *data, resolution=40),
        plot.boundaries({"it": model}, *data),
    ]:
        assert not any(isinstance(c, ContourSet) for c in ax.collections)
        assert sum(r"\beta = 0" in label for label in labels(ax)) == 1


def test_a_small_beta_is_not_taken_for_rounding_error(blobs):
    for X, C in (blobs[0], 1e-8), (blobs[0] * 1e9, 1e-18):
        ax = plot.boundary(solve(problems.soft_margin(X, blobs[1], C=C)), X, blobs[1])
        assert len(contour_vertices(ax))


def test_no_line_is_drawn_where_a_kernel_has_faded_to_rounding_error():
    X, y = XOR

    class Faded:
        def decision_function(self, Z):
            return kernels.Gaussian(400.0)(np.asarray(Z), X) @ y + 1e-17

    ax = plot.boundary(Faded(), X, y, margins=False)
    assert not len(contour_vertices(ax))
    assert "rounding" in labels(ax)[-1]


def test_a_slice_along_which_f_is_constant_is_not_called_beta_zero():
    X = np.array([[0, 0, -1], [1, 1, -1], [0, 0, 1], [1, 1, 1]])
    ax = plot.boundary(solve(problems.hard_margin(X, X[:, 2])), X, X[:, 2], features=(0, 1))
    assert not len(contour_vertices(ax))
    assert [label for label in labels(ax) if "constant" in label] == [
        "$f$ is constant\non this slice."
    ]


def test_with_one_feature_an_arrow_is_as_long_as_its_slack():
    X, y = [[0], [1], [3], [6], [3.5]], [-1, -1, 1, 1, -1]
    found = solve(problems.soft_margin(X, y))
    ax = plot.boundary(found, X, y, slack=True)
    lengths = [abs(arrow.xy[1] - arrow.xyann[1]) for arrow in ax.texts]
    assert sorted(lengths) == pytest.approx(sorted(found.slack[found.slack > 1e-6]))


def test_a_model_is_drawn_by_its_task_under_the_users_names(wave):
    X, y = wave
    names = {"feature_names": ["a", "b"], "target_name": "t"}
    X2, three = X[:, :2], np.digitize(y, [-0.5, 0.5])
    for model, points, targets, axes, entry in [
        (TUBES["primal"](X2, y), X2, y, ("prediction $f(x)$", "t"), "$f(x)$"),
        (SVC(kernel="linear").fit(X2, three), X2, three, ("a", "b"), "2"),
        (SVC(kernel="linear").fit(X2, y > 0), X2, y > 0, ("a", "b"), r"$f(x) = \pm 1$"),
        (solve(problems.one_class_dual(X2, None, GAUSSIAN)), X2, None, ("a", "b"), "outside"),
    ]:
        ax = draw_model(model, points, targets, **names)
        assert (ax.get_xlabel(), ax.get_ylabel()) == axes
        assert entry in labels(ax)
    ax = draw_model(TUBES["primal"](X[:, :1], y), X[:, :1], y, feature_names=["a"], scaled=True)
    ax.figure.canvas.draw()
    assert (ax.get_xlabel(), faults(ax.figure)) == ("a, scaled", [])


def test_a_grid_of_regression_errors_is_not_drawn_as_percentages(wave):
    grid = {"C": [0.1, 1], "epsilon": [0.1, 0.5]}
    for scoring, sign, name in (None, 1, "R²"), ("neg_root_mean_squared_error", -1, "RMSE"):
        search = GridSearchCV(reference.SVR(), grid, scoring=scoring, cv=2).fit(*wave)
        ax, scores = plot.tuning_grid(search), search.cv_results_["mean_test_score"]
        np.testing.assert_allclose(ax.images[0].get_array(), sign * scores.reshape(2, 2).T)
        assert ax.figure.axes[1].get_ylabel() == f"cross-validated {name}"
        outlined = ax.patches[0].get_xy()[:4].mean(axis=0)
        assert outlined == pytest.approx(divmod(search.best_index_, 2))
