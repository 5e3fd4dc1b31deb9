import re
from typing import Annotated

from typer import Argument, Exit, Option

from ..duality import check_dual, derive
from . import terminal
from .builders import builder_called

_DOCUMENT = r"""\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{amsmath}
\allowdisplaybreaks
\begin{document}
%s
\end{document}"""


def command(
    name: Annotated[str, Argument(help="A formulation, or your own as FILE.py:FUNCTION.")],
    latex: Annotated[bool, Option("--latex", help="Print a LaTeX document.")] = False,
    python: Annotated[bool, Option("--python", help="Print the dual as a builder.")] = False,
    check: Annotated[
        str | None,
        Option(metavar="FILE.py:FUNCTION", help="Check this dual. Exit with 1 if it is wrong."),
    ] = None,
) -> None:
    """Derive a formulation's Lagrangian, dual and KKT conditions, or check your dual."""
    if latex + python + (check is not None) > 1:
        raise ValueError("Give only one of --latex, --python and --check.")
    build = builder_called(name)[1]
    if check is not None:
        verdict = check_dual(build, builder_called(check)[1])
        _say(str(verdict))
        raise Exit(0 if verdict.right else 1)
    derivation = derive(build)
    _say(
        derivation.source()
        if python
        else _document(derivation.latex())
        if latex
        else str(derivation)
    )


def _document(steps: str) -> str:
    return _DOCUMENT % re.sub(r"(\\textbf.*\\\\)", r"\1*", steps)  # no page ends with a heading


def _say(text: str) -> None:
    for line in text.splitlines():
        terminal.say(line)
