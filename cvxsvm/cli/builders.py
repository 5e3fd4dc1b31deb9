"""A formulation as the command line names it: a built-in's name, or FILE.py:FUNCTION."""

import runpy

from .._base import BUILDERS, Builder


def builder_called(name: str) -> tuple[str, Builder]:
    """The builder, and a short name for it."""
    path, _, function = name.rpartition(":")
    if not path:
        if (key := name.lower().replace("-", "_")) not in BUILDERS:
            raise ValueError(
                f"There is no formulation '{name}'. Choose one of: {', '.join(BUILDERS)}; "
                "or name your own as FILE.py:FUNCTION."
            )
        return key, BUILDERS[key]
    try:
        build = runpy.run_path(path).get(function)
    except Exception as error:  # it is the user's code, and can raise anything
        raise ValueError(
            f"{path} gave no function {function} ({error!r}). Name one as FILE.py:FUNCTION."
        ) from error
    if not callable(build):
        raise ValueError(f"{path} has no function {function}. Name one as FILE.py:FUNCTION.")
    return function, build
