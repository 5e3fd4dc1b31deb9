"""The report's pictures."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ..plot import style
from ..plot.saving import picture
from . import statistics
from .tables import heading


def profiles(rows: pd.DataFrame, path: Path) -> None:
    looks, groups = _looks(rows), list(statistics.common(rows).groupby("tol", sort=False))
    with picture(path, _size(len(groups))) as figure:
        for ax, (tol, own) in zip(_panels(figure, len(groups)), groups, strict=True):
            ratios = statistics.performance_ratios(own)
            widest = 1.5 * max(r[np.isfinite(r)].max(initial=2) for r in ratios.values())
            for solver, ratio in ratios.items():
                steps = np.array([1, *ratio[np.isfinite(ratio)], widest])
                shares = 100 * np.searchsorted(ratio, steps, side="right") / len(ratio)
                ax.step(steps, shares, where="post", markevery=0.2, **looks[solver])
            ax.set(xscale="log", xlim=(1, widest), ylim=(-2, 103), title=f"accuracy {heading(tol)}")
            ax.xaxis.set_minor_formatter("")
            ax.set(xlabel="time ÷ the best solver's", ylabel="problems solved, %")
            ax.legend()


def scaling(rows: pd.DataFrame, path: Path) -> None:
    looks, groups = _looks(rows), list(rows.groupby("formulation", sort=False))
    with picture(path, _size(len(groups))) as figure:
        for ax, (name, group) in zip(_panels(figure, len(groups)), groups, strict=True):
            for solver, own in group[group.status == "solved"].groupby("solver", sort=False):
                spread = [own.seconds - own.seconds_min, own.seconds_max - own.seconds]
                ax.errorbar(own["size"], own.seconds, spread, **looks[solver])
                ax.legend()
            ax.set(xscale="log", yscale="log", ylim=_decades(rows.seconds))
            sizes = sorted(set(group["size"]))
            ax.set_xticks(sizes, map(str, sizes))
            ax.minorticks_off()
            ax.set(title=style.plain(name), xlabel="$N$", ylabel="solver seconds")


def accuracy(rows: pd.DataFrame, path: Path) -> None:
    looks, groups = (
        _looks(rows),
        list(rows.dropna(subset="error").groupby("formulation", sort=False)),
    )
    with picture(path, _size(len(groups))) as figure:
        for ax, (name, group) in zip(_panels(figure, len(groups)), groups, strict=True):
            for solver, own in group.groupby("solver", sort=False):
                errors = own.error.clip(1e-16, 1)
                ax.loglog(own.seconds, errors, linestyle="", alpha=0.75, **looks[solver])
            ax.xaxis.set_minor_formatter("")
            ax.set(title=style.plain(name), xlabel="solver seconds", ylabel="certified error")
            ax.set(xlim=_decades(rows.seconds), ylim=(3e-17, 3))
            ax.legend()


def _looks(rows: pd.DataFrame) -> dict[str, dict[str, Any]]:
    names = rows.solver.unique()
    colors, markers = style.class_colors(len(names)), style.MARKERS * len(names)
    return {
        name: {"color": colors[k], "marker": markers[k], "label": style.plain(name)}
        for k, name in enumerate(names)
    }


def _decades(seconds: pd.Series) -> tuple[float, float]:
    powers = np.log10(seconds.dropna()) if seconds.any() else np.zeros(1)
    return 10 ** np.floor(powers.min() - 0.05), 10 ** np.ceil(powers.max() + 0.05)


def _size(panels: int) -> tuple[float, float]:
    return 4 * min(panels, 4) + 2.5 * (panels < 2) + 0.5, 3.6 * max(1, -(-panels // 4)) + 0.9


def _panels(figure: Figure, count: int) -> list[Any]:
    return [figure.add_subplot(-(-count // 4), min(count, 4), k + 1) for k in range(count)]
