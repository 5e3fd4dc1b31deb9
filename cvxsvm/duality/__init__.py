"""A problem's Lagrangian, dual and KKT conditions, worked out from its expressions.

algebra, atoms                          formulas in index notation, and the table of functions
probing, primal, reading, selections    from a builder or CVXPY's trees to such formulas
constants, scalars, origins             from bare numbers back to X, y, C and λ
rewriting, lagrange, eliminating        the mathematics
steps, notation, vectors, styles, page  the text and the LaTeX
code, body, readouts, source            the Python, which also makes the problem that is solved
checking, faults                        check_dual
"""

from .checking import Verdict, check_dual
from .derivation import Derivation, derive

__all__ = ["Derivation", "Verdict", "check_dual", "derive"]
