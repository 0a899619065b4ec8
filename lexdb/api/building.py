"""`build` and `tune`."""

from typing import TYPE_CHECKING

from lexdb.api.base import Commands, Lexica, Names, as_names, check_name
from lexdb.builtin import BUILTIN_NAMES
from lexdb.classify.lexicon import Lexicon
from lexdb.classify.snapshot import Snapshot
from lexdb.errors import LexdbError
from lexdb.progress import log
from lexdb.settings import Settings
from lexdb.text.language import load_language

if TYPE_CHECKING:
    import polars as pl

    from lexdb.build.recipe import Recipe


class Building(Commands):
    def build(
        self,
        name: str,
        corpus: Names,
        *,
        method: str | None = None,
        seed: Lexica = (),
        tune_on: Names = (),
        search: bool = False,
        lang: str | None = None,
        set: Settings | None = None,
        credit: str | None = None,
        note: str | None = None,
    ) -> Lexicon:
        """Learn the next version of `name`. With no method and no seed, adapt the built-in lexicon to the corpus."""
        from lexdb.evaluate.tuning import tune

        check_name(name)
        if search and not tune_on:
            raise LexdbError("--search needs labelled tweets to choose by; name them with --tune-on")
        recipe = self._recipe(as_names(corpus), method, seed, set or {}, lang)
        tuning = self._labelled(as_names(tune_on)) if tune_on else None
        with recipe.job(self.store, self.limits) as job:
            if search and tuning is not None:
                from lexdb.build.search import search_parameters

                built = search_parameters(recipe, job, tuning)
            else:
                built = recipe.build(job)
        for line in (f"Learning from {job.corpus.rows:,} tweets", *built.summary):
            log.info("%s", line)
        snapshot = built.snapshot
        if tuning is not None:
            snapshot, f1 = tune(snapshot, tuning, fixed=list(set or ()))
            snapshot = snapshot.described(parameters=snapshot.provenance.parameters | {"tuned_on": as_names(tune_on)})
            log.info("Tuned to a weighted F1 of %.3f on %s", f1, ", ".join(as_names(tune_on)))
        credits = "\n".join(filter(None, (credit, snapshot.provenance.credit)))
        return self._save(snapshot.described(credit=credits or None, note=note), name, built.evidence)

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

        parent = self.lexicon(lexicon)
        name = check_name(name or parent.name)
        snapshot, f1 = tune(
            parent.snapshot.configured(set or {}), self._labelled(as_names(corpus)), fixed=list(set or ())
        )
        log.info("Tuned to a weighted F1 of %.3f", f1)
        return self._save(snapshot.derived("tune", {"tuned_on": as_names(corpus)}, note), name)

    def _recipe(
        self, corpora: list[str], method: str | None, seed: Lexica, settings: Settings, lang: str | None = None
    ) -> "Recipe":
        from lexdb.build.methods import find_method
        from lexdb.build.recipe import Recipe
        from lexdb.store.corpora import describe_corpora

        with self.store.reading() as session:
            described = describe_corpora(session, corpora)
        seeds = self._lexica(seed or ())
        code = lang or described[0]["lang"]
        if others := [it["name"] for it in described if it["lang"] != code] + [
            it.reference for it in seeds if code not in it.languages
        ]:
            raise LexdbError(f"a build is in one language, here {code}, and these are in another: {', '.join(others)}")
        if method is None:
            method = "pmi" if seeds else "fit" if any(it["labelled"] for it in described) else "adapt"
        if not find_method(method).uses_seeds:
            if seeds:
                raise LexdbError(f"--method {method} learns from labels alone, and takes no --seed")
        elif not seeds:
            seeds = self._lexica(code if method in ("fit", "adapt") else load_language(code).morphology.DEFAULT_SEED)
        return Recipe(method, described, [it.snapshot for it in seeds], settings)

    def _labelled(self, corpora: list[str]) -> "pl.DataFrame":
        from lexdb.store.corpora import labelled_tweets

        with self.store.reading() as session:
            return labelled_tweets(session, corpora)

    def _save(self, snapshot: Snapshot, name: str, evidence: "dict[str, pl.DataFrame] | None" = None) -> Lexicon:
        from lexdb.store.snapshots import save_snapshot

        with self.store.writing() as session:
            parent = (snapshot.provenance.parent or "").partition("@")[0]
            if parent in BUILTIN_NAMES:
                self._keep(session, self.lexicon(parent))
            saved = Lexicon(save_snapshot(session, snapshot, name, evidence))
        log.info("%s: %s entries, hash %s", saved.reference, f"{len(saved):,}", saved.content_hash)
        return saved
