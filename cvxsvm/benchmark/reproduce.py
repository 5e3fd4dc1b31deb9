"""The one command that runs a row again."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .contestants import Contestant
from .plan import Case, Plan


@dataclass(frozen=True)
class Origin:
    """How a run was asked for. `words` are the command line's for its data and formulations."""

    out: Path
    plan: Plan
    settings: dict[str, float]
    words: Sequence[str] | None

    def command(self, case: Case, contestant: Contestant, tol: float) -> str:
        """For a shell, unless the run was given objects that only Python holds."""
        again, settings = str(self.out / "again"), dict(self.settings)
        quick = settings.pop("quick")
        by_name = isinstance(contestant.solver, str)
        if self.words is not None or (self.plan.with_paper and not self.plan.own and by_name):
            flags = {"only": case.name, "solver": contestant.spelling, "tol": tol} | settings
            words = ["cvxsvm", "bench", *(self.words or ()), *["--quick"] * bool(quick)]
            for flag, value in (flags | {"out": again}).items():
                words += "--" + flag.replace("_", "-"), str(value)
            return shlex.join(words)

        arguments = [repr(again), *["formulations"] * (not self.plan.with_paper)]
        if self.plan.own:
            kernel = ["kernel=kernel"] * (case.data.kernel is not None)
            arguments += "data=data", f"C={case.data.C}", *kernel
        items = contestant.spelling.partition(":")[2]
        solver = repr(contestant.spelling) if by_name else f"(solver, {items!r})"
        arguments += f"only={[case.name]}", f"solvers=[{solver}]", f"tols={[tol]}"
        arguments += (f"{name}={value}" for name, value in self.settings.items())
        return f"benchmark.run({', '.join(arguments)})"
