"""A language: the word lists and choices that turn text into words and cues. A snapshot holds one whole."""

import functools
import importlib
import re
from dataclasses import dataclass, field, replace
from importlib import resources
from typing import Any

from lexdb.errors import LexdbError, quoted
from lexdb.settings import Settings, choice, configure, switch

LANGUAGES = ("en", "ar")
MOST_FACTOR = 8.0  # of an intensifier, or several in a row


@dataclass(frozen=True)
class Language:
    code: str
    folds: dict[str, str] = field(default_factory=dict)
    emoticons: tuple[str, ...] = ()
    negators: tuple[str, ...] = ()
    contrasts: tuple[str, ...] = ()
    intensifiers: dict[str, float] = field(default_factory=dict)
    trailing_intensifiers: dict[str, float] = field(default_factory=dict)
    stopwords: tuple[str, ...] = ()
    variants: dict[str, str] = field(default_factory=dict)
    circumfix_lookalikes: tuple[str, ...] = ()
    elongation_dictionary: tuple[str, ...] = ()
    preprocess: bool = switch(True)
    map_variants: bool = switch(True)
    circumfix: bool = switch(False)
    stemmer: str = choice("none", "light", "root")
    remove_stopwords: bool = switch(False)

    @property
    def morphology(self) -> Any:
        """The language's package, which has the code that its data files cannot hold."""
        return _package(self.code)

    def configured(self, settings: Settings) -> "Language":
        language = configure(self, settings)
        if not language.preprocess:
            return Language(self.code, preprocess=False, map_variants=False)
        if not self.preprocess:
            return load_language(self.code).configured(settings)
        if language.stemmer not in self.morphology.STEMMERS:
            raise LexdbError(f"--set: there is no {language.stemmer} stemmer for {self.code}")
        return replace(language, circumfix=language.circumfix and self.morphology.CIRCUMFIX)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Language":
        _package(stored["code"])
        fields: dict[str, Any] = {key: tuple(it) if isinstance(it, list) else it for key, it in stored.items()}
        language = configure(cls(**fields), fields)
        # Kernels trust these, and an exported file may have been edited.
        factors = [*language.intensifiers.values(), *language.trailing_intensifiers.values()]
        lists = [language.negators, language.contrasts, language.stopwords, language.elongation_dictionary]
        lists += [language.circumfix_lookalikes, tuple(language.variants.values()), tuple(language.folds.values())]
        if not (
            all(isinstance(word, str) for words in lists for word in words)
            and all(re.fullmatch("[!-~]+", emoticon) for emoticon in language.emoticons)
            and all(0 <= factor <= MOST_FACTOR for factor in factors)
            and all(len(source) == 1 and "\0" not in target for source, target in language.folds.items())
            and language.stemmer in language.morphology.STEMMERS
            and language.circumfix <= language.morphology.CIRCUMFIX
        ):
            raise ValueError("a word list or option of the language is not valid")
        return language


@functools.cache
def load_language(code: str) -> Language:
    package = _package(code)
    return Language(
        code,
        folds={source: target.removeprefix("nothing") for source, target in _word_map(code, "folds").items()},
        emoticons=_entries(resources.files("lexdb.text.languages") / "emoticons.txt"),
        negators=word_list(code, "negators"),
        contrasts=word_list(code, "contrasts"),
        intensifiers=_factors(code, "intensifiers"),
        trailing_intensifiers=_factors(code, "trailing_intensifiers"),
        stopwords=word_list(code, "stopwords"),
        variants=_word_map(code, "variants"),
        circumfix_lookalikes=word_list(code, "circumfix_lookalikes"),
        circumfix=package.CIRCUMFIX,
        stemmer=package.DEFAULT_STEMMER,
    )


def word_list(code: str, name: str) -> tuple[str, ...]:
    """A data file of entries, parted by line breaks or ", ". A language leaves out the files that it has no use for."""
    return _entries(resources.files(_package(code)) / f"{name}.txt")


def _package(code: str) -> Any:
    if code not in LANGUAGES:
        raise LexdbError(f"--lang must be one of {', '.join(LANGUAGES)}, not {quoted(code)}")
    return importlib.import_module(f"lexdb.text.languages.{code}")


def _lines(file: Any) -> list[str]:
    lines = file.read_text("utf-8").splitlines() if file.is_file() else []
    return [line.strip() for line in lines if line.strip() and not line.startswith("# ")]


def _entries(file: Any) -> tuple[str, ...]:
    return tuple(sorted({entry for line in _lines(file) for entry in line.split(", ")}))


def _word_map(code: str, name: str) -> dict[str, str]:
    """A data file of lines such as `target = source, source`."""
    pairs = (line.split(" = ") for line in _lines(resources.files(_package(code)) / f"{name}.txt"))
    return {source: target for target, sources in pairs for source in sources.split(", ")}


def _factors(code: str, name: str) -> dict[str, float]:
    return {word: float(factor) for word, factor in _word_map(code, name).items()}
