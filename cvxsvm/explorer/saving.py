"""A scene as files: its points, and a script that reproduces it."""

import inspect
from textwrap import indent

from .._files import csv_line
from . import pair
from .answer import Answer
from .choices import FORMULATIONS, Form
from .datasets import Dataset
from .scene import Scene

_SCRIPT = '''\
"""A scene from cvxsvm's explorer: it solves both problems, prints them, and draws the plane."""

import numpy as np
from matplotlib import pyplot
{imports}
{helpers}
# x₁, x₂ and the label, ±1. The classes are called {classes[0]!r} and {classes[1]!r}.
points = np.array([
{rows}]).reshape(-1, 3)
X, y = points[:, :2], points[:, 2]

figure, ax = pyplot.subplots(figsize=(9, 5.2), layout="constrained")
ax.set(xlim=({view[0]:.12g}, {view[1]:.12g}), ylim=({view[2]:.12g}, {view[3]:.12g}))

{body}

ax.set_xlabel({axes[0]!r}, parse_math=False)
ax.set_ylabel({axes[1]!r}, parse_math=False)
pyplot.show()
'''
_UNSOLVED = """\
try:
{attempt}
except (cvxsvm.SolveError, ValueError) as error:
    print(error)
    if len(y):
        plot.points(X, y, ax=ax)"""


def as_csv(scene: Scene, dataset: Dataset) -> str:
    names = [name.replace("−1", "-1") for name in dataset.classes]  # as other programs spell it
    rows = ([x1, x2, names[label > 0]] for x1, x2, label in scene.points)
    return csv_line([*dataset.axes, "label"]) + "".join(map(csv_line, rows))


def as_script(scene: Scene, dataset: Dataset) -> str:
    """Users' text enters it only through `repr`."""
    body = "\n".join(_statements(scene))
    if isinstance(Answer(scene).classifier, Exception):
        body = _UNSOLVED.format(attempt=indent(body, "    "))
    imports, helpers = "\nimport cvxsvm\nfrom cvxsvm import plot, problems", ""
    if scene.kernel_function is not None:
        imports = "from scipy.linalg.lapack import dpstrf\n" + imports.replace(
            "plot", "kernels, plot"
        )
        helpers = f"\n\n{inspect.getsource(pair.factor).replace('Dense', 'np.ndarray')}\n"
    return _SCRIPT.format(
        imports=imports,
        helpers=helpers,
        classes=dataset.classes,
        rows="".join(f"    {point},\n" for point in scene.points),
        view=scene.view,
        body=body,
        axes=dataset.axes,
    )


def _statements(scene: Scene) -> list[str]:
    def solved(problem: str) -> str:
        solver = f", solver={scene.solver!r}" if scene.solver else ""
        return f"cvxsvm.solve({problem}{solver})"

    def built(form: Form) -> str:
        options = "".join(f", {name}={value!r}" for name, value in form.options(scene.C).items())
        return f"problems.{form.build.__name__}(X, y{options})"

    if (kernel := scene.kernel_function) is None:
        lines = [
            f"problem = {built(scene.form)}",
            f"primal = {solved('problem')}",
            f"dual = {solved('cvxsvm.derive(problem).formulation')}",
        ]
    else:
        lines = [
            f"kernel, C = kernels.{kernel!r}, {scene.C if scene.form.price else 'np.inf'}",
            f"dual = {solved('problems.kernel_dual(X, y, kernel, C=C)')}",
            f"primal = {solved('problems.soft_margin(factor(kernel(X, X)), y, C=C)')}",
        ]
    lines += [
        'print(primal, dual, f"gap {abs(primal.objective - dual.objective):.1e}", sep="\\n")',
        f"plot.boundary({'primal' if kernel is None else 'dual'}, X, y, ax=ax)",
    ]
    if others := [FORMULATIONS[name] for name in scene.overlays]:
        entries = (f"    {form.title!r}: {solved(built(form))}," for form in others)
        lines += ["others = {", *entries, "}", "plot.boundaries(others, X, y, ax=ax)"]
    return lines
