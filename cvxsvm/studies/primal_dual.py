"""The primal, the hinge form and the dual on several solvers, against one certified optimum."""

import time
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn import svm

from .. import problems
from .._base import KernelFunction, Matrix, Vector, gram
from .._distances import with_32_bit_indices
from .._progress import tracked
from ..kernels import Linear
from ..solving import solvers
from ..solving.compare import compare, relative_distance
from ..solving.errors import SolveError
from ..solving.solution import Solution, certified
from ..solving.solve import solve, solve_silently
from ..svm.data import TrainingSet

MAX_LINEAR_ROWS = 50_000
MAX_KERNEL_ROWS = 2_000  # the primal has a dense N × N factor of the Gram matrix for its features
CERTIFIED = 1e-6
SOLVER_TOL = 1e-9
_LIBSVM_ITERATIONS = 10**7  # its own limit, which scikit-learn lifts


@dataclass(frozen=True)
class Row:
    """One solver's own answer. The objective is on the soft margin's scale."""

    formulation: str
    solver: str
    status: str
    objective: float | None = None
    gap: float | None = None
    beta_distance: float | None = None
    beta0_distance: float | None = None
    support_vectors: int | None = None
    seconds: float | None = None
    agrees: bool | None = None
    notes: tuple[str, ...] = ()


class Study:
    def __init__(
        self, X: Matrix, y: Vector, kernel: KernelFunction, C: float, indefinite: str
    ) -> None:
        linear = isinstance(kernel, Linear)
        if len(y) > (limit := MAX_LINEAR_ROWS if linear else MAX_KERNEL_ROWS):
            raise ValueError(
                f"There are {len(y):,} rows, and with this kernel the comparison is limited to "
                f"{limit:,}. Take a --sample, such as --sample {limit // 4}."
            )
        self.y, self.C = y, C
        self.builders: dict[str, Callable[[], Any]] = {
            "soft_margin": lambda: problems.soft_margin(self.H, y, C=C),
            "hinge": lambda: problems.hinge(self.H, y, lam=1 / C),
        }
        if np.isinf(C):  # λ = 0 is the hard margin only as a limit
            del self.builders["hinge"]
        if linear:
            self.H, self.data = X, TrainingSet(X, y, np.full(len(y), C))
            self.builders["dual"] = lambda: problems.dual(X, y, C=C)
            self.optimum = solve(self.builders["soft_margin"]())
        else:
            K, _ = gram.gram_matrix(X, kernel, indefinite)
            self.H, self.data = (
                gram.gram_factor(K),
                TrainingSet(X, y, np.full(len(y), C), kernel, K),
            )
            self.builders["kernel_dual"] = lambda: problems.kernel_dual(
                X, y, kernel, C=C, indefinite=indefinite
            )
            self.optimum = solve(self.builders["kernel_dual"]())

    def rows(self, names: Sequence[str], seconds: float) -> list[Row]:
        runs = [(form, name) for form in self.builders for name in names]
        return [self._row(*run, seconds) for run in tracked("Comparing", runs, len(runs))]

    def pair(self) -> tuple[Solution, Solution]:
        """A certified primal and a certified dual."""
        if "dual" in self.builders:
            return self.optimum, solve(self.builders["dual"]())
        return solve(self.builders["soft_margin"]()), self.optimum

    def libsvm(self) -> Row:
        """scikit-learn's LIBSVM at its default tolerance, put through our certificate."""
        K, started = self.data.gram, time.perf_counter()
        X = self.H if K is None else K
        X = with_32_bit_indices(X) if sp.issparse(X) else X
        peer = svm.SVC(
            C=self.C, kernel="linear" if K is None else "precomputed", max_iter=_LIBSVM_ITERATIONS
        )
        try:
            with warnings.catch_warnings(action="ignore"):
                peer.fit(X, self.y)
        except ValueError as error:
            return Row("dual", "LIBSVM", "failed", notes=(str(error),))
        seconds, alpha = time.perf_counter() - started, np.zeros(len(self.y))
        alpha[peer.support_] = abs(sp.csr_array(peer.dual_coef_)).toarray()[0]
        offset = self.data.beta0(self.data.point(alpha, 0.0))
        solution = certified(self.data, self.data.point(alpha, peer.intercept_[0] - offset))
        return self._measured("dual", "LIBSVM", "reference", solution, seconds)

    def _row(self, form: str, solver: str, seconds: float) -> Row:
        if solver not in solvers.installed():
            return Row(form, solver, "not installed")
        limit = seconds if solvers.settings_of(solver).time_limit else None
        options = solvers.options_for(solver, SOLVER_TOL)
        try:
            found = solve_silently(self.builders[form](), solver, CERTIFIED, False, limit, options)
        except SolveError as error:
            return Row(form, solver, "failed", notes=(str(error),))
        late = limit and found.timings["solver"] >= limit and found.status != "optimal"
        status = "time limit" if late else found.status
        return self._measured(form, solver, status, found, found.timings["solver"])

    def _measured(
        self, form: str, solver: str, status: str, solution: Solution, seconds: float
    ) -> Row:
        assert solution._bounds is not None
        comparison = compare(solution, self.optimum)
        return Row(
            form,
            solver,
            status,
            objective=solution._bounds.dual if "dual" in form else solution._bounds.primal,
            gap=solution.gap,
            beta_distance=relative_distance(self._beta(solution), self._beta(self.optimum)),
            beta0_distance=comparison.beta0_distance,
            support_vectors=len(solution.support),
            seconds=seconds,
            agrees=comparison.agree,
            notes=comparison.notes,
        )

    def _beta(self, solution: Solution) -> Vector:
        return self.H.T @ (self.y * solution.alpha) if solution.beta is None else solution.beta


def verdict(rows: list[Row], optimum: Solution) -> str:
    answered = [row for row in rows if row.agrees is not None]
    astray = [row for row in answered if not row.agrees]
    loose = [row for row in answered if row.agrees and row.status != "optimal"]
    failed = [row for row in rows if row.status == "failed"]
    sides = {"dual" in row.formulation for row in answered if row.agrees}
    if optimum.status != "optimal":
        parts = ["There is no certified optimum to compare with."]
    elif len(sides) < 2:
        parts = ["As these solvers left them, primal and dual do not agree."]
    elif astray:
        parts = [
            f"Primal and dual agree in {len(answered) - len(astray)} of {len(answered)} answers."
        ]
    else:
        parts = [f"Primal and dual agree: all {len(answered)} answers give the same classifier."]
    for group, what in [
        (astray, "Stopped short of the optimum"),
        (loose, f"Close, but with a gap above {CERTIFIED:g}"),
        (failed, "Gave no answer"),
    ]:
        if group:
            parts.append(f"{what}: {', '.join(f'{r.formulation} on {r.solver}' for r in group)}.")
    return " ".join([*parts, *dict.fromkeys(note for row in answered for note in row.notes)])
