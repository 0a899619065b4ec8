"""Whose labels shaped a lexicon, and so which tweets cannot test it. Tweets are told by their text, never by a name."""

import datetime
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import polars as pl
import sqlalchemy as sa

from lexdb.builtin import is_builtin, load_builtin
from lexdb.model.snapshot import Provenance, Snapshot
from lexdb.store.connection import Session
from lexdb.store.row_sets import keep_rows
from lexdb.store.schema import lessons, lexicon_versions, sources
from lexdb.store.snapshots import has_snapshot, is_snapshot, provenance_of

CHANCE_SHARE = 0.01  # unrelated corpora share a few texts such as "thanks!", too few to move a figure


class Lesson(NamedTuple):
    use: str
    rows_hash: str | None = None
    sha256: str | None = None


class Overlap(NamedTuple):
    tweets: int
    learned_from: int
    tuned_on: int

    def caution(self) -> str | None:
        """What to tell of the lexicon, as a sentence that lacks only its subject."""
        counts = {"learned from": self.learned_from, "was tuned on": self.tuned_on}
        told = [
            f"{verb} this corpus ({count:,} of {self.tweets:,} labelled tweets)"
            for verb, count in counts.items()
            if count and count >= CHANCE_SHARE * self.tweets
        ]
        return f"{' and '.join(told)}, so it will do worse on new tweets" if told else None


def overlap(session: Session, snapshots: Iterable[Snapshot], corpora: list[str]) -> Overlap:
    return overlap_with(session, snapshots, session.sql.frame("catalogue/labelled_keys", corpora=corpora))


def overlap_with(session: Session, snapshots: Iterable[Snapshot], measured: pl.DataFrame) -> Overlap:
    """`measured` has a `text_key` for each labelled tweet."""
    known = _frame({lesson for snapshot in snapshots for lesson in _lessons_of(session, snapshot)})
    return Overlap(*session.sql.frame("catalogue/overlap", its_lessons=known, measured=measured).row(0))


def parents_of(session: Session, provenance: Provenance) -> list[Provenance | None]:
    """What it was made from: its parent first, then its seeds. None for one that the store does not have."""
    seeds = [it["lexicon"] for it in provenance.parameters.get("seeds") or ()]
    references = dict.fromkeys(filter(None, [provenance.parent, *seeds]))
    return [next((its for _, its in _find(session, it)), None) for it in references]


def record_lessons(session: Session, saved: Snapshot, parent: Snapshot | None, tuning: pl.DataFrame | None) -> None:
    """A new snapshot gets its ancestors' lessons too, so that it needs none of them later."""
    provenance = saved.provenance
    if parent:
        found = _lessons_of(session, parent)
    else:
        found = _inherited(session, list(_ancestors(session, saved.content_hash, provenance)))
        for corpus in provenance.corpora:
            found |= _learned(session, corpus)
    if tuning is not None:
        found.add(Lesson("tuned", keep_rows(session, tuning)))
    rows = _frame(found).with_columns(name=pl.lit(provenance.name), version=provenance.version)
    session.sql.append(lessons.name, rows)


def _learned(session: Session, corpus: dict[str, Any]) -> set[Lesson]:
    """Its very rows, if the store has the corpus as it was learned from."""
    names = [corpus["name"]]
    now = session.sql.frame("corpus/describe", corpora=names).select("files", "labelled").rows()
    if corpus.get("labels") == "categories":
        tweets = session.sql.frame("corpus/category_labelled", corpora=names)
        if corpus["labelled"] and [(files, len(tweets)) for files, _ in now] == [(corpus["files"], corpus["labelled"])]:
            return {Lesson("learned", keep_rows(session, tweets))}
    elif corpus["labelled"] and now == [(corpus.get("files"), corpus["labelled"])]:
        return {Lesson("learned", keep_rows(session, session.sql.frame("catalogue/labelled_keys", corpora=names)))}
    return _files([corpus])


def _lessons_of(session: Session, snapshot: Snapshot) -> set[Lesson]:
    if has_snapshot(session, snapshot):
        return _inherited(session, [(snapshot.content_hash, snapshot.provenance)])
    ancestors = _ancestors(session, snapshot.content_hash, snapshot.provenance)
    return _files(snapshot.provenance.corpora) | _inherited(session, list(ancestors))


def _inherited(session: Session, waiting: list[tuple[str, Provenance]]) -> set[Lesson]:
    """Built-ins and 0.1.0's snapshots have no recorded lessons; theirs are worked out from where they came from."""
    found, visited = set[Lesson](), set[str]()
    while waiting:
        content_hash, its = waiting.pop()
        if its.reference in visited:
            continue
        visited.add(its.reference)
        query = sa.select(*lessons.c[Lesson._fields]).where(is_snapshot(lessons, its.name, its.version))
        if recorded := {Lesson(*row) for row in session.core.execute(query)}:
            found |= recorded
        else:
            found |= _files(its.corpora) | _tuning_files(session, its)
            waiting += [*_ancestors(session, content_hash, its), *_find(session, its.parent)]
    return found


def _files(corpora: list[dict[str, Any]]) -> set[Lesson]:
    return {Lesson("learned", sha256=file) for it in corpora if it["labelled"] for file in it.get("files") or ()}


def _tuning_files(session: Session, provenance: Provenance) -> set[Lesson]:
    """Only the corpora's names are known. A file that came later is of another corpus, or was not there yet."""
    if not (names := provenance.parameters.get("tuned_on")) or not provenance.created_at:
        return set()
    made = datetime.datetime.fromisoformat(provenance.created_at)
    query = sa.select(sources.c.sha256).where(sources.c.corpus.in_(names), sources.c.created_at <= made)
    return {Lesson("tuned", sha256=file) for file in session.core.scalars(query)}


def _ancestors(session: Session, content_hash: str, provenance: Provenance) -> Iterator[tuple[str, Provenance]]:
    """Its seeds, and what it was exported from. Their hashes tell them from namesakes in another store."""
    exported = provenance.parameters.get("exported", {})
    wanted = [(it["lexicon"], it["content_hash"]) for it in (exported or provenance.parameters).get("seeds") or ()]
    for reference, its_hash in [*wanted, (exported.get("lexicon"), content_hash)]:
        yield from (found for found in _find(session, reference) if found[0] == its_hash)


def _find(session: Session, reference: str | None) -> list[tuple[str, Provenance]]:
    name, _, version = (reference or "").partition("@")
    columns = lexicon_versions.c
    query = sa.select(lexicon_versions).where(sa.func.concat(columns.name, "@", columns.version) == reference)
    found = [(row.content_hash, provenance_of(row)) for row in session.core.execute(query)]
    if version.isdecimal() and is_builtin(name, int(version)):  # a user's lexicon may be its namesake
        builtin = load_builtin(name, int(version))
        return list((dict(found) | {builtin.content_hash: builtin.snapshot.provenance}).items())
    return found


def _frame(found: set[Lesson]) -> pl.DataFrame:
    return pl.DataFrame(sorted(found, key=str), dict.fromkeys(Lesson._fields, pl.String), orient="row")
