"""Lexica in and out."""
