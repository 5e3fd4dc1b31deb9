"""The route for big problems must give what the literal solve gives."""

import logging

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose

from cvxsvm import NotSeparableError, kernels, problems, solve
from cvxsvm.training.train import train

KERNELS = {
    "linear": kernels.Linear(),
    "gaussian": kernels.Gaussian(0.5),
    "laplacian": kernels.Laplacian(0.5),
    "polynomial": kernels.Polynomial(2),
}
TWISTS = {
    "plain": lambda X, y, C, rng: (X, y, C),
    "duplicates": lambda X, y, C, rng: (X[(rows := rng.integers(90, size=len(y)))], y[rows], C),
    "contradictions": lambda X, y, C, rng: (np.round(X), y, C),
    "weights": lambda X, y, C, rng: (X, y, rng.choice([0, 0.1, 1, 30], len(y))),
    "huge_C": lambda X, y, C, rng: (X, y, 1e5 * C),
    "tiny_C": lambda X, y, C, rng: (X, y, 1e-6 * C),
    "hard_margin": lambda X, y, C, rng: (X + 2.5 * y[:, None], y, np.inf * C),
    "sorted": lambda X, y, C, rng: (X[np.argsort(y)], np.sort(y), C),
    "one_positive": lambda X, y, C, rng: (X, np.where(np.arange(len(y)), -1.0, 1.0), C),
    "offset": lambda X, y, C, rng: (X + 5, y, C),
    "sparse": lambda X, y, C, rng: (sp.csr_array(X * (X > 0.5)), y, C),
}


def sample(N, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.tile([-1.0, 1.0], N // 2))
    return rng.normal(size=(N, 4)) + 0.4 * y[:, None], y, np.ones(N), rng


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("twist", TWISTS)
@pytest.mark.parametrize("name", KERNELS)
def test_equal_to_the_literal_solve(name, twist, seed):
    X, y, C = TWISTS[twist](*sample(800 if name == "linear" else 300, seed))
    found = train(X, y, C, KERNELS[name])
    literal = solve(
        problems.soft_margin(X, y, C=C)
        if name == "linear"
        else problems.kernel_dual(X, y, KERNELS[name], C=C)
    )
    assert found.formulation.endswith("(in pieces)")
    assert found.gap <= (1e-7 if twist == "huge_C" else 1e-9)
    assert found.objective == pytest.approx(literal.objective, rel=1e-7)
    assert_allclose(found.decision_function(X), literal.scores, atol=1e-5)


@pytest.mark.parametrize("name", KERNELS)
def test_not_separable(name):
    X, y, C, _ = sample(800)
    with pytest.raises(NotSeparableError):
        train(np.round(X), y, np.inf * C, KERNELS[name])


@pytest.mark.parametrize("name", ["linear", "gaussian"])
def test_a_named_solver_is_used(name, solver):
    found = train(*sample(600)[:3], KERNELS[name], solver=solver)
    assert (found.solver, found.status) == (solver, "optimal")


def test_wide_sparse_data():
    X = sp.random_array((400, 5000), density=0.01, rng=0, format="csr")
    _, y, C, _ = sample(400)
    found = train(X, y, C, kernels.Linear())
    assert_allclose(found.beta, solve(problems.dual(X, y)).beta, atol=1e-8)


def test_a_hopeless_problem_ends_and_says_why():
    X, y, C, _ = sample(300)
    found = train(1e3 * X + 1e4, y, C, kernels.Polynomial(5))
    assert found.status == "inaccurate"
    assert "scaling" in found.note


def test_no_square_matrix_is_formed_and_progress_is_logged(caplog):
    largest = []

    def kernel(A, B):
        largest.append(len(A) * len(B))
        return kernels.Gaussian(0.25)(A, B)

    with caplog.at_level(logging.INFO, "cvxsvm"):
        assert train(*sample(6000)[:3], kernel).gap <= 1e-9
    assert max(largest) < 6000**2 / 4
    assert caplog.records[-1].progress[:3] == ("Solving", 1, 1)
