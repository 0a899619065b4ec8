"""Metrics, coverage, tuning and folds."""
