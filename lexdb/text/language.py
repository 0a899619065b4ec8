"""A language: the word lists and choices that turn text into words and cues. A snapshot holds one whole."""

import functools
from dataclasses import dataclass, field, replace
from importlib.resources.abc import Traversable
from typing import Annotated

from msgspec import Meta

from lexdb.errors import LexdbError
from lexdb.settings import NOT_A_SETTING, Settings, between, configure
from lexdb.text.profiles import FOLDERS, Profile, Script, Stemmer, profile_of

MOST_FACTOR = 8.0  # of an intensifier, or several in a row
LONGEST_LAUGH = 40  # letters
Factors = dict[str, Annotated[float, between(0, MOST_FACTOR)]]
WordList = tuple[str, ...]
Folds = dict[Annotated[str, Meta(min_length=1, max_length=1)], Annotated[str, Meta(pattern=r"\A[^\x00]*\Z")]]


@dataclass(frozen=True)
class Language:
    code: str = field(metadata=NOT_A_SETTING)
    folds: Folds = field(default_factory=dict)
    emoticons: tuple[Annotated[str, Meta(pattern=r"\A[!-~]+\Z")], ...] = ()
    negators: WordList = ()
    trailing_negators: WordList = ()
    finite_verbs: WordList = ()  # that a trailing negator negates; with none listed, it negates any entry
    conjunctions: WordList = ()  # that end a negator's scope
    false_negators: WordList = ()
    bridges: WordList = ()
    contrasts: WordList = ()
    intensifiers: Factors = field(default_factory=dict)
    trailing_intensifiers: Factors = field(default_factory=dict)
    stopwords: WordList = ()
    variants: dict[str, str] = field(default_factory=dict)
    circumfix_lookalikes: WordList = ()
    headwords: dict[str, str] = field(default_factory=dict)  # and their paradigms, under that stemmer alone
    elongation_dictionary: WordList = ()
    preprocess: bool = True
    map_variants: bool = True
    script: Script | None = None  # unless it is that of the language's folder
    detection: bool = False  # whether it leaves unscored a text whose words show another language
    elision: bool = False
    circumfix: bool = False
    stemmer: Stemmer = "none"
    remove_stopwords: bool = False

    @property
    def profile(self) -> Profile:
        profile = profile_of(self.code)
        return profile if self.script in (None, profile.script) else replace(profile, script=self.script)

    @property
    def cues(self) -> list[str]:
        negators = [*self.negators, *self.trailing_negators]
        return [*negators, *self.contrasts, *self.intensifiers, *self.trailing_intensifiers]

    def configured(self, settings: Settings) -> "Language":
        language = configure(self, settings)
        if not language.preprocess:
            return Language(self.code, preprocess=False, map_variants=False)
        if not self.preprocess:
            return load_language(self.code).configured(settings)
        if language.stemmer != "headword":
            return replace(language, headwords={}).checked()
        return language.checked() if self.headwords else _with_headwords(language.checked())

    def checked(self) -> "Language":
        """Asking for no more than its morphology can do."""
        morphology = self.profile.morphology
        if self.stemmer not in ("none", *morphology.stemmers, morphology.headword_stemmer and "headword"):
            raise LexdbError(f"--set: there is no {self.stemmer} stemmer for {self.code}")
        return replace(self, circumfix=self.circumfix and morphology.circumfix is not None)


@functools.cache
def load_language(code: str) -> Language:
    profile = profile_of(code)
    code, has_folder = profile.code, profile.has_folder
    lists = (
        *("negators", "trailing_negators", "finite_verbs", "conjunctions", "false_negators", "bridges", "contrasts"),
        *("stopwords", "circumfix_lookalikes"),
    )
    folds = _folds(FOLDERS / code / "folds.txt" if has_folder else FOLDERS / "folds.txt")
    return Language(
        code,
        folds=folds | {mark: mark for mark in profile.marks},
        emoticons=_entries(FOLDERS / "emoticons.txt"),
        intensifiers=_factors(code, "intensifiers"),
        trailing_intensifiers=_factors(code, "trailing_intensifiers"),
        variants=_laughter(code) | _word_map(FOLDERS / code / "variants.txt"),
        script=None if has_folder else profile.script,
        detection=True,
        elision=profile.elision,
        circumfix=profile.morphology.circumfix is not None,
        stemmer=profile.stemmer,
        **{name: word_list(code, name) for name in lists},  # type: ignore[arg-type]
    )


def _with_headwords(language: Language) -> Language:
    """With the lists of its folder `headword`, whose phrases would match too much under a coarser stemmer."""
    code, folder = language.code, FOLDERS / language.code / "headword"
    lists = {
        name: tuple(sorted({*getattr(language, name), *_entries(folder / f"{name}.txt")}))
        for name in ("negators", "false_negators", "conjunctions", "bridges")
    }
    return replace(
        language,
        headwords=_word_map(folder / "headwords.txt"),
        variants=_word_map(folder / "variants.txt") | language.variants,
        intensifiers=_factors(code, "headword/intensifiers") | language.intensifiers,
        trailing_intensifiers=_factors(code, "headword/trailing_intensifiers") | language.trailing_intensifiers,
        **lists,  # type: ignore[arg-type]
    )


def word_list(code: str, name: str) -> WordList:
    """A data file of entries, parted by line breaks or ", ". A language leaves out the files that it has no use for."""
    return _entries(FOLDERS / code / f"{name}.txt")


def _lines(file: Traversable) -> list[str]:
    lines = file.read_text("utf-8").splitlines() if file.is_file() else []
    return [line.strip() for line in lines if line.strip() and not line.startswith("# ")]


def _entries(file: Traversable) -> WordList:
    return tuple(sorted({entry for line in _lines(file) for entry in line.split(", ")}))


def _word_map(file: Traversable) -> dict[str, str]:
    """A data file of lines such as `target = source, source`."""
    pairs = (line.split(" = ") for line in _lines(file))
    return {source: target for target, sources in pairs for source in sources.split(", ")}


def _factors(code: str, name: str) -> dict[str, float]:
    return {word: float(factor) for word, factor in _word_map(FOLDERS / code / f"{name}.txt").items()}


def _folds(file: Traversable) -> dict[str, str]:
    return {source: {"nothing": "", "line break": "\n"}.get(it, it) for source, it in _word_map(file).items()}


def _laughter(code: str) -> dict[str, str]:
    """Each syllable of laughter.txt, repeated to any length that people type, as a variant of one spelling."""
    syllables = _word_map(FOLDERS / code / "laughter.txt").items()
    laughs = {(it * LONGEST_LAUGH)[:size]: usual for it, usual in syllables for size in range(4, LONGEST_LAUGH + 1)}
    return {laugh: usual for laugh, usual in laughs.items() if laugh != usual}
