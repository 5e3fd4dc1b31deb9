"""A trained model with its encoding and guard, and the NPZ file that stores it."""

import dataclasses
import json
import os
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from .._base import Matrix, Vector, checks
from .._files import atomically
from ..estimators.committee import Committee
from ..estimators.named_kernels import KERNELS
from ..estimators.novelty import Density, FarFieldGuard
from ..tables.cells import tidy
from ..tables.dataset import Schema
from ..tables.encoding import Encoding
from ..tables.numbers import parsed
from ..tables.tables import by_name

FORMAT, VERSION = "cvxsvm model", 1
MAX_BYTES = 4_000_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """What `cvxsvm fit` stores. X is unscaled: a DataFrame, matched by name, or an array."""

    _schema: Schema
    _encoding: Encoding
    _labels: list[str]
    _committee: Committee
    _guard: FarFieldGuard

    @property
    def classes(self) -> Vector:
        """The labels in order: integers if they all are, and otherwise strings."""
        values = parsed(pd.Series(self._labels), ".")
        whole = (values % 1 == 0).all() and np.abs(values).max() < 1e15
        return values.astype(int) if whole else np.array(self._labels)

    def predict(self, X: Matrix) -> Vector:
        return self.classes[self._class_scores(self._encoded(X)).argmax(axis=1)]

    def decision_function(self, X: Matrix) -> Matrix:
        """f(x), positive for `classes[1]`; with more classes, a score for each."""
        scores = self._class_scores(self._encoded(X))
        return scores[:, 1] if len(self._labels) == 2 else scores

    def far_field(self, X: Matrix) -> Vector:
        """True for each row that is unlike the training data."""
        return self._guard.flags(self._encoded(X))

    def _class_scores(self, encoded: Matrix) -> Matrix:
        return self._committee.class_scores(self._committee.scores(encoded))

    def _encoded(self, X: Matrix) -> Matrix:
        schema = self._schema
        if isinstance(X, pd.DataFrame) and schema.named:
            X = by_name(X, schema.features)
        if np.shape(X)[1:] != (schema.width,):
            raise ValueError(f"X must have {schema.width} columns, not shape {np.shape(X)}.")
        if not schema.text:
            return self._encoding(checks.checked_points(X))
        X = pd.DataFrame(X).set_axis(schema.features, axis=1)
        if X.isna().any(axis=None):
            raise ValueError("X has missing values. Drop those rows or fill them in.")
        X[schema.text] = X[schema.text].astype(str).map(tidy)
        return checks.checked_points(self._encoding(X))

    def __repr__(self) -> str:
        kernel = self._committee.kernel or "linear"
        return f"<Model: {kernel}, {self._schema.width} features, {len(self._labels)} classes>"


def save_model(model: Model, path: Path) -> None:
    committee, guard = model._committee, model._guard
    kernel = None
    arrays = {"shift": model._encoding.shift, "scale": model._encoding.scale}
    arrays |= {"weights": committee.weights, "intercepts": committee.intercepts}
    arrays |= {f"guard_{name}": value for name, value in vars(guard._density).items()}
    if committee.kernel is not None:
        name = next(name for name, kind in KERNELS.items() if type(committee.kernel) is kind)
        kernel = {"name": name, **vars(committee.kernel)}
        if sp.issparse(points := committee.points):
            arrays |= {f"points_{part}": getattr(points, part) for part in _CSR}
        else:
            arrays["points"] = points
    description = {
        "format": FORMAT,
        "version": VERSION,
        "schema": dataclasses.asdict(model._schema),
        "categories": model._encoding.categories,
        "classes": model._labels,
        "multiclass": committee.scheme,
        "kernel": kernel,
        "guard_rate": guard.rate,
    }
    with atomically(path) as temporary, temporary.open("wb") as file:
        np.savez_compressed(
            file, description=json.dumps(description), guard_usual=guard._usual, **arrays
        )


def load_model(path: str | os.PathLike[str]) -> Model:
    """Open a file that `cvxsvm fit` wrote. Nothing in it is executed."""
    with open(path, "rb") as file:
        try:
            if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > MAX_BYTES:
                raise ValueError("too large")
            file.seek(0)
            with np.load(file, allow_pickle=False) as arrays:
                description = json.loads(arrays["description"].item())
                if description["format"] != FORMAT:
                    raise ValueError("foreign")
                if (version := description["version"]) <= VERSION:
                    return _model_of(description, dict(arrays))
        except Exception as error:  # damage can surface in zip, NumPy, JSON or the trial run
            raise ValueError(
                f"{path} is not a cvxsvm model, or is cut short or damaged. "
                "Give a file that `cvxsvm fit --model` wrote."
            ) from error
    raise ValueError(
        f"{path} is in model format {version}, and this cvxsvm reads up to {VERSION}. "
        "Upgrade cvxsvm."
    )


_CSR = "data", "indices", "indptr"


def _model_of(description: dict[str, Any], arrays: dict[str, Any]) -> Model:
    schema, labels = Schema(**description["schema"]), description["classes"]
    encoding = Encoding(description["categories"], arrays["shift"], arrays["scale"])
    weights, points, width = arrays["weights"], arrays.get("points"), len(arrays["guard_centre"])
    if kernel := description["kernel"]:
        kernel = KERNELS[kernel.pop("name")](**kernel)
        if points is None:
            parts = tuple(arrays[f"points_{part}"] for part in _CSR)
            points = sp.csr_array(parts, shape=(len(weights), width))
            points.check_format()
    scheme = description["multiclass"]
    committee = Committee(scheme, len(labels), kernel, points, weights, arrays["intercepts"])
    guard = FarFieldGuard(rate=description["guard_rate"])
    guard._density = Density(*(arrays[f"guard_{f.name}"] for f in dataclasses.fields(Density)))
    guard._usual, guard.n_features_in_ = arrays["guard_usual"], width
    model = Model(schema, encoding, labels, committee, guard)

    # A trial run shows whether the parts fit together.
    trial = np.zeros((1, schema.width), dtype=object)
    for name, levels in encoding.categories.items():
        trial[0, schema.features.index(name)] = levels[0]
    if np.isnan([*np.ravel(model.decision_function(trial)), *model.far_field(trial)]).any():
        raise ValueError("not numbers")
    return model
