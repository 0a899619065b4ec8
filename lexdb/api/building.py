"""`build` and `tune`."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from lexdb.api.base import Lexica, Names, as_names, check_name, read_options, uses_spark
from lexdb.api.saving import Saving
from lexdb.classify.lexicon import Lexicon
from lexdb.errors import LexdbError
from lexdb.formats.sources import Paths
from lexdb.model.rules import given_rules
from lexdb.model.snapshot import Snapshot
from lexdb.progress import log
from lexdb.settings import Settings
from lexdb.text.fingerprints import SECOND_LANGUAGE, fingerprints, sole_language
from lexdb.text.language import load_language

if TYPE_CHECKING:
    import polars as pl

    from lexdb.learn.job import Job
    from lexdb.learn.recipe import Recipe


class Building(Saving):
    def build(
        self,
        name: str,
        corpus: Names = (),
        *,
        method: str | None = None,
        seed: Lexica = (),
        tune_on: Names = (),
        search: bool = False,
        lang: str | None = None,
        set: Settings | None = None,
        credit: str | None = None,
        note: str | None = None,
        input: Paths = (),
        engine: str = "local",
        master: str | None = None,
        **options: Any,
    ) -> Lexicon:
        """Learn the next version of `name`. With no method and no seed, adapt the built-in lexicon to the corpus.

        Spark learns by PMI from the files in `input`, which it reads with `ingest`'s `options`.
        """
        from lexdb.evaluate.tuning import tune

        check_name(name)
        if search and not tune_on:
            raise LexdbError("--search needs labelled tweets to choose by; name them with --tune-on")
        if uses_spark(engine, master):
            if corpus or not input:
                raise LexdbError("--engine spark reads files, not the store: give --input in place of --corpus")
            if method not in (None, "pmi"):
                raise LexdbError("--engine spark builds only by --method pmi")
            if "entropy_stopwords" in (set or {}):
                raise LexdbError("--set entropy_stopwords needs the local engine")
            work = self._spark_job(input, options, master, seed, set or {}, lang)
        elif input or any(options.values()):
            read_options(options)
            raise LexdbError("--input and its read options need --engine spark; or ingest the files, and give --corpus")
        else:
            work = self._local_job(self._recipe(as_names(corpus), method, seed, set or {}, lang, asks=True))
        tuning = self._labelled(as_names(tune_on)) if tune_on else None
        with work as (recipe, job):
            if search and tuning is not None:
                from lexdb.learn.search import search_parameters

                built = search_parameters(recipe, job, tuning)
            else:
                built = recipe.build(job)
        for line in (f"Learning from {job.corpus.rows:,} tweets", *built.summary):
            log.info("%s", line)
        snapshot = built.snapshot
        if tuning is not None:
            snapshot, f1 = tune(snapshot, tuning, fixed=given_rules(set or {}))
            snapshot = snapshot.described(parameters=snapshot.provenance.parameters | {"tuned_on": as_names(tune_on)})
            log.info("Tuned to a weighted F1 of %.3f on %s", f1, ", ".join(as_names(tune_on)))
        credits = "\n".join(filter(None, (credit, snapshot.provenance.credit)))
        return self._save(snapshot.described(credit=credits or None, note=note), name, built.evidence, tuning)

    def tune(
        self,
        lexicon: str | Lexicon,
        corpus: Names,
        *,
        name: str | None = None,
        set: Settings | None = None,
        note: str | None = None,
    ) -> Lexicon:
        """The next version, with the constants and thresholds that do best on a labelled corpus. `set` fixes some."""
        from lexdb.evaluate.tuning import tune

        tuning = self._labelled(as_names(corpus))

        def change(parent: Lexicon) -> Snapshot:
            snapshot, f1 = tune(parent.snapshot.configured(set or {}), tuning, fixed=given_rules(set or {}))
            log.info("Tuned to a weighted F1 of %.3f", f1)
            return snapshot.derived("tune", {"tuned_on": as_names(corpus)}, note)

        return self._revise(lexicon, name, change, tuning)

    @contextmanager
    def _local_job(self, recipe: "Recipe") -> Iterator[tuple["Recipe", "Job"]]:
        with recipe.job(self.store, self.limits) as job:
            yield recipe, job

    @contextmanager
    def _spark_job(
        self,
        paths: Paths,
        options: dict[str, Any],
        master: str | None,
        seed: Lexica,
        settings: Settings,
        lang: str | None,
    ) -> Iterator[tuple["Recipe", "Job"]]:
        import polars as pl

        from lexdb.learn.job import Job
        from lexdb.spark.corpus import spark_input

        # Mistakes are found before the cluster does any work.
        seeds = self._lexica(seed or ())
        likely = lang or (seeds[0].languages[0] if seeds else "ar" if "stemmer" in settings else "en")
        self._recipe_for([{"name": "", "lang": likely, "labelled": 0}], "pmi", seeds, settings)
        if self.store.exists():
            self.store.require()
        with spark_input(paths, read_options(options), master, self.limits) as tweets:
            described = tweets.described | {"lang": lang or tweets.described["lang"]}
            recipe = self._recipe_for([described], "pmi", seeds, settings)
            yield recipe, Job(tweets.scanned(recipe.language), pl.DataFrame(), recipe.seeds, recipe.rules, recipe.base)

    def _recipe(
        self,
        corpora: list[str],
        method: str | None,
        seed: Lexica,
        settings: Settings,
        lang: str | None = None,
        asks: bool = False,
    ) -> "Recipe":
        from lexdb.store.corpora import describe_corpora

        if not corpora:
            raise LexdbError("name a corpus with --corpus")
        with self.store.reading() as session:
            described = describe_corpora(session, corpora)
            scripts = Counter(fingerprints(session.sql.frame("corpus/some_texts", corpora=corpora)["text"])["script"])
        if len({it["lang"] for it in described}) == 1:
            seeds = self._lexica(seed or ())
            if chosen := lang or (seeds[0].languages[0] if seeds else None):
                if scripts[load_language(chosen).profile.script_flag] > (
                    0 if lang else SECOND_LANGUAGE * scripts.total()
                ):
                    described = [it | {"lang": chosen} for it in described]
            elif asks:
                sole_language(scripts)
        if method is None and not seed:
            from lexdb.learn.fit import can_fit

            with_labels = [it["name"] for it in described if it["labelled"]]
            fits = with_labels and can_fit(self._labelled(with_labels))
            method, seed = "fit" if fits else "adapt", lang or described[0]["lang"]
        return self._recipe_for(described, method, seed, settings, lang)

    def _recipe_for(
        self,
        described: list[dict[str, Any]],
        method: str | None,
        seed: Lexica,
        settings: Settings,
        lang: str | None = None,
    ) -> "Recipe":
        from lexdb.learn.methods import find_method
        from lexdb.learn.recipe import Recipe

        seeds = self._lexica(seed or ())
        code = lang or described[0]["lang"]
        if others := [it["name"] for it in described if it["lang"] != code] + [
            it.reference for it in seeds if code not in it.languages
        ]:
            raise LexdbError(f"a build is in one language, here {code}, and these are in another: {', '.join(others)}")
        profile, method = load_language(code).profile, method or "pmi"
        # An explicit fit starts from word lists: the built-in may have seen the tweets that it is then measured on.
        usual_seeds = {"adapt": code, "fit": profile.word_lists}.get(method, profile.seeds)
        if not find_method(method).uses_seeds:
            if seeds:
                raise LexdbError(f"--method {method} learns from labels alone, and takes no --seed")
        elif not seeds:
            seeds = self._lexica(usual_seeds)
        return Recipe(method, described, [it.snapshot for it in seeds], settings)

    def _labelled(self, corpora: list[str]) -> "pl.DataFrame":
        from lexdb.store.corpora import labelled_tweets

        with self.store.reading() as session:
            return labelled_tweets(session, corpora)
