"""In a checkout, serve the top-level problems/ folder as cvxsvm.problems.

A wheel holds the folder itself at that place and leaves this file out.
"""

import importlib.util
import sys
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from problems import *  # noqa: F403
else:
    _source = Path(__file__).resolve().parent.parent / "problems" / "__init__.py"
    _spec = importlib.util.spec_from_file_location(__name__, _source)
    sys.modules[__name__] = importlib.util.module_from_spec(_spec)
    _spec.loader.exec_module(sys.modules[__name__])
