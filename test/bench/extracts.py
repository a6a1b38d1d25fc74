"""Inspect, filters, look-ups and each native output format against DuckDB, on Tokyo's buildings."""

import os
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import peers
from race import Side, program, race
from workbench import Workbench, Workload

# DuckDB takes minutes for all 500,000.
SIZES = [int(size) for size in os.environ.get("BENCH_EXTRACTS", "5000,200000").split(",")]
FORMATS = {"GeoJSON": "geojson", "sequence": "geojsonl", "GeoParquet": "parquet", "GeoPackage": "gpkg", "CSV": "csv"}
NAME, HEIGHT = "建物ID", "measuredHeight"


def digest(path: Path, _: object) -> tuple[object, int]:
    """Sum the hashes of an output's ids, geometries and two properties, and count all its properties."""
    db = peers.connect()
    if path.suffix.startswith(".geojson"):
        rows = peers.features(str(path), "collection" if path.suffix == ".geojson" else "seq")
        values = f"ST_GeomFromGeoJSON(geometry), properties['{NAME}'], properties['{HEIGHT}']"
        properties = "cardinality(properties)"
    else:
        rows, shape = {
            ".parquet": (f"(SELECT * EXCLUDE bbox FROM '{path}')", "geometry"),
            ".gpkg": (f"(SELECT COLUMNS(lambda c: c <> 'fid') FROM ST_Read('{path}'))", "geom"),
            ".csv": (f"read_csv('{path}', all_varchar = true)", "WKT::GEOMETRY"),
        }[path.suffix]
        values = f'{shape}, "{NAME}", "{HEIGHT}"'
        properties = " + ".join(f'("{name}" IS NOT NULL)::INT' for name in db.sql(f"FROM {rows}").columns)
    query = f"""SELECT count(*), sum(hash(id::BIGINT, ST_AsWKB(shape), name, height::DOUBLE)), sum(filled)
        FROM (SELECT id, {values}, {properties} FROM {rows}) t(id, shape, name, height, filled)"""
    found = db.execute(query).fetchone()
    assert found[0] > 0, f"{path} is empty"
    return found, path.stat().st_size


def race_export(b: Workbench, label: str, suffix: str, *flags: str, where: str = "true") -> None:
    path = b.out / f"extract.{suffix}"
    ours = Side("geoberg", lambda: b.geoberg("export", "gis.assets", "-o", path, *flags), partial(digest, path))
    duckdb = Side("DuckDB", program("extracts_peer.py", "export", b.files(), path, where), ours.outcome, 2)
    race(label, partial(path.unlink, missing_ok=True), b.runs, ours, duckdb)


def fills(result: dict[str, Any]) -> tuple[object, int]:
    return (result["features"], {each["name"]: each["filled"] for each in result["properties"]}), 0


def race_extracts(b: Workbench) -> None:
    whole, source = b.source(Workload(real="tokyo-buildings")), b.folder / "buildings.geojsonl"
    for size in SIZES:
        with whole.open("rb") as lines, source.open("wb") as file:
            file.writelines(islice(lines, size))
        b.clear()
        b.geoberg("ingest", "gis.assets", source)
        ours = Side("geoberg", lambda: b.geoberg("inspect", source), fills)
        duckdb = Side("DuckDB", program("extracts_peer.py", "inspect", source), fills, 2)
        race(f"Inspect, {size:,}", lambda: None, b.runs, ours, duckdb)
        tall = f"properties['{HEIGHT}']::DOUBLE > 15"
        race_export(b, f"Filtered export, {size:,}", "geojsonl", f"--where={HEIGHT} > 15", where=tall)
        race_export(b, f"Look-up by id, {size:,}", "geojsonl", f"--id={size // 2}", where=f"asset_id = '{size // 2}'")
        for name, suffix in FORMATS.items():
            race_export(b, f"Export as {name}, {size:,}", suffix)
