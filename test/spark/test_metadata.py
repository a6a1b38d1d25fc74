"""geoberg commits to tables with metadata that Iceberg's Java library wrote, and Java reads on."""

import json
import re
import uuid
from pathlib import Path
from typing import Any

import fastavro
import pytest
from engines import select
from harness import Site
from pyspark.sql import SparkSession

POINT = "X'0101000000000000000000F03F0000000000000040'"


class Lake:
    """One table, as geoberg, Spark and Java's API see it."""

    def __init__(self, spark: SparkSession, site: Site, name: str) -> None:
        self.spark, self.site, self.name = spark, site, name
        self.jvm: Any = spark._jvm
        self.iceberg = self.jvm.org.apache.iceberg  # type: ignore[union-attr]

    def create(self, *flags: object) -> None:
        self.site.run("table", "create", self.name, "--partition-by", "none", *flags)

    def create_in_spark(self, version: int, more_columns: str = "") -> None:
        self.spark.sql(f"""CREATE TABLE {self.name} (asset_id string, geom_wkb binary {more_columns}) USING iceberg
            TBLPROPERTIES ('format-version'='{version}')""")

    def alter(self, change: str) -> None:
        self.spark.sql(f"ALTER TABLE {self.name} {change}")

    def source(self, ids: range, **properties: object) -> Path:
        path = self.site.dir / f"{self.name}.geojsonl"
        with path.open("w") as lines:
            for i in ids:
                geometry = {"type": "Point", "coordinates": [i % 170, i % 80]}
                feature = {"type": "Feature", "id": f"a{i}", "geometry": geometry, "properties": properties}
                print(json.dumps(feature), file=lines)
        return path

    def ingest(self, ids: range, *flags: str, **properties: object) -> None:
        self.site.run("ingest", self.name, self.source(ids, **properties), *flags)

    def refuses(self, cause: str, command: str, *flags: object, code: int) -> None:
        """Require a refusal that names the cause and leaves the table as it is."""
        before = self.site.metadata_file(self.name)
        result = self.site.json(*command.split(), self.name, *flags, code=code)
        assert cause in result["error"]
        assert result["error_class"] != "corrupt"
        assert self.site.metadata_file(self.name) == before

    def metadata(self) -> Any:
        return json.loads(self.site.metadata_file(self.name).read_text())

    def java(self) -> Any:
        # Spark would try for 90 seconds to load metadata that Java's parser refuses.
        self.iceberg.TableMetadataParser.fromJson(self.site.metadata_file(self.name).read_text())
        return self.iceberg.spark.Spark3Util.loadIcebergTable(self.spark._jsparkSession, self.name)

    def select(self, columns: str, rest: str = "") -> list[tuple[Any, ...]]:
        self.java()
        return sorted(select(self.spark, f"SELECT {columns} FROM {self.name} {rest}"))


@pytest.fixture
def lake(spark: SparkSession, site: Site, table: str) -> Lake:
    return Lake(spark, site, table)


def test_defaults_keep_their_digits(lake: Lake) -> None:
    defaults = {"zero": 0.0, "huge": 1e22, "most": 2**63 - 1, "odd": 2**53 + 1}
    lake.create("--format-version", 3)
    lake.ingest(range(1))
    update = lake.java().updateSchema()
    for name, value in defaults.items():
        kind = lake.iceberg.types.Types.fromPrimitiveString("double" if isinstance(value, float) else "long")
        update.addColumn(name, kind, lake.iceberg.expressions.Expressions.lit(value))
    update.commit()
    written = re.compile(r'"initial-default":\s*([^,}\s]+)')
    texts = written.findall(lake.site.metadata_file(lake.name).read_text())
    assert texts == ["0.0", "1.0E22", "9223372036854775807", "9007199254740993"]

    lake.ingest(range(1, 2))
    assert written.findall(lake.site.metadata_file(lake.name).read_text()) == texts
    assert lake.select(", ".join(defaults)) == [tuple(defaults.values())] * 2
    lake.site.run("compact", lake.name, "--force")
    assert lake.select(", ".join(defaults)) == [tuple(defaults.values())] * 2
    table = lake.java()
    for manifest in table.currentSnapshot().allManifests(table.io()):
        with Path(manifest.path().removeprefix("file://")).open("rb") as file:
            header = lake.iceberg.SchemaParser.fromJson(fastavro.reader(file).metadata["schema"])
        assert header.sameSchema(table.schema())


