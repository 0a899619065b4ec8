"""The DuckDB file: its schema, connections, corpora and snapshots."""
