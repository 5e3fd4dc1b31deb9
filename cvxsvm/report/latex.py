"""A document as LaTeX: a fragment to paste, one display for a notebook, or a whole file."""

import itertools
import re
from collections.abc import Iterator, Sequence

from .document import (
    Block,
    Equations,
    Figure,
    Heading,
    Inline,
    Paragraph,
    Table,
    broken_between_terms,
    broken_between_words,
    parts_of,
    plain,
)
from .formula import Math, math

_WIDTH = 80  # the characters that fit on a line of an article
_ARRAY_WIDTH = 64  # fewer, since an array is indented and its symbols are wider than letters
_LONGEST_CELL = 60  # characters; a longer cell of words is wrapped
_LINES_PER_TABULAR = 30  # a tabular cannot break across pages
_ESCAPES = {sign: "\\" + sign for sign in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "|": r"\textbar{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    '"': r"\texttt{\char34}",
    "`": r"\`{}",
    "[": "{[}",  # which, like *, would join the \\ that ends the row above
    "*": "{*}",
    "–": "--",
}
_IN_THE_FONT = re.compile("[ -~À-ÏÑ-Ýß-ïñ-ý]")


def as_latex(blocks: Sequence[Block]) -> str:
    """Print blocks to paste into any document. Only a Figure needs a package, graphicx."""
    settings = r"\raggedright \lineskiplimit=2pt \lineskip=2pt \setlength{\parskip}{\medskipamount}"
    opening = rf"\begingroup {settings} \def\arraystretch{{1.3}}"
    return "\n\n".join([opening, *map(_block, blocks), r"\par\endgroup"])


def as_latex_document(blocks: Sequence[Block], *, page: str = "a4paper,margin=20mm") -> str:
    """Print a file for pdflatex. `page` holds the options of the geometry package."""
    preamble = [
        r"\documentclass{article}",
        rf"\usepackage[{page}]{{geometry}}",
        r"\usepackage{amsmath,amssymb,graphicx}",
    ]
    return "\n".join([*preamble, r"\begin{document}", as_latex(blocks), "\\end{document}\n"])


def as_latex_display(blocks: Sequence[Heading | Paragraph | Equations]) -> str:
    """Print blocks as one `align*`, which both LaTeX and a notebook's MathJax can typeset."""
    lines: list[str] = []
    for block in blocks:
        match block:
            case Heading():
                space_above = r"\rule{0pt}{2em}" if lines else ""
                lines.append(rf"{space_above}\textbf{{{escaped(block.title)}}}")
            case Paragraph():
                broken = broken_between_words(block.content, _WIDTH)
                lines += [r"\quad " + in_math_mode(line) for line in broken]
            case Equations():
                lines.append(r"\qquad " + aligned(block))
    return "\\begin{align*}\n& " + " \\\\\n& ".join(lines) + "\n\\end{align*}"


def as_booktabs(table: Table) -> str:
    r"""Print a table alone, to \input into a paper that loads booktabs."""
    header, *rows = map(_table_row, [table.header, *table.rows])
    opening = [rf"\begin{{tabular}}{{{table.alignments}}}", r"\toprule", header, r"\midrule"]
    return "\n".join([*opening, *rows, r"\bottomrule", "\\end{tabular}\n"])


def aligned(block: Equations) -> str:
    """Print equations as an `aligned` environment."""
    labelled = any(plain(row.label) for row in block.rows)
    lines = [
        f"& {in_math_mode(label)} && {formula.latex}" if labelled else f"& {formula.latex}"
        for label, formula in _lines(block, _WIDTH)
    ]
    return "\\begin{aligned}\n  " + " \\\\\n  ".join(lines) + "\n\\end{aligned}"


def _array(block: Equations) -> str:
    """Print equations as an `array`, which unlike `aligned` needs no package."""
    lines = [
        rf"\mbox{{{_inline(label)}}} & {formula.latex}"
        for label, formula in _lines(block, _ARRAY_WIDTH)
    ]
    return "\\begin{array}{ll}\n  " + " \\\\\n  ".join(lines) + "\n\\end{array}"


def _lines(block: Equations, width: int) -> Iterator[tuple[Inline, Math]]:
    """Break long equations between terms. Only the first line of each has its label."""
    label_width = max(len(plain(row.label)) for row in block.rows)
    for row in block.rows:
        for number, line in enumerate(broken_between_terms(row.terms, width - label_width)):
            yield "" if number else row.label, line


def in_math_mode(content: Inline) -> str:
    r"""Print running text for use inside a formula, with its words in \text."""
    latex = ""
    for is_math, run in itertools.groupby(parts_of(content), lambda part: isinstance(part, Math)):
        if is_math:
            latex += "".join(math(part).latex for part in run)
        elif words := plain(list(run)):
            latex += rf"\text{{{escaped(words)}}}"
    return latex


def escaped(text: str) -> str:
    """Make plain text safe for pdflatex, which stops at a character that its font lacks."""
    without_ligatures = re.split("(?<=-)(?=-)", text)  # two hyphens would join into a dash
    return "{}".join("".join(map(_character, part)) for part in without_ligatures)


def _character(sign: str) -> str:
    if sign in _ESCAPES or _IN_THE_FONT.match(sign):
        return _ESCAPES.get(sign, sign)
    latex = math(sign).latex
    return f"${latex.strip()}$" if latex != sign else f"(U+{ord(sign):04X})"


def _block(block: Block) -> str:
    match block:
        case Heading():
            return rf"\{'sub' * (block.level - 1)}section*{{{escaped(block.title)}}}"
        case Paragraph():
            return _inline(block.content)
        case Equations():
            return f"\\qquad ${_array(block)}$"
        case Table():
            return _table(block)
        case Figure():
            size = r"width=\linewidth,height=115mm,keepaspectratio"
            picture = rf"\includegraphics[{size}]{{{block.stem}.pdf}}"
            return rf"\parbox{{\linewidth}}{{{picture}\par {_inline(block.caption)}}}"


def _inline(content: Inline) -> str:
    return "".join(
        f"${part.latex}$" if isinstance(part, Math) else escaped(part)
        for part in parts_of(content)
        if part
    )


def _table_row(cells: Sequence[Inline]) -> str:
    return " & ".join(map(_table_cell, cells)) + r" \\"


def _table_cell(content: Inline) -> str:
    if _is_wrapped(content):
        return rf"\parbox[t]{{0.4\linewidth}}{{\raggedright {_inline(content)}\strut}}"
    return _inline(content)


def _is_wrapped(cell: Inline) -> bool:
    return isinstance(cell, str) and len(cell) > _LONGEST_CELL and " " in cell


def _table(table: Table) -> str:
    header, *rows = map(_table_row, [table.header, *table.rows])
    opening = [rf"{{\small \begin{{tabular}}{{{table.alignments}}}", header + r" \hline"]
    lines_per_row = 2 if any(_is_wrapped(cell) for row in table.rows for cell in row) else 1
    count = _LINES_PER_TABULAR // lines_per_row
    return "\n\n".join(
        "\n".join([*opening, *rows[start : start + count], r"\end{tabular}}"])
        for start in range(0, len(rows), count)
    )
