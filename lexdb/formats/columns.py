"""Which column of a table is the text, the id, the time, the label and the language."""

import re
from dataclasses import dataclass, replace

import polars as pl

from lexdb.errors import listed, quoted
from lexdb.formats.cells import flattened
from lexdb.formats.headers import SAMPLE_ROWS, HeaderHints, plain_name
from lexdb.formats.labels import USUAL_LABELS
from lexdb.formats.rows import ReadOptions
from lexdb.formats.sources import Source
from lexdb.formats.times import looks_like_time

# Plain names. Of ids and times, the earlier is preferred.
TEXT_NAMES = (
    *("fulltext", "text", "tweet", "tweets", "tweettext", "tweetcontent", "content", "rawcontent", "body", "message"),
    *("post", "posttext", "comment", "commenttext", "sentence", "review", "reviewtext", "caption", "sentimenttext"),
    *("نص", "النص", "تغريدة", "التغريدة"),
)
ID_NAMES = ("idstr", "tweetid", "statusid", "postid", "commentid", "id", "ids", "textid", "uri")
TIME_NAMES = (
    *("createdat", "tweetcreated", "tweetcreatedat", "createdutc", "created", "timestamp", "datetime", "published"),
    *("publishedat", "postedat", "date", "time", "التاريخ"),
)
LABEL_NAMES = ("label", "labels", "sentiment", "polarity", "class", "target", "gold", "التصنيف")
LANGUAGE_NAMES = ("lang", "language")
NO_COLUMN = "none"

_NUMBER = re.compile(r"[+-]?\d+(?:[.,]\d+)?(?:[eE][+-]?\d+)?")
_UNNAMED = re.compile(r"column_\d+")


@dataclass(frozen=True)
class Columns:
    text: str
    id: str | None = None
    time: str | None = None
    clock: str | None = None  # the time of day, where it is apart from the date
    label: str | None = None
    lang: str | None = None
    short_text: str | None = None  # Twitter's `text` beside `full_text`

    def described(self, storing: bool = True) -> str:
        """For a summary. Scoring takes only the text and the language, so it does not miss the others."""
        roles: dict[str, str | None] = {"text": self.text}
        roles |= {"id": self.id, "time": self.time, "labels": self.label} if storing else {}
        roles |= {"time of day": self.clock} if self.clock else {}
        roles |= {"language": self.lang} if self.lang else {}
        return ", ".join(f"{role} from {quoted(name)}" if name else f"no {role}" for role, name in roles.items())

    def texts(self, frame: pl.DataFrame) -> pl.Series:
        texts = frame[self.text].cast(pl.String)
        return texts.fill_null(flattened(frame[self.short_text]).cast(pl.String)) if self.short_text else texts


def tweet_hints(options: ReadOptions) -> HeaderHints:
    given = [options.id_column, options.time_column, options.label_column]
    named = {plain_name(options.text_column)} if _is_name(options.text_column) else set(TEXT_NAMES)
    return HeaderHints(
        main_names=frozenset(named),
        other_names=frozenset({*ID_NAMES, *TIME_NAMES, *LABEL_NAMES, *map(plain_name, filter(_is_name, given))}),
        is_value=lambda cell: bool(_NUMBER.fullmatch(cell)) or cell.casefold() in USUAL_LABELS or looks_like_time(cell),
        header_fix="name the text's column with --text-column",
        header_above_values=True,
        no_header=options.no_header,
        assume_header=_is_name(options.text_column),
    )


def chosen_column(source: Source, names: list[str], choice: str | int, flag: str) -> str:
    """The column that a user named, or numbered from 1."""
    if str(choice) in names:
        return str(choice)
    if not _is_name(choice):
        # A headerless table's empty columns are gone, but the user still counts them.
        if f"column_{choice}" in names:
            return f"column_{choice}"
        if 1 <= int(choice) <= len(names):
            return names[int(choice) - 1]
    alike = [name for name in names if plain_name(name) == plain_name(choice)]
    if len(alike) != 1:
        raise source.error(f"{flag} {quoted(choice)} is not one of its columns: {listed(names)}")
    return alike[0]


