"""Typed columns, changed partitionings and native columns, as other engines see them."""

import datetime
import json
import struct
from decimal import Decimal
from pathlib import Path

import pyarrow.parquet as pq
import pytest
import shapely
from harness import Site, connect_duckdb
from pyiceberg.io.pyarrow import PyArrowFileIO
from pyiceberg.manifest import read_manifest_list
from spatial_tables import NAME, Row, export, read, shapes, write_geojson

COLUMNS = [
    "floors:int",
    "height:double",
    "price:decimal(9,2)",
    "open:boolean",
    "built:date",
    "seen:timestamp",
    "ref:string",
]
PROPERTIES = [
    '{"floors":3,"height":12.5,"price":9.99,"open":true,"built":"1931-04-11","seen":"2024-03-01T10:00:00","ref":"A"}',
    '{"floors":"007","height":12.50,"price":5,"open":"false","seen":"2024-03-01T10:00:00+02:00","ref":12,"other":[1]}',
    '{"floors":null,"height":1e2,"ref":{"a":[1.0]}}',
]
TYPED: list[Row] = [
    {"floors": 3, "height": 12.5, "price": Decimal("9.99"), "open": True, "built": datetime.date(1931, 4, 11)}
    | {"seen": datetime.datetime.fromisoformat("2024-03-01T10:00:00"), "ref": "A"},
    {"floors": 7, "height": 12.5, "price": Decimal("5.00"), "open": False, "built": None}
    | {"seen": datetime.datetime.fromisoformat("2024-03-01T08:00:00"), "ref": "12"},
    {"floors": None, "height": 100.0, "price": None, "open": None, "built": None, "seen": None, "ref": '{"a":[1.0]}'},
]


def source(site: Site, properties: list[str]) -> Path:
    """Write features whose properties have exactly this text."""
    path = site.dir / "source.geojsonl"
    point = '{"type":"Point","coordinates":[1,2]}'
    lines = (
        f'{{"type":"Feature","id":"f{i}","geometry":{point},"properties":{p}}}\n' for i, p in enumerate(properties)
    )
    path.write_text("".join(lines))
    return path


def exact(text: str) -> object:
    """Parse JSON, keeping the text of each number."""
    return json.loads(text, parse_float=lambda n: ("number", n), parse_int=lambda n: ("number", n))


@pytest.mark.parametrize("when", ["create", "alter"])
def test_typed_columns_hold_values_and_export_their_source(site: Site, when: str) -> None:
    """Columns declared before the data and promoted after it end up the same."""
    if when == "create":
        site.run("table", "create", NAME, *[f"--column={column}" for column in COLUMNS])
    site.run("ingest", NAME, source(site, PROPERTIES))
    if when == "alter":
        assert site.json("table", "alter", NAME, *[f"--add-column={column}" for column in COLUMNS])["rows_filled"] == 3

    rows = read(site, "asset_id")
    assert [{key: row[key] for key in TYPED[0]} for row in rows] == TYPED
    assert [key for row in rows for key, value in row["properties"] if value is not None] == ["other"]
    features = [
        exact(line.strip("\x1e")) for line in site.run("export", NAME, "--format", "seq").stdout.split("\n") if line
    ]
    by_id = {feature["id"]: feature["properties"] for feature in features if isinstance(feature, dict)}
    assert by_id == {f"f{i}": exact(text) for i, text in enumerate(PROPERTIES)}


def test_other_engines_read_renamed_retyped_and_dropped_columns(site: Site) -> None:
    """The features stay as they were."""
    bloom = "write.parquet.bloom-filter-enabled.column."
    site.run("table", "create", NAME, *[f"--column={column}" for column in COLUMNS], f"--property={bloom}ref=true")
    site.run("ingest", NAME, source(site, PROPERTIES))
    before, names = export(site), site.table(NAME).schema().column_names
    retypes = ["--retype-column=floors:long", "--retype-column=price:decimal(12,2)", "--retype-column=height:string"]
    site.run("table", "alter", NAME, "--rename-column=ref=code", "--drop-column=open", *retypes)

    table = site.table(NAME)
    assert table.schema().column_names == [{"ref": "code"}.get(name, name) for name in names if name != "open"]
    assert [key for key in table.properties if key.startswith(bloom)] == [bloom + "asset_id", bloom + "code"]
    wanted = [
        (3, Decimal("9.99"), "12.5", "A", "true"),
        (7, Decimal("5.00"), "12.50", "12", "false"),
        (None, None, "1e2", '{"a":[1.0]}', None),
    ]
    rows = read(site, "asset_id")
    assert [
        (r["floors"], r["price"], r["height"], r["code"], dict(r["properties"]).get("open")) for r in rows
    ] == wanted
    query = f"SELECT floors, price, height, code, properties['open'] FROM iceberg_scan('{site.metadata_file(NAME)}')"
    assert connect_duckdb().execute(query + " ORDER BY asset_id").fetchall() == wanted
    assert export(site) == before
    assert [f["properties"] for f in export(site, "--where=code = 'A'", "--columns=code")] == [{"ref": "A"}]


