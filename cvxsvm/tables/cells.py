"""A text file or a workbook as a grid of strings, indexed by line number."""

import csv
import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Iterable, Sequence

import clevercsv
import openpyxl
import pandas as pd

from .source import TooLargeError, check_size

MAX_CELLS = 30_000_000


def cells_of_text(text: str, separator: str | None) -> pd.DataFrame:
    lines = io.StringIO(text, newline=None).readlines()
    if separator is None:
        sample = "".join([line[:2000].strip(" \n") + "\n" for line in lines[:60] if line.strip()])
        dialect = clevercsv.Detector().detect(sample or ",", delimiters=list(",;\t| "))
        if dialect is None:
            raise ValueError("Its separator is unclear. Name it with --sep.")
        separator = dialect.delimiter or "\t"
    if separator == " ":
        lines = [line.replace("\t", " ").strip() + "\n" for line in lines]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        return _grid((reader.line_num, row) for row in reader)
    except csv.Error as error:
        raise ValueError(
            f"Line {reader.line_num} is not CSV ({error}). Check its quotes."
        ) from None


def cells_of_workbook(content: bytes, sheet: str | None) -> pd.DataFrame:
    try:
        with zipfile.ZipFile(file := io.BytesIO(content)) as archive:
            check_size(sum(part.file_size for part in archive.infolist()))
        with warnings.catch_warnings(action="ignore"):
            sheets = {}
            for page in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
                page.reset_dimensions()  # the size that a sheet claims is often wrong
                rows = (["" if v is None else str(v) for v in row] for row in page.values)
                sheets[page.title] = _grid(enumerate(rows, 1)).fillna("")
    except TooLargeError:
        raise
    except Exception as error:  # a damaged workbook can fail anywhere in zip, XML or openpyxl
        raise ValueError(f"It is not a whole xlsx workbook ({error}). Save it again.") from error
    if sheet is None:
        sheet = max(sheets, key=lambda name: sheets[name].size)
        if sum(min(grid.shape) > 1 for grid in sheets.values()) > 1:
            warnings.warn(
                f"Reading '{sheet}', the largest sheet. --sheet picks another.", stacklevel=1
            )
    if sheet not in sheets:
        raise ValueError(f"It has no sheet '{sheet}'. Choose one of: {', '.join(sheets)}.")
    return sheets[sheet]


def tidy(cell: str) -> str:
    """One spelling for text that looks the same."""
    cell = cell.strip()
    return cell if cell.isascii() else unicodedata.normalize("NFC", _INVISIBLE.sub("", cell))


_INVISIBLE = re.compile("[\ufeff\u200b]")


def _grid(rows: Iterable[tuple[int, Sequence[str]]]) -> pd.DataFrame:
    """Blank rows are left out, and short ones end in None."""
    kept, width = {}, 0
    for number, row in rows:
        if any(cells := [tidy(cell) for cell in row]):
            kept[number], width = cells, max(width, len(cells))
        if len(kept) * width > MAX_CELLS:
            raise TooLargeError(f"It is over the limit of {MAX_CELLS:,} cells. Use a part of it.")
    padded = [[*cells, *[None] * (width - len(cells))] for cells in kept.values()]
    return pd.DataFrame(padded, index=list(kept), dtype=object)
