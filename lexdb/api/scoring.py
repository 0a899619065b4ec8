"""`score` and `explain`."""

import functools
import itertools
import json
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from lexdb.api.base import Commands, Names, as_names, read_options, uses_spark
from lexdb.builtin import load_builtin
from lexdb.classify.lexicon import Lexicon, Scorer
from lexdb.classify.results import RESULT_SCHEMA, input_name
from lexdb.errors import LexdbError, listed
from lexdb.formats.output.paths import PathLike, check_output
from lexdb.formats.output.writers import output_format, write_frames
from lexdb.formats.posts.columns import Columns
from lexdb.formats.posts.tweet_file import TweetFile, conformed, merged_schema, shared_schema
from lexdb.formats.reading import RECORD, ReadOptions, Rows
from lexdb.formats.sources import Paths, Source, find_sources
from lexdb.progress import log, progress
from lexdb.resources import in_parallel
from lexdb.text.scanner import text_series

MOST_REJECTS_SHOWN = 20


class Scoring(Commands):
    def score(
        self,
        files: Paths | None = None,
        *,
        text: Names | None = None,
        corpus: Names | None = None,
        lexicon: str | Lexicon | None = None,
        output: PathLike | None = None,
        format: str | None = None,
        engine: str = "local",
        master: str | None = None,
        **options: Any,
    ) -> pl.DataFrame | None:
        """One row for each input row, in order. With `output` ("-" is standard output) they are streamed there."""
        if sum(given is not None for given in (files, text, corpus)) != 1:
            raise LexdbError("give one thing to score: files (- for standard input), --text or --corpus")
        if uses_spark(engine, master):
            from lexdb.spark.scoring import score_paths

            reading = read_options(options)
            score_file = functools.partial(_score_alone, self.load(lexicon), reading)
            results, tally = score_paths(score_file, files, output, format, reading.verbatim, master)
            log.info("%s", _summary(tally))
            return results
        sources, reading = [] if files is None else find_sources(files), read_options(options)
        path = None if output in (None, "-") else check_output(output, self.path, [it.path or 0 for it in sources])
        kind = None if output is None else output_format(path, format)
        scorer, tally = self.load(lexicon), Counter[str]()
        if corpus is not None:
            frames = self._score_corpora(scorer, as_names(corpus))
        elif text is not None:
            texts = text_series([text] if isinstance(text, str) else list(text)).alias("text")
            frames = iter([scorer.score(texts).insert_column(0, texts)])
        else:
            frames = self._score_files(scorer, sources, reading, tally, kind, self.limits.threads)
            frames = itertools.chain([next(frames, pl.DataFrame(schema={"text": pl.String, **RESULT_SCHEMA}))], frames)
        # A bar would be drawn over rows that go to the terminal, and a stream has no end to wait for.
        to_terminal = output == "-" and sys.stdout.isatty()
        frames = _tallied(frames, tally, with_bar=not to_terminal and all(it.rereadable for it in sources))
        if kind:
            write_frames(frames, path, kind, reading.verbatim)
        results = None if kind else _joined(frames)
        if text is None or tally["unscored"]:
            log.info("%s", _summary(tally))
        return results

    def explain(self, text: str, lexicon: str | Lexicon | None = None) -> pl.DataFrame:
        return self.load(lexicon).explain(text)

    @staticmethod
    def _score_files(
        scorer: Scorer, sources: list[Source], options: ReadOptions, tally: Counter[str], kind: str | None, threads: int
    ) -> Iterator[pl.DataFrame]:
        as_json = kind in ("json", "jsonl")
        fixed_columns = kind is not None and not as_json
        schema = shared_schema(sources, options) if fixed_columns else None
        notes: list[str] = []

        def batches() -> Iterator[tuple[Rows, Columns]]:
            nonlocal schema
            for source in sources:
                file, skipped = TweetFile(replace(source, live=True), options), Counter[str]()
                for rows, columns in file.for_scoring(as_json):
                    skipped += rows.skipped
                    _count_rejects(source, rows, tally)
                    if rows.frame.width:
                        schema = schema or (rows.frame.schema if fixed_columns else None)
                        if schema and (new := [name for name in rows.frame.columns if name not in schema]):
                            raise source.error(
                                f"a later record adds {listed(new)}, which the header lacks; use --format jsonl"
                            )
                        yield rows, columns
                notes.append(f"{source}: {_taken(file.columns, skipped)}")
                tally["skipped"] += skipped.total()

        def scored(batch: tuple[Rows, Columns], threads: int = 1) -> pl.DataFrame:
            rows, columns = batch
            frame = rows.frame
            results = scorer.score(columns.texts(frame), threads, marks=frame[columns.lang] if columns.lang else None)
            if rows.extra is not None:  # JSON to JSON: values keep their types
                return results.insert_column(0, _renamed_keys(rows.extra, frame.columns).alias(RECORD))
            frame = conformed(frame, schema) if schema else frame
            return frame.rename(input_name).hstack(results)

        # Reading ahead would hold a live stream's answer back until its next line came.
        if all(source.rereadable for source in sources):
            yield from in_parallel(scored, batches(), threads)
        else:
            yield from (scored(batch, threads) for batch in batches())
        for note in notes:
            log.info("%s", note)

    def _score_corpora(self, scorer: Scorer, names: list[str]) -> Iterator[pl.DataFrame]:
        from lexdb.store.corpora import describe_corpora
        from lexdb.store.runner import workspace, write_scratch

        with workspace(self.limits) as (_, folder):
            parts, used = list[Path](), set[str]()
            with self.store.reading() as session:
                described = describe_corpora(session, names)
                for tweets in session.sql.batches("corpus/tweets", corpora=names):
                    results = scorer.score(tweets["text"], self.limits.threads, marks=tweets["lang"])
                    used.update(results["sentiment_lexicon"].drop_nulls().unique())
                    parts.append(folder / f"{len(parts)}.parquet")
                    write_scratch(tweets.hstack(results), parts[-1])
            routed = [reference.partition("@")[0] for reference in sorted(used)]
            lexica = [scorer] if isinstance(scorer, Lexicon) else list(map(load_builtin, routed))
            with self.store.writing() as session:
                if describe_corpora(session, names) != described:
                    raise LexdbError("the corpus changed while it was being scored; run the command again")
                for lexicon in lexica:
                    if not self._keep(session, lexicon):
                        raise LexdbError(
                            f"{lexicon.reference} is not in this store, so scores cannot be kept under its name"
                        )
                    key = {"name": lexicon.name, "version": lexicon.version, "corpora": names}
                    session.sql.execute("corpus/drop_scores", **key)
                    session.sql.execute("corpus/add_scores", parts=list(map(str, parts)), **key)
            for part in parts:
                yield pl.read_parquet(part, glob=False, hive_partitioning=False)


