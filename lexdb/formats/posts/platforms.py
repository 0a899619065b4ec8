"""Each platform's JSON, declared: how to know it, where its posts are, and the paths of their fields."""

import json
from typing import NamedTuple

import polars as pl

from lexdb.formats.posts.privacy import is_closed, is_unset, leaves_out_the_public
from lexdb.formats.posts.texts import from_html, is_removed, mended, reddit_text, retweet
from lexdb.formats.tables.json_paths import WHOLE, at, has, is_list, raw

_NOTHING, _NEVER = pl.lit(None, pl.String), pl.lit(False)


class Post(NamedTuple):
    """A record that is one post, or a notice in the place of one."""

    mark: str  # a pattern that every such record has, so that others need not be parsed
    known: pl.Expr
    text: pl.Expr
    id: pl.Expr
    created_at: pl.Expr
    author: pl.Expr = _NOTHING
    lang: pl.Expr = _NOTHING
    skip: pl.Expr = _NOTHING  # what the record is, if it is no post
    private: pl.Expr = _NEVER
    retweets: pl.Expr = _NOTHING  # the id of an original that its page may include
    within: str = WHOLE  # the part of the record that is the post
    written: tuple[str, ...] = ()  # the paths that have `text` cut short or marked up; naming one gives `text`
    warning: pl.Expr | None = None  # read before the text, unless the user named the text's path


class Page(NamedTuple):
    """A record that holds others."""

    mark: str
    known: pl.Expr
    holds: tuple[str, ...]  # each is one record, or a list
    of: Post | None = None  # what they are, if they may not show it themselves
    skip: pl.Expr = _NOTHING
    private: pl.Expr = _NEVER
    originals: str | None = None  # the posts that its retweets cut short
    users: str | None = None  # the `username` of each author's `id`


def _if(condition: pl.Expr, value: str | pl.Expr) -> pl.Expr:
    return pl.when(condition).then(pl.lit(value) if isinstance(value, str) else value)


def _under(prefixes: tuple[str, ...], *paths: str) -> pl.Expr:
    return at(*(prefix + path for prefix in prefixes for path in paths))


def _retweeted(*paths: str) -> pl.Expr:
    """A tweet refers to three others at most."""
    references = [f"referenced_tweets.{place}." for place in range(3)]
    return pl.coalesce(_if(at(it + "type") == "retweeted", _under((it,), *paths)) for it in references)


def _bluesky_language(record: str) -> pl.Expr:
    return _if(has(f"{record}.langs.1"), "mul").fill_null(at(f"{record}.langs.0"))


def _telegram_pieces(text: str) -> str:
    return "".join(str(it.get("text", "") if isinstance(it, dict) else it) for it in json.loads(text))


def _jetstream(mark: str, known: pl.Expr, event: str, commit: str) -> Post:
    collection = at(commit + "collection")
    return Post(
        mark,
        known,
        text=at(commit + "record.text"),
        id=pl.format("at://{}/{}/{}", at(event + "did"), collection, at(commit + "rkey")),
        created_at=at(commit + "record.createdAt"),
        author=at(event + "did"),
        lang=_bluesky_language(commit + "record"),
        skip=pl.coalesce(
            _if(collection.is_null(), "notice"),
            _if(at(commit + "operation") == "delete", "delete"),
            _if(collection != "app.bsky.feed.post", collection.str.extract(r"([^.]*)$")),
        ),
        within=commit + "record",
    )


def _bluesky_record(record: str) -> Post:
    return Post(
        '"at://',
        at("uri").str.contains("/app.bsky.feed.post/", literal=True)
        & has(f"{record}.createdAt", "notFound", "blocked"),
        text=at(f"{record}.text"),
        id=at("uri"),
        created_at=at(f"{record}.createdAt"),
        author=at("author.handle").fill_null(at("uri").str.extract("at://([^/]+)")),
        lang=_bluesky_language(record),
        skip=_if(~has(f"{record}.createdAt"), "unavailable"),
    )


def _note(mark: str, known: pl.Expr, note: str, skip: pl.Expr = _NOTHING) -> Post:
    """ActivityPub."""
    translation = raw(note + "contentMap").str.extract(r'^\{"[^"]*":("(?:[^"\\]|\\.)*")').str.json_decode(pl.String)
    return Post(
        mark,
        known,
        text=from_html(at(note + "content").replace("", None).fill_null(translation)),
        written=(note + "content",),
        warning=at(note + "summary"),
        id=at(note + "id"),
        created_at=at(note + "published"),
        author=at("actor", note + "attributedTo"),
        lang=raw(note + "contentMap").str.extract(r'^\{"([^"]*)"'),
        skip=skip,
        private=leaves_out_the_public(map(raw, ("to", "cc", note + "to", note + "cc"))),
        within=note.rstrip("."),
    )


