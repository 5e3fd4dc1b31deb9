"""Headings, sentences and rows of formulas, laid out for a terminal or for LaTeX."""

import re
from collections.abc import Sequence
from typing import TypeAlias

Row: TypeAlias = tuple[str, str]  # a label, and a formula
_WIDTH = 96  # of a row, in characters of text
_LATEX_WIDTH = 80  # of what LaTeX sets in as much room


class Page:
    def __init__(self, latex: bool) -> None:
        self.latex = latex
        self.lines: list[str] = []

    def heading(self, title: str) -> None:
        if not self.latex:
            self.lines += [""] * bool(self.lines) + [title]
        else:
            self.lines.append(r"\rule{0pt}{2em}" * bool(self.lines) + rf"\textbf{{{title}}}")

    def say(self, sentence: str, *formulas: str) -> None:
        """Each {} stands for a formula, and | for a space where a long line is broken."""
        indent, parts = r"\quad " if self.latex else "  ", sentence.split("|")
        if self._fits(whole := self.words(" ".join(parts), *formulas)):
            self.lines.append(indent + whole)
            return
        for part in parts:
            self.lines.append(indent + self.words(part, *formulas[: part.count("{}")]))
            formulas = formulas[part.count("{}") :]

    def words(self, sentence: str, *formulas: str) -> str:
        if self.latex:
            sentence = "{}".join(part and rf"\text{{{{{part}}}}}" for part in sentence.split("{}"))
        return sentence.format(*formulas)

    def rows(self, rows: Sequence[Row]) -> None:
        if not self.latex:
            width = max((len(label) + 2 for label, _ in rows if label), default=0)
            self.lines += [f"    {label:{width}}{formula}" for label, formula in rows]
        elif rows:
            self.lines.append(r"\qquad " + aligned(rows))

    def wrapped(self, label: str, terms: Sequence[str]) -> list[Row]:
        """A long sum, broken between its terms."""
        lines = [terms[0]]
        for term in terms[1:]:
            if self._fits(f"{label}  {lines[-1]} {term}"):
                lines[-1] += f" {term}"
            else:
                lines.append("{}" * self.latex + term)
        return labelled(label, lines)

    def _fits(self, row: str) -> bool:
        if not self.latex:
            return len(row) <= _WIDTH
        glyphs = re.sub(r"[_^{} ]", "", re.sub(r"\\[a-zA-Z]+", "x", row))
        return len(glyphs) + sum(map(row.count, "+-")) <= _LATEX_WIDTH  # a sign has space around it

    def __str__(self) -> str:
        if not self.latex:
            return "\n".join(self.lines)
        return "\\begin{align*}\n& " + " \\\\\n& ".join(self.lines) + "\n\\end{align*}"


def labelled(label: str, lines: Sequence[str]) -> list[Row]:
    return [("" if number else label, line) for number, line in enumerate(lines)]


def aligned(rows: Sequence[Row]) -> str:
    labels = any(label for label, _ in rows)
    lines = (f"& {label} && {formula}" if labels else f"& {formula}" for label, formula in rows)
    return "\\begin{aligned}\n  " + " \\\\\n  ".join(lines) + "\n\\end{aligned}"
