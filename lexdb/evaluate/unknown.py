"""The words of a corpus that a lexicon lacks, and how their tweets lean."""

import functools
from collections.abc import Callable

import polars as pl

from lexdb.classify.classifier import Classifier, row_numbers
from lexdb.classify.lexicon import Lexicon
from lexdb.evaluate.coverage import finder_for, known_words
from lexdb.evaluate.leans import by_term, leans, occurrence_rows
from lexdb.store.scanned import Chunk, ScannedCorpus, spellings_in
from lexdb.text.tokens import HAS_DIGIT

STRONG_QUANTILE = 0.9  # of a lexicon's values: the most that a new word is offered


def unknown_words(
    lexicon: Lexicon, corpus: ScannedCorpus, top: int, is_topic: Callable[[pl.DataFrame], pl.Series]
) -> pl.DataFrame:
    """`term`, `value`, `tweets`, `lean` and class counts. `is_topic` marks the corpus's words that get no value.

    Without polarity nothing leans, and there are only `term` and `tweets`.
    """
    classifier = lexicon.classifier
    known = pl.any_horizontal("is_entry", "stopword", "cue") | (pl.col("flags") & HAS_DIGIT != 0)
    # More than are asked for, since these are ranked by occurrences, and the answer by tweets.
    lacking = known_words(finder_for(lexicon), corpus).filter(~known).head(2 * top + 100)
    candidates = lacking.select(term="word", is_topic=is_topic(lacking))
    occurrences = functools.partial(_occurrences, classifier, lacking["word"])
    counted = leans(corpus.sql, by_term(corpus.count("learn/class_counts", occurrences=occurrences), lacking["word"]))
    strong = classifier.snapshot.entries["value"].abs().quantile(STRONG_QUANTILE)
    rows = corpus.sql.frame("evaluate/unknown", leans=counted, candidates=candidates, strong=strong, top=top)
    return rows if lexicon.has_polarity else rows.select("term", "tweets")


def _occurrences(classifier: Classifier, words: pl.Series, chunk: Chunk) -> pl.DataFrame:
    entries = spellings_in(chunk)["word"].cast(pl.Enum(words), strict=False).to_physical().gather(chunk.places)
    held = pl.DataFrame({"row": row_numbers(chunk.distinct.bounds), "entry": entries}).drop_nulls().unique()
    verdicts = classifier.head.labels(classifier.sums(chunk.scan()))
    return occurrence_rows(held["row"].to_numpy(), held["entry"].to_numpy(), chunk.labels, verdicts)
