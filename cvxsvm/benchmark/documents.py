"""A report's sections as Markdown and as LaTeX. Users' names stay text in both."""

import re
from dataclasses import dataclass

import pandas as pd

_PREAMBLE = r"""% Run pdflatex twice: the second pass lines up the columns.
\documentclass{article}
\usepackage[a4paper,landscape,margin=15mm]{geometry}
\usepackage{array,booktabs,graphicx,longtable}
\begin{document}
\small
\setlength{\LTleft}{0pt}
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
_LINE, _SHORT, _GAP = 150, 24, 3  # in characters: the page, a column that never wraps, a gap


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
        parts += rf"\subsection*{{{in_latex(section.title)}}}", in_latex(section.text)
        parts.append(_typeset(section.table, _columns(section.table), environment="longtable"))
        size = r"width=\linewidth,height=0.85\textheight,keepaspectratio"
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


def _columns(table: pd.DataFrame) -> str:
    """If the table is too wide for the page, its long columns share what the short ones leave."""
    lengths = [max(map(len, [name, *cells])) + _GAP for name, cells in table.items()]
    long = [length for length in lengths if length > _SHORT]
    if sum(lengths) <= _LINE or not long:
        return "l" * len(lengths)
    share = max(_SHORT, (_LINE - sum(lengths) + sum(long)) / len(long) - _GAP) / _LINE
    wrapped = rf">{{\raggedright\arraybackslash}}p{{{share:.2f}\linewidth}}"
    return "".join(wrapped if length > _SHORT else "l" for length in lengths)


def _typeset(table: pd.DataFrame, columns: str, environment: str | None = None) -> str:
    style = table.style.hide().format(in_latex).format_index(in_latex, axis="columns")
    return str(style.to_latex(column_format=columns, hrules=True, environment=environment))
