"""Alembic, which is slow to import and so is loaded only to create or migrate a store."""

from importlib import resources

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.ddl.postgresql import PostgresqlImpl
from alembic.script import ScriptDirectory


class DuckDBImpl(PostgresqlImpl):
    __dialect__ = "duckdb"


def alembic_config(connection: sa.Connection | None = None) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(resources.files("lexdb.migrations")).replace("%", "%%"))
    return config


def known_revisions() -> set[str]:
    return {script.revision for script in ScriptDirectory.from_config(alembic_config()).walk_revisions()}


def upgrade(connection: sa.Connection) -> None:
    command.upgrade(alembic_config(connection), "head")