class ColumnFinder:
    def __init__(self, source: Source, frame: pl.DataFrame, options: ReadOptions) -> None:
        self._source, self._options, self._names = source, options, frame.columns
        self._frame = frame.head(SAMPLE_ROWS)
        self._headerless = all(map(_UNNAMED.fullmatch, self._names))

    def for_scoring(self) -> Columns:
        text = self._text()
        has_short = plain_name(text) == "fulltext" and self._options.text_column is None
        return Columns(text, lang=self._named(LANGUAGE_NAMES), short_text=self._named(("text",)) if has_short else None)

    def for_storing(self) -> Columns:
        options, columns = self._options, self.for_scoring()
        self._names = [name for name in self._names if name != columns.text]
        time = self._choose(options.time_column, "--time-column", self._time())
        clock = self._named(("time",)) if plain_name(time) == "date" else None
        apart = clock and self._all(clock, r"\d\d?:\d\d.*") and time and self._all(time, r"[^:]+")
        return replace(
            columns,
            id=self._choose(options.id_column, "--id-column", self._id()),
            time=time,
            clock=clock if apart else None,
            label=None if options.no_labels else self._label(),
        )

    def _choose(self, choice: str | int | None, flag: str, usual: str | None) -> str | None:
        if choice is None or (choice == NO_COLUMN and choice not in self._names):
            return usual if choice is None else None
        return chosen_column(self._source, self._frame.columns, choice, flag)

    def _named(self, usual: tuple[str, ...]) -> str | None:
        return next((name for plain in usual for name in self._names if plain_name(name) == plain), None)

    def _cells(self, name: str) -> list[str]:
        column = self._frame[name]
        scalar = not column.dtype.is_nested() and column.dtype not in (pl.Binary, pl.Duration)
        return [cell.strip() for cell in column.cast(pl.String).drop_nulls() if cell.strip()] if scalar else []

    def _all(self, name: str, pattern: str) -> bool:
        return bool(cells := self._cells(name)) and all(re.fullmatch(pattern, cell, re.DOTALL) for cell in cells)

    def _mean_words(self, name: str) -> float:
        cells = self._cells(name)
        return sum(len(cell.split()) for cell in cells if not looks_like_time(cell)) / max(len(cells), 1)

    def _text(self) -> str:
        if self._options.text_column is not None:
            return chosen_column(self._source, self._names, self._options.text_column, "--text-column")
        likely = [name for name in self._names if plain_name(re.sub(r"_\d$", "", name)) in TEXT_NAMES]
        if {"fulltext", "text"} <= set(map(plain_name, likely)):
            likely = [name for name in likely if plain_name(name) != "text"]  # the shortened one
        if len(likely) > 1:
            likely = [name for name in likely if not self._all(name, r"[\d.]+|https?://\S+")] or likely
        if not likely and self._headerless:
            is_value = tweet_hints(self._options).is_value
            words = [name for name in self._names if not all(map(is_value, self._cells(name)))] or self._names
            likely = [name for name in words if self._mean_words(name) >= 3] or words
        elif not likely:
            others = (*ID_NAMES, *TIME_NAMES, *LABEL_NAMES, *LANGUAGE_NAMES)
            unknown = [name for name in self._names if plain_name(name) not in others]
            likely = unknown if len(unknown) == 1 and self._mean_words(unknown[0]) >= 4 else []
        if len(likely) > 1:
            raise self._source.error(f"{listed(likely)} could each be the text; choose one with --text-column")
        if not likely:
            raise self._source.error(f"no column of text among {listed(self._names)}; name it with --text-column")
        return likely[0]

    def _id(self) -> str | None:
        if not self._headerless:
            return self._named(ID_NAMES)
        numbers = [name for name in self._names if self._holds_whole_numbers(name) and not self._has_few_values(name)]
        return max(numbers, key=lambda name: len(self._cells(name)[0]), default=None)

    def _time(self) -> str | None:
        if not self._headerless:
            return self._named(TIME_NAMES)
        return next((name for name in self._names if any(map(looks_like_time, self._cells(name)[:1]))), None)

    def _has_few_values(self, name: str) -> bool:
        cells = self._cells(name)
        counts_up = cells == [str(number) for number in range(1, len(cells) + 1)]
        return self._all(name, r"[+-]?\d") and not counts_up

    def _holds_whole_numbers(self, name: str) -> bool:
        cells = self._cells(name)
        return 2 * sum(cell.removesuffix(".0").isdecimal() for cell in cells) > len(cells)

    def _holds_labels(self, name: str) -> bool:
        cells = self._cells(name)
        return 2 * sum(cell.casefold() in USUAL_LABELS for cell in cells) > len(cells)

    def _label(self) -> str | None:
        if self._options.label_column is not None:
            return self._choose(self._options.label_column, "--label-column", None)
        if self._headerless:
            likely = list(filter(self._holds_labels, self._names)) or list(filter(self._has_few_values, self._names))
        else:
            # lexdb's own verdicts are not labels: learning from them, or being measured on them, would be circular.
            own = "sentiment_lexicon" in self._names
            names = [name for name in self._names if not (own and re.match(r"(input_)*sentiment_", name))]
            likely = [name for name in names if plain_name(name) in LABEL_NAMES]
            endings = [name for name in names if plain_name(name).endswith(LABEL_NAMES[:4])]
            likely = list(filter(self._holds_labels, likely)) or list(filter(self._holds_labels, endings)) or likely
        if len(likely) > 1:
            raise self._source.error(f"{listed(likely)} could each be the label; use --label-column or --no-labels")
        if not likely and self._options.label_map:
            raise self._source.error("--label-map needs a column of labels; name it with --label-column")
        return likely[0] if likely else None


def _is_name(choice: str | int | None) -> bool:
    return choice is not None and not str(choice).isdecimal()
