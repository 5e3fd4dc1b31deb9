"""A dual as lines of Python. Its `cvxpy.Problem` is made by running them."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

import cvxpy as cp
import numpy as np
import scipy.sparse as sp

from ...problems import Dual, Primal
from ..algebra import ZERO, Axis, Call, Entry, Indices, Recipe, Sum, Symbol
from ..atoms import HELPERS
from ..lagrange.dualising import Duality
from ..names import identifier
from ..programs import Relation
from ..reading.given import Given
from .code import Binding, Coder
from .readouts import readouts

_WIDTH = 96  # of a line in a function's body


class Body:
    """The lines from the data to `problem`, and the `result` that a builder would return."""

    def __init__(self, given: Given, duality: Duality, as_record: bool) -> None:
        self.given, self.duality = given, duality
        self.taken = set(given.constants.codes)
        self.identifiers = {symbol: symbol.code for symbol in given.constants.symbols}
        self.identifiers |= {s: identifier(s.name, self.taken) for s in duality.dual.unknowns()}
        self.coder = Coder(self.identifiers, self._length)
        self.named: dict[Relation, str] = {}  # the constraints whose multipliers the record reads
        self.shared: dict[str, str] = {}  # the code that the objective and the record both hold
        self.result = self._record() if as_record else "problem"
        self.lines = self._lines()

    def text(self) -> str:
        lines = [*self.lines, f"return {self.result}"]
        return "\n".join([*self._definitions("\n".join(lines), set()), *lines])

    def run(self) -> Any:
        """The result, on the data that we were given."""
        return self.value(self.result, after=self.lines)

    def value(
        self,
        code: str,
        variables: Mapping[str, cp.Expression] | None = None,
        after: Sequence[str] = (),
    ) -> Any:
        record, symbols = self.given.record, self.given.constants.symbols
        names = {"cp": cp, "np": np, "sp": sp, "Dual": Dual, "Primal": Primal, **(variables or {})}
        names |= {name: getattr(record, name, None) for name in ("X", "kernel", "h")}
        names |= {symbol.code: symbol.value for symbol in symbols if symbol.value is not None}
        definitions = self._definitions("\n".join([*after, code]), set(names))
        exec("\n".join([*HELPERS.values(), *definitions, *after]), names)
        return eval(code, names)

    def _definitions(self, text: str, known: set[str]) -> list[str]:
        """The lines that make the data which the text uses."""
        lines = []
        for symbol in self.given.constants.symbols:
            if symbol.recipe and symbol.code not in known and mentions(text, symbol.code):
                known.add(symbol.code)
                code = self._filled(symbol.recipe)
                lines += [*self._definitions(code, known), f"{symbol.code} = {code}"]
        return lines

    def _filled(self, recipe: Recipe, seen: tuple[Axis, ...] = ()) -> str:
        return recipe.code.format(*(self._length(axis, seen) for axis in recipe.axes))

    def _length(self, axis: Axis, seen: tuple[Axis, ...] | None = None) -> str:
        """`seen` is given within a recipe, which cannot lean on arrays that recipes make."""
        root, symbols = axis.root, self.given.constants.symbols
        arrays = [symbol for symbol in symbols if symbol.value is not None]
        for symbol in arrays + [s for s in symbols if seen is None and root.recipe]:
            for position in (n for n, own in enumerate(symbol.axes) if own.root is root):
                vector = isinstance(symbol.value, np.ndarray) and len(symbol.axes) == 1
                return f"len({symbol.code})" if vector else f"{symbol.code}.shape[{position}]"
        if root.recipe and root not in (seen or ()):
            return self._filled(root.recipe, (*(seen or ()), root))
        # Nothing ties it to the data, so only its size can tell what it is.
        origins = self.given.constants.origins
        for origin in origins() if origins else ():
            if (
                origin.name
                and isinstance(origin.value, int | np.integer)
                and origin.value == root.size
            ):
                return origin.code
        for known in filter(None, (self.given.rows, self.given.features)):
            if root.size == known.size > 1:
                return self._length(known)
            if root.size == known.size + 1 > 3:
                return f"{self._length(known)} + 1"
        return str(root.size)

    def _record(self) -> str:
        kind, arguments = readouts(self.given, self.duality)
        X = self.given.constants.points
        words = ["problem", X.code if X and X.name == "X" else "X", "y"]
        for keyword, argument in arguments:
            code = argument if isinstance(argument, str) else self._readout(*argument)
            words.append(f"{keyword}={code}" if keyword else code)
        return _wrapped(f"return {kind}(", words, ",", ")").removeprefix("return ")

    def _readout(self, indices: Indices, formula: Sum) -> str:
        """Code for a formula in the variables of the dual, or in those of the primal."""
        multipliers = {}
        for variable in [s for s in formula.symbols() if s.unknown and s not in self.identifiers]:
            match self.duality.recovered(variable):
                case (own, value):
                    formula = formula.substituted(variable, own, value)
                case Relation(owner=(_, direction)) as constraint:
                    multiplier, own = Symbol("", variable.axes), variable.indices()
                    multipliers[multiplier] = self._name(constraint, variable)
                    self.identifiers[multiplier] = f"{multipliers[multiplier]}.dual_value"
                    formula = formula.substituted(variable, own, multiplier(*own) * direction)
        entry, piece = formula.lone, self.coder.array(formula, indices)
        if isinstance(entry, Entry) and entry.symbol in multipliers and entry.indices == indices:
            return multipliers[entry.symbol]
        if multipliers:
            return f"lambda: ({piece.code}).value" if piece.live else f"lambda: {piece.code}"
        return self._shortened(formula, piece.code) if piece.live else f"cp.Constant({piece.code})"

    def _shortened(self, formula: Sum, code: str) -> str:
        """If the objective holds β, or β but for a factor, that gets a line of its own."""
        for f in self.duality.dual.objective.walk():
            if isinstance(f, Call) and f.name == "square" and len(f.free) == 1:
                piece = self.coder.sum(f.args[0])
                bracketed = piece.within(Binding.PRODUCT)
                scaled = len(formula.terms) == 1 and code.startswith(f"{bracketed} / ")
                if " " in piece.code and (scaled or code == piece.code):
                    name = identifier("w" if scaled else "beta", self.taken)
                    self.shared[piece.code] = name
                    return name + code[len(bracketed) :] * scaled
        return code

    def _name(self, constraint: Relation, variable: Symbol) -> str:
        if constraint not in self.named:
            is_beta0 = self.given.readouts.get("beta0", ((), ZERO))[1].count(variable)
            word = "balance" if is_beta0 and not constraint.indices else f"gives_{variable.name}"
            self.named[constraint] = identifier(word, self.taken)
        return self.named[constraint]

    def _lines(self) -> list[str]:
        dual, coder = self.duality.dual, self.coder
        terms = coder.terms(dual.objective)
        for part, name in self.shared.items():
            terms = [t.replace(f"sum_squares({part})", f"sum_squares({name})") for t in terms]
        verb = "Minimize" if dual.sense > 0 else "Maximize"
        constraints = [self.named.get(c) or coder.relation(c) for c in dual.constraints]
        return [
            *map(self._declaration, dual.unknowns()),
            "",
            *(f"{name} = {part}" for part, name in self.shared.items()),
            _wrapped(f"objective = cp.{verb}(", terms, "", ")"),
            *(f"{name} = {coder.relation(c)}" for c, name in self.named.items()),
            _wrapped("constraints = [", constraints, ",", "]"),
            "",
            "problem = cp.Problem(objective, constraints)",
        ]

    def _declaration(self, symbol: Symbol) -> str:
        lengths = [self._length(axis) for axis in symbol.axes]
        shape = [f"({', '.join(lengths)})"] if len(lengths) == 2 else lengths
        arguments = ", ".join([*shape, f"name={json.dumps(symbol.name, ensure_ascii=False)}"])
        return f"{self.identifiers[symbol]} = cp.Variable({arguments})"


def mentions(text: str, name: str) -> bool:
    return bool(re.search(rf"(?<![\w.\"]){name}\b(?!=)", text))


def _wrapped(opening: str, parts: list[str], comma: str, closing: str) -> str:
    line = opening + f"{comma} ".join(parts) + closing
    if len(line) <= _WIDTH:
        return line
    return "\n".join([opening, *(f"    {part}{comma}" for part in parts), closing])
