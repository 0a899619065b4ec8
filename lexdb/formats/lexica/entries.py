"""One file's terms and values, with their lines, whatever its layout."""

import json
import re
from dataclasses import replace

import polars as pl

from lexdb.errors import listed, quoted
from lexdb.formats.lexica.published import Written, read_published
from lexdb.formats.posts.columns import chosen_column
from lexdb.formats.posts.labels import USUAL_LABELS
from lexdb.formats.reading import NUMBER, ReadOptions, Reject
from lexdb.formats.sources import FORMATS, Source, refuse_binary
from lexdb.formats.tables.any_format import read_table
from lexdb.formats.tables.headers import HeaderHints, plain_name
from lexdb.formats.tables.json_syntax import document_values
from lexdb.model.snapshot import MEMBERSHIPS, NUMBERS
from lexdb.text.scanner import without_surrogates

TERM_NAMES = ("term", "terms", "word", "words", "token", "phrase", "ngram", "entry", "emoji", "lemma", "text", "الكلمة")
VALUE_NAMES = ("value", "score", "valence", "weight", "sentimentscore", "sentimentvalue", "rating", "strength", "mean")
POLARITY_NAMES = ("polarity", "sentiment", "label", "class", "orientation")
MOST_VALUE = 1e6
_SIGNS = {"positive": 1.0, "neutral": 0.0, "negative": -1.0}
_STRING = r'"(?:[^"\\]|\\.)*+"'
_JSON_PAIR = re.compile(rf"({_STRING})\s*:\s*({_STRING}|[^,}}\s]+)")
_SCHEMA = {"line": pl.Int64, "term": pl.String, "value": pl.String}


def read_entries(
    source: Source, options: ReadOptions, term_column: str | int | None = None, value_column: str | int | None = None
) -> pl.DataFrame:
    """`file`, `line`, `term`, `origin`, the numbers, whether the layout is `published`, and any known `middle`."""
    if not source.rereadable:
        raise source.error("a lexicon must be a file, not a pipe")
    kind = options.input_format or FORMATS.get(source.suffix)
    written, published, sided = None, False, False
    if kind not in ("parquet", "xlsx", "csv") and term_column is None and value_column is None:
        data = source.whole(source.blocks(options.encoding), "save it as CSV")
        refuse_binary(source, data)
        if kind == "json" or (kind is None and re.match(rb'\s*\{\s*"', data)):
            written = _json_map(source, data)
        else:
            written, sided = read_published(source, data)
            published = written is not None
    if written is None:
        table = _table(source, replace(options, input_format=kind or "tsv"), term_column, value_column)
    else:
        table = pl.DataFrame(written, schema=_SCHEMA, orient="row")
    if table.is_empty():
        raise source.error("it holds no entries")
    numbers = {name: _numbers(source, table, name) for name in NUMBERS if name in table}
    _refuse_total(source, table, numbers["value"])
    if "polarity" in table:
        numbers["value"] = numbers["value"] * _numbers(source, table, "polarity").sign()
    absent = {name: pl.lit(None, pl.Float64) for name in NUMBERS} | {"origin": pl.lit(None, pl.String)}
    return table.with_columns(**{name: it for name, it in absent.items() if name not in table}, **numbers).select(
        pl.lit(without_surrogates(str(source))).alias("file"),
        "line",
        pl.col("term").fill_null(""),
        "value",
        pl.col("subjectivity").fill_null(0.0),
        *MEMBERSHIPS,
        "origin",
        published=published,
        middle=pl.lit(_middle(source, table, numbers["value"], sided), pl.Float64),
    )


def parse_value(text: str | None) -> float | None:
    """A number, with a decimal point or comma, or a polarity word."""
    text = (text or "").strip().casefold().replace("−", "-")
    if text in USUAL_LABELS or text == "-":
        return _SIGNS[USUAL_LABELS.get(text, "negative")]
    value = float(text.replace(",", ".")) if re.fullmatch(NUMBER, text) else None
    return value if value is not None and abs(value) <= MOST_VALUE else None


def _middle(source: Source, table: pl.DataFrame, values: pl.Series, sided: bool) -> float | None:
    """The value that is neutral, where the file shows it."""
    if ("dominance" in table or _is_nrc_vad(source)) and values.is_between(0, 1).all():
        return 0.5
    in_words = not table["value"].str.contains(r"\d").any()
    is_own = "origin" in table and "subjectivity" in table
    return 0 if sided or in_words or is_own or "polarity" in table or (values < 0).any() else None


def _is_nrc_vad(source: Source) -> bool:
    return bool(source.path and re.search(r"(?i)nrc.?vad|^v\.scores", source.path.name))


def _json_map(source: Source, data: bytes) -> list[Written] | None:
    """The pairs of `{"good": 2, …}`. None for other JSON, which is read as records."""
    values = list(document_values(source, data))
    if len(values) != 1 or isinstance(values[0], Reject) or not data.lstrip().startswith(b"{"):
        return None
    if any(isinstance(value, list) for value in json.loads(values[0][1], strict=False).values()):
        return None
    text, written, at, line = data.decode(), [], 0, 1
    for pair in _JSON_PAIR.finditer(text):  # a parsed object has lost its lines and its repeated keys
        line, at = line + text.count("\n", at, pair.start()), pair.start()
        term, value = (without_surrogates(json.loads(it, strict=False)) if it[0] == '"' else it for it in pair.groups())
        written.append((line, term, value))
    return written


