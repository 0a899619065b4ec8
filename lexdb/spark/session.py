"""The Spark session that a command runs in, and Spark's failures as short errors."""

import os
import re
import shutil
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from py4j.protocol import Py4JError  # type: ignore[import-untyped]
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from lexdb.errors import LexdbError, quoted
from lexdb.resources import available_cores

LOOPBACK = "127.0.0.1"
_QUIET = {"spark.log.level": "OFF", "spark.ui.showConsoleProgress": "false"}
# Spark's ports take no password, so a run on one machine opens none to the network.
_PRIVATE = {"spark.driver.host": LOOPBACK, "spark.driver.bindAddress": LOOPBACK, "spark.ui.enabled": "false"}
# Spark refuses the nanosecond times that pandas writes, and writes times without their zone, unless it is told.
_PARQUET = {"spark.sql.legacy.parquet.nanosAsLong": "true", "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS"}


@contextmanager
def spark_session(master: str | None, threads: int | None = None) -> Iterator[SparkSession]:
    """The caller's session if there is one; else a new one, which is stopped afterwards."""
    running = SparkSession.getActiveSession()
    if running and master not in (None, running.conf.get("spark.master")):
        raise LexdbError(f"a Spark session is running on {running.conf.get('spark.master')}; leave out --master")
    with _short_errors(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")  # no rows go through pandas
        spark = running or _start(master, threads or available_cores())
        before = {name: spark.conf.get(name) for name in _PARQUET}
        try:
            _configure(spark, _PARQUET)
            yield spark
        finally:
            if running:
                _configure(spark, before)
            else:
                spark.stop()


def without_passwords(text: str) -> str:
    return re.sub(r"(://)[^/\s:@]*:[^\s@]*@", r"\1", text)


def _configure(spark: SparkSession, settings: dict[str, str]) -> None:
    for name, value in settings.items():
        spark.conf.set(name, value)


def _start(master: str | None, threads: int) -> SparkSession:
    if master and not re.fullmatch(r"local(-cluster)?(\[.+\])?|yarn|(spark|k8s)://.+", master):
        raise LexdbError(f"--master must be local[N], spark://HOST:PORT, yarn or k8s://URL, not {quoted(master)}")
    submitted = "PYSPARK_GATEWAY_PORT" in os.environ  # spark-submit has started Java, with its own settings
    home = os.environ.get("JAVA_HOME")
    if not submitted and not shutil.which(f"{home}/bin/java" if home else "java"):
        raise LexdbError("Spark needs Java 17 or later: put it on the PATH, or set JAVA_HOME")
    master = master or (None if submitted else f"local[{threads}]")
    settings = {} if submitted else _QUIET | {"spark.app.name": "lexdb"}
    if master:
        settings["spark.master"] = master
    if master and master.startswith("local"):
        settings |= _PRIVATE
        os.environ.setdefault("SPARK_LOCAL_IP", LOOPBACK)
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    return SparkSession.builder.config(map=settings).getOrCreate()


@contextmanager
def _short_errors() -> Iterator[None]:
    try:
        yield
    except (PySparkException, Py4JError) as error:
        # An executor's exception arrives as the text of its traceback.
        message = without_passwords(str(error))
        if own := re.search(r"^lexdb\.errors\.LexdbError: (.*)", message, re.MULTILINE):
            raise LexdbError(own[1]) from None
        if missing := re.search(r"ModuleNotFoundError: No module named '(\w+)", message):
            raise LexdbError(
                f"the executors' Python has no {missing[1]}; install lexdb[spark] there, or set PYSPARK_PYTHON"
            ) from None
        causes = re.findall(r"^(?:: |Caused by: )?[\w.]+(?:Error|Exception): (.+)", message, re.MULTILINE)
        cause = causes[0] if causes else message.strip().partition("\n")[0]
        raise LexdbError(f"Spark failed: {quoted(cause, 400)}") from error