_V1_TEXT = ("extended_tweet.full_text", "full_text", "text")
_V2_TEXT = ("note_tweet.text", "text")
_WEB_TEXT = ("note_tweet.note_tweet_results.result.text", "legacy.full_text")
_WEB_ORIGINAL = ("legacy.retweeted_status_result.result.", "legacy.retweeted_status_result.result.tweet.")
_ACTIVITIES = {"Announce": "boost", "Update": "edit"} | {it: it.lower() for it in ("Like", "Delete", "Follow", "Undo")}
_STATUSES = ("", "quote.", "quote.quoted_status.")
_JETSTREAM_2 = "network.bsky.jetstream."

TWITTER_V2 = Post(
    '"(?:referenced_tweets|note_tweet|edit_history_tweet_ids|public_metrics)"',
    has("text")
    & has("referenced_tweets.0", "note_tweet.text", "edit_history_tweet_ids.0", "public_metrics.like_count"),
    text=retweet(at(*_V2_TEXT), _retweeted(*_V2_TEXT)),
    written=_V2_TEXT,
    id=at("id"),
    created_at=at("created_at"),
    author=at("author.username", "author_id"),
    lang=at("lang"),
    retweets=_retweeted("id"),
)
_YOUTUBE_COMMENT = Post(
    '"textDisplay"|"textOriginal"',
    has("snippet.textDisplay", "snippet.textOriginal"),
    text=at("snippet.textOriginal").fill_null(from_html(at("snippet.textDisplay"))),
    written=("snippet.textDisplay",),
    id=at("id"),
    created_at=at("snippet.publishedAt"),
    author=at("snippet.authorDisplayName"),
)
_TELEGRAM_MESSAGE = Post(
    '"text_entities"',
    is_list("text_entities") & has("date"),
    text=at("text").fill_null(mended(_if(is_list("text"), raw("text")), r"^\[", _telegram_pieces)),
    written=("text",),
    id=at("id"),
    created_at=at("date_unixtime", "date"),  # `date` is in the exporter's own zone
    author=at("from"),
    skip=_if(at("type").is_in(["service", "unsupported"]), "notice"),
)

