"""Al-Shalabi's root extractor, and Snowball's light stemmer. Both are handed folded words."""

import threading

import Stemmer

_WEIGHTS = {
    **dict.fromkeys("اة", 5.0),
    **dict.fromkeys("ىئ", 3.5),
    **dict.fromkeys("توي", 3.0),
    **dict.fromkeys("أإمن", 2.0),
    **dict.fromkeys("لسه", 1.0),
}
# Folding has merged each of these pairs. At the end of a word the second is by far the commoner original.
_FINAL_LETTERS = {"ه": "ة", "ي": "ى"}
_per_thread = threading.local()


def root(word: str) -> str:
    """The three letters with the smallest product of rank and weight, in word order."""
    length = len(word)
    if length <= 3:
        return word
    letters = word[:-1] + _FINAL_LETTERS.get(word[-1], word[-1])
    products = [_rank(place, length) * _WEIGHTS.get(letter, 0.0) for place, letter in enumerate(letters, 1)]
    kept = sorted(range(length), key=products.__getitem__)[:3]
    return "".join(word[index] for index in sorted(kept))


def _rank(place: int, length: int) -> float:
    if place <= (length + 1) // 2:
        return length - place + 1
    return place - (1.5 if length % 2 else 0.5)


def light_stem(word: str) -> str:
    if not hasattr(_per_thread, "stemmer"):
        _per_thread.stemmer = Stemmer.Stemmer("arabic", 0)
    return str(_per_thread.stemmer.stemWord(word))
