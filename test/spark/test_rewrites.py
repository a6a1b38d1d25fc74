"""Spark reads from a rewritten table all that it read before."""

from pathlib import Path

import pyarrow.parquet as pq
from engines import generate, scan, select
from harness import Site
from pyspark.sql import SparkSession


def test_sparks_sort_order_survives(spark: SparkSession, site: Site, table: str, tmp_path: Path) -> None:
    source = table + "_source"
    site.run("table", "create", source, "--partition-by", "none")
    site.run("ingest", source, generate(tmp_path / "features.geojsonl", 3000))
    spark.sql(f"CREATE TABLE {table} USING iceberg AS SELECT * FROM {source} LIMIT 0")
    spark.sql(f"ALTER TABLE {table} WRITE ORDERED BY asset_id DESC")
    for half in (0, 1):
        spark.sql(f"INSERT INTO {table} SELECT * FROM {source} WHERE pmod(hash(asset_id), 2) = {half}")

    def sorted_files() -> set[str]:
        files = select(spark, f"SELECT file_path, sort_order_id FROM {table}.files")
        for path, order in files:
            ids = pq.read_table(path.removeprefix("file:"))["asset_id"].to_pylist()
            assert (order, ids) == (1, sorted(ids, reverse=True))
        return {path for path, _ in files}

    before = sorted_files()
    assert "declared sort order" in site.run("compact", table).stdout
    assert sorted_files() == before
    site.run("compact", table, "--force")
    assert not sorted_files() & before
    assert site.json("compact", table, "--sort", "packed", "--force")["files_written"] == 1
    assert select(spark, f"SELECT count(DISTINCT asset_id) FROM {table}") == [(3000,)]


def test_a_required_geometry_stored_as_optional(spark: SparkSession, site: Site, table: str, tmp_path: Path) -> None:
    site.run("table", "create", table, "--box", "box2d", "--partition-by", "none")
    site.run("ingest", table, generate(tmp_path / "features.geojsonl", 3000))
    ((path,),) = select(spark, f"SELECT file_path FROM {table}.files")
    stored = sorted(pq.read_table(path.removeprefix("file:"))["geom_wkb"].to_pylist())
    for columns, vectorised in (("geom_wkb", True), ("geom_wkb, bbox", False)):
        read = scan(spark, f"SELECT {columns} FROM {table}")
        assert (sorted(bytes(row[0]) for row in read.rows), read.vectorised) == (stored, vectorised)
