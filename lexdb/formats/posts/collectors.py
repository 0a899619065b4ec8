"""Tables that collectors write, known by their columns: how a text is put together, and which rows are no posts."""

from collections.abc import Callable
from typing import NamedTuple

import polars as pl

from lexdb.formats.posts.texts import from_html, is_removed, paragraphs, reddit_text

_REDDIT = {"subreddit", "comms_num", "num_comments", "upvote_ratio", "selftext"}
_MASTODON = {"spoiler_text", "reblog", "reblogs_count", "account.acct", "in_reply_to_account_id"}
_TWARC = {"referenced_tweets.retweeted.id", "__twarc.version"}


class Collector(NamedTuple):
    text: Callable[[pl.Expr], pl.Expr] | None = None
    joined: str | None = None  # the column that is read before the text
    removed: pl.Expr | None = None
    private: pl.Expr | None = None


def find_collector(names: list[str], text: str, chosen: bool) -> Collector:
    """Nothing is joined to a column that the user has `chosen`."""

    def cell(*usual: str | None) -> pl.Expr:
        return pl.coalesce(*(pl.col(it).cast(pl.String) for it in usual if it and it in names), pl.lit(None, pl.String))

    before = None if chosen else next((it for it in ("title", "subject", "spoiler_text") if it in names), None)
    if _TWARC & {*names}:
        # It gives a retweet the original's text, with nothing to show for it.
        mark = "RT @" + cell("retweeted_username", "retweeted_user_id").fill_null("") + ": "
        is_retweet = cell("referenced_tweets.retweeted.id").str.contains(r"^\d") & ~cell(text).str.starts_with("RT @")
        prefix = pl.when(is_retweet).then(mark).otherwise(pl.lit(""))
        return Collector(lambda it: prefix + it.str.replace_all(r"\n", "\n", literal=True))
    if _REDDIT & {*names} and text in ("body", "selftext"):
        return Collector(lambda it: reddit_text(cell(before), it), before, is_removed(cell(before), cell(text)))
    if "visibility" in names and _MASTODON & {*names}:
        private = cell("visibility").is_in(["private", "direct", "limited"])
        return Collector(
            lambda it: paragraphs(cell(before), from_html(it) if text == "content" else it), before, private=private
        )
    return Collector()
