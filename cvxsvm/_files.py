"""Writing files without harm."""

import contextlib
import csv
import io
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ._phrases import printable

_FORMULA = re.compile(r"\s*(?![-+]\d*\.?\d+([eE][-+]?\d+)?\Z)[-+=@]")  # but not a signed number


@contextlib.contextmanager
def atomically(path: Path) -> Iterator[Path]:
    """Yield a name to write to, which replaces `path` only once it is whole."""
    if path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
        yield path
        return
    path = path.resolve()
    temporary = path.with_name(f".{os.getpid()}.tmp{path.suffix}")
    try:
        yield temporary
        os.replace(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)


def csv_line(cells: Iterable[object]) -> str:
    """One row of CSV, in which no text can be taken for a spreadsheet's formula."""
    line = io.StringIO()
    csv.writer(line, lineterminator="\n").writerow(map(_inert, cells))
    return line.getvalue()


def _inert(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    return "'" * bool(_FORMULA.match(cell)) + printable(cell)
