import os
from pathlib import Path

import matplotlib
import numpy as np
import pytest

from cvxsvm.solving.solvers import installed

matplotlib.use("Agg")


@pytest.fixture(params=["CLARABEL", "SCS", "OSQP", "ECOS"])
def solver(request):
    if request.param not in installed():
        pytest.skip(f"{request.param} is not installed")
    return request.param


@pytest.fixture
def blobs():
    y = np.repeat([-1.0, 1.0], 50)
    return np.random.default_rng(0).normal(size=(100, 2)) + 0.7 * y[:, None], y


@pytest.fixture
def separable(blobs):
    X, y = blobs
    return X + 2 * y[:, None], y


@pytest.fixture(scope="session")
def public():
    if "CVXSVM_DATA" not in os.environ:
        pytest.skip("CVXSVM_DATA does not name the folder of public data")
    return Path(os.environ["CVXSVM_DATA"])


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    from matplotlib import pyplot

    pyplot.close("all")
