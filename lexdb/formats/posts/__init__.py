"""Rows as posts: platforms, and which column is the text, the time and the label."""
