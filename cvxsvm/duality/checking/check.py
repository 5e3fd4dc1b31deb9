"""Decide between right, wrong and cannot tell, and say why."""

import traceback
from collections.abc import Callable, Mapping, Sequence

import cvxpy as cp

from ...builders import BuilderDescription, describe
from ...verdict import Verdict
from . import options
from .evidence import Evidence, gather
from .hints import hints, what_failed
from .non_dcp import violates_jensen
from .options import Matching
from .targets import REAL, TWO_CLASSES, Targets, targets_of
from .trial import Built, minimises

_HOW_TO_WRITE_DCP = (
    "Write it with CVXPY's atoms: αᵀQα as cp.quad_form(alpha, cp.psd_wrap(Q)), x²/y as "
    "cp.quad_over_lin(x, y), −x log x as cp.entr(x), and an elementwise product as cp.multiply."
)


def check_dual(primal: Callable[..., Built], dual: Callable[..., Built]) -> Verdict:
    """Check a dual that you derived by hand.

    Both builders are solved on small seeded data sets, at several values of their options, and
    their optima are compared. A verdict of wrong comes with a counterexample. A verdict of right
    is strong evidence, and not a proof.

    Parameters
    ----------
    primal : callable
        A builder `primal(X, y, **options)` that returns a Primal, a Dual or a `cvxpy.Problem`. It
        is tried on the targets that it is written for: labels ±1, real numbers, or three classes.
    dual : callable
        A builder of its dual, with the same options. It may minimise the negative of the dual
        objective, as many textbooks do.

    Returns
    -------
    Verdict
        Right, wrong, or undecided if the dual could not be checked. Print it for the reason.

    Raises
    ------
    ValueError
        If the primal is not convex or has no optimum, or a builder fails on all data.

    Examples
    --------
    This dual of the soft margin lacks the constraint Σ αᵢyᵢ = 0.

    >>> import cvxpy as cp
    >>> from cvxsvm import check_dual, problems
    >>> def mine(X, y, C=1.0):
    ...     a = cp.Variable(len(y))
    ...     objective = cp.sum(a) - cp.sum_squares(X.T @ cp.multiply(y, a)) / 2
    ...     return cp.Problem(cp.Maximize(objective), [a >= 0, a <= C])
    >>> verdict = check_dual(problems.soft_margin, mine)
    >>> verdict.right, verdict.decided
    (False, True)
    >>> print(str(verdict).splitlines()[2])
    The constraint Σ αᵢyᵢ = 0 is missing, or too loose. It comes from ∂L/∂β₀ = 0.
    """
    for role, build in ("primal", primal), ("dual", dual):
        if not callable(build):
            raise ValueError(
                f"{role} must be a builder, a function of X and y, not {type(build).__name__}. "
                "Pass the function without calling it."
            )
    ours = describe(primal)
    defaults = options.primal_arguments(ours, options.default_setting(ours))
    targets = targets_of(lambda X, y: ours.trial(X, y, defaults))

    matching = options.match_by_name(ours, describe(dual))
    if not (matching.only_in_primal and matching.only_in_dual):
        return _verdict(matching, targets)
    # An option may only have another name. But it may also have another meaning, such as 1/λ,
    # so under a guessed pairing only agreement counts.
    for guess in options.guesses(matching):
        if verdict := _verdict(guess, targets):
            return verdict
    return _cannot_tell(
        f"the options differ. {' '.join(_unmatched(matching))}",
        "Give the dual the primal's options, with the same names and meanings.",
    )


def _verdict(matching: Matching, targets: Targets) -> Verdict:
    if lacking := [name for name in matching.only_in_dual if name in matching.dual.required]:
        return _cannot_tell(
            f"the dual needs {', '.join(lacking)}, which the primal does not take.",
            "Give both builders the same options.",
        )
    evidence = gather(matching, targets)
    if evidence.counterexamples:
        return _wrong(evidence, matching)
    if evidence.rejected:
        return _of_a_rejected_dual(evidence.rejected[:3])
    if evidence.dual_errors:
        return _of_a_failing_dual(evidence, matching)
    if not evidence.is_enough:
        return _of_too_few_trials(evidence, matching.primal)
    return _right(evidence, matching)


def _right(evidence: Evidence, matching: Matching) -> Verdict:
    trials = evidence.trials
    data_sets = len({trial.X.tobytes() for trial in trials})
    names = ", ".join(matching.primal.numeric_options)
    varied = f", at several values of {names}" if names else ""
    lines = [
        f"Right: the optima agree in {len(trials)} trials on {data_sets} data sets "
        f"with {evidence.targets.description}{varied}."
    ]
    if trials[0].negated:
        lines.append("It is written with the opposite sign: its optimum is minus the primal's.")
    for ours, theirs in matching.names.items():
        if ours != theirs:
            lines.append(f"The dual's {theirs} was taken to be the primal's {ours}.")
    return Verdict(True, "\n".join(lines))


