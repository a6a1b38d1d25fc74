"""One Spark session and one warehouse serve all tests, so each test names its own tables."""

import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest
from engines import QUICK_JVM, start_spark
from harness import Site
from pyspark.sql import SparkSession


@pytest.fixture(scope="session")
def site() -> Iterator[Site]:
    """Yield the site whose warehouse Spark shares."""
    with tempfile.TemporaryDirectory(prefix="geoberg-test-") as folder:
        yield Site(Path(folder))


@pytest.fixture(scope="session")
def spark(site: Site) -> Iterator[SparkSession]:
    """Yield Spark in local mode, with the namespace gis."""
    session = start_spark(
        site.warehouse,
        {
            "spark.master": "local[2]",
            "spark.driver.memory": "2g",
            "spark.driver.extraJavaOptions": QUICK_JVM,
            "spark.sql.shuffle.partitions": "2",
            # An adaptive plan hides its scan's metrics.
            "spark.sql.adaptive.enabled": "false",
        },
    )
    session.sql("CREATE NAMESPACE IF NOT EXISTS gis")
    yield session
    session.stop()


@pytest.fixture
def table(request: pytest.FixtureRequest) -> str:
    """Return a table name that no other test uses."""
    return "gis." + re.sub(r"\W+", "_", request.node.name).strip("_").lower()
