"""The language, method and seeds of a build, where they are left to lexdb."""

from collections import Counter
from typing import Any

from lexdb.api.context import Context, Lexica
from lexdb.errors import LexdbError
from lexdb.learn.methods import find_method
from lexdb.learn.recipe import Recipe
from lexdb.settings import Settings
from lexdb.store.corpora import describe_corpora
from lexdb.text.fingerprints import SECOND_LANGUAGE, fingerprints, sole_language
from lexdb.text.language import load_language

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
        method, seed = "fit" if can_fit else "adapt", lang or described[0]["lang"]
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
        seeds = db.lexica(usual_seeds)
    return Recipe(method, described, [it.snapshot for it in seeds], settings)
