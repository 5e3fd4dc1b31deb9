"""`cvxsvm bench`: run a solver benchmark, compare two runs, or export the problems."""

import dataclasses
import functools
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from .. import benchmark
from .._base import Builder, Matrix, Vector
from .._files import atomically, csv_line
from .._phrases import counted, listed
from ..benchmark import export as exporting
from ..benchmark import plan, report, store
from ..benchmark.traits import tasks_of
from ..builders import find_builder
from ..named_kernels import parameters_of
from . import inputs, options, terminal
from .bench_summary import print_comparison, print_results
from .terminal import say


def command(
    data: Annotated[Path | None, Argument(help="Your data, in place of the built-in.")] = None,
    *,
    out: Annotated[Path, Option(metavar="DIR", help="For the results. Reuse it to resume.")],
    quick: Annotated[bool, Option("--quick", help="Small problems, in about a minute.")] = False,
    solver: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="A CVXPY solver; repeat for more. OSQP:rho=0.1 sets an option, OSQP:rho=0.1,1,10 "
            "sweeps it, and COPT:FeasTol names a tolerance. [default: SCS, OSQP, ECOS, CLARABEL]",
        ),
    ] = None,
    formulation: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="A name from `cvxsvm show`, or your own as FILE.py:FUNCTION; repeat for more.",
        ),
    ] = None,
    task: options.TaskName = None,
    epsilon: options.Epsilon = None,
    nu: options.Nu = None,
    only: Annotated[
        list[str] | None,
        Option(metavar="PATTERN", help="Only problems so named, as in 'gaussian-100x20-*'."),
    ] = None,
    instances: Annotated[
        int, Option(metavar="N", min=1, help="Random problems of each size, drawn from --seed.")
    ] = 1,
    tol: Annotated[
        list[float] | None,
        Option(
            metavar="NUMBER",
            parser=options.number,
            help="An accuracy; repeat for more. [default: 1e-3, 1e-6, 1e-9]",
        ),
    ] = None,
    repeats: Annotated[int, Option(metavar="N", min=1, help="Timed solves for each row.")] = 3,
    time_limit: Annotated[
        float | None,
        Option(
            metavar="SECONDS",
            parser=options.number,
            help="For each solve. [default: 5; 0.5 with --quick; 300 with --export]",
        ),
    ] = None,
    threads: Annotated[int, Option(metavar="N", min=1, help="Threads for the solver.")] = 1,
    against: Annotated[
        Path | None, Option(metavar="DIR", help="Compare with the earlier run in this folder.")
    ] = None,
    export: Annotated[
        bool, Option("--export", help="Write the LPs and QPs as MPS files, and time nothing.")
    ] = False,
    json: options.Json = False,
    svm: options.KernelOptions,
    file: options.TwoClassOptions,
) -> None:
    """Benchmark solvers at equal certified accuracy.

    The full run takes about half an hour for each instance. Without DATA, --seed draws the
    built-in problems. -C and the kernel's options apply to DATA. With only --against and the --out
    of a finished run, the two are compared and nothing is run.
    """
    kernel_name, shape = svm.kernel or "rbf", svm.given()
    C = shape.pop("C", 1.0)
    _check_data_options(data, svm, file, instances)
    options.refuse_unused(
        shape, parameters_of(kernel_name), f"a benchmark with the {kernel_name} kernel"
    )
    timing = {"solver": solver, "tol": tol, "repeats": repeats != 3, "threads": threads != 1}
    if export:
        given = {flag: value for flag, value in (timing | {"against": against}).items() if value}
        options.refuse_unused(given, set(), "--export, which times nothing")
    if against is not None:
        benchmark.load(against)  # so that a wrong folder does not cost a whole run

    held = options.those_given(epsilon=epsilon, nu=nu)
    names = formulation or list(plan.FORMULATIONS_BY_TASK[task] if task else ())
    builders = _builders(names, held)
    read_for: str = task or "classification"
    if formulation and builders and (data or task):
        read_for = _shared_task(builders, task)
    own_data: dict[str, tuple[Matrix, Vector]] | None = None
    kernel, seed = None, file.seed
    words = [word for name in names for word in ("--formulation", name)]  # to repeat a row
    words += [word for name, value in held.items() for word in (f"--{name}", str(value))]
    if data is not None:
        read = inputs.training_set(data, file, read_for)
        say(read.description, aside=json)
        inputs.hint_at_scaling(read.X, file.scale, kernel_name)
        own_data, kernel, seed = {data.name: (read.X, read.y)}, read.kernel(kernel_name, **shape), 0
        words = [str(data), *_flags(svm), *_flags(file), *words]
    which: dict[str, Any] = {"C": C, "kernel": kernel, "quick": quick, "only": only or ()}
    which |= {"seed": seed, "instances": instances}
    if export:
        _export(out, plan.planned(builders, own_data, **which), time_limit, json)
        return

    asks_for_a_run = any([data, quick, names, only, time_limit, seed, instances > 1])
    only_compares = against and not asks_for_a_run and not any(timing.values())
    must_run = not (only_compares and store.holds_a_finished_run(out))
    if must_run:
        benchmark.run(
            out,
            builders,
            data=own_data,
            solvers=solver or plan.SOLVERS,
            tols=tol or plan.TOLS,
            repeats=repeats,
            time_limit=time_limit,
            threads=threads,
            _words=words,
            **which,
        )
    rows = benchmark.load(out)
    if must_run and not json:
        print_results(rows, out)
    compared = _compare(against, out, json, redraw=not must_run) if against else {}
    if json:
        terminal.print_json({"out": str(out), "rows": rows.to_dict("records")} | compared)


