"""The problems of a benchmark: sets of data, crossed with the formulations that they suit."""

import fnmatch
import inspect
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from numpy.typing import ArrayLike

from .._base import BUILDERS, Builder, Formulation, KernelFunction, Points, checks
from .._phrases import listed, printable
from .._worker import Worker
from . import families, survey
from .families import Data
from .survey import Traits

Formulations: TypeAlias = Mapping[str, Builder] | Iterable[Builder]
OwnData: TypeAlias = Mapping[str, tuple[Points, ArrayLike]]

SOLVERS = "SCS", "OSQP", "ECOS", "CLARABEL"
TOLS = 1e-3, 1e-6, 1e-9
FORMULATIONS = (
    *("soft_margin", "hinge", "dual", "hard_margin"),
    *("kernel_dual", "least_squares", "huberized", "logistic"),
)
SWEEPS = "rebuilt", "parameter", "warm"

_MAX_ROWS = {"kernel": 1_000, "integer": 100}  # beyond these, no solver ends within the limit
_LONGEST_NAME = 60  # of a data set or a formulation, within the name of a file


@dataclass(frozen=True, eq=False)
class Case:
    data: Data
    formulation: str
    builder: Builder
    traits: Traits
    mode: str = "cold"  # or one of SWEEPS

    @property
    def takes_C(self) -> bool:
        return bool(survey.open_arguments(self.builder) & {"C", "lam"})

    @property
    def C(self) -> float:
        """The C that it is solved at: the plan's, unless the builder holds one of its own."""
        return self.data.C if self.takes_C else self.traits.C or self.data.C

    @property
    def key(self) -> dict[str, str | float]:
        (size, features), family = self.data.X.shape, self.data.family
        names = {"formulation": self.formulation, "mode": self.mode}
        return {"family": family, "size": size, "features": features, "C": self.C, **names}

    @property
    def name(self) -> str:
        """As in gaussian-100x20-C1-hinge: for `only`, and for the name of a file."""
        parts = [_plain(self.data.family), "{}x{}".format(*self.data.X.shape), f"C{self.C:g}"]
        return "-".join([*parts, _plain(self.formulation), self.mode]).removesuffix("-cold")

    def build(self, **changes: object) -> Formulation:
        return survey.configured(self.builder, self.data)(self.data.X, self.data.y, **changes)


@dataclass(frozen=True)
class Plan:
    builders: dict[str, Builder]
    own: list[Data]  # the user's data, in place of the families
    quick: bool
    with_paper: bool  # the OSQP paper's family comes with its own formulation
    only: Sequence[str]

    def cases(self, worker: Worker, seconds: float) -> list[Case]:
        """The builders are tried in the worker, for at most `seconds` each."""
        cases = list(self._on_own(worker, seconds) if self.own else self._seeded(worker, seconds))
        for pattern in self.only:
            if not any(fnmatch.fnmatchcase(case.name, pattern) for case in cases):
                raise ValueError(
                    f"No problem of the plan is called {printable(pattern)}. Use a name or a "
                    f"pattern with *. The names are like {listed([c.name for c in cases], 2)}."
                )
        patterns = self.only or ["*"]
        return [case for case in cases if any(fnmatch.fnmatchcase(case.name, p) for p in patterns)]

    def _on_own(self, worker: Worker, seconds: float) -> Iterator[Case]:
        cold = [
            Case(data, name, build, survey.surveyed(build, data, worker, seconds))
            for data in self.own
            for name, build in self.builders.items()
        ]
        yield from cold
        yield from self._sweeps(cold[: len(self.builders)])

    def _seeded(self, worker: Worker, seconds: float) -> Iterator[Case]:
        swept = Data("gaussian", *families.gaussian(60 if self.quick else 500, 20))
        models = [
            Case(swept, name, build, survey.surveyed(build, None, worker, seconds))
            for name, build in self.builders.items()
        ]
        for data in families.families(self.quick):
            yield from filter(_suits, (replace(case, data=data) for case in models))
        if self.with_paper:
            traits = survey.surveyed(families.no_intercept, None, worker, seconds)
            for data in families.osqp_paper(self.quick):
                yield Case(data, "no_intercept", families.no_intercept, traits)
        yield from self._sweeps(models)

    def _sweeps(self, cases: list[Case]) -> Iterator[Case]:
        for case in cases:
            can_be_swept = case.traits.kind == "svm" and case.traits.takes_parameter
            if can_be_swept and (case.traits.is_primal or not self.quick):
                yield from (replace(case, mode=mode) for mode in SWEEPS)


def planned(
    formulations: Formulations | None,
    data: OwnData | None,
    C: float,
    kernel: KernelFunction | None,
    quick: bool,
    only: Sequence[str],
) -> Plan:
    """Check the arguments that say which problems to take."""
    checks.check_positive("C", C)
    if data is None and (C != 1 or kernel is not None):
        raise ValueError("C and kernel apply to your own data. Pass data, or leave them out.")
    own = [
        Data(printable(name), *checks.checked(X, y), float(C), kernel)
        for name, (X, y) in (data or {}).items()
    ]
    patterns = [only] if isinstance(only, str) else only
    return Plan(_named(formulations), own, quick, formulations is None, patterns)


def _named(formulations: Formulations | None) -> dict[str, Builder]:
    if formulations is None:
        return {name: BUILDERS[name] for name in FORMULATIONS}
    if isinstance(formulations, Mapping):
        pairs = list(formulations.items())
    else:
        pairs = [(getattr(getattr(b, "func", b), "__name__", ""), b) for b in formulations]
    named = {printable(name): build for name, build in pairs}
    if not 0 < len(named) == len(pairs) or not all(map(callable, named.values())):
        raise ValueError("formulations must be builders with distinct names. Name them in a dict.")
    for name, build in named.items():
        try:
            inspect.signature(build).bind("X", "y", **dict.fromkeys(survey.open_arguments(build)))
        except TypeError as error:
            raise ValueError(
                f"{name} cannot be called with X, y and only C, lam or kernel ({error}). "
                "Wrap it in a function of your own, or in functools.partial."
            ) from None
    return named


def _suits(case: Case) -> bool:
    kind, N = case.traits.kind, len(case.data.y)
    can_be_priced = case.takes_C or case.data.C == 1
    return kind in case.data.kinds and can_be_priced and _MAX_ROWS.get(kind, N) >= N


def _plain(text: str) -> str:
    """ASCII that is safe in a shell and as a file's name. Texts that differ stay different."""
    plain = re.sub(r"[^\w.+]+|^\.", "-", text, flags=re.ASCII)[:_LONGEST_NAME].strip("-")
    if plain.replace("-", " ") == text:
        return plain
    return f"{plain}-{zlib.crc32(text.encode()):08x}".lstrip("-")
