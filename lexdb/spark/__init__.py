"""Scoring and PMI builds on Spark. Executors run the local engine's readers, kernels and SQL on their partitions."""

from importlib.util import find_spec

from lexdb.errors import LexdbError

if find_spec("pyspark") is None:
    raise LexdbError("Spark is an optional extra: pip install 'lexdb[spark]'. It needs Java 17 or later too")

from lexdb.spark.scoring import score_frame

__all__ = ["score_frame"]
