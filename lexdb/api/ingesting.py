"""`ingest`."""

from collections import Counter
from typing import Any

import polars as pl

from lexdb.api.base import Commands, check_name, read_options
from lexdb.errors import LexdbError, quoted
from lexdb.formats.sources import Paths, find_sources
from lexdb.progress import log
from lexdb.text.fingerprints import main_language
from lexdb.text.language import load_language


class Ingesting(Commands):
    def ingest(
        self,
        files: Paths,
        corpus: str,
        *,
        lang: str | None = None,
        replace: bool = False,
        append: bool = False,
        **options: Any,
    ) -> pl.DataFrame:
        """Add files to a corpus, all or none. Returns each file's counts: read = stored + skipped + rejected."""
        from lexdb.store import schema
        from lexdb.store.corpora import corpus_languages
        from lexdb.store.ingesting import Ingestion
        from lexdb.store.runner import workspace
        from lexdb.store.snapshots import now
        from lexdb.store.staging import stage

        if replace and append:
            raise LexdbError("give --replace or --append, not both")
        lang = lang and load_language(lang).code
        ingestion = Ingestion(check_name(corpus, "corpus"), read_options(options), replace, append)
        sources = find_sources(files)
        hashes = [source.sha256() if source.rereadable else None for source in sources]
        summaries: list[dict[str, Any] | None] = [None] * len(sources)
        if self.store.exists():
            with self.store.reading() as session:
                summaries = [
                    it and ingestion.already_read(session, source, it) or None
                    for source, it in zip(sources, hashes, strict=True)
                ]
        with workspace(self.limits) as (_, folder):
            staged = {
                index: stage(source, hashes[index], ingestion.options, folder / str(index), self.limits.threads)
                for index, source in enumerate(sources)
                if summaries[index] is None
            }
            if len(staged) == len(sources) and not any(
                file.rows or file.skipped or file.rejects for file in staged.values()
            ):
                raise sources[0].error("it holds no rows")
            with self.store.writing() as session:
                known = corpus_languages(session).get(corpus)
                if known is None:
                    found = main_language(sum((file.scripts for file in staged.values()), Counter[int]()))
                    session.core.execute(
                        schema.corpora.insert().values(name=corpus, lang=lang or found, created_at=now())
                    )
                elif lang not in (None, known):
                    raise LexdbError(f"corpus {quoted(corpus)} is {known}, not {lang}; ingest into another --corpus")
                for index, file in staged.items():
                    summaries[index] = ingestion.store(session, file)
        for summary in summaries:
            assert summary
            log.info("%s", _sentence(summary))
        return pl.DataFrame(summaries)


def _sentence(summary: dict[str, Any]) -> str:
    text = "{file}: {read:,} read, {stored:,} stored, {skipped:,} skipped".format(**summary)
    text += f" ({summary['skipped_as']})" if summary["skipped"] else ""
    text += f", {summary['rejected']:,} rejected" + (" (see the table rejected_rows)" if summary["rejected"] else "")
    return text + (f". Marked as noise: {summary['noise_as']}" if summary["noise"] else "")
