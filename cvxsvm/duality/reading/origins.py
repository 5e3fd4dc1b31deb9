"""What a builder computes from its arguments, so that a dual's source can compute it too."""

import ast
import contextlib
import inspect
import textwrap
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

# NumPy's methods need __import__, as some import on first use.
_BUILTINS = {f.__name__: f for f in (abs, float, int, len, max, min, range, sum, __import__)}


class Origin(NamedTuple):
    name: str  # the builder's own name for it, if any
    code: str  # in NumPy and the builder's arguments alone
    value: ArrayLike


def origins(build: Callable[..., object], given: Mapping[str, object]) -> list[Origin]:
    """Every part of the builder's text that is an array or a number: the named ones first.

    `given` holds its arguments. Only values that match a constant are used.
    """
    try:
        function = ast.parse(textwrap.dedent(inspect.getsource(build))).body[0]
        outer = inspect.getclosurevars(inspect.unwrap(build))
    except (OSError, TypeError, SyntaxError):  # typed at a prompt, or not a function
        return []
    defaults = {name: p.default for name, p in inspect.signature(build).parameters.items()}
    fixed = {**outer.globals, **outer.nonlocals, **defaults}
    meanings: dict[str, ast.expr] = {
        name: ast.Constant(value)
        for name, value in fixed.items()
        if isinstance(value, int | float | str) and name not in given
    }
    meanings |= {name: ast.Name("np") for name, value in fixed.items() if value is np}
    meanings |= {own: ast.Name(ours) for own, ours in zip(defaults, "Xy", strict=False)}

    class Spelt(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.expr:
            return meanings.get(node.id, node)

    def spelt(node: ast.expr) -> ast.expr:
        copy: ast.expr = Spelt().visit(ast.parse(ast.unparse(node), mode="eval").body)
        return copy

    named: list[tuple[str, ast.expr]] = []
    parts: list[tuple[str, ast.expr]] = []
    for line in ast.walk(function):
        if not isinstance(line, ast.Assign | ast.AugAssign | ast.Return) or line.value is None:
            continue
        kinds = ast.BinOp | ast.Call | ast.Compare | ast.Subscript | ast.UnaryOp | ast.List
        parts += [("", spelt(node)) for node in ast.walk(line.value) if isinstance(node, kinds)]
        if isinstance(line, ast.Assign):
            assigned = dict(_assignments(line.targets[0], spelt(line.value)))
            named += assigned.items()
            # The checks return X and y as they were, and cannot be spelt in NumPy.
            meanings |= {n: v for n, v in assigned.items() if "checked" not in ast.unparse(v)}

    found = []
    for name, node in named + parts:
        with contextlib.suppress(Exception), np.errstate(all="ignore"):  # it needs more than NumPy
            code = ast.unparse(node)
            value = eval(code, {"__builtins__": _BUILTINS, "np": np, **given})
            if np.asarray(value).dtype.kind in "bif":
                found.append(Origin(name, code, value))
            if np.ndim(value) == 2 and 1 in np.shape(value):
                found.append(Origin(name, f"np.ravel({code})", np.ravel(value)))
    return found


def _assignments(target: ast.expr, value: ast.expr) -> Iterator[tuple[str, ast.expr]]:
    if isinstance(target, ast.Name):
        yield target.id, value
    for position, part in enumerate(target.elts if isinstance(target, ast.Tuple) else ()):
        if isinstance(value, ast.Tuple) and position < len(value.elts):
            yield from _assignments(part, value.elts[position])
        else:
            yield from _assignments(part, ast.Subscript(value, ast.Constant(position)))
