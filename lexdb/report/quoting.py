"""Users' words as they are shown to others: as people write them, and without ways to reach anyone."""

import html
import json
import re
from collections import Counter
from collections.abc import Iterable

import polars as pl

from lexdb.classify.classifier import Classifier, row_numbers
from lexdb.text.scanner import Utf8, without_surrogates

MASK = "•••"  # no word, so that no entry matches it
EMAIL = r"[\w.%+'-]{1,64}[@＠][\w-]+(?:\.[\w-]+)*\.[^\W\d]{2,}"
# Seven digits or more, in any script, with the marks that people put between them.
PHONE = r"[+(]{0,2}\d(?:(?:[^\S\n]|[().\-‐-―\u200e\u200f]){0,3}\d){6,}"
_DATE = r"(?<![\d.-])(?:\d{4}-\d\d-\d\d|\d\d?[.-]\d\d?[.-](?:19|20)\d\d)(?![.-]?\d)"
_CONTACT = re.compile(f"(?P<date>{_DATE})|{EMAIL}|{PHONE}")
_ENTITY, _ESCAPES = re.compile(r"&(?:amp;)*(#?\w{1,8};)|&amp;"), re.compile(r"(?:\\u[0-9a-fA-F]{4})+")
LOWER_CASE_SHARE = 0.25  # a word that is seldom written in lower case is a name


def quotable(text: str) -> str:
    """With the escapes that the scanner reads undone, and phone numbers and e-mail addresses masked."""
    text = _ENTITY.sub(lambda it: _character(it[1] or "amp;"), text)
    text = without_surrogates(_ESCAPES.sub(lambda it: str(json.loads(f'"{it[0]}"')), text))
    return _CONTACT.sub(lambda it: it["date"] or MASK, text)


def _character(name: str) -> str:
    character = html.unescape("&" + name)
    return character if len(character) == 1 else "&" + name  # else "&nothing;" would be "¬hing;"


def written_matches(classifier: Classifier, texts: pl.Series) -> pl.DataFrame:
    """The `row` and `entry` of each match, and how it is `written`. One that a handle or link parts is left out."""
    utf8 = Utf8.of(texts)
    scan = classifier.scan(utf8, trace=True)
    words = classifier.vocabulary.encode(scan)
    matches = classifier.match(words)
    first, last = (words.tokens[it] if len(words.tokens) else it for it in (matches.starts, matches.stops - 1))
    starts, stops = scan.origins[scan.tokens.starts[first]], scan.origins[scan.tokens.stops[last]]
    data = utf8.data.tobytes()
    written = pl.Series([data[start:stop].decode() for start, stop in zip(starts, stops, strict=True)], dtype=pl.String)
    tidy = {it: " ".join(quotable(it).split()) for it in written.unique()}
    found = {"row": row_numbers(matches.bounds), "entry": matches.entries, "written": written.replace(tidy)}
    return pl.DataFrame(found).filter(~pl.col("written").str.contains(rf"@\w|\w[.:/]+\w|{MASK}"))


def usual_spelling(spellings: Iterable[str]) -> str:
    """The commonest. Each word is a vote, so "on hold" beats "hold" where it is over half of its uses."""
    written = Counter(sorted(spellings))
    lowered = Counter(it.lower() for it in written.elements())
    usual = max(lowered, key=lambda it: lowered[it] * len(it.split()))
    if written[usual] >= LOWER_CASE_SHARE * lowered[usual]:
        return usual
    return max((it for it in written if it.lower() == usual), key=written.__getitem__)
