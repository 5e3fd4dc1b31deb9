"""Classify a builder by the problem that it returns on a small sample, and never by its name."""

import ast
import contextlib
import functools
import hashlib
import inspect
import textwrap
from dataclasses import dataclass

import cvxpy as cp
import numpy as np

from .. import problems
from .._base import Builder, Formulation, KernelFunction
from .._worker import CrashError, Worker
from ..builders import describe
from ..conic.compiler import standard_form
from ..named_kernels import named_kernel
from ..solving.errors import SolveError
from ..solving.solve import solve_silently
from ..solving.structures import SoftMargin, is_logistic, verified_svm
from .families import Instance, gaussian

_OVERLAPPING_SAMPLE = Instance("", *gaussian(40, 2))
_LEAST_SECONDS = 14.0  # to find a builder's traits, which takes several compilations


@dataclass(frozen=True)
class Traits:
    """What the plan needs to know of a builder.

    Attributes
    ----------
    kind : str
        With `task`, it decides which families the builder gets. It is "hard" if there is no answer
        where the classes overlap, "integer" with integer variables, "kernel" for a dual with a
        kernel, "svm" for the linear soft margin, "logistic", "smooth" for another smooth loss,
        and otherwise "other".
    task : str
        The task that its record states, or empty if it built none.
    C : float or None
        The C that its record states, if that is one finite number.
    takes_parameter : bool
        Whether its C may be a cvxpy.Parameter.
    fingerprint : str
        A digest of the problem that it builds, or empty if building took too long.
    """

    kind: str = "other"
    task: str = "classification"
    C: float | None = None
    is_primal: bool = True
    takes_parameter: bool = False
    fingerprint: str = ""


def traits_of(build: Builder, data: Instance | None, worker: Worker, seconds: float) -> Traits:
    """Try a builder on the user's data or a small sample, in a worker, as it may hang or crash."""
    seconds = max(seconds, _LEAST_SECONDS)
    try:
        return worker.call(seconds, _traits, build, data or _OVERLAPPING_SAMPLE, data is None)
    except (TimeoutError, CrashError):
        return Traits(task="")


def tasks_of(builders: dict[str, Builder]) -> dict[str, str]:
    """Return each builder's task, or "" if unknown. It may hang, so it runs in a worker."""
    with Worker() as worker:
        return {
            name: traits_of(build, _OVERLAPPING_SAMPLE, worker, _LEAST_SECONDS).task
            for name, build in builders.items()
        }


def open_arguments(build: Builder) -> set[str]:
    """Return which of C, lam and kernel the plan sets: those that no `functools.partial` has."""
    names = set(describe(build).arguments) & {"C", "lam", "kernel"}
    if "C" in names:
        names.discard("lam")  # beside C, it is the weight of something else
    return names - getattr(build, "keywords", {}).keys()


def configured(build: Builder, data: Instance) -> Builder:
    """Return the builder with the instance's C, or λ = 1/C, and its kernel."""
    values: dict[str, float | KernelFunction] = {"C": data.C, "lam": 1 / data.C}
    if "kernel" in (names := open_arguments(build)):
        values["kernel"] = data.kernel or named_kernel("rbf", data.X)
    return functools.partial(build, **{name: values[name] for name in names})


def code_fingerprint(build: Builder) -> str:
    """Return a digest of its source, without comments and layout, if Python can find that."""
    with contextlib.suppress(AttributeError, OSError, SyntaxError, TypeError):
        function = inspect.unwrap(getattr(build, "func", build))
        if function.__name__ != "<lambda>":  # whose "source" is the whole line around it
            tree = ast.parse(textwrap.dedent(inspect.getsource(function)))
            return digest(ast.unparse(tree).encode())
    return ""


def digest(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]


def _traits(build: Builder, data: Instance, try_solving: bool) -> Traits:
    try:
        record = configured(build, data)(data.X, data.y)
        form, svm = standard_form(record.problem), verified_svm(record)
        arrays = form.P.data, form.c, form.A.data, form.A.indices, form.b
        return Traits(
            kind="hard" if try_solving and _has_no_answer(record) else _kind(record, svm),
            task=record.task,
            C=_stated_cost(build, record, svm),
            is_primal=isinstance(record, problems.Primal),
            takes_parameter="C" in open_arguments(build) and _takes_parameter(build, data),
            fingerprint=digest(*(array.tobytes() for array in arrays)),
        )
    except Exception:  # a user's builder can raise anything, and the results will report it
        return Traits(task=describe(build).task or "", fingerprint="none")


def _kind(record: Formulation, svm: SoftMargin | None) -> str:
    if record.problem.is_mixed_integer():
        return "integer"
    if isinstance(record, problems.Dual) and record.kernel is not None:
        return "kernel"
    if svm is not None:
        return "svm" if np.isfinite(svm.data.C).any() else "hard"
    if is_logistic(record):
        return "logistic"
    loss = record.loss if isinstance(record, problems.Primal) else None
    return "other" if loss is None or loss.is_pwl() else "smooth"


def _has_no_answer(record: Formulation) -> bool:
    try:
        if not record.problem.is_mixed_integer():
            solve_silently(record)
    except SolveError:
        return True
    return False


def _stated_cost(build: Builder, record: Formulation, svm: SoftMargin | None) -> float | None:
    C = record.C if svm is None else svm.data.C
    if C is None and (lam := getattr(build, "keywords", {}).get("lam")):
        C = 1 / lam
    values = np.unique(C.value if isinstance(C, cp.Expression) else np.array(C, dtype=float))
    if len(values) != 1 or not 0 < values[0] < np.inf:
        return None
    return float(f"{values[0]:.12g}")  # a C that is read from a problem is off in its last digits


def _takes_parameter(build: Builder, data: Instance) -> bool:
    try:
        record = configured(build, data)(data.X, data.y, C=cp.Parameter(nonneg=True, value=1.0))
    except Exception:
        return False
    return bool(record.problem.parameters())
