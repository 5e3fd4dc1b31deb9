"""What `cvxsvm fit` prints: the summary that --json gives whole, as a few lines of text."""

from typing import Any

from .._phrases import counted, listed
from . import terminal
from .terminal import say

_NOTES_SHOWN = 3


def print_summary(summary: dict[str, Any], edge_notes: list[str]) -> None:
    """Print each line that has a meaning for this model, and then the notes on the tuning grid."""
    settings = terminal.settings(summary["parameters"] | {"scale": summary["scale"]})
    notes = [note for note in summary["notes"] if note not in edge_notes]
    far_field = summary["far_field_class"]
    lines = {
        "rows used": f"{summary['rows']:,}",
        "classes": summary["classes"] and _classes(summary),
        "model": f"{summary['formulation']}, {summary['kernel']} kernel, {settings}",
        "solved by": listed(summary["solvers"]),
        **(_rvm_lines(summary) if summary["rvm"] else _convex_lines(summary)),
        "probabilities": summary["probability"] and "`cvxsvm predict` writes one for each class",
        "note": " ".join(notes[:_NOTES_SHOWN]),
        "far field": far_field and f"points far from the data get the class '{far_field}'",
        **(_validation_lines(summary) if summary["folds"] else {}),
    }
    for name, line in lines.items():
        if line:
            say(f"  {name:<22} {line}")
    for note in edge_notes:
        say(note)


def _classes(summary: dict[str, Any]) -> str:
    sizes = zip(summary["classes"], summary["class_sizes"], strict=True)
    return listed((f"{name} ({size:,})" for name, size in sizes), 8)


def _convex_lines(summary: dict[str, Any]) -> dict[str, str]:
    parameters, lines = summary["parameters"], {}
    if summary["support_vectors"]:
        lines["support vectors"] = f"{summary['support_vectors']:,}"
    if summary["epsilon"] is not None and "epsilon" not in parameters:
        lines["tube"] = f"ε = {summary['epsilon']:.6g}"
    if summary["task"] == "novelty" and "nu" in parameters:
        lines["called novel"] = f"about {parameters['nu']:.1%} of the training rows; --nu sets that"

    measure = "KKT residual" if summary["worst_gap"] is None else "gap"
    error = f"{summary['worst_error']:.1e}"
    if summary["classes"]:
        measure = f"worst {measure}"
        error += f" in {counted(summary['binary_problems'], 'binary problem')}"
    return lines | {measure: f"{error}: {_status(summary['certified'])}"}


def _rvm_lines(summary: dict[str, Any]) -> dict[str, str]:
    rvm = summary["rvm"]
    outcome = "a local optimum" if rvm["converged"] else "NOT converged"
    steps = counted(rvm["steps"], "convex step")
    certified = _status(rvm["last_step_certified"])
    return {
        "relevance vectors": f"{rvm['relevance_vectors']:,}",
        "noise": "" if rvm["noise_std"] is None else f"standard deviation {rvm['noise_std']:.4g}",
        "fixed point": f"residual {rvm['residual']:.1e} after {steps}: {outcome}",
        "last convex step": f"gap {summary['worst_error']:.1e}: {certified}",
    }


def _validation_lines(summary: dict[str, Any]) -> dict[str, str]:
    if summary["task"] == "classification":
        scores = f"{summary['cv_accuracy']:.2%} right, {summary['cv_error']:.2%} wrong"
    elif summary["task"] == "regression":
        scores = f"RMSE {summary['cv_rmse']:.6g}, R² {summary['cv_r2']:.4f}"
    else:
        scores = f"{summary['cv_rejected']:.2%} called novel"
    if (count := len(summary["settings"])) > 1:
        scores += f", at the best of {count} settings"
    lines = {
        "cross-validated": f"{scores} ({summary['folds']} folds of {summary['cv_rows']:,} rows)"
    }
    if summary["metric"] not in ("accuracy", "neg_root_mean_squared_error", "accepted"):
        lines[summary["metric"]] = f"{summary['cv_score']:.4g}, the mean over the folds"
    return lines


def _status(is_certified: bool) -> str:
    return "certified" if is_certified else "NOT certified"
