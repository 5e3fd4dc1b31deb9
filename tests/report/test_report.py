"""The document model prints one content in every notation, and plain text stays text."""

import subprocess
from xml.etree import ElementTree

import pytest

from cvxsvm import report
from cvxsvm.report import Equation, Equations, Heading, Paragraph, Table, fraction, math

HOSTILE = "a|b_ $x$ \\input{y} <b> 50% --z \x1b[2J 数"
BLOCKS = [
    Heading("Dual problem"),
    Paragraph(["Here ", math("α₁₂ ≥ ") + fraction("1", "2"), "."]),
    Equations([Equation("maximise", [math("Σ αᵢ"), math("− ½‖β‖²")]), Equation("", [math("ξᵢ*")])]),
    Table(["name", math("α")], [[HOSTILE, "7"]], "lr"),
]


def test_a_formula_has_both_spellings():
    formula = math("βᵀxᵢ ≤ ") + fraction(report.square_root("2"), "2")
    assert formula.text == "βᵀxᵢ ≤ √2/2"
    assert formula.latex.replace(" ", "") == r"\beta^{\top}x_{i}\le\frac{\sqrt{2}}{2}"


def test_text():
    assert report.as_text(BLOCKS[:3], compact=True).splitlines() == [
        "Dual problem",
        "  Here α₁₂ ≥ 1/2.",
        "    maximise  Σ αᵢ − ½‖β‖²",
        "              ξᵢ*",
    ]
    assert "\x1b" not in report.as_text(BLOCKS)


def test_lines_break_between_terms_and_never_inside_a_formula():
    terms = [math("+ αᵢ yᵢ")] * 40
    for block in Equations([Equation("L", terms)]), Paragraph([p for t in terms for p in (t, " ")]):
        lines = report.as_text([block]).splitlines()
        assert len(lines) > 1
        assert all(len(line) <= 100 and line.endswith("yᵢ") for line in lines)
        assert sum(line.count("+ αᵢ yᵢ") for line in lines) == 40


def test_markdown_escapes_plain_text():
    row = report.as_markdown(BLOCKS).splitlines()[-1]
    assert row.startswith(r"| a\|b\_ \$x\$ \\input{y} \<b\>")


def test_mathml_is_well_formed_and_escapes_plain_text():
    markup = report.as_mathml(BLOCKS[2]) + report.as_mathml(["<b>", math("α < 1")])
    root = ElementTree.fromstring(f"<div>{markup}</div>")
    assert len(root.findall("span")) == 4
    assert "".join(root.itertext()).endswith("<b>α<1")


@pytest.mark.usefixtures("pdflatex")
def test_latex_compiles(tmp_path):
    display = report.as_latex_display(BLOCKS[:3])
    document = report.as_latex_document(BLOCKS).replace(r"\par\endgroup", display + r"\endgroup")
    (tmp_path / "page.tex").write_text(document, "utf-8")
    subprocess.run(["pdflatex", "-halt-on-error", "page.tex"], cwd=tmp_path, check=True, timeout=60)
    assert r"\input" not in document


@pytest.mark.parametrize("bars", [r"\Bigl\lVert x \Bigr\rVert", r"\Big\lVert x \Big\rVert"])
def test_mathml_sets_sized_bars_and_function_names(bars):
    page = report.as_mathml(report.Math("‖x‖ a log a", bars + r" a \log a"))
    assert "Vert" not in page
    assert page.count('lspace="0"') == 2
    assert page.count("<mspace") == 2


@pytest.mark.parametrize(("cell", "parts"), [("short", 1), ("many words " * 8, 2)])
def test_a_table_of_wrapped_cells_is_cut_sooner_to_fit_a_page(cell, parts):
    table = report.Table(["use"], [[cell]] * 30, "l")
    assert report.as_latex([table]).count(r"\begin{tabular}") == parts
