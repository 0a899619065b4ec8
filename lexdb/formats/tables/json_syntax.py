"""JSON Lines, arrays and archives as a stream of values, each with its line."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from lexdb.formats.reading import MOST_JSON_DEPTH, NOT_UTF8, Reject, printable
from lexdb.formats.sources import Source, is_damaged

_ARCHIVE_PREFIX = re.compile(r"\s*(?:window\.YTD\.[\w.]+|Grailbird\.data\.\w+)\s*=\s*")
_BETWEEN_VALUES = re.compile(r"[\s;]*")
_SPACE = re.compile(r"\s*")
_BRACKET_OR_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[\]{}]', re.DOTALL)
_TOO_DEEP = f"JSON nested deeper than the limit of {MOST_JSON_DEPTH} levels"
# Raw control characters inside strings are common in scraped files, and mean what they say.
_DECODER = json.JSONDecoder(strict=False)


class Value(NamedTuple):
    line: int
    content: Any


def looks_like_json(block: bytes) -> bool:
    """A tweet may start with a bracket too, so what follows it must be JSON's."""
    start = block[:2000].decode("utf-8", "ignore")
    return bool(
        _ARCHIVE_PREFIX.match(start) or re.match(r'\s*(?:\[\s*)?(?:\{\s*"(?:[^"\\\n]|\\.)*"\s*:|\[\s*$)', start)
    )


def is_one_a_line(block: bytes) -> bool:
    """Whether either of the first two lines is a whole object; the first may have been cut off."""
    lines = [line for line in block[: 1 << 24].lstrip().split(b"\n", 2)[:2] if line.startswith(b"{")]
    values = (parse_line(1, line.decode("utf-8", "replace")) for line in lines)
    return not block.lstrip().startswith((b"[", b"window.")) and any(isinstance(it, Value) for it in values)


def parse_line(line: int, text: str) -> Value | Reject:
    if is_damaged(text):
        return Reject(line, NOT_UTF8, printable(text))
    try:
        content = _DECODER.decode(text)
    except (ValueError, RecursionError) as error:
        return Reject(line, _fault(error), printable(text))
    return Reject(line, _TOO_DEEP, printable(text)) if _too_deep(text) else Value(line, content)


def document_values(source: Source, blocks: Iterator[bytes]) -> Iterator[Value | Reject]:
    """The values of a document that may span lines. An array at the top gives its items."""
    data = source.whole(blocks, "save it as JSON Lines")
    try:
        text = data.decode()
    except UnicodeDecodeError as error:
        raise source.error(NOT_UTF8, data.count(b"\n", 0, error.start) + 1) from None
    prefix = _ARCHIVE_PREFIX.match(text)
    at, counted, line, in_array = prefix.end() if prefix else 0, 0, 1, False
    while (at := past(_SPACE if in_array else _BETWEEN_VALUES, text, at)) < len(text) or in_array:
        line, counted = line + text.count("\n", counted, at), at
        if text.startswith("]" if in_array else "[", at):
            at, in_array = at + 1, not in_array
            continue
        try:
            content, end = _DECODER.raw_decode(text, at)
        except (ValueError, RecursionError) as error:
            # Nothing marks where the next value starts, so the rest is one broken record.
            yield Reject(getattr(error, "lineno", line), _fault(error), text[at:])
            return
        yield Reject(line, _TOO_DEEP, text[at:end]) if _too_deep(text[at:end]) else Value(line, content)
        at = past(_SPACE, text, end)
        at += in_array and text.startswith(",", at)


def past(pattern: re.Pattern[str], text: str, at: int) -> int:
    found = pattern.match(text, at)
    return found.end() if found else at


def _fault(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return _TOO_DEEP
    return f"broken or cut-off JSON ({getattr(error, 'msg', 'a number is too long').removesuffix(' at').lower()})"


def _too_deep(text: str) -> bool:
    if text.count("[") + text.count("{") <= MOST_JSON_DEPTH:
        return False
    depth = 0
    for token in _BRACKET_OR_STRING.findall(text):
        depth += (token in "[{") - (token in "]}")
        if depth > MOST_JSON_DEPTH:
            return True
    return False
