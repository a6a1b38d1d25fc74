"""geoberg serves each layout of boxes and geometries that another tool wrote, and writes files that others open."""

import importlib
import json
import math
import struct
import sys
import types
from collections.abc import Callable
from typing import Any

import epsg_catalog
import geopandas
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pyproj
import pytest
import sedona
import shapely
import zstandard
from harness import ROOT, Site, connect_duckdb
from spatial_tables import (
    FLAT,
    NAME,
    Row,
    append,
    configure,
    create,
    data_files,
    export,
    findings,
    read,
    shapes,
    write_geojson,
)


def sedona_serde() -> Any:
    """Import Sedona's serialiser without its parent package, which needs PySpark."""
    package = sys.modules["sedona_utils"] = types.ModuleType("sedona_utils")
    package.__path__ = [f"{sedona.__path__[0]}/spark/utils"]
    return importlib.import_module("sedona_utils.geometry_serde")


def outward(bounds: tuple[float, ...]) -> list[float]:
    """Return the tightest single-precision box around a box."""
    box = []
    for exact, way in zip(bounds, (-math.inf, -math.inf, math.inf, math.inf), strict=True):
        near = np.float32(exact)
        box.append(float(near if (float(near) - exact) * math.copysign(1, way) >= 0 else np.nextafter(near, way)))
    return box


def struct_of(names: str, kind: Any) -> Any:
    """Return a struct type whose fields are required, as Sedona's are."""
    return pa.struct([pa.field(name, kind, nullable=False) for name in names.split()])


def box3d(geometry: Any) -> Row:
    """Return Sedona's box3d of a geometry."""
    positions = shapely.get_coordinates(geometry, include_z=True)
    sides = [*positions.min(axis=0).tolist(), *positions.max(axis=0).tolist()]
    return {"extent": dict(zip(["xmin", "ymin", "zmin", "xmax", "ymax", "zmax"], sides, strict=True))}


def named(names: str, sides: Any) -> Row:
    """Pair names with a box's sides."""
    return dict(zip(names.split(), sides, strict=True))


# The columns, a geometry's values for them, and the config that they need.
BOXES: dict[str, tuple[list[tuple[str, Any]], Callable[[Any], Row], dict[str, str]]] = {
    "flat floats": (
        [(name, pa.float32()) for name in ("xmin", "ymin", "xmax", "ymax")],
        lambda g: named("xmin ymin xmax ymax", outward(g.bounds)),
        {},
    ),
    "any names": (
        [(name, pa.float64()) for name in "lbrt"],
        lambda g: named("l b r t", g.bounds),
        {"min_x": "l", "min_y": "b", "max_x": "r", "max_y": "t"},
    ),
    "box2d": (
        [("box2d", struct_of("xmin ymin xmax ymax", pa.float64()))],
        lambda g: {"box2d": named("xmin ymin xmax ymax", g.bounds)},
        {},
    ),
    "overture": (
        [("bbox", struct_of("xmin xmax ymin ymax", pa.float32()))],
        lambda g: {"bbox": named("xmin ymin xmax ymax", outward(g.bounds))},
        {},
    ),
    "box3d": ([("extent", struct_of("xmin ymin zmin xmax ymax zmax", pa.float64()))], box3d, {}),
}

ENCODINGS: dict[str, Callable[[Any], bytes]] = {
    "wkb": lambda g: shapely.to_wkb(g, flavor="iso"),
    "big-endian wkb": lambda g: shapely.to_wkb(g, flavor="iso", byte_order=0),
    "ewkb": lambda g: shapely.to_wkb(shapely.set_srid(g, 4326), include_srid=True),
    "big-endian ewkb": lambda g: shapely.to_wkb(shapely.set_srid(g, 4326), include_srid=True, byte_order=0),
    "sedona": lambda g: bytes(sedona_serde().serialize(shapely.set_srid(g, 4326))),
    "sedona-geography": lambda g: struct.pack(">i", 4326) + shapely.to_wkb(g, flavor="iso"),
}