def _taken(columns: Columns | None, skipped: Counter[str]) -> str:
    reasons = ", ".join(f"{reason} {count:,}" for reason, count in skipped.most_common())
    return (columns.described(storing=False) if columns else "no rows") + (reasons and f"; skipped: {reasons}")


def _count_rejects(source: Source, rows: Rows, tally: Counter[str]) -> None:
    for reject in rows.rejects:
        tally["rejected"] += 1
        if tally["rejected"] <= MOST_REJECTS_SHOWN:
            log.warning("%s", source.error(f"rejected: {reject.reason}", reject.line))


def _score_alone(
    scorer: Scorer, options: ReadOptions, source: Source, tally: Counter[str], kind: str | None
) -> Iterator[pl.DataFrame]:
    """One file, as a Spark task scores it."""
    return _tallied(Scoring._score_files(scorer, [source], options, tally, kind, 1), tally, with_bar=False)


def _renamed_keys(records: pl.Series, keys: list[str]) -> pl.Series:
    if all(input_name(key) == key for key in keys):
        return records
    renamed = ({input_name(key): value for key, value in json.loads(it).items()} for it in records)
    return pl.Series([json.dumps(it, ensure_ascii=False, separators=(",", ":")) for it in renamed], dtype=pl.String)


def _joined(frames: Iterator[pl.DataFrame]) -> pl.DataFrame:
    """The results stay last, even if a later file brings new columns."""
    batches = list(frames)
    schema = merged_schema([batch.schema for batch in batches])
    whole = pl.concat(conformed(batch, schema) for batch in batches)
    return pl.DataFrame(sorted(whole, key=lambda column: column.name in RESULT_SCHEMA))


def _tallied(frames: Iterator[pl.DataFrame], tally: Counter[str], with_bar: bool) -> Iterator[pl.DataFrame]:
    with progress("Scoring") if with_bar else nullcontext(lambda _rows: None) as advance:
        for frame in frames:
            for label, count in frame["sentiment_label"].value_counts().iter_rows():
                tally[label or "unscored"] += count
            advance(len(frame))
            yield frame


def _summary(tally: Counter[str]) -> str:
    labels = ("positive", "neutral", "negative")
    rows = sum(tally[label] for label in (*labels, "unscored"))
    text = f"{rows:,} {'row' if rows == 1 else 'rows'}: " + ", ".join(f"{tally[label]:,} {label}" for label in labels)
    others = {
        "unscored": "not scored (no text, or another language or script)",
        "skipped": "skipped that are no posts",
        "rejected": "broken records rejected",
    }
    return "; ".join([text, *(f"{tally[key]:,} {words}" for key, words in others.items() if tally[key])])