def _wrong(evidence: Evidence, matching: Matching) -> Verdict:
    trial = evidence.counterexamples[0]
    lines = [what_failed(trial), *hints(trial, matching.primal)]
    defaults = options.default_setting(matching.primal)
    at_defaults = [each.agrees for each in evidence.trials if each.setting == defaults]
    if at_defaults and all(at_defaults):
        lines.append(f"It agrees at {_assignments(defaults)}, so check where the options enter.")
    if evidence.targets is REAL and _agrees_on_labels(matching):
        lines.append("It agrees on labels ±1, where yᵢ² = 1, but this primal takes any real y.")
    lines += _unmatched(matching)
    lines += ["Counterexample:", f"    X = {(trial.X.round(12) + 0).tolist()}"]
    lines.append(f"    y = [{', '.join(f'{target:g}' for target in trial.y)}]")
    if trial.setting:
        lines.append(f"    {_assignments(trial.setting)}")
    primal_optimum, dual_optimum = _shown(trial.primal_optimum), _shown(trial.dual_optimum)
    lines.append(f"    primal optimum {primal_optimum}, dual optimum {dual_optimum}")
    return Verdict(False, "\n".join(lines))


def _agrees_on_labels(matching: Matching) -> bool:
    on_labels = gather(matching, TWO_CLASSES)
    return on_labels.is_enough and not on_labels.counterexamples


def _of_a_rejected_dual(duals: Sequence[cp.Problem]) -> Verdict:
    for number, constraint in enumerate(duals[0].constraints, 1):
        if not constraint.is_dcp():
            return _cannot_tell(
                f"CVXPY's rules (DCP) reject the dual's constraint number {number}.",
                _HOW_TO_WRITE_DCP,
            )
    if any(violates_jensen(dual) for dual in duals):
        verb, shape = ("minimises", "convex") if minimises(duals[0]) else ("maximises", "concave")
        return Verdict(
            False,
            f"Wrong: a dual is always a convex problem, and this one {verb} a function that is "
            f"not {shape}.\nCheck the sign of each nonlinear term.",
        )
    return _cannot_tell("CVXPY's rules (DCP) reject the dual's objective.", _HOW_TO_WRITE_DCP)


def _of_a_failing_dual(evidence: Evidence, matching: Matching) -> Verdict:
    error = evidence.dual_errors[0]
    if _raised_by_cvxpy(error.__cause__):
        return _cannot_tell(f"CVXPY rejects an expression: {error}", _HOW_TO_WRITE_DCP)
    if not evidence.trials and not gather(matching, TWO_CLASSES).trials:
        raise error  # it fails on all data, and not only on these targets
    return _cannot_tell(
        str(error),
        f"The primal takes {evidence.targets.description}, so the dual has to take the same data.",
    )


def _of_too_few_trials(evidence: Evidence, primal: BuilderDescription) -> Verdict:
    if evidence.uncertified:
        return _cannot_tell(
            "the dual's optimum could be certified on too few data sets.",
            "Check that its variables are continuous, and its numbers finite and of ordinary size.",
        )
    if evidence.primal_errors:
        raise evidence.primal_errors[0]
    raise ValueError(
        f"{primal.name} has an optimum on too few trial data sets to tell. "
        "Check that it is feasible and bounded."
    )


def _cannot_tell(cause: str, remedy: str) -> Verdict:
    return Verdict(False, f"Cannot tell: {cause}\n{remedy}", decided=False)


def _raised_by_cvxpy(error: BaseException | None) -> bool:
    frames = traceback.walk_tb(error.__traceback__) if error else ()
    return any(frame.f_globals.get("__name__", "").startswith("cvxpy.") for frame, _ in frames)


def _unmatched(matching: Matching) -> list[str]:
    sentences = []
    if matching.only_in_primal:
        names = ", ".join(matching.only_in_primal)
        sentences.append(f"The primal takes {names}, and the dual does not.")
    if matching.only_in_dual:
        names = ", ".join(matching.only_in_dual)
        sentences.append(f"The dual takes {names}, and the primal does not.")
    return sentences


def _assignments(setting: Mapping[str, float]) -> str:
    return "; ".join(f"{name} = {value:g}" for name, value in setting.items())


def _shown(optimum: float) -> str:
    return f"{round(optimum, 7) + 0:.6g}".replace("inf", "∞")
