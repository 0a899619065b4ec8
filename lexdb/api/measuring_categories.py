"""`evaluate`, for lexica with categories."""

import numpy as np
import polars as pl

from lexdb.api.context import Context
from lexdb.api.corpora import described_in, seen_by
from lexdb.api.saving import Measured, store_results
from lexdb.classify.lexicon import Lexicon
from lexdb.errors import LexdbError, listed, quoted
from lexdb.evaluate.folds import assign_folds
from lexdb.formats.posts.category_labels import class_name
from lexdb.learn.recipe import Recipe
from lexdb.model.categories import JOINER
from lexdb.progress import log, progress
from lexdb.settings import Settings
from lexdb.store import schema
from lexdb.store.corpora import category_labelled
from lexdb.store.runner import workspace


def evaluate_categories(
    db: Context, corpora: list[str], lexica: list[Lexicon], settings: Settings, lang: str | None
) -> pl.DataFrame:
    """For each corpus and lexicon, a row for each category that both have, and one with no `category` for the mean."""
    described, results, frames = described_in(db, corpora), [], []
    for corpus in corpora:
        with db.store.reading() as session:
            tweets = category_labelled(session, [corpus])
        for lexicon in lexica:
            measured = Lexicon(lexicon.snapshot.configured(settings)) if settings else lexicon
            found = _found(measured, tweets, db.limits.threads, lang)
            rows = _figures(db, lexicon.reference, lexicon.categories, corpus, tweets, found)
            rows = rows.with_columns(**seen_by(db, lexicon.reference, [lexicon.snapshot], [corpus], tweets))
            results.append(Measured(lexicon, corpus, rows.to_dicts(), tweets))
            frames.append(rows)
    if not (settings or lang):
        store_results(db, schema.category_evaluations, results, described)
    return pl.concat(frames)


def cross_validate_categories(db: Context, recipe: Recipe, folds: int) -> pl.DataFrame:
    corpora = [it["name"] for it in recipe.corpora if it["labelled"]] or [it["name"] for it in recipe.corpora]
    with db.store.reading() as session:
        tweets = category_labelled(session, corpora)
    strata = tweets["label"].rank("dense").to_numpy().astype(np.uint8)
    assigned = assign_folds(tweets["text_key"].to_numpy(), strata, folds)
    tests, found = [tweets.filter(assigned == fold) for fold in np.arange(folds)], []
    with progress("Folds", folds) as advance:
        for test in tests:
            with recipe.job(db.store, db.limits, test["text_key"]) as job:
                found.append(_found(Lexicon(recipe.build(job).snapshot), test, db.limits.threads, None))
            advance(1)
    name = f"{recipe.name} ({folds} folds)"
    rows = _figures(db, name, recipe.categories, "+".join(corpora), pl.concat(tests), pl.concat(found))
    return rows.with_columns(**seen_by(db, "a seed", recipe.seeds, corpora, tweets))


def _found(lexicon: Lexicon, tweets: pl.DataFrame, threads: int, lang: str | None) -> pl.Series:
    """A tweet that is not scored has no category."""
    found = lexicon.score(tweets["text"], threads, marks=tweets["lang"], lang=lang)["categories"]
    return found.cast(pl.List(pl.String)).fill_null([])


def _figures(
    db: Context, lexicon: str, categories: tuple[str, ...], corpus: str, tweets: pl.DataFrame, found: pl.Series
) -> pl.DataFrame:
    truth = tweets["label"].str.split(JOINER)
    classes = sorted(set(truth.explode().unique()) - {""})
    shared = [(name, class_name(name)) for name in categories if class_name(name) in classes]
    if not shared:
        raise LexdbError(
            f"{lexicon} has the categories {listed(categories)}, and corpus {quoted(corpus)} has "
            f"{listed(classes) or 'no class'}. Ingest it with --category-map to give them the same names"
        )
    if lacking := sorted(set(classes) - {it for _, it in shared}):
        log.warning("Not measured, since %s lacks them: %s", lexicon, listed(lacking))
    if unlabelled := [name for name in categories if class_name(name) not in classes]:
        log.warning("Not measured, since no tweet of %s has them: %s", corpus, listed(unlabelled))
    measured = pl.DataFrame(shared, ["category", "class"], orient="row").with_row_index("position")
    with workspace(db.limits) as (sql, _):
        rows = sql.frame(
            "evaluate/categories", judged=pl.DataFrame({"truth": truth, "found": found}), measured=measured
        )
    return rows.select(pl.lit(lexicon).alias("lexicon"), pl.lit(corpus).alias("corpus"), pl.all())
