"""Solver configurations: a solver with its options, written as in "OSQP:rho=0.1"."""

import contextlib
import itertools
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TypeAlias

from .._phrases import printable
from ..solving import solvers
from ..solving.solvers import Solver

OptionValue: TypeAlias = bool | int | float | str
# A solver object has no name to put a colon after, so it is paired with what would follow one.
SolverEntry: TypeAlias = Solver | tuple[Solver, str]

# Lift the limits on iterations, so that only the time limit stops a solve.
_NO_ITERATION_LIMIT = {"SCS": {"max_iters": 10**8}, "OSQP": {"max_iter": 10**8}}
_RESERVED_OPTIONS = "warm_start", "verbose"  # CVXPY's arguments, which the benchmark sets itself


@dataclass(frozen=True, eq=False)
class SolverConfiguration:
    """A solver and the options that the user gave it. Its rows go under its `label`."""

    label: str
    solver: Solver
    tolerances: tuple[str, ...]  # beyond those that we know of
    settings: dict[str, str]  # as they were typed

    @property
    def name(self) -> str:
        return _name(self.solver)

    @property
    def spelling(self) -> str:
        """What to give `--solver` for this configuration alone."""
        return label_of(self.name, self.settings, self.tolerances)

    @property
    def is_installed(self) -> bool:
        return not isinstance(self.solver, str) or self.solver in solvers.installed()

    def options(self, tolerance: float, time_limit: float) -> dict[str, OptionValue]:
        """All that the solver is given. The user's settings come last, and so prevail."""
        limit = time_limit if solvers.settings_of(self.solver).time_limit else None
        return (
            solvers.options_for(self.solver, tolerance, limit)
            | dict.fromkeys(self.tolerances, tolerance)
            | _NO_ITERATION_LIMIT.get(solvers.family(self.solver), {})
            | {option: value_of(text) for option, text in self.settings.items()}
        )


def configurations_of(entries: Iterable[SolverEntry]) -> list[SolverConfiguration]:
    """The configurations, with each sweep spelled out and each repetition dropped."""
    found: dict[str, SolverConfiguration] = {}
    for new in itertools.chain.from_iterable(map(_configurations, entries)):
        if found.setdefault(new.spelling, new).solver != new.solver:
            raise ValueError(f"Two solvers are called {new.name}. Give each a name of its own.")
    uses = Counter(each.label for each in found.values())
    return [c if uses[c.label] == 1 else replace(c, label=c.spelling) for c in found.values()]


def label_of(name: str, settings: dict[str, str], tolerances: Iterable[str] = ()) -> str:
    items = [*tolerances, *map("=".join, settings.items())]
    return printable(f"{name}:{','.join(items)}" if items else name)


def parts_of_label(label: str) -> tuple[str, dict[str, str]]:
    """The solver's name and the settings in a label."""
    name, _, items = label.partition(":")
    pairs = (item.partition("=") for item in items.split(","))
    return name, {option: text for option, equals, text in pairs if equals}


def value_of(text: str) -> OptionValue:
    """Read an option's value: a number, a fraction, true, false, or else a word."""
    for number in int, float, lambda fraction: float(Fraction(fraction)):
        with contextlib.suppress(ValueError, ZeroDivisionError):
            return number(text)
    return {"true": True, "false": False}.get(text.lower(), text)


def _configurations(entry: SolverEntry) -> Iterator[SolverConfiguration]:
    solver, items = entry if isinstance(entry, tuple) else (entry, "")
    if not isinstance(items, str) or not (isinstance(solver, str) or hasattr(solver, "name")):
        raise ValueError(
            f"{entry!r} is not a solver. Give a name such as 'OSQP:rho=0.1', a CVXPY solver "
            "object, or a pair such as (solver, 'rho=0.1')."
        )
    if isinstance(solver, str):
        name, _, own = solver.partition(":")
        solver, items = name.strip().upper(), f"{own},{items}"
    tolerances, values = _parsed(_name(solver), items)
    for chosen in itertools.product(*values.values()):
        settings = dict(zip(values, chosen, strict=True))
        yield SolverConfiguration(label_of(_name(solver), settings), solver, tolerances, settings)


def _parsed(name: str, items: str) -> tuple[tuple[str, ...], dict[str, list[str]]]:
    """In "eps_abs,rho=0.1,1,10", eps_abs names a tolerance, and 1 and 10 are values of rho."""
    tolerances: list[str] = []
    values: dict[str, list[str]] = {}
    latest: list[str] = []
    for item in filter(None, map(str.strip, items.split(","))):
        option, equals, text = map(str.strip, item.partition("="))
        if option in _RESERVED_OPTIONS:
            raise ValueError(f"{name}: the benchmark sets {option} itself. Leave it out.")
        # A lone word continues a list of words, but ends a list of numbers.
        continues_list = latest and (_is_word(latest[0]) or not _is_word(item))
        if equals and option and text and option not in values:
            values[option] = latest = [text]
        elif not equals and continues_list:
            latest.append(item)
        elif not equals and _is_word(item):
            tolerances.append(item)
        else:
            raise ValueError(
                f"{name}: '{printable(item)}' cannot be read. Give each option once, as in "
                "OSQP:rho=0.1,alpha=1.5, or as in OSQP:rho=0.1,1,10 for several values."
            )
    return tuple(tolerances), values


def _is_word(text: str) -> bool:
    return isinstance(value_of(text), str)


def _name(solver: Solver) -> str:
    return solver if isinstance(solver, str) else str(solver.name())
