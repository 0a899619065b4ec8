"""Keys that tell repeated texts and near copies. They depend on the text alone, never on its place in a file."""

from collections import Counter

import numpy as np
import polars as pl

from lexdb.errors import LexdbError
from lexdb.text.jit import Array, kernel
from lexdb.text.profiles import profile_of, script_languages
from lexdb.text.scanner import Utf8, batches, plain_scanner
from lexdb.text.tokens import HAS_DIGIT, HASHTAG, KEY_MULTIPLIER, SYMBOL, Tokens, extend_key

SECOND_LANGUAGE = 0.2
SHINGLE = 6  # tweets that share six words in a row are nearly always copies of one template


@kernel
def text_keys(data: Array, offsets: Array, keys: Array) -> None:
    for row in range(len(keys)):
        key = KEY_MULTIPLIER
        for at in range(offsets[row], offsets[row + 1]):
            key = extend_key(key, data[at])
        keys[row] = np.int64(key)


@kernel
def wording_keys(tokens: Tokens, plain: Array, keys: Array) -> None:
    """The least hash of a row's runs of six plain words (a MinHash); for a shorter row, the hash of all its tokens."""
    for row in range(len(keys)):
        whole, count = KEY_MULTIPLIER, 0
        for token in range(tokens.bounds[row], tokens.bounds[row + 1]):
            whole = extend_key(whole, tokens.keys[token])
            plain[count] = tokens.keys[token]
            count += (tokens.flags[token] & (SYMBOL | HASHTAG | HAS_DIGIT)) == 0
        least = whole
        for start in range(count - SHINGLE + 1):
            key = KEY_MULTIPLIER
            for at in range(start, start + SHINGLE):
                key = extend_key(key, plain[at])
            least = key if start == 0 else min(least, key)
        keys[row] = np.int64(least)


def fingerprints(texts: pl.Series) -> pl.DataFrame:
    """`text_key`, `wording_key` and `script` of each text."""
    return pl.concat(map(_fingerprints, batches(texts)))


def main_language(scripts: Counter[int]) -> str:
    """From how many texts are in each script."""
    return script_languages()[max(script_languages(), key=lambda script: scripts[script])]


def sole_language(scripts: Counter[int]) -> str:
    """The language to learn, unless a second one is too common to pass over without asking."""
    total = sum(scripts[script] for script in script_languages())
    shares = {
        code: scripts[it] / total for it, code in script_languages().items() if scripts[it] > SECOND_LANGUAGE * total
    }
    if len(shares) > 1:
        found = " and ".join(f"{share:.0%} {profile_of(code).name}" for code, share in shares.items())
        choices = " or ".join(f"--lang {code}" for code in shares)
        raise LexdbError(f"the tweets are in two languages, {found}, and a lexicon is in one. Choose with {choices}")
    return main_language(scripts)


def _fingerprints(texts: pl.Series) -> pl.DataFrame:
    utf8 = Utf8.of(texts)
    tokens = plain_scanner().scan(utf8).tokens
    exact, wording = np.empty(len(texts), np.int64), np.empty(len(texts), np.int64)
    text_keys(utf8.data, utf8.offsets, exact)
    wording_keys(tokens, np.empty_like(tokens.keys), wording)
    return pl.DataFrame({"text_key": exact, "wording_key": wording, "script": tokens.scripts})
