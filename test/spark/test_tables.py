"""Spark and geoberg each work on the other's tables."""

import json
import os
import re
import shutil
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pyarrow.parquet as pq
import pytest
import shapely
from engines import generate, meets, scan, select
from harness import ROOT, Site, connect_duckdb
from pyspark.sql import SparkSession

FEATURES = 20_000
OFF_THE_GLOBE = '{"type":"Feature","id":"bad","geometry":{"type":"Point","coordinates":[0,99]},"properties":{}}\n'


@pytest.fixture(scope="module")
def drops(site: Site) -> list[Path]:
    """Return three files that cover the same towns."""
    lines = generate(site.dir / "all.geojsonl", 3 * FEATURES).read_text().splitlines(keepends=True)
    paths = [site.dir / f"drop{i}.geojsonl" for i in range(3)]
    for i, path in enumerate(paths):
        path.write_text("".join(lines[i::3]))
    return paths


def geometries(*paths: Path) -> dict[str, shapely.Geometry]:
    """Parse drops with Shapely."""
    lines = [line.strip("\x1e") for path in paths for line in path.read_text().split("\n") if line]
    return {json.loads(line)["id"]: shapely.from_geojson(line) for line in lines}


def test_a_table_of_spark_goes_round_the_loop(spark: SparkSession, site: Site, table: str, drops: list[Path]) -> None:
    spark.sql(f"""
        CREATE TABLE {table} (
            asset_id string NOT NULL, geom_wkb binary NOT NULL,
            bbox_min_x double, bbox_max_x double, bbox_min_y double, bbox_max_y double,
            srid int, properties map<string, string>, ingestion_ts timestamp NOT NULL, partition_date date)
        USING iceberg PARTITIONED BY (partition_date, bucket(16, asset_id))
        TBLPROPERTIES ('format-version'='2', 'write.parquet.compression-codec'='zstd',
            'write.parquet.page-size-bytes'='1048576', 'write.metadata.delete-after-commit.enabled'='true',
            'write.metadata.previous-versions-max'='10')""")
    for drop in drops:
        assert site.json("ingest", table, drop, "--partition-date", "2024-02-29")["rows"] == FEATURES
    first = site.table(table).snapshots()[0].snapshot_id
    compacted = site.json("compact", table)
    assert compacted["files_rewritten"] == 48
    assert site.json("audit", table)["findings"] == 0

    wanted = geometries(*drops)
    past = select(spark, f"SELECT asset_id FROM {table} VERSION AS OF {first}")
    assert sorted(key for (key,) in past) == sorted(geometries(drops[0]))
    expired = site.json("expire", table, "--older-than", "1ms", "--retain-last", "1")
    # A compaction commits each second, so a slow machine makes more snapshots.
    assert expired["snapshots_expired"] == len(drops) + compacted["commits"] - 1 and expired["files_deleted"] >= 48

    whole = scan(spark, f"SELECT asset_id, geom_wkb, bbox_min_x, bbox_min_y, bbox_max_x, bbox_max_y FROM {table}")
    assert whole.vectorised and len(whole.rows) == len(wanted)
    assert {row[0]: (bytes(row[1]), row[2:]) for row in whole.rows} == {
        key: (shapely.to_wkb(shape, flavor="iso"), shape.bounds) for key, shape in wanted.items()
    }
    feature = json.loads(drops[1].read_text().split("\n")[0].strip("\x1e"))
    by_id = scan(spark, f"SELECT map_keys(properties), srid FROM {table} WHERE asset_id = '{feature['id']}'")
    assert (by_id.rows, by_id.files_read) == ([(list(feature["properties"]), 4326)], 1)

    x, y = wanted[feature["id"]].bounds[:2]
    window = (x - 0.05, y - 0.05, x + 0.05, y + 0.05)
    found = scan(spark, f"SELECT asset_id FROM {table} WHERE {meets(*window)}")
    inside = shapely.intersects(shapely.box(*shapely.bounds(list(wanted.values())).T), shapely.box(*window))
    assert sorted(key for (key,) in found.rows) == sorted(key for key, hit in zip(wanted, inside, strict=True) if hit)
    print(f"a window that holds {len(found.rows)} rows reads {found.rows_read} of {whole.rows_read}")
    assert found.vectorised and 0 < found.rows_read < whole.rows_read / 3


