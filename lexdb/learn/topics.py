"""Topics are not sentiment. A lexicon that scored names and groups would make any comparison of them circular."""

import numpy as np
import polars as pl

from lexdb.text.language import Language, load_language, word_list
from lexdb.text.vocabulary import Vocabulary

NAME_SHARE = 0.55  # of its occurrences inside a sentence, with a capital
HASHTAG_SHARE = 0.7
PERSON_SHARE = 0.02  # in one of the language's person frames
NOUN_SHARE = 0.05  # in one of its noun frames, which tell a common noun from a name where both have a capital
# Flags, religious and gender signs, disability aids, and people who are only being people.
TOPIC_EMOJI = r"^[\p{Regional_Indicator}🏳🏴✝☦☪✡🕎☸🕉☯🪯🛐⛪🕌🕍🛕🕋📿♀♂⚧⚢⚣♿🦽🦼🦯🦻🦾🦿🧏👦-👳👴👵👸🤴🤵🧑-🧕]"


def is_used_as_topic() -> pl.Expr:
    """Whether a word is mostly capitalised inside sentences, mostly a hashtag, or used of kinds of people."""
    capitalised = (pl.col("capitalised") > NAME_SHARE * pl.col("inner_count")) & (pl.col("inner_count") >= 2)
    capitalised &= pl.col("as_noun") < NOUN_SHARE * pl.col("count")
    of_people = (pl.col("as_person") >= PERSON_SHARE * pl.col("count")) & (pl.col("as_person") >= 2)
    return capitalised | of_people | (pl.col("hashtags") > HASHTAG_SHARE * pl.col("count"))


def topic_forms(code: str, vocabulary: Vocabulary) -> set[str]:
    """The language's list of topics, in all their forms."""
    words = [word for words in vocabulary.scanner.words(word_list(code, "topics")) for word in words]
    declined = load_language(code).profile.morphology.noun_forms
    return {form for word in words for spelling in declined(word) for form in vocabulary.speller.forms(spelling)[-1:]}


def without_topics(entries: pl.DataFrame, language: Language) -> pl.DataFrame:
    """A seed's entries, less those that hold a listed topic. One of no value ("good friday") only silences words."""
    vocabulary = Vocabulary(language, [])
    topics, forms = topic_forms(language.code, vocabulary), vocabulary.speller.forms
    spelled = vocabulary.scanner.words(entries["term"].to_list())
    is_free = np.array([not any(topics.intersection(forms(word)) for word in words) for words in spelled], bool)
    return entries.filter(is_free | (entries["value"] == 0).to_numpy() if "value" in entries else is_free)