def test_a_statistics_blob_without_properties(lake: Lake) -> None:
    lake.create()
    lake.ingest(range(3))
    table = lake.java()
    snapshot = table.currentSnapshot().snapshotId()
    blob = lake.iceberg.GenericBlobMetadata("ColumnStatisticsObj", snapshot, 1, [1], {})
    file = lake.iceberg.GenericStatisticsFile(snapshot, table.location() + "/metadata/x.stats", 1, 1, [blob])
    table.updateStatistics().setStatistics(file).commit()
    statistics = lake.metadata()["statistics"]
    assert "properties" not in statistics[0]["blob-metadata"][0]

    lake.ingest(range(3, 6))
    assert lake.metadata()["statistics"] == statistics
    assert lake.select("count(*)") == [(6,)]


def require_every_job_refuses(lake: Lake, cause: str) -> None:
    lake.refuses(cause, "ingest", lake.source(range(10, 12)), code=1)
    lake.refuses(cause, "table alter", "--set-property", "comment=x", code=1)
    for command in ("compact", "expire", "audit"):
        lake.refuses(cause, command, code=1)


@pytest.mark.parametrize("sign", ["property", "snapshot"])
def test_an_encrypted_table_is_refused(lake: Lake, sign: str) -> None:
    lake.create_in_spark(3)
    lake.spark.sql(f"INSERT INTO {lake.name} VALUES ('x', {POINT})")
    # Java encrypts only with a key service, so the test writes the metadata as Java would.
    metadata = lake.metadata()
    if sign == "property":
        metadata["properties"]["encryption.key-id"] = "master"
    else:
        metadata["snapshots"][0]["key-id"] = "list"
        metadata["encryption-keys"] = [{"key-id": "list", "encrypted-key-metadata": "YWJj", "encrypted-by-id": "kek"}]
    lake.site.metadata_file(lake.name).write_text(json.dumps(metadata))
    try:
        require_every_job_refuses(lake, "encrypted")
    finally:
        lake.site.catalog().drop_table(lake.name)


def test_format_4_is_refused(lake: Lake) -> None:
    lake.create_in_spark(4)
    try:
        require_every_job_refuses(lake, "format version 4")
    finally:
        lake.site.catalog().drop_table(lake.name)


def test_names_and_properties_that_break_java_are_refused(lake: Lake) -> None:
    columns = ["--column", "built:date", "--column", "built_day:int"]
    lake.site.run("table", "create", lake.name, "--partition-by", "properties.key", code=2)
    lake.site.run("table", "create", lake.name, "--property", "encryption.key-id=master", code=2)
    lake.site.run("table", "create", lake.name, *columns, "--partition-by", "year(built)")
    lake.ingest(range(3), built="1999-01-02", built_year=1999)
    lake.refuses("built_year", "table alter", "--add-column", "built_year:int", code=2)
    lake.refuses("built_day", "table alter", "--partition-by", "day(built)", code=2)
    lake.refuses("properties.key", "table alter", "--partition-by", "properties.key", code=2)
    for key, value in {
        "write.metadata.compression-codec": "zstd",
        "write.metadata.metrics.default": "bogus",
        "write.metadata.metrics.column.absent": "full",
        "write.metadata.previous-versions-max": "ten",
        "commit.retry.num-retries": "x",
    }.items():
        lake.refuses(key, "table alter", "--set-property", f"{key}={value}", code=2)
    lake.spark.sql(f"INSERT INTO {lake.name} SELECT * FROM {lake.name}")
    assert lake.select("count(*)") == [(6,)]


@pytest.mark.parametrize("counts", ["files", "rows", "files|rows"])
def test_a_manifest_with_null_counts_stays(lake: Lake, counts: str) -> None:
    lake.create_in_spark(1)
    lake.spark.sql(f"INSERT INTO {lake.name} VALUES ('x', {POINT})")
    path = Path(lake.metadata()["snapshots"][0]["manifest-list"].removeprefix("file:"))
    with path.open("rb") as file:
        reader = fastavro.reader(file)
        manifest: Any = next(reader)
    nulls = {key: None for key in manifest if re.fullmatch(rf"\w+_({counts})_count", key)}
    assert len(nulls) >= 3
    with path.open("wb") as rewritten:
        fastavro.writer(rewritten, json.loads(reader.metadata["avro.schema"]), [manifest | nulls])
    path.with_name(f".{path.name}.crc").unlink()

    lake.ingest(range(1))
    assert lake.select("asset_id") == [("a0",), ("x",)]
    assert lake.metadata()["partition-spec"] == []