def test_maintenance_by_spark_keeps_geoberg_working(
    spark: SparkSession, site: Site, table: str, drops: list[Path]
) -> None:
    # So many files that the ledger moves to its companion table.
    folder = site.dir / "many"
    folder.mkdir()
    for i, line in enumerate(drops[0].read_text().splitlines(keepends=True)[:200]):
        (folder / f"{i}.geojsonl").write_text(line + OFF_THE_GLOBE * (i == 0))
    assert site.json("ingest", table, folder, "--partition-by", "none", code=3)["loaded"] == 200
    site.run("ingest", table, drops[1])
    site.run("audit", table)
    quarantine = site.json("quarantine", "list", table)
    rows = sorted(select(spark, f"SELECT asset_id, geom_wkb, geojson_extra FROM {table}"))

    location = Path(site.table(table).location().removeprefix("file://"))
    companion = json.loads(site.table(table).properties["geoberg.ledger"])["companion"]
    kinds = select(spark, f"SELECT kind, contains(string(content), '[0,99]') FROM {companion} ORDER BY kind")
    assert kinds == [("ledger", False), ("quarantine", True)]
    orphan = Path(shutil.copy(next(location.glob("data/*.parquet")), location / "data" / "orphan.parquet"))
    for path in location.rglob("*"):
        os.utime(path, (time.time() - 10 * 86400,) * 2)
    tomorrow = datetime.now(UTC) + timedelta(days=1)
    for each in (table, companion):
        spark.sql(f"CALL system.rewrite_data_files(table => '{each}', options => map('rewrite-all', 'true'))")
        spark.sql(f"CALL system.expire_snapshots(table => '{each}', older_than => TIMESTAMP '{tomorrow:%F} 23:00:00')")
        spark.sql(f"CALL system.remove_orphan_files(table => '{each}')")
        assert len(site.table(each).snapshots()) == 1
    assert not orphan.exists()
    # Trino's orphan removal spares no hidden folder.
    shutil.rmtree(location / "_geoberg")

    assert site.json("ingest", table, folder, drops[1])["duplicates"] == 201
    assert site.json("quarantine", "list", table) == quarantine and "0.geojsonl" in json.dumps(quarantine)
    assert site.json("compact", table)["files_rewritten"] == 1
    assert site.json("audit", table)["findings"] == 0
    assert sorted(select(spark, f"SELECT asset_id, geom_wkb, geojson_extra FROM {table}")) == rows
    assert site.json("ingest", table, drops[2])["rows"] == FEATURES
    site.run("expire", table, "--older-than", "1ms")
    assert select(spark, f"SELECT count(DISTINCT asset_id) FROM {table}") == [(len(rows) + FEATURES,)]


def test_a_new_or_emptied_table_loads_what_the_old_one_had(spark: SparkSession, site: Site, table: str) -> None:
    source = generate(site.dir / "ten.geojsonl", 10)
    site.run("ingest", table, source, "--partition-by", "none")
    ((ddl,),) = select(spark, f"SHOW CREATE TABLE {table}")
    assert "geoberg.ledger" in ddl
    spark.sql(ddl.replace(table[4:], "copied_by_ddl"))
    spark.sql(f"CREATE OR REPLACE TABLE {table} USING iceberg AS SELECT * FROM {table}")
    assert site.json("ingest", table, source)["duplicates"] == 1, "the rows were kept"
    spark.sql(f"CREATE OR REPLACE TABLE {table} USING iceberg AS SELECT * FROM {table} WHERE false")
    for each in (table, "gis.copied_by_ddl"):
        assert [site.json("ingest", each, source)["rows"] for _ in range(2)] == [10, 0]
        assert select(spark, f"SELECT count(*) FROM {each}") == [(10,)]


KINDS = {
    "default": "",
    "v3": "--format-version 3 --partition-by bucket(2,asset_id)",
    "typed": "--partition-by day(ingestion_ts) --column price:decimal(9,2) --column since:date --box float",
    "ewkb": "--partition-by none --geometry ewkb --box box3d",
    "sedona": "--partition-by none --geometry sedona --box box2d",
    "gzip": "--partition-by none --property write.parquet.compression-codec=gzip",
    "snappy": "--partition-by none --property write.parquet.compression-codec=snappy",
}


