"""Alembic, which is slow to import and so is loaded only to create or migrate a store."""

import threading
from importlib import resources

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.ddl.postgresql import PostgresqlImpl
from alembic.script import ScriptDirectory

_RUNNING = threading.Lock()  # Alembic's `op` and `context` are global, whichever store they serve


class DuckDBImpl(PostgresqlImpl):
    __dialect__ = "duckdb"


def alembic_config(connection: sa.Connection | None = None) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(resources.files("lexdb.migrations")).replace("%", "%%"))
    return config


def known_revisions() -> set[str]:
    return {script.revision for script in ScriptDirectory.from_config(alembic_config()).walk_revisions()}


def upgrade(connection: sa.Connection) -> None:
    with _RUNNING:
        command.upgrade(alembic_config(connection), "head")
