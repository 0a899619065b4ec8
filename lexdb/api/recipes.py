"""The language, method and seeds of a build, where they are left to lexdb."""

from collections import Counter
from typing import Any

import polars as pl

from lexdb.api.context import Context, Lexica
from lexdb.builtin import is_builtin
from lexdb.errors import LexdbError
from lexdb.learn.methods import find_method
from lexdb.learn.recipe import Recipe
from lexdb.model.snapshot import Snapshot
from lexdb.settings import Settings
from lexdb.store.corpora import describe_corpora
from lexdb.text.fingerprints import SECOND_LANGUAGE, fingerprints, sole_language
from lexdb.text.language import load_language
from lexdb.text.profiles import profile_of

LEAST_LABELS = 20


def choose_recipe(
    db: Context,
    corpora: list[str],
    method: str | None,
    seed: Lexica,
    settings: Settings,
    lang: str | None = None,
    asks: bool = False,
) -> Recipe:
    if not corpora:
        raise LexdbError("name a corpus with --corpus")
    with db.store.reading() as session:
        described = describe_corpora(session, corpora)
        scripts = Counter(fingerprints(session.sql.frame("corpus/some_texts", corpora=corpora)["text"])["script"])
        texts, negative, positive = session.sql.frame("corpus/label_counts", corpora=corpora).row(0)
    if len({it["lang"] for it in described}) == 1:
        seeds = db.lexica(seed)
        if chosen := lang or (seeds[0].languages[0] if seeds else None):
            if scripts[load_language(chosen).profile.script_flag] > (0 if lang else SECOND_LANGUAGE * scripts.total()):
                described = [it | {"lang": chosen} for it in described]
        elif asks:
            sole_language(scripts)
    can_fit = texts >= LEAST_LABELS and negative and positive
    if method is None and not seed:
        code = profile_of(lang or described[0]["lang"]).code
        method, seed = ("fit" if can_fit else "adapt" if is_builtin(code) else "pmi"), code if is_builtin(code) else ()
    elif method == "fit" and texts and not can_fit:
        raise LexdbError(
            f"the corpus is too small to learn from: a fit needs {LEAST_LABELS} labelled texts, both positive and "
            f"negative among them, and it has {texts:,}. Label more, or use --method adapt"
        )
    return recipe_for(db, described, method, seed, settings, lang)


def recipe_for(
    db: Context,
    described: list[dict[str, Any]],
    method: str | None,
    seed: Lexica,
    settings: Settings,
    lang: str | None = None,
) -> Recipe:
    seeds = db.lexica(seed)
    code = profile_of(lang or described[0]["lang"]).code
    if others := [it["name"] for it in described if it["lang"] != code] + [
        it.reference for it in seeds if code not in it.languages
    ]:
        raise LexdbError(f"a build is in one language, here {code}, and these are in another: {', '.join(others)}")
    profile, method = profile_of(code), method or "pmi"
    snapshots = [it.snapshot for it in seeds]
    if not find_method(method).uses_seeds:
        if seeds:
            raise LexdbError(f"--method {method} learns from labels alone, and takes no --seed")
    elif not seeds:
        if method == "adapt" and not is_builtin(code):
            raise LexdbError(f"--method adapt needs a --seed, since {profile.name} has no built-in lexicon")
        # An explicit fit starts from word lists: the built-in may have seen the tweets that it is then measured on.
        usual = db.lexica({"adapt": code, "fit": profile.word_lists}.get(method, profile.seeds))
        snapshots = [it.snapshot if code in it.languages else _emoji_of(it.snapshot, code) for it in usual]
    return Recipe(method, described, snapshots, settings)


def _emoji_of(seed: Snapshot, code: str) -> Snapshot:
    """The part of a lexicon that any language can start from, as a word list."""
    is_symbol = pl.col("term").str.contains(r"^[^\p{L}\d]+$") | pl.col("term").is_in(seed.language.emoticons)
    entries = seed.entries.filter(is_symbol, pl.col("value") != 0).select("term", "value")
    return Snapshot(entries, load_language(code), provenance=seed.provenance)
