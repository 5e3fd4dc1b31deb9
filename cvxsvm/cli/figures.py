from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from .. import gallery
from .._phrases import counted, listed
from .._progress import tracked
from . import terminal


def command(
    names: Annotated[list[str] | None, Argument(help="The figures. [default: all]")] = None,
    *,
    out: Annotated[Path, Option(metavar="DIR", help="Where to put them.")] = Path("figures"),
    kind: Annotated[Literal["png", "pdf", "svg"], Option("--format", help="Their format.")] = "png",
    only_list: Annotated[bool, Option("--list", help="List the figures, and draw none.")] = False,
) -> None:
    """Draw the lectures' figures."""
    names = list(dict.fromkeys(names or gallery.RECIPES))
    if unknown := [name for name in names if name not in gallery.RECIPES]:
        raise ValueError(f"There is no figure {listed(unknown)}. See `cvxsvm figures --list`.")
    if only_list:
        for name in names:
            terminal.say(f"{name:<24}{gallery.RECIPES[name].caption}")
        return
    out.mkdir(parents=True, exist_ok=True)
    for name in tracked("Drawing", names, len(names)):
        gallery.save(name, out / f"{name}.{kind}")
    terminal.say(f"Drew {counted(len(names), 'figure')} in {out}.")
