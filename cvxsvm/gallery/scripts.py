"""A recipe as a script that runs alone: its own source, and that of whatever of ours it calls."""

import ast
import inspect
import sys
import textwrap
from collections import defaultdict
from functools import cache
from importlib import import_module
from types import ModuleType

from ..plot.style import Keywords
from .recipe import Recipe, Size

_SETTINGS = "\n# ---- The picture"
_EXAMPLE = """For example, from a table with a header, and the label last:
#     table = np.loadtxt("points.csv", delimiter=",", skiprows=1)
#     X, y = table[:, :2], table[:, -1]"""


def script(recipe: Recipe, kind: str, size: Size, style: str | Keywords | None) -> str:
    imports: dict[str, set[str]] = defaultdict(set, pathlib={"Path"}, cvxsvm={"plot"})
    arguments = list(inspect.signature(recipe.function).parameters)
    data = "# This figure is drawn from formulas, and has no data."
    if call := recipe.data:
        copied = _copied(sys.modules[call.func.__module__], call.func.__name__, imports, set())
        options = ", ".join(f"{name}={value!r}" for name, value in call.keywords.items())
        advice = f"YOUR DATA GOES HERE, in place of the next line of code. {recipe.needs}"
        data = "\n\n\n".join(
            [*copied, textwrap.fill(advice, 98, initial_indent="# ", subsequent_indent="# ")]
        )
        data += f"\n# {_EXAMPLE}" if "X" in arguments else ""
        data += f"\n{', '.join(arguments[1:])} = {call.func.__name__}({options})"
    module, name = sys.modules[recipe.function.__module__], recipe.function.__name__
    drawing = "\n\n\n".join(_copied(module, name, imports, set()))
    if isinstance(style, dict):
        shown = "".join(["{\n", *(f"    {k!r}: {v!r},\n" for k, v in style.items()), "}"])
    else:
        shown = repr(style)
    return f'''"""The figure {recipe.name}. Run this file to draw it again, beside the file."""

{_import_lines(imports)}

# ---- The data


{data}


# ---- The drawing. "C0", "C1", ... are the style's colours.


{drawing}

{_SETTINGS}

size = {size}  # in inches
style = {shown}  # one of Matplotlib's styles by name, a style file's path, or a dict

with plot.picture(Path(__file__).with_suffix(".{kind}"), size, style=style) as figure:
    {name}({", ".join(arguments)})
'''


def is_edited(found: str, written: str) -> bool:
    """Whether a script differs from ours in more than the options that it was written with."""
    (body, _, ending), (own_body, _, own_ending) = (
        s.partition(_SETTINGS) for s in (found, written)
    )
    call, own_call = (text.partition(" as figure:")[2] for text in (ending, own_ending))
    return (body, call) != (own_body, own_call)


def _copied(
    module: ModuleType, name: str, imports: dict[str, set[str]], seen: set[str]
) -> list[str]:
    """The source of a name in a module, after all that it needs. Other packages join `imports`."""
    source, statements = _parsed(module)
    for node in statements:
        match node:
            case ast.Import(names) if found := [a for a in names if name == (a.asname or a.name)]:
                imports[""].add(ast.unparse(found[0]))
            case ast.ImportFrom(str(home), names, 0) if name in (alias.name for alias in names):
                imports[home].add(name)
            case ast.ImportFrom(str(home), names, 1) if name in (alias.name for alias in names):
                return _copied(import_module(f".{home}", module.__package__), name, imports, seen)
            case ast.FunctionDef(own) | ast.Assign([ast.Name(own)]) if own == name not in seen:
                seen.add(name)
                needed = [
                    _copied(module, used, imports, seen) for used in _globals_in(node, source)
                ]
                return [*(text for texts in needed for text in texts), _text(node, source)]
    return []


@cache
def _parsed(module: ModuleType) -> tuple[str, list[ast.stmt]]:
    source = inspect.getsource(module)
    return source, ast.parse(source).body


def _text(node: ast.stmt, source: str) -> str:
    """With its comments, and without its decorator."""
    return "\n".join(source.splitlines()[node.lineno - 1 : node.end_lineno])


def _globals_in(node: ast.stmt, source: str) -> list[str]:
    nodes = list(ast.walk(ast.parse(_text(node, source))))
    names = [part for part in nodes if isinstance(part, ast.Name)]
    local = {part.id for part in names if isinstance(part.ctx, ast.Store)}
    local |= {part.arg for part in nodes if isinstance(part, ast.arg)}
    return sorted({part.id for part in names} - local)


def _import_lines(imports: dict[str, set[str]]) -> str:
    lines = [f"import {name}" for name in sorted(imports.pop("", ()))]
    lines += [f"from {home} import {', '.join(sorted(imports[home]))}" for home in sorted(imports)]
    groups: list[list[str]] = [[], [], []]
    for line in lines:
        package = line.split()[1].partition(".")[0]
        groups[0 if package in sys.stdlib_module_names else 1 + (package == "cvxsvm")].append(line)
    return "\n\n".join("\n".join(group) for group in groups if group)
