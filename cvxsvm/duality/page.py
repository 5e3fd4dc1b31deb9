"""Headings, sentences and rows of formulas, laid out for a terminal or for LaTeX."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_WIDTH = 72  # of a formula, in characters of text


class Row(NamedTuple):
    label: str
    formula: str
    note: str = ""  # a formula too


class Page:
    def __init__(self, latex: bool) -> None:
        self.latex = latex
        self.lines: list[str] = []

    def heading(self, title: str) -> None:
        if self.latex:
            self.lines.append(rf"\rule{{0pt}}{{{'2em' if self.lines else '0pt'}}}\textbf{{{title}}}")
        else:
            self.lines += [""] * bool(self.lines) + [title]

    def say(self, sentence: str, *formulas: str) -> None:
        """Each {} stands for a formula."""
        self.lines.append((r"\quad " if self.latex else "  ") + self.words(sentence, *formulas))

    def words(self, sentence: str, *formulas: str) -> str:
        if self.latex:
            sentence = "{}".join(rf"\text{{{{{part}}}}}" if part else "" for part in sentence.split("{}"))
        return sentence.format(*formulas)

    def rows(self, rows: Sequence[Row]) -> None:
        if self.latex and rows:
            self.lines.append(r"\qquad " + aligned(rows))
            return
        labels = max((len(row.label) + 2 for row in rows if row.label), default=0)
        width = max((len(row.formula) for row in rows if row.note), default=0)
        for label, formula, note in rows:
            self.lines.append(f"    {label:{labels}}{formula:{width}}    {note}".rstrip())

    def wrapped(self, label: str, terms: Sequence[str]) -> list[Row]:
        """A long sum, broken between its terms."""
        lines = [terms[0]]
        for term in terms[1:]:
            if self._length(lines[-1] + term) > _WIDTH:
                lines.append((r"\quad {}" if self.latex else "") + term)
            else:
                lines[-1] += " " + term
        return [Row(label if number == 0 else "", line) for number, line in enumerate(lines)]

    def _length(self, formula: str) -> int:
        return len(re.sub(r"[_^{}]", "", re.sub(r"\\[a-zA-Z]+ ?", "x", formula)) if self.latex else formula)

    def __str__(self) -> str:
        if not self.latex:
            return "\n".join(self.lines)
        return "\\begin{align*}\n& " + " \\\\\n& ".join(self.lines) + "\n\\end{align*}"


def aligned(rows: Sequence[Row]) -> str:
    labelled, noted = any(row.label for row in rows), any(row.note for row in rows)
    cells = ([row.label] * labelled + [row.formula] + [row.note] * noted for row in rows)
    lines = ("& " + " && ".join(line) for line in cells)
    return "\\begin{aligned}\n  " + " \\\\\n  ".join(lines) + "\n\\end{aligned}"