EVERY_KIND = shapely.from_wkt(
    [
        "POINT (1 2)",
        "POINT Z (1 2 3)",
        "LINESTRING (3 -1, -2 5, 0 0)",
        "POLYGON ((0 0, 9 0, 9 8, 0 0), (5 1, 6 1, 6 2, 5 1))",
        "MULTIPOINT Z (1 2 3, -3 4 5)",
        "MULTILINESTRING ((0 0, 1 1), (5 5, 7 -6, 1 1))",
        "MULTIPOLYGON (((0 0, 1 0, 1 1, 0 0)), ((5 5, 9 5, 9 9, 5 5), (8 6, 8.5 6, 8.5 7, 8 6)))",
        "GEOMETRYCOLLECTION (MULTILINESTRING ((0 0, 1 1), (2 2, 3 3)), POINT (7 7), POLYGON ((0 0, 1 0, 1 -1, 0 0)))",
        "GEOMETRYCOLLECTION (GEOMETRYCOLLECTION (POINT (4 4)), MULTILINESTRING ((0 0, 1 1), (2 2, 3 3)))",
        "POINT EMPTY",
        "POLYGON EMPTY",
        "MULTIPOLYGON EMPTY",
    ]
).tolist()


def shapes_of(features: list[Row]) -> list[Any]:
    """Return the geometries of features."""
    return [shapely.from_geojson(json.dumps(feature["geometry"])) for feature in features]


@pytest.mark.parametrize("layout", BOXES)
def test_boxes(site: Site, layout: str) -> None:
    """A table with each kind of box is repaired, compacted, extended and exported, and its raster survives."""
    fields, box_of, columns = BOXES[layout]
    configure(site, columns)
    table = create(site, [("id", pa.string()), ("geometry", pa.binary()), ("raster", pa.binary()), *fields])
    geometries = shapes(200, z=layout == "box3d")
    rows = [
        {"id": f"a{i:03}", "geometry": ENCODINGS["wkb"](g), "raster": bytes([i]) * i} | box_of(g)
        for i, g in enumerate(geometries)
    ]
    # For box3d only the heights are wrong.
    wrong = shapely.force_3d(shapely.force_2d(geometries[7]), -5) if layout == "box3d" else geometries[8]
    append(table, [*rows[:7], rows[7] | box_of(wrong), *rows[8:100]])
    append(table, rows[100:])

    assert [(f["kind"], f["asset_id"]) for f in findings(site.json("audit", NAME, code=4))] == [
        ("box_misses_geometry", "a007")
    ]
    assert site.json("audit", NAME, "--repair")["repaired"] == 1
    assert site.json("compact", NAME, "--force")["files_rewritten"] == 2
    site.run("expire", NAME, "--older-than", "0s")
    assert read(site) == rows

    more = shapes(30, seed=2, z=layout == "box3d")
    site.run("ingest", NAME, write_geojson(site, more))
    assert read(site)[200:] == [
        {"id": f"f{i:05}", "geometry": ENCODINGS["wkb"](g), "raster": None} | box_of(g) for i, g in enumerate(more)
    ]
    window = shapely.box(0, 45, 10, 55)
    assert shapes_of(export(site, "--bbox", "0,45,10,55")) == [
        g for g in geometries + more if g.envelope.intersects(window)
    ]
    result = site.json("audit", NAME, "--full")
    assert (result["findings"], result["loose_boxes"]) == (0, 0)


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_encodings(site: Site, encoding: str) -> None:
    """Each encoding is detected, gets a box, passes through compaction, and is what ingest then writes."""
    encode = ENCODINGS[encoding]
    stored = EVERY_KIND + shapely.from_wkt(["LINESTRING M (0 0 7, 1 0 8)", "POINT ZM (1 2 3 4)"]).tolist()
    rows = [{"id": f"a{i:02}", "geom": encode(g)} for i, g in enumerate(stored)]
    append(create(site, [("id", pa.string()), ("geom", pa.binary())]), rows)

    assert encoding.removeprefix("big-endian ") + ")" in site.json("audit", NAME)["layout"]
    site.run("compact", NAME, "--force")
    assert read(site) == rows
    assert shapes_of(export(site)[:9]) == EVERY_KIND[:9]

    assert site.json("table", "alter", NAME, "--add-box", "flat")["rows_filled"] == len(stored) - 3
    for got, geometry in zip(read(site), stored, strict=True):
        expected = [None] * 4 if geometry.is_empty else list(geometry.bounds)
        assert [got[side] for side in FLAT] == expected

    site.run("ingest", NAME, write_geojson(site, EVERY_KIND))
    little_endian = ENCODINGS[encoding.removeprefix("big-endian ")]
    assert [got["geom"] for got in read(site)[len(stored) :]] == [little_endian(g) for g in EVERY_KIND]
    assert site.json("audit", NAME, "--full")["findings"] == 0

    append(site.table(NAME), [{"id": "z", "geom": encode(shapely.Point(5, 6))}])
    before = read(site)
    assert site.json("audit", NAME, "--repair")["by_kind"] == {"null_box": 1}
    assert read(site) == [*before[:-1], before[-1] | dict(zip(FLAT, (5, 6, 5, 6), strict=True))]


