"""`cvxsvm images`: lecture A's comparison of kernels on the colour histograms of pictures."""

from pathlib import Path
from typing import Annotated

import numpy as np
from sklearn.metrics import confusion_matrix
from typer import Argument

from .._phrases import listed
from ..io.tables.dataset import Reading
from ..io.tables.images import is_picture, visible_files
from ..io.tables.read import read_training
from ..io.tables.spellings import classes_of, codes_of
from ..plot import evaluation
from ..plot.saving import picture
from ..studies.pictures import MAX_PICTURES, NAMES, MethodResult, split, study
from . import inputs, options, terminal
from .terminal import number, say


def command(
    folder: Annotated[Path, Argument(help="A folder with a subfolder of pictures for each class.")],
    *,
    bins: options.Bins = 16,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    plot: options.Plot = None,
    json: options.Json = False,
) -> None:
    """Compare classifiers on the HSV histograms of pictures.

    Trains on two thirds of each class, with C and ρ cross-validated there, and tests on the rest.
    """
    options.check_plot(plot)
    if (count := sum(map(is_picture, visible_files(folder)))) > MAX_PICTURES:
        raise ValueError(
            f"{folder} has {count:,} pictures, and the limit is {MAX_PICTURES:,}. "
            "Use a part of them, or train on all with `cvxsvm fit`."
        )
    dataset = read_training(folder, Reading(bins=bins))
    say(inputs.described(folder, dataset), aside=json)
    dataset = dataset[dataset.usable]
    classes = classes_of(dataset.labels)
    y = codes_of(dataset.labels, classes)
    if small := [name for name, size in zip(classes, np.bincount(y), strict=True) if size < 3]:
        raise ValueError(f"Each class needs at least 3 pictures. Add some to: {listed(small)}.")
    train, test = split(y, seed)
    say(f"{len(classes)} classes; {len(train)} to train on, {len(test)} to test on.", aside=json)
    results = study(dataset.features, y, train, test, jobs or (-1 if len(y) > 100 else 1))

    errors = {name: result.error for name, result in results.items()}
    best = min(errors, key=lambda name: errors[name])
    counts = confusion_matrix(y[test], results[best].predictions, labels=range(len(classes)))
    if json:
        chosen = {name: result.chosen for name, result in results.items() if result.chosen}
        sizes = {"classes": classes, "train": len(train), "test": len(test)}
        terminal.print_json({"errors": errors, "chosen": chosen, "confusion": counts} | sizes)
    else:
        _print(results)
    if plot:
        with picture(plot, (13, 6)) as figure:
            left, right = figure.subplots(1, 2)
            evaluation.errors_by_method(
                left, {NAMES[name]: error for name, error in errors.items()}
            )
            evaluation.confusion(right, counts, classes)
            right.set_title(f"The lowest error: {NAMES[best]}")
        say(f"Drew {plot}.", aside=json)


def _print(results: dict[str, MethodResult]) -> None:
    lines = {NAMES[name]: result for name, result in results.items()}
    neighbours = [[name, f"{r.error:.1f}"] for name, r in lines.items() if not r.chosen]
    terminal.table(["nearest neighbour", "test error, %"], neighbours)
    machines = [
        [
            *(name, f"{r.error:.1f}", *(number(r.chosen.get(key), "g") for key in ("C", "rho"))),
            *(number(r.cv_error, ".1f"), number(r.gap, ".0e")),
        ]
        for name, r in lines.items()
        if r.chosen
    ]
    header = ["SVM, one-vs-rest", "test error, %", "C", "ρ", "cross-validated, %", "worst gap"]
    terminal.table(header, machines)
