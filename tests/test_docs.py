"""The manual's code and commands run, and what it shows as their output is real.

A page's blocks run in order, in one folder. A `text` block is output of the block before it, with
`...` for lines left out. `sh` blocks take minutes or serve for ever, so they are run cut short.
"""

import inspect
import re
import shlex
import shutil
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from cvxsvm import problems

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *sorted((ROOT / "docs").glob("*.md")), ROOT / "figures/README.md"]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def blocks(page):
    return re.findall(r"^```(\w+) ?(.*?)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.M)


def shows(shown, output):
    lines = [line.rstrip() for line in shown.splitlines()]
    pattern = "".join(r"(.*\n)*?" if line == "..." else re.escape(line) + r" *\n" for line in lines)
    return re.fullmatch(pattern, output)


def cut_short(line):
    program, *args = shlex.split(line, comments=True)
    if program == "make":  # .ci/run runs these
        assert f"make {args[0]}\n" in (ROOT / ".ci/run").read_text("utf-8")
        return None
    if args[0] == "explore":  # the explorer's own tests serve it
        return [*args, "--help"]
    smallest = "gaussian-30x*" if "--quick" in args else "gaussian-100x*"
    few = ["--only", smallest] if args[1].startswith("--") else []
    brief = [] if "--export" in args else ["--repeats", "1", "--tol", "1e-3"]
    return [*args, "--formulation", "dual", *few, *brief]


@every_page
def test_code_and_commands(page, cli, table, folder, capsys, request):
    if page.name != "README.md":  # its one benchmark runs as a user's does
        request.getfixturevalue("quick_benchmarks")
    for name in "train.csv", "new.csv":
        shutil.copy(table, name)
    names, output = {"__name__": "__main__"}, ""
    for language, file, code in blocks(page):
        if file := file or "".join(re.findall(r"\A# (\w+\.py)\n", code)):
            Path(file).write_text(code, "utf-8")
        if language == "python":
            exec(code, names)
            output = capsys.readouterr().out
        elif language in ("console", "sh"):
            split = cut_short if language == "sh" else lambda line: shlex.split(line, True)[1:]
            for args in filter(None, map(split, code.splitlines())):
                assert (output := cli(*args).out)
        elif language == "text":
            assert shows(code, output), f"{code}\nis not in\n{output}"
        else:
            assert language in ("bat", "csv", "math") or (language, page.name) == (
                "py",
                "README.md",
            )


def test_the_readme_lists_every_page():
    """Its table is also the site's sidebar."""
    table = (ROOT / "README.md").read_text("utf-8").partition("## The manual")[2]
    assert [
        page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in table
    ] == []


def test_made_up_output_is_caught():
    assert shows("...\nb\n...\n", "a\nb \nc\n")
    assert not shows("b\n...\n", "a\nb\n")


@pytest.mark.parametrize(("name", "verdict"), [("lectures", "Wrong"), ("solutions", "Right")])
def test_the_notebooks(name, verdict, tmp_path):
    notebook = nbformat.read(ROOT / f"examples/{name}.ipynb", as_version=4)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = [output.get("data", {}) for output in outputs]
    assert sum(data.get("text/plain", "").startswith(verdict) for data in shown) == 4
    assert any("text/latex" in data for data in shown)
    assert not [output.text for output in outputs if output.get("name") == "stderr"]


def test_the_readme_quotes_the_real_builder():
    [quoted] = [code for language, _, code in blocks(ROOT / "README.md") if language == "py"]
    source = [line.strip() for line in inspect.getsource(problems.soft_margin).splitlines()]
    assert {line.lstrip("# ") for line in quoted.splitlines()} <= set(source)


@every_page
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)|src=\"([^\"]+)", page.read_text("utf-8"))
    assert [t for t in map("".join, targets) if not (page.parent / t).exists()] == []
