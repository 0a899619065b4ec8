"""The table that a lexicon with categories is exported as, read back; and its terms made fit to be a snapshot's."""

from dataclasses import replace

import polars as pl

from lexdb.classify.terms import TermKey, term_keys, with_emoticons, written_form
from lexdb.errors import LexdbError, listed, quoted
from lexdb.formats.lexica.entries import parse_value
from lexdb.formats.reading import ReadOptions
from lexdb.formats.sources import Source
from lexdb.formats.tables.any_format import read_table
from lexdb.formats.tables.headers import HeaderHints
from lexdb.model.categories import COLUMN_PREFIX
from lexdb.model.snapshot import NUMBERS, Snapshot


def read_exported_table(source: Source, options: ReadOptions, columns: list[str]) -> pl.DataFrame:
    """`term`, `origin`, any of the entries' numbers, and the categories' `columns`."""
    hints = HeaderHints(frozenset({"term"}), frozenset(), lambda _: False, "name its first column term", False)
    batches = []
    for rows in read_table(source, options, replace(hints, assume_header=True))[1]:
        if rows.rejects:
            raise source.error(rows.rejects[0].reason, rows.rejects[0].line)
        batches += [rows] if len(rows.frame) else []
    if not batches:
        raise source.error("it holds no entries")
    table = pl.concat([rows.frame for rows in batches], how="diagonal_relaxed")
    lines = pl.concat([rows.lines for rows in batches])
    if unknown := [name for name in table.columns if name.startswith(COLUMN_PREFIX) and name not in columns]:
        raise source.error(f"{listed(unknown)} is no category of the JSON beside it; move that away to import it anew")
    if absent := [name for name in ("term", *columns) if name not in table]:
        raise source.error(f"it lacks {listed(absent)}, which the JSON beside it has; move that away to import it anew")

    def numbers(name: str) -> pl.Series:
        cells = table[name].cast(pl.String).str.strip_chars().replace("", None)
        values = {cell: parse_value(cell) for cell in cells.drop_nulls().unique()}
        parsed = cells.replace_strict(values, default=None, return_dtype=pl.Float64)
        for row in (parsed.is_null() & cells.is_not_null()).arg_true().head(1):
            raise source.error(f"{quoted(cells[row])} under {quoted(name)} is no number", lines[row])
        return parsed.fill_null(0) if name in ("value", "subjectivity") else parsed

    terms = table["term"].cast(pl.String).fill_null("")
    for row in (~terms.is_first_distinct()).arg_true().head(1):
        raise source.error(f"{quoted(terms[row])} has a row already; keep one of them", lines[row])
    origins = [table["origin"].cast(pl.String)] if "origin" in table else []
    return pl.DataFrame([terms, *origins, *(numbers(name) for name in (*NUMBERS, *columns) if name in table)])


def settled(snapshot: Snapshot) -> tuple[Snapshot, list[str]]:
    """Terms that are the same once scanned become one, in all their categories; and a line for each that goes.

    Where they have a weight in the same category, or a value, it becomes their mean.
    """
    assert snapshot.categories
    written = snapshot.entries["term"].to_list()
    terms = [written_form(term) if snapshot.language.preprocess else term.strip() for term in written]
    language = with_emoticons(snapshot.language, terms, wildcards=True)
    keyed = zip(written, terms, term_keys(language, terms, wildcards=True), strict=True)
    kept, stored, notes = dict[TermKey, str](), dict[str, str](), list[str]()
    for original, term, key in sorted(keyed, key=lambda it: len(it[1])):
        if isinstance(key, str):
            notes.append(f"{quoted(original)} can never match ({key}), and is left out")
            continue
        if key in kept:
            notes.append(f"{quoted(original)} is the same term as {quoted(kept[key])}, which takes its categories")
        stored[original] = kept.setdefault(key, term)
    if not stored:
        raise LexdbError("none of the lexicon's terms can match any text")

    def merged(rows: pl.DataFrame, *keys: str) -> pl.DataFrame:
        rows = rows.filter(pl.col("term").is_in(list(stored))).with_columns(pl.col("term").replace(stored))
        return rows.group_by(keys).agg(pl.col(pl.Float64).mean(), pl.col(pl.String).exclude(keys).first())

    categories = replace(snapshot.categories, weights=merged(snapshot.categories.weights, "term", "category"))
    return replace(snapshot, entries=merged(snapshot.entries, "term"), language=language, categories=categories), notes
