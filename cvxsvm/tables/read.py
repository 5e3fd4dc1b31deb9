"""The one reader behind every command."""

import contextlib
import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse as sp

from .._phrases import counted, listed
from . import cells, images, libsvm, source, tables
from .dataset import Dataset, Reading, Schema, classes_of
from .numbers import parsed

MAX_CLASSES = 200


def read_training(path: Path, reading: Reading) -> Dataset:
    """Read labelled data. Rows that cannot be used are reported, and marked in `usable`."""
    with _naming(path):
        if path.is_dir():
            dataset = images.image_dataset(path, reading.bins)
        elif isinstance(content := _content(path, reading), str):
            dataset = libsvm.libsvm_dataset(content)
        else:
            dataset = tables.training_table(content, reading)
        if len(bare := dataset.rows[dataset.usable & (dataset.labels == "")]):
            note = f"Left out for having no label: {counted(len(bare), 'row')} ({listed(bare)})."
            warnings.warn(note, stacklevel=1)
        dataset = replace(dataset, usable=dataset.usable & (dataset.labels != ""))
        _check_labels(dataset[dataset.usable], chosen=reading.label is not None)
        return dataset


def read_matching(path: Path, reading: Reading, schema: Schema) -> Dataset:
    """Read new data, labelled or not, in the columns that a model was trained on."""
    with _naming(path):
        if (schema.kind == "images") != (path.is_dir() or images.is_picture(path)):
            wanted = "a picture or a folder of them" if schema.kind == "images" else "a table"
            raise ValueError(f"The model was trained on another kind of data. Give it {wanted}.")
        if schema.kind == "images":
            return images.image_dataset(path, schema.bins)
        if isinstance(content := _content(path, reading), str):
            if schema.text:
                raise ValueError(
                    "The model has text columns, which LIBSVM data lacks. Give a table."
                )
            return libsvm.libsvm_dataset(content, schema)
        if schema.kind == "table":
            return tables.matching_table(content, reading, schema)
        names = [str(index) for index in range(1, schema.width + 1)]
        as_table = Schema("table", schema.width, "label", [*names, "label"], names)
        dataset = tables.matching_table(content, reading, as_table)
        return replace(dataset, features=sp.csr_array(dataset.features.to_numpy()))


def _content(path: Path, reading: Reading) -> pd.DataFrame | str:
    """A grid of cells, or the text of a LIBSVM file."""
    suffix, content = source.unpacked(path)
    if suffix in (".xlsx", ".xlsm"):
        return cells.cells_of_workbook(content, reading.sheet)
    text = source.decoded(content, reading.encoding)
    if reading.separator or not libsvm.is_libsvm(text):
        return cells.cells_of_text(text, reading.separator)
    if reading.label or reading.drop or reading.text:
        raise ValueError(
            "A LIBSVM file has no named columns. Leave out --label, --drop and --text."
        )
    return text


@contextlib.contextmanager
def _naming(path: Path) -> Iterator[None]:
    if path != source.STANDARD_INPUT:
        path.stat()
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{source.name_of(path)}: {error}") from error


def _check_labels(dataset: Dataset, chosen: bool) -> None:
    schema, classes = dataset.schema, classes_of(dataset.labels)
    label, remedy = "The label", "Give data with 2 to 200 classes."
    if schema.kind == "images":
        remedy = "Give a folder with a subfolder for each class."
    elif schema.kind == "table":
        kinds = dataset.features.nunique()
        likely = [name for name in schema.features if name in schema.text or kinds[name] == 2]
        label = f"The label column '{schema.label}'"
        remedy = "Name the label with --label" + (
            f", perhaps {listed(likely, 3)}." if likely else "."
        )
    values = parsed(pd.Series(classes, dtype=object), ".")
    measured = (values % 1 > 0).any() and len(classes) > 10
    if not classes:
        remedy = "Use --drop on a column with many gaps." if schema.kind == "table" else remedy
        raise ValueError(f"No row has both its features and a label. {remedy}")
    if len(classes) == 1:
        raise ValueError(f"{label} has one value only, '{classes[0]}'. {remedy}")
    if measured or len(classes) > min(MAX_CLASSES, max(10, len(dataset.labels) / 2)):
        raise ValueError(f"{label} has {len(classes):,} values, too many to be classes. {remedy}")
    if not chosen and len(classes) > 2 and not np.isnan(values).any() and schema.text:
        warnings.warn(f"The last column was taken for the label. {remedy}", stacklevel=1)
    tables.warn_of_twins(classes, label)
