"""One name for one thing, and its spelling in LaTeX and in Python."""

import builtins
import itertools
import keyword
import re
import unicodedata
from collections.abc import Iterable

_GREEK = {
    unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda"): letter
    for letter in "αβγδεζηθικλμνξπρστυφχψω"
}
_GREEK |= {name.title(): _GREEK[name].upper() for name in _GREEK if _GREEK[name] in "γδθλξπσφψω"}
_SPELT = {letter: name for name, letter in _GREEK.items()}
_SHORT = {"lam": "λ", "lambd": "λ", "lmbda": "λ", "eps": "ε"}
_ACCENTS = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar"}
SUBSCRIPTS = str.maketrans("0123456789ijklmnprst", "₀₁₂₃₄₅₆₇₈₉ᵢⱼₖₗₘₙₚᵣₛₜ")
_DIGITS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")
_RESERVED = {"cp", "np", "sp", "problem", "objective", "constraints", "dual", "root", "kernel", "h"}


class Names:
    def __init__(self, taken: Iterable[str] = ()) -> None:
        self.taken = set(taken)

    def take(self, *wishes: str) -> str:
        """The first of the wishes that is free, or else the first with a number."""
        numbered = (wishes[0] + str(n).translate(SUBSCRIPTS) for n in itertools.count(2))
        used = {greek(name) for name in self.taken}
        name = next(name for name in itertools.chain(wishes, numbered) if greek(name) not in used)
        self.taken.add(name)
        return name


def plain(name: str) -> str:
    """A user's name, as one printable word."""
    return "".join(c if c.isprintable() and not c.isspace() else "_" for c in name)


def greek(name: str) -> str:
    """lam1 as λ₁."""
    stem = name.rstrip("0123456789")
    letter = (_GREEK | _SHORT).get(stem.rstrip("_"), stem if len(stem) == 1 else None)
    return letter + name[len(stem) :].translate(SUBSCRIPTS) if letter else name


def identifier(name: str, taken: set[str]) -> str:
    """λ₁ as lam1. The result is added to `taken`."""
    spelling = _SPELT | {"λ": "lam", "*": "_star"} | {k: f"_{v}" for k, v in _ACCENTS.items()}
    letters = "".join(spelling.get(c, c) for c in unicodedata.normalize("NFKD", name))
    code = re.sub(r"\W+", "_", letters, flags=re.ASCII).strip("_")
    code = code if code[:1].isalpha() else f"v{code}"
    while code in taken | _RESERVED or keyword.iskeyword(code) or hasattr(builtins, code):
        code += "_"
    taken.add(code)
    return code


def latex(name: str, subscript: str = "") -> str:
    name = greek(name).replace("y_hat", "ŷ")
    stem = name.rstrip("₀₁₂₃₄₅₆₇₈₉*")
    digits = name[len(stem) :].replace("*", "").translate(_DIGITS)
    letter, *marks = list(unicodedata.normalize("NFD", stem or "?"))
    latin = letter.isascii() and letter.isalpha()
    if (latin or letter in _SPELT) and all(mark in _ACCENTS for mark in marks):
        code = letter if latin else f"\\{_SPELT[letter]} ".replace("\\epsilon", "\\varepsilon")
        for mark in marks:
            code = f"\\{_ACCENTS[mark]}{{{code.strip()}}}"
    else:
        code = f"\\mathit{{{escaped(stem)}}}"
    below = ",".join(filter(None, [digits, subscript]))
    if below:
        code = code.strip() + (f"_{below} " if len(below) == 1 else f"_{{{below}}}")
    return code.strip() + "^*" if "*" in name[len(stem) :] else code


def escaped(text: str) -> str:
    """Any text, for LaTeX's mathematics mode."""

    def one(character: str) -> str:
        if character in _SPELT:
            return f"\\{_SPELT[character]} "
        if character in "_%&#${} ":
            return "\\" + character
        if character.isascii() and character not in "\\^~'\"`" and character.isprintable():
            return character
        return rf"\langle\mathrm{{{ord(character):X}}}\rangle "

    return "".join(map(one, text.translate(_DIGITS)))
