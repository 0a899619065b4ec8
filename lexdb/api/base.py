"""What every command needs: the store, the limits, and lexica by name."""

import functools
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from lexdb.builtin import BUILTIN_NAMES, is_builtin, load_builtin
from lexdb.classify.lexicon import Lexicon, Scorer
from lexdb.classify.router import ByScript
from lexdb.errors import LexdbError, quoted
from lexdb.formats.posts.labels import parse_label_map
from lexdb.formats.reading import ReadOptions
from lexdb.resources import Resources

if TYPE_CHECKING:
    from lexdb.store.connection import Session, Store

Names = str | Iterable[str]
Lexica = str | Lexicon | Iterable[str | Lexicon]


class Commands:
    def __init__(
        self, path: str | os.PathLike[str] | None = None, threads: int | None = None, memory_limit: str | None = None
    ) -> None:
        self.path = Path(path or os.environ.get("LEXDB_DB") or "lexdb.duckdb").expanduser().absolute()
        self.limits = Resources.of(threads, memory_limit)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """There is nothing to close: each method opens the store and closes it."""

    @functools.cached_property
    def store(self) -> "Store":
        from lexdb.store.connection import Store

        return Store(self.path, self.limits)

    def load(self, lexicon: str | Lexicon | None = None) -> Scorer:
        """A lexicon in memory; with no name, `en` or `ar` by each text's script."""
        return ByScript(load_builtin) if lexicon is None else self.lexicon(lexicon)

    def lexicon(self, reference: str | Lexicon) -> Lexicon:
        """`name` is the latest version, and `name@3` one version."""
        if isinstance(reference, Lexicon):
            return reference
        name, version = parse_reference(reference)
        if is_builtin(name, version):
            return load_builtin(name, version)
        if not self.path.exists():
            where = f"it is not built in ({', '.join(BUILTIN_NAMES)}), and there is no store at {self.path}"
            raise LexdbError(f"no lexicon {quoted(reference)}: {where}")
        from lexdb.store.snapshots import read_snapshot

        with self.store.reading() as session:
            return Lexicon(read_snapshot(session, name, version))

    def _lexica(self, references: Lexica) -> list[Lexicon]:
        return [self.lexicon(it) for it in ([references] if isinstance(references, str | Lexicon) else references)]

    def _keep(self, session: "Session", lexicon: Lexicon) -> bool:
        """Make sure that the store has the snapshot which a result will name; False if it is another store's."""
        from lexdb.store.snapshots import has_snapshot, keep_builtin

        if lexicon.name in BUILTIN_NAMES:
            keep_builtin(session, lexicon.snapshot)
        return has_snapshot(session, lexicon.snapshot)


def as_names(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(dict.fromkeys(names))


def parse_reference(reference: str) -> tuple[str, int | None]:
    parts = re.fullmatch(r"([^@]+)(?:@([0-9]{1,9}))?", reference)
    if not parts:
        raise LexdbError(f"{quoted(reference)} is not a lexicon; write name, or name@3 for one version")
    return parts[1], int(parts[2]) if parts[2] else None


def check_name(name: str, kind: str = "lexicon") -> str:
    if not name.strip() or not name.isprintable() or len(name) > 200 or (kind == "lexicon" and "@" in name):
        raise LexdbError(
            f"{quoted(name)} cannot name a {kind}: use up to 200 printable characters, and no @ for a lexicon"
        )
    if kind == "lexicon" and name in BUILTIN_NAMES:
        raise LexdbError(f"{quoted(name)} is a built-in lexicon's name; give yours another with --name")
    return name


def read_options(options: dict[str, Any]) -> ReadOptions:
    parsed: dict[str, Any] = {"label_map": parse_label_map(options.get("label_map"))}
    return ReadOptions(**options | parsed)


def uses_spark(engine: str, master: str | None) -> bool:
    if engine not in ("local", "spark"):
        raise LexdbError(f"--engine must be local or spark, not {quoted(engine)}")
    if master and engine != "spark":
        raise LexdbError("--master is Spark's; add --engine spark")
    return engine == "spark"
