"""Lexicon files to a snapshot in which every term can match, and no two terms are the same."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from lexdb.classify.rules import Rules
from lexdb.classify.snapshot import NUMBERS, Provenance, Snapshot
from lexdb.classify.terms import TermKey, term_keys, with_emoticons, written_form
from lexdb.errors import LexdbError, quoted
from lexdb.formats.exporting import SIDECAR_SUFFIX, read_sidecar
from lexdb.formats.lexicon_files import read_entries
from lexdb.formats.rows import ReadOptions
from lexdb.formats.sources import Source
from lexdb.settings import Settings
from lexdb.text.fingerprints import fingerprints, main_language
from lexdb.text.language import Language, load_language


def import_snapshot(
    sources: Sequence[Source],
    options: ReadOptions,
    lang: str | None = None,
    settings: Settings | None = None,
    columns: tuple[str | int | None, str | int | None] = (None, None),
) -> tuple[Snapshot, list[str]]:
    """The snapshot, and a line for each term that was left out or merged."""
    sidecars = {f"{source}{SIDECAR_SUFFIX}" for source in sources}
    sources = [source for source in sources if str(source) not in sidecars]
    written = pl.concat(read_entries(source, options, *columns) for source in sources)
    exported = read_sidecar(sources[0], written) if len(sources) == 1 else None
    notes = []
    if exported and lang in (None, exported[0].language.code):
        snapshot, content_hash = exported
        if snapshot.content_hash == content_hash and not settings:
            return snapshot, []
        if snapshot.content_hash != content_hash:
            notes.append(f"{sources[0]}: changed since it was exported, so its hash is new")
    else:
        language = load_language(lang or main_language(Counter(fingerprints(written["term"])["script"])))
        snapshot = Snapshot(written, language, Rules(), Provenance())
    snapshot = snapshot.configured(settings or {})
    entries, language, left_out = matchable(written, snapshot.language)
    if entries.is_empty():
        raise LexdbError(f"{sources[0]}: none of its terms can match any text")
    entries = entries.with_columns(pl.col("origin").fill_null("import"))
    return replace(snapshot, entries=entries, language=language), notes + left_out


def matchable(written: pl.DataFrame, language: Language) -> tuple[pl.DataFrame, Language, list[str]]:
    """Entries from `read_entries`' rows. Terms that are the same once scanned become one, with their mean value."""
    terms = [written_form(term) if language.preprocess else term.strip() for term in written["term"]]
    language = with_emoticons(language, terms)
    groups: dict[TermKey, list[dict[str, Any]]] = defaultdict(list)
    notes = []
    for row, term, key in zip(written.iter_rows(named=True), terms, term_keys(language, terms), strict=True):
        if isinstance(key, str):
            notes.append(f"{_place(row)}: {quoted(row['term'])} can never match ({key}), and is left out")
        else:
            groups[key].append(row | {"stored": term})
    entries = []
    for rows in groups.values():
        entry = rows[0] | {"term": rows[0]["stored"]}
        if len(rows) > 1:
            _refuse_contradictions(rows)
            entry |= {
                name: sum(row[name] or 0 for row in rows) / len(rows) for name in NUMBERS if entry[name] is not None
            }
            merged = (
                f"is the same term as {quoted(rows[0]['term'])} ({_place(rows[0])}); their value is {entry['value']:g}"
            )
            notes += [f"{_place(row)}: {quoted(row['term'])} {merged}" for row in rows[1:]]
        entries.append(entry)
    return pl.DataFrame(entries, schema=written.schema), language, notes


def _refuse_contradictions(rows: list[dict[str, Any]]) -> None:
    firsts: dict[str, dict[str, Any]] = {}
    for row in rows:
        first = firsts.setdefault(row["stored"], row)
        if first["value"] != row["value"] and not (row["published"] and first["published"]):
            raise LexdbError(
                f"{_place(row)}: {quoted(row['term'])} is {row['value']:g} here and {first['value']:g} at "
                f"{_place(first)}. Keep one of them"
            )


def _place(row: dict[str, Any]) -> str:
    return f"{row['file']}, line {row['line']}"
