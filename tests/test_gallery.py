"""Each figure's point, in numbers."""

from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import ndimage

from cvxsvm import compare, gallery, samples
from cvxsvm.gallery.losses import errors
from cvxsvm.gallery.margins import clearance

POINTS = {}


def point(check):
    POINTS[check.__name__.replace("_", "-")] = check
    return check


@pytest.mark.parametrize("name", gallery.RECIPES)
def test_the_figure_makes_its_point(name):
    figure = Figure()
    POINTS[name](gallery.RECIPES[name].draw(figure), figure.axes[0])


def test_the_index_lists_every_figure_in_order():
    folder = Path(__file__).parents[1] / "figures"
    index = " ".join((folder / "README.md").read_text("utf-8").split())
    places = [
        index.index(f"{r.caption} ![{name}]({name}.png)") for name, r in gallery.RECIPES.items()
    ]
    assert places == sorted(places)
    assert {path.stem for path in folder.glob("*.png")} == set(gallery.RECIPES)
    assert len(places) == 35
    assert sum(path.stat().st_size for path in folder.iterdir()) < 5e6


@pytest.mark.parametrize("kind", ["png", "pdf", "svg"])
def test_files_are_the_same_from_run_to_run(cli, kind):
    for folder in "ab":
        cli("figures", "hard-margin", "--out", folder, "--format", kind)
    assert Path(f"a/hard-margin.{kind}").read_bytes() == Path(f"b/hard-margin.{kind}").read_bytes()


def loss(ax, name, at):
    [line] = [line for line in ax.lines if line.get_label().startswith(name)]
    return np.interp(at, *line.get_data())


def angle(a, b):
    return np.degrees(np.arccos(min(1, a.beta @ b.beta * a.margin * b.margin)))


@point
def two_class_data(data, ax):
    X, y = data
    assert np.linalg.norm(X[y > 0].mean(axis=0) - X[y < 0].mean(axis=0)) > 2


@point
def loss_zero_one(_, ax):
    assert loss(ax, "0-1", [-0.01, 0.01]).tolist() == [1, 0]
    assert loss(ax, "0-1", -0.1) > loss(ax, "a chord", -0.1)


@point
def loss_squared(_, ax):
    assert loss(ax, "squared", [-1, 1, 3]) == pytest.approx([4, 0, 4])


@point
def boundary_least_squares(fit, ax):
    assert errors(fit) >= 5
    assert (fit.scores[70:] > 0).all()


@point
def loss_huber(_, ax):
    assert loss(ax, "Huber,", [-3, -2, -1, 0, 3, 4, 5]) == pytest.approx([12, 8, 4, 1, 4, 8, 12])


@point
def loss_huber_positive(_, ax):
    assert loss(ax, "Huberized", [-3, 0, 1, 5]) == pytest.approx([12, 1, 0, 0])


@point
def boundary_huberized(fits, ax):
    squares, huberized = fits.values()
    assert errors(huberized) == 0 < errors(squares)
    assert not huberized.slack[70:].any()


@point
def logistic_function(_, ax):
    assert np.interp([0, 2], *ax.lines[0].get_data()) == pytest.approx([0.5, 0.880797])


@point
def loss_logistic(_, ax):
    assert loss(ax, "logistic", 0) == pytest.approx(0.693147)
    assert loss(ax, "logistic", 3) > 0


@point
def boundary_logistic(fits, ax):
    squares, huberized, logistic = fits.values()
    assert angle(logistic, huberized) < 5 < 20 < angle(logistic, squares)
    assert errors(logistic) > 0


@point
def many_separators(fits, ax):
    lines = list(fits.values())
    assert [errors(line) for line in lines] == [0] * 4
    assert angle(lines[0], lines[-1]) > 45


@point
def signed_distance(result, ax):
    fit, foot = result
    x0, x = ax.lines[1].get_xydata()
    assert fit.decision_function([foot, x0]) == pytest.approx(0, abs=1e-9)
    assert (x - foot) @ (x0 - foot) == pytest.approx(0, abs=1e-9)
    assert np.linalg.norm(x - foot) == pytest.approx(fit.decision_function([x])[0] * fit.margin)


@point
def hard_margin(fit, ax):
    assert clearance(fit) == pytest.approx(fit.margin)
    assert np.abs(fit.scores[fit.support]) == pytest.approx(1)


@point
def slack_variables(fit, ax):
    assert np.histogram(fit.slack, [0.01, 1, 2])[0].tolist() == [2, 2]
    assert errors(fit) == 2


