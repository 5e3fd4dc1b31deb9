"""Finding a column by a name that may be spelt a little differently."""

import re
from collections.abc import Sequence

from ..._phrases import listed


def columns_called(wanted: Sequence[str], columns: Sequence[str]) -> list[str]:
    """Find the columns that a model needs, in any order or letter case."""
    present, needed = set(columns), set(wanted)
    spare = [column for column in columns if column not in needed]
    found = {name: name if name in present else lookup(name, spare) for name in wanted}
    if absent := [name for name, match in found.items() if match is None]:
        noun, them = ("column", "it") if len(absent) == 1 else ("columns", "them")
        raise ValueError(
            f"The model needs the {noun} {listed(absent)}. Add {them}, or correct the header."
        )
    return [match for match in found.values() if match is not None]


def column_called(wanted: str, columns: Sequence[str]) -> str:
    """Find the column that an option names, or gives the position of, counted from 1."""
    if name := lookup(wanted, columns):
        return name
    if wanted.isdecimal() and 1 <= int(wanted) <= len(columns):
        return columns[int(wanted) - 1]
    raise ValueError(
        f"It has no column '{wanted}'. Give a position from 1 to {len(columns)}, "
        f"or one of: {listed(columns, 12)}."
    )


def lookup(wanted: str, columns: Sequence[str]) -> str | None:
    """Find a name as it is, or else regardless of letter case and of what separates its words."""
    if wanted in columns:
        return wanted
    return next((name for name in columns if _folded(name) == _folded(wanted)), None)


def _folded(name: str) -> str:
    return re.sub(r"[\s_.-]+", " ", name.casefold()).strip("#' ") or name
