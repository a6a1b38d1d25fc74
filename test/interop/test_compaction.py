"""Compaction keeps every value of tables that PyIceberg and PyArrow wrote."""

import datetime as dt
import json
import random
import subprocess
import sys
import uuid
from decimal import Decimal
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import shapely
from harness import BINARY, ROOT, Site, connect_duckdb
from pyiceberg.table import Table
from pyiceberg.transforms import BucketTransform, DayTransform, IdentityTransform, TruncateTransform
from pyiceberg.types import DecimalType, DoubleType, IntegerType, LongType, StringType

SPATIAL = [("id", pa.int64()), ("geom_wkb", pa.binary())] + [
    (f"bbox_{side}", pa.float64()) for side in ("min_x", "min_y", "max_x", "max_y")
]
PART = pa.struct([("code", pa.int32()), ("tags", pa.list_(pa.string()))])
EVERY_TYPE = pa.schema(
    [
        *SPATIAL,
        ("flag", pa.bool_()),
        ("small", pa.int32()),
        ("ratio", pa.float32()),
        ("day", pa.date32()),
        ("clock", pa.time64("us")),
        ("local", pa.timestamp("us")),
        ("instant", pa.timestamp("us", "UTC")),
        ("name", pa.string()),
        ("digest", pa.binary(5)),
        ("key", pa.uuid()),
        ("cents", pa.decimal128(7, 2)),
        ("money", pa.decimal128(15, 3)),
        ("huge", pa.decimal128(38, 10)),
        ("owner", pa.struct([("name", pa.string()), ("part", PART)])),
        ("parts", pa.list_(PART)),
        ("grid", pa.list_(pa.list_(pa.float64()))),
        ("flags", pa.list_(pa.bool_())),
        ("by_name", pa.map_(pa.string(), PART)),
    ]
)


def value_of(kind: pa.DataType, rng: random.Random) -> Any:
    """Return a random value of any type, with nulls and empty collections at every level."""
    if rng.random() < 0.2:
        return None
    if pa.types.is_struct(kind):
        return {field.name: value_of(field.type, rng) for field in kind}
    if pa.types.is_map(kind):
        return [(f"k{i}", value_of(kind.item_type, rng)) for i in range(rng.randrange(4))]
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return [value_of(kind.value_type, rng) for _ in range(rng.randrange(4))]
    if pa.types.is_decimal(kind):
        return Decimal(f"{rng.randrange(1 - 10**kind.precision, 10**kind.precision)}e-{kind.scale}")
    if pa.types.is_timestamp(kind):
        return rng.randrange(-3 * 86400, 3 * 86400) * 1000
    if pa.types.is_floating(kind):
        return rng.randrange(-1000, 1000) / 8
    if pa.types.is_string(kind) or pa.types.is_large_string(kind):
        return rng.choice(["", "a:b/c", "Süd", "水道"]) + "x" * rng.randrange(30)
    if pa.types.is_integer(kind):
        return rng.randrange(-99, 99)
    return {
        pa.bool_(): rng.random() < 0.5,
        pa.date32(): dt.date(1965, 1, 1) + dt.timedelta(rng.randrange(30000)),
        pa.time64("us"): dt.time(rng.randrange(24), 30, 0, rng.randrange(10**6)),
        pa.binary(5): rng.randbytes(5),
    }.get(kind, uuid.UUID(int=rng.getrandbits(128)).bytes)


def rows(schema: pa.Schema, first: int, count: int) -> pa.Table:
    """Return seeded rows of a schema that starts with SPATIAL."""
    rng = random.Random(first)
    made = []
    for i in range(first, first + count):
        x, y = rng.uniform(-170, 170), rng.uniform(-80, 80)
        spatial = dict(zip(schema.names, [i, shapely.Point(x, y).wkb, x, y, x, y], strict=False))
        made.append(spatial | {field.name: value_of(field.type, rng) for field in list(schema)[len(SPATIAL) :]})
    return pa.Table.from_pylist(made, schema)


def create(site: Site, schema: pa.Schema, **properties: str) -> Table:
    """Create gis.t with PyIceberg."""
    site.catalog().create_namespace("gis")
    return site.catalog().create_table("gis.t", schema, properties=properties)


def read(site: Site, row_filter: str = "true") -> list[dict[str, Any]]:
    """Return PyIceberg's reading of gis.t, by id."""
    return sorted(site.table("gis.t").scan(row_filter).to_arrow().to_pylist(), key=lambda row: row["id"])


def read_with_duckdb(site: Site) -> pa.Table:
    """Return DuckDB's reading of gis.t, by id."""
    location = site.table("gis.t").metadata_location
    return connect_duckdb().execute("FROM iceberg_scan(?) ORDER BY id", [location]).to_arrow_table()


