"""Published and independently measured answers, on data that is not ours to ship."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_svmlight_file, load_svmlight_files

from cvxsvm import SVC, NotSeparableError, kernels, problems, solve


@pytest.mark.parametrize(
    ("kernel", "C", "errors", "optimum", "support", "beta0"),
    [
        (kernels.Linear(), 1e4, (0.27, 0.288), 1229796.4436, 124, -0.7314219),
        (kernels.Linear(), 0.01, (0.26, 0.30), 1.52779446, 168, None),
        (kernels.Polynomial(4), 1, (0.18, 0.245), 98.710883, 111, -2.5396045),
        (kernels.Gaussian(1), 1, (0.16, 0.218), 86.93328056, 116, 0.0706632),
    ],
)
def test_the_elements_of_statistical_learning(public, kernel, C, errors, optimum, support, beta0):
    train, lattice = (pd.read_csv(public / f"esl/mixture_{n}.csv") for n in ("train", "lattice"))
    X, y = train[["x1", "x2"]].to_numpy(), np.where(train.y > 0, 1, -1)
    found = solve(problems.kernel_dual(X, y, kernel, C=C))
    positive = found.predict(lattice[["x1", "x2"]]) > 0
    test_error = lattice.marginal @ np.where(positive, 1 - lattice.prob, lattice.prob)
    assert np.mean(found.predict(X) != y) == pytest.approx(errors[0])
    assert round(test_error, 3 if beta0 else 2) == errors[1]
    assert found.objective == pytest.approx(optimum, rel=1e-8)
    assert len(found.support) == support
    if beta0 is None:
        assert not len(found.free_support)
        assert found.beta0_interval[0] < -0.2746 < found.beta0_interval[1]
    else:
        assert found.beta0 == pytest.approx(beta0, abs=1e-6)


def test_heart_scale(public, solver):
    X, y = load_svmlight_file(public / "libsvm/heart_scale")
    rbf = solve(problems.kernel_dual(X, y, kernels.Gaussian(1 / 13)), solver=solver)
    linear = solve(problems.soft_margin(X, y), solver=solver)
    assert (rbf.objective, linear.objective) == pytest.approx((100.877292, 92.473375), abs=1e-6)
    # The reference is LIBSVM's, whose single-precision cache costs it the sixth decimal.
    assert round(linear.beta0, 5) == round(1.049098, 5)
    assert np.abs(linear.scores[linear.free_support]) == pytest.approx(1, abs=1e-12)
    assert [(found.predict(X) == y).sum() for found in (rbf, linear)] == [234, 229]


def headless(path):
    table = pd.read_csv(path, header=None).to_numpy()
    return table[:, :-1].astype(float), np.where(table[:, -1] == table[0, -1], 1, -1)


def test_sonar_is_separable_and_ionosphere_is_not(public):
    found = solve(problems.min_norm(*headless(public / "tables/sonar.csv")))
    assert found.objective == pytest.approx(925.5376, abs=1e-4)
    with pytest.raises(NotSeparableError):
        solve(problems.hard_margin(*headless(public / "tables/ionosphere.csv")))


def test_logistic_regression_of_heart_disease(public):
    table = pd.read_csv(public / "tables/SAheart.txt")
    table["famhist"] = table.famhist == "Present"
    X = table[["sbp", "tobacco", "ldl", "famhist", "obesity", "alcohol", "age"]]
    found = solve(problems.logistic(X, 2 * table.chd - 1))
    beta = [0.0057607, 0.0795256, 0.1847793, 0.9391855, -0.0345434, 0.0006065, 0.0425412]
    assert [found.beta0, *found.beta] == pytest.approx([-4.1295997, *beta], abs=1e-7)


@pytest.mark.parametrize(
    ("name", "options", "correct", "total"),
    [
        ("svmguide1", "--gamma 0.25", 2677, 4000),
        ("svmguide1", "--gamma 2 -C 2 --scale minmax", 3875, 4000),
        ("satimage.scale", "--gamma 1 -C 16 --jobs 1", 1828, 2000),
        ("a9a", "--kernel linear", 13835, 16281),
    ],
)
def test_libsvm_collection(public, cli, name, options, correct, total):
    fitted = cli("fit", public / "libsvm" / name, "--model", "m.npz", "--json", *options.split())
    assert fitted.json["worst_gap"] <= 1e-9
    result = cli("predict", "m.npz", public / "libsvm" / f"{name}.t", "--json").json
    assert (result["correct"], result["total"]) == (correct, total)


def test_satimage_differs_from_libsvm_only_by_the_rule_for_ties(public):
    X, y, Z, truth = load_svmlight_files([public / f"libsvm/satimage.scale{e}" for e in ("", ".t")])
    model = SVC(C=16, gamma=1).fit(X, y)
    assert (model.classes_[model.votes(Z).argmax(axis=1)] == truth).sum() == 1826


@pytest.mark.parametrize(
    ("name", "options", "rows", "features"),
    [
        ("sonar.csv", "", 208, 60),
        ("ionosphere.csv", "", 351, 34),
        ("breast-cancer-wisconsin.data", "--drop 1", 683, 9),
        ("wisc_bc_data.csv", "--drop id --label diagnosis", 569, 30),
        ("penguins.csv", "--label species", 333, 7),
        ("bank.csv", "", 4521, 16),
        ("Raisin_Dataset.xlsx", "", 900, 7),
        ("SAheart.txt", "--drop row.names", 462, 9),
    ],
)
def test_tables_as_published(public, cli, name, options, rows, features):
    path = public / "tables" / name
    fitted = cli("fit", path, "--model", "m.npz", "--scale", "standard", "--json", *options.split())
    assert (fitted.json["rows"], fitted.json["features"]) == (rows, features)
    assert "looks like an ID" not in fitted.err
    result = cli("predict", "m.npz", path, "--json").json
    assert result["total"] == rows
    assert result["accuracy"] > max(fitted.json["class_sizes"]) / rows
    assert not result["shifted"]


def test_two_letters_out_of_26(public, cli):
    options = "--label letter --classes O Q --sample 150 --solver clarabel --json"
    result = cli("compare", public / "tables/letterdata.csv", *options.split())
    assert "20,000 rows; 16 features" in result.err
    assert result.json["agree"]
