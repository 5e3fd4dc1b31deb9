"""A problem's Lagrangian, dual and KKT conditions, worked out from its expressions."""

from .derivation import Derivation, derive

__all__ = ["Derivation", "derive"]
