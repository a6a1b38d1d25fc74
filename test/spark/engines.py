"""Starts Spark on loopback, and asks it what a table holds and what a query read."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import ROOT
from pyspark.sql import SparkSession

JARS = ":".join(str(jar) for jar in sorted((ROOT / "build" / "jars").glob("*.jar")))
LOOPBACK = {
    "SPARK_LOCAL_IP": "127.0.0.1",
    "SPARK_LOCAL_HOSTNAME": "127.0.0.1",
    "PYSPARK_PYTHON": sys.executable,
    "AWS_EC2_METADATA_DISABLED": "true",
}
# Short-lived JVMs spend more on the optimising compiler than it gives back.
QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


def generate(path: Path, features: int, first: int = 0) -> Path:
    """Write seeded features, one a line, with ids from first on."""
    flags = [f"-features={features}", f"-first-id={first}", f"-seed={first + 1}", "-framing=seq"]
    with path.open("wb") as text:
        subprocess.run(["go", "run", "./test/generate", *flags], cwd=ROOT, stdout=text, check=True)
    return path


def start_spark(warehouse: Path, conf: dict[str, str]) -> SparkSession:
    """Return a session whose default catalog is the embedded one of a warehouse."""
    assert JARS, "the Iceberg runtime is missing; run `make test-spark`"
    os.environ.update(LOOPBACK)
    warehouse.mkdir(exist_ok=True)
    settings: dict[str, Any] = {
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.driver.extraClassPath": JARS,
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.warehouse.dir": str(warehouse.parent / "spark-warehouse"),
        "spark.sql.extensions": "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
        "spark.sql.defaultCatalog": "default",
        "spark.sql.catalog.default": "org.apache.iceberg.spark.SparkCatalog",
        "spark.sql.catalog.default.type": "jdbc",
        "spark.sql.catalog.default.uri": f"jdbc:sqlite:{warehouse}/catalog.db?busy_timeout=10000",
        "spark.sql.catalog.default.warehouse": f"file://{warehouse}",
        "spark.sql.catalog.default.cache-enabled": "false",
    }
    return SparkSession.builder.config(map=settings | conf).getOrCreate()


def select(spark: SparkSession, query: str) -> list[tuple[Any, ...]]:
    """Return the rows of a query as plain tuples."""
    return [tuple(row) for row in spark.sql(query).collect()]


@dataclass
class Scan:
    """What a query returned, and what its table scan did for that."""

    rows: list[tuple[Any, ...]]
    rows_read: int
    files_read: int
    vectorised: bool


def scan(spark: SparkSession, query: str) -> Scan:
    """Run a query on one table and read the metrics of its scan."""
    frame = spark.sql(query)
    rows = [tuple(row) for row in frame.collect()]
    node = frame._jdf.queryExecution().executedPlan().collectLeaves().head()
    metrics = node.metrics()
    return Scan(
        rows, metrics.apply("numOutputRows").value(), metrics.apply("resultDataFiles").value(), node.supportsColumnar()
    )


def meets(min_x: float, min_y: float, max_x: float, max_y: float) -> str:
    """Return the filter for the rows whose box meets a window."""
    return f"bbox_min_x <= {max_x} AND bbox_max_x >= {min_x} AND bbox_min_y <= {max_y} AND bbox_max_y >= {min_y}"
