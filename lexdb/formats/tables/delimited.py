"""CSV and TSV as people save them.

No sniffer is trusted with rows. A regular expression proves how much of each block is well formed, Polars reads that
much, and what follows goes record by record for a while.
"""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import polars as pl

from lexdb.errors import LexdbError, quoted
from lexdb.formats.reading import MOST_TEXT_BYTES, NOT_UTF8, ReadOptions, Rows, joined_rows, line_numbers
from lexdb.formats.sources import Source, count_lines, decoded_lines
from lexdb.formats.tables import headers
from lexdb.formats.tables.headers import SAMPLE_ROWS, HeaderHints, Layout, filled, named_header, usual_width
from lexdb.formats.tables.quoting import RecordParser
from lexdb.formats.tables.ragged import Record, rows_of, without_filler

SEPARATORS = ",;\t|"
SAMPLE_BYTES = 1 << 18
CAREFUL_BYTES = 1 << 12
MOST_FAST_COLUMNS = 100  # past this the expression outgrows its automaton
_SEPARATOR_LINE = re.compile(rb'"?sep=([ -~\t])"?[,;\t]*(?:\r\n|\r|\n)', re.IGNORECASE)


def read_delimited(
    source: Source, blocks: Iterator[bytes], usual_separator: str, options: ReadOptions, hints: HeaderHints
) -> Iterator[Rows]:
    first, line, blocks_read = next(blocks, b""), 1, 1
    separator = _named_separator(options.separator)
    if declared := _SEPARATOR_LINE.match(first):
        first, line, separator = first[declared.end() :], 2, separator or declared[1].decode()
        if not first:
            first, blocks_read = next(blocks, b""), 2
    separator = separator or find_separator(first, usual_separator, hints)
    sample = sample_records(first, separator, line)
    if spaced := _is_spaced(sample, hints):
        sample = sample_records(first, separator, line, spaced)
    if damaged := next((record for record in sample[:1] if record.fault == NOT_UTF8), None):
        raise source.error(NOT_UTF8, damaged.line)
    layout = replace(headers.find_layout(source, [record.cells for record in sample], hints), spaced=spaced)
    above = "".join(record.raw for record in sample[: layout.body]).encode("utf-8", "surrogateescape")
    line += count_lines(above)

    def body(blocks: Iterator[bytes]) -> Iterator[bytes]:
        return itertools.chain([first[len(above) :]], blocks)

    # A column with no name may be empty for thousands of rows, and then not.
    if len(layout.columns) < layout.width and len(sample) > layout.body:
        every = _with_every_column(layout)
        if source.rereadable:
            again = itertools.islice(source.blocks(options.encoding), blocks_read, None)
            batches = _read_body(body(again), line, separator, replace(every, exact=True), stop_at_fault=False)
            used = {it.name for rows in batches for it in rows.frame if (it.str.strip_chars() != "").any()}
            kept = {at: name for at, name in every.columns.items() if name in used or at in layout.columns}
            layout = replace(layout, columns=kept)
        elif not layout.has_header:
            layout = every  # a pipe cannot be read twice to see
    batches = _read_body(body(blocks), line, separator, layout, not options.skip_bad)
    yield from without_filler(batches, layout, hints.row_for_row)


def _is_spaced(sample: list[Record], hints: HeaderHints) -> bool:
    """Whether the header is typed as `id, text`. Then a space after a separator is no part of the cell."""
    header = named_header([record.cells for record in sample], hints)
    names = [] if header is None else sample[header].cells[1:]
    return bool(filled(names)) and all(name.startswith(" ") for name in names)


def _with_every_column(layout: Layout) -> Layout:
    taken = set(layout.columns.values())
    names = (layout.columns.get(at) or headers.unused_name(f"column_{at + 1}", taken) for at in range(layout.width))
    return replace(layout, columns=dict(enumerate(names)))


