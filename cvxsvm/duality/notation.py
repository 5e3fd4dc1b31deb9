"""Formulas as a lecturer writes them, in text or in LaTeX.

An index is left out where a vector says the same: Σₖ βₖxᵢₖ is βᵀxᵢ. A classifier's rows always
keep theirs, as on the slides.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TypeAlias

from . import names
from .algebra import GROUP, Call, Entry, Factor, Index, Indices, Relation, Sum, Symbol, Term, call
from .atoms import ATOMS
from .primal import Given

Letters: TypeAlias = Mapping[Index, str]
_SIGNS = {"≤": r"\le", "≥": r"\ge", "−": "-", "𝟏": r"\mathbf{1}", "ᵀ": r"^\top "}
_FRACTIONS = {Fraction(1, 2): "½", Fraction(1, 4): "¼"}


@dataclass(frozen=True)
class Notation:
    given: Given
    latex: bool

    def sign(self, sign: str) -> str:
        return _SIGNS.get(sign, sign) if self.latex else sign

    def name(self, name: str, subscript: str = "") -> str:
        if self.latex:
            return names.latex(name, subscript)
        stem = name.removesuffix("*")
        return stem + subscript.translate(names.SUBSCRIPTS) + name[len(stem) :]

    def listed(self, symbols: Sequence[Symbol]) -> str:
        return ", ".join(self.name(symbol.name).strip() for symbol in symbols)

    def sides(self, relation: Relation) -> tuple[str, str, str]:
        left, right = relation.left, relation.right
        indices = tuple(dict.fromkeys(relation.indices + left.free + right.free))
        f = left.lone
        if isinstance(f, Call) and f.name == "abs" and relation.sign == "≤":
            for j in f.free:
                if self._hides(j) and _is_vector(f.args[0], j) and j not in right.free:
                    norm = call("norm_inf", f.args[0], over=(j,))
                    return self.sides(Relation(norm, "≤", right))
        vectors = (j for j in indices if self._hides(j) and _is_vector(left - right, j))
        vector = next((j for j in vectors if _is_vector(left, j) and _is_vector(right, j)), None)
        letters = self._lettered({}, [i for i in indices if i is not vector])
        ones = vector in left.free + right.free
        left_side, right_side = (self.sum(s, letters, vector, ones) for s in (left, right))
        return left_side, self.sign(relation.sign), right_side

    def relation(self, relation: Relation) -> str:
        return " ".join(self.sides(relation))

    def relations(self, relations: Sequence[Relation]) -> list[str]:
        """With α ≥ 0 and α ≤ C as one."""
        rows, at_most = [self.sides(relation) for relation in relations], self.sign("≤")
        lines: list[str] = []
        while rows:
            left, sign, right = rows.pop(0)
            upper = next((row for row in rows if row[:2] == (left, at_most)), None)
            if sign == self.sign("≥") and upper and len(right) < 12:
                rows.remove(upper)
                lines.append(" ".join([right, at_most, *upper]))
            else:
                lines.append(f"{left} {sign} {right}")
        return lines

    def sum(self, s: Sum, letters: Letters, vector: Index | None = None, ones: bool = False) -> str:
        return " ".join(self.terms(s, letters, vector, ones))

    def terms(
        self, s: Sum, letters: Letters, vector: Index | None = None, ones: bool = False
    ) -> list[str]:
        """Each term with its sign. `vector` is a free index that is left out."""
        written: list[str] = []
        for term in (spelt for term in s.terms for spelt in self._spelt(term).terms):
            body = self._term(term, letters, vector)
            if vector and vector not in term.free and not term.constant and len(s.terms) > 1:
                body += self.sign("𝟏")
            sign = self.sign("−") if term.number < 0 else "+" if written else ""
            written.append(f"{sign} {body}" if written else sign + body)
        return written or ["0"]

    def _spelt(self, term: Term) -> Sum:
        """The functions that are written as products."""
        for f in (f for f in term.factors if isinstance(f, Call) and f.power == 1):
            x, X = f.args[0], self.given.constants.points
            if f.name in ("quad_form", "quad_over"):
                product = (x * f.args[1] * f.args[2]).summed(*f.over)
                product = product / f.args[3] if f.name == "quad_over" else product
            elif f.name == "square_over":
                product = call("square", x) / f.args[1]
            elif f.name == "square" and len(x.terms) == 1 and x.terms[0].over and X in x.symbols():
                if not any(j.axis.root is self.given.features for j in x.free):
                    continue
                product = x * x  # the slide's double sum, which shows the inner products
            else:
                continue
            rest = Term(term.number, tuple(other for other in term.factors if other is not f))
            return Sum(self._spelt(t).terms[0] for t in (Sum([rest]) * product).summed(*term.over).terms)
        return Sum([term])

    def _term(self, term: Term, letters: Letters, vector: Index | None) -> str:
        hidden, norms = self._hidden(term, vector)
        idle = [i for i in term.over if not any(i in f.free for f in term.factors)]
        shown = [i for i in term.over if i not in (*hidden, *norms.values(), *idle)]
        shown.sort(key=lambda i: i.axis.root is not self.given.rows)
        inner = self._lettered(letters, shown)
        factors = sorted(term.factors, key=self._rank)
        scalars = [f for f in factors if isinstance(f, Entry | Call) and f.constant and not f.free]

        before, after = [], []
        for chain in _chains([f for f in factors if f not in scalars and f.power > 0], hidden, vector):
            text = self._chain(chain, inner, hidden, vector, norms)
            summed = any(i in shown or i is vector for f in chain for i in f.free)
            (after if summed or not shown else before).append((self._rank(chain[-1]), text))
        body = self._joined([text for _, text in sorted(after, key=lambda pair: pair[0])])
        below = [f for f in factors if f not in scalars and f.power < 0]
        if below:
            body = self._fraction(body or "1", [self._factor(f, inner) for f in below])
        if shown:
            bare = len(shown) == 1 and not letters and inner[shown[0]] == "i" and "Σ" not in body
            bare = bare and self.given.rows is not None
            sums = [rf"\sum_{inner[i]}" if self.latex else self.name("Σ", inner[i] * (not bare)) for i in shown]
            body = " ".join([*sums, body])
        body = self._joined([*(text for _, text in before), body])

        top = [self._factor(f, letters) for f in scalars if f.power > 0]
        top += ["N" if i.axis.root is self.given.rows else "d" if i.axis.root is self.given.features else "n" for i in idle]
        bottom = [self._factor(f, letters) for f in scalars if f.power < 0]
        return self._scaled(abs(term.number), top, bottom, body)

    def _scaled(self, number: Fraction, top: list[str], bottom: list[str], body: str) -> str:
        if number.denominator > 36 or (number.denominator % 5 == 0 and not 10**9 % number.denominator):
            top.insert(0, _decimal(number, self.latex))
        else:
            if not (top or bottom or self.latex) and number in _FRACTIONS:
                return self._joined([_FRACTIONS[number], body])
            top[:0] = [str(number.numerator)] * (number.numerator != 1)
            bottom[:0] = [str(number.denominator)] * (number.denominator != 1)
        if not bottom:
            return self._joined([*top, body]) or "1"
        fraction = self._fraction(self._joined(top) or "1", bottom)
        if not body or self.latex:
            return self._joined([fraction, body])
        return f"{fraction} {body}" if len(bottom) > 1 else self._joined([f"({fraction})", body])

    def _fraction(self, top: str, bottom: list[str]) -> str:
        below = self._joined(bottom)
        if self.latex:
            return rf"\frac{{{top}}}{{{below}}}"
        return f"{top}/({below})" if len(bottom) > 1 else f"{top}/{below}"

    def _joined(self, parts: Sequence[str]) -> str:
        """Side by side, with a space where two would run together."""
        text = last = ""
        for part in filter(None, parts):
            if self.latex:
                wordy = "\\mathit" in last + part or part.startswith("x_i^") or last.endswith("\\log")
                gap = r"\, " if wordy else " "
            else:
                wordy = _is_wordy(last) or _is_wordy(part) or part.startswith(("Σ", "xᵢᵀxⱼ", "K("))
                gap = " " if wordy or (last[-1:].isdigit() and last[-1:].isascii() and part[0].isdigit()) else ""
            text, last = text + gap * bool(text) + part, part
        return text

    def _hidden(self, term: Term, vector: Index | None) -> tuple[list[Index], dict[Factor, Index]]:
        """The indices that products of vectors take care of, and those that a norm does."""
        hidden = [vector] if vector in term.free else []
        norms: dict[Factor, Index] = {}
        for j in filter(self._hides, term.over):
            holders = [f for f in term.factors if j in f.free]
            match holders:
                case [Call("square" | "abs", [x], (), 1) as f] if _is_vector(x, j) and f not in norms:
                    norms[f] = j
                case [a, b] if all(_takes(f, j, hidden) for f in holders):
                    if not any(a in chain and b in chain for chain in _chains(term.factors, hidden, None)):
                        hidden.append(j)
        return hidden, norms

    def _chain(
        self,
        chain: list[Factor],
        letters: Letters,
        hidden: Sequence[Index],
        vector: Index | None,
        norms: Mapping[Factor, Index],
    ) -> str:
        """A product such as νᵀAx, or one factor."""
        first = chain[0]
        if first in norms and isinstance(first, Call):
            x = self.sum(first.args[0], letters, norms[first])
            norm = rf"\lVert {x}\rVert" if self.latex else f"‖{x}‖"
            marks = {"square": ("²", "^2"), "abs": ("₁", "_1")}
            return norm + marks[first.name][self.latex]
        text, entering = "", vector if vector in first.free else None
        for f in chain:
            own = [j for j in f.free if j in hidden]
            if len(own) == 2 and isinstance(f, Entry):
                part, turned = self.name(f.symbol.name), f.indices[0] is not entering
            else:
                part = self._factor(f, letters, own[0] if own else None)
                turned = bool(own) and entering is None
            if turned and self.latex and part.endswith("^*"):
                part = f"{{{part}}}"
            text += part.rstrip() + self.sign("ᵀ") if turned else part + " " * _is_wordy(part)
            entering = next((j for j in own if j is not entering), None)
        return text.rstrip()

    def _factor(self, f: Factor, letters: Letters, vector: Index | None = None) -> str:
        text = self._entry(f, letters, vector) if isinstance(f, Entry) else self._call(f, letters, vector)
        power = abs(f.power)
        if power == 1:
            return text
        return f"{{{text}}}^{{{power}}}" if self.latex else text + ("²" if power == 2 else f"^{power}")

    def _entry(self, f: Entry, letters: Letters, vector: Index | None) -> str:
        name, constants = f.symbol.name, self.given.constants
        shown = "".join(letters[i] for i in f.indices if i is not vector)
        if f.symbol is constants.gram and len(shown) == 2:
            return f"K({self.name('x', shown[0]).strip()}, {self.name('x', shown[1]).strip()})"
        if vector is None or len(f.indices) == 1:
            return self.name(name, shown)
        if f.symbol is constants.points and f.indices[1] is vector:
            point = self.name("x", shown)
            return f"h({point.strip()})" if name == "H" else point
        small = name.lower()
        by_row = f.indices[1] is vector
        if small != name and small not in constants.names.taken and (by_row or f.symbol.unknown):
            return self.name(small, shown)
        return self.name(name, f"{shown}:" if by_row else f":{shown}")

    def _call(self, f: Call, letters: Letters, vector: Index | None) -> str:
        if f.name == GROUP:
            inner = self.sum(f.args[0], letters, vector)
            nested = any(isinstance(g, Call) and g.name == GROUP for g in f.args[0].walk())
            return self._bracketed(inner, "[]" if nested else "()")
        template = ATOMS[f.name].latex if self.latex else ATOMS[f.name].text
        if len(f.args) > 1 and f.name == "pos":
            return self._call(replace(f, name="maximum", args=(*f.args, Sum())), letters, vector)
        as_vector = "{k}" not in template and len(f.over) == 1 and _is_vector(f.args[0], f.over[0])
        inner_letters = letters if as_vector else self._lettered(letters, f.over)
        args = [self.sum(arg, inner_letters, f.over[0] if as_vector else None) for arg in f.args]
        tight = [
            text if isinstance(arg.lone, Entry) or (arg.number or -1) > 0 else self._bracketed(text)
            for arg, text in zip(f.args, args, strict=True)
        ]
        k = "" if as_vector else "".join(inner_letters[i] for i in f.over)
        below = f"_{{{k}}}" if self.latex else k.translate(names.SUBSCRIPTS)
        if k and "{k}" not in template:
            args[0] = self._bracketed(args[0]) + below  # the vector with these entries
        if self.latex and tight[0].endswith("^*"):
            tight[0] = self._bracketed(tight[0])
        return template.format(x=args[0], y=args[-1], X=tight[0], Y=tight[-1], all=", ".join(args), k=below)

    def _bracketed(self, text: str, pair: str = "()") -> str:
        tall = self.latex and ("\\sum" in text or "\\frac" in text)
        return rf"\Bigl{pair[0]}{text}\Bigr{pair[1]}" if tall else pair[0] + text + pair[1]

    def _hides(self, index: Index) -> bool:
        return self.given.rows is None or index.axis.root is self.given.features

    def _lettered(self, letters: Letters, indices: Sequence[Index]) -> dict[Index, str]:
        lettered = dict(letters)
        for index in indices:
            rows = self.given.rows in (None, index.axis.root)
            free = (c for c in ("ijklmnprst" if rows else "klmnprstij") if c not in lettered.values())
            lettered[index] = next(free)
        return lettered

    def _rank(self, f: Factor) -> int:
        """The order of the slides: αᵢyᵢxᵢ, but yᵢŷᵢ."""
        constants = self.given.constants
        if isinstance(f, Call):
            return (5 if f.name == GROUP else 8) if not f.constant else 1
        if f.symbol in (constants.points, constants.gram):
            return 6
        if f.symbol.unknown:
            return 2 if f.symbol.name[0] in "αμνλγηζκθπωz" else 4
        return 3 if f.symbol is constants.labels else 1


def _is_wordy(text: str) -> bool:
    """Whether it starts with a word, such as log, or a name of several letters."""
    return text[:2].isascii() and text[:2].isalpha() and len(text) > 1


def _decimal(number: Fraction, latex: bool) -> str:
    digits, _, exponent = f"{float(number):.12g}".partition("e")
    if not exponent:
        return digits
    return rf"{digits}\cdot 10^{{{int(exponent)}}}" if latex else f"({digits}e{exponent})"


def _is_vector(formula: Sum, j: Index) -> bool:
    """Whether it can be written without j, as a vector."""
    for term in formula.terms:
        holders = [f for f in term.factors if j in f.free]
        if len(holders) > 1 or not all(_takes(f, j, ()) for f in holders):
            return False
    return True


def _takes(f: Factor, j: Index, hidden: Sequence[Index]) -> bool:
    """Whether a factor can do without j as well as without `hidden`."""
    if isinstance(f, Entry):
        return f.power == 1
    alone = not any(index in hidden for index in f.free)
    return f.name == GROUP and f.power == 1 and alone and _is_vector(f.args[0], j)


def _chains(factors: Sequence[Factor], hidden: Sequence[Index], vector: Index | None) -> list[list[Factor]]:
    """The factors, in runs that hidden indices tie together. Each run is in its order of writing."""

    def links(f: Factor) -> Indices:
        return tuple(j for j in f.free if j in hidden)

    left, chains = list(factors), []
    while left:
        starts = [f for f in left if vector in f.free] or [f for f in left if len(links(f)) < 2] or left
        chain = [starts[0]]
        left.remove(starts[0])
        while tied := [f for f in left if {*links(f)} & {*links(chain[-1])}]:
            chain.append(tied[0])
            left.remove(tied[0])
        chains.append(chain)
    return chains
