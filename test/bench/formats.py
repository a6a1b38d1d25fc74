"""Each input format against the program that users would convert it with. The files are made once, under build/."""

import os
import shutil
import subprocess
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import peers
import real_sets
from harness import ROOT
from race import Side, program, race, run
from workbench import Workbench

TOKYO = real_sets.FOLDER / "tokyo-buildings.geojsonl.zst"
UTM = 32654
# The properties that most buildings have, under names that fit a .dbf.
COLUMNS = {
    "building": ("建物ID", "VARCHAR"),
    "town": ("大字・町コード", "INTEGER"),
    "block": ("町・丁目コード", "INTEGER"),
    "code": ("13_区市町村コード_大字・町コード_町・丁目コード", "VARCHAR"),
    "height": ("measuredHeight", "DOUBLE"),
    "roof_area": ("buildingRoofEdgeArea", "DOUBLE"),
    "plan": ("地区計画", "VARCHAR"),
}
THROUGH_GDAL = {
    "Shapefile": ("tokyo.shp", "-lco", "ENCODING=UTF-8"),
    "FlatGeobuf": ("tokyo.fgb",),
    "File Geodatabase": ("tokyo.gdb", "-f", "OpenFileGDB"),
    "KML": ("tokyo.kml", "-f", "KML"),
    "GML": ("tokyo.gml", "-f", "GML"),
}
# GDAL holds a KML document whole, and not many more features fit in the default --memory.
MOST_IN_KML = 75_000


def sources(features: int) -> Path:
    """Return a folder with so many buildings in each format. Tokyo has 500,000, which repeat a degree further east."""
    folder = ROOT / "build" / "formats" / str(features)
    if (folder / "done").exists():
        return folder
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    columns = ", ".join(f"properties['{key}']::{kind} AS {name}" for name, (key, kind) in COLUMNS.items())
    in_utm = f"ST_Transform(geometry, 'EPSG:4326', 'EPSG:{UTM}', always_xy := true)"
    peers.connect().execute(f"""SET preserve_insertion_order = true;
        CREATE TABLE tokyo AS SELECT {columns}, ST_GeomFromGeoJSON(geometry) AS geometry
            FROM {peers.features(str(TOKYO), "seq")} WHERE geometry->>'type' = 'Polygon' LIMIT {features};
        CREATE TABLE t AS SELECT (row_number() OVER ())::INTEGER AS id, * FROM (
            SELECT tokyo.* REPLACE (ST_Translate(geometry, east, 0) AS geometry)
            FROM tokyo, range(1 + {features // 490_000}) copies(east) ORDER BY east, tokyo.rowid LIMIT {features});
        CREATE TABLE utm AS SELECT * REPLACE ({in_utm} AS geometry) FROM t;
        COPY t TO '{folder}/tokyo.parquet' (COMPRESSION zstd);
        COPY (SELECT * REPLACE (ST_SetCRS(geometry, 'EPSG:{UTM}') AS geometry) FROM utm)
            TO '{folder}/utm.parquet' (COMPRESSION zstd);
        COPY (SELECT * REPLACE (ST_AsText(geometry) AS geometry) FROM t) TO '{folder}/tokyo.csv';
        COPY (SELECT 'Feature' AS type, id, '[EPSG:{UTM}]' AS coordRefSys, NULL AS geometry,
            ST_AsGeoJSON(utm.geometry) AS place, struct_pack({", ".join(COLUMNS)}) AS properties FROM utm)
            TO '{folder}/tokyo.jsonfg' (FORMAT json);
        COPY t TO '{folder}/tokyo.gpkg' (FORMAT gdal, DRIVER 'GPKG', SRS 'EPSG:4326', GEOMETRY_TYPE 'POLYGON')""")
    for name, *options in THROUGH_GDAL.values():
        limit = ["-limit", str(MOST_IN_KML)] * name.endswith(".kml")
        subprocess.run(["ogr2ogr", *options, *limit, name, "tokyo.gpkg"], cwd=folder, check=True)
    (folder / "done").touch()
    return folder


def summary(rows: str, west: str) -> object:
    """Count some rows and their distinct buildings, and sum their western edges."""
    return (
        peers.connect()
        .execute(f"SELECT count(*), count(DISTINCT building), round(fsum({west}), 2) FROM {rows}")
        .fetchone()
    )


def resident(process: Path) -> int:
    """Return the bytes that geoberg and GDAL hold in a tree of processes."""
    total = 0
    with suppress(OSError):  # It has ended.
        if (process / "comm").read_text().startswith(("geoberg", "ogr")):
            total = int((process / "statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")
        for children in process.glob("task/*/children"):
            total += sum(resident(Path("/proc", child)) for child in children.read_text().split())
    return total


def with_gdal(work: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    """Run geoberg, and count GDAL's memory too. The kernel reports only the larger of the two."""
    with ThreadPoolExecutor() as pool:
        running, peak = pool.submit(work), 0
        while wait([running], 0.05).not_done:
            peak = max(peak, resident(Path("/proc/self")))
    return running.result() | {"rss": max(peak, running.result()["rss"])}


def race_formats(b: Workbench, features: int) -> None:
    folder, converted = sources(features), b.out / "peer.gpkg"

    def in_table(_: object) -> tuple[object, int]:
        rows = f"(SELECT *, properties['building'] AS building FROM read_parquet({b.files()}))"
        return summary(rows, "bbox_min_x"), sum(Path(file).stat().st_size for file in b.files())

    def in_parquet(_: object) -> tuple[object, int]:
        return summary(f"'{b.parquet}'", "bbox_min_x"), Path(b.parquet).stat().st_size

    def in_geopackage(_: object) -> tuple[object, int]:
        return summary(f"ST_Read('{converted}')", "ST_XMin(geom)"), converted.stat().st_size

    def ours(name: str) -> Side:
        return Side("geoberg", lambda: b.geoberg("ingest", "gis.assets", folder / name), in_table)

    def duckdb(name: str, *srid: int) -> Side:
        return Side("DuckDB", program("peers.py", "duckdb_convert", folder / name, b.parquet, *srid), in_parquet, 2)

    def ogr2ogr(name: str) -> Side:
        return Side("ogr2ogr to GeoPackage", lambda: run("ogr2ogr", converted, folder / name), in_geopackage, 1)

    native = {"GeoParquet": "tokyo.parquet", "GeoPackage": "tokyo.gpkg", "CSV": "tokyo.csv", "JSON-FG": "tokyo.jsonfg"}
    for label, name in native.items():
        race(f"{label}, {features:,}", b.clear, b.runs, ours(name), duckdb(name))
    b.clear()
    b.geoberg("table", "create", "gis.assets", "--srid", 4326)
    race(f"GeoParquet from UTM, {features:,}", b.keep(), b.runs, ours("utm.parquet"), duckdb("utm.parquet", UTM))
    for label, (name, *_) in THROUGH_GDAL.items():
        count = min(features, MOST_IN_KML) if label == "KML" else features
        race(
            f"{label}, {count:,}",
            b.clear,
            b.runs,
            replace(ours(name), work=partial(with_gdal, ours(name).work)),
            ogr2ogr(name),
        )


def report(b: Workbench, features: int = 1_000_000) -> None:
    for size in sorted({1000, features}):
        race_formats(b, size)