@pytest.mark.parametrize("kind", KINDS)
def test_spark_and_duckdb_agree(spark: SparkSession, site: Site, table: str, drops: list[Path], kind: str) -> None:
    lines = drops[0].read_text().splitlines(keepends=True)
    site.run("table", "create", table, *KINDS[kind].split())
    for part in (lines[:600], lines[500:700]):
        (site.dir / "part.geojsonl").write_text("".join(part))
        site.run("ingest", table, "part.geojsonl", "--mode", "upsert")
    geometry = next(field.name for field in site.table(table).schema().fields if field.name.startswith("geom"))
    query = f"SELECT asset_id, {geometry} FROM {{}} ORDER BY asset_id"
    # First with the upsert's delete files, and then without.
    for _ in range(2):
        location = site.table(table).metadata_location
        rows = connect_duckdb().execute(query.format("iceberg_scan(?)"), [location]).fetchall()
        assert len({key for key, _ in rows}) == len(rows) == 700
        assert select(spark, query.format(table)) == rows
        site.run("compact", table, "--force")


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_columns_that_outgrow_their_dictionaries(spark: SparkSession, site: Site, table: str, version: str) -> None:
    """Java's writer goes on in PLAIN pages in version 1, and in DELTA ones in version 2, within one chunk."""
    value = "if(id < 3000, id % 7, id)"
    point = "0101000000" + "00" * 16
    rows = spark.sql(f"""
        SELECT id, X'{point}' AS geom_wkb, if(id % 5 = 0, NULL, {value}) AS number, id % 3 = 0 AS flag,
            if(id % 11 = 0, NULL, repeat(string({value}), 9)) AS text, double({value}) AS ratio,
            CAST({value} AS decimal(30, 2)) AS price, array_repeat(string({value}), int(id % 4)) AS words,
            if(id % 13 = 0, NULL, map('a', string({value}), 'b', NULL)) AS tags
        FROM range(0, 9000, 1, 1)""")
    folder = site.dir / f"outgrown-{version}"
    sizes = {"parquet.page.size": "2000", "parquet.dictionary.page.size": "2000"}
    rows.write.options(**sizes, **{"parquet.writer.version": version}).parquet(str(folder))
    (path,) = folder.glob("*.parquet")
    encodings = set(pq.read_metadata(path).row_group(0).column(4).encodings)
    assert encodings >= ({"PLAIN_DICTIONARY", "PLAIN"} if version == "v1" else {"RLE_DICTIONARY", "DELTA_BYTE_ARRAY"})

    spark.read.parquet(str(folder)).limit(0).writeTo(table).using("iceberg").create()
    site.table(table).add_files([str(path)])
    assert site.json("compact", table, "--force")["rows_written"] == 9000
    spark.sql(f"REFRESH TABLE {table}")
    assert spark.table(table).orderBy("id").collect() == rows.collect()


def test_the_examples_in_the_manual(spark: SparkSession, site: Site, monkeypatch: pytest.MonkeyPatch) -> None:
    page = (ROOT / "docs" / "querying.md").read_text()
    examples = dict(re.findall(r"^## (\w+)\n(?:(?!^## ).)*?```\w+\n(.*?)```", page, re.MULTILINE | re.DOTALL))
    shapes = {
        "inside": shapely.Point(13.4, 52.5),
        "crossing": shapely.LineString([(13, 52.5), (14, 52.5)]),
        "around the corner": shapely.LineString([(13, 52), (13, 53), (14, 53)]),
        "far": shapely.Point(0, 0),
    }
    features = [{"type": "Feature", "id": key, "geometry": shape.__geo_interface__} for key, shape in shapes.items()]
    (site.dir / "berlin.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    site.run("ingest", "gis.assets", "berlin.geojson")

    assert {row[0] for row in select(spark, examples["Spark"])} == set(shapes) - {"far"}
    duck = re.sub(r"'[^']*metadata.json'", "?", examples["DuckDB"])
    rows = connect_duckdb().execute(duck, [site.table("gis.assets").metadata_location]).fetchall()
    assert {row[0] for row in rows} == {"inside", "crossing"}
    monkeypatch.chdir(site.dir)
    names: dict[str, object] = {}
    exec(examples["PyIceberg"] + "\nfound = set(hits['asset_id'].to_pylist())", names)
    assert names["found"] == {"inside", "crossing"}
