"""What a build method is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from lexdb.model.rules import Rules
from lexdb.model.snapshot import Snapshot
from lexdb.store.scanned import ScannedCorpus


@dataclass
class Job:
    corpus: ScannedCorpus
    labelled: pl.DataFrame  # `text`, `label` and `text_key` of its labelled tweets, for methods that ask for them
    seeds: list[Snapshot]
    rules: Rules
    base: Snapshot | None = None  # the seed that is being adapted, if any
    fixed: frozenset[str] = frozenset()  # the settings that the user gave
    _kept: dict[tuple[Any, ...], Any] = field(default_factory=dict)

    @property
    def word_lists(self) -> list[Snapshot]:
        """The seeds that hold values alone. Their words are trusted to be sentiment; a fitted seed has others too."""
        return [seed for seed in self.seeds if not seed.entries["subjectivity"].abs().max()]

    def once(self, stage: Callable[..., Any], *arguments: Any) -> Any:
        """`stage(self, *arguments)`, remembered, so that a search recounts only what a parameter changes."""
        key = (stage, *arguments)
        if key not in self._kept:
            self._kept[key] = stage(self, *arguments)
        return self._kept[key]


@dataclass
class Built:
    snapshot: Snapshot
    parameters: Any  # the method's dataclass, with the defaults that depend on the corpus filled in
    evidence: dict[str, pl.DataFrame] = field(default_factory=dict)  # rows for the store's tables, by table
    summary: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Method:
    build: Callable[[Job, Any], Built]
    parameters: Any  # a frozen dataclass of settings, at their defaults
    needs_labels: bool = False
    uses_seeds: bool = True
    language_settings: dict[str, Any] = field(default_factory=dict)  # its defaults for the language's options
