"""Runs revisions on the connection that lexdb.store.upgrading hands over, inside its transaction."""

from alembic import context

from lexdb.store.schema import metadata

context.configure(connection=context.config.attributes["connection"], target_metadata=metadata)
context.run_migrations()
