"""The command line. Each command is a file with a `command` that parses, calls and prints."""

import importlib.util
import sys
from collections.abc import Sequence

import typer

from ..solving.errors import SolveError
from . import terminal
from .options import with_groups

_NAMES = "show derive solve compare path fit predict figures explore bench images"
_COMMANDS = [name for name in _NAMES.split() if importlib.util.find_spec(f".{name}", __name__)]


def main(args: Sequence[str] | None = None) -> None:
    """Run a command, and exit with its status."""
    args = list(sys.argv[1:] if args is None else args) or ["--help"]
    # Importing only the command that is asked for saves seconds.
    app = _app([args[0]] if args[0] in _COMMANDS else _COMMANDS)
    try:
        with terminal.reporting():
            app(args, prog_name="cvxsvm")
    except (ValueError, SolveError) as error:
        terminal.fail(str(error))
    except OSError as error:
        named = f"{error.filename}: {error.strerror}. Check the path."
        terminal.fail(named if error.filename else str(error))
    except MemoryError:
        terminal.fail("Memory ran out. Use fewer rows or fewer features.")


def _app(commands: Sequence[str]) -> typer.Typer:
    app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
    summary = "Support vector machines as literal CVXPY problems, solved and certified."
    app.callback(help=summary)(lambda: None)
    for name in commands:
        app.command(name)(with_groups(importlib.import_module(f".{name}", __name__).command))
    return app
