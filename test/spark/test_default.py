"""What Spark gains from the default table: look-ups by id, and deletes that were merged."""

import pytest
from engines import generate, scan, select
from harness import Site
from pyspark.sql import SparkSession

FEATURES = 20_000


def test_a_look_up_by_id_reads_few_rows(site: Site, spark: SparkSession, table: str) -> None:
    site.run("ingest", table, generate(site.dir / "look-up.geojsonl", FEATURES))
    ids = select(spark, f"SELECT asset_id FROM {table} ORDER BY hash(asset_id) LIMIT 10")
    found = [scan(spark, f"SELECT asset_id FROM {table} WHERE asset_id = '{each}'") for (each,) in ids]
    assert [row for each in found for row in each.rows] == ids
    assert sum(each.rows_read for each in found) <= 0.05 * FEATURES * len(ids)


@pytest.mark.parametrize("version", [2, 3])
def test_few_deletes_leave_the_data_file(site: Site, spark: SparkSession, table: str, version: int) -> None:
    source = generate(site.dir / "deletes.geojsonl", FEATURES)
    site.run("table", "create", table, "--format-version", version, "--property", "write.delete.mode=merge-on-read")
    site.run("ingest", table, source)
    (large,) = select(spark, f"SELECT file_path FROM {table}.data_files")
    lines = source.read_text().splitlines(keepends=True)
    for turn in range(6):
        changed = site.dir / "changed.geojsonl"
        changed.write_text("".join(lines[turn::1000]).replace('"name":"', '"name":"new '))
        assert site.json("ingest", table, changed, "--mode", "upsert")["replaced"] == 20
    spark.sql(f"DELETE FROM {table} WHERE hash(asset_id) % 500 = 0")
    everything = f"SELECT count(*), sum(hash(asset_id, geom_wkb, properties['name'])) FROM {table}"
    before = select(spark, everything)
    assert before[0][0] < FEATURES

    site.run("compact", table)
    assert select(spark, everything) == before
    assert large in select(spark, f"SELECT file_path FROM {table}.data_files")
    assert select(spark, f"SELECT count(*) FROM {table}.delete_files") == [(1,)]