@pytest.mark.parametrize("history", ["forgotten", "widened"])
def test_a_dropped_partition_source_blocks_no_job(lake: Lake, history: str) -> None:
    lake.create_in_spark(2, ", k int")
    lake.alter("ADD PARTITION FIELD k")
    for k in range(2):
        lake.ingest(range(2 * k, 2 * k + 2), k=k)
    if history == "widened":
        lake.alter("ALTER COLUMN k TYPE bigint")
    lake.alter("DROP PARTITION FIELD k")
    lake.alter("DROP COLUMN k")
    lake.alter("ADD COLUMN n int")
    lake.ingest(range(4, 5))
    if history == "forgotten":
        lake.java().expireSnapshots().expireOlderThan(2**62).cleanExpiredMetadata(True).commit()
        assert len(lake.metadata()["schemas"]) == 1

    lake.ingest(range(1), "--mode", "upsert", n=7)
    rows = [("a0", 7)] + [(f"a{i}", None) for i in range(1, 5)]
    assert lake.select("asset_id, n") == rows
    assert lake.site.json("compact", lake.name)["files_rewritten"] > 0
    assert lake.select("asset_id, n") == rows


def test_deletes_of_a_file_that_was_registered_again_stay(lake: Lake) -> None:
    lake.create("--property", "write.delete.mode=merge-on-read", "--property", "write.delete.granularity=partition")
    lake.ingest(range(3))
    lake.ingest(range(3, 6))
    lake.spark.sql(f"DELETE FROM {lake.name} WHERE asset_id IN ('a0', 'a3')")
    table = lake.java()
    rewrite = table.newRewrite().validateFromSnapshot(table.currentSnapshot().snapshotId())
    file = table.newScan().includeColumnStats().planFiles().iterator().next().file()
    rewrite.deleteFile(file).addFile(lake.iceberg.DataFiles.builder(table.spec()).copy(file).build())
    rewrite.dataSequenceNumber(file.dataSequenceNumber()).commit()
    rows = [("a1",), ("a2",), ("a4",), ("a5",)]
    assert lake.select("asset_id") == rows

    lake.ingest(range(6, 7))
    lake.site.run("compact", lake.name)
    assert lake.select("asset_id") == [*rows, ("a6",)]


def test_row_ids_of_an_upgraded_table_never_change(lake: Lake) -> None:
    lake.site.run("table", "create", lake.name, "--partition-by", "bucket(4, asset_id)")
    lake.ingest(range(1000))
    lake.alter("SET TBLPROPERTIES ('format-version'='3')")
    result = lake.site.json("compact", lake.name, "--force")
    assert (result["rows_written"], result["conflicts"]) == (1000, 0)

    # Every row has its id before any is copied, so it does not matter how many commits the copies take.
    _, first, *later = lake.metadata()["snapshots"]
    assert later and "added-data-files" not in first["summary"]
    lineage = "_row_id, _last_updated_sequence_number, asset_id"
    rows = lake.select(lineage, f"VERSION AS OF {first['snapshot-id']}")
    assert [row[:2] for row in rows] == [(i, 1) for i in range(1000)]
    assert lake.select(lineage) == rows


def test_spark_finds_rows_by_uuid_after_compaction(lake: Lake) -> None:
    # Java takes the second for negative.
    tenants = [uuid.UUID("1b4e28ba-2fa1-41d2-883f-0016d3cca427"), uuid.UUID("c9bf9e57-1685-4c89-bafb-ff5af830be8a")]
    lake.create_in_spark(2)
    lake.java().updateSchema().addColumn("tenant", lake.iceberg.types.Types.UUIDType.get()).commit()
    lake.alter("ADD PARTITION FIELD tenant")
    for i in range(2):
        rows = ", ".join(f"('a{i}', {POINT}, '{tenant}')" for tenant in tenants)
        lake.spark.sql(f"INSERT INTO {lake.name} VALUES {rows}")
    assert lake.site.json("compact", lake.name)["files_rewritten"] == 4
    for tenant in tenants:
        assert lake.select("asset_id", f"WHERE tenant = '{tenant}'") == [("a0",), ("a1",)]
