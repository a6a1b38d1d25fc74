"""Expiry beside what Spark leaves in a table: a stream's progress, a Hadoop catalog's commits and checksum files."""

import json
from pathlib import Path

from engines import select
from harness import Site
from pyspark.sql import SparkSession

POINT = "X'0101000000000000000000F03F000000000000F03F'"


def folder_of(site: Site, table: str) -> Path:
    return Path(site.table(table).location().removeprefix("file:").removeprefix("//"))


def test_a_restarted_stream_finds_its_progress(site: Site, spark: SparkSession, table: str, tmp_path: Path) -> None:
    spark.sql(f"CREATE TABLE {table} (id int, geom binary) USING iceberg")
    source, checkpoint = tmp_path / "in", tmp_path / "checkpoint"
    source.mkdir()
    (source / "a.json").write_text('{"id":1}\n{"id":2}\n')

    def stream_and_crash() -> str:
        rows = spark.readStream.schema("id int").json(str(source)).selectExpr("id", f"{POINT} geom")
        writer = rows.writeStream.format("iceberg").option("checkpointLocation", str(checkpoint))
        query = writer.trigger(availableNow=True).toTable(table)
        query.awaitTermination()
        # The table has the batch, and the checkpoint does not.
        for file in (checkpoint / "commits").iterdir():
            file.unlink()
        return query.id

    writer = stream_and_crash()
    site.run("compact", table, "--force")
    assert f"--release-writer {writer}" in site.run("expire", table, "--older-than", "0s").stdout
    stream_and_crash()
    assert select(spark, f"SELECT count(*) FROM {table}") == [(2,)]

    config = tmp_path / "config.yaml"
    tables = [{"name": table, "expire": {"older_than": "0s"}}]
    config.write_text(json.dumps({"warehouse": str(site.warehouse), "tables": tables}))
    (status,) = site.json("status", table, "--config", config)["tables"]
    assert [(held["id"], held["snapshots_held"]) for held in status["writers"]] == [(writer, 1)]
    assert any(f"--release-writer {writer}" in advice for advice in status["advice"])
    assert site.json("expire", table, "--older-than", "0s", "--release-writer", writer)["snapshots_expired"] == 1


def test_jobs_stop_when_a_hadoop_catalog_writes_on(site: Site, spark: SparkSession, table: str, tmp_path: Path) -> None:
    spark.conf.set("spark.sql.catalog.hadoop", "org.apache.iceberg.spark.SparkCatalog")
    spark.conf.set("spark.sql.catalog.hadoop.type", "hadoop")
    spark.conf.set("spark.sql.catalog.hadoop.warehouse", str(site.dir / "hadoop"))
    metadata = site.dir / "hadoop" / "old" / "t" / "metadata"
    spark.sql("CREATE TABLE hadoop.old.t (id int, geom binary) USING iceberg")
    spark.sql(f"INSERT INTO hadoop.old.t VALUES (1, {POINT})")
    spark.sql(f"CALL system.register_table('{table}', '{metadata}/v2.metadata.json')")
    site.run("compact", table, "--force")

    spark.sql(f"INSERT INTO hadoop.old.t VALUES (2, {POINT})")
    drop = tmp_path / "drop.geojson"
    drop.write_text('{"type":"Feature","geometry":{"type":"Point","coordinates":[1,1]},"id":3,"properties":{}}')
    before = sorted(metadata.iterdir())
    for job in [
        ("expire", table),
        ("expire", table, "--older-than", "0s"),
        ("compact", table, "--force"),
        ("ingest", table, drop),
        ("table", "alter", table, "--set-property", "a=b"),
    ]:
        assert "another catalog writes to this table" in site.run(*job, code=1).stderr
    assert sorted(metadata.iterdir()) == before
    assert select(spark, "SELECT sum(id) FROM hadoop.old.t") == [(3,)]


def test_checksum_files_go_with_their_files(site: Site, spark: SparkSession, table: str) -> None:
    spark.sql(f"CREATE TABLE {table} (id int, geom binary) USING iceberg")
    for i in (1, 2):
        spark.sql(f"INSERT INTO {table} VALUES ({i}, {POINT})")
    site.run("compact", table, "--force")
    result = site.json("expire", table, "--older-than", "0s")
    assert result["files_by_kind"]["checksum"] >= 4 and "kept" not in result
    checksums = list(folder_of(site, table).rglob(".*.crc"))
    assert checksums and all(file.with_name(file.name[1:-4]).exists() for file in checksums)
    assert select(spark, f"SELECT sum(id) FROM {table}") == [(3,)]
