"""Constraints and whole problems, made of formulas."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from .algebra import Indices, Sum, Symbol


@dataclass(frozen=True, eq=False)
class Relation:
    """left ≤, ≥ or = right, for every value of `indices`."""

    left: Sum
    sign: Literal["≤", "≥", "="]
    right: Sum
    indices: Indices = ()
    wish: str = ""  # the name that its multiplier should get
    owner: tuple[Symbol, int] | None = None  # in a dual: ± its multiplier is this primal variable

    @property
    def excess(self) -> Sum:
        """What the relation holds at zero, or below it."""
        return self.right - self.left if self.sign == "≥" else self.left - self.right

    def mapped(self, change: Callable[[Sum], Sum]) -> Relation:
        return replace(self, left=change(self.left), right=change(self.right))

    def turned(self) -> Relation:
        """The same relation, read from right to left."""
        if self.sign != "=":
            sign: Literal["≤", "≥"] = "≤" if self.sign == "≥" else "≥"
            return replace(self, left=self.right, sign=sign, right=self.left)
        owner = (self.owner[0], -self.owner[1]) if self.owner else None
        return replace(self, left=self.right, right=self.left, owner=owner)


@dataclass(frozen=True)
class Program:
    """An optimisation problem. `sense` is 1 to minimise and −1 to maximise."""

    sense: int
    objective: Sum
    constraints: tuple[Relation, ...]
    order: tuple[Symbol, ...] = ()  # the variables that are listed first

    def mapped(self, change: Callable[[Sum], Sum]) -> Program:
        objective = change(self.objective)
        constraints = tuple(constraint.mapped(change) for constraint in self.constraints)
        return replace(self, objective=objective, constraints=constraints)

    def formulas(self) -> list[Sum]:
        return [self.objective, *(side for c in self.constraints for side in (c.left, c.right))]

    def symbols(self) -> list[Symbol]:
        return list(dict.fromkeys(s for formula in self.formulas() for s in formula.symbols()))

    def unknowns(self) -> list[Symbol]:
        present = [symbol for symbol in self.symbols() if symbol.unknown]
        return list(dict.fromkeys([*(s for s in self.order if s in present), *present]))
