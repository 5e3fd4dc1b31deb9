"""The layers, the public surface and the package."""

import ast
import dataclasses
import importlib
import inspect
import os
import runpy
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
import typer
from cvxsvm.problems.support.gram import gram_matrix
from hatchling.builders.wheel import WheelBuilder

from cvxsvm import cli
from cvxsvm.duality import Derivation, Verdict
from cvxsvm.exercises import ExactSolution
from cvxsvm.explorer.widget import Explorer
from cvxsvm.path import CPath

ROOT = Path(__file__).parents[1]
LAYERS = [
    *["problems", "_base", "_progress", "_phrases", "_files", "_worker", "_distances"],
    *["kernels", "named_kernels", "samples", "builders", "verdict"],
    *["qp", "conic", "solving", "report"],
    *["duality", "exercises", "path", "estimators", "io", "plot", "__init__"],
    *["studies", "benchmark", "gallery", "explorer", "cli", "__main__"],
]
CLIENTS = {"studies", "benchmark", "gallery", "explorer"}  # of the library, and not of one another


def imports(path):
    """The full name of everything that a file imports."""
    package = (
        "cvxsvm",
        *path.relative_to(ROOT).parent.parts[path.is_relative_to(ROOT / "cvxsvm") :],
    )
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) - node.level + 1] if node.level else ()
            module = [*base, *(node.module.split(".") if node.module else [])]
            yield from ([*module, alias.name] for alias in node.names)


def test_imports_point_one_way():
    for path in (ROOT / "cvxsvm").rglob("*.py"):
        own = LAYERS.index(Path(path.relative_to(ROOT / "cvxsvm").parts[0]).stem)
        for name in (name for name in imports(path) if name[0] == "cvxsvm"):
            layer = name[1] if name[1:] and name[1] in LAYERS else "__init__"
            assert LAYERS.index(layer) <= own or path == ROOT / "cvxsvm/__init__.py", (path, name)
            assert layer == LAYERS[own] or not {layer, LAYERS[own]} <= CLIENTS, (path, name)


def test_problems_stands_alone():
    for path in (ROOT / "problems").rglob("*.py"):
        for name in imports(path):
            allowed = name[0] in {"cvxpy", "numpy", "scipy", *sys.stdlib_module_names}
            assert allowed or name[:2] == ["cvxsvm", "problems"], (path, name)


def test_a_class_name_means_one_thing():
    sources = [*(ROOT / "cvxsvm").rglob("*.py"), *(ROOT / "problems").rglob("*.py")]
    trees = (ast.parse(path.read_text("utf-8")) for path in sources)
    names = Counter(n.name for tree in trees for n in tree.body if isinstance(n, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_libsvm_is_only_ever_a_reference():
    sources = (ROOT / "cvxsvm").rglob("*.py")
    users = [p.name for p in sources if any(n[:2] == ["sklearn", "svm"] for n in imports(p))]
    assert users == ["libsvm.py"]


def signature(function):
    parameters = inspect.signature(function).parameters.values()
    public = [p.replace(annotation=p.empty) for p in parameters if not p.name.startswith("_")]
    return str(inspect.Signature(public))


def public_api():
    made_for_users = "Solution", "Comparison", "Model"
    for module in "cvxsvm", *(f"cvxsvm.{m}" for m in ("problems", "kernels", "plot", "benchmark")):
        for name in importlib.import_module(module).__all__:
            thing, full = getattr(sys.modules[module], name), f"{module}.{name}"
            if inspect.isclass(thing) and issubclass(thing, Exception):
                yield f"{full}: {thing.__base__.__name__}"
            elif callable(thing):
                yield full + ("" if name in made_for_users else signature(thing))
            if inspect.isclass(thing):
                yield from members(full, thing)
    for kind in Derivation, Verdict, ExactSolution, CPath, Explorer:  # returned, and never built
        yield from members(kind.__name__, kind)
    imported = f"{gram_matrix.__module__}.gram_matrix{signature(gram_matrix)}"
    yield f"written by Derivation.source: {imported}"
    for name, command in typer.main.get_command(cli._app(cli._COMMANDS)).commands.items():
        for option in command.params:
            flags = "/".join(option.opts + option.secondary_opts)
            yield f"cvxsvm {name} {flags} = {option.default}"


def members(full, kind):
    ours = [base for base in kind.__mro__ if base.__module__.startswith("cvxsvm")]
    names = {name for base in ours for name in vars(base)}
    if dataclasses.is_dataclass(kind):
        names |= {field.name for field in dataclasses.fields(kind)}
    for name in sorted(n for n in names if not n.startswith("_") and not n.endswith("_request")):
        member = getattr(kind, name, None)
        yield f"{full}.{name}" + (signature(member) if callable(member) else "")


def test_the_public_api_is_as_recorded():
    recorded = Path(__file__).with_name("public_api.txt").read_text("utf-8").splitlines()
    assert sorted(public_api()) == sorted(recorded)


@pytest.mark.parametrize("script", ["performance", "path", "files", "solver_study", "explorer"])
def test_a_benchmark_script_finds_what_it_imports(script, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    assert f"benchmarks/{script}.py" in runpy.run_path(ROOT / f"benchmarks/{script}.py")["__doc__"]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_the_wheel_works_alone_and_without_matplotlib(tmp_path):
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    (tmp_path / "problems.py").write_text("raise SystemExit('the wrong problems')")
    script = (
        "import sys, cvxsvm; from cvxsvm.problems import dual;"
        "assert '.whl' in cvxsvm.problems.__file__;"
        "assert cvxsvm.solve(dual([[0], [2]], [-1, 1])).status == 'optimal';"
        "cvxsvm.SVC, cvxsvm.load_model; assert 'matplotlib' not in sys.modules"
    )
    environment = os.environ | {"PYTHONPATH": wheel}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, check=True)


if __name__ == "__main__":  # record the public API anew, after adding to it
    listing = "".join(f"{line}\n" for line in public_api())
    Path(__file__).with_name("public_api.txt").write_text(listing, "utf-8")
