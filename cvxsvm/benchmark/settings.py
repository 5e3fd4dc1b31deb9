"""The sweeps in a run's rows: contestants that differ in one option alone."""

from collections import defaultdict
from dataclasses import dataclass

import pandas as pd

from . import statistics
from .contestants import label_of, parts_of, value_of


@dataclass(frozen=True)
class Sweep:
    solver: str  # with the options that do not vary
    option: str
    values: dict[str, str]  # by label; numbers are in rising order
    rows: pd.DataFrame  # of the problems that all of them attempted

    @property
    def numbers(self) -> list[float] | None:
        values = [value_of(text) for text in self.values.values()]
        return [float(v) for v in values] if {*map(type, values)} <= {int, float} else None


def sweeps_in(rows: pd.DataFrame) -> list[Sweep]:
    groups: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for label in statistics.attempted(rows).solver.unique():
        name, settings = parts_of(label)
        for option, text in settings.items():
            others = {other: settings[other] for other in sorted(settings) if other != option}
            groups[label_of(name, others), option][label] = text
    sweeps = []
    for (solver, option), values in groups.items():
        sweep = Sweep(solver, option, values, statistics.common(rows[rows.solver.isin(values)]))
        if len(values) > 1 and len(sweep.rows):
            order = sorted(zip(sweep.numbers or range(len(values)), values, strict=True))
            sweeps.append(Sweep(solver, option, {k: values[k] for _, k in order}, sweep.rows))
    return sweeps