# The first that knows a record reads it.
SHAPES: tuple[Post | Page, ...] = (
    Post(  # Twitter v1.1, and account archives
        '"(?:id_str|extended_tweet|retweeted_status)"',
        has("text", "full_text")
        & (
            has("extended_tweet.full_text", "retweeted_status.text", "retweeted_status.full_text")
            | (has("id_str") & has("user.screen_name", "user.id", "entities.urls", "display_text_range"))
        ),
        text=retweet(at(*_V1_TEXT), _under(("retweeted_status.",), *_V1_TEXT)),
        written=_V1_TEXT,
        id=at("id_str", "id"),
        created_at=at("created_at"),
        author=at("user.screen_name"),
        lang=at("lang"),
    ),
    Page(  # Twitter v2 pages and streams
        r'"data"\s*:\s*[\[{]',
        (has("data.0.id") & has("data.0.text")) | (has("data.id") & has("data.text") & ~has("source_platform")),
        ("data",),
        of=TWITTER_V2,
        originals="includes.tweets",
        users="includes.users",
    ),
    TWITTER_V2,
    _jetstream('"time_us"', has("did") & has("kind") & has("time_us"), "", "commit."),
    _jetstream(_JETSTREAM_2, at("payload.$type").str.starts_with(_JETSTREAM_2), "payload.", "payload."),
    _jetstream(_JETSTREAM_2, at("$type").str.starts_with(_JETSTREAM_2), "", ""),
    Post(  # Reddit
        '"subreddit"',
        has("subreddit") & has("created_utc") & has("body", "selftext"),
        text=reddit_text(at("title"), at("body", "selftext")),
        id=at("id"),
        created_at=at("created_utc"),
        author=at("author"),
        skip=_if(is_removed(at("title"), at("body", "selftext")), "delete"),
    ),
    Page('"Listing"', (at("kind") == "Listing") & is_list("data.children"), ("data.children",)),  # Reddit's API
    Page('"t[13]"', at("kind").is_in(["t1", "t3"]) & has("data.subreddit"), ("data",)),
    Page('"more"', (at("kind") == "more") & has("data.children"), ("data",), skip=pl.lit("notice")),
    Page('"source_platform"', has("source_platform") & has("item_id") & has("data"), ("data",)),  # Zeeschuimer
    Post(  # X's own web client, as Zeeschuimer and 4CAT keep it
        '"legacy"',
        has("legacy.full_text"),
        text=retweet(at(*_WEB_TEXT), _under(_WEB_ORIGINAL, *_WEB_TEXT)),
        written=_WEB_TEXT,
        id=at("rest_id", "legacy.id_str"),
        created_at=at("legacy.created_at"),
        author=_under(("core.user_results.result.core.", "core.user_results.result.legacy.", "user."), "screen_name"),
        lang=at("legacy.lang"),
    ),
    Post(  # snscrape
        '"renderedContent"',
        has("renderedContent") & has("user.username"),
        text=retweet(at("rawContent", "content"), _under(("retweetedTweet.",), "rawContent", "content")),
        written=("rawContent", "content"),
        id=at("id"),
        created_at=at("date"),
        author=at("user.username"),
        lang=at("lang"),
    ),
    Post(  # an archive's long posts
        '"noteTweet"',
        has("noteTweet.core"),
        text=at("noteTweet.core.text"),
        id=at("noteTweet.noteTweetId"),
        created_at=at("noteTweet.createdAt"),
        within="noteTweet",
    ),
    Page('"statuses"', is_list("statuses"), ("statuses",)),  # Twitter's and Mastodon's search
    Page('"orderedItems"', is_list("orderedItems") & at("orderedItems.0").is_null(), ("orderedItems",)),
    Page('"orderedItems"', is_list("orderedItems"), ("orderedItems",), skip=pl.lit("like")),  # bare addresses
    Post(  # Mastodon's statuses
        '"reblog"',
        has("content") & has("reblog") & raw("account").str.starts_with("{"),
        text=from_html(at("content")),
        written=("content",),
        warning=at("spoiler_text"),
        id=at("id"),
        created_at=at("created_at"),
        author=at("account.acct"),
        lang=at("language"),
        skip=_if(raw("reblog").str.starts_with('{"'), "boost"),
        private=pl.any_horizontal(is_closed(at(it + "visibility")) for it in _STATUSES),
    ),
    _note(
        '"actor"',
        has("actor") & has("object") & at("type").is_not_null(),
        "object.",
        skip=_if(
            (at("type") != "Create") | ~raw("object").str.starts_with("{"),
            at("type").replace_strict(_ACTIVITIES, default="other activity"),
        ),
    ),
    _note('"attributedTo"', has("attributedTo") & has("content", "contentMap"), ""),
    Page('"feed"', has("feed.0.post.uri") | (raw("feed") == "[]"), ("feed",)),  # Bluesky's API
    Page('"thread"', has("thread.post.uri"), ("thread",)),
    Page(
        '"at://',
        has("post.uri") & has("post.record"),
        ("parent", "post", "replies"),
        skip=_if(at("reason.$type").str.ends_with("#reasonRepost"), "repost"),
    ),
    _bluesky_record("record"),
    _bluesky_record("value"),
    Page(  # YouTube's comment threads
        '"topLevelComment"',
        has("snippet.topLevelComment.snippet"),
        ("snippet.topLevelComment", "replies.comments"),
        of=_YOUTUBE_COMMENT,
        private=is_unset(at("snippet.isPublic")),
    ),
    _YOUTUBE_COMMENT,
    Page('"chats"|"left_chats"', is_list("chats.list") | is_list("left_chats.list"), ("chats.list", "left_chats.list")),
    Page(  # a Telegram chat
        '"messages"',
        is_list("messages") & has("type") & has("id") & (has("messages.0.date") | (raw("messages") == "[]")),
        ("messages",),
        of=_TELEGRAM_MESSAGE,
        private=~at("type").fill_null("").str.starts_with("public_"),
    ),
    _TELEGRAM_MESSAGE,
)

# Twitter's records of one key that are no posts.
NOTICES = {
    **dict.fromkeys(("delete", "deletedTweet"), "delete"),
    **dict.fromkeys(("limit", "scrub_geo", "status_withheld", "user_withheld", "disconnect", "warning"), "notice"),
    **{"like": "like", "follower": "follow", "following": "follow"},
}
