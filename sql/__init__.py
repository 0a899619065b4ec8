"""The SQL files: one query each, headed by its purpose and grain."""
