"""A Twitter archive cuts its long posts short in tweets.js, and keeps them whole in note-tweet.js under other ids."""

import re
from collections import defaultdict
from datetime import timedelta

import polars as pl

from lexdb.formats.posts.times import TimeReader
from lexdb.formats.sources import Source

_TIME_APART = timedelta(minutes=1)
_MENTIONS = re.compile(r"(?:@\w+\s+)*")  # a reply's, which its note may lack


def completed(source: Source, tweets: pl.DataFrame, notes: pl.DataFrame) -> pl.Series:
    """The tweets' texts. One that is cut takes the note that was written with it and begins with its words."""
    times, by_day = TimeReader(source, None), defaultdict(list)
    written, posted = (times.read(it["created_at"], pl.int_range(len(it), eager=True))[0] for it in (notes, tweets))
    for time, note in zip(written, notes["text"], strict=True):
        if time and note:
            for day in {(time - _TIME_APART).date(), (time + _TIME_APART).date()}:
                by_day[day].append((time, _letters(note), note))
    texts = tweets["text"].clone()
    for row in (texts.str.contains("…") & posted.is_not_null()).arg_true():
        start, mentions = _letters(texts[row].rpartition("…")[0]), _MENTIONS.findall(texts[row])[0]
        near = sorted(
            (abs(time - posted[row]), note) for time, it, note in by_day[posted[row].date()] if it.startswith(start)
        )
        if start and near and near[0][0] <= _TIME_APART:
            texts[row] = mentions + near[0][1].removeprefix(mentions)
    return texts


def _letters(text: str) -> str:
    return re.sub(r"https?://\S+|@\w+|&\w+;|\W", "", text)
