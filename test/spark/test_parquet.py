"""What Spark writes is read, and what Spark skips by survives a rewrite."""

import struct
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from engines import meets, scan, select
from harness import Site
from pyspark.sql import SparkSession

POINT = struct.pack("<BIdd", 1, 1, 1, 2)


def test_lz4_is_read(site: Site, spark: SparkSession, table: str) -> None:
    spark.sql(
        f"CREATE TABLE {table} USING iceberg TBLPROPERTIES ('write.parquet.compression-codec' = 'lz4') AS"
        f" SELECT id, X'{POINT.hex()}' AS geom, repeat(sha2(string(id), 256), 20) AS text FROM range(0, 3000, 1, 1)"
    )
    summary = f"SELECT count(*), sum(hash(id, geom, text)) FROM {table}"
    before = select(spark, summary)
    assert site.json("audit", table)["findings"] == 0
    assert site.json("compact", table, "--force")["files_rewritten"] == 1
    assert select(spark, summary) == before


def test_the_partition_value_wins_over_a_column_without_an_id(site: Site, spark: SparkSession, table: str) -> None:
    folder = site.dir / "hive" / "region=north"
    folder.mkdir(parents=True)
    pq.write_table(pa.table({"id": [1, 2], "geom_wkb": [POINT] * 2, "region": [None, "North "]}), folder / "0.parquet")
    spark.sql(f"CREATE TABLE {table} (id bigint, geom_wkb binary, region string) USING iceberg PARTITIONED BY (region)")
    spark.sql(f"CALL default.system.add_files(table => '{table}', source_table => '`parquet`.`{folder.parent}`')")
    assert site.json("compact", table, "--force")["files_rewritten"] == 1
    assert select(spark, f"SELECT id FROM {table} WHERE region = 'north' ORDER BY id") == [(1,), (2,)]


def test_the_metrics_mode_governs_manifests_only(site: Site, spark: SparkSession, table: str) -> None:
    box = "id % 100 AS x, id DIV 100 AS y"
    sides = ", ".join(f"double({axis}) AS bbox_{end}_{axis}" for end in ("min", "max") for axis in "xy")
    spark.sql(
        f"CREATE TABLE {table} USING iceberg TBLPROPERTIES ('write.metadata.metrics.default' = 'counts',"
        " 'write.parquet.stats-enabled.column.secret' = 'false')"
        f" AS SELECT x AS secret, X'{POINT.hex()}' AS geom_wkb, {sides} FROM (SELECT {box} FROM range(0, 8000, 1, 1))"
    )
    site.run("compact", table, "--force")
    window = scan(spark, f"SELECT secret FROM {table} WHERE {meets(10, 10, 11, 11)}")
    assert len(window.rows) == 4
    assert window.rows_read <= 2000
    ((path, bounds),) = select(spark, f"SELECT file_path, lower_bounds FROM {table}.files")
    assert not bounds
    assert not pq.read_metadata(Path(path.removeprefix("file:"))).row_group(0).column(0).statistics.has_min_max


def test_spark_skips_by_bloom_filters_of_every_type(site: Site, spark: SparkSession, table: str) -> None:
    # Each turns a number into a value. The table has the even numbers, so bounds alone exclude no odd one.
    values = {
        "an_int": "int({})",
        "a_long": "bigint({})",
        "a_float": "float({})",
        "a_double": "double({})",
        "a_date": "date_from_unix_date(int({}))",
        "a_timestamp": "timestamp_seconds({})",
        "a_string": "string({})",
        "a_binary": "binary(string({}))",
        "a_short_decimal": "CAST({} AS decimal(9, 2))",
        "a_decimal": "CAST({} AS decimal(18, 2))",
        "a_long_decimal": "CAST({} AS decimal(30, 2))",
    }
    columns = ", ".join(f"{value.format('id')} AS {name}" for name, value in values.items())
    values["place.floor"] = "int({})"
    filters = ", ".join(f"'write.parquet.bloom-filter-enabled.column.{name}' = 'true'" for name in [*values, "even"])
    spark.sql(
        f"CREATE TABLE {table} USING iceberg TBLPROPERTIES ({filters}) AS SELECT X'{POINT.hex()}' AS geom_wkb,"
        f" true AS even, named_struct('floor', int(id)) AS place, {columns} FROM range(0, 400, 2, 1)"
    )
    assert site.json("compact", table, "--force")["files_rewritten"] == 1
    for name, value in values.items():
        present, absent = (
            scan(spark, f"SELECT a_long FROM {table} WHERE {name} = {value.format(n)}") for n in (200, 201)
        )
        assert (present.rows, absent.files_read, absent.rows_read) == ([(200,)], 1, 0), name


def test_uuids_are_found_after_a_rewrite(site: Site, spark: SparkSession, table: str) -> None:
    spark.sql(f"CREATE TABLE {table} (geom_wkb binary) USING iceberg")
    java = spark._jvm.org.apache.iceberg  # type: ignore[union-attr]
    loaded = java.spark.Spark3Util.loadIcebergTable(spark._jsparkSession, table)
    loaded.updateSchema().addColumn("id", java.types.Types.UUIDType.get()).commit()
    spark.sql(f"ALTER TABLE {table} SET TBLPROPERTIES ('write.parquet.bloom-filter-enabled.column.id' = 'true')")
    ids = []
    # The orders of bytes and of signed longs differ within the second half, and then within the first.
    for batch in (
        [f"10000000-0000-0000-{digit}000-000000000000" for digit in "18f"],
        ["f" * 8 + "-0000" * 3 + "-" + "0" * 12],
    ):
        for value in batch:
            spark.sql(f"INSERT INTO {table} VALUES (X'{POINT.hex()}', '{value}')")
        ids += batch
        site.run("compact", table, "--force")
        for value in ids:
            assert select(spark, f"SELECT id FROM {table} WHERE id = '{value}'") == [(value,)]