def _read_body(
    blocks: Iterator[bytes], line: int, separator: str, layout: Layout, stop_at_fault: bool
) -> Iterator[Rows]:
    data = b""
    for block in itertools.chain(blocks, [None]):
        data, pieces = data + (block or b""), []
        # After an odd record the fast path gets another try, each time further on.
        for attempt in itertools.count():
            if well_formed := _well_formed_prefix(data, separator, layout):
                rows, line = _read_well_formed(data[:well_formed], line, separator, layout)
                pieces.append(rows)
            cut = data.find(b"\n", well_formed + CAREFUL_BYTES * 4**attempt) + 1 or len(data)
            lines, rest = decoded_lines(data[well_formed:cut]), data[cut:]
            final = not rest and (block is None or cut - well_formed > 8 * MOST_TEXT_BYTES)
            parser = RecordParser(lines, line, separator, layout.width, final, layout.spaced)
            pieces.append(rows_of(parser, layout, stop_at_fault))
            data = "".join(lines[parser.used :]).encode("utf-8", "surrogateescape") + rest
            line += parser.used
            stopped = stop_at_fault and bool(pieces[-1].rejects)
            if stopped or not rest:
                break
        rows = joined_rows(pieces)
        if len(rows.frame) or rows.rejects or block is None:
            yield rows
        if stopped:
            return


def sample_records(block: bytes, separator: str, first_line: int = 1, spaced: bool = False) -> list[Record]:
    lines = decoded_lines(block[: block.find(b"\n", SAMPLE_BYTES) + 1 or None])
    width = usual_width([line.split(separator) for line in lines[:SAMPLE_ROWS]])
    return list(itertools.islice(RecordParser(lines, first_line, separator, width, True, spaced), SAMPLE_ROWS))


def find_separator(block: bytes, usual: str, hints: HeaderHints) -> str:
    def fitness(separator: str) -> tuple[bool, bool, float]:
        records = sample_records(block, separator)
        rows: Sequence[Sequence[str]] = [record.cells for record in records]
        header = named_header(rows, hints)
        width = usual_width(rows) if header is None else len(rows[header])
        body = [record for record in records[header or 0 :] if record.fault or filled(record.cells)]
        agreeing = sum(len(record.cells) == width for record in body) / max(len(body), 1)
        if header is not None:
            return width > 1, True, agreeing
        return False, False, agreeing if width > 1 and agreeing > 0.5 else 0.5 * agreeing * (width == 1)

    return max([usual, *SEPARATORS], key=fitness)


def _named_separator(name: str | None) -> str | None:
    separator = "\t" if name in ("tab", "\\t") else name
    if separator is not None and not re.fullmatch(r"[ !#-~\t]", separator):
        raise LexdbError(f"--separator must be one ASCII character or 'tab', not {quoted(name)}")
    return separator


def _well_formed_prefix(data: bytes, separator: str, layout: Layout) -> int:
    """How many bytes at the start are whole records of the right width, quoted as RFC 4180 says."""
    if not data or layout.spaced or layout.width > MOST_FAST_COLUMNS or data.startswith(b"\xef\xbb\xbf"):
        return 0
    mark = rf"\x{ord(separator):02x}"
    inside = r'[^"\r\n\t]|""' if separator == "\t" else r'[^"\r]|""|\r\n'
    start = rf'[^"{mark}\s]' if layout.width == 1 else rf'[^"{mark}\r\n]'
    cell = rf'(?:"(?:{inside})*"|{start}[^{mark}\r\n"]*){"" if layout.width == 1 else "?"}'
    record = mark.join(cell if position in layout.columns else "" for position in range(layout.width))
    try:
        text = pl.Series([data]).cast(pl.String)
    except pl.exceptions.PolarsError:
        return 0
    return len(data) - int(text.str.replace(rf"\A(?:{record}\r?\n)*", "").str.len_bytes()[0])


def _read_well_formed(data: bytes, line: int, separator: str, layout: Layout) -> tuple[Rows, int]:
    """The rows, and the number of the line after them."""
    # The made-up header keeps Polars from taking the first bytes for a compressed file's, or the first row for one.
    header = (separator.join(f'"{position}"' for position in range(layout.width)) + "\n").encode()
    frame = pl.read_csv(header + data, separator=separator, infer_schema=False, null_values=[""])
    frame = pl.DataFrame([frame.to_series(position).alias(name) for position, name in layout.columns.items()])
    lines, breaks = line_numbers(line, len(frame)), data.count(b"\n")
    if breaks > len(frame):
        inner = frame.select(pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True))).to_series()
        lines = lines + inner.cum_sum() - inner
    return Rows(frame, lines), line + breaks
