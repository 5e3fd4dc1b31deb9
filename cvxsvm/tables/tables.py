"""From a grid of cells to features and labels."""

import re
import unicodedata
import warnings
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from .._phrases import counted, listed, shortened
from . import numbers
from .dataset import Dataset, Reading, Schema
from .header import with_names

MAX_CATEGORIES = 1_000
_ID_NAME = re.compile(r"(?i:(.*[ _.-])?(id|index|row[ _.]?names?)|unnamed: 0)|.*[a-z]I[dD]")


def training_table(grid: pd.DataFrame, reading: Reading) -> Dataset:
    missing = numbers.MISSING | set(reading.missing)
    known = [*reading.drop, *reading.text, *filter(None, [reading.label])]
    cells, named = with_names(grid, reading.header, known, missing)
    columns = list(cells.columns)
    empty = [name for name in columns if cells[name].isin(missing).all()]
    if empty:
        warnings.warn(f"Left out for holding no values: column {listed(empty)}.", stacklevel=1)
    left_out = {*empty, *(column_called(name, columns) for name in reading.drop)}
    left = [name for name in columns if name not in left_out]
    if len(left) < 2:
        raise ValueError(
            "It needs a column of labels and at least one of features, and has "
            f"{counted(len(left), 'column')}. If the separator was missed, name it with --sep."
        )
    label = column_called(reading.label, columns) if reading.label else left[-1]
    features = [name for name in left if name != label]
    forced = {column_called(name, columns) for name in reading.text}
    text = [n for n in features if n in forced or not numbers.is_numeric(cells[n], missing)]
    schema = Schema("table", len(features), label, columns, features, text, named)
    dataset = _typed(cells, schema, reading)
    for name in features:
        _check_feature(name, dataset.features[name].dropna(), name == columns[0] and not named)
    return dataset


def matching_table(grid: pd.DataFrame, reading: Reading, schema: Schema) -> Dataset:
    """Read new rows for a trained model: by name if both files have names, or else by position."""
    missing = numbers.MISSING | set(reading.missing)
    known = [*(schema.columns if schema.named else []), *filter(None, [reading.label])]
    cells, named = with_names(grid, reading.header, known, missing)
    cells = cells.drop(columns=[column_called(name, list(cells)) for name in reading.drop])
    label = column_called(reading.label, list(cells)) if reading.label else None
    if named and schema.named:
        chosen = by_name(cells, schema.features)
        label = label or _lookup(schema.label, [c for c in cells if c not in schema.features])
    else:
        if schema.named:
            warnings.warn("There is no header, so columns are matched by position.", stacklevel=1)
        others = cells.drop(columns=[label] if label else [])
        names = _layout(schema, others.shape[1])
        label = label or (
            others.columns[names.index(schema.label)] if schema.label in names else None
        )
        chosen = others.set_axis(names, axis=1)[schema.features]
    return _typed(chosen.assign(**{schema.label: cells[label] if label else ""}), schema, reading)


def by_name(table: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    table = table.rename(columns=str)
    spare = [column for column in table if column not in names]
    found = [name if name in table else _lookup(name, spare) for name in names]
    if absent := [name for name, match in zip(names, found, strict=True) if match is None]:
        raise ValueError(
            f"The model needs the column {listed(absent)}. Add it, or correct the header."
        )
    return table[found].set_axis(names, axis=1)


def column_called(wanted: str, columns: Sequence[str]) -> str:
    """The column of this name, in any letter case, or at this position, counted from 1."""
    if name := _lookup(wanted, columns):
        return name
    if wanted.isdecimal() and 1 <= int(wanted) <= len(columns):
        return columns[int(wanted) - 1]
    raise ValueError(
        f"It has no column '{wanted}'. Give a position from 1 to {len(columns)}, "
        f"or one of: {listed(columns, 12)}."
    )


def _lookup(wanted: str, columns: Sequence[str]) -> str | None:
    def loose(name: str) -> str:
        return re.sub(r"[\s_.-]+", " ", name.casefold()).strip()

    return (
        wanted
        if wanted in columns
        else next((c for c in columns if loose(c) == loose(wanted)), None)
    )


def _layout(schema: Schema, width: int) -> list[str]:
    unlabelled = [name for name in schema.columns if name != schema.label]
    for names in schema.columns, unlabelled, schema.features:
        if len(names) == width:
            return names
    raise ValueError(
        f"It has {counted(width, 'column')}, and the model takes {schema.width} features. "
        "Lay it out as the training file was, with or without the label."
    )


def _typed(cells: pd.DataFrame, schema: Schema, reading: Reading) -> Dataset:
    absent = cells.isin(numbers.MISSING | set(reading.missing))
    numeric = [name for name in schema.features if name not in schema.text]
    decimal = reading.decimal or numbers.decimal_mark(cells[numeric])
    columns = {name: cells[name].mask(absent[name]) for name in schema.features}
    for name in numeric:
        columns[name] = np.where(absent[name], np.nan, numbers.measured(cells[name], decimal))
        if len(stray := cells[name][np.isnan(columns[name]) & ~absent[name]]):
            more = f" (and {len(stray) - 1:,} more)" if len(stray) > 1 else ""
            raise ValueError(
                f"Line {stray.index[0]} has '{shortened(stray.iloc[0])}' in the numeric column "
                f"'{name}'{more}. Correct it, declare it --missing, or train with that column "
                "as --text."
            )
    gaps = absent[schema.features]
    if (lacking := gaps.any(axis=1)).any():
        where = listed(f"{name} ({count:,})" for name, count in gaps.sum().items() if count)
        warnings.warn(
            f"Left out for missing values: {counted(lacking.sum(), 'row')} of {len(cells):,}, "
            f"on line {listed(cells.index[lacking])}. By column: {where}.",
            stacklevel=1,
        )
    labels = cells[schema.label].mask(absent[schema.label], "").to_numpy(dtype=object)
    features = pd.DataFrame(columns, index=cells.index)
    return Dataset(schema, features, labels, np.arange(1, len(cells) + 1), ~lacking.to_numpy())


def _check_feature(name: str, values: pd.Series, leads: bool) -> None:
    """`leads` marks the first column of a file without names, where an ID usually stands."""
    kinds = values.nunique()
    if values.dtype == float:
        serial = (values % 1 == 0).all() and kinds > 0.9 * len(values) > 9
        suspect = serial and (leads or (values.diff().iloc[1:] == 1).mean() > 0.9)
    elif kinds > MAX_CATEGORIES:
        raise ValueError(
            f"The text column '{name}' has {kinds:,} different values, and the limit is "
            f"{MAX_CATEGORIES:,}. If it is an ID, a date or free text, leave it out with --drop."
        )
    else:
        suspect = kinds > 0.5 * len(values) > 5
        warn_of_twins(values.unique(), f"Column '{name}'")
    if suspect or _ID_NAME.fullmatch(name):
        advice = f"Column '{name}' looks like an ID. If it is, leave it out with --drop '{name}'."
        warnings.warn(advice, stacklevel=1)


def warn_of_twins(values: Collection[str], owner: str) -> None:
    spellings: dict[str, str] = {}
    for value in values:
        loose = unicodedata.normalize("NFKC", value).casefold().rstrip(".")
        if (twin := spellings.setdefault(loose, value)) != value:
            advice = f"{owner} has both '{twin}' and '{value}', which count as different."
            warnings.warn(advice, stacklevel=1)
            return
