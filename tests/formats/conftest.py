from pathlib import Path

import polars as pl
import pytest

from lexdb.formats.posts.labels import parse_label_map
from lexdb.formats.posts.tweet_file import TweetFile
from lexdb.formats.reading import ReadOptions
from lexdb.formats.sources import Source


class Read:
    """A file as `ingest` would store it."""

    def __init__(self, name, content=None, label_map=None, **options):
        if content is not None:
            Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        file = TweetFile(Source(Path(name)), ReadOptions(label_map=parse_label_map(label_map), **options))
        batches = list(file.for_storing())
        self.columns = file.columns
        frames = [rows.frame.with_columns(line=rows.lines) for rows in batches if len(rows.frame)]
        self.rows = pl.concat(frames).to_dicts() if frames else []
        self.rejects = [reject for rows in batches for reject in rows.rejects]
        self.skipped = {}
        for rows in batches:
            self.skipped = dict(rows.skipped + type(rows.skipped)(self.skipped))

    def __getitem__(self, names):
        if isinstance(names, str):
            return [row[names] for row in self.rows]
        return [tuple(row[name] for name in names) for row in self.rows]


@pytest.fixture
def read():
    return Read
