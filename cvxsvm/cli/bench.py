from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .. import benchmark
from ..benchmark import plan, tables
from ..estimators.named_kernels import named_kernel, parameters_of
from . import inputs, options, terminal
from .builders import builder_called
from .terminal import say


def command(
    data: Annotated[Path | None, Argument(help="Your data, in place of the built-in.")] = None,
    *,
    out: Annotated[Path, Option(metavar="DIR", help="For the results. Reuse it to resume.")],
    quick: Annotated[bool, Option("--quick", help="Small problems, in under a minute.")] = False,
    solver: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="A CVXPY solver; repeat for more. Name a new one's tolerance options after a "
            "colon, as in PIQP:eps_abs,eps_rel. [default: SCS, OSQP, ECOS, CLARABEL]",
        ),
    ] = None,
    formulation: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="A name from `cvxsvm show`, or your own as FILE.py:FUNCTION; repeat for more.",
        ),
    ] = None,
    tol: Annotated[
        list[float] | None,
        Option(metavar="NUMBER", help="An accuracy; repeat for more. [default: 1e-3, 1e-6, 1e-9]"),
    ] = None,
    repeats: Annotated[int, Option(metavar="N", min=1, help="Timed solves for each row.")] = 3,
    time_limit: Annotated[
        float | None,
        Option(metavar="SECONDS", help="For each solve. [default: 5, or 0.5 with --quick]"),
    ] = None,
    threads: Annotated[int, Option(metavar="N", min=1, help="Threads for the solver.")] = 1,
    json: options.Json = False,
    svm: options.KernelOptions,
    file: options.TwoClassOptions,
) -> None:
    """Benchmark solvers at equal certified accuracy.

    The full run takes under 30 minutes. -C and the kernel's options apply to DATA.
    """
    name, shape = svm.kernel or "rbf", svm.given()
    if data is None and (shape or svm.kernel):
        raise ValueError(
            "-C and the kernel's options apply to DATA. Give a file, or leave them out."
        )
    C, sets, kernel = shape.pop("C", 1.0), None, None
    options.refuse_unused(shape, parameters_of(name), f"a benchmark with the {name} kernel")
    builders = dict(map(builder_called, formulation)) if formulation else None
    if data is not None:
        two = inputs.two_classes(data, file)
        say(two.description, aside=json)
        inputs.hint_at_scaling(two.X, file.scale, name)
        sets, kernel = {data.name: (two.X, two.y)}, named_kernel(name, two.X, **shape)
    rows = benchmark.run(
        out,
        builders,
        data=sets,
        C=C,
        kernel=kernel,
        solvers=solver or plan.SOLVERS,
        tols=tol or plan.TOLS,
        repeats=repeats,
        time_limit=time_limit,
        threads=threads,
        quick=quick,
    )
    if json:
        terminal.print_json({"out": str(out), "rows": rows.to_dict("records")})
        return
    for title, table in [
        ("Solved, of the problems that the solver takes", tables.success(rows)),
        ("The solver to use, and its typical time", tables.recommendations(rows)),
    ]:
        say(title)
        terminal.table(list(table.columns), table.to_numpy(), left=len(table.columns))
    say(f"The report is {out / 'report.md'}, and every run is in {out / 'results.csv'}.")
