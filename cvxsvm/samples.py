"""Seeded data, each set designed to make one point of the lectures. Labels are ±1 or 1, 2, 3."""

import numpy as np
from sklearn import datasets

Sample = tuple[np.ndarray, np.ndarray]


def breast_cancer() -> Sample:
    """scikit-learn's copy of Wolberg, Street and Mangasarian's data, standardised; +1 is benign."""
    X, y = datasets.load_breast_cancer(return_X_y=True)
    return (X - X.mean(axis=0)) / X.std(axis=0), 2 * y - 1


def overlapping(size: int = 40, seed: int = 3) -> Sample:
    return _clouds([(-1.1, -0.6), (1.1, 0.6)], [-1, 1], size, 0.85, seed)


def separable() -> Sample:
    return _clouds([(-1.7, -0.8), (1.7, 0.8)], [-1, 1], 25, 0.7, seed=5)


def barely_separable() -> Sample:
    return _clouds([(-1.7, -0.5), (2.0, 0.5)], [-1, 1], 20, (0.95, 0.8), seed=8)


def nearly_separable() -> Sample:
    """Few enough violators that each can be pointed at."""
    X, y = _clouds([(-2.5, 0), (2.5, 0)], [-1, 1], 14, (0.55, 1.1), seed=2)
    X[:, 0] = y * np.maximum(np.abs(X[:, 0]), 1.9)
    near = [(-1.5, 2.1), (-1.7, -0.3), (-1.5, -2), (1.5, 2), (1.5, -2.1), (1.8, 1)]
    strays = [(-0.7, 1.4), (0.8, -1.3), (-0.65, 0.45), (0.75, -0.35)]
    return np.vstack([X, near, strays]), np.append(y, [-1, -1, -1, 1, 1, 1, -1, -1, 1, 1])


def with_far_cluster(width: float = 0.55) -> Sample:
    """Two clouds, and more of class +1 far on its own side."""
    X, y = _clouds([(-1.2, 0), (1.2, 0)], [-1, 1], 35, (width, 1), seed=9)
    far, labels = _clouds([(8, -2.5)], [1], 25, 0.5, seed=1)
    return np.vstack([X, far]), np.append(y, labels)


def with_outliers() -> Sample:
    """Two clouds, and on one's side some far points, of which three belong to the other."""
    X, y = _clouds([(-1.2, 0), (1.2, 0)], [-1, 1], 24, (0.6, 1), seed=1)
    wrong, _ = _clouds([(5, -2.2)], [-1], 3, 0.35, seed=0)
    right, _ = _clouds([(5, 2.2)], [1], 6, 0.35, seed=0)
    return np.vstack([X, wrong, right]), np.append(y, [-1] * 3 + [1] * 6)


def three_classes(spread: float = 0.6) -> Sample:
    return _clouds([(-2.6, -1.0), (0.0, 2.6), (2.6, -1.0)], [1, 2, 3], 22, spread, seed=4)


def three_uneven_classes() -> Sample:
    """Stretched so that the three pairwise boundaries leave a triangle between them."""
    rng = np.random.default_rng(3)
    along, across = rng.uniform(-1, 1, (3, 22)), rng.normal(0, 0.2, (3, 22))
    turns = np.exp(2j * np.pi * np.array([[1], [0], [2]]) / 3)
    spots = turns * (2.6j + (2.2 * along + 1j * across) * np.exp(0.3j)) + 0.4 - 0.3j
    return np.column_stack([spots.real.ravel(), spots.imag.ravel()]), np.repeat([1, 2, 3], 22)


def disc_in_ring(inner: int = 45, outer: int = 65) -> Sample:
    rng = np.random.default_rng(0)
    radius = np.append(np.sqrt(rng.uniform(0.03, 0.9, inner)), rng.uniform(1.5, 2.1, outer))
    turns = [np.linspace(-3, 3.28, count, endpoint=False) for count in (inner, outer)]
    spots = radius * np.exp(1j * np.concatenate(turns))
    return np.column_stack([spots.real, spots.imag]), np.where(radius < 1, 1, -1)


def moons(size: int = 80, noise: float = 0.18, seed: int = 2) -> Sample:
    X, y = datasets.make_moons(size, noise=noise, random_state=seed)
    return X - (0.5, 0.25), 2 * y - 1


def unit_square(positive: int = 22) -> Sample:
    """22 points of class −1 below a wave, and those of class +1 above it."""
    X = np.random.default_rng(3).uniform(0.04, 0.96, (400, 2))
    height = X[:, 1] - 0.5 - 0.27 * np.sin(3 * np.pi * X[:, 0] + 0.6)
    spaced: list[int] = []
    for row in np.flatnonzero(np.abs(height) > 0.09):
        if np.linalg.norm(X[spaced] - X[row], axis=1).min(initial=1) > 0.09:
            spaced.append(int(row))
    X, y = X[spaced], np.sign(height[spaced])
    rows = np.append(np.flatnonzero(y < 0)[:22], np.flatnonzero(y > 0)[:positive])
    return X[rows], y[rows]


def temple() -> tuple[np.ndarray, str]:
    """One of scikit-learn's two photos, and its credit."""
    photo = datasets.load_sample_image("china.jpg")[::2, ::2]
    return photo, "Photo: danielbuechele on Flickr, CC BY 2.0"


def _clouds(
    centres: list[tuple[float, float]],
    labels: list[int],
    size: int,
    spread: float | tuple[float, float],
    seed: int,
) -> Sample:
    noise = np.random.default_rng(seed).normal(size=(size * len(centres), 2)) * spread
    return np.repeat(centres, size, axis=0) + noise, np.repeat(labels, size)
