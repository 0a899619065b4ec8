"""What lexdb knows of a language beyond its word lists: its folder's `language.toml`, and any `morphology.py`."""

import functools
import importlib
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass, field
from importlib import resources
from typing import Literal, NamedTuple

import msgspec

from lexdb.errors import LexdbError, quoted
from lexdb.text.tokens import IN_ARABIC, IN_LATIN, IN_OTHER_SCRIPT

FOLDERS = resources.files("lexdb.text.languages")
Stemmer = Literal["none", "light", "root"]


class Circumfix(NamedTuple):
    """A negator in two parts, around its verb."""

    openers: tuple[str, ...]  # words that join the next one if it ends in the closer
    closer: str  # its letter, then a letter that may follow it
    split: Callable[[str, Container[str]], tuple[str | None, str]]  # a word and the lookalikes to negator and verb


@dataclass(frozen=True)
class Morphology:
    """The code that data files cannot hold. Each function is handed a folded word."""

    stemmers: Mapping[str, Callable[[str], str]] = field(default_factory=dict)
    circumfix: Circumfix | None = None
    inflections: Callable[[str], list[str]] = lambda _word: []  # forms that share an adjective's sentiment
    noun_forms: Callable[[str], list[str]] = lambda word: [word]  # forms that share a topic's


@dataclass(frozen=True)
class Profile:
    code: str
    name: str
    script: Literal["latin", "arabic", "other"]
    takes_script: bool = False  # whether a text in its script is taken to be in it
    other_codes: tuple[str, ...] = ()  # that sources mark it with
    stemmer: Stemmer = "none"
    seeds: tuple[str, ...] = ()  # built-in lexica for PMI and the graph to start from
    word_lists: tuple[str, ...] = ()  # and for a fit

    @property
    def script_flag(self) -> int:
        return {"latin": IN_LATIN, "arabic": IN_ARABIC, "other": IN_OTHER_SCRIPT}[self.script]

    @functools.cached_property
    def morphology(self) -> Morphology:
        if not (FOLDERS / self.code / "morphology.py").is_file():
            return Morphology()
        own: Morphology = importlib.import_module(f"lexdb.text.languages.{self.code}.morphology").MORPHOLOGY
        return own


@functools.cache
def profiles() -> dict[str, Profile]:
    files = sorted((it.name, it / "language.toml") for it in FOLDERS.iterdir() if (it / "language.toml").is_file())
    return {code: msgspec.convert(msgspec.toml.decode(it.read_bytes()) | {"code": code}, Profile) for code, it in files}


def profile_of(code: str) -> Profile:
    if code not in profiles():
        raise LexdbError(f"--lang must be one of {', '.join(profiles())}, not {quoted(code)}")
    return profiles()[code]


@functools.cache
def script_languages() -> dict[int, str]:
    """The language that a text is taken to be in, by the flag of its script. The first also takes texts with none."""
    return dict(sorted((it.script_flag, code) for code, it in profiles().items() if it.takes_script))
