"""JSON values to rows of text. Nested values are kept as JSON."""

import itertools
import json
import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from typing import Any, Literal

import polars as pl

from lexdb.formats.posts.platforms import Item, Post, items_in
from lexdb.formats.reading import MOST_COLUMNS, Reject, Rows, line_numbers
from lexdb.formats.sources import Source, count_lines, decoded_lines
from lexdb.formats.tables.headers import literal_name, plain_name
from lexdb.formats.tables.json_syntax import Value, document_values, is_one_a_line, parse_line
from lexdb.text.scanner import without_surrogates

Keep = Literal["rest of posts", "whole records"] | None

BATCH_VALUES = 5_000
POST_COLUMNS = ("id", "created_at", "author", "lang", "text")
MOST_FAST_KEYS = 40
_WRAPPERS = ("data", "items", "results", "records", "rows", "entries", "tweets", "posts", "comments", "messages")
LEAST_FAST_BYTES = 1 << 14  # below this, compiling the expression costs more than it saves

_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"))

# A string with no lone surrogate, or a scalar that reads back as it was written.
_ESCAPE = r'\\["\\/bfnrt]|\\u[0-9a-cefA-CEF][0-9a-fA-F]{3}|\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}'
_PLAIN_VALUE = rf'(?:"(?:[^"\\\x00-\x1f]|{_ESCAPE})*"|-?[1-9][0-9]{{0,17}}|[1-8][0-9]{{18}}|0|null|true|false)'


