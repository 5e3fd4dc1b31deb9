"""A dual as the text of a module that defines one builder."""

import re
import textwrap

from ..atoms import HELPERS
from ..printing.page import Page
from ..printing.steps import Steps
from ..printing.styles import Text
from ..reading.given import Given
from .body import Body, mentions

_IMPORTS = {
    r"\bcp\.": "import cvxpy as cp",
    r"\bnp\.": "import numpy as np",
    r"\bsp\.": "import scipy.sparse as sp",
    r"return Dual\(": "from cvxsvm.problems import Dual",
    r"return Primal\(": "from cvxsvm.problems import Primal",
    r"gram_matrix\(": "from cvxsvm.problems.support.gram import gram_matrix",
}


def module(title: str, general: Body, at_zero: Body | None) -> str:
    """`at_zero` is the dual for options of 0, where the general one would divide by them."""
    data, options = _parameters(general.given, general.text())
    if at_zero is None:
        functions = [_function("dual", data, options, f"The dual of {title}", general)]
    else:
        zeros = [symbol.code for symbol in general.given.zeros()]
        others = {name: default for name, default in options.items() if name not in zeros}
        passed = ", ".join([*data, *(f"{name}={name}" for name in others)])
        first = f"if {' == '.join(zeros)} == 0:\n    return dual_at_zero({passed})\n"
        functions = [
            _function("dual", data, options, f"The dual of {title}", general, first),
            _function("dual_at_zero", data, others, f"With {' = '.join(zeros)} = 0", at_zero),
        ]
    functions += [code for name, code in HELPERS.items() if mentions("".join(functions), name)]
    text = "\n\n\n".join(functions)
    imports = [line for pattern, line in _IMPORTS.items() if re.search(pattern, text)]
    return "\n".join(imports) + f"\n\n\n{text}\n"


def _parameters(given: Given, text: str) -> tuple[list[str], dict[str, str]]:
    """The positional parameters, and the options with "=default" or ""."""
    constants, used = given.constants, given.program.symbols()
    data = ["X"] * bool(constants.points) + ["y"] * bool(constants.labels)
    data += [function for function in ("kernel", "h") if mentions(text, function)]
    options = {}
    for symbol in (s for s in constants.symbols if not s.recipe and s.code not in data):
        if symbol.axes and symbol not in constants.options:
            data.append(symbol.code)
        elif constants.origins or symbol in used or mentions(text, symbol.code):
            default = given.defaults.get(symbol)
            options[symbol.code] = "" if default is None else f"={default}".replace("inf", "np.inf")
    return data, options | ({"indefinite": '="raise"'} if mentions(text, "indefinite") else {})


def _function(
    name: str, data: list[str], options: dict[str, str], summary: str, body: Body, first: str = ""
) -> str:
    page, steps = Page(latex=False), Steps(body.given, body.duality, Text())
    page.rows(steps.program(body.duality.dual))
    summary += f", for {', '.join(steps.assumptions())}." if steps.assumptions() else "."
    doc = f"{summary}\n\n{textwrap.dedent(str(page))}".replace("\\", "\\\\").replace('"', "'")
    keywords = ["*"] * bool(options) + [option + default for option, default in options.items()]
    inside = textwrap.indent(f'"""{doc}\n"""\n{first}{body.text()}', "    ")
    return f"def {name}({', '.join(data + keywords)}):\n{inside}"
