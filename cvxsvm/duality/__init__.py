"""A problem's Lagrangian, dual and KKT conditions, worked out from its expressions.

reading/ turns a problem into formulas (algebra.py, programs.py), lagrange/ takes their dual with
the table of atoms.py, and printing/ and coding/ write that same dual for people and for CVXPY.
"""

from .checking import Verdict, check_dual
from .derivation import Derivation, derive

__all__ = ["Derivation", "Verdict", "check_dual", "derive"]
