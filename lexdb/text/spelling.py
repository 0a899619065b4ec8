"""Work done once for each distinct word: elongation, variants, the negating circumfix, stems and stop words."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterable

from lexdb.text.language import Language
from lexdb.text.scanner import Scanner

_RUN = re.compile(r"(.)\1+")
_LONG_RUN = re.compile(r"([^\W\d_])\1\1+")
# Stems live apart from whole words, so that no word's stem is taken for a negator.
_STEM_MARK = "~"


def unmarked(form: str) -> str:
    return form.removeprefix(_STEM_MARK)


def condensed(word: str) -> str:
    return _RUN.sub(_first_letter, word)


def is_elongated(word: str) -> bool:
    return _LONG_RUN.search(word) is not None


def _first_letter(run: re.Match[str]) -> str:
    return run[1]


class Speller:
    """Maps a token's folded spelling to the forms that are matched. `own_words` are the lexicon's."""

    def __init__(self, language: Language, scanner: Scanner, own_words: Iterable[str] = ()) -> None:
        self._language = language
        morphology = language.profile.morphology
        self._headwords = None
        if language.stemmer == "headword" and morphology.headword_stemmer:
            spelled = zip(scanner.words(list(language.headwords)), language.headwords.values(), strict=True)
            self._headwords = morphology.headword_stemmer({words[0]: kinds for words, kinds in spelled if words})
        self._stem = self._headwords.stem if self._headwords else morphology.stemmers.get(language.stemmer)
        self._circumfix = morphology.circumfix if language.circumfix else None
        self.variants = self._folded_variants(scanner) if language.map_variants else {}
        self._lookalikes = {word for words in scanner.words(language.circumfix_lookalikes) for word in words}
        spelled_cues = scanner.words(language.cues)
        self._cues = {words[0] for words in spelled_cues if len(words) == 1}
        self._own_words = {*own_words, *(word for words in spelled_cues for word in words)}
        stopwords = scanner.words(language.stopwords) if language.remove_stopwords else []
        self._removed = {self.form(word) for words in stopwords for word in words} - self._cues
        # With none of these, an ordinary word is its own form and never needs to come here.
        self.rewrites_words = bool(self._stem or language.circumfix or self._removed)

    def forms(self, word: str) -> tuple[str, ...]:
        """None for a stop word that is removed, two for a word that holds its own negator, else one."""
        forms = tuple(map(self.form, self.respell(word)))
        return tuple(form for form in forms if form not in self._removed) if self._removed else forms

    def respell(self, word: str) -> tuple[str, ...]:
        if word not in self._own_words and self._language.preprocess and is_elongated(word):
            word = self._shortened(word)
        if word in self.variants:
            return self.variants[word]
        if word in self._cues:
            return (word,)
        if self._circumfix:
            negator, verb = self._circumfix.split(word, self._lookalikes)
            if negator and not (self._headwords and self._headwords.find(word)):
                verb = self._headwords.negated(verb) if self._headwords else verb
                return negator, self.variants.get(verb, (verb,))[-1]
        return self._headwords.parted(word) if self._headwords else (word,)

    def form(self, word: str) -> str:
        return word if self._stem is None or word in self._cues else _STEM_MARK + self._stem(word)

    def _shortened(self, word: str) -> str:
        candidates = self._candidates.get(condensed(word))
        if not candidates:
            return _LONG_RUN.sub(_first_letter, word)
        if len(candidates) == 1:
            return candidates[0]
        import Levenshtein

        return min(candidates, key=lambda candidate: (Levenshtein.distance(word, candidate), len(candidate), candidate))

    @functools.cached_property
    def _candidates(self) -> dict[str, list[str]]:
        return _grouped(self._own_words) | _grouped(self._language.elongation_dictionary)

    def _folded_variants(self, scanner: Scanner) -> dict[str, tuple[str, ...]]:
        variants = self._language.variants
        pairs = zip(scanner.words(list(variants)), scanner.words(list(variants.values())), strict=True)
        return {source[0]: target[:2] for source, target in pairs if len(source) == 1 and target}


def _grouped(words: Iterable[str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for word in words:
        groups[condensed(word)].append(word)
    return groups