class JsonRows:
    """Columns are the keys met so far, in order.

    `main` are the plain names that a text's key may have, and `wanted` those that a platform's post keeps as columns.
    """

    def __init__(self, source: Source, main: Container[str], wanted: Container[str] = (), keep: Keep = None) -> None:
        self._source, self._main, self._wanted, self._keep = source, main, wanted, keep
        self._columns: dict[str, None] = {}

    def read(self, blocks: Iterator[bytes], one_a_line: bool) -> Iterator[Rows]:
        first = next(blocks, b"")
        blocks = itertools.chain([first], blocks)
        if not (is_one_a_line(first) or (one_a_line and not re.match(rb"\s*(\[|\{\s*\n|window\.)", first))):
            values = document_values(self._source, blocks)
            while batch := list(itertools.islice(values, BATCH_VALUES)):
                yield self._rows(batch)
            return
        line = 1
        for block in blocks:
            frame = self._uniform_block(block)
            if frame is None:
                numbered = enumerate(decoded_lines(block), line)
                yield self._rows(parse_line(number, text) for number, text in numbered if text.strip())
            else:
                whole = _lines_of(block) if self._keep == "whole records" else None
                yield Rows(self._widened(frame), line_numbers(line, len(frame)), extra=whole)
            line += count_lines(block)

    def _uniform_block(self, block: bytes) -> pl.DataFrame | None:
        """Read a block with Polars, if it is proved to be flat records with one set of keys, and no platform's."""
        if len(block) <= LEAST_FAST_BYTES:
            return None
        first = parse_line(1, block[: block.find(b"\n")].decode("utf-8", "replace"))
        if not isinstance(first, Value) or not isinstance(record := first.content, dict):
            return None
        simple = 0 < len(record) <= MOST_FAST_KEYS and all(re.fullmatch(r"[\w -]+", key) for key in record)
        if not simple or any(isinstance(it, dict | list) for it in record.values()) or self._items(record) != [record]:
            return None
        fields = ", ?".join(f'"{key}": ?{_PLAIN_VALUE}' for key in record)
        try:
            if not pl.Series([block]).cast(pl.String).str.contains(rf"\A(?:\{{{fields}\}}\r?\n)*\z")[0]:
                return None
            return pl.read_ndjson(block, schema=dict.fromkeys(record, pl.String))
        except pl.exceptions.PolarsError:
            return None

    def _items(self, content: Any) -> list[Item] | str:
        """What a value holds, or why it is broken."""
        if isinstance(content, str):
            return [{"text": content}]
        try:
            items = [item for record in self._records(content) for item in items_in(record)]
        except (AttributeError, KeyError, TypeError, ValueError):
            return "not a JSON object, or not laid out as its platform's records are"
        if any(map(self._nests_its_text, items)):
            return "its text is a JSON object or array, not a string; name another key with --text-column"
        return [item or "empty record" for item in items] or ["empty record"]

    def _records(self, content: Any) -> list[Any]:
        """Opens an array, a wrapper such as {"tweets": […]}, and the column-by-column layout that pandas writes."""
        if isinstance(content, list):
            return content
        nested = [key for key, value in content.items() if isinstance(value, dict | list)]
        if not nested or "id" in content.keys() - nested:
            return [content]
        main = [key for key in content if plain_name(key) in self._main]
        if main and all(isinstance(it, dict) and all(map(str.isdecimal, it)) for it in content.values()):
            rows = dict.fromkeys(itertools.chain.from_iterable(content.values()))
            return [{key: column.get(row) for key, column in content.items()} for row in rows]
        lists = [key for key in nested if key in _WRAPPERS and isinstance(content[key], list)]
        if len(lists) == 1 and set(main) <= set(lists) and items_in(content) == [content]:
            return [{"text": it} if isinstance(it, str) else it for it in content[lists[0]]]
        return [content]

    def _nests_its_text(self, item: Item) -> bool:
        if isinstance(item, Post):
            return isinstance(item.text, dict | list)
        if isinstance(item, str) or not any(isinstance(value, dict | list) for value in item.values()):
            return False
        texts = [value for key, value in item.items() if plain_name(key) in self._main]
        return bool(texts) and all(isinstance(text, dict | list) for text in texts)

    def _rows(self, values: Iterable[Value | Reject]) -> Rows:
        records: list[dict[str, Any]] = []
        lines, rejects, kept = [], [], []
        skipped: Counter[str] = Counter()
        for value in values:
            if isinstance(value, Reject):
                rejects.append(value)
            elif isinstance(items := self._items(value.content), str):
                rejects.append(Reject(value.line, items, _text(value.content) or "null"))
            else:
                for item in items:
                    if isinstance(item, str):
                        skipped[without_surrogates(item)] += 1
                        continue
                    lines.append(value.line)
                    records.append(self._post_columns(item) if isinstance(item, Post) else item)
                    kept.append(self._kept(item, records[-1]))
        keys = dict.fromkeys(itertools.chain.from_iterable(records))
        self._check_width(len(keys))
        columns = {
            literal_name(without_surrogates(key)): [_text(record.get(key)) for record in records] for key in keys
        }
        frame = pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String), height=len(records))
        extra = pl.Series(kept, dtype=pl.String) if any(kept) else None
        return Rows(self._widened(frame), pl.Series(lines, dtype=pl.Int64), rejects, skipped, extra)

    def _kept(self, item: Item, record: dict[str, Any]) -> str | None:
        if not isinstance(item, Post):
            return _text(item) if self._keep == "whole records" else None
        if self._keep == "whole records":
            return _text({key: _text(value) for key, value in record.items()})
        return _text(item.rest() | {"author": item.author}) if self._keep else None

    def _post_columns(self, post: Post) -> dict[str, Any]:
        wanted = {key: it for key, it in post.rest().items() if plain_name(key) in self._wanted} if self._wanted else {}
        columns = dict(zip(POST_COLUMNS, post, strict=False))
        return columns | {key: value for key, value in wanted.items() if key not in columns}

    def _widened(self, frame: pl.DataFrame) -> pl.DataFrame:
        self._columns |= dict.fromkeys(frame.columns)
        self._check_width(len(self._columns))
        if frame.columns == list(self._columns):
            return frame
        missing = pl.Series([None] * len(frame), dtype=pl.String)
        return pl.DataFrame({name: frame.get_column(name, default=missing) for name in self._columns})

    def _check_width(self, count: int) -> None:
        if count > MOST_COLUMNS:
            raise self._source.error(f"its records have more than the limit of {MOST_COLUMNS:,} keys")


def _lines_of(block: bytes) -> pl.Series:
    lines: pl.Series = pl.Series([block.rstrip()]).cast(pl.String).str.split("\n")[0]
    return lines.str.strip_suffix("\r")


def _text(value: Any) -> str | None:
    if value is None or value != value:  # Python's own writer spells a missing number NaN
        return None
    text = value if isinstance(value, str) else _encoded(value)
    return text if text.isascii() else without_surrogates(text)


def _encoded(value: Any) -> str:
    try:
        return _ENCODER.encode(value)
    except ValueError:  # NaN and Infinity are not JSON, and DuckDB's and other parsers may refuse them
        return _ENCODER.encode(json.loads(json.dumps(value), parse_constant=lambda _: None))
