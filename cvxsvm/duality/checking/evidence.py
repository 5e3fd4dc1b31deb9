"""Make all the trials on one kind of target, and keep account of those that could not be made."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import cvxpy as cp
import numpy as np

from ..._base import Dense
from ...builders import BuilderDescription
from . import options
from .non_dcp import in_dcp_form
from .options import Matching
from .targets import Targets
from .trial import SolvedPair, optimum, problem_of

_FEWEST_TRIALS = 3  # with a finite optimum, for a verdict of right
_MOST_ROWS_REWRITTEN = 9  # interpolating a double sum takes time in proportion to N⁴


@dataclass
class Evidence:
    """The trials on one kind of target, and why others could not be made."""

    targets: Targets
    trials: list[SolvedPair] = field(default_factory=list)
    primal_errors: list[ValueError] = field(default_factory=list)
    dual_errors: list[ValueError] = field(default_factory=list)
    rejected: list[cp.Problem] = field(default_factory=list)  # duals that break CVXPY's rules
    uncertified: int = 0  # duals whose optimum is in doubt

    @property
    def counterexamples(self) -> list[SolvedPair]:
        return [trial for trial in self.trials if not trial.agrees]

    @property
    def is_enough(self) -> bool:
        return sum(math.isfinite(trial.primal_optimum) for trial in self.trials) >= _FEWEST_TRIALS


def gather(matching: Matching, targets: Targets) -> Evidence:
    """Make a trial on each data set, at each setting of the options.

    After one counterexample, all that is left to learn is whether the defaults have one too.
    """
    evidence, rng = Evidence(targets), np.random.default_rng(1)
    defaults = options.default_setting(matching.primal)
    for X, y in targets.data_sets():
        for setting in options.settings(matching.primal, rng):
            if any(setting != defaults or t.setting == defaults for t in evidence.counterexamples):
                continue
            _try_once(matching, X, y, setting, evidence)
    return evidence


def _try_once(
    matching: Matching, X: Dense, y: np.ndarray, setting: dict[str, float], evidence: Evidence
) -> None:
    """Build and solve both problems, and add what happened to the evidence."""
    try:
        primal = _convex_primal(matching.primal, X, y, setting)
    except ValueError as error:  # an option such as ν may be out of range for these rows
        evidence.primal_errors.append(error)
        return
    primal_optimum = optimum(primal)
    if primal_optimum is None:
        return
    try:
        dual = problem_of(matching.dual.trial(X, y, matching.dual_arguments(setting)))
    except ValueError as error:
        if math.isfinite(primal_optimum):  # otherwise it may be right to refuse
            evidence.dual_errors.append(error)
        return
    if not dual.is_dcp():
        if len(X) > _MOST_ROWS_REWRITTEN:
            return
        if (accepted := in_dcp_form(dual)) is None:
            evidence.rejected.append(dual)
            return
        dual = accepted
    dual_optimum = optimum(dual)
    if dual_optimum is None:
        evidence.uncertified += 1
    else:
        evidence.trials.append(
            SolvedPair(primal, dual, X, y, setting, primal_optimum, dual_optimum)
        )


def _convex_primal(
    primal: BuilderDescription, X: Dense, y: np.ndarray, setting: Mapping[str, float]
) -> cp.Problem:
    problem = problem_of(primal.trial(X, y, options.primal_arguments(primal, setting)))
    convex = problem if problem.is_dcp() else in_dcp_form(problem)
    if convex is None or problem.is_mixed_integer():
        raise ValueError(f"{primal.name} is not convex by CVXPY's rules, so no dual can match it.")
    return convex
