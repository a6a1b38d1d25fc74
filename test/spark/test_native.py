"""Native geometry and geography columns, and struct boxes, between Spark and geoberg."""

from collections.abc import Iterator
from typing import Any

import pyarrow.parquet as pq
import pytest
import shapely
from engines import select
from harness import Site
from pyspark.sql import SparkSession
from spatial_tables import findings, shapes, write_geojson

FROM_WKB = {"geometry(4326)": "ST_SetSrid(ST_GeomFromWKB(wkb), 4326)", "geography(4326)": "ST_GeogFromWKB(wkb)"}


@pytest.fixture(autouse=True)
def geospatial(spark: SparkSession) -> Iterator[None]:
    """Switch on Spark's spatial types."""
    spark.conf.set("spark.sql.geospatial.enabled", "true")
    yield
    spark.conf.unset("spark.sql.geospatial.enabled")


def geometries(spark: SparkSession, table: str, key: str) -> list[Any]:
    """Read a table's native column with Spark."""
    rows = select(spark, f"SELECT ST_AsBinary(geom) FROM {table} ORDER BY {key}")
    return [shapely.from_wkb(bytes(wkb)) for (wkb,) in rows]


@pytest.mark.parametrize("kind", FROM_WKB)
def test_sparks_native_table_is_repaired_and_compacted(site: Site, spark: SparkSession, table: str, kind: str) -> None:
    """Spark reads back the same rows and row ids, from files that now have geospatial statistics."""
    box = "struct<xmin: double, ymin: double, xmax: double, ymax: double>"
    spark.sql(f"CREATE TABLE {table} (id string, geom {kind}, bbox {box}) TBLPROPERTIES ('format-version' = '3')")
    points = [shapely.Point(x / 10, x / 20) for x in range(40)]
    # Row 7 has the box of row 8.
    values = [f"('a{i:02}', X'{p.wkb_hex}', {points[i + (i == 7)].bounds})" for i, p in enumerate(points)]
    columns = f"id, {FROM_WKB[kind]}, CAST(b AS {box})"
    for half in (values[:20], values[20:]):
        spark.sql(f"INSERT INTO {table} SELECT {columns} FROM VALUES {', '.join(half)} AS v(id, wkb, b)")
    row_ids = select(spark, f"SELECT id, _row_id FROM {table} ORDER BY id")

    found = findings(site.json("audit", table, "--repair"))
    assert [(f["kind"], f["asset_id"], f["repaired"]) for f in found] == [("box_misses_geometry", "a07", True)]
    site.run("compact", table)
    assert geometries(spark, table, "id") == points
    assert select(spark, f"SELECT bbox.* FROM {table} ORDER BY id") == [p.bounds for p in points]
    assert select(spark, f"SELECT id, _row_id FROM {table} ORDER BY id") == row_ids
    for (path,) in select(spark, f"SELECT file_path FROM {table}.files"):
        assert pq.read_metadata(path.removeprefix("file://")).row_group(0).column(1).geo_statistics.xmax > 0
    assert site.json("compact", table)["files_rewritten"] == 0


@pytest.mark.parametrize(("kind", "srid"), [("geometry", 4326), ("geometry", 3857), ("geography", 4326)])
def test_spark_reads_our_native_table(site: Site, spark: SparkSession, table: str, kind: str, srid: int) -> None:
    """The geometries and their SRID arrive."""
    site.run("table", "create", table, "--geometry", kind, "--srid", srid, "--box", "none")
    site.run("ingest", table, write_geojson(site, shapes(60)), "--srid", srid)
    assert geometries(spark, table, "asset_id") == shapes(60)
    assert select(spark, f"SELECT DISTINCT ST_Srid(geom) FROM {table}") == [(srid,)]


def test_spark_reads_a_migrated_table_and_its_history(site: Site, spark: SparkSession, table: str) -> None:
    """Rows that Spark deletes or adds in the old form around the migration come out right."""
    source = shapes(61)
    site.run("table", "create", table, "--partition-by", "none", "--property", "write.delete.mode=merge-on-read")
    site.run("ingest", table, write_geojson(site, source[:60]))
    ((first,),) = select(spark, f"SELECT snapshot_id FROM {table}.snapshots")
    spark.sql(f"DELETE FROM {table} WHERE asset_id = 'f00000'")
    site.run("table", "migrate", table)
    columns = "asset_id, geom_wkb, ingestion_ts, bbox_min_x, bbox_min_y, bbox_max_x, bbox_max_y"
    sides = ", ".join(f"{side}D" for side in source[60].bounds)
    spark.sql(f"INSERT INTO {table} ({columns}) VALUES ('g', X'{source[60].wkb_hex}', localtimestamp(), {sides})")
    assert site.json("audit", table, code=4)["by_kind"] == {"stale_native_column": 1}

    assert site.json("table", "migrate", table, "--drop-wkb")["rows_filled"] == 1
    assert geometries(spark, table, "asset_id") == source[1:]
    assert select(spark, f"SELECT count(DISTINCT _row_id) FROM {table}") == [(60,)]
    old = select(spark, f"SELECT geom_wkb FROM {table} VERSION AS OF {first} ORDER BY asset_id")
    assert [shapely.from_wkb(bytes(wkb)) for (wkb,) in old] == source[:60]
