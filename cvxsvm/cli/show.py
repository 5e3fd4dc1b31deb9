import inspect
import re
from collections.abc import Callable
from typing import Annotated, Any

from rich.syntax import Syntax
from rich.table import Table
from typer import Argument

from .._base import BUILDERS
from . import terminal
from .builders import builder_called


def command(
    name: Annotated[str | None, Argument(help="A name, or FILE.py:FUNCTION.")] = None,
) -> None:
    """List the formulations, or show one beside its code."""
    if name is None:
        summaries = [[key, _mathematics(build).split("\n")[0]] for key, build in BUILDERS.items()]
        terminal.table(["name", "problem"], summaries, left=2)
        terminal.say("`cvxsvm show NAME` prints one's mathematics and the code that builds it.")
        return
    build, screen = builder_called(name)[1], terminal.console()
    mathematics = _mathematics(build)
    source = re.sub(r'@builder\n| *""".*?"""\n', "", inspect.getsource(build), flags=re.DOTALL)
    code = Syntax(source.rstrip(), "python", theme="ansi_light", background_color="default")
    widths = [max(map(len, text.splitlines()), default=0) for text in (mathematics, source)]
    if screen.is_terminal and sum(widths) + 4 > screen.width:
        screen.print(mathematics, "", code, sep="\n")
        return
    screen.width = sum(widths) + 4
    columns = Table.grid(padding=(0, 4))
    columns.add_row(mathematics, code)
    screen.print(columns)


def _mathematics(build: Callable[..., Any]) -> str:
    return inspect.getdoc(build) or ""
