"""The words of a corpus that a lexicon lacks, and how their tweets lean."""

import functools
from collections.abc import Callable

import numpy as np
import polars as pl

from lexdb.classify.classifier import Classifier, row_numbers
from lexdb.evaluate.coverage import TWEETS_PER_FREQUENT_WORD, known_words
from lexdb.model.classes import NO_CLASS
from lexdb.store.scanned import Chunk, ScannedCorpus
from lexdb.text.jit import Array
from lexdb.text.tokens import HAS_DIGIT

STRONG_QUANTILE = 0.9  # of a lexicon's values: the most that a new word is offered


def unknown_words(
    classifier: Classifier, corpus: ScannedCorpus, top: int, is_topic: Callable[[pl.DataFrame], pl.Series]
) -> pl.DataFrame:
    """`term`, `value`, `tweets`, `lean` and class counts. `is_topic` marks the corpus's words that get no value."""
    language, vocabulary = corpus.language, classifier.vocabulary
    cue_words = {words[0] for words in vocabulary.scanner.words(language.cues) if len(words) == 1}
    cue_words |= {variant for variant, standard in vocabulary.speller.variants.items() if standard[0] in cue_words}
    words = known_words(classifier, corpus, max(corpus.rows // TWEETS_PER_FREQUENT_WORD, 1))
    lacking = words.filter(
        ~pl.col("is_entry"), ~pl.col("stopword"), ~pl.col("word").is_in(cue_words), pl.col("flags") & HAS_DIGIT == 0
    ).head(2 * top + 100)  # these are ranked by occurrences, and the answer by tweets
    candidates = lacking.select("word", is_topic=is_topic(lacking)).with_row_index("candidate")
    leans = corpus.count("evaluate/leans", occurrences=functools.partial(_occurrences, classifier, candidates["word"]))
    strong = classifier.snapshot.entries["value"].abs().quantile(STRONG_QUANTILE)
    return corpus.sql.frame("evaluate/unknown", leans=leans, candidates=candidates, strong=strong, top=top)


def occurrence_rows(candidates: Array, rows: Array, labels: Array, verdicts: Array) -> pl.DataFrame:
    """What evaluate/leans.sql counts. A tweet's class is its label where it has one, else the verdict."""
    classes = np.where(labels == NO_CLASS, verdicts, labels)
    held = pl.DataFrame({"candidate": candidates.astype(np.int32), "row": rows}).unique()
    return pl.DataFrame(
        {
            "candidate": np.concatenate([held["candidate"].to_numpy(), np.full(len(classes), -1, np.int32)]),
            "class": np.concatenate([classes[held["row"].to_numpy()], classes]),
        }
    )


def _occurrences(classifier: Classifier, words: pl.Series, chunk: Chunk) -> pl.DataFrame:
    spellings = pl.Series(chunk.characters.tobytes().decode("utf-32-le").split("\n")[:-1], dtype=pl.String)
    numbers = spellings.cast(pl.Enum(words), strict=False).to_physical().cast(pl.Int32).fill_null(-1)
    candidates = numbers.to_numpy()[chunk.places]
    wanted, verdicts = candidates >= 0, classifier.head.labels(classifier.sums(chunk.scan()))
    return occurrence_rows(candidates[wanted], row_numbers(chunk.distinct.bounds)[wanted], chunk.labels, verdicts)
