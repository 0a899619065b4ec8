"""The one exception that users are meant to see, and users' text made safe to show."""

import re
from collections.abc import Iterable

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class LexdbError(Exception):
    """A mistake or a refusal. The message names the cause and, where there is one, the fix."""


class StoreLockedError(LexdbError):
    """Another process holds the store, so the same call may succeed later."""


def quoted(value: object, width: int = 60) -> str:
    """A user's value as it goes into a message: short, on one line, with no control characters."""
    text = str(value)
    return repr(text if len(text) <= width else text[:width] + "…")


def listed(values: Iterable[object], most: int = 12) -> str:
    names = [quoted(value, 30) for value in values]
    return ", ".join(names[:most]) + (", …" if len(names) > most else "")


def several(count: int, one: str, many: str | None = None) -> str:
    """A count with the words that agree with it: "1 tweet has", "2 tweets have"."""
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def harmless(text: str) -> str:
    """Text for a terminal, with its control characters spelled out."""
    return _CONTROL.sub(lambda control: control[0].encode("unicode_escape").decode(), text)
