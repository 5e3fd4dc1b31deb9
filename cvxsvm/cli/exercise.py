"""`cvxsvm exercise`: different variants of an exercise, each with its data and its two sheets."""

import math
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from .._base import Formulation, KernelFunction
from .._files import atomically, csv_line
from .._phrases import counted, shell_command
from .._progress import tracked
from ..exercises import exact, exercise
from ..exercises.handouts import question_handout, solution_handout
from ..exercises.rational.arithmetic import as_typed
from ..exercises.variants import MAX_EXERCISE_POINTS
from ..exercises.worked import WorkedSVM
from ..kernels import Linear, Polynomial
from ..plot.worksheet import question_points, sheet_picture
from ..report import as_latex_document
from . import options, terminal
from .terminal import say

_MAX_VARIANTS = 500
_MAX_REPEATS = 50  # seeds in a row that give no new variant, before there is taken to be none left


def command(
    *,
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write to.")] = Path("exercises"),
    count: Annotated[
        int, Option(metavar="N", min=1, max=_MAX_VARIANTS, help="How many different variants.")
    ] = 1,
    points: Annotated[
        int, Option(metavar="N", min=2, max=MAX_EXERCISE_POINTS, help="The points in each.")
    ] = 5,
    C: Annotated[
        float,
        Option("-C", metavar="NUMBER", parser=options.number, help="inf is the hard margin."),
    ] = math.inf,
    kernel: Annotated[
        Literal["linear", "poly"] | None, Option(help="poly is (gamma x·z + coef0)^degree.")
    ] = None,
    degree: Annotated[int | None, Option(metavar="N", min=1, help="Of poly. [default: 2]")] = None,
    gamma: Annotated[
        float | None, Option(metavar="NUMBER", parser=options.number, help="Of poly. [default: 1]")
    ] = None,
    coef0: Annotated[
        float | None, Option(metavar="NUMBER", parser=options.number, help="Of poly. [default: 1]")
    ] = None,
    seed: Annotated[int, Option(metavar="N", min=0, help="The seed of the first variant.")] = 0,
    json: options.Json = False,
) -> None:
    """Set an exercise, in as many variants as you have students.

    Each variant has whole-number points and one answer, in simple fractions. It gets a data file,
    a question sheet and a solution sheet, for pdflatex. The same options give the same variants in
    every release.
    """
    shape = options.those_given(degree=degree, gamma=gamma, coef0=coef0)
    if kernel != "poly":
        options.refuse_unused(shape, set(), "the linear kernel")
    kernels = {None: None, "linear": Linear(), "poly": Polynomial(**{"degree": 2} | shape)}
    if out.exists() and not out.is_dir():
        raise ValueError(f"{out} is a file. Give a folder's name for --out.")

    variants = dict(islice(_different_variants(points, kernels[kernel], C, seed), count))
    if len(variants) < count:
        raise ValueError(
            f"Only {counted(len(variants), 'different variant')} of this kind turned up. "
            "Ask for fewer, or for more --points."
        )
    names = [f"variant-{number:02}" for number in range(1, count + 1)]
    texts: dict[Path, str] = {}
    for number, (name, record) in enumerate(zip(names, variants.values(), strict=True), 1):
        texts |= {out / file: text for file, text in _texts(record, name, number).items()}
    _refuse_to_replace(texts)

    out.mkdir(parents=True, exist_ok=True)
    for path, text in texts.items():
        with atomically(path) as temporary:
            temporary.write_text(text, "utf-8")
    for name, record in tracked("Drawing", zip(names, variants.values(), strict=True), count):
        with sheet_picture(out / f"{name}-points.pdf") as ax:
            question_points(record.X, record.y.astype(int), ax=ax)

    flags = _flags(kernels[kernel], C)
    if json:
        written = [{"name": name, "seed": each} for name, each in zip(names, variants, strict=True)]
        terminal.print_json({"folder": str(out), "variants": written, "mark_options": flags})
        return
    first = names[0]
    say(f"Wrote {counted(count, 'variant')} to {out}. The points of {first}.csv go with the sheets")
    say(f"{first}-question.tex and {first}-solution.tex. Run pdflatex on them in that folder.")
    say("To mark an answer, add --alpha, --beta, --beta0 or --answers to:")
    say("  " + shell_command("cvxsvm", "mark", str(out / f"{first}.csv"), *flags))


def _different_variants(
    points: int, kernel: KernelFunction | None, C: float, seed: int
) -> Iterator[tuple[int, Formulation]]:
    """Yield each seed from this one on with its exercise, skipping any that repeats another."""
    seen, last_new = set(), seed
    while seed - last_new <= _MAX_REPEATS:
        record = exercise(points=points, kernel=kernel, C=C, seed=seed)
        labelled_points = frozenset(zip(map(tuple, record.X), record.y, strict=True))
        if labelled_points not in seen:
            seen.add(labelled_points)
            last_new = seed
            yield seed, record
        seed += 1


def _texts(record: Formulation, name: str, number: int) -> dict[str, str]:
    """Write one variant's data and sheets, by the names of their files."""
    svm, title, picture = exact(record)._worked, f"Exercise, variant {number}", f"{name}-points"
    assert isinstance(svm, WorkedSVM)
    rows = [[*point, label] for point, label in zip(svm.X, svm.y, strict=True)]
    return {
        f"{name}.csv": "".join(map(csv_line, [["x1", "x2", "y"], *rows])),
        f"{name}-question.tex": as_latex_document(question_handout(svm, title, picture)),
        f"{name}-solution.tex": as_latex_document(solution_handout(svm, title)),
    }


def _refuse_to_replace(texts: dict[Path, str]) -> None:
    """A sheet that is already there may have been edited, or handed out."""
    for path, text in texts.items():
        if path.exists() and path.read_text("utf-8", errors="replace") != text:
            raise ValueError(
                f"{path} holds something else, and writing there would destroy it. "
                "Choose another --out, or delete the old files."
            )


def _flags(kernel: KernelFunction | None, C: float) -> list[str]:
    """Write the options that give `cvxsvm mark` and `cvxsvm solve` the same problem."""
    flags = ["-C", "inf" if math.isinf(C) else str(as_typed(C))]
    if isinstance(kernel, Polynomial):
        flags += ["--kernel", "poly", "--degree", str(kernel.degree)]
        flags += ["--gamma", str(as_typed(kernel.gamma)), "--coef0", str(as_typed(kernel.coef0))]
    return flags
