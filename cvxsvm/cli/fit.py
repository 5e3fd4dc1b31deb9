import contextlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import joblib
import numpy as np
from typer import Argument, Option

from .. import plot as draw
from .._phrases import counted, listed
from ..estimators.base import Classifier
from ..estimators.tuning import Tuning
from ..models.fitting import Method, fit_model, tune_method
from ..models.model import Model, save_model
from ..plot.saving import picture
from ..plot.style import name_axes
from ..solving.solvers import installed_name
from ..tables.dataset import Dataset, classes_of, codes_of
from ..tables.encoding import fitted_encoding
from ..tables.read import read_training
from . import inputs, options, terminal
from .terminal import say


def command(
    data: Annotated[Path, Argument(help="A table, a LIBSVM file or a folder of pictures.")],
    *,
    model: Annotated[Path, Option(metavar="FILE", help="Where to store the model.")],
    tune: Annotated[
        bool, Option("--tune", help="Cross-validate C (or lam, nu) and gamma, unless given.")
    ] = False,
    svm: options.KernelOptions,
    formulation: Annotated[
        str | None, Option(metavar="NAME", help="Solve this one, literally. See `cvxsvm show`.")
    ] = None,
    lam: Annotated[
        float | None,
        Option(metavar="NUMBER", parser=options.number, help="λ, of hinge and the other losses."),
    ] = None,
    nu: Annotated[
        float | None, Option(metavar="NUMBER", parser=options.number, help="ν, of nu_dual.")
    ] = None,
    time_limit: Annotated[
        float | None, Option(metavar="SECONDS", parser=options.number, help="For a --formulation.")
    ] = None,
    class_weight: Annotated[
        Literal["balanced"] | None, Option(help="Give each class the same total weight.")
    ] = None,
    multiclass: Annotated[
        Literal["ovo", "ovr", "k-1"], Option(help="One-vs-one, one-vs-rest, or lecture B's K − 1.")
    ] = "ovo",
    solver: Annotated[
        str | None, Option(metavar="NAME", help="A CVXPY solver. [default: chosen to suit]")
    ] = None,
    jobs: options.Jobs = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Train on this Dask cluster.")
    ] = None,
    plot: options.Plot = None,
    json: options.Json = False,
    bins: options.Bins = 16,
    file: options.TrainingOptions,
) -> None:
    """Train a classifier and store it.

    It is a soft-margin SVM with the rbf kernel by default, or the chi2 kernel for pictures.
    """
    options.check_output(model, data)
    options.check_plot(plot, data, model)
    extra = {"lam": lam, "nu": nu, "time_limit": time_limit, "class_weight": class_weight}
    given = svm.given() | {name: value for name, value in extra.items() if value is not None}
    name = formulation and options.formulation_called(formulation)
    solver = solver and installed_name(solver)
    method = Method(name, svm.kernel or "linear", file.scale, given, multiclass, solver)
    if "kernel" in method.accepted:
        method = replace(method, kernel=svm.kernel or ("chi2" if data.is_dir() else "rbf"))
    elif method.kernel != "linear":
        raise ValueError(f"{name} is linear. Leave out --kernel, or use kernel_dual.")
    options.refuse_unused(given, method.accepted, f"{name or 'the SVM'} ({method.kernel})")

    everything = read_training(data, inputs.reading(file, bins))
    say(inputs.described(data, everything), aside=json)
    dataset = everything[everything.usable]
    if dataset.schema.kind != "images":
        X = fitted_encoding(dataset, "none")(dataset.features)
        inputs.hint_at_scaling(X, file.scale, method.kernel)
    big = tune or (len(classes_of(dataset.labels)) > 4 and len(dataset.labels) > 2000)
    method = replace(method, n_jobs=jobs or (-1 if big or scheduler else 1))
    with _cluster(scheduler):
        search = tune_method(dataset, method) if tune else None
        method = replace(method, options=given | (search.best if search else {}))
        trained, estimator = fit_model(dataset, method)
    save_model(trained, model)

    summary = _summary(dataset, method, trained, estimator, search)
    if json:
        terminal.print_json({"model": str(model), "rows_read": len(everything.rows)} | summary)
    else:
        _print(summary, search)
        say(f"Stored the model in {model}.")
    if plot:
        _draw(plot, dataset, trained, estimator, search)
        say(f"Drew {plot}.", aside=json)


