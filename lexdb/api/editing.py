"""`edit`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import polars as pl

from lexdb.api.base import Names, as_names, read_options
from lexdb.api.building import Building
from lexdb.classify.lexicon import Lexicon
from lexdb.errors import LexdbError
from lexdb.formats.lexica.entries import read_entries
from lexdb.formats.sources import Paths, find_sources
from lexdb.model.snapshot import Snapshot
from lexdb.progress import log
from lexdb.settings import Settings

MOST_NOTES_SHOWN = 20
Values = Mapping[str, float | str]


class Editing(Building):
    def edit(
        self,
        lexicon: str | Lexicon,
        *,
        term: Values | None = None,
        remove: Names = (),
        from_: Paths | None = None,
        negator: Names = (),
        contrast: Names = (),
        intensifier: Values | None = None,
        trailing_intensifier: Values | None = None,
        stopword: Names = (),
        remove_cue: Names = (),
        set: Settings | None = None,
        name: str | None = None,
        note: str | None = None,
        **options: Any,
    ) -> Lexicon:
        """The next version. Changes are made in this order: `set`, cue words, `remove`, files, `term`."""
        from lexdb.learn import editing

        sources, reading = find_sources(from_) if from_ else [], read_options(options)
        cues = {
            **{"negators": as_names(negator), "contrasts": as_names(contrast), "stopwords": as_names(stopword)},
            **{"intensifiers": dict(intensifier or {}), "trailing_intensifiers": dict(trailing_intensifier or {})},
        }
        asked = {
            **{"set": dict(set or {}), **cues, "removed_cues": as_names(remove_cue), "removed": as_names(remove)},
            "files": [{"name": it.path and it.path.name, "sha256": it.sha256()} for it in sources if it.rereadable],
            "terms": dict(term or {}),
        }
        if not (any(asked.values()) or sources or name or note):
            raise LexdbError("say what to change: --term TERM=VALUE, --remove, --from, --set or a cue word's flag")
        listed = [read_entries(it, reading) for it in sources]  # once: a pipe cannot be read again

        def change(parent: Lexicon) -> Snapshot | None:
            snapshot, notes = parent.snapshot.configured(set or {}), list[str]()
            snapshot = replace(snapshot, language=editing.with_cues(snapshot.language, cues, as_names(remove_cue)))
            if snapshot.language != parent.snapshot.language:
                snapshot, notes = editing.without_clashes(snapshot)
            if remove:
                snapshot = editing.without_entries(snapshot, as_names(remove))
            if sources:
                snapshot, left_out = editing.with_entries(snapshot, pl.concat(listed))
                notes = left_out + notes
            if term:
                snapshot, faults = editing.with_entries(snapshot, editing.typed_entries(term))
                if faults:
                    raise LexdbError("--term: " + faults[0].partition(": ")[2].removesuffix(", and is left out"))
            for line in notes[:MOST_NOTES_SHOWN]:
                log.warning("%s", line)
            if len(notes) > MOST_NOTES_SHOWN:
                log.warning("and %s more such terms; `lexdb diff` lists them", f"{len(notes) - MOST_NOTES_SHOWN:,}")

            if snapshot.content_hash == parent.content_hash and name in (None, "", parent.name) and not note:
                log.info("%s is already so; no version was made", parent.reference)
                return None
            return snapshot.derived("edit", {key: it for key, it in asked.items() if it}, note)

        return self._revise(lexicon, name, change)