def _check_data_options(
    data: Path | None, svm: options.KernelOptions, file: options.TwoClassOptions, instances: int
) -> None:
    if data is not None:
        if instances > 1:
            raise ValueError("--instances draws built-in problems. Leave it out, or DATA.")
        if file.seed and not file.sample:
            terminal.warn(
                "With DATA, --seed only chooses the rows of --sample, which is not given."
            )
    elif svm.given() or svm.kernel:
        raise ValueError("-C and the kernel's options apply to DATA. Give a file, or omit them.")
    elif flag := next(_flags(dataclasses.replace(file, seed=0)), None):
        # Released commands accept this, so it cannot be an error.
        terminal.warn(f"{flag} has no effect, since it describes DATA and none is given.")


def _builders(names: list[str], held: dict[str, float]) -> dict[str, Builder] | None:
    """Find the builders, and give the `held` options to each that takes them.

    They go by their short names, but in full where two files each have a function of one name.
    """
    found = {name: find_builder(name) for name in names}
    accepted = {option for builder in found.values() for option in builder.accepted_options()}
    options.refuse_unused(held, accepted, "these formulations (see --formulation and --task)")
    short_names = [builder.name for builder in found.values()]
    builders = {}
    for name, builder in found.items():
        is_ambiguous = ":" in name and short_names.count(builder.name) > 1
        own = {option: held[option] for option in held.keys() & builder.accepted_options()}
        build = functools.partial(builder.build, **own) if own else builder.build
        builders[name if is_ambiguous else builder.name] = build
    return builders or None


def _shared_task(builders: dict[str, Builder], task: str | None) -> str:
    """Return the task that DATA is read for, which --task and all formulations must agree on."""
    stated = {name: own for name, own in tasks_of(builders).items() if own}
    agreed = task or next(iter(stated.values()), "classification")
    if others := [name for name in stated if stated[name] != agreed]:
        raise ValueError(
            f"{others[0]} is a formulation for {stated[others[0]]}, not {agreed}. "
            "Benchmark one task at a time."
        )
    return agreed


def _flags(group: options.KernelOptions | options.TwoClassOptions) -> Iterator[str]:
    """Yield the words that would set these options again."""
    for field in dataclasses.fields(group):
        value = getattr(group, field.name)
        flag = "-C" if field.name == "C" else "--" + field.name.replace("_", "-")
        if value == field.default or value == []:
            continue
        if isinstance(value, bool):
            yield flag if value else flag.replace("--", "--no-")
        elif isinstance(value, tuple):
            yield from (flag, *value)
        else:
            for each in value if isinstance(value, list) else [value]:
                yield from (flag, str(each))


def _export(out: Path, asked: plan.Plan, time_limit: float | None, json: bool) -> None:
    rows, left_out = exporting.write(out, asked, time_limit)
    for reason in dict.fromkeys(left_out.values()):
        names = [name for name in left_out if left_out[name] == reason]
        say(f"Left out {listed(names, 2)}. {reason}", aside=True)
    if not rows:
        raise ValueError("No problem could be exported. The lines above say why.")
    if late := [row["file"] for row in rows if row["status"] == "timed_out"]:
        terminal.warn(f"{listed(late)} has no optimum, since --time-limit ran out. Raise it.")
    if failed := [row["file"] for row in rows if "optimum" not in row and row["file"] not in late]:
        terminal.warn(f"No optimum was certified for {listed(failed)}: see its status.")
    if json:
        terminal.print_json({"out": str(out), "problems": rows, "left_out": left_out})
    else:
        say(f"Wrote {counted(len(rows), 'problem')}, listed in {out / 'problems' / 'index.csv'}.")


def _compare(old: Path, new: Path, json: bool, redraw: bool) -> dict[str, object]:
    rows, path = benchmark.compare(old, new), new / "comparison.csv"
    differences, left_out = rows.attrs["differences"], rows.attrs["left_out"]
    if rows.empty:
        cause = " ".join(left_out[:1])
        if "data" in differences:
            cause = f"The data differ: {listed(differences['data'])}."
        raise ValueError(
            f"{old} and {new} share no problem, solver and accuracy. {cause} "
            "Give the two runs the same options."
        )
    with store.locked(new):
        with atomically(path) as temporary:
            lines = [rows.columns, *rows.astype(object).where(rows.notna(), None).to_numpy()]
            temporary.write_text("".join(map(csv_line, lines)), "utf-8")
        report.write(new, rows, redraw=redraw)
    if not json:
        print_comparison(rows, old, new)
        say(f"The comparison is in {new / 'report.md'}, and each of its rows is in {path}.")
    return {"comparison": rows.to_dict("records"), "differences": differences, "left_out": left_out}
