"""Ingest's second half: staged files into a corpus, with nothing stored twice."""

import json
from collections import Counter
from dataclasses import asdict, dataclass
from typing import Any

import polars as pl
import sqlalchemy as sa

from lexdb.formats.rows import ReadOptions, Reject
from lexdb.formats.sources import Source
from lexdb.store.connection import Session
from lexdb.store.corpora import drop_sources
from lexdb.store.schema import sources, tweets
from lexdb.store.snapshots import now
from lexdb.store.staging import StagedFile
from lexdb.text.scanner import without_surrogates


@dataclass(frozen=True)
class Ingestion:
    """One run of `ingest` into one corpus."""

    corpus: str
    options: ReadOptions
    replace: bool = False
    append: bool = False

    def already_read(self, session: Session, source: Source, sha256: str) -> dict[str, Any] | None:
        """The summary of skipping a file that the corpus has, byte for byte and read the same way."""
        same = [row for row in self._known(session) if row.sha256 == sha256]
        if not same or self.replace:
            return None
        alike = [row for row in same if row.options == self._options_json()]
        if alike:
            return _summary(source, 0, Counter({"file already in the corpus": alike[0].rows_read}), 0, Counter())
        if not self.append:
            raise source.error(
                "the corpus has this file, read with other options. Add --replace to read it anew, or --append"
            )
        return None

    def store(self, session: Session, staged: StagedFile) -> dict[str, Any]:
        path = _path(staged.source)
        if skipped_whole := self.already_read(session, staged.source, staged.sha256):
            return skipped_whole
        same_path = [row for row in self._known(session) if row.path == path and staged.source.rereadable]
        if self.replace:
            same = [row for row in self._known(session) if row.sha256 == staged.sha256]
            self._drop(session, sorted({row.source_id for row in same + same_path}))
        elif same_path and staged.with_id < staged.rows and not self.append:
            raise staged.source.error(
                "it has changed since it was ingested, and has no ids to tell new rows by. "
                "Add --replace to put it in place of its old rows, or --append to add all its rows"
            )
        core = session.core
        source_id = (core.scalar(sa.select(sa.func.max(sources.c.source_id))) or 0) + 1
        first_id = (core.scalar(sa.select(sa.func.max(tweets.c.tweet_id))) or 0) + 1
        stored, noise = 0, Counter[str]()
        if staged.parts:
            inputs = {"parts": list(map(str, staged.parts)), "corpus": self.corpus, "source_id": source_id}
            stored = session.sql.execute("ingest/add_tweets", first_id=first_id, **inputs)
            noise.update(dict(session.sql.frame("ingest/noise_counts", source_id=source_id).iter_rows()))
        if staged.rejects:
            rejects = pl.DataFrame(staged.rejects, schema=list(Reject._fields), orient="row")
            session.sql.append("rejected_rows", rejects.with_columns(source_id=source_id))
        skipped = staged.skipped + Counter({"already in the corpus": staged.rows - stored})
        summary = _summary(staged.source, stored, skipped, len(staged.rejects), noise)
        row = {"source_id": source_id, "corpus": self.corpus, "path": path, "sha256": staged.sha256}
        row |= {f"rows_{name}": summary[name] for name in ("read", "stored", "skipped", "rejected")}
        core.execute(
            sources.insert().values(format=staged.format, options=self._options_json(), created_at=now(), **row)
        )
        return summary

    def _drop(self, session: Session, source_ids: list[int]) -> None:
        if source_ids:
            drop_sources(session, source_ids)
            session.sql.execute("ingest/unmark_repeats", corpus=self.corpus)

    def _known(self, session: Session) -> list[sa.Row[Any]]:
        return list(session.core.execute(sa.select(sources).where(sources.c.corpus == self.corpus)))

    def _options_json(self) -> str:
        given = {name: value for name, value in asdict(self.options).items() if value and name != "skip_bad"}
        return json.dumps({name: str(it) if type(it) is int else it for name, it in given.items()}, sort_keys=True)


def _path(source: Source) -> str:
    return "-" if source.path is None else without_surrogates(str(source.path.resolve()))


def _summary(source: Source, stored: int, skipped: Counter[str], rejected: int, noise: Counter[str]) -> dict[str, Any]:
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
