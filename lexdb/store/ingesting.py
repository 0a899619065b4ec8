"""Ingest's second half: staged files into a corpus, with nothing stored twice."""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import polars as pl
import sqlalchemy as sa

from lexdb.formats.rows import ReadOptions, Reject
from lexdb.formats.sources import STDIN, Source
from lexdb.store.connection import Session
from lexdb.store.corpora import drop_sources
from lexdb.store.schema import sources, tweets
from lexdb.store.snapshots import now
from lexdb.store.staging import StagedFile
from lexdb.text.scanner import without_surrogates

Summary = dict[str, Any]
Stage = Callable[[Source, str | None, ReadOptions], StagedFile]


@dataclass(frozen=True)
class Ingestion:
    """One run of `ingest` into one corpus."""

    corpus: str
    stage: Stage
    replace: bool = False
    append: bool = False

    def prepare(self, source: Source, options: ReadOptions, known: list[sa.Row[Any]]) -> StagedFile:
        """Read a file, unless the corpus has it byte for byte."""
        sha256 = source.sha256() if source.rereadable else None
        unread = StagedFile(source, sha256 or "", options)
        if sha256 and not self.replace and self._earlier_reading(unread, known):
            return unread
        return self.stage(source, sha256, options)

    def known(self, session: Session) -> list[sa.Row[Any]]:
        query = sa.select(sources).where(sources.c.corpus == self.corpus).order_by(sources.c.source_id)
        return list(session.core.execute(query))

    def store(self, session: Session, files: list[StagedFile]) -> list[Summary]:
        hashes, paths = {file.sha256 for file in files}, {_path(it.source) for it in files if it.source.rereadable}
        old = [row.source_id for row in self.known(session) if row.sha256 in hashes or row.path in paths]
        if not (self.replace and old):
            return [self._add(session, file) for file in files]
        later = [it for it in self.known(session) if it.source_id > old[0] and it.source_id not in old]
        dropped = session.sql.frame("ingest/row_keys", source_ids=old)
        self._drop(session, old)
        summaries = [self._add(session, file) for file in files]
        # A later file may have skipped, as copies, rows that are now gone.
        skippers = [row for row in later if row.rows_skipped]
        if skippers and len(session.sql.frame("ingest/gone_rows", dropped=dropped, corpus=self.corpus)):
            again = [self._read_again(row) for row in skippers]
            self._drop(session, [row.source_id for row in skippers])
            summaries += [self._add(session, file, read_before=True) for file in again]
        return summaries

    def _read_again(self, row: sa.Row[Any]) -> StagedFile:
        source = Source(None if row.path == STDIN else Path(row.path))
        if not source.rereadable or source.sha256() != row.sha256:
            raise source.error(
                "it may share rows that --replace would remove, and is not there as it was ingested. "
                "Put it back, name its new version too, or use --append"
            )
        return self.stage(source, row.sha256, ReadOptions(**json.loads(row.options), skip_bad=row.rows_rejected > 0))

    def _earlier_reading(self, file: StagedFile, known: list[sa.Row[Any]]) -> sa.Row[Any] | None:
        """The corpus's record of the same bytes, read the same way."""
        same = [row for row in known if row.sha256 == file.sha256]
        alike = [row for row in same if row.options == _options_json(file.options)]
        if same and not alike and not self.append:
            raise file.source.error(
                "the corpus has this file, read with other options. Add --replace to read it anew, or --append"
            )
        return alike[0] if alike else None

    def _add(self, session: Session, file: StagedFile, read_before: bool = False) -> Summary:
        known = self.known(session)
        same_path = [row for row in known if row.path == _path(file.source)]
        source_id = (session.core.scalar(sa.select(sa.func.max(sources.c.source_id))) or 0) + 1
        if earlier := self._earlier_reading(file, known):
            summary = _summary(file.source, 0, Counter({"file already in the corpus": earlier.rows_read}), 0, Counter())
            # A copy under another name is recorded, so that its rows outlive a --replace of the first.
            if file.source.rereadable and not any(row.sha256 == file.sha256 for row in same_path):
                _record(session, source_id, self.corpus, file, earlier.format, summary)
            return summary
        if not file.format:
            raise file.source.error("the corpus changed while it was being read; run the command again")
        if same_path and file.source.rereadable and file.with_id < file.rows and not (self.append or read_before):
            raise file.source.error(
                "it has changed since it was ingested, and has no ids to tell new rows by. "
                "Add --replace to put it in place of its old rows, or --append to add all its rows"
            )
        summary = self._add_rows(session, source_id, file)
        _record(session, source_id, self.corpus, file, file.format, summary)
        return summary

    def _add_rows(self, session: Session, source_id: int, file: StagedFile) -> Summary:
        stored, noise = 0, Counter[str]()
        if file.parts:
            first_id = (session.core.scalar(sa.select(sa.func.max(tweets.c.tweet_id))) or 0) + 1
            inputs = {"parts": list(map(str, file.parts)), "corpus": self.corpus, "source_id": source_id}
            stored = session.sql.execute("ingest/add_tweets", first_id=first_id, **inputs)
            noise.update(dict(session.sql.frame("ingest/noise_counts", source_id=source_id).iter_rows()))
        if file.rejects:
            rejects = pl.DataFrame(file.rejects, schema=list(Reject._fields), orient="row")
            session.sql.append("rejected_rows", rejects.with_columns(source_id=source_id))
        skipped = file.skipped + Counter({"already in the corpus": file.rows - stored})
        return _summary(file.source, stored, skipped, len(file.rejects), noise)

    def _drop(self, session: Session, source_ids: list[int]) -> None:
        drop_sources(session, source_ids)
        session.sql.execute("ingest/unmark_repeats", corpus=self.corpus)


def _record(session: Session, source_id: int, corpus: str, file: StagedFile, kind: str, summary: Summary) -> None:
    row = {"source_id": source_id, "corpus": corpus, "path": _path(file.source), "sha256": file.sha256, "format": kind}
    row |= {f"rows_{name}": summary[name] for name in ("read", "stored", "skipped", "rejected")}
    session.core.execute(sources.insert().values(options=_options_json(file.options), created_at=now(), **row))


def _options_json(options: ReadOptions) -> str:
    given = {name: value for name, value in asdict(options).items() if value and name != "skip_bad"}
    return json.dumps({name: str(it) if type(it) is int else it for name, it in given.items()}, sort_keys=True)


def _path(source: Source) -> str:
    return STDIN if source.path is None else without_surrogates(str(source.path.resolve()))


def _summary(source: Source, stored: int, skipped: Counter[str], rejected: int, noise: Counter[str]) -> Summary:
    return {
        "file": without_surrogates(str(source)),
        "read": stored + skipped.total() + rejected,
        "stored": stored,
        "skipped": skipped.total(),
        "rejected": rejected,
        "noise": noise.total(),
        "skipped_as": ", ".join(f"{reason} {count:,}" for reason, count in skipped.most_common() if count),
        "noise_as": ", ".join(f"{reason} {count:,}" for reason, count in noise.most_common()),
    }