def test_geography_boxes(site: Site) -> None:
    """Planar boxes are findings where an arc bulges, a pole is enclosed or the antimeridian is crossed."""
    top = math.degrees(math.atan(math.sqrt(2)))
    cases = {
        "arc": ("LINESTRING (0 45, 90 45)", (0, 45, 90, 45), (0, 45, 90, top)),
        "cap": ("POLYGON ((0 80, 120 80, -120 80, 0 80))", (-120, 80, 120, 80), (-180, 80, 180, 90)),
        "date line": ("LINESTRING (170 0, -170 0)", (170, 0, -170, 0), (-180, 0, 180, 0)),
        "point": ("POINT (5 6)", (5, 6, 5, 6), (5, 6, 5, 6)),
    }
    rows = [
        {"id": key, "geog": ENCODINGS["sedona-geography"](shapely.from_wkt(wkt))} | dict(zip(FLAT, box, strict=True))
        for key, (wkt, box, _) in cases.items()
    ]
    append(create(site, [("id", pa.string()), ("geog", pa.binary()), *[(side, pa.float64()) for side in FLAT]]), rows)

    assert {f["asset_id"]: f["kind"] for f in findings(site.json("audit", NAME, "--repair"))} == {
        "arc": "box_misses_geometry",
        "cap": "box_misses_geometry",
        "date line": "inverted_box",
    }
    for got in read(site):
        assert [got[side] for side in FLAT] == pytest.approx(cases[got["id"]][2], abs=1e-9)
    assert [feature["id"] for feature in export(site, "--bbox", "40,50,50,60")] == ["arc"]
    assert [feature["id"] for feature in export(site, "--bbox", "175,-1,-175,10")] == ["date line"]


def test_an_ambiguous_layout_asks_for_its_config_key(site: Site) -> None:
    """Nothing is guessed, because a repair would overwrite the wrong columns."""
    tile = [(f"tile_{side}", pa.float64()) for side in ("xmin", "ymin", "xmax", "ymax")]
    create(site, [("geom", pa.binary()), ("shape", pa.binary()), *tile])
    assert "set columns.geometry" in site.run("audit", NAME, code=1).stderr
    configure(site, {"geometry": "shape"})
    assert "set columns.box" in site.run("audit", NAME, code=1).stderr
    configure(site, {"geometry": "shape", "box": "none"})
    assert site.json("audit", NAME)["layout"] == "shape (wkb), no box columns"


def read_with_duckdb(site: Site, column: str, order: str) -> list[Any]:
    query = f"SELECT {column} FROM iceberg_scan(?) ORDER BY {order}"
    stored = connect_duckdb().execute(query, [site.table(NAME).metadata_location]).fetchall()
    return [shapely.from_wkb(wkb) for (wkb,) in stored]