def compact(site: Site) -> None:
    """Rewrite every file, twice, so that geoberg also reads what it wrote."""
    for _ in range(2):
        files = len(list(site.table("gis.t").scan().plan_files()))
        assert site.json("compact", "gis.t", "--force")["files_rewritten"] >= files
    assert site.json("compact", "gis.t")["files_rewritten"] == 0


@pytest.mark.parametrize("version", ["1", "2"])
def test_every_type_survives(site: Site, version: str) -> None:
    table = create(site, EVERY_TYPE, **{"format-version": version, "write.parquet.page-size-bytes": "2000"})
    for drop in range(3):
        table.append(rows(EVERY_TYPE, drop * 1500, 1500))
    before, before_duckdb = read(site), read_with_duckdb(site)
    filters = [
        "small > 97",
        "name >= '水道xxxxxxxxxxxxxxxxxxxxxxxxxx'",
        f"huge < -9{'0' * 27}.0000000000",
        "cents > 99000.00",
        "day IS NULL",
    ]
    found = [read(site, row_filter) for row_filter in filters]
    assert all(found)
    compact(site)
    assert read(site) == before
    assert read_with_duckdb(site).equals(before_duckdb)
    assert [read(site, row_filter) for row_filter in filters] == found


def test_an_evolved_schema_survives(site: Site) -> None:
    table = create(site, EVERY_TYPE)
    table.append(rows(EVERY_TYPE, 0, 1500))
    with table.update_schema() as update:
        update.update_column("small", LongType())
        update.update_column("ratio", DoubleType())
        update.update_column("cents", DecimalType(25, 2))
        update.update_column(("parts", "element", "code"), LongType())
        update.rename_column("name", "title")
        update.delete_column("money")
        update.delete_column(("owner", "part", "code"))
        update.add_column("added", StringType())
        update.add_column(("owner", "part", "added"), IntegerType())
        update.add_column(("parts", "element", "added"), IntegerType())
        update.add_column(("by_name", "value", "added"), StringType())
    with table.update_schema() as update:
        update.add_column("money", StringType())  # The name of a dropped column, whose values must not return.
        update.move_after("title", "by_name")
    table.append(rows(table.schema().as_arrow(), 1500, 700))
    before = read(site)
    compact(site)
    assert read(site) == before


def test_an_evolved_partitioning_is_applied(site: Site) -> None:
    table = create(site, EVERY_TYPE)
    table.append(rows(EVERY_TYPE, 0, 300))
    specs: list[list[tuple[str, Any]]] = [
        [("name", TruncateTransform(2)), ("key", BucketTransform(3))],
        [("instant", DayTransform()), ("cents", BucketTransform(3)), ("flag", IdentityTransform())],
        [("name", BucketTransform(4)), ("small", TruncateTransform(50))],
    ]
    before = read(site)
    for number, fields in enumerate(specs):
        table = site.table("gis.t")
        with table.update_spec() as update:
            for field in table.spec().fields:
                update.remove_field(field.name)
            for column, transform in fields:
                update.add_field(column, transform, f"{column}_{number}")
        assert site.json("compact", "gis.t")["groups"][0]["reasons"] == ["old partitioning"]
        assert read(site) == before
        table = site.table("gis.t")
        for task in table.scan().plan_files():
            assert task.file.spec_id == table.spec().spec_id
            data = pq.ParquetFile(task.file.file_path.removeprefix("file://")).read()
            for i, (column, transform) in enumerate(fields):
                apply = transform.transform(table.schema().find_type(column))
                assert {apply(value) for value in data[column].to_pylist()} == {task.file.partition[i]}


@pytest.mark.parametrize(
    "options",
    [
        {"data_page_version": "2.0", "compression": "snappy", "store_decimal_as_integer": True},
        {"use_dictionary": False, "use_byte_stream_split": ["bbox_min_x", "ratio"], "compression": "gzip"},
        {"use_dictionary": False, "column_encoding": {"id": "DELTA_BINARY_PACKED", "name": "DELTA_BYTE_ARRAY"}},
        {"use_dictionary": False, "column_encoding": {"geom_wkb": "DELTA_LENGTH_BYTE_ARRAY"}, "data_page_size": 300},
        {"use_compliant_nested_type": False, "row_group_size": 333, "compression": "none"},
    ],
)
def test_registered_files_are_read_by_name(site: Site, options: dict[str, Any]) -> None:
    nested = options.get("use_compliant_nested_type", True)
    schema = pa.schema([field for field in EVERY_TYPE if field.name != "key" and (nested or not field.type.num_fields)])
    table = create(site, schema)
    path = site.dir / "registered.parquet"
    pq.write_table(rows(schema, 0, 3000), path, **options)
    table.add_files([str(path)])
    with table.update_schema() as update:
        update.rename_column("name", "title")
    before = read(site)
    compact(site)
    assert read(site) == before


