"""`evaluate` and `coverage`."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from lexdb.api.base import Lexica, Names, as_names
from lexdb.api.building import Building
from lexdb.classify.lexicon import Lexicon
from lexdb.classify.scoring import in_languages
from lexdb.errors import LexdbError
from lexdb.model.snapshot import Snapshot
from lexdb.progress import log
from lexdb.settings import Settings

if TYPE_CHECKING:
    from lexdb.evaluate.lessons import Overlap
    from lexdb.store.runner import Sql
    from lexdb.store.scanned import ScannedCorpus

Results = list[tuple[Lexicon, str, dict[str, Any]]]


class Measuring(Building):
    def evaluate(
        self,
        corpus: Names,
        lexicon: Lexica = (),
        *,
        method: str | None = None,
        folds: int = 10,
        seed: Lexica = (),
        set: Settings | None = None,
        errors: bool = False,
        top: int = 20,
    ) -> pl.DataFrame:
        """One row for each lexicon and labelled corpus; or, with `method`, one row of cross-validated figures.

        From the second lexicon on, `difference` is against the first. Figures under `set` are not stored.
        With `errors`, one row for each of the `top` terms behind one lexicon's mistakes.
        """
        from lexdb.evaluate.metrics import confusion, difference, figures
        from lexdb.model.classes import class_numbers
        from lexdb.store import schema
        from lexdb.store.runner import workspace

        names, lexica = as_names(corpus), self._lexica(lexicon or ())
        if method is not None:
            if errors:
                raise LexdbError("--errors blames the terms of one lexicon; give --lexicon, not --method")
            if lexica:
                raise LexdbError("give --lexicon to measure a lexicon, or --method to cross-validate; not both")
            return self._cross_validate(names, method, folds, seed, set or {})
        described = self._described(names)
        lexica = shaped = lexica or self._lexica(sorted({it["lang"] for it in described.values()}))
        if set:
            lexica = [Lexicon(it.snapshot.configured(set)) for it in lexica]
        if errors:
            blamed = self._errors(_only(lexica, "--errors"), names, check_top(top))
            self._seen(shaped[0].reference, [shaped[0].snapshot], names)
            return blamed
        labelled, results = self._labelled(names), []
        with workspace(self.limits) as (sql, _):
            for name in names:
                tweets = labelled.filter(pl.col("corpus") == name)
                truth = class_numbers(tweets["label"])
                verdicts = [
                    class_numbers(
                        it.score(tweets["text"], self.limits.threads, marks=tweets["lang"])["sentiment_label"]
                    )
                    for it in lexica
                ]
                for index, measured in enumerate(lexica):
                    row = figures(confusion(sql, truth, verdicts[index]))
                    row |= self._seen(measured.reference, [shaped[index].snapshot], [name])
                    results.append(
                        (measured, name, row | (difference(truth, verdicts[0], verdicts[index]) if index else {}))
                    )
        if not set:
            self._store_results(schema.evaluations, results, described, labelled)
        return _frame(results)

    def coverage(self, lexicon: Lexica, corpus: Names, *, unknown: bool = False, top: int = 50) -> pl.DataFrame:
        """NZS, TwM, WiL and FWiL: one row for each lexicon and corpus.

        With `unknown`, one row for each of the `top` commonest words that one lexicon lacks, as `edit` can read them.
        """
        from lexdb.store import schema

        lexica, names = self._lexica(lexicon), as_names(corpus)
        if not lexica or not names:
            raise LexdbError("name a lexicon, and a corpus with --corpus")
        if unknown:
            return self._unknown(_only(lexica, "--unknown"), names, check_top(top))
        described = self._described(names)
        results = [(measured, name, self._coverage(measured, [name])) for measured in lexica for name in names]
        self._store_results(schema.coverage_metrics, results, described)
        return _frame(results)

    def _coverage(self, lexicon: Lexicon, corpora: list[str]) -> dict[str, Any]:
        from lexdb.evaluate.coverage import coverage

        with self._scanned(corpora, lexicon) as scanned:
            return coverage(lexicon.classifier, scanned)

    def _unknown(self, lexicon: Lexicon, corpora: list[str], top: int) -> pl.DataFrame:
        from lexdb.evaluate.unknown import unknown_words
        from lexdb.learn.topics import is_name, without_topics

        def is_topic(words: pl.DataFrame) -> pl.Series:
            others = without_topics(words.select(term="word"), lexicon.snapshot.language)["term"]
            return words.select(is_name() | ~pl.col("word").is_in(others.to_list())).to_series()

        with self._scanned(corpora, lexicon) as scanned:
            return unknown_words(lexicon.classifier, scanned, top, is_topic)

    def _errors(self, lexicon: Lexicon, corpora: list[str], top: int) -> pl.DataFrame:
        from lexdb.evaluate.blame import terms_behind_mistakes
        from lexdb.evaluate.matched import keep_matches
        from lexdb.store.runner import BATCH_ROWS, workspace

        tweets = self._labelled(corpora).iter_slices(BATCH_ROWS)
        with workspace(self.limits) as (sql, folder):
            keep_matches(lexicon.classifier, tweets, sql, folder, self.limits.threads)
            return terms_behind_mistakes(sql, lexicon.snapshot.rules, top)

    def _keep_matches(
        self, sql: "Sql", folder: Path, corpora: list[str], lexica: dict[str, Lexicon], by: str | None = None
    ) -> None:
        """Give `sql` each lexicon's tables, under its key as their prefix, from one reading of the store."""
        from lexdb.evaluate.matched import corpus_tweets, keep_matches
        from lexdb.store.corpora import describe_corpora

        with self.store.reading() as session:
            describe_corpora(session, corpora)
            for prefix, lexicon in lexica.items():
                tweets = corpus_tweets(session, corpora, by)
                keep_matches(lexicon.classifier, tweets, sql, folder, self.limits.threads, prefix)

    @contextmanager
    def _scanned(self, corpora: list[str], lexicon: Lexicon) -> "Iterator[ScannedCorpus]":
        """Every tweet with a text, noise included, as `lexicon` reads it."""
        from lexdb.store.corpora import describe_corpora
        from lexdb.store.runner import workspace
        from lexdb.store.scanned import ScannedCorpus

        with workspace(self.limits) as (sql, folder):
            with self.store.reading() as session:
                describe_corpora(session, corpora)
                tweets = (batch.drop_nulls("text") for batch in session.sql.batches("corpus/tweets", corpora=corpora))
                tweets = (
                    it.with_columns(text=in_languages(it["text"], it["lang"], lexicon.languages)) for it in tweets
                )
                scanned = ScannedCorpus(tweets, lexicon.snapshot.language, sql, folder, self.limits.threads)
            yield scanned

    def _cross_validate(
        self, names: list[str], method: str, folds: int, seed: Lexica, settings: Settings
    ) -> pl.DataFrame:
        from lexdb.evaluate.folds import cross_validate
        from lexdb.evaluate.metrics import confusion, figures
        from lexdb.model.classes import class_numbers
        from lexdb.store.runner import workspace

        recipe = self._recipe(names, method, seed, settings)
        names = [it["name"] for it in recipe.corpora if it["labelled"]] or names
        labelled = self._labelled(names)

        def build(held_out: pl.Series) -> Lexicon:
            with recipe.job(self.store, self.limits, held_out) as job:
                return Lexicon(recipe.build(job).snapshot)

        verdicts = cross_validate(labelled, folds, build)
        with workspace(self.limits) as (sql, _):
            row = figures(confusion(sql, class_numbers(labelled["label"]), verdicts))
        row |= self._seen("a seed", recipe.seeds, names)
        return pl.DataFrame([{"lexicon": f"{method} ({folds} folds)", "corpus": "+".join(names)} | row])

    def _seen(self, subject: str, snapshots: list[Snapshot], corpora: list[str]) -> dict[str, int]:
        """How many of the tweets cannot test these snapshots, with a warning if they are enough to matter."""
        seen = self._overlap(snapshots, corpora)
        if caution := seen.caution():
            log.warning("%s: %s %s", "+".join(corpora), subject, caution)
        return {"tweets_learned_from": seen.learned_from, "tweets_tuned_on": seen.tuned_on}

    def _overlap(self, snapshots: list[Snapshot], corpora: list[str]) -> "Overlap":
        from lexdb.evaluate.lessons import overlap

        with self.store.reading() as session:
            return overlap(session, snapshots, corpora)

    def _described(self, corpora: list[str]) -> dict[str, dict[str, Any]]:
        from lexdb.store.corpora import describe_corpora

        with self.store.reading() as session:
            return {it["name"]: it for it in describe_corpora(session, corpora)}

    def _store_results(
        self, table: Any, results: Results, described: dict[str, dict[str, Any]], labelled: pl.DataFrame | None = None
    ) -> None:
        """Each with the files, and the `labelled` rows, that it is of."""
        from lexdb.store.row_sets import drop_unused_rows, keep_rows
        from lexdb.store.snapshots import replace_results

        with self.store.writing() as session:
            for lexicon, corpus, row in results:
                if session.sql.frame("corpus/describe", corpora=[corpus]).to_dicts() != [described[corpus]]:
                    log.warning("%s changed while it was being measured, so its figures are not stored", corpus)
                elif self._keep(session, lexicon):
                    of = {"files": json.dumps(described[corpus]["files"])}
                    if labelled is not None:
                        of["rows_hash"] = keep_rows(session, labelled.filter(corpus=corpus))
                    replace_results(session, table, lexicon.snapshot, corpus, row | of)
            drop_unused_rows(session)


def _frame(results: Results) -> pl.DataFrame:
    rows = [{"lexicon": lexicon.reference, "corpus": corpus} | row for lexicon, corpus, row in results]
    return pl.DataFrame(rows, infer_schema_length=None)


def check_top(top: int) -> int:
    if not 1 <= top <= 10**9:
        raise LexdbError("--top must be from 1 to 1,000,000,000")
    return top


def _only(lexica: list[Lexicon], flag: str) -> Lexicon:
    if len(lexica) != 1:
        raise LexdbError(f"{flag} looks at one lexicon at a time; name just one")
    return lexica[0]
