"""Spark changes tables before, while and after geoberg compacts them."""

import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import shapely
from engines import select
from harness import Site
from pyspark.sql import SparkSession

ROWS = 3000
MODES = [(version, mode) for version in (2, 3) for mode in ("merge-on-read", "copy-on-write")]


@pytest.fixture(scope="module", autouse=True)
def points(spark: SparkSession, site: Site) -> None:
    """Register a view of numbered points, scattered over the world."""
    x, y = np.random.default_rng(1).uniform(-80, 80, (2, 2 * ROWS))
    boxes = {"bbox_min_x": x, "bbox_max_x": x, "bbox_min_y": y, "bbox_max_y": y}
    path = site.dir / "points.parquet"
    pq.write_table(pa.table({"id": range(2 * ROWS), "geom_wkb": shapely.to_wkb(shapely.points(x, y))} | boxes), path)
    spark.read.parquet(str(path)).createOrReplaceTempView("points")


def source(first: int, end: int, value: int) -> str:
    """Return a query for the points with these ids."""
    return f"SELECT *, {value} AS value, int(id % 2) AS zone FROM points WHERE id >= {first} AND id < {end}"


def create(spark: SparkSession, table: str, version: int, mode: str) -> dict[int, int]:
    """Create a table in two commits, and return its values by id."""
    modes = ", ".join(f"'write.{verb}.mode'='{mode}'" for verb in ("delete", "update", "merge"))
    spark.sql(f"""CREATE TABLE {table} USING iceberg PARTITIONED BY (zone)
        TBLPROPERTIES ('format-version'='{version}', {modes}) AS {source(0, ROWS // 2, 0)}""")
    spark.sql(f"INSERT INTO {table} {source(ROWS // 2, ROWS, 0)}")
    return dict.fromkeys(range(ROWS), 0)


def changes(table: str, values: dict[int, int], step: int) -> list[str]:
    """Return a DELETE, an UPDATE and a MERGE, and make the same changes to values."""
    for key in list(values):
        if key % 11 == step:
            del values[key]
        elif key % 7 == step:
            values[key] += 1
    merged = range(ROWS - 100 + 150 * step, ROWS + 100 + 150 * step)
    values.update({key: values[key] + 100 if key in values else -1 for key in merged})
    return [
        f"DELETE FROM {table} WHERE id % 11 = {step}",
        f"UPDATE {table} SET value = value + 1 WHERE id % 7 = {step}",
        f"""MERGE INTO {table} t USING ({source(merged.start, merged.stop, -1)}) s ON t.id = s.id
            WHEN MATCHED THEN UPDATE SET value = t.value + 100 WHEN NOT MATCHED THEN INSERT *""",
    ]


def everything(spark: SparkSession, table: str, version: int, at: str = "") -> list[tuple[Any, ...]]:
    """Return every value of a table, with the row lineage of format 3."""
    lineage = ", _row_id, _last_updated_sequence_number" if version == 3 else ""
    return sorted(select(spark, f"SELECT *{lineage} FROM {table} {at}"))


@pytest.mark.parametrize(("version", "mode"), MODES)
def test_row_changes_survive(spark: SparkSession, site: Site, table: str, version: int, mode: str) -> None:
    values = create(spark, table, version, mode)
    row_ids = dict(select(spark, f"SELECT id, _row_id FROM {table} WHERE id < {ROWS - 100}")) if version == 3 else {}
    for statement in changes(table, values, 0):
        spark.sql(statement)
    before = everything(spark, table, version)
    assert site.json("compact", table, "--force")["rows_written"] == len(values)
    assert everything(spark, table, version) == before
    assert select(spark, f"SELECT count(*) FROM {table}.delete_files") == [(0,)]

    # Each statement now races with a compaction that starts while Spark is at work.
    rewritten = 0
    for statement in changes(table, values, 1):
        rewritten += race(spark, site, table, statement)
    assert rewritten > 0
    assert sorted(select(spark, f"SELECT id, value FROM {table}")) == sorted(values.items())
    if version == 3:
        now = dict(select(spark, f"SELECT id, _row_id FROM {table}"))
        assert len(set(now.values())) == len(now)
        assert all(now[key] == row_id for key, row_id in row_ids.items() if key in values)


def race(spark: SparkSession, site: Site, table: str, statement: str) -> int:
    """Run a statement once while geoberg compacts up to three times, and return the files rewritten."""
    stop = threading.Event()

    def compact() -> int:
        files = 0
        for _ in range(3):
            if stop.wait(0.15):
                break
            files += site.json("compact", table, "--force")["files_rewritten"]
        return files

    with ThreadPoolExecutor(1) as pool:
        compacting = pool.submit(compact)
        try:
            spark.sql(statement)
            lost = False
        except Exception as refusal:
            # Spark refuses to commit a change to files that were rewritten meanwhile.
            if "ValidationException" not in str(refusal) and "CommitFailedException" not in str(refusal):
                raise
            lost = True
        finally:
            stop.set()
    if lost:
        spark.sql(statement)
    return compacting.result()


@pytest.mark.parametrize("version", [2, 3])
def test_evolution_branches_and_tags(spark: SparkSession, site: Site, table: str, version: int) -> None:
    create(spark, table, version, "merge-on-read")
    for change in [
        "CREATE TAG first",
        "CREATE BRANCH side",
        "RENAME COLUMN value TO amount",
        "ALTER COLUMN amount TYPE bigint",
        "ADD COLUMN owner struct<name: string, since: date>",
        "REPLACE PARTITION FIELD zone WITH bucket(3, id)",
    ]:
        spark.sql(f"ALTER TABLE {table} {change}")
    spark.sql(f"UPDATE {table} SET owner = named_struct('name', 'Ann', 'since', DATE'2020-02-29') WHERE id % 5 = 0")
    spark.sql(f"DELETE FROM {table}.branch_side WHERE id % 3 = 0")
    views = ["", "VERSION AS OF 'first'", "VERSION AS OF 'side'"]
    before = [everything(spark, table, version, at) for at in views]
    assert [len(rows) for rows in before] == [ROWS, ROWS, ROWS * 2 // 3]

    assert site.json("compact", table)["files_rewritten"] > 0
    assert [everything(spark, table, version, at) for at in views] == before
    assert select(spark, f"SELECT DISTINCT spec_id FROM {table}.files") == [(1,)]
    # Spark finds a row by id only in the bucket that it computes itself.
    assert select(spark, f"SELECT count(*) FROM {table} WHERE id IN (7, 8, 9, 10)") == [(4,)]
