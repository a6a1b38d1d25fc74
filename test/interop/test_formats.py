"""GeoParquet, GeoPackage, CSV and JSON-FG load as GDAL and Arrow read them, whoever wrote them."""

import datetime
import json
import uuid
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from typing import Any

import geopandas
import pyarrow as pa
import pyarrow.parquet as pq
import pyogrio
import pytest
import shapely
from harness import Site, connect_duckdb, real_data

Row = tuple[str, dict[str, Any]]


def spelled(geometry: Any) -> str:
    return str(shapely.to_wkb(geometry, hex=True, flavor="iso"))


def loaded(site: Site, table: str) -> list[Row]:
    """Return the geometries and properties that export gives."""
    features = json.loads(site.run("export", table).stdout)["features"]
    return [(spelled(shapely.geometry.shape(f["geometry"])), f["properties"]) for f in features]


def load(site: Site, source: Path, *flags: str) -> list[Row]:
    table = f"t.{uuid.uuid4().hex}"
    site.run("ingest", table, source, *flags)
    return loaded(site, table)


def same(got: list[Row], want: list[Row]) -> None:
    """Compare in any order, as JSON, so that 1, 1.0 and "1" all differ."""
    assert sorted(json.dumps(row, sort_keys=True) for row in got) == sorted(
        json.dumps(row, sort_keys=True) for row in want
    )


def by_gdal(source: Path, **options: str) -> list[Row]:
    meta, table = pyogrio.read_arrow(source, **options)
    column = meta["geometry_name"] or "wkb_geometry"
    return [(spelled(shapely.from_wkb(row.pop(column))), row) for row in table.to_pylist()]


def plain(value: Any, kind: pa.DataType) -> Any:
    """Return what Arrow has read as JSON has it."""
    if value is None:
        return None
    if pa.types.is_map(kind):
        return {key: plain(item, kind.item_type) for key, item in value}
    if pa.types.is_struct(kind):
        return {field.name: plain(value[field.name], field.type) for field in kind}
    if pa.types.is_list(kind):
        return [plain(item, kind.value_type) for item in value]
    return value


def by_arrow(source: Path) -> list[Row]:
    table = pq.read_table(source)
    rows = [plain(row, pa.struct(table.schema)) for row in table.to_pylist()]
    return [(spelled(shapely.from_wkb(row.pop("geometry"))), row) for row in rows]


@pytest.mark.parametrize("name", ["world.gpkg", "NY8_utm18.gpkg"])
def test_real_geopackages(site: Site, name: str) -> None:
    source = real_data() / "formats" / name
    site.run("ingest", "t.real", source)
    same(loaded(site, "t.real"), by_gdal(source))
    srids = site.table("t.real").scan(selected_fields=("srid",)).to_arrow()["srid"].unique().to_pylist()
    assert [f"EPSG:{srid}" for srid in srids] == [pyogrio.read_info(source)["crs"]]


@pytest.mark.parametrize("name", ["geoparquet2-example.parquet", "overture_buildings.parquet"])
def test_real_geoparquet(site: Site, name: str) -> None:
    source = real_data() / "formats" / name
    want = by_arrow(source)
    for _, properties in want:
        properties.pop("bbox", None)
    same(load(site, source), want)


@pytest.mark.parametrize("name", ["cycle_hire_xy.csv", "world_wkt.csv"])
def test_real_csv(site: Site, name: str) -> None:
    source = real_data() / "formats" / name
    options = {"AUTODETECT_TYPE": "YES", "KEEP_GEOM_COLUMNS": "NO", "EMPTY_STRING_AS_NULL": "YES"}
    want = by_gdal(source, X_POSSIBLE_NAMES="X", Y_POSSIBLE_NAMES="Y", **options)
    # A number keeps the digits that the text has, so 1 is not 1.0 here.
    assert sorted(load(site, source), key=lambda row: (row[0], row[1].get("id"))) == sorted(
        want, key=lambda row: (row[0], row[1].get("id"))
    )


Writer = Callable[[geopandas.GeoDataFrame, Path], None]


def with_duckdb(select: str, options: str) -> Writer:
    def write(frame: geopandas.GeoDataFrame, path: Path) -> None:
        connection = connect_duckdb()
        connection.register("frame", pa.Table.from_pandas(frame.to_wkb(), preserve_index=False))
        query = f"SELECT * REPLACE ({select.format('ST_GeomFromWKB(geometry)')} AS geometry) FROM frame"
        connection.execute(f"COPY ({query}) TO '{path}' ({options})")

    return write


