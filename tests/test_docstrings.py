"""Every public name has a docstring, and every example in one prints what it shows."""

import doctest
import importlib
import inspect
import re
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def modules_with_examples():
    for path in sorted([*ROOT.glob("cvxsvm/**/*.py"), *ROOT.glob("problems/**/*.py")]):
        if ">>> " in path.read_text("utf-8"):
            name = ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
            yield name if name.startswith("cvxsvm") else f"cvxsvm.{name}"


@pytest.mark.parametrize("module", list(modules_with_examples()))
@pytest.mark.usefixtures("quick_benchmarks")
def test_examples(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    failed, attempted = doctest.testmod(importlib.import_module(module), optionflags=flags)
    assert attempted
    assert not failed


def public_names():
    for module in "cvxsvm", *(f"cvxsvm.{m}" for m in ("problems", "kernels", "plot", "benchmark")):
        for name in importlib.import_module(module).__all__:
            if callable(thing := getattr(sys.modules[module], name)):
                yield pytest.param(name, thing, id=f"{module}.{name}")


@pytest.mark.parametrize(("name", "thing"), list(public_names()))
def test_a_public_name_is_documented(name, thing):
    assert re.search(rf"^   {name}$", (ROOT / "docs/api.md").read_text("utf-8"), re.MULTILINE)
    docstring = inspect.cleandoc(thing.__doc__)
    assert "\nExamples\n--------\n" in docstring
    assert ">>> " in docstring
    is_exception = inspect.isclass(thing) and issubclass(thing, Exception)
    if is_exception or name in ("Solution", "Comparison", "Model"):  # users never call these
        return
    section = docstring.partition("Parameters\n----------\n")[2]
    entries = re.findall(r"^(\S.*?)(?: :.*)?$", section, re.MULTILINE)
    described = {word.strip("* ") for entry in entries for word in entry.split(",")}
    public = {p for p in inspect.signature(thing).parameters if not p.startswith("_")}
    assert public <= described
