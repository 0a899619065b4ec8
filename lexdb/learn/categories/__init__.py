"""Lexica with categories, learned from labels with any class names. A module for each method."""