WRITERS: dict[str, Writer] = {
    "gdal.gpkg": lambda frame, path: frame.to_file(path, promote_to_multi=False),
    "gdal.csv": lambda frame, path: frame.to_file(path, GEOMETRY="AS_WKT", SEPARATOR="SEMICOLON"),
    "pandas.tsv": lambda frame, path: frame.to_wkb(hex=True).to_csv(path, sep="\t", index=False),
    "pandas-1.0.parquet": lambda frame, path: frame.to_parquet(path, schema_version="1.0.0", compression="brotli"),
    "pandas-1.1.parquet": lambda frame, path: frame.to_parquet(path, write_covering_bbox=True, row_group_size=2),
    "duckdb-1.parquet": with_duckdb("{}", "FORMAT parquet"),
    "duckdb-2.parquet": with_duckdb("{}", "FORMAT parquet, GEOPARQUET_VERSION 'V2', PARQUET_VERSION 'V2'"),
    "duckdb-native.parquet": with_duckdb("{}", "FORMAT parquet, GEOPARQUET_VERSION 'NONE'"),
    "duckdb.csv": with_duckdb("ST_AsText({})", "FORMAT csv"),
    "duckdb.gpkg": with_duckdb("{}", "FORMAT gdal, DRIVER 'GPKG', SRS 'EPSG:4326'"),
}

SHAPES = {
    "Point": ["POINT (1.5 2)", "POINT (-0.1 51.123456789)"],
    "LineString": ["LINESTRING Z (0 0 1, 1 1 2)", "LINESTRING Z (2 2 0, 3 3 0, 4 2 0)"],
    "Polygon": ["POLYGON ((0 0, 9 0, 9 9, 0 0), (5 1, 8 1, 8 4, 5 1))", "POLYGON EMPTY"],
    "MultiPoint": ["MULTIPOINT (1 2, 3 4)", "MULTIPOINT (5 6)"],
    "MultiLineString": ["MULTILINESTRING ((0 0, 1 1), (2 2, 3 3))", "MULTILINESTRING ((7 7, 8 8))"],
    "MultiPolygon": ["MULTIPOLYGON (((0 0, 9 0, 9 9, 0 0), (5 1, 8 1, 8 4, 5 1)), ((20 0, 29 0, 29 9, 20 0)))"],
}


def test_the_same_data_from_every_writer(site: Site) -> None:
    shapes = [*(texts[0] for texts in SHAPES.values()), "GEOMETRYCOLLECTION (POINT (1 2), LINESTRING (0 0, 1 1))"]
    properties = [
        {"name": 'Zürich; "alt",\nneu' if i else None, "zip": f"0{i}1", "big": 2**53 + i, "share": i / 4}
        for i in range(len(shapes))
    ]
    frame = geopandas.GeoDataFrame(properties, geometry=shapely.from_wkt(shapes), crs=4326)
    (site.dir / "in").mkdir()
    for name, write in WRITERS.items():
        write(frame.assign(writer=name), site.dir / "in" / name)
    want: list[Row] = [
        (spelled(shape), row | {"writer": name})
        for name in WRITERS
        for shape, row in zip(frame.geometry, properties, strict=True)
    ]
    for _, row in want:
        if row["writer"] == "gdal.csv" and row["share"].is_integer():
            row["share"] = int(row["share"])
    same(load(site, site.dir / "in"), want)


def test_geoarrow_encodings(site: Site) -> None:
    (site.dir / "in").mkdir()
    want: list[Row] = []
    for kind, texts in SHAPES.items():
        frame = geopandas.GeoDataFrame({"kind": kind}, index=range(len(texts)), geometry=shapely.from_wkt(texts))
        frame.to_parquet(site.dir / "in" / f"{kind}.parquet", geometry_encoding="geoarrow", index=False)
        interleaved = pa.table(frame.to_arrow(geometry_encoding="geoarrow", interleaved=True, index=False))
        geo = {"primary_column": "geometry", "columns": {"geometry": {"encoding": f"geoarrow.{kind.lower()}"}}}
        pq.write_table(interleaved.replace_schema_metadata({"geo": json.dumps(geo)}), site.dir / "in" / f"{kind}.pq")
        want += 2 * [(spelled(shape), {"kind": kind}) for shape in frame.geometry]
    same(load(site, site.dir / "in"), want)


