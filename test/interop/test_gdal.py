"""Sources that GDAL reads for geoberg arrive as another GDAL, pyogrio's, reads them."""

import json
import shutil
import subprocess
import zipfile
from datetime import date, datetime
from pathlib import Path
from typing import Any

import geopandas
import pyogrio
import pytest
import shapely
from harness import Site, connect_duckdb, real_data

pytestmark = pytest.mark.skipif(not shutil.which("ogr2ogr"), reason="GDAL is not installed")

DRIVERS = {"shp": "ESRI Shapefile", "fgb": "FlatGeobuf", "gdb": "OpenFileGDB", "kml": "LIBKML", "gml": "GML"}
# KML's own fields, which GDAL's versions list differently.
KML_FIELDS = {"id", "Name", "description", "timestamp", "begin", "end", "altitudeMode", "drawOrder", "icon"}


def stored(site: Site, source: Path) -> tuple[list[tuple[bytes, dict[str, str]]], set[int]]:
    """Load a source into a new table. Return the geometries, properties and SRIDs that PyIceberg reads."""
    name = "gis." + source.name.replace(".", "_").replace("-", "_")
    assert site.json("ingest", name, source)["quarantined"] == 0
    rows = site.table(name).scan().to_arrow().to_pylist()
    return [(row["geom_wkb"], dict(row["properties"] or [])) for row in rows], {row["srid"] for row in rows}


def same(text: str | None, value: Any) -> bool:
    """Tell whether a stored property is the value that pyogrio gives."""
    if text is None or value is None:
        return text is None and value is None
    if isinstance(value, date):
        return datetime.fromisoformat(text).isoformat().startswith(value.isoformat())
    return text == value if isinstance(value, str) else bool(json.loads(text) == value)


def check(site: Site, source: Path) -> None:
    """Require that a source loads with exactly the geometries, attributes and CRS that GDAL reads."""
    rows, srids = stored(site, source)
    meta, table = pyogrio.read_arrow(source)
    geometry_column = meta["geometry_name"] or "wkb_geometry"
    unmatched: dict[bytes, list[dict[str, str]]] = {}
    for wkb, properties in rows:
        unmatched.setdefault(wkb, []).append(properties)
    assert len(rows) == table.num_rows
    for expected in table.to_pylist():
        wkb = shapely.to_wkb(shapely.from_wkb(expected.pop(geometry_column)), flavor="iso", byte_order=1)
        if source.suffix in (".kml", ".kmz"):
            expected = {key: value for key, value in expected.items() if value or key not in KML_FIELDS}
            expected.pop("id", None)
        candidates = unmatched[wkb]
        matches = [p for p in candidates if all(same(p.get(key), value) for key, value in expected.items())]
        assert matches, f"{source.name}: {expected} is not among {candidates}"
        candidates.remove(matches[0])
    if rows:
        assert srids == {int(meta["crs"].removeprefix("EPSG:"))}


def ogr2ogr(*args: object) -> None:
    """Run the installed GDAL."""
    subprocess.run(["ogr2ogr", *map(str, args)], check=True, capture_output=True)


def test_published_files(site: Site) -> None:
    folder = real_data() / "formats"
    sources = [path for path in sorted(folder.iterdir()) if path.suffix in (".zip", ".fgb")]
    assert len(sources) >= 4
    for source in sources:
        check(site, source)


@pytest.mark.parametrize("extension", [*DRIVERS, "kmz"])
def test_published_data_saved_by_gdal(site: Site, extension: str) -> None:
    saved = site.dir / f"buildings.{extension}"
    # A .dbf has no place for a time of day, and GDAL 3.6 writes one to KML in a form that it cannot read.
    options = ["-fieldTypeToString", "DateTime"] if extension in ("shp", "kml", "kmz") else []
    source = real_data() / "formats" / "nz-building-outlines-small.fgb"
    ogr2ogr("-f", DRIVERS.get(extension, "LIBKML"), "-limit", 300, *options, saved, source)
    check(site, saved)


@pytest.mark.parametrize("extension", DRIVERS)
def test_published_data_saved_by_geopandas(site: Site, extension: str) -> None:
    frame = geopandas.read_file(real_data() / "formats" / "pmgsy-roads-kerala.zip")
    saved = site.dir / f"roads.{extension}"
    frame.to_file(saved, driver=DRIVERS[extension])
    check(site, saved)


@pytest.mark.parametrize("extension", DRIVERS)
def test_published_data_saved_by_duckdb(site: Site, extension: str) -> None:
    source, saved = real_data() / "formats" / "pmgsy-habitation-sikkim.zip", site.dir / f"villages.{extension}"
    driver = DRIVERS[extension].removeprefix("LIB")
    rows = f"SELECT * EXCLUDE (OGC_FID) FROM ST_Read('/vsizip/{source}') LIMIT 100"
    options = f"FORMAT gdal, DRIVER '{driver}', SRS 'EPSG:4326', GEOMETRY_TYPE 'POINT'"
    connect_duckdb().execute(f"COPY ({rows}) TO '{saved}' ({options})")
    check(site, saved)


@pytest.mark.parametrize("extension", ["shp", "fgb"])
def test_no_digit_is_lost(site: Site, extension: str) -> None:
    point = shapely.Point(2600000.1 + 0.2, 1200000.0000000002, 0.1 + 0.2)
    values = {"long": 2**63 - 1, "name": "Zürich 東京", "share": 0.1 + 0.2 if extension == "fgb" else 0.25}
    saved = site.dir / f"exact.{extension}"
    geopandas.GeoDataFrame([values], geometry=[point], crs=2056).to_file(saved)
    [(wkb, properties)], srids = stored(site, saved)
    assert shapely.from_wkb(wkb).coords[0] == point.coords[0]
    assert properties == {key: str(value) for key, value in values.items()}
    assert srids == {2056}


def test_a_zipped_geodatabase_keeps_its_types_through_export(site: Site) -> None:
    properties = {"count": 3, "share": 0.5, "whole": 2.0, "name": "007", "none": None}
    frame = geopandas.GeoDataFrame([properties], geometry=[shapely.Point(8, 47)], crs=4326).astype({"count": "int32"})
    frame.to_file(site.dir / "places.gdb", driver="OpenFileGDB")
    with zipfile.ZipFile(site.dir / "places.zip", "w") as archive:
        for path in (site.dir / "places.gdb").iterdir():
            archive.write(path, path.relative_to(site.dir))
    site.run("ingest", "gis.places", "places.zip")
    assert site.json("ingest", "gis.places", "places.gdb")["duplicates"] == 1
    [feature] = json.loads(site.run("export", "gis.places").stdout)["features"]
    assert repr(feature["properties"]) == repr({"OBJECTID": 1} | properties)
