"""A student's numbers, each with the uncertainty that its digits leave.

A whole number or a fraction is exact. A decimal stands for every number that rounds to it, so
0.28 is anything from 0.275 to 0.285.
"""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from numbers import Integral, Rational, Real
from typing import Self, TypeAlias

import numpy as np

from .._phrases import shortened
from ..solving.accept import OPTIMAL_ERROR
from .notation import decimal, number
from .optimal_set import OptimalSet
from .rational.arithmetic import ONE, ZERO

_VULGAR_FRACTION = re.compile("[-+]?[¼-¾⅐-⅞]")

WrittenNumber: TypeAlias = int | float | Fraction | Decimal | str
WrittenNumbers: TypeAlias = Iterable[WrittenNumber] | WrittenNumber

_MAX_EXPONENT = 300  # 1e999999999 would take minutes to write out as a fraction
_FEWEST_SHOWN, _MOST_SHOWN = 4, 15  # digits of a number that is not exact


@dataclass(frozen=True)
class Rounded:
    """A number that is known to lie within `radius` of `value`."""

    value: Fraction
    radius: Fraction = ZERO

    @property
    def low(self) -> Fraction:
        return self.value - self.radius

    @property
    def high(self) -> Fraction:
        return self.value + self.radius

    def __add__(self, other: "Rounded") -> "Rounded":
        return Rounded(self.value + other.value, self.radius + other.radius)

    def __mul__(self, factor: Fraction | int) -> "Rounded":
        return Rounded(self.value * factor, abs(self.radius * factor))

    def overlaps(self, other: "Rounded") -> bool:
        return self.low <= other.high and other.low <= self.high

    def __str__(self) -> str:
        if not self.radius:
            return str(number(self.value))
        places = len(str(self.radius.denominator)) - 1
        is_as_written = 2 * self.radius * 10**places == 1 == (self.value * 10**places).denominator
        if is_as_written and 0 < places <= _MOST_SHOWN:  # 0.330 is wrong for 1/3, and 0.33 is not
            whole, digits = divmod(int(abs(self.value) * 10**places), 10**places)
            return f"{'−' if self.value < 0 else ''}{whole}.{digits:0{places}}"
        known_digits = len(str(int(abs(self.value) / self.radius)))
        return str(decimal(self.value, min(max(known_digits, _FEWEST_SHOWN), _MOST_SHOWN)))


@dataclass(frozen=True)
class Submission:
    """The parts of an answer that were handed in. The others are empty."""

    alpha: tuple[Rounded, ...] = ()
    beta: tuple[Rounded, ...] = ()
    beta0: tuple[Rounded, ...] = ()  # one number at most

    @classmethod
    def read(cls, *, inexact: bool = False, **parts: WrittenNumbers | None) -> Self:
        """Read each part. If the optimum is `inexact`, allow every number a solver's error."""
        given = {name: part for name, part in parts.items() if part is not None}
        return cls(**{name: _read_part(name, part, inexact) for name, part in given.items()})

    def times(self, *, alpha: Fraction | int = 1, f: Fraction | int = 1) -> "Submission":
        """Multiply α by one factor, and β and β₀ by another."""
        return Submission(times(self.alpha, alpha), times(self.beta, f), times(self.beta0, f))


def first_misfit(optimal_set: OptimalSet, answer: Submission) -> tuple[str, int] | None:
    """Name the first number that no optimum shares with those before it, by its part and place.

    None means that the answer is optimal.
    """
    readouts = optimal_set.readouts
    functions = {
        "alpha": readouts.alpha or [],
        "beta": readouts.beta or [],
        "beta0": [readouts.beta0 or {}],
    }
    places, wanted = [], []
    for part, numbers in vars(answer).items():
        for index, entry in enumerate(numbers):
            places.append((part, index))
            wanted.append((functions[part][index], (entry.low, entry.high)))
    failed = optimal_set.first_unreachable(wanted)
    return None if failed is None else places[failed]


def times(numbers: Iterable[Rounded], factor: Fraction | int) -> tuple[Rounded, ...]:
    return tuple(entry * factor for entry in numbers)


def split_numbers(text: str) -> list[str]:
    """Split a list such as "(1/2, 0, 1/2)". Beside semicolons, a comma is a decimal mark."""
    inside = "/".join(part.strip() for part in text.strip().strip("()[]").split("/"))
    if ";" in inside:
        return [entry.strip().replace(",", ".") for entry in inside.split(";")]
    return [entry for between in inside.split(",") for entry in between.split() or [""]]


def _read_part(name: str, part: WrittenNumbers, inexact: bool) -> tuple[Rounded, ...]:
    entries: list[object]
    if isinstance(part, str):
        entries = [part.replace(",", ".")] if name == "beta0" else list(split_numbers(part))
    else:
        entries = list(part) if np.iterable(part) else [part]
    numbers = [_read_number(name, entry) for entry in entries]
    if not numbers:
        raise ValueError(f"{name} is empty. Give its numbers, or leave it out.")

    # A float may come from a solver, whose last digits mean nothing.
    scale = max(abs(entry.value) for entry in numbers)
    solver_error = Fraction(OPTIMAL_ERROR) * (max(scale, ONE) if name == "beta0" else scale)
    return tuple(
        Rounded(found.value, max(found.radius, solver_error))
        if inexact or _is_float(entry)
        else found
        for found, entry in zip(numbers, entries, strict=True)
    )


def _is_float(entry: object) -> bool:
    return isinstance(entry, Real) and not isinstance(entry, Rational)


def _read_number(name: str, entry: object) -> Rounded:
    if isinstance(entry, Integral | Fraction):
        return Rounded(entry if isinstance(entry, Fraction) else Fraction(int(entry)))
    text = str(entry).strip().replace("−", "-").replace("–", "-")
    if _VULGAR_FRACTION.fullmatch(text):  # word processors turn 1/2 into ½
        text = unicodedata.normalize("NFKC", text).replace("\N{FRACTION SLASH}", "/")
    if not text:
        raise ValueError(f"{name} has an empty entry. Write every number, and 0 for a zero.")
    try:
        if "/" in text:
            return Rounded(Fraction("/".join(part.strip() for part in text.split("/"))))
        return _from_decimal(Decimal(text))
    except (ValueError, ZeroDivisionError, InvalidOperation):
        raise ValueError(
            f"{name} holds '{shortened(str(entry))}', which is not a number such as 2, 1/3 or 0.33."
        ) from None


def _from_decimal(written: Decimal) -> Rounded:
    exponent = written.as_tuple().exponent
    if not isinstance(exponent, int) or max(-exponent, written.adjusted()) > _MAX_EXPONENT:
        raise ValueError("not finite, or out of range")
    half_last_digit = Fraction(10) ** exponent / 2 if exponent < 0 else ZERO
    return Rounded(Fraction(written), half_last_digit)
