"""A dual as the text of a builder. Its `cvxpy.Problem` is made by running that text."""

import json
import re
import textwrap
from collections.abc import Mapping
from typing import Any

import cvxpy as cp
import numpy as np
import scipy.sparse as sp

from ..problems import Dual, Primal
from .algebra import ZERO, Axis, Entry, Indices, Recipe, Relation, Sum, Symbol
from .atoms import HELPERS
from .code import Coder
from .lagrange import Duality
from .names import identifier
from .primal import Given
from .readouts import readouts

_WIDTH = 96  # of a line in a function's body
_IMPORTS = {
    r"\bcp\.": "import cvxpy as cp",
    r"\bnp\.": "import numpy as np",
    r"\bsp\.": "import scipy.sparse as sp",
    r"return Dual\(": "from cvxsvm.problems import Dual",
    r"return Primal\(": "from cvxsvm.problems import Primal",
    r"gram_matrix\(": "from cvxsvm.problems.support.gram import gram_matrix",
}


class Body:
    """The lines that build a dual, from the data to the record."""

    def __init__(self, given: Given, duality: Duality) -> None:
        self.given, self.duality = given, duality
        self.taken = set(given.constants.codes)
        self.identifiers = {symbol: symbol.code for symbol in given.constants.symbols}
        self.identifiers |= {s: identifier(s.name, self.taken) for s in duality.dual.unknowns()}
        self.coder = Coder(self.identifiers, self.length)
        self.named: dict[Relation, str] = {}
        self.shared: dict[str, str] = {}
        self.result = self._record() if given.record else "problem"
        self.lines = self._lines()

    def length(self, axis: Axis, seen: tuple[Axis, ...] = ()) -> str:
        root, symbols = axis.root, self.given.constants.symbols
        arrays = [s for s in symbols if s.value is not None and s.code != "chosen"]
        for symbol in arrays:
            for position, own in enumerate(symbol.axes):
                if own.root is root and not isinstance(symbol.value, cp.Parameter):
                    return f"len({symbol.code})" if len(symbol.axes) == 1 else f"{symbol.code}.shape[{position}]"
        if root.recipe and root not in seen:
            return self._filled(root.recipe, (*seen, root))
        # Nothing ties it to the data, so only its size can tell what it is.
        for known in filter(None, (self.given.rows, self.given.features)):
            if root.size == known.size > 1:
                return self.length(known)
        if self.given.features and root.size == self.given.features.size + 1 > 3:
            return self.length(self.given.features) + " + 1"
        return str(root.size)

    def _filled(self, recipe: Recipe, seen: tuple[Axis, ...] = ()) -> str:
        return recipe.code.format(*(self.length(axis, seen) for axis in recipe.axes))

    def _record(self) -> str:
        kind, parts = readouts(self.given, self.duality)
        words = ["problem", "X", "y"]
        for keyword, part in parts:
            code = part if isinstance(part, str) else self._readout(*part)
            words.append(f"{keyword}={code}" if keyword else code)
        line = f"{kind}({', '.join(words)})"
        if len(line) + len("return ") <= _WIDTH:
            return line
        return "\n".join([f"{kind}(", *(f"    {word}," for word in words), ")"])

    def _readout(self, indices: Indices, formula: Sum) -> str:
        """Code for a formula in the dual's variables, and in the primal's."""
        multipliers = {}
        for variable in dict.fromkeys(formula.symbols()):
            if variable not in self.duality.lifted.unknowns():
                match self.duality.recovered(variable) if variable.unknown and variable not in self.identifiers else None:
                    case (own, value):
                        formula = formula.substituted(variable, own, value)
                continue
            match self.duality.recovered(variable):
                case (own, value):
                    formula = formula.substituted(variable, own, value)
                case Relation(owner=(_, direction)) as constraint:
                    value = Symbol("", variable.axes)
                    multipliers[value] = self._name(constraint)
                    self.identifiers[value] = f"{multipliers[value]}.dual_value"
                    own = variable.indices()
                    formula = formula.substituted(variable, own, value(*own) * direction)
        entry, piece = formula.lone, self.coder.array(formula, indices)
        if isinstance(entry, Entry) and entry.symbol in multipliers and entry.indices == indices:
            return multipliers[entry.symbol]
        if multipliers:
            return f"lambda: ({piece.code}).value" if piece.live else f"lambda: {piece.code}"
        return self._shortened(formula, piece.code) if piece.live else f"cp.Constant({piece.code})"

    def _shortened(self, formula: Sum, code: str) -> str:
        """If the objective holds β, or β but for a factor, it gets a line of its own."""
        objective = " ".join(self.coder.terms(self.duality.dual.objective))
        for part, name in (code, "beta"), (code.rpartition(" / ")[0], "w"):
            if " " in part and f"cp.sum_squares({part})" in objective and len(formula.terms) >= 1:
                self.shared[part] = identifier(name, self.taken)
                return self.shared[part] + code[len(part) :]
        return code

    def _name(self, constraint: Relation) -> str:
        if constraint not in self.named:
            assert constraint.owner
            name = constraint.owner[0].name
            word = f"for_{name}" if constraint.indices else "balance"
            self.named[constraint] = identifier(word, self.taken)
        return self.named[constraint]

    def _lines(self) -> list[str]:
        dual, coder = self.duality.dual, self.coder
        variables = []
        for symbol in dual.unknowns():
            lengths = [self.length(axis) for axis in symbol.axes]
            shape = [f"({', '.join(lengths)})"] if len(lengths) == 2 else lengths
            arguments = ", ".join([*shape, f"name={json.dumps(symbol.name, ensure_ascii=False)}"])
            variables.append(f"{self.identifiers[symbol]} = cp.Variable({arguments})")

        terms = coder.terms(dual.objective)
        for part, name in self.shared.items():
            terms = [t.replace(f"cp.sum_squares({part})", f"cp.sum_squares({name})") for t in terms]
        verb = "Minimize" if dual.sense > 0 else "Maximize"
        constraints = [self.named.get(c) or coder.relation(c) for c in dual.constraints]
        return [
            *variables,
            "",
            *(f"{name} = {part}" for part, name in self.shared.items()),
            _wrapped(f"objective = cp.{verb}(", terms, "", ")"),
            *(f"{name} = {coder.relation(c)}" for c, name in self.named.items()),
            _wrapped("constraints = [", constraints, ",", "]"),
            "",
            "problem = cp.Problem(objective, constraints)",
        ]

    def definitions(self, known: Mapping[str, object] = {}) -> list[str]:
        """The lines that make the data which the others use."""
        text, lines = "\n".join([*self.lines, self.result]), []
        for symbol in reversed(self.given.constants.symbols):
            if symbol.recipe and symbol.code not in known and _mentions(text, symbol.code):
                lines.append((symbol.value is None, f"{symbol.code} = {self._filled(symbol.recipe)}"))
                text += "\n" + lines[-1][1]
        return [line for _, line in sorted(lines[::-1], key=lambda pair: pair[0])]

    def text(self) -> str:
        return "\n".join([*self.definitions(), *self.lines, f"return {self.result}"])

    def run(self) -> dict[str, Any]:
        """Every name that the lines define, on the data that we were given."""
        record, symbols = self.given.record, self.given.constants.symbols
        names: dict[str, Any] = {"cp": cp, "np": np, "sp": sp, "Dual": Dual, "Primal": Primal}
        if record:
            names |= {"X": record.X} | {n: getattr(record, n, None) for n in ("kernel", "h")}
        names |= {symbol.code: symbol.value for symbol in symbols if symbol.value is not None}
        lines = [*HELPERS.values(), *self.definitions(names), *self.lines, f"result = {self.result}"]
        exec("\n".join(lines), names)
        return names