@contextlib.contextmanager
def _cluster(address: str | None) -> Iterator[None]:
    if address is None:
        yield
        return
    try:
        from distributed import Client

        client = Client(address, timeout=10)
    except ImportError:
        raise ValueError("--scheduler needs Dask. Install cvxsvm with its extra, [dask].") from None
    except (OSError, ValueError):
        raise ValueError(
            f"No Dask scheduler answers at {address}. Start one, and give it as tcp://HOST:PORT."
        ) from None
    with client, joblib.parallel_config(backend="dask"):
        yield


def _summary(
    dataset: Dataset, method: Method, model: Model, estimator: Classifier, search: Tuning | None
) -> dict[str, Any]:
    y, solutions = codes_of(dataset.labels, model._labels), estimator.solutions_
    support = [rows[s.support] for rows, s in zip(estimator._rows, solutions, strict=True)]
    kernel, far = model._committee.kernel, model._committee.far_field
    gaps = [solution.gap for solution in solutions if solution.gap is not None]
    defaults = {"C": 1.0} if "C" in method.accepted else {}
    return {
        "rows": len(y),
        "features": dataset.schema.width,
        "classes": model._labels,
        "class_sizes": np.bincount(y),
        "formulation": method.formulation or "SVM",
        "kernel": method.kernel,
        "parameters": defaults | method.options | (vars(kernel) if kernel else {}),
        "scale": method.scale,
        "binary_problems": len(solutions),
        "support_vectors": len(np.unique(np.concatenate(support))),
        "certified": all(solution.status == "optimal" for solution in solutions),
        "worst_gap": max(gaps, default=None),
        "worst_error": max(solution.error for solution in solutions),
        "notes": sorted({s.note for s in solutions if s.note and s.status == "optimal"}),
        "far_field_class": None if far is None else model._labels[far],
        "cv_error": search and search.errors.min(),
    }


def _print(summary: dict[str, Any], search: Tuning | None) -> None:
    sizes = zip(summary["classes"], summary["class_sizes"], strict=True)
    settings = terminal.settings(summary["parameters"] | {"scale": summary["scale"]})
    measure = "worst KKT residual" if summary["worst_gap"] is None else "worst gap"
    status = "certified" if summary["certified"] else "NOT certified"
    lines = {
        "rows used": f"{summary['rows']:,}",
        "classes": listed((f"{name} ({size:,})" for name, size in sizes), 8),
        "model": f"{summary['formulation']}, {summary['kernel']} kernel, {settings}",
        "support vectors": summary["support_vectors"] and f"{summary['support_vectors']:,}",
        measure: f"{summary['worst_error']:.1e} in "
        f"{counted(summary['binary_problems'], 'binary problem')}: {status}",
        "note": " ".join(summary["notes"][:3]),
        "far field": summary["far_field_class"]
        and f"points far from the data get '{summary['far_field_class']}'",
        "cross-validated error": search
        and f"{search.errors.min():.1%}, the best of {len(search.settings)} settings "
        f"({search.folds} folds of {search.rows:,} rows)",
    }
    for name, line in lines.items():
        if line:
            say(f"  {name:<23}{line}")
    for name, value in search.best.items() if search else ():
        if search and value == search.settings[-1][name]:
            say(f"{name} = {value:g} is at the edge of the grid. A value beyond it may be better.")


def _draw(
    path: Path, dataset: Dataset, model: Model, estimator: Classifier, search: Tuning | None
) -> None:
    X, names = model._encoding(dataset.features), model._encoding.names(dataset.schema.features)
    estimator.classes_ = np.array(model._labels)  # it was trained on their positions
    labels = estimator.classes_[codes_of(dataset.labels, model._labels)]
    with_grid = search is not None and len(search.best) == 2
    with picture(path, (15, 6.8) if with_grid else (11, 6)) as figure:
        ax, *others = figure.subplots(1, 1 + with_grid, squeeze=False)[0]
        (draw.boundary if len(model._labels) == 2 else draw.regions)(estimator, X, labels, ax=ax)
        name_axes(ax, names, scaled=len(model._encoding.scale) > 0)
        for other in others:
            draw.tuning_grid(search, ax=other)