def test_parquet_types_and_partition_folders(site: Site) -> None:
    at = datetime.datetime(2024, 3, 31, 1, 2, 3, 450000, tzinfo=datetime.UTC)
    pairs = pa.map_(pa.int8(), pa.list_(pa.struct({"a": pa.date32(), "b": pa.list_(pa.float32())})))
    columns = {
        "id": (pa.array(["a"]), '"a"'),
        "flag": (pa.array([True]), "true"),
        "unsigned": (pa.array([2**64 - 1], pa.uint64()), str(2**64 - 1)),
        "small": (pa.array([-8], pa.int8()), "-8"),
        "half": (pa.array([1.5], pa.float16()), "1.5"),
        "single": (pa.array([0.1], pa.float32()), "0.1"),
        "whole": (pa.array([3.0]), "3.0"),
        "price": (pa.array([Decimal("-0.050")], pa.decimal128(6, 3)), "-0.050"),
        "wide": (pa.array([Decimal("-" + "9" * 45 + ".01")], pa.decimal256(50, 2)), "-" + "9" * 45 + ".01"),
        "day": (pa.array([datetime.date(1899, 12, 30)]), '"1899-12-30"'),
        "clock": (pa.array([at.time()], pa.time32("ms")), '"01:02:03.45"'),
        "instant": (pa.array([at], pa.timestamp("ns", "Europe/Zurich")), '"2024-03-31T01:02:03.45Z"'),
        "local": (pa.array([at.replace(tzinfo=None)], pa.timestamp("ms")), '"2024-03-31T01:02:03.45"'),
        "bytes": (pa.array([b"\x00\xff"]), '"00FF"'),
        "uuid": (pa.array([uuid.UUID(int=255).bytes], pa.uuid()), f'"{uuid.UUID(int=255)}"'),
        "json": (pa.array(['{"a": [1, 2.0]}'], pa.json_()), '{"a":[1,2.0]}'),
        "nothing": (pa.array([None]), "null"),
        "nested": (
            pa.array([[(1, [{"a": at.date(), "b": [0.5, None]}, None, {"b": []}]), (2, None), (3, [])]], pairs),
            '{"1":[{"a":"2024-03-31","b":[0.5,null]},null,{"a":null,"b":[]}],"2":null,"3":[]}',
        ),
    }
    table = pa.table({name: array for name, (array, _) in columns.items()} | {"geom": [shapely.Point(1, 2).wkb]})
    folder = site.dir / "in" / "town=St%20Gallen" / "year=2024"
    folder.mkdir(parents=True)
    pq.write_table(table, folder / "part-0.parquet")
    pq.write_table(table.drop_columns("geom"), site.dir / "in" / "lookup.parquet")
    (site.dir / "in" / "codes.csv").write_text("code,meaning\n1,house\n")
    result = site.json("ingest", "t.types", site.dir / "in")
    assert (result["loaded"], result["skipped"]) == (1, 2)

    (feature,) = json.loads(site.run("export", "t.types").stdout, parse_float=Decimal)["features"]
    want = {name: json.loads(text, parse_float=Decimal) for name, (_, text) in columns.items()}
    assert repr(feature["properties"]) == repr(want | {"town": "St Gallen", "year": 2024})
    assert feature["id"] == "a"


def test_layers_of_a_geopackage_land_once_each(site: Site) -> None:
    source = site.dir / "two.gpkg"
    values = {"open": True, "seen": datetime.datetime(2024, 3, 31, 1, 2, 3, tzinfo=datetime.UTC)}
    for x, layer in enumerate(["wells", "Höfe"]):
        frame = geopandas.GeoDataFrame([values], geometry=[shapely.Point(2600000 + x, 1200000)], crs=2056)
        frame.to_file(source, layer=layer)
    assert '2 layers: "wells", "Höfe". Pick one with --layer' in site.run("ingest", "t.two", source, code=1).stderr
    results = [site.json("ingest", "t.two", source, "--layer", layer) for layer in ("wells", "Höfe", "WELLS")]
    assert [(result["rows"], result["duplicates"]) for result in results] == [(1, 0), (1, 0), (0, 1)]
    stored = site.table("t.two").scan().to_arrow()
    assert (len(stored["asset_id"].unique()), stored["srid"].to_pylist()) == (2, [2056, 2056])
    assert [row for _, row in loaded(site, "t.two")] == 2 * [{"open": True, "seen": "2024-03-31T01:02:03Z"}]


@pytest.mark.parametrize(
    ("srid", "x", "y"), [(2056, 2600000.5, 1200000), (4258, 8.5, 47.25), (31467, 3500000, 5400000)]
)
def test_json_fg_as_gdal_writes_it(site: Site, srid: int, x: float, y: float) -> None:
    source = site.dir / "places.json"
    geopandas.GeoDataFrame({"n": [1]}, geometry=[shapely.Point(x, y)], crs=srid).to_file(source, driver="JSONFG")
    site.run("ingest", "t.places", source)
    (row,) = site.table("t.places").scan().to_arrow().to_pylist()
    assert (row["srid"], row["bbox_min_x"], row["bbox_min_y"], row["properties"]) == (srid, x, y, [("n", "1")])
