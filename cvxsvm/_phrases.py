"""Bits of wording that messages share."""

from collections.abc import Iterable


def listed(items: Iterable[object], most: int = 5) -> str:
    names = [shortened(str(item)) for item in items]
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def shortened(text: str, most: int = 60) -> str:
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def printable(text: object) -> str:
    """Spell out control characters, so that users' text cannot drive a terminal or spoil a plot."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in str(text))
