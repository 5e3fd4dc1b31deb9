import functools

import numpy as np
import pandas as pd
import pytest
from matplotlib.contour import ContourSet
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from cvxsvm import SVC, kernels, plot, problems, samples, solve


def curve(ax):
    [zero] = [c for c in ax.collections if isinstance(c, ContourSet) and list(c.levels) == [0]]
    return zero.get_paths()[0].vertices


def legend(ax):
    ax.figure.canvas.draw()
    return [text.get_text() for text in ax.get_legend().get_texts()]


def drawn(ax, label):
    return next(c for c in ax.collections if c.get_label() == label).get_offsets()


def test_the_boundary_and_rings_are_the_solutions(blobs):
    X, y = blobs
    found = solve(problems.kernel_dual(X, y, kernels.Gaussian(1.0)))
    ax = plot.boundary(found, X, y, heat=True, slack=True)
    assert np.abs(found.decision_function(curve(ax))).max() < 1e-2
    np.testing.assert_allclose(drawn(ax, "free support vector"), X[found.free_support])
    np.testing.assert_allclose(drawn(ax, "bounded support vector"), X[found.bounded_support])
    assert len(ax.texts) == (found.slack > 1e-6).sum()
    assert "free support vector" not in legend(plot.boundary(found, X + 0.1, y))


def test_a_linear_model_of_many_features_is_drawn_exactly():
    X, y = samples.breast_cancer()
    found = solve(problems.soft_margin(X, y))
    ax = plot.boundary(found, X, y)
    distances = drawn(ax, "free support vector")[:, 0] - curve(ax)[0, 0]
    np.testing.assert_allclose(np.abs(distances), found.margin, rtol=1e-6)
    assert "beta" in ax.get_xlabel()


def test_a_pipeline_on_named_columns_with_any_labels():
    X, y = samples.breast_cancer()
    X, y = pd.DataFrame(X[:, :3], columns=["a", "b", "c"]), np.where(y > 0, "_$", "$^$")
    model = make_pipeline(StandardScaler(), SVC()).fit(X, y)
    ax = plot.boundary(model, X, y, features=["c", "a"], resolution=40)
    assert (ax.get_xlabel()[0], ax.get_ylabel()) == ("c", "a")
    assert legend(ax)[:2] == [r"\$^\$", r" _\$"]
    assert "principal component" in plot.boundary(model, X, y, resolution=40).get_ylabel()
    with pytest.raises(ValueError, match="two columns"):
        plot.points(X, y, features=["a", "z"])


def test_one_feature():
    X, y = [[0], [1], [3], [6]], [-1, -1, 1, 1]
    ax = plot.boundary(solve(problems.hard_margin(X, y)), X, y)
    np.testing.assert_allclose(curve(ax)[:, 0], 2)


def test_regions_hatch_only_tied_votes():
    X, y = samples.three_uneven_classes()
    for scheme in "ovo", "ovr":
        model = SVC(kernel="linear", multiclass=scheme).fit(X, y)
        assert ("tied votes" in legend(plot.regions(model, X, y))) == (scheme == "ovo")
    with pytest.raises(ValueError, match=r"plot\.regions"):
        plot.boundary(model, X, y)


def test_a_loss_curve_follows_its_builder():
    margins, loss = plot.losses(functools.partial(problems.huberized, M=0.5)).lines[-1].get_data()
    assert np.interp([-2, 0.75, 2], margins, loss) == pytest.approx([2.75, 0.0625, 0])
    with pytest.raises(ValueError, match="no loss"):
        plot.losses(problems.soft_margin)
