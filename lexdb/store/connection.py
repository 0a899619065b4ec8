"""Opening the store: briefly, in one transaction, and never creating it just to read."""

import os
import re
import secrets
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
import sqlalchemy as sa

from lexdb.errors import LexdbError
from lexdb.formats.files import is_duckdb_file, whole_file
from lexdb.progress import log
from lexdb.resources import Resources
from lexdb.store.runner import SETTINGS, Sql, machine_faults

REVISION = "0001"
LOCK_WAIT_SECONDS = 3.0


@dataclass(frozen=True)
class Session:
    """Two faces of one transaction: SQLAlchemy for small reads and writes, DuckDB for the SQL files."""

    core: sa.Connection
    sql: Sql


class Store:
    def __init__(self, path: Path, limits: Resources) -> None:
        self.path, self._limits = path, limits

    def exists(self) -> bool:
        return self.path.exists()

    @contextmanager
    def reading(self) -> Iterator[Session]:
        self.require()
        with self._transaction(self.path, read_only=True) as session:
            yield session

    @contextmanager
    def writing(self) -> Iterator[Session]:
        if not self.exists():
            self._create()
        self.require()
        with self._transaction(self.path, read_only=False) as session:
            yield session

    def require(self) -> None:
        """Look read-only first: opening for writing can change a file that turns out not to be ours."""
        if not self.exists():
            raise LexdbError(f"{self.path}: no such store. Make one with `lexdb ingest`, or name yours with --db")
        revision = None
        if is_duckdb_file(self.path):
            with self._transaction(self.path, read_only=True) as session:
                tables = {row[0] for row in session.sql.connection.execute("SHOW TABLES").fetchall()}
                if {"alembic_version", "lexicon_versions"} <= tables:
                    revision = session.core.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
        if revision is None:
            raise LexdbError(f"{self.path}: not a lexdb store, so it was left alone. Name another with --db")
        if revision != REVISION:
            self._migrate(revision)

    def _migrate(self, revision: str) -> None:
        from lexdb.store import upgrading

        if revision not in upgrading.known_revisions():
            raise LexdbError(f"{self.path}: a newer lexdb made this store (revision {revision}); upgrade lexdb")
        backup = self.path.with_name(f"{self.path.name}.{revision}.{time.strftime('%Y%m%d-%H%M%S')}.backup")
        self._copy_to(backup)
        try:
            with self._transaction(self.path, read_only=False) as session:
                upgrading.upgrade(session.core)
        except (sa.exc.DBAPIError, duckdb.Error) as error:
            raise LexdbError(f"{self.path}: cannot be migrated ({_first_line(error)}). It is as it was") from None
        log.info("%s: migrated to this release; the old store is kept as %s", self.path, backup.name)

    def _copy_to(self, backup: Path) -> None:
        # The read lock keeps writers out. Commits not yet checkpointed are in the log.
        with self._transaction(self.path, read_only=True):
            for ending in (".wal", ""):
                if (original := Path(f"{self.path.resolve()}{ending}")).exists():
                    with original.open("rb") as file, whole_file(Path(f"{backup}{ending}")) as copy:
                        shutil.copymode(original, copy.name)
                        shutil.copyfileobj(file, copy)

    def _create(self) -> None:
        from lexdb.store import upgrading

        target = self.path.resolve()
        if not target.parent.is_dir():
            raise LexdbError(f"{self.path}: its folder does not exist")
        partial = target.with_name(f".lexdb-{secrets.token_hex(4)}.partial")
        try:
            with self._transaction(partial, read_only=False) as session:
                upgrading.upgrade(session.core)
            if Path(f"{partial}.wal").exists():
                raise LexdbError(f"{self.path}: could not be written in full; is the disk full?")
            try:
                os.link(partial, target)  # unlike a rename, this cannot replace a store made meanwhile
            except OSError:
                if not target.exists():
                    partial.rename(target)
        finally:
            partial.unlink(missing_ok=True)
            Path(f"{partial}.wal").unlink(missing_ok=True)

    @contextmanager
    def _transaction(self, path: Path, read_only: bool) -> Iterator[Session]:
        url = sa.URL.create("duckdb", database=str(path.absolute()))
        engine = sa.create_engine(url, poolclass=sa.NullPool, connect_args={"read_only": read_only})
        with machine_faults(self.path), self._connect(engine) as connection, connection.begin():
            driver: Any = connection.connection.driver_connection
            self._configure(driver, read_only)
            yield Session(connection, Sql(driver))

    def _configure(self, driver: duckdb.DuckDBPyConnection, read_only: bool) -> None:
        """After connecting, because one process may open a file twice only with equal configurations."""
        for name, value in (SETTINGS | self._limits.duckdb_settings()).items():
            driver.execute(f"SET {name} = ?", [value])
        # A reader may have no right to write beside the store. Once used, the folder cannot be set again.
        spill = f"{tempfile.gettempdir()}/lexdb-spill-{os.getpid()}-{abs(hash(self.path.resolve()))}"
        if read_only and driver.execute("SELECT current_setting('temp_directory')").fetchone() != (spill,):
            driver.execute("SET temp_directory = ?", [spill])

    def _connect(self, engine: sa.Engine) -> sa.Connection:
        deadline = time.monotonic() + LOCK_WAIT_SECONDS
        while True:
            try:
                return engine.connect()
            except (sa.exc.DBAPIError, duckdb.Error) as error:
                holder = _lock_holder(str(error))
                if holder is None:
                    raise LexdbError(f"{self.path}: cannot be opened ({_first_line(error)})") from None
                if time.monotonic() > deadline:
                    message = f"the store is locked by {holder}. Try again when it has finished"
                    raise LexdbError(f"{self.path}: {message}") from None
            time.sleep(0.1)


def _lock_holder(message: str) -> str | None:
    if "different configuration" in message or "Unique file handle" in message:
        return "another connection of this program"
    if holder := re.search(r"(?:held|open) in\s+(.*?\(PID \d+\))", message):
        return holder[1]
    return "another process" if "set lock" in message or "already open" in message else None


def _first_line(error: Exception) -> str:
    return str(getattr(error, "orig", error)).partition("\n")[0]