def _mentions(text: str, name: str) -> bool:
    return bool(re.search(rf"(?<![\w.\"]){name}\b(?!=)", text))


def _wrapped(opening: str, parts: list[str], comma: str, closing: str) -> str:
    line = opening + f"{comma} ".join(parts) + closing
    if len(line) <= _WIDTH:
        return line
    return "\n".join([opening, *(f"    {part}{comma}" for part in parts), closing])


def module(given: Given, title: str, cases: list[tuple[str, Body]]) -> str:
    """The builder. `cases` holds each body with its mathematics: in general, and at zero."""
    constants = given.constants
    used = {s for _, body in cases for s in body.duality.primal.symbols()}
    text = "\n".join(body.text() for _, body in cases)
    data = ["X", "y"] if constants.labels else []
    data += ["kernel"] * bool(constants.gram) + ["h"] * bool(getattr(given.record, "h", None))
    options = []
    for symbol in (s for s in constants.symbols if not s.recipe and s.code not in data):
        if constants.origins or symbol in used or symbol in constants.options or _mentions(text, symbol.code):
            default = given.defaults.get(symbol)
            default = default.value if isinstance(default, cp.Parameter) else default
            if symbol.axes and symbol not in constants.options:
                data.append(symbol.code)
            else:
                number = None if default is None else repr(float(default)).replace("inf", "np.inf")
                options.append(f"{symbol.code}={number}" if number else symbol.code)
    options += ['indefinite="raise"'] * bool(constants.gram)

    def function(name: str, options: list[str], summary: str, case: int, first: str = "") -> str:
        mathematics, body = cases[case]
        doc = f"{summary}\n\n{mathematics}".replace("\\", "\\\\").replace('"', "'")
        parameters = ", ".join(data + ["*"] * bool(options) + options)
        inside = textwrap.indent(f'"""{doc}\n"""\n{first}{body.text()}', "    ")
        return f"def {name}({parameters}):\n{inside}"

    functions = [function("dual", options, f"The dual of {title}.", 0)]
    if len(cases) > 1:
        zeros = [symbol.code for symbol in given.zeros()]
        rest = [option for option in options if option.partition("=")[0] not in zeros]
        passed = ", ".join(data + ["{0}={0}".format(option.partition("=")[0]) for option in rest])
        test = " == ".join([*zeros, "0"])
        first = f"if {test}:\n    return dual_at_zero({passed})\n"
        functions = [
            function("dual", options, f"The dual of {title}.", 0, first),
            function("dual_at_zero", rest, f"The same, with {test.replace('==', '=')}.", 1),
        ]
    functions += [helper for name, helper in HELPERS.items() if _mentions(text, name)]
    code = "\n\n\n".join(functions)
    imports = [line for pattern, line in _IMPORTS.items() if re.search(pattern, code)]
    return "\n".join(imports) + f"\n\n\n{code}\n"