@pytest.mark.parametrize(("box", "srid"), [("flat", 4326), ("box2d", 27700), ("box3d", 3857)])
def test_data_files_are_geoparquet(site: Site, box: str, srid: int) -> None:
    """DuckDB reads the default table, and GeoPandas opens its file as spatial data once that is plain."""
    site.run("table", "create", NAME, "--box", box, "--srid", srid, "--partition-by", "none")
    first, second = shapes(60), shapes(60, seed=2, z=True)
    site.run("ingest", NAME, write_geojson(site, first, prefix="a"), "--srid", srid)
    site.run("ingest", NAME, write_geojson(site, second, prefix="b"), "--srid", srid)
    site.run("compact", NAME, "--force")
    geometries, (path,) = first + second, data_files(site)
    assert read_with_duckdb(site, "geom_wkb", "asset_id") == geometries
    guarded = pq.read_metadata(path).metadata
    assert b"geo" not in guarded

    site.run("table", "alter", NAME, "--set-property", "geoberg.geoparquet=plain")
    site.run("compact", NAME, "--force")
    (path,) = data_files(site)
    geo = json.loads(pq.read_metadata(path).metadata[b"geo"])
    assert geo == json.loads(guarded[b"geoberg.geo"])
    assert set(geo) == {"version", "primary_column", "columns"}
    column = geo["columns"][geo["primary_column"]]
    assert geo["version"] == "1.1.0"
    assert set(column["geometry_types"]) == {g.geom_type + " Z" * g.has_z for g in geometries}
    assert column["bbox"] == shapely.total_bounds(geometries).tolist()
    assert ("covering" in column) == (box != "flat")

    frame = geopandas.read_parquet(path).sort_values("asset_id")
    assert frame.geometry.tolist() == geometries
    assert frame.crs.equals(f"EPSG:{srid}", ignore_axis_order=True)
    if box != "flat":
        meeting = sum(g.envelope.intersects(shapely.box(0, 45, 10, 55)) for g in geometries)
        assert len(geopandas.read_parquet(path, bbox=(0, 45, 10, 55))) == meeting > 0
        assert not list(site.table(NAME).scan("bbox.xmin > 50").plan_files())


def test_files_that_hid_their_geoparquet_behind_a_huge_number(site: Site) -> None:
    """They keep their CRS through a rewrite, and DuckDB reads the table before and after it."""
    create(site, [("id", pa.int64()), ("geom", pa.binary())])
    point, path = shapely.Point(2_600_000, 1_200_000), site.dir / "old.parquet"
    column = {"encoding": "WKB", "geometry_types": ["Point"], "crs": {"id": {"authority": "EPSG", "code": 2056}}}
    geo = json.dumps({"version": "1.1.0", "primary_column": "geom", "columns": {"geom": column}})
    old = geo.removesuffix("}") + ',"geoberg:hidden_from_duckdb":1e999}'
    pq.write_table(pa.table({"id": [1], "geom": [point.wkb]}).replace_schema_metadata({"geo": old}), path)
    site.table(NAME).add_files([str(path)])
    assert read_with_duckdb(site, "geom", "id") == [point]

    for _ in range(2):
        site.run("compact", NAME, "--force")
        kept = json.loads(pq.read_metadata(data_files(site)[0]).metadata[b"geoberg.geo"])
        assert set(kept) == {"version", "primary_column", "columns"}
        assert kept["columns"]["geom"]["crs"] == column["crs"]
        assert read_with_duckdb(site, "geom", "id") == [point]


def test_plain_geoparquet_for_duckdb(site: Site) -> None:
    """DuckDB opens such files as spatial data, and reads their table only with that conversion off."""
    site.run(
        "table", "create", NAME, "--property", "geoberg.geoparquet=plain", "--srid", 27700, "--partition-by", "none"
    )
    site.run("ingest", NAME, write_geojson(site, shapes(3)), "--srid", 27700)
    duck, (path,) = connect_duckdb(), data_files(site)
    kinds = duck.execute("SELECT DISTINCT typeof(geom_wkb) FROM read_parquet(?)", [str(path)]).fetchall()
    assert kinds == [("GEOMETRY('EPSG:27700')",)]
    duck.execute("SET enable_geoparquet_conversion = false")
    stored = duck.execute(
        "SELECT geom_wkb FROM iceberg_scan(?) ORDER BY asset_id", [site.table(NAME).metadata_location]
    )
    assert [shapely.from_wkb(wkb) for (wkb,) in stored.fetchall()] == shapes(3)

    site.run("table", "alter", NAME, "--set-property", "geoberg.geoparquet=none")
    site.run("compact", NAME, "--force")
    assert not {b"geo", b"geoberg.geo"} & set(pq.read_metadata(data_files(site)[0]).metadata)


def test_the_embedded_crs_definitions_are_projs() -> None:
    """The catalog in the binary is what its generator writes."""
    text = zstandard.decompress((ROOT / "internal/crs/epsg.tsv.zst").read_bytes()).decode()
    lines = [line.split("\t") for line in text.removesuffix("\n").split("\n")]
    assert [(int(code), definition) for code, definition, _ in lines] == list(epsg_catalog.definitions().items())
    for code, _, area in lines[::200]:  # All of them would take a minute.
        assert area == epsg_catalog.area_of(pyproj.CRS.from_epsg(code))