@point
def loss_all(_, ax):
    assert len(ax.get_legend().get_texts()) == 5
    assert loss(ax, "hinge", [0.9, 1, 1.1]) == pytest.approx([0.1, 0, 0])


@point
def soft_margin_c(fits, ax):
    assert fits[1].margin > 3 * fits[0].margin


@point
def methods_separable(fits, ax):
    *others, svm = map(clearance, fits.values())
    assert 0 < min(others) <= max(others) < svm - 0.02


@point
def methods_nonseparable(fits, ax):
    exact, *smooth, svm = map(errors, fits.values())
    assert 0 < exact <= svm < min(smooth)


@point
def feature_map(fit, ax):
    assert errors(fit) == 0
    assert abs(fit.beta[2]) > 10 * np.abs(fit.beta[:2]).max()


@point
def boundary_gaussian(fit, ax):
    assert len(fit.free_support) > 5
    assert np.abs(fit.scores[fit.free_support]) == pytest.approx(1)


@point
def one_vs_rest(model, ax):
    assert np.sign(model.binary_scores([[0, 2]])).tolist() == [[-1, 1, -1]]
    assert model.predict([[0, 2]]) == "class 2"


@point
def one_vs_one(model, ax):
    assert model.votes([[0, 2], [0.4, -0.3]]).tolist() == [[1, 2, 0], [1, 1, 1]]


@point
def hsv_histogram(result, ax):
    pictures, histograms = result
    assert (pictures[0] != pictures[1]).any(axis=2).mean() > 0.9
    assert np.array_equal(*histograms)


@point
def polar_map(fits, ax):
    line, threshold = fits
    assert errors(line) > 10
    assert errors(threshold) == 0
    assert abs(threshold.beta[1]) > 20 * abs(threshold.beta[0])


@point
def kernel_gallery(fits, ax):
    linear, *curved = map(errors, fits.values())
    assert len(curved) == 5
    assert 3 * max(curved) < linear


@point
def reading_the_result(fit, ax):
    margins = [
        fit.scores[np.flatnonzero((samples.moons(50, 0.2, 4)[0] == note.xy).all(axis=1))[0]]
        for note in ax.texts
    ]
    assert abs(margins[0]) > 1.1 > abs(margins[1]) == pytest.approx(1)
    assert abs(margins[2]) < 1


@point
def effect_of_c(fits, ax):
    assert errors(fits[0]) >= 3
    assert errors(fits[1]) == 0


@point
def effect_of_sigma(fits, ax):
    grid = np.stack(np.meshgrid(*[np.linspace(0, 1, 200)] * 2), axis=-1).reshape(-1, 2)
    pieces = [ndimage.label(fit.predict(grid).reshape(200, 200) > 0)[1] for fit in fits]
    assert pieces == [1, (fits[1].y > 0).sum()]


@point
def winner_take_all(model, ax):
    grid = np.random.default_rng(0).uniform(-5, 5, (500, 2))
    scores = model.binary_scores(grid)
    assert (scores.max(axis=1) < 0).any()
    assert np.array_equal(model.predict(grid), model.classes_[scores.argmax(axis=1)])


@point
def far_field(result, ax):
    model, guard = result
    corners = [[4, 3], [-4, 3], [4, -3], [-4, -3]]
    assert model.decision_function(corners) == pytest.approx(model.intercept_[0], abs=1e-4)
    assert guard.flags(corners).all()
    assert guard.flags(model.support_vectors_).mean() < 0.2


@point
def primal_vs_dual(fits, ax):
    assert max(compare(*fits).score_distance, compare(*fits).alpha_distance) < 1e-8


@point
def kkt_staircase(_, ax):
    idle, free, bounded = (kind.get_offsets().data.T for kind in ax.collections)
    assert (idle[0].min() > 1 > bounded[0].max(), idle[1].max(), bounded[1].min()) == (True, 0, 1)
    assert free[0] == pytest.approx(1)


@point
def c_path(fits, ax):
    path = list(fits.values())
    assert (np.diff([fit.margin for fit in path]) < 0).all()
    assert len(path[0].support) > 3 * len(path[-1].support)
    assert errors(path[0]) > errors(path[-1])


@point
def c_sigma_grid(_, ax):
    grid = ax.images[0].get_array()
    assert min(grid[0].min(), grid[-1].min()) > 2 * grid.min()
    assert grid[:, -1].argmin() > grid[:, 0].argmin()


@point
def nu_svm(result, ax):
    nus, support, violators = result
    assert ((violators <= nus + 1e-12) & (nus <= support + 1e-12)).all()
