"""`label`."""

import os
from pathlib import Path

import polars as pl

from lexdb.api.arguments import LabelMap
from lexdb.api.context import Context
from lexdb.errors import LexdbError
from lexdb.formats.posts.labels import parse_label_map
from lexdb.model.classes import LABELS
from lexdb.progress import log, progress
from lexdb.store.corpora import describe_corpora
from lexdb.store.runner import workspace, write_scratch
from lexdb.store.snapshots import now

SAVED_EVERY = 1000  # tweets


def label(
    db: Context, *, corpus: str, model: str | os.PathLike[str], size: int | None = None, label_map: LabelMap = None
) -> pl.DataFrame:
    """Store a model's labels for a corpus, or for `size` of its texts. Run again, it goes on where it stopped.

    Returns how many of the corpus's tweets the model has given each label.
    """
    from lexdb.learn.teacher import Teacher  # PyTorch is optional, and takes seconds to import

    if size is not None and size < 1:
        raise LexdbError("--size must be 1 or more")
    with db.store.reading() as session:
        (described,) = describe_corpora(session, [corpus])
    teacher = Teacher(os.fspath(model), parse_label_map(label_map), db.limits.threads)
    keys = {"corpus": corpus, "coder": teacher.name}
    with workspace(db.limits) as (_, folder):
        parts, total = list[Path](), 0
        with db.store.reading() as session:
            for texts in session.sql.batches("labels/waiting", size=size, lang=described["lang"], **keys):
                parts.append(folder / f"{len(parts)}.parquet")
                write_scratch(texts, parts[-1])
                total += len(texts)
        log.info("%s has %s texts to label. They are saved as it goes, so you can stop it", teacher.name, f"{total:,}")
        with progress("Labelling", total) as advance:
            for texts in (it for part in parts for it in pl.read_parquet(part, glob=False).iter_slices(SAVED_EVERY)):
                chances = pl.from_numpy(teacher.probabilities(texts["text"].to_list()), list(LABELS), orient="row")
                with db.store.writing() as session:
                    session.sql.execute("labels/add", taught=chances.with_columns(texts["text_key"]), now=now(), **keys)
                advance(len(texts))
    with db.store.reading() as session:
        return session.sql.frame("labels/counts", **keys)
