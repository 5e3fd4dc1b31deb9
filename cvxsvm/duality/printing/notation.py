"""Formulas as a lecturer writes them: with vectors, but with a classifier's rows indexed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from ..algebra import GROUP, ZERO, Call, Entry, Factor, Index, Sum, Symbol, Term, call, total
from ..atoms import ATOMS
from ..programs import Relation
from ..reading.given import Given
from .styles import Text
from .vectors import chains, is_vector, left_out

Letters: TypeAlias = Mapping[Index, str]
_MULTIPLIERS = "αμνλγηζκθπωza"


@dataclass(frozen=True)
class Notation:
    given: Given
    style: Text

    def listed(self, symbols: Sequence[Symbol]) -> str:
        return ", ".join(self.style.name(symbol.name).strip() for symbol in symbols)

    def sides(self, relation: Relation) -> tuple[str, str, str]:
        left, right = relation.left, relation.right
        indices = tuple(dict.fromkeys(relation.indices + left.free + right.free))
        if isinstance(f := left.lone, Call) and f.name == "abs" and relation.sign == "≤":
            for j in filter(self._hides, f.free):
                if is_vector(f.args[0], j) and j not in right.free:
                    return self.sides(Relation(call("norm_inf", *f.args, over=(j,)), "≤", right))
        vectors = [
            j for j in indices if self._hides(j) and is_vector(left, j) and is_vector(right, j)
        ]
        # A matrix is written entry by entry, unless its columns are weight vectors.
        weights = [j for j in vectors if j.axis.root is self.given.features]
        vector = next(
            iter(weights if len(indices) > 1 or _sums_columns(relation) else vectors), None
        )
        letters = self._lettered({}, [index for index in indices if index is not vector])
        left_side, right_side = (self.sum(side, letters, vector) for side in (left, right))
        return left_side, self.style.sign(relation.sign), right_side

    def relation(self, relation: Relation) -> str:
        return " ".join(self.sides(relation))

    def relations(self, relations: Sequence[Relation]) -> list[str]:
        """With α ≥ 0 and α ≤ C as one."""
        rows = [self.sides(relation) for relation in relations]
        at_most, at_least = self.style.sign("≤"), self.style.sign("≥")
        lines: list[str] = []
        while rows:
            row = rows.pop(0)
            opposite = {at_most: at_least, at_least: at_most}.get(row[1])
            other = next((other for other in rows if other[:2] == (row[0], opposite)), None)
            if other:
                rows.remove(other)
                low, high = (row, other) if row[1] == at_least else (other, row)
                lines.append(" ".join([low[2], at_most, *high]))
            else:
                lines.append(" ".join(row))
        return lines

    def sum(self, formula: Sum, letters: Letters, vector: Index | None = None) -> str:
        return " ".join(self.terms(formula, letters, vector))

    def terms(self, formula: Sum, letters: Letters, vector: Index | None = None) -> list[str]:
        """Each term with its sign. `vector` is a free index that is left out."""
        written: list[str] = []
        for term in (part for whole in formula.terms for part in self._spelt(whole).terms):
            body = self._term(term, letters, vector)
            if vector in formula.free and vector not in term.free and not term.constant:
                body = self.style.joined([body, self.style.sign("𝟏")])
            sign = self.style.sign("−") if term.number < 0 else "+" if written else ""
            written.append(f"{sign} {body}" if written else sign + body)
        return written or ["0"]

    def _spelt(self, term: Term) -> Sum:
        """With the functions that are written as products."""
        for f in term.factors:
            if isinstance(f, Call) and f.power == 1 and (product := self._as_product(f)):
                rest = Term(term.number, tuple(other for other in term.factors if other is not f))
                return total(map(self._spelt, (Sum([rest]) * product).summed(*term.over).terms))
        return Sum([term])

    def _as_product(self, f: Call) -> Sum | None:
        match f.name, f.args:
            case "quad_form", [a, b, P]:
                return (a * b * P).summed(*f.over)
            case "quad_over", [a, b, P, m]:
                return (a * b * P).summed(*f.over) / m
            case "square_over", [x, m]:
                return call("square", x) / m
            case "rel_entr", [x, m] if m.constant and any(g.power < 0 for g in m.walk()):
                return x * call("log", x / m)
            case "square", [x] if len(x.terms) == 1 and x.terms[0].over:
                points = [
                    g for g in x.terms[0].factors if isinstance(g, Entry) and len(g.free) == 2
                ]
                if any(
                    g.symbol is self.given.constants.points and g.free[1] in x.free for g in points
                ):
                    return x * x  # the slide's double sum, which shows the inner products
        return None

    def _term(self, term: Term, letters: Letters, vector: Index | None) -> str:
        style, rows = self.style, self.given.rows
        hidden, norms = left_out(term, vector, self._hides)
        sizes = {rows: "N", self.given.features: "d"}
        used = {index for f in term.factors for index in f.free}
        idle = [i for i in term.over if i not in used and i.axis.root in sizes]
        shown = [i for i in term.over if i not in (*hidden, *norms.values(), *idle)]
        shown.sort(key=lambda i: i.axis.root is not rows)
        inner = self._lettered(letters, shown)
        scalars = [f for f in term.factors if f.constant and not f.free]
        others = sorted((f for f in term.factors if f not in scalars), key=self._rank)

        before: list[str] = []
        after: list[str] = []
        runs = chains([f for f in others if f.power > 0], hidden, vector)
        for run in sorted(runs, key=lambda run: (vector in run[0].free, max(map(self._rank, run)))):
            text = self._run(run, inner, hidden, vector, norms)
            outside = shown and not any(i in shown or i is vector for f in run for i in f.free)
            (before if outside else after).append(text)
        body = style.joined(after)
        if below := [self._factor(f, inner) for f in others if f.power < 0]:
            body = style.fraction(body or "1", below)
        obvious = len(inner) == 1 and "Σ" not in body
        sums = [style.sigma(inner[i], obvious and i.axis.root is rows) for i in shown]
        body = style.joined([*before, " ".join([*sums, body or "1" * bool(sums)])])

        top = [self._factor(f, letters) for f in scalars if f.power > 0]
        top += [sizes[index.axis.root] for index in idle]
        bottom = [self._factor(f, letters) for f in scalars if f.power < 0]
        return style.scaled(abs(term.number), top, bottom, body)

    def _run(
        self,
        run: list[Factor],
        letters: Letters,
        hidden: Sequence[Index],
        vector: Index | None,
        norms: Mapping[Factor, Index],
    ) -> str:
        """A product such as νᵀAx, or one factor."""
        if isinstance(first := run[0], Call) and first in norms:
            return self.style.norm(self.sum(first.args[0], letters, norms[first]), first.name)
        for f in run[1:] + run[:1] if len(run) > 1 and vector not in first.free else ():
            column = (
                isinstance(f, Entry) and f.constant and len(f.free) == 2 and f.free[1] in letters
            )
            if column and sum(f.free[1] in g.free for g in run) == 1:  # an entry, as in (Aᵀλ)ᵢ
                j = f.free[1]
                [turned_run] = chains(run, [*hidden, j], j)
                whole = self._run(turned_run, letters, [*hidden, j], j, norms)
                return self.style.bracketed(whole) + self.style.below(letters[j])
        parts, entering = [], vector if vector in first.free else None
        for f in run:
            own = [j for j in f.free if j in hidden]
            if isinstance(f, Entry) and len(own) == 2:
                part, turned = self.style.name(f.symbol.name), f.indices[0] is not entering
            else:
                part = self._factor(f, letters, own[0] if own else None)
                turned = bool(own) and entering is None
            parts.append(self.style.raised(part.rstrip(), "T") if turned else part)
            entering = next((j for j in own if j is not entering), None)
        return self.style.joined(parts).replace("ᵀ ", "ᵀ")

    def _factor(self, f: Factor, letters: Letters, vector: Index | None = None) -> str:
        if isinstance(f, Entry):
            text = self._entry(f, letters, vector)
        elif f.name == GROUP:
            nested = any(isinstance(g, Call) and g.name == GROUP for g in f.args[0].walk())
            text = self.style.bracketed(
                self.sum(f.args[0], letters, vector), "[]" if nested else "()"
            )
        else:
            text = self._call(f, letters)
        return text if abs(f.power) == 1 else self.style.raised(text, str(abs(f.power)))

    def _entry(self, f: Entry, letters: Letters, vector: Index | None) -> str:
        name, constants, write = f.symbol.name, self.given.constants, self.style.name
        shown = "".join(letters[i] for i in f.indices if i is not vector)
        if f.symbol is constants.gram:
            return f"K({write('x', shown[0]).strip()}, {write('x', shown[1]).strip()})"
        if vector is None or len(f.indices) == 1:
            return write("x" if f.symbol is constants.points and name == "X" else name, shown)
        is_row = f.indices[1] is vector
        if f.symbol is constants.points and is_row:
            return write("x", shown) if name != "H" else f"h({write('x', shown).strip()})"
        # A small letter is a row of data, or a column of weights.
        if not (name.isupper() or f.constant or is_row):
            return write(name, shown)
        if name.isupper() and name.lower() not in constants.names.taken and is_row == f.constant:
            return write(name.lower(), shown)
        return write(name, f"{shown}:" if is_row else f":{shown}")

    def _call(self, f: Call, letters: Letters) -> str:
        if f.name == "pos" and len(f.args) > 1:
            f = replace(f, name="maximum", args=(*f.args, ZERO))
        style, is_norm = self.style, bool(f.over) and ATOMS[f.name].even
        vector = (
            f.over[0] if is_norm and len(f.over) == 1 and is_vector(f.args[0], f.over[0]) else None
        )
        inner = letters if vector else self._lettered(letters, f.over)
        args = [self.sum(arg, inner, vector) for arg in f.args]
        k = "" if vector else style.below("".join(inner[i] for i in f.over))
        if is_norm and not vector:
            args[0] = style.bracketed(args[0]) + k  # the vector with these entries
        simple = [bool(arg.alone) or (arg.number or 0) > 0 for arg in f.args]
        tight = [
            text if plain and not text.endswith("*") else style.bracketed(text)
            for plain, text in zip(simple, args, strict=True)
        ]
        text = style.template(ATOMS[f.name], args[0]).format(
            x=args[0], y=args[-1], X=tight[0], Y=tight[-1], all=", ".join(args), k=k
        )
        return text.replace("log (", "log(")

    def _hides(self, index: Index) -> bool:
        return index.axis.root not in self.given.indexed

    def _lettered(self, letters: Letters, indices: Sequence[Index]) -> dict[Index, str]:
        lettered = dict(letters)
        for index in indices:
            first = index.axis.root is self.given.rows or (
                not self.given.rows and self._hides(index)
            )
            alphabet = "ijklmnprs" if first else "klmnprsij"
            lettered[index] = next(c for c in alphabet if c not in lettered.values())
        return lettered

    def _rank(self, f: Factor) -> int:
        """The order of the slides: Cᵢ, then αᵢ, yᵢ, ŷᵢ, brackets, xᵢ, and functions."""
        constants = self.given.constants
        if isinstance(f, Call):
            terms = f.args[0].terms
            plain = all(
                t.factors and not t.over and max(map(self._rank, t.factors)) <= 2 for t in terms
            )
            multipliers = plain and not any(term.constant for term in terms)  # as in (αᵢ − αᵢ*)yᵢ
            return 8 if f.name != GROUP else 1 if f.constant else 3 if multipliers else 6
        if f.symbol.unknown:
            return 2 if f.symbol.name[0] in _MULTIPLIERS else 5
        if f.symbol in (constants.points, constants.gram):
            return 7
        return 4 if f.symbol is constants.labels else 1


def _sums_columns(relation: Relation) -> bool:
    """Whether it holds a term such as Σₖ νᵢₖ."""
    terms = relation.excess.terms
    return any(t.over and [len(f.free) for f in t.factors if f.free] == [2] for t in terms)
