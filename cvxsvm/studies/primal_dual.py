"""Solve a primal and its dual on several solvers, and measure each answer against the optimum."""

import contextlib
import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from .. import problems
from .._base import Dense, Formulation, KernelFunction, Matrix, Vector, dense, gram
from .._worker import CrashError, Worker
from ..estimators.training.train import Options, train
from ..kernels import Linear
from ..qp.data import TrainingSet
from ..solving import solvers
from ..solving.accept import OPTIMAL_ERROR
from ..solving.compare import compare, relative_distance
from ..solving.errors import SolveError, UnsupportedError
from ..solving.solution import Solution
from ..solving.solve import solve, solve_silently

MAX_LINEAR_ROWS = 50_000
MAX_KERNEL_ROWS = 2_000  # the primal has a dense N × N factor of the Gram matrix for its features
SOLVER_TOL = 1e-9  # what each solver is asked for
# Up to this many entries of data, no solver takes as long as a new process takes to start.
_MOST_ENTRIES_IN_PROCESS = 50_000
_GRACE_SECONDS = 2.0  # to compile and certify, before a solver that is over its limit is killed

BuildRecord = Callable[[], Formulation]


@dataclass(frozen=True)
class SolverRow:
    """One solver's own answer to one form of the problem. The fields are `compare --json`'s."""

    formulation: str
    solver: str
    status: str
    objective: float | None = None
    gap: float | None = None
    beta_distance: float | None = None
    beta0_distance: float | None = None
    support_vectors: int | None = None
    seconds: float | None = None
    agrees: bool | None = None  # with the certified optimum; None if there is no answer
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Study:
    """Several forms of one problem, and its certified optimum.

    Attributes
    ----------
    forms : dict
        A function that builds each form, by name. The first is the primal, and the last its dual.
    optimum : Solution
        The answer that the solvers' answers are measured against.
    entries : int
        The size of the data: of X, or of the Gram matrix.
    svm : TrainingSet or None
        The data, if the forms are those of the SVM classifier. Their objectives are then all
        reported on the soft margin's scale.
    features : ndarray or None
        With a nonlinear kernel, the factor H of K = HHᵀ on which the primal is solved.
    """

    forms: dict[str, BuildRecord]
    optimum: Solution
    entries: int
    svm: TrainingSet | None = None
    features: Dense | None = None

    @classmethod
    def of_the_svm(
        cls, X: Matrix, y: Vector, kernel: KernelFunction, C: float, indefinite: str
    ) -> "Study":
        """Study the soft margin, the hinge form and the dual."""
        linear = isinstance(kernel, Linear)
        _check_size(len(y), linear)
        K, projector = (None, None) if linear else gram.gram_matrix(X, kernel, indefinite)
        H = X if K is None else gram.gram_factor(K)
        data = TrainingSet(X, y, np.full(len(y), C), kernel, K, projector)
        forms: dict[str, BuildRecord] = {"soft_margin": lambda: problems.soft_margin(H, y, C=C)}
        if np.isfinite(C):  # λ = 0 is the hard margin only as a limit
            forms["hinge"] = lambda: problems.hinge(H, y, lam=1 / C)
        if linear:
            forms["dual"] = lambda: problems.dual(X, y, C=C)
            return cls(forms, solve(forms["soft_margin"]()), H.size, data)
        forms["kernel_dual"] = lambda: problems.kernel_dual(
            X, y, kernel, C=C, indefinite=indefinite
        )
        optimum = train(X, y, data.C, kernel, Options(indefinite=indefinite))
        return cls(forms, optimum, len(y) ** 2, data, dense(H))

    @classmethod
    def of_a_pair(cls, forms: dict[str, BuildRecord]) -> "Study":
        """Study any primal and its dual."""
        primal, _ = (build() for build in forms.values())  # any error comes before the work
        kernel = getattr(primal, "kernel", None)
        _check_size(len(primal.y), linear=kernel is None)
        return cls(forms, solve(primal), primal.X.size if kernel is None else len(primal.y) ** 2)

    @property
    def dual_name(self) -> str:
        return list(self.forms)[-1]

    @functools.cached_property
    def certified_pair(self) -> tuple[Solution, Solution]:
        """A certified solution of the primal, and one of the dual."""
        primal, *_, dual = self.forms.values()
        if self.features is not None:  # the optimum is the kernel dual's
            return solve(primal()), self.optimum
        return self.optimum, solve(dual())

    def rows(self, solver_names: Sequence[str], seconds: float) -> Iterator[SolverRow]:
        """Yield a row for each form and solver, as soon as it is known.

        ECOS has no time limit, and the others' limits leave out their set-up. So a large problem
        is solved in another process, which can be killed.
        """
        in_process = self.entries <= _MOST_ENTRIES_IN_PROCESS
        warm_up = functools.partial(_warm_up, solver_names)
        if in_process:
            warm_up()
        with Worker(warm_up=warm_up) as worker:
            for form, build in self.forms.items():
                for solver in solver_names:
                    answer = functools.partial(_unpolished_answer, build, solver, seconds)
                    if not in_process:
                        answer = functools.partial(worker.call, seconds + _GRACE_SECONDS, answer)
                    yield self._row(form, solver, answer, seconds)

    def measured(
        self, form: str, solver: str, status: str, found: Solution, seconds: float
    ) -> SolverRow:
        """Measure an answer against the optimum."""
        comparison = compare(found, self.optimum)
        beta_distance = comparison.beta_distance
        if self.features is not None:
            beta_distance = relative_distance(self._beta(found), self._beta(self.optimum))
        return SolverRow(
            form,
            solver,
            status,
            objective=found._side.on_the_slides if self.svm and found._side else found.objective,
            gap=found.error,
            beta_distance=beta_distance,
            beta0_distance=comparison.beta0_distance,
            support_vectors=len(found.support) or None,
            seconds=seconds,
            agrees=comparison.agree,
            notes=comparison.notes,
        )

    def _row(
        self, form: str, solver: str, answer: Callable[[], Solution], seconds: float
    ) -> SolverRow:
        if solver not in solvers.installed():
            return SolverRow(form, solver, "not installed", notes=(solvers.not_installed(solver),))
        try:
            found = answer()
        except TimeoutError:
            return SolverRow(form, solver, "time limit")
        except (SolveError, CrashError) as error:
            status = "unsupported" if isinstance(error, UnsupportedError) else "failed"
            return SolverRow(form, solver, status, notes=(str(error),))
        spent = found.timings["solver"]
        out_of_time = spent >= seconds and found.status != "optimal"
        status = "time limit" if out_of_time else found.status
        return self.measured(form, solver, status, found, spent)

    def _beta(self, found: Solution) -> Vector:
        """β in the space of `features`, where a dual's is Σ αᵢyᵢhᵢ."""
        assert self.features is not None
        assert found.alpha is not None
        return self.features.T @ (found.y * found.alpha) if found.beta is None else found.beta


def _check_size(rows: int, linear: bool) -> None:
    if rows > (limit := MAX_LINEAR_ROWS if linear else MAX_KERNEL_ROWS):
        raise ValueError(
            f"There are {rows:,} rows, and with this kernel the comparison is limited to "
            f"{limit:,}. Take a --sample, such as --sample {limit // 4}."
        )


def _unpolished_answer(build: BuildRecord, solver: str, seconds: float) -> Solution:
    return solve_silently(
        build(),
        solver,
        tol=OPTIMAL_ERROR,
        polish=False,
        time_limit=seconds if solvers.settings_of(solver).time_limit else None,
        solver_options=solvers.options_for(solver, SOLVER_TOL),
    )


def _warm_up(solver_names: Sequence[str]) -> None:
    """Keep the importing of each solver out of its first row's time."""
    for solver in solver_names:
        with contextlib.suppress(SolveError):
            _unpolished_answer(lambda: problems.soft_margin([[0], [1]], [-1, 1]), solver, 1.0)