def test_duckdbs_deltas_of_33_bits_are_read(site: Site) -> None:
    path, numbers = site.dir / "registered.parquet", [(-1) ** i * (2**31 - 1 - i) for i in range(3000)]
    source = rows(pa.schema(SPATIAL), 0, len(numbers)).append_column("number", pa.array(numbers, pa.int32()))
    duckdb.from_arrow(source).query("source", f"COPY source TO '{path}' (PARQUET_VERSION V2)")
    assert "DELTA_BINARY_PACKED" in pq.read_metadata(path).row_group(0).column(len(SPATIAL)).encodings
    create(site, pq.read_schema(path)).add_files([str(path)])
    site.run("compact", "gis.t", "--force")
    assert site.table("gis.t").scan().to_arrow().sort_by("id")["number"].to_pylist() == numbers


def test_a_file_without_ids_or_a_mapping_is_refused(site: Site) -> None:
    schema = pa.schema(SPATIAL)
    table = create(site, schema)
    pq.write_table(rows(schema, 0, 10), site.dir / "registered.parquet")
    table.add_files([str(site.dir / "registered.parquet")])
    table.transaction().remove_properties("schema.name-mapping.default").commit_transaction()
    assert "registered.parquet has no field ids" in site.run("compact", "gis.t", "--force", code=1).stderr


def test_a_sort_order_is_declared_only_when_followed(site: Site) -> None:
    schema = pa.schema(SPATIAL)
    table = create(site, schema)
    with table.update_sort_order() as update:
        update.asc("bbox_min_x", IdentityTransform()).asc("bbox_min_y", IdentityTransform())
    table.append(rows(schema, 0, 2000))
    for order, declared in [("bbox", table.sort_order().order_id), ("packed", None), ("hilbert", None)]:
        site.run("compact", "gis.t", "--sort", order)
        (task,) = site.table("gis.t").scan().plan_files()
        assert task.file.sort_order_id == declared
        min_x = pq.read_table(task.file.file_path.removeprefix("file://"))["bbox_min_x"].to_pylist()
        assert declared is None or min_x == sorted(min_x)


def assert_within_the_least_memory(site: Site) -> None:
    for job in (["audit"], ["export", "-o", str(site.dir / "export.json")], ["compact", "--force"]):
        command = [sys.executable, "-S", str(ROOT / "test/bench/stopwatch.py"), BINARY, *job, "gis.t"]
        timed = subprocess.run([*command, "--memory=192MiB"], env=site.env, capture_output=True, check=True)
        assert json.loads(timed.stdout.splitlines()[-1])["rss"] <= 192 << 20, job


def test_wide_files_stay_within_the_memory_budget(site: Site) -> None:
    rng, source = np.random.default_rng(1), rows(pa.schema(SPATIAL), 0, 140_000)
    for i in range(60):
        source = source.append_column(f"measure{i}", pa.array(rng.random(len(source))))
    pq.write_table(source, site.dir / "registered.parquet")
    create(site, source.schema).add_files([str(site.dir / "registered.parquet")])
    assert_within_the_least_memory(site)
    assert site.table("gis.t").scan().to_arrow().sort_by("id")["measure59"].equals(source["measure59"])


def test_huge_pages_stay_within_the_memory_budget(site: Site) -> None:
    rng = np.random.default_rng(1)
    lines = shapely.linestrings(rng.uniform(-80, 80, (1000, 1, 2)) + rng.uniform(0, 1, (1000, 12_500, 2)))
    columns = [np.arange(1000), shapely.to_wkb(lines), *shapely.bounds(lines).T]
    create(site, pa.schema(SPATIAL)).append(pa.table(columns, schema=pa.schema(SPATIAL)))
    assert_within_the_least_memory(site)
    assert site.table("gis.t").scan().to_arrow().sort_by("id")["geom_wkb"].to_pylist() == list(columns[1])


def test_geoparquet_crs_and_edges_survive(site: Site) -> None:
    table, path = create(site, pa.schema(SPATIAL)), site.dir / "registered.parquet"
    column = {"encoding": "WKB", "edges": "spherical", "crs": {"id": {"authority": "EPSG", "code": 4258}}}
    geo = {"version": "1.1.0", "primary_column": "geom_wkb", "columns": {"geom_wkb": column}}
    pq.write_table(rows(pa.schema(SPATIAL), 0, 10).replace_schema_metadata({"geo": json.dumps(geo)}), path)
    table.add_files([str(path)])
    compact(site)
    (task,) = site.table("gis.t").scan().plan_files()
    kept = json.loads(pq.read_metadata(task.file.file_path.removeprefix("file://")).metadata[b"geo"])["columns"]
    assert (kept["geom_wkb"]["edges"], kept["geom_wkb"]["crs"]["id"]["code"]) == ("spherical", 4258)
