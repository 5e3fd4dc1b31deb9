"""Intervals for statistics of timings: a paired, stratified bootstrap over problems.

Each statistic of the report is a weighted sum Σ cᵢ log tᵢ over rows. Its uncertainty has two parts.

Where a size has n > 1 random instances, they are resampled with replacement. Drawing n − 1 of
them, each with weight n/(n − 1), makes the variance unbiased. A stratum is one shape of X, since
the families of one shape are made from the same random numbers. All solvers and formulations get
the same resamples, so their differences are paired. With vₛ the bootstrap variance in stratum s,
the 95% interval reaches t √(Σ vₛ) to either side, where Student's t has Satterthwaite's

    degrees of freedom = (Σ vₛ)² / Σ (vₛ² / (nₛ − 1)).

Where there is one instance, nothing can be resampled. Such a row widens the interval by the range
of its repeated timings.

References
----------
Efron (1979), Bootstrap methods: another look at the jackknife.
Satterthwaite (1946), An approximate distribution of estimates of variance components.
"""

import functools
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from .._base import Dense, Vector
from .store import DATA_SET

_RESAMPLES = 2000
_UPPER_QUANTILE = 0.975


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


class Stratum(NamedTuple):
    size: int
    features: int
    instances: int


@dataclass(frozen=True)
class UncertainSum:
    """A sum, its deviation in each resample, and how far timing ranges let it fall or rise."""

    value: float
    deviations: dict[Stratum, Vector]
    below: float
    above: float

    def __sub__(self, other: "UncertainSum") -> "UncertainSum":
        deviations = dict(self.deviations)
        for stratum, theirs in other.deviations.items():
            deviations[stratum] = deviations.get(stratum, 0) - theirs
        below, above = self.below + other.above, self.above + other.below
        return UncertainSum(self.value - other.value, deviations, below, above)

    def estimate(self) -> Estimate:
        reach = self._sampling_half_width()
        low, high = self.value - self.below - reach, self.value + self.above + reach
        return Estimate(self.value, low, high)

    def _sampling_half_width(self) -> float:
        variances = np.array([own.var() for own in self.deviations.values()])
        if not (total := variances.sum()):
            return 0.0
        own_freedom = np.array([stratum.instances - 1 for stratum in self.deviations])
        degrees_of_freedom = 1 / ((variances / total) ** 2 / own_freedom).sum()
        return float(stdtrit(degrees_of_freedom, _UPPER_QUANTILE) * np.sqrt(total))


def uncertain_sum(rows: pd.DataFrame, terms: Dense) -> UncertainSum:
    """Add up one term for each row. `terms` has three columns: its value, and its range's ends."""
    # For each data set, the positions of each instance's rows.
    positions: dict[tuple[str, int, int, float], dict[tuple[int, int], list[int]]]
    positions = defaultdict(lambda: defaultdict(list))
    keys = zip(*(rows[name].tolist() for name in [*DATA_SET, "seed", "instance"]), strict=True)
    for position, (family, size, features, C, seed, instance) in enumerate(keys):
        positions[family, size, features, C][seed, instance].append(position)

    deviations: dict[Stratum, Vector] = defaultdict(lambda: np.zeros(_RESAMPLES))
    below = above = 0.0
    for (_, size, features, _), instances in positions.items():
        own_terms = [terms[instances[draw]] for draw in sorted(instances)]
        if len(own_terms) == 1:
            [own] = own_terms
            below += (own[:, 0] - own.min(axis=1)).sum()
            above += (own.max(axis=1) - own[:, 0]).sum()
        else:
            stratum = Stratum(size, features, len(own_terms))
            totals = np.array([own[:, 0].sum() for own in own_terms])
            deviations[stratum] += (_resampling_weights(stratum) - 1) @ totals
    return UncertainSum(float(terms[:, 0].sum()), dict(deviations), float(below), float(above))


@functools.lru_cache(maxsize=256)
def _resampling_weights(stratum: Stratum) -> Dense:
    """Return the weight of each of a stratum's instances in each resample."""
    rng, n = np.random.default_rng(list(stratum)), stratum.instances
    return rng.multinomial(n - 1, np.full(n, 1 / n), _RESAMPLES) * n / (n - 1)