def test_partitioning_by_a_promoted_column(site: Site) -> None:
    """Rows move to their new partitions, and a value that does not fit is not lost."""
    properties: list[Row] = [{"zone": i % 3} for i in range(90)] + [{"zone": "unknown"}]
    site.run("ingest", NAME, write_geojson(site, shapes(91), properties))
    change = ("table", "alter", NAME, "--add-column", "zone:int", "--partition-by", "zone")
    assert 'zone:int cannot hold 1 value, such as ["unknown"]: zone:string' in site.run(*change, code=1).stderr
    result = site.json(*change, "--keep-misfits")
    assert (result["rows_filled"], result["unfilled"]) == (90, 1)
    site.run("compact", NAME)

    scan = site.table(NAME).scan("zone = 1")
    assert (len(scan.to_arrow()), len(list(scan.plan_files()))) == (30, 1)
    assert [feature["properties"] for feature in export(site)] == properties
    assert site.json("audit", NAME)["findings"] == 0


@pytest.mark.parametrize(("kind", "srid"), [("geometry", 4326), ("geometry", 27700), ("geography", 4326)])
def test_native_files_have_their_type_statistics_and_bounds(site: Site, kind: str, srid: int) -> None:
    """PyArrow shows the logical type and geospatial statistics, and the manifest has the spec's bounds."""
    site.run("table", "create", NAME, "--geometry", kind, "--srid", srid, "--box", "none", "--partition-by", "none")
    points = [shapely.Point(x / 10, x / 20, x) for x in range(-300, 300)]
    site.run("ingest", NAME, write_geojson(site, points[:300], prefix="a"), "--srid", srid)
    site.run("ingest", NAME, write_geojson(site, points[300:], prefix="b"), "--srid", srid)
    site.run("compact", NAME, "--force")
    assert site.json("audit", NAME)["findings"] == 0
    site.run("expire", NAME, "--older-than", "0s")

    (path,) = site.warehouse.rglob("*.parquet")
    parquet = pq.ParquetFile(path)
    logical = json.loads(parquet.schema.column(1).logical_type.to_json())
    assert logical["Type"] == kind.title()
    assert logical.get("crs", "OGC:CRS84") == ("OGC:CRS84" if srid == 4326 else f"EPSG:{srid}")
    for group in range(parquet.num_row_groups):
        stats = parquet.metadata.row_group(group).column(1).geo_statistics
        stored = shapely.from_wkb(parquet.read_row_group(group)["geom"].to_pylist())
        assert [stats.xmin, stats.ymin, stats.xmax, stats.ymax] == shapely.total_bounds(stored).tolist()
        assert (stats.zmin, stats.geospatial_types) == (min(point.z for point in stored), [1001])

    # PyIceberg cannot load a table whose type names a CRS, but it can read a manifest.
    metadata = json.loads(max(site.warehouse.rglob("*.metadata.json")).read_text())
    io = PyArrowFileIO()
    manifests = read_manifest_list(io.new_input(metadata["snapshots"][-1]["manifest-list"]))
    (entry,) = (entry for manifest in manifests for entry in manifest.fetch_manifest_entry(io))
    assert struct.unpack("<3d", entry.data_file.lower_bounds[2]) == points[0].coords[0]
    assert struct.unpack("<3d", entry.data_file.upper_bounds[2]) == points[-1].coords[0]
    assert [feature["id"] for feature in export(site, "--bbox", "0,0,0.1,1")] == ["b00000", "b00001"]


def test_duckdb_reads_a_migrated_table(site: Site) -> None:
    """Both columns are filled until the old one is dropped, and the boxes and history stay."""
    first, second = shapes(50), shapes(50, seed=2)
    site.run("ingest", NAME, write_geojson(site, first, prefix="a"))
    snapshot = site.table(NAME).snapshots()[0].snapshot_id
    assert "PyIceberg 0.12 cannot read geom" in site.run("table", "migrate", NAME, "--dry-run").stdout
    assert site.json("table", "migrate", NAME)["rows_filled"] == 50
    site.run("ingest", NAME, write_geojson(site, second, prefix="b"))
    before = export(site)
    result = site.json("table", "migrate", NAME, "--drop-wkb")
    assert (result["changes"], result["files_rewritten"]) == (["drop column geom_wkb"], 0)
    assert export(site) == before

    duck, location = connect_duckdb(), site.table(NAME).metadata_location
    rows = duck.execute(
        "SELECT ST_AsWKB(geom), bbox_min_x FROM iceberg_scan(?) ORDER BY asset_id", [location]
    ).fetchall()
    assert [(shapely.from_wkb(wkb), x) for wkb, x in rows] == [(g, g.bounds[0]) for g in first + second]
    old = site.table(NAME).scan(snapshot_id=snapshot).to_arrow().sort_by("asset_id")
    assert shapely.from_wkb(old["geom_wkb"].to_pylist()).tolist() == first
    assert site.json("audit", NAME)["findings"] == 0
