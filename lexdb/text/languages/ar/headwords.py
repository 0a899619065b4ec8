"""A stemmer that takes clitics and endings off a word only where what is left is a known headword.

Snapshots name this stemmer and do not hold its affixes, so a change to them needs a new name. All are folded.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import product
from typing import NamedTuple

KEY_LETTERS = 4  # of a form without its prefix: enough that most words find no reading to try
LEAST_LETTERS = 3  # left once a negator is off, or the article of an unlisted word
_LONG_VOWEL = re.compile(r"([اوي])\1+")
# What each negator is written together with.
_JOINED_NEGATORS = {"ما": {"past", "present", "adjective"}, "لا": {"present"}, "مو": {"adjective"}, "مش": {"adjective"}}
_NEGATED_OPENINGS = (*_JOINED_NEGATORS, *("و" + it for it in _JOINED_NEGATORS))


def _joined(*slots: str) -> frozenset[str]:
    """Every choice of one affix from each slot, where - is none."""
    return frozenset("".join(parts).replace("-", "") for parts in product(*map(str.split, slots)))


class Paradigm(NamedTuple):
    prefixes: frozenset[str]
    endings: frozenset[str]
    stem: slice = slice(None)  # of the headword


_OWNERS = "ي ك ه ها نا كم هم"
_OBJECTS = "- ني ك كي ه ها نا كم هم"
_ARTICLES = _joined("- و ف", "ال بال لل") | _joined("- و", "كال هال بهال عال يال")
_USUAL_ARTICLES = ("ال", "لل", "وال", "بال", "فال", "ولل")
_BARE = _joined("- و", "- ب ل يا")
_PERSONS = _joined("- و ف", "- ب س ه ح", "ي ت ن") | _joined("- و", "ا ب با سا لي لت")
PARADIGMS = {
    "particle": [Paradigm(_joined("- و ف"), _joined("-"))],
    "adjective": [Paradigm(_ARTICLES | _joined("- و", "- يا"), _joined("- ه ا ين ون ات"))],
    "noun": [Paradigm(_ARTICLES, _joined("- ات")), Paradigm(_BARE, _joined("- ات", f"- {_OWNERS}") | {"ا"})],
    "feminine": [
        Paradigm(_ARTICLES | _BARE, _joined("ه ات"), slice(-1)),
        Paradigm(_BARE, _joined("ت ات", _OWNERS), slice(-1)),
    ],
    "past": [Paradigm(_joined("- و"), _joined("- ت تي تو و نا", _OBJECTS) | _joined("وا توا تم اني"))],
    "present": [Paradigm(_PERSONS, _joined("- و ون ي ين", _OBJECTS) | {"وا"}, slice(1, None))],
}


class Branch(dict[str, "Branch"]):
    """The letters that may come next in a prefix."""

    @classmethod
    def of(cls, prefixes: set[str]) -> "Branch":
        firsts = {it[0] for it in prefixes if it}
        return cls({first: cls.of({it[1:] for it in prefixes if it.startswith(first)}) for first in firsts})


_PREFIXES = Branch.of({it for kind in PARADIGMS.values() for paradigm in kind for it in paradigm.prefixes})


class Headwords:
    """`kinds` names each headword's paradigms, parted by spaces."""

    def __init__(self, kinds: Mapping[str, str]) -> None:
        self._kinds = kinds
        readings = defaultdict(list)
        for headword, stem, paradigm in sorted(self._stems(), key=lambda it: (-len(it[1]), it[0])):
            endings = paradigm.endings if len(stem) < KEY_LETTERS else ("",)
            for key in {(stem + ending)[:KEY_LETTERS] for ending in endings}:
                readings[key].append((paradigm.prefixes, stem, paradigm.endings, headword))
        self._readings = dict(readings)

    def _stems(self) -> Iterator[tuple[str, str, Paradigm]]:
        for headword, kinds in self._kinds.items():
            for kind in kinds.split():
                yield from ((headword, headword[it.stem], it) for it in PARADIGMS.get(kind, ()))

    def find(self, word: str) -> str | None:
        """The word itself if it is listed, else the reading with the shortest prefix, and then the longest stem."""
        if word in self._kinds:
            return word
        branch, readings, start = _PREFIXES, self._readings, 0
        for letter in word:
            if (key := word[start : start + KEY_LETTERS]) in readings:
                for prefixes, stem, endings, headword in readings[key]:
                    if (
                        word[start + len(stem) :] in endings
                        and word.startswith(stem, start)
                        and word[:start] in prefixes
                    ):
                        return headword
            if letter not in branch:
                break
            branch, start = branch[letter], start + 1
        return None

    def stem(self, word: str) -> str:
        """An unlisted word loses only its article, and not even that if it would then spell a headword."""
        if headword := self.find(word):
            return headword
        # People double a long vowel for stress, and some collections write a final hamza as an alef.
        if "وو" in word or "اا" in word or "يي" in word:
            with_hamza = word[:-1] + "ء" if word.endswith("اا") else ""
            if headword := self.find(with_hamza) or self.find(_LONG_VOWEL.sub(r"\1", word)):
                return headword
        if word.startswith(_USUAL_ARTICLES):
            rest = word[2:] if word[:2] in _USUAL_ARTICLES else word[3:]
            if len(rest) >= LEAST_LETTERS and rest not in self._kinds:
                return rest
        return word

    def parted(self, word: str) -> tuple[str, ...]:
        """People write a negator and its word as one: ماعجبني, لايستحق. In ماستفدت the two share an alef."""
        if word.startswith(_NEGATED_OPENINGS) and not self.find(word):
            start = 3 if word[0] == "و" else 2
            negator = word[start - 2 : start]
            for rest in (word[start:], word[start - (negator == "ما") :]):
                headword = self.find(rest) if len(rest) >= LEAST_LETTERS else None
                if headword and _JOINED_NEGATORS[negator].intersection(self._kinds[headword].split()):
                    return negator, rest
        return (word,)

    def negated(self, verb: str) -> str:
        """What was inside a circumfix, with any alef that the circumfix took for its own."""
        return "ا" + verb if not self.find(verb) and self.find("ا" + verb) else verb
