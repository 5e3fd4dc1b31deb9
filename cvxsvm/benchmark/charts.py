"""The report's charts. Each is saved as PNG and as PDF, at a path that has no suffix."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from .._phrases import printable
from ..plot import style
from ..plot.saving import picture
from . import statistics
from .settings import Sweep
from .tables import heading

Panel = Callable[[Axes], None]
Looks = dict[str, dict[str, Any]]

_ACROSS = 3  # panels
_ERRORS = 1e-16, 1.0  # beyond these, an error says only "exact" or "wrong"


def profiles(rows: pd.DataFrame, path: Path) -> None:
    def draw(tol: float, own: pd.DataFrame, ax: Axes) -> None:
        ratios = statistics.performance_ratios(own)
        widest = 1.5 * max(r[np.isfinite(r)].max(initial=2) for r in ratios.values())
        for solver, ratio in ratios.items():
            steps = np.array([1, *ratio[np.isfinite(ratio)], widest])
            shares = 100 * np.searchsorted(ratio, steps, side="right") / len(ratio)
            ax.step(steps, shares, where="post", markevery=0.2, **looks[solver])
        ax.set_xscale("log", base=2)
        ax.xaxis.set_major_formatter("{x:g}")
        ax.set(xlim=(1, widest), ylim=(-2, 103), title=f"accuracy {heading(tol)}")
        ax.set(xlabel="time / the best solver's", ylabel="problems solved, %")

    looks = _looks(rows.solver)
    _save(path, _each(statistics.common(rows), "tol", draw))


def scaling(rows: pd.DataFrame, measure: str, path: Path) -> None:
    """`measure` is the column to draw against N: seconds or iterations."""

    def draw(name: str, group: pd.DataFrame, ax: Axes) -> None:
        for solver, own in statistics.solved(group).groupby("solver", sort=False):
            spread = [own.seconds - own.seconds_min, own.seconds_max - own.seconds]
            bars = spread if measure == "seconds" else None
            ax.errorbar(own["size"], own[measure].replace(0, np.nan), bars, **looks[solver])
        ax.set(ylim=_decades(statistics.solved(rows)[measure]), xlim=_around(group["size"]))
        ax.set(xscale="log", yscale="log")
        sizes = sorted(set(group["size"]))
        ax.set_xticks(sizes, [f"{N // 1000}k" if N % 1000 == 0 else str(N) for N in sizes])
        ax.set(title=style.plain(name), xlabel="$N$", ylabel=f"solver {measure}")

    looks = _looks(rows.solver)
    _save(path, _each(rows.sort_values("size", kind="stable"), "formulation", draw))


def accuracy(rows: pd.DataFrame, path: Path) -> None:
    def draw(name: str, group: pd.DataFrame, ax: Axes) -> None:
        for solver, own in group.groupby("solver", sort=False):
            errors = own.error.clip(*_ERRORS)
            ax.loglog(own.seconds, errors, linestyle="", alpha=0.75, **looks[solver])
        ax.set(title=style.plain(name), xlabel="solver seconds", ylabel="certified error")
        ax.set(xlim=_decades(rows.seconds), ylim=(_ERRORS[0] / 3, _ERRORS[1] * 3))

    looks = _looks(rows.solver)
    _save(path, _each(rows.dropna(subset="error"), "formulation", draw))


def setting(sweep: Sweep, path: Path) -> None:
    """Time, iterations and success against one option's value, with a line for each accuracy."""
    places = np.array(sweep.numbers or range(len(sweep.values)), dtype=float)
    accuracies = "accuracy " + sweep.rows.tol.map(heading)
    looks = _looks(accuracies)

    def draw(measure: str, ax: Axes) -> None:
        for name, rows in sweep.rows.groupby(accuracies, sort=False):
            rows = statistics.solved_by_all(rows) if measure == "iterations" else rows
            groups = [rows[rows.solver == label] for label in sweep.values]
            if measure == "mean seconds":
                value, low, high = np.array([statistics.mean_time(own) for own in groups]).T
                ax.errorbar(places, value, [value - low, high - value], capsize=3, **looks[name])
            elif measure == "iterations":
                ax.plot(places, [statistics.mean_iterations(own) for own in groups], **looks[name])
            else:
                ax.plot(places, [100 * statistics.success_rate(g) for g in groups], **looks[name])
        if sweep.numbers and _spans_a_decade(places[0], places[-1]):
            ax.set_xscale("log")
        ax.set_xticks(places, map(style.plain, sweep.values.values()))
        ax.set(xlabel=style.plain(sweep.option), ylabel=measure)
        if measure == "problems solved, %":
            ax.set(ylim=(-3, 104))
        elif _spans_a_decade(*ax.dataLim.intervaly):
            ax.set(yscale="log", ylim=_decades(pd.Series(ax.dataLim.intervaly)))
        else:
            ax.set_ylim(0, 1.05 * ax.get_ylim()[1])

    measures = "mean seconds", "iterations", "problems solved, %"
    _save(path, [functools.partial(draw, measure) for measure in measures], sweep.solver)


def _each(rows: pd.DataFrame, column: str, draw: Callable[..., None]) -> list[Panel]:
    return [functools.partial(draw, *group) for group in rows.groupby(column, sort=False)]


def _save(path: Path, panels: list[Panel], title: str = "") -> None:
    across, down = min(len(panels), _ACROSS), -(-len(panels) // _ACROSS)
    size = max(4.2 * across, 7), 3.6 * down + 0.9
    for suffix in ".png", ".pdf":
        with picture(path.with_suffix(suffix), size) as figure:
            for number, draw in enumerate(panels, 1):
                draw(ax := figure.add_subplot(down, across, number))
                ax.minorticks_off()
                if ax.get_legend_handles_labels()[0]:
                    ax.legend()
            if title:
                figure.suptitle(_whole(title))


def _looks(names: pd.Series) -> Looks:
    unique = names.unique()
    colors, markers = style.class_colors(len(unique)), style.MARKERS * len(unique)
    return {
        name: {"color": colors[k], "marker": markers[k], "label": _whole(name)}
        for k, name in enumerate(unique)
    }


def _whole(label: str) -> str:
    """Never shortened, since two contestants may differ in one digit."""
    return printable(label).replace("$", r"\$")


def _decades(values: pd.Series) -> tuple[float, float]:
    powers = np.log10(values[values > 0]) if (values > 0).any() else np.zeros(1)
    return 10 ** np.floor(powers.min() - 0.05), 10 ** np.ceil(powers.max() + 0.05)


def _spans_a_decade(low: float, high: float) -> bool:
    return 0 < 10 * low <= high


def _around(sizes: pd.Series) -> tuple[float, float]:
    return sizes.min() / 1.2, sizes.max() * 1.2
