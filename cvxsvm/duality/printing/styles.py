"""The typography of a terminal, and that of LaTeX."""

import re
from collections.abc import Sequence
from fractions import Fraction

from .. import names
from ..atoms import Atom


class Text:
    latex = False

    def sign(self, sign: str) -> str:
        return sign

    def name(self, name: str, subscript: str = "") -> str:
        stem = name.removesuffix("*")
        return stem + self.below(subscript) + name[len(stem) :]

    def below(self, subscript: str) -> str:
        return subscript.translate(names.SUBSCRIPTS)

    def template(self, atom: Atom, inside: str = "") -> str:
        return atom.text

    def code(self, code: str) -> str:
        return code

    def raised(self, text: str, mark: str) -> str:
        return text + {"T": "ᵀ", "2": "²"}.get(mark, f"^{mark}")

    def norm(self, text: str, kind: str) -> str:
        return f"‖{text}‖" + ("²" if kind == "square" else "₁")

    def sigma(self, letter: str, obvious: bool) -> str:
        return "Σ" if obvious else "Σ" + self.below(letter)

    def bracketed(self, text: str, pair: str = "()") -> str:
        return pair[0] + text + pair[1]

    def fraction(self, top: str, bottom: Sequence[str]) -> str:
        return f"{top}/({self.joined(bottom)})" if len(bottom) > 1 else f"{top}/{bottom[0]}"

    def joined(self, parts: Sequence[str]) -> str:
        """Side by side, with a space where two would run together."""
        text = last = ""
        for part in filter(None, parts):
            apart = (
                _is_word(last) or _is_word(part) or part.startswith(("Σ", "xᵢᵀxⱼ", "K(", "h(xᵢ)ᵀ"))
            )
            text, last = text + " " * bool(text and apart) + part, part
        return text

    def scaled(self, number: Fraction, top: list[str], bottom: list[str], body: str) -> str:
        """number · top / bottom, in front of the body."""
        if is_decimal(number):
            top = [self.decimal(number), *top]
        else:
            top = [str(number.numerator)] * (number.numerator != 1) + top
            bottom = [str(number.denominator)] * (number.denominator != 1) + bottom
        if not bottom:
            return self.joined([*top, body]) or "1"
        return self.in_front(self.fraction(self.joined(top) or "1", bottom), body)

    def in_front(self, fraction: str, body: str) -> str:
        if single := {"1/2": "½", "1/4": "¼"}.get(fraction):
            return self.joined([single, body])
        if not body or fraction.endswith(")"):
            return f"{fraction} {body}".strip()
        return self.joined([f"({fraction})", body])

    def decimal(self, number: Fraction) -> str:
        digits = f"{float(number):.12g}"
        return f"({digits})" if "e" in digits else digits


class Latex(Text):
    latex = True

    def sign(self, sign: str) -> str:
        signs = {"≤": r"\le", "≥": r"\ge", "−": "-", "𝟏": r"\mathbf{1}", "∞": r"\infty"}
        signs["−∞"] = r"{-\infty}"
        return (signs | {"∂": r"\partial ", "inf": r"\inf", "sup": r"\sup"}).get(sign, sign)

    def name(self, name: str, subscript: str = "") -> str:
        return names.latex(name, subscript)

    def below(self, subscript: str) -> str:
        return f"_{{{subscript}}}"

    def template(self, atom: Atom, inside: str = "") -> str:
        if not _is_tall(inside):
            return atom.latex
        return re.sub(r"\\([lr])([Vv]ert)", r"\\Big\1\\\1\2", atom.latex)

    def code(self, code: str) -> str:
        return rf"\mathtt{{{names.escaped(code)}}}" if code else ""

    def raised(self, text: str, mark: str) -> str:
        base = f"{{{text}}}" if text.endswith("^*") else text
        return base + (r"^\top " if mark == "T" else f"^{{{mark}}}")

    def norm(self, text: str, kind: str) -> str:
        left, right = (r"\Bigl\lVert", r"\Bigr\rVert") if _is_tall(text) else (r"\lVert", r"\rVert")
        return f"{left} {text}{right}" + ("^2" if kind == "square" else "_1")

    def sigma(self, letter: str, obvious: bool) -> str:
        return rf"\sum_{letter}"

    def bracketed(self, text: str, pair: str = "()") -> str:
        return (
            rf"\Bigl{pair[0]}{text}\Bigr{pair[1]}" if _is_tall(text) else pair[0] + text + pair[1]
        )

    def fraction(self, top: str, bottom: Sequence[str]) -> str:
        below = self.joined(bottom)
        if len(bottom) == 1 and (inside := re.fullmatch(r"(?:\\Bigl)?\((.*?)(?:\\Bigr)?\)", below)):
            below = inside[1]
        return rf"\frac{{{top}}}{{{below}}}"

    def joined(self, parts: Sequence[str]) -> str:
        present = [part for part in parts if part]
        return (r"\, " if any(r"\mathit" in part for part in present) else " ").join(present)

    def in_front(self, fraction: str, body: str) -> str:
        return self.joined([fraction, body])

    def decimal(self, number: Fraction) -> str:
        digits, _, exponent = f"{float(number):.12g}".partition("e")
        return rf"{digits}\cdot 10^{{{int(exponent)}}}" if exponent else digits


def is_decimal(number: Fraction) -> bool:
    """Whether it reads better as 0.3 or 1.5 than as a fraction, such as 1/2 or 2/3."""
    ends = 10**30 % number.denominator == 0
    return ends and number.denominator > 1 and (number.numerator > 1 or number.denominator > 4)


def _is_word(text: str) -> bool:
    """Whether it starts with a word, such as log, or a name of several letters."""
    return len(text) > 1 and text[:2].isascii() and text[:2].isalpha() and text[1].islower()


def _is_tall(latex: str) -> bool:
    return r"\sum" in latex or r"\frac" in latex
