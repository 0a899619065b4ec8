"""Standard and Egyptian Arabic."""

from lexdb.text.languages.ar.negation import CIRCUMFIX_CLOSER, CIRCUMFIX_OPENERS, split_circumfix
from lexdb.text.languages.ar.stemmers import light_stem, root
from lexdb.text.tokens import IN_ARABIC

__all__ = ["CIRCUMFIX_CLOSER", "CIRCUMFIX_OPENERS", "split_circumfix"]

SCRIPT = IN_ARABIC
STEMMERS = {"none": None, "light": light_stem, "root": root}
DEFAULT_STEMMER = "light"
CIRCUMFIX = True
DEFAULT_SEED = "ar"
WORD_LISTS = ()


def inflections(word: str) -> list[str]:
    """None: the stemmer already brings a word's forms together."""
    return []


def noun_forms(word: str) -> list[str]:
    """With the article, prepositions and endings. Short words take fewer, since most would spell other words."""
    endings = ("", "ه", "ين", "ون", "ات") if len(word) > 3 else ("",)
    prefixes = ("", "ال", "وال", "بال", "لل", *(("و", "ب", "ل") if len(word) > 3 else ()))
    return [prefix + word + ending for prefix in prefixes for ending in endings]
