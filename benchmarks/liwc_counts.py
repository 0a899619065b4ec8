"""The Moral Foundations Dictionary's counts beside the `liwc` package's, as each difference between them is removed.

Usage: liwc_counts.py DATA_FOLDER [examples]
"""

import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

import liwc
from common import data_folder, distinct_tweets, row

from lexdb.classify.lexicon import Lexicon
from lexdb.formats.lexica.importing import import_snapshot
from lexdb.formats.reading import ReadOptions
from lexdb.formats.sources import Source

TWEETS = 10_000
ADDRESS = re.compile(r"https?://\S+|www\.\S+|[\w.]+@\w+\.\w+|@\w+")


def parsers(path):
    """The package's own, and one that asks it about the closest entry alone. It reads only single tabs."""
    with tempfile.TemporaryDirectory() as folder:
        tabbed = Path(folder) / path.name
        tabbed.write_text("".join("\t".join(it.split()) + "\n" for it in path.read_text().splitlines() if it.strip()))
        entries, parse = liwc.read_dic(tabbed)[0], liwc.load_token_parser(tabbed)[0]

    def closest(token):
        keys = (token, *(token[:length] + "*" for length in range(len(token), 0, -1)))
        return next((entries[key] for key in keys if key in entries), [])

    return parse, closest


def counted(lexicon, texts):
    counts = lexicon.score(texts).select(f"category_{name}" for name in lexicon.categories).fill_null(0)
    return [+Counter(dict(zip(lexicon.categories, it, strict=True))) for it in counts.iter_rows()]


def main():
    data = data_folder()
    path, tweets = data / "dictionaries/mft_original.dic", distinct_tweets(data, "en", TWEETS)
    lexicon = Lexicon(import_snapshot([Source(path)], ReadOptions())[0])
    scored, ours = lexicon.score(tweets), counted(lexicon, tweets)
    row("lexdb", f"{scored['words'].null_count()} unscored", sum(it.total() for it in ours), scored["words"].sum())

    parse, closest = parsers(path)
    lower = [text.lower() for text in tweets]
    bare = [ADDRESS.sub(" ", text).replace("’", "'") for text in lower]
    vocabulary = lexicon.categoriser.classifier.vocabulary
    scanned = vocabulary.scanner.words(tweets.to_list())
    spelled = [[form for word in words for form in vocabulary.speller.forms(word)] for words in scanned]
    steps = [
        ("Its documented tokeniser", parse, [re.findall(r"\w+", it) for it in tweets]),
        ("In lower case", parse, [re.findall(r"\w+", it) for it in lower]),
        ("Without links and handles", parse, [re.findall(r"\w+", it) for it in bare]),
        ("Apostrophes inside words", parse, [re.findall(r"\w+(?:'\w+)*", it) for it in bare]),
        ("lexdb's tokens", parse, scanned),
        ("lexdb's spelling", parse, spelled),
        ("The closest entry wins", closest, spelled),
    ]
    row("The package, with", "Tweets that differ", "Counts", "Tokens")
    before = set()
    for name, categories_of, tokens in steps:
        theirs = [Counter(category for token in it for category in categories_of(token)) for it in tokens]
        differing = {at for at in range(len(tweets)) if theirs[at] != ours[at]}
        row(name, len(differing), sum(it.total() for it in theirs), sum(map(len, tokens)))
        for at in sorted(before - differing)[:12] if "examples" in sys.argv else ():
            print("    now agrees:", repr(tweets[at]))
        before = differing
    for at in sorted(before):
        print("    still differs:", repr(tweets[at]), dict(ours[at]), dict(theirs[at]))

    given = Lexicon(import_snapshot([Source(path)], ReadOptions(), settings={"preprocess": False})[0])
    tokens = [re.findall(r"\w+", it) for it in lower]
    pairs = zip(counted(given, [" ".join(it) for it in tokens]), tokens, strict=True)
    differing = sum(own != Counter(name for token in it for name in parse(token)) for own, it in pairs)
    row("lexdb with preprocess=false, on the package's lower-case tokens", differing)


if __name__ == "__main__":
    main()
