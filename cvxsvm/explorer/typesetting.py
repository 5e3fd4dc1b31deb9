"""The two problems as MathML, which browsers typeset themselves."""

import functools
import inspect
import re

from latex2mathml.converter import convert

from .. import derive, kernels, problems
from .._base import Builder
from .choices import KERNEL_CHOICES
from .scene import Scene

# Browsers break no lines in MathML, so a long objective goes in pieces, a sum to each.
_BETWEEN_SUMS = re.compile(r" (?=[-+] \\(?:sum|frac))")
_SIZES = re.compile(r"\\[Bb]igg?[lr]")  # meant for display sums, and ours are in line
_LOG = re.compile(r"\\log\b")


def typeset(scene: Scene) -> dict[str, str]:
    """Markup for the primal, the dual and what their symbols stand for. No user's text is in it."""
    curved = scene.kernel_function is not None
    return _markup(scene.form.build, scene.kernel if curved else "", hard=not scene.form.price)


@functools.cache
def _markup(build: Builder, kernel: str, hard: bool) -> dict[str, str]:
    derivation = derive(build)
    primal, dual = derivation._primal_latex, derivation._dual_latex
    options = inspect.signature(build).parameters
    where = r"\lambda = 1/C" * ("lam" in options)
    where += rf",\; M = {options['M'].default:g}" if "M" in options else ""
    if kernel:
        C = float("inf") if hard else 1.0
        any_points = problems.kernel_dual([[0], [1]], [-1, 1], kernels.Gaussian(1.0), C=C)
        primal, dual = primal.replace("x_i", "h(x_i)"), derive(any_points)._primal_latex
        where = rf"K(x, z) = h(x)^\top h(z) = {KERNEL_CHOICES[kernel].formula}"
    return {"primal": _rows(primal), "dual": _rows(dual), "where": _math(where)}


def _rows(aligned: str) -> str:
    """The cells of an `aligned` block, whose rows are `& words && formula`."""
    cells = []
    for words, formula in re.findall(r"& (.*)&& (.*?)(?:\\\\)?$", aligned, re.MULTILINE):
        first, *rest = _BETWEEN_SUMS.split(_SIZES.sub("", formula))
        cells += [_math(words), _math(first) + "".join(_math("{}" + term) for term in rest)]
    return "".join(f"<span>{cell}</span>" for cell in cells)


def _math(latex: str) -> str:
    # Left alone, a browser sets log hard against its neighbours, and stretches every bracket to
    # the height of the whole line.
    mathml = convert(_LOG.sub(r"\\,\\log\\,", latex)) if latex.strip() else ""
    return re.sub(r"<mo\b(?![^>]*stretchy)", '<mo stretchy="false"', mathml)
