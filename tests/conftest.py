import json
import os
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import matplotlib
import numpy as np
import pandas as pd
import pytest
from in_process import InProcess
from PIL import Image

from cvxsvm.cli import main
from cvxsvm.solving.solvers import installed

matplotlib.use("Agg")


NO_PUBLIC_DATA = "CVXSVM_DATA does not name the folder of public data"
NO_FAULT_OF_A_TOOL = NO_PUBLIC_DATA, "ECOS", "mixed-integer QP", "listed for version"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _failed_if_it_may_not_skip((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _failed_if_it_may_not_skip((yield))


def _failed_if_it_may_not_skip(report):
    """Where every outside tool is installed, no test may skip for want of one."""
    if report.skipped and os.environ.get("CVXSVM_FORBID_SKIPS") and not hasattr(report, "wasxfail"):
        reason = report.longrepr[2]
        if not any(excuse in reason for excuse in NO_FAULT_OF_A_TOOL):
            report.outcome, report.longrepr = "failed", f"CVXSVM_FORBID_SKIPS is set. {reason}"
    return report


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
        pytest.skip(NO_PUBLIC_DATA)
    return Path(os.environ["CVXSVM_DATA"])


@pytest.fixture(scope="session")
def pdflatex(tmp_path_factory):
    """Skip the test unless pdflatex is installed with every package that our LaTeX loads."""
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")
    packages = "amsmath,amssymb,array,booktabs,geometry,graphicx,longtable"
    document = rf"\documentclass{{article}}\usepackage{{{packages}}}"
    document += r"\begin{document}x\end{document}"
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", document]
    trial = subprocess.run(command, cwd=tmp_path_factory.mktemp("latex"), capture_output=True)
    if trial.returncode:
        pytest.skip(f"pdflatex is installed, but lacks one of {packages}")


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    from matplotlib import pyplot

    pyplot.close("all")


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run a command in an empty folder. `fails=True` expects one line of error."""
    monkeypatch.chdir(tmp_path)

    def run(*args, fails=False):
        with pytest.raises(SystemExit) as stopped:
            main([str(arg) for arg in args])
        out, err = capsys.readouterr()
        assert stopped.value.code == int(fails), err
        if fails:
            assert err.splitlines()[-1].startswith("Error: ")
        parsed = json.loads(out) if "--json" in args and not fails else None
        return SimpleNamespace(out=out, err=err, json=parsed)

    return run


@pytest.fixture
def quick_benchmarks(monkeypatch):
    """Run benchmarks with no worker process and no charts, which have tests of their own."""
    for module in "runner", "traits", "export":
        monkeypatch.setattr(f"cvxsvm.benchmark.{module}.Worker", InProcess)
    monkeypatch.setattr("cvxsvm.benchmark.charts._save", lambda *_: None)


@pytest.fixture
def table(blobs, tmp_path):
    """A clean CSV file with two numeric columns, one of text and a label."""
    X, y = blobs
    colours = np.resize(["red", "grün", "blue"], len(y))
    labels = np.where(y > 0, "yes", "no")
    frame = pd.DataFrame({"Width": X[:, 0], "Height": X[:, 1], "colour": colours, "kind": labels})
    frame.round(4).to_csv(tmp_path / "table.csv", index=False)
    return tmp_path / "table.csv"


@pytest.fixture
def folder(tmp_path):
    """Six pictures of each of three colours."""
    colours = {"reds": (200, 40, 40), "greens": (40, 200, 40), "blues": (40, 40, 200)}
    rng = np.random.default_rng(0)
    for name, colour in colours.items():
        (tmp_path / "photos" / name).mkdir(parents=True)
        for number in range(6):
            pixels = np.clip(rng.normal(colour, 15, (16, 16, 3)), 0, 255).astype(np.uint8)
            Image.fromarray(pixels).save(tmp_path / "photos" / name / f"{number}.png")
    return tmp_path / "photos"
