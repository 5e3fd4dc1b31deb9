"""The manual's code runs. Its `console` blocks are run too, and its `sh` blocks are not."""

import inspect
import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

from cvxsvm import problems

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")), ROOT / "figures/README.md"]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.M)


def pages_with(language):
    chosen = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", chosen, ids=[page.name for page in chosen])


@pages_with("python")
def test_python_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks(page, "python")), {"__name__": "__main__"})


@pages_with("console")
def test_commands(page, cli, table, folder):
    for name in "train.csv", "new.csv":
        shutil.copy(table, name)
    for line in "".join(blocks(page, "console")).splitlines():
        assert cli(*shlex.split(line, comments=True)[1:]).out


def test_the_notebook():
    cells = json.loads((ROOT / "examples/lectures.ipynb").read_text("utf-8"))["cells"]
    exec("\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"), {})


def test_the_readme_quotes_the_real_builder():
    [quoted] = blocks(ROOT / "README.md", "py")
    source = [line.strip() for line in inspect.getsource(problems.soft_margin).splitlines()]
    assert set(quoted.splitlines()) <= set(source)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)|src=\"([^\"]+)", page.read_text("utf-8"))
    assert [t for t in map("".join, targets) if not (page.parent / t).exists()] == []
