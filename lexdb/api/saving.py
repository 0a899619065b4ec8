"""Saving a lexicon as the next version of a name."""

from collections.abc import Callable
from contextlib import suppress

import polars as pl

from lexdb.api.base import Commands, check_name
from lexdb.builtin import BUILTIN_NAMES
from lexdb.classify.lexicon import Lexicon
from lexdb.model.snapshot import Snapshot
from lexdb.progress import log


class Saving(Commands):
    def _revise(
        self,
        lexicon: str | Lexicon,
        name: str | None,
        change: Callable[[Lexicon], Snapshot | None],
        tuning: pl.DataFrame | None = None,
    ) -> Lexicon:
        """Save a changed lexicon. If its name moves on meanwhile, the change is made again, to the newer version."""
        while True:
            parent = self.lexicon(lexicon)
            new_name = check_name(name or parent.name)
            snapshot = change(parent)
            if snapshot is None:
                return parent
            with suppress(_OvertakenError):
                return self._save(snapshot, new_name, None, tuning, parent, on_latest=lexicon == new_name)
            log.info("%s has a newer version now; starting again from that", new_name)

    def _save(
        self,
        snapshot: Snapshot,
        name: str,
        evidence: dict[str, pl.DataFrame] | None = None,
        tuning: pl.DataFrame | None = None,
        parent: Lexicon | None = None,
        on_latest: bool = False,
    ) -> Lexicon:
        from lexdb.evaluate.lessons import record_lessons
        from lexdb.store.snapshots import save_snapshot, versions_of

        origin = snapshot.provenance.parent or ""
        origin_name = origin.partition("@")[0]
        builtin = self.lexicon(origin_name) if origin_name in BUILTIN_NAMES else None
        with self.store.writing() as session:
            latest = f"{name}@{max(versions_of(session, name), default=0)}"
            if on_latest and latest != origin:
                raise _OvertakenError
            if builtin is not None:
                self._keep(session, builtin)
            saved = Lexicon(save_snapshot(session, snapshot, name, evidence))
            record_lessons(session, saved.snapshot, None if parent is None else parent.snapshot, tuning)
        log.info("%s: %s entries, hash %s", saved.reference, f"{len(saved):,}", saved.content_hash)
        if origin_name == name and latest not in (origin, f"{name}@0"):
            log.warning("%s is made from %s, so it lacks what %s changed", saved.reference, origin, latest)
        return saved


class _OvertakenError(Exception):
    """Another command has saved a version of the name since this one read it."""
