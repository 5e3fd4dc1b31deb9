"""Pictures as histograms of their colours, and a folder of pictures as a dataset."""

import contextlib
import os
import warnings
from collections.abc import Iterable, Sequence
from numbers import Integral
from pathlib import Path
from typing import Self, TypeAlias

import numpy as np
import scipy.sparse as sp
from joblib import Parallel, delayed
from numpy.typing import ArrayLike, NDArray
from PIL import Image
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from ..._base import Dense, dense
from ..._phrases import counted, listed
from ..._progress import tracked
from .cells import tidy
from .dataset import Dataset, Schema
from .numbers import parsed
from .pixels import hsv_counts

Picture: TypeAlias = str | os.PathLike[str] | Image.Image | NDArray[np.uint8]

MAX_PIXELS = 80_000_000
# Pillow needs another program for these, or hands their contents on to any of its readers.
_NOT_PICTURES = {"BUFR", "EPS", "GRIB", "HDF5", "IPTC", "MPEG", "WMF"}


class HSVHistogram(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A scikit-learn transformer of pictures into histograms of hue, saturation and value.

    Each histogram sums to 1. Transparent pixels do not count.

    Parameters
    ----------
    bins : int, default=16
        The bins for each channel, from 1 to 64. There are bins³ features, and hue varies slowest.
    n_jobs : int or None, default=-1
        How many pictures to read at once, in threads; −1 is one for each core.

    References
    ----------
    Chapelle, Haffner and Vapnik (1999), Support vector machines for histogram-based image
    classification. IEEE Transactions on Neural Networks 10(5).

    Examples
    --------
    >>> red_and_black = np.array([[[255, 0, 0], [0, 0, 0]]], dtype=np.uint8)
    >>> HSVHistogram(bins=2).transform([red_and_black])
    array([[0.5, 0. , 0. , 0.5, 0. , 0. , 0. , 0. ]])
    """

    def __init__(self, *, bins: int = 16, n_jobs: int | None = -1) -> None:
        self.bins = bins
        self.n_jobs = n_jobs

    def fit(self, X: Iterable[Picture], y: ArrayLike | None = None) -> Self:
        """Return the transformer as it is, since it has nothing to learn."""
        return self

    def transform(self, X: Iterable[Picture]) -> Dense:
        """Compute the histogram of each picture.

        Parameters
        ----------
        X : iterable
            Paths, Pillow images or uint8 arrays.

        Returns
        -------
        ndarray of shape (N, bins³)
            A picture that cannot be read gets a row of zeros, and a warning that names it.
        """
        if isinstance(X, str | Path):
            raise ValueError("X must be a list of pictures. Put a single path in a list.")
        return dense(_histograms(list(X), self.bins, self.n_jobs))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags


def image_dataset(root: Path, bins: int, task: str) -> Dataset:
    """Read the pictures in a folder, each labelled by the subfolder that holds it; or one picture.

    For regression, the name of a subfolder is the target of its pictures.
    """
    files = sorted(visible_files(root)) if root.is_dir() else [root]
    pictures = [file for file in files if is_picture(file)]
    if not pictures:
        raise ValueError("It holds no pictures. Give a folder with a subfolder for each class.")
    if strays := sorted({file.suffix or file.name for file in files if not is_picture(file)}):
        count = counted(len(files) - len(pictures), "file")
        warnings.warn(f"Passed over as not pictures: {count} ({listed(strays)}).", stacklevel=1)
    X = _histograms(pictures, bins, -1)
    names = [file.relative_to(root if root.is_dir() else root.parent) for file in pictures]
    labels = [tidy(name.parts[0]) if len(name.parts) > 1 else "" for name in names]
    rows = np.array([name.as_posix() for name in names], dtype=object)
    schema = Schema("images", bins**3, bins=bins, task=task)
    y = parsed(labels) if task == "regression" else np.array(labels, dtype=object)
    return Dataset(schema, X, y, rows, usable=X.sum(axis=1) > 0)


def is_picture(path: Path) -> bool:
    """Is this the name of a picture that Pillow can read by itself?"""
    kind = Image.registered_extensions().get(path.suffix.lower())
    return kind == "MPO" or kind in _formats()  # the reader of JPEG opens MPO


def _formats() -> list[str]:
    Image.init()
    return [kind for kind in Image.ID if kind not in _NOT_PICTURES]


def visible_files(folder: Path, above: tuple[Path, ...] = ()) -> Iterable[Path]:
    """Yield the files in a folder and its subfolders, except hidden and system ones."""
    for path in folder.iterdir():
        if path.name.startswith((".", "__MACOSX", "@eaDir")):
            continue
        if not path.is_dir():
            yield path
        elif path.resolve() not in (trail := (*above, folder.resolve())):  # a link may loop
            yield from visible_files(path, trail)


def _histograms(pictures: Sequence[Picture], bins: int, n_jobs: int | None) -> sp.csr_array:
    if not (isinstance(bins, Integral) and 1 <= bins <= 64):
        raise ValueError(f"bins must be a whole number from 1 to 64, not {bins!r}.")
    parallel = Parallel(n_jobs, prefer="threads", return_as="generator")
    results = parallel(delayed(_histogram_or_reason)(picture, bins) for picture in pictures)
    rows = [sp.csr_array((0, bins**3))]
    for number, result in enumerate(tracked("Reading pictures", results, len(pictures))):
        if isinstance(result, str):
            picture = pictures[number]
            name = picture if isinstance(picture, str | os.PathLike) else f"Picture {number}"
            warnings.warn(f"{name} is left out: {result}.", stacklevel=1)
            result = sp.csr_array((1, bins**3))
        rows.append(result)
    return sp.vstack(rows, format="csr")


def _histogram_or_reason(picture: Picture, bins: int) -> sp.csr_array | str:
    """Return the histogram, or else why there is none. The caller warns, from its own thread."""
    try:
        with contextlib.ExitStack() as stack:
            if isinstance(picture, np.ndarray):
                picture = Image.fromarray(picture)
            elif not isinstance(picture, Image.Image):
                picture = stack.enter_context(Image.open(picture, formats=_formats()))
            if picture.width * picture.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            counts = hsv_counts(picture, bins)
    except Image.DecompressionBombError:
        return f"it is over the limit of {MAX_PIXELS // 10**6} megapixels"
    except Exception as error:  # each of Pillow's decoders has its own way to fail
        return f"it cannot be read as a picture ({type(error).__name__})"
    return sp.csr_array(counts[None] / counts.sum()) if counts.any() else "it is all transparent"
