"""Readers and writers of tweets and lexica."""
