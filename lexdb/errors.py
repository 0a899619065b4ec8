"""The one exception that users are meant to see."""

from collections.abc import Iterable


class LexdbError(Exception):
    """A mistake or a refusal. The message names the cause and, where there is one, the fix."""


def quoted(value: object, width: int = 60) -> str:
    """A user's value as it goes into a message: short, on one line, with no control characters."""
    text = str(value)
    return repr(text if len(text) <= width else text[:width] + "…")


def listed(values: Iterable[object], most: int = 12) -> str:
    names = [quoted(value, 30) for value in values]
    return ", ".join(names[:most]) + (", …" if len(names) > most else "")
