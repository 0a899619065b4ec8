"""Tables that collectors write, known by their columns: how a text is put together, and which rows are no posts."""

from collections.abc import Callable
from typing import NamedTuple

import polars as pl

from lexdb.formats.output.cells import flattened
from lexdb.formats.posts.texts import from_html, is_removed, paragraphs, reddit_text
from lexdb.formats.reading import Rows
from lexdb.formats.tables.headers import plain_name

# Plain names.
_REDDIT = {"subreddit", "commsnum", "numcomments", "upvoteratio", "selftext"}
_MASTODON = {"spoilertext", "reblog", "reblogscount", "accountacct", "inreplytoaccountid"}
_TWARC = {"referencedtweetsretweetedid", "twarcversion"}
_HOLDERS = {"reblog", "quote", "status", "laststatus", "snippet"}

_HIDDEN = "(?:private|direct|limited)"
# In JSON, or as Python prints a dict into a CSV's cell.
_HOLDS_PRIVATE = rf"""["']visibility["']:\s*["']{_HIDDEN}["']|["']isPublic["']:\s*[Ff]alse"""


class Collector(NamedTuple):
    text: Callable[[pl.Expr], pl.Expr] | None = None
    joined: str | None = None  # the column that is read before the text
    removed: pl.Expr | None = None


def find_collector(names: list[str], text: str, chosen: bool) -> Collector:
    """Nothing is joined to a column that the user has `chosen`."""
    named, main = {plain_name(name): name for name in names}, plain_name(text)

    def cell(*usual: str) -> pl.Expr:
        return pl.coalesce(*(pl.col(named[it]).cast(pl.String) for it in usual if it in named), pl.lit(None, pl.String))

    heads = [] if chosen else [it for it in ("title", "subject", "spoilertext") if it in named][:1]
    head, joined = cell(*heads), named[heads[0]] if heads else None
    if _TWARC & named.keys():
        # It gives a retweet the original's text, with nothing to show for it.
        mark = "RT @" + cell("retweetedusername", "retweeteduserid").fill_null("") + ": "
        is_retweet = cell("referencedtweetsretweetedid").str.contains(r"^\s*\d") & ~cell(main).str.starts_with("RT @")
        prefix = pl.when(is_retweet).then(mark).otherwise(pl.lit(""))
        return Collector(lambda it: prefix + it.str.replace_all(r"\n", "\n", literal=True))
    if _REDDIT & named.keys() and main in ("body", "selftext"):
        return Collector(lambda it: reddit_text(head, it), joined, is_removed(head, cell(main)))
    if "visibility" in named and _MASTODON & named.keys():
        return Collector(lambda it: paragraphs(head, from_html(it) if main == "content" else it), joined)
    if "extendedtweetfulltext" in named and main == "text" and not chosen:
        return Collector(lambda it: cell("extendedtweetfulltext").replace("", None).fill_null(it))
    return Collector()


def private_rows(rows: Rows) -> pl.Series:
    """The rows that are a private post or hold one, whatever else the table has."""
    found = pl.repeat(False, len(rows.frame), eager=True)
    named = {plain_name(column.name): column for column in rows.frame}
    for name, column in named.items():
        if name.endswith(("visibility", "ispublic")):
            pattern = "(?i)^(?:false|0)$" if name.endswith("ispublic") else rf"(?i)^\s*{_HIDDEN}\s*$"
        elif (
            column.dtype.is_nested()
            or name in _HOLDERS
            or (column.name in rows.nested and rows.nested[column.name].any())
        ):
            pattern = _HOLDS_PRIVATE
        else:
            continue
        found |= flattened(column).cast(pl.String).str.contains(pattern).fill_null(False)
    if "attributedto" in named and (
        lists := [flattened(named[it]).cast(pl.String) for it in ("to", "cc") if it in named]
    ):
        audience = pl.select(pl.concat_str(lists, ignore_nulls=True)).to_series()
        found |= (audience != "") & ~audience.str.contains(r"\bPublic\b")
    return found
