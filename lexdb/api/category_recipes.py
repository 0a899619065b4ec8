"""Whether a command is about categories or polarity, and what a build of categories starts from."""

from dataclasses import dataclass
from typing import Any

from lexdb.api.context import Context
from lexdb.builtin import load_builtin
from lexdb.classify.lexicon import Lexicon
from lexdb.errors import LexdbError, listed
from lexdb.formats.posts.category_labels import class_name
from lexdb.learn.recipe import Recipe
from lexdb.progress import log
from lexdb.settings import Settings, configure
from lexdb.store.corpora import category_labels_of, no_category_labels

LEAST_LABELS = 20
EMOTIONS = "emotions"


@dataclass(frozen=True)
class Subject:
    categories: bool | None = None


def chosen_subject(settings: Settings) -> tuple[bool | None, Settings]:
    """What `--set categories` says, and the other settings."""
    return configure(Subject(), settings).categories, {
        name: it for name, it in settings.items() if name != "categories"
    }


def is_about_categories(lexica: list[Lexicon], has_labels: bool) -> bool:
    """Lexica with one or the other decide. With both, or with no lexicon, the corpus's labels do."""
    if any(not it.has_polarity for it in lexica):
        return True
    return has_labels and all(it.categories for it in lexica)


def require_categories(lexica: list[Lexicon]) -> None:
    for lexicon in lexica:
        if not lexicon.categories:
            raise LexdbError(f"{lexicon.reference} has no categories; leave it out, or give it a command of its own")


def emotions_for(classes: set[str], lang: str) -> list[Lexicon]:
    """The built-in emotions, if most of the classes are among them."""
    emotions = load_builtin(EMOTIONS)
    return [emotions] if lang in emotions.languages and 2 * len(classes & {*emotions.categories}) > len(classes) else []


def category_recipe(
    db: Context, described: list[dict[str, Any]], method: str | None, seeds: list[Lexicon], settings: Settings
) -> Recipe:
    require_categories(seeds)
    with db.store.reading() as session:
        labels = category_labels_of(session, [it["name"] for it in described])
    classes = {name for it in labels.values() for name in it["names"]}
    labelled = sum(it["labelled"] for it in labels.values())
    seeded = list(dict.fromkeys(class_name(name) for seed in seeds for name in seed.categories))
    chosen = method or ("pmi" if seeds and not labels else "fit")
    by_seed = chosen == "pmi" and bool(seeds)
    for corpus in described:
        if corpus["name"] not in labels and not by_seed:
            raise no_category_labels(corpus["name"])
    if not by_seed and (labelled < LEAST_LABELS or not classes):
        raise LexdbError(
            f"the corpus is too small to learn from: categories need {LEAST_LABELS} labelled texts, "
            f"some with a class, and it has {labelled:,}"
        )
    if seeds and classes and classes.isdisjoint(seeded):
        raise LexdbError(
            f"the seed has the categories {listed(seeded)}, and the labels have {listed(sorted(classes))}. "
            "Ingest them with --category-map to give them the same names"
        )
    snapshots = [it.snapshot for it in seeds]
    # A fitted seed keeps the categories that the labels lack. A dictionary has no intercepts to keep them with.
    is_fitted = bool(snapshots and snapshots[0].categories and snapshots[0].categories.fitted)
    kept = seeded if by_seed else list(map(class_name, seeds[0].categories)) if is_fitted else []
    if dropped := [name for name in seeded if name not in classes and name not in kept]:
        log.info("Left out, since no text is labelled with them: %s", listed(dropped))
    if method is None and not seeds:
        snapshots = [it.snapshot for it in emotions_for(classes, described[0]["lang"])]
    corpora = [
        it | {"labelled": labels.get(it["name"], {}).get("labelled", 0), "labels": "categories"} for it in described
    ]
    return Recipe(chosen, corpora, snapshots, settings, tuple(dict.fromkeys([*kept, *sorted(classes)])))
