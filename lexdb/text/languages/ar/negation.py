"""The Egyptian negating circumfix ما…ش, on folded words."""

import re
from collections.abc import Container

CIRCUMFIX_OPENERS = ("ما", "وما", "فما")
CIRCUMFIX_CLOSER = "شي"  # ش, and the ي that may follow it
NEGATOR = "مش"

_APART = re.compile(r"[وف]?ما +(?P<word>(?P<verb>.+)شي?)")
# Without its alef the prefix is also the participle's, and nearly all four-letter words of that shape are
# participles (مدهش, منعش), so the verb must then have three letters.
_JOINED = re.compile(r"[وف]?(?P<word>(?:ما(?P<verb>.{2,})|م(?P<bare>.{3,}))ش)ي?")


def split_circumfix(word: str, lookalikes: Container[str]) -> tuple[str | None, str]:
    """The negator that `word` holds, or None, and the word without it."""
    if apart := _APART.fullmatch(word):
        # The particle negates even where the ش is the verb's own letter.
        return NEGATOR, apart["word"] if apart["word"] in lookalikes else apart["verb"]
    joined = _JOINED.fullmatch(word)
    if not joined or joined["word"] in lookalikes or word in lookalikes:
        return None, word
    return NEGATOR, joined["verb"] or joined["bare"]
