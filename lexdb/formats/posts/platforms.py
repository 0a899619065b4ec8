"""The posts in one JSON record from Twitter, Mastodon, Bluesky or Reddit."""

import re
from collections.abc import Callable
from html import unescape
from typing import Any, NamedTuple

Json = dict[str, Any]

_TWITTER_NOTICES = {
    **dict.fromkeys(("delete", "deletedTweet"), "delete"),
    **dict.fromkeys(("limit", "scrub_geo", "status_withheld", "user_withheld", "disconnect", "warning"), "notice"),
    **{"like": "like", "follower": "follow", "following": "follow"},
}
_ACTIVITIES = {
    "Announce": "boost",
    "Like": "like",
    "Delete": "delete",
    "Follow": "follow",
    "Update": "edit",
    "Undo": "undo",
}
_TAG = re.compile(r"<(/?[a-zA-Z]++)[^<>]*>")
_BREAKS = {"br": "\n", "li": "\n", "p": "\n\n", "blockquote": "\n\n"}
_TEXT_FIELDS = ("text", "full_text", "body", "content", "contentMap", "selftext")


class Post(NamedTuple):
    id: Any
    created_at: Any
    author: Any
    lang: Any
    text: Any
    record: Json

    def rest(self) -> Json:
        return {key: value for key, value in self.record.items() if key not in _TEXT_FIELDS}


# A post, or what the record is instead of one ("delete", "boost"), or the record itself if it is no platform's.
Item = Post | str | Json


def items_in(record: Json) -> list[Item]:
    if not isinstance(record, dict):
        raise TypeError("a record is a JSON object")
    for reader in _READERS:
        if (items := reader(record)) is not None:
            return items
    return [record]


def _twitter_page(record: Json) -> list[Item] | None:
    if isinstance(record.get("statuses"), list):
        return [item for status in record["statuses"] for item in items_in(status)]
    data = record.get("data")
    tweets = data if isinstance(data, list) else [data] if isinstance(data, dict) else []
    if not tweets or not all(isinstance(tweet, dict) and "text" in tweet and "id" in tweet for tweet in tweets):
        empty = not tweets and (isinstance(record.get("meta"), dict) or isinstance(record.get("errors"), list))
        return ["notice"] if empty and record.keys() <= {"data", "meta", "errors", "includes", "__twarc"} else None
    includes = record.get("includes") or {}
    originals = {tweet["id"]: tweet for tweet in includes.get("tweets", ())}
    users = {user["id"]: user.get("username") for user in includes.get("users", ())}
    return [_twitter_v2(tweet, originals, users) for tweet in tweets]


def _twitter_v2(tweet: Json, originals: dict[str, Json], users: dict[str, str]) -> Post:
    def whole(it: Json) -> Any:
        return (it.get("note_tweet") or it).get("text")

    text = whole(tweet)
    for reference in tweet.get("referenced_tweets") or ():
        if reference["type"] == "retweeted":
            text = _retweet(text, whole(originals.get(reference["id"], reference)))
    author_id = tweet.get("author_id")
    author = (tweet.get("author") or {}).get("username") or users.get(author_id or "", author_id)
    return Post(tweet.get("id"), tweet.get("created_at"), author, tweet.get("lang"), text, tweet)


def _tweet(record: Json) -> list[Item] | None:
    if len(record) == 1:
        [(key, inner)] = record.items()
        if isinstance(inner, dict) and key in _TWITTER_NOTICES:
            return [_TWITTER_NOTICES[key]]
        if isinstance(inner, dict) and key == "tweet":
            return items_in(inner)
    if "text" not in record and "full_text" not in record:
        return None
    if _nests(record, "referenced_tweets", "note_tweet", "edit_history_tweet_ids", "public_metrics"):
        return [_twitter_v2(record, {}, {})]
    if not (_nests(record, "extended_tweet", "retweeted_status") or ("id_str" in record and _nests(record, *record))):
        return None

    def whole(it: Json) -> Any:
        return (it.get("extended_tweet") or it).get("full_text") or it.get("text")

    text = _retweet(whole(record), whole(record.get("retweeted_status") or {}))
    author = record["user"].get("screen_name") if _nests(record, "user") else record.get("user")
    tweet_id = record.get("id_str") or record.get("id")
    return [Post(tweet_id, record.get("created_at"), author, record.get("lang"), text, record)]


def _retweet(text: str, original: str | None) -> str:
    """A retweet's own text is cut short; its "RT @name: " is kept before the original's."""
    if not original:
        return text
    return text[: text.index(": ") + 2] + original if text.startswith("RT @") and ": " in text else original


def _mastodon(record: Json) -> list[Item] | None:
    if isinstance(record.get("orderedItems"), list):
        return [item for it in record["orderedItems"] for item in (items_in(it) if isinstance(it, dict) else ["like"])]
    if "content" in record and _nests(record, "account") and "reblog" in record:
        if record["reblog"]:
            return ["boost"]
        text, author = html_to_text(record["content"]), record["account"].get("acct")
        return [Post(record.get("id"), record.get("created_at"), author, record.get("language"), text, record)]
    if not ("actor" in record and "object" in record and isinstance(record.get("type"), str)):
        return None
    note = record["object"]
    if record["type"] != "Create" or not isinstance(note, dict):
        return [_ACTIVITIES.get(record["type"], "other activity")]
    by_language = note.get("contentMap") or {}
    text = html_to_text(note.get("content") or next(iter(by_language.values()), ""))
    return [Post(note.get("id"), note.get("published"), record["actor"], next(iter(by_language), None), text, note)]


def _bluesky(record: Json) -> list[Item] | None:
    if not ("did" in record and "kind" in record and "time_us" in record):
        return None
    commit = record.get("commit")
    if not commit:
        return ["notice"]
    if commit["operation"] == "delete":
        return ["delete"]
    if commit["collection"] != "app.bsky.feed.post":
        return [commit["collection"].rpartition(".")[2]]
    post, uri = commit["record"], f"at://{record['did']}/{commit['collection']}/{commit['rkey']}"
    languages = post.get("langs") or [None]
    language = languages[0] if len(languages) == 1 else "mul"
    return [Post(uri, post.get("createdAt"), record["did"], language, post.get("text"), post)]


def _reddit(record: Json) -> list[Item] | None:
    if not ("subreddit" in record and "created_utc" in record and ("body" in record or "selftext" in record)):
        return None
    parts = [record["body"]] if "body" in record else [record.get("title"), record["selftext"]]
    kept = [part for part in parts if part not in ("[deleted]", "[removed]")]
    if not kept:
        return ["delete"]
    text = "\n\n".join(filter(None, kept))
    return [Post(record.get("id"), record["created_utc"], record.get("author"), None, text, record)]


def _nests(record: Json, *keys: str) -> bool:
    return any(isinstance(record.get(key), dict | list) for key in keys)


_READERS: tuple[Callable[[Json], list[Item] | None], ...] = (_tweet, _twitter_page, _mastodon, _bluesky, _reddit)


def html_to_text(html: str) -> str:
    """Servers sanitise a post's HTML, so tags are plain. html.parser takes quadratic time on unclosed ones."""
    return unescape(_TAG.sub(lambda tag: _BREAKS.get(tag[1].lower(), ""), html)).strip()
