"""A report's sections as Markdown and as LaTeX. Users' names stay text in both."""

import re
from dataclasses import dataclass

import pandas as pd

_PREAMBLE = r"""\documentclass{article}
\usepackage[a4paper,landscape,margin=15mm]{geometry}
\usepackage{array,booktabs,graphicx,longtable}
\begin{document}
\small
"""
# pandas's own escaping leaves | < > and " to print as other signs, and [ or * to join the \\ above.
_IN_LATEX = {sign: "\\" + sign for sign in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "|": r"\textbar{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    '"': r"\texttt{\char34}",
    "`": r"\`{}",
    "[": "{[}",
    "*": "{*}",
    "\0": "{}",  # between hyphens, which would join into a dash
    "–": "--",
}
_SET = re.compile("[ -~À-ÏÑ-Ýß-ïñ-ý]")  # what the default font can set
_LINE = 140  # characters of \small type across the page


@dataclass(frozen=True)
class Section:
    name: str  # of its table's file
    title: str
    text: str
    table: pd.DataFrame
    charts: tuple[str, ...] = ()  # the names of their files


def markdown(section: Section) -> str:
    table = section.table
    lines = [table.columns, ["---"] * table.shape[1], *table.to_numpy()]
    body = "\n".join(f"| {' | '.join(map(in_markdown, line))} |" for line in lines)
    title = in_markdown(section.title)
    charts = (f"![{title}]({name}.png)" for name in section.charts)
    return "\n\n".join([f"## {title}", section.text, body, *charts])


def tabular(table: pd.DataFrame) -> str:
    r"""For \input into a paper that loads booktabs."""
    return _typeset(table, "l" * table.shape[1])


def latex(title: str, text: str, sections: list[Section]) -> str:
    """A document of its own, whose tables wrap and run over pages."""
    parts = [_PREAMBLE + rf"\section*{{{title}}}", in_latex(text)]
    for section in sections:
        lengths = [max(map(len, [name, *cells])) + 3 for name, cells in section.table.items()]
        line = max(_LINE, sum(lengths))
        widths = (rf"\dimexpr{length / line:.3f}\linewidth-2\tabcolsep" for length in lengths)
        columns = "".join(rf">{{\raggedright\arraybackslash}}p{{{width}}}" for width in widths)
        parts += rf"\subsection*{{{in_latex(section.title)}}}", in_latex(section.text)
        parts.append(_typeset(section.table, columns, environment="longtable"))
        size = r"width=\linewidth,height=0.7\textheight,keepaspectratio"
        parts += (rf"\noindent\includegraphics[{size}]{{{name}.pdf}}" for name in section.charts)
    return "\n\n".join([*parts, "\\end{document}\n"])


def in_markdown(text: str) -> str:
    return re.sub(r"([\\`*<>|\[\]$&~]|(?<![^\W_])_|_(?![^\W_]))", r"\\\1", text)


def in_latex(text: str) -> str:
    """pdflatex stops at a letter that its font lacks, so such a one is given by its number."""
    signs = (
        _IN_LATEX.get(sign) or (sign if _SET.match(sign) else f"(U+{ord(sign):04X})")
        for sign in re.sub("-(?=-)", "-\0", text)
    )
    return "".join(signs)


def _typeset(table: pd.DataFrame, columns: str, environment: str | None = None) -> str:
    style = table.style.hide().format(in_latex).format_index(in_latex, axis="columns")
    return str(style.to_latex(column_format=columns, hrules=True, environment=environment))