def _table(source: Source, options: ReadOptions, term: str | int | None, value: str | int | None) -> pl.DataFrame:
    hints = HeaderHints(
        main_names=frozenset({*TERM_NAMES, plain_name(term)} - {"none"}),
        other_names=frozenset({*VALUE_NAMES, *POLARITY_NAMES, plain_name(value)} - {"none"}),
        is_value=lambda cell: parse_value(cell) is not None,
        header_fix="name its columns with --term-column and --value-column",
        header_above_values=False,
        no_header=options.no_header,
        assume_header=term is not None or value is not None,
    )
    batches = []
    for rows in read_table(source, options, hints)[1]:
        if rows.rejects:
            raise source.error(rows.rejects[0].reason, rows.rejects[0].line)
        batches += [rows] if len(rows.frame) else []
    if not batches:
        return pl.DataFrame(schema=_SCHEMA)
    frame = pl.concat([rows.frame for rows in batches], how="diagonal")
    frame = pl.DataFrame([it.cast(pl.String) for it in frame if not it.dtype.is_nested() and it.dtype != pl.Binary])
    columns = _roles(source, frame, term, value)
    for rows in batches:
        if columns["term"] in rows.nested and len(lines := rows.lines.filter(rows.nested[columns["term"]])):
            raise source.error("its term is a JSON object or array, not a string", lines[0])
    lines = pl.concat([rows.lines for rows in batches])
    return pl.DataFrame({"line": lines} | {role: frame[name] for role, name in columns.items()})


def _roles(source: Source, frame: pl.DataFrame, term: str | int | None, value: str | int | None) -> dict[str, str]:
    def named(usual: tuple[str, ...]) -> list[str]:
        return [name for name in frame.columns if plain_name(name) in usual]

    def one(likely: list[str], choice: str | int | None, what: str) -> str:
        if choice is not None:
            return chosen_column(source, frame.columns, choice, f"--{what}-column")
        if len(likely) != 1:
            raise source.error(
                f"cannot tell which of {listed(likely or frame.columns)} is the {what}; use --{what}-column"
            )
        return likely[0]

    def numeric(name: str) -> bool:
        cells = frame[name].head(200)
        return 2 * sum(parse_value(cell) is not None for cell in cells) > len(cells)

    def signed(name: str) -> bool:
        return any((parse_value(cell) or 0) < 0 for cell in frame[name])

    words = [name for name in frame.columns if not numeric(name)]
    likely = named(TERM_NAMES[:1]) or named(TERM_NAMES) or (words[:1] if frame.width == 2 else words)
    roles = {"term": one(likely, term, "term")}
    others = [name for name in frame.columns if name != roles["term"]]
    likely = named(VALUE_NAMES[:1]) or named(VALUE_NAMES) or named(POLARITY_NAMES)
    likely = likely or (others[:1] if len(others) == 1 or _is_nrc_vad(source) else list(filter(numeric, others)))
    roles["value"] = one(likely, value, "value")
    # A strength that is never negative takes its sign from a polarity beside it.
    polarities = [name for name in named(POLARITY_NAMES) if name != roles["value"] and numeric(name) and signed(name)]
    if polarities and not signed(roles["value"]):
        roles["polarity"] = polarities[0]
    for role in ("subjectivity", "origin", "dominance", *MEMBERSHIPS):
        if found := [name for name in named((plain_name(role),)) if role == "origin" or numeric(name)]:
            roles[role] = found[0]
    return roles


def _numbers(source: Source, table: pl.DataFrame, name: str) -> pl.Series:
    cells = table[name].str.strip_chars().fill_null("")
    unclear = _unclear(cells)
    numbers = []
    for line, term, text, is_unclear in zip(table["line"], table["term"], cells, unclear, strict=True):
        numbers.append(parse_value(text))
        if is_unclear or (numbers[-1] is None and (text or name in ("value", "polarity"))):
            accepted = f"a number within ±{MOST_VALUE:,.0f} with no thousands marks, or positive, neutral or negative"
            raise source.error(f"the {name} of {quoted(term or '')} is {quoted(text)}; it must be {accepted}", line)
    return pl.Series(numbers, dtype=pl.Float64)


def _unclear(cells: pl.Series) -> pl.Series:
    """1,200 among decimal points, 1.200 among decimal commas, and a dash for "none" in a column with no plus."""
    unclear = (cells == "-") & ("+" not in cells)
    for mark, other in (".,", ",."):
        if cells.str.contains(other, literal=True).any():
            unclear |= cells.str.contains(rf"^[+-]?[1-9]\d{{0,2}}[{mark}]\d{{3}}$")
    return unclear


def _refuse_total(source: Source, table: pl.DataFrame, values: pl.Series) -> None:
    is_total = plain_name(table["term"][-1]) in ("total", "totals", "sum", "grandtotal")
    if is_total and len(values) > 3 and values[-1] and abs(values[-1] - values[:-1].sum()) < 0.01:
        raise source.error("this row is the sum of the others, not an entry; delete it", table["line"][-1])
