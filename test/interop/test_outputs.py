"""Every format of export opens with the right CRS, geometries and count, and GeoParquet meets its specification."""

import json
import shutil
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any

import geopandas
import geoparquet_validator
import pyogrio
import pytest
import shapely
from harness import Site, real_data
from spatial_tables import NAME, write_geojson

GDAL_FORMATS = ["fgb", "zip"] if shutil.which("ogr2ogr") else []


def exported(site: Site, suffix: str, *flags: object) -> Any:
    """Export the table, and open the file with GeoPandas once its format's own checker has passed it."""
    path = site.dir / f"out-{len(list(site.dir.iterdir()))}.{suffix}"
    rows = site.json("export", NAME, "-o", path, *flags)["rows"]
    if suffix == "parquet":
        check_geoparquet(path)
        frame = geopandas.read_parquet(path)
        everywhere = geopandas.read_parquet(path, bbox=(-1e9, -1e9, 1e9, 1e9))  # It needs the covering.
        assert len(everywhere) == sum(~frame.is_empty)
    else:
        assert pyogrio.read_info(path, force_feature_count=True)["features"] == rows
        if shutil.which("ogrinfo"):
            name = f"/vsizip/{path}" if suffix == "zip" else path
            done = subprocess.run(["ogrinfo", "-so", "-al", name], capture_output=True, text=True, check=True)
            assert (done.stderr, f"Feature Count: {rows}\n" in done.stdout) == ("", True)
        frame = geopandas.read_file(path)
    assert len(frame) == rows
    return frame


def check_geoparquet(path: Path) -> None:
    """The validator has the official JSON schemas of GeoParquet and PROJJSON, and holds the data against the footer."""
    report = geoparquet_validator.check(str(path))
    assert not geoparquet_validator.failed(report, "core") + geoparquet_validator.failed(report, "covering"), report
    assert {"id": "/conf/core/geo-metadata", "status": "pass"}.items() <= report["outcomes"][0].items(), report


@pytest.fixture(scope="module")
def countries(tmp_path_factory: pytest.TempPathFactory) -> tuple[Site, Any]:
    """Return a site with Natural Earth's countries, and GeoPandas's own reading of their source."""
    source = real_data() / "ne_110m_admin_0_countries.json"
    site = Site(tmp_path_factory.mktemp("countries"))
    site.run("ingest", NAME, source)
    return site, geopandas.read_file(source).sort_values("NAME")


@pytest.mark.parametrize("suffix", ["geojson", "geojsonl", "parquet", "gpkg", "csv", *GDAL_FORMATS])
def test_real_data_comes_back(countries: tuple[Site, Any], suffix: str) -> None:
    site, source = countries
    frame = exported(site, suffix).sort_values("NAME")
    assert frame.crs.equals("EPSG:4326", ignore_axis_order=True)
    assert len(frame) == len(source) == 177
    for name in source.columns.drop("geometry"):
        assert list(frame[name].fillna("")) == list(source[name].fillna("")), name
        assert frame[name].dtype.kind == source[name].dtype.kind, name
    # A Shapefile turns its rings, and knows no multipolygon of one part.
    parts = [shapely.normalize(shapely.get_parts(shapely.normalize(f.geometry.to_numpy()))) for f in (frame, source)]
    assert shapely.equals_exact(*parts).all()


MIXED = [
    "POINT Z (8.5 47.25 400)",
    "LINESTRING (8 47, 9 48)",
    "MULTIPOLYGON (((8 47, 9 47, 9 48, 8 47)))",
    "GEOMETRYCOLLECTION (POINT (8 47), LINESTRING (8 47, 9 48))",
    "MULTIPOINT EMPTY",
]


@pytest.fixture(scope="module")
def mixed(tmp_path_factory: pytest.TempPathFactory) -> Site:
    """Return a site with geometries of several types."""
    site = Site(tmp_path_factory.mktemp("mixed"))
    site.run("ingest", NAME, write_geojson(site, list(shapely.from_wkt(MIXED))))
    return site


@pytest.mark.parametrize("suffix", ["geojson", "parquet", "gpkg", "csv"])
def test_mixed_types_and_other_systems(mixed: Site, suffix: str) -> None:
    assert Counter(exported(mixed, suffix).geometry.to_wkt()) == Counter(MIXED)
    point = exported(mixed, suffix, "--id", "f00000", "--srid", 2056)
    assert point.crs.to_epsg() == 2056
    assert point.to_crs(4326).geometry[0].distance(shapely.Point(8.5, 47.25)) < 1e-4
    assert exported(mixed, suffix, "--limit", 0, "--srid", 2056).crs.to_epsg() == 2056


def test_the_validator_refuses_what_breaks_the_schema(mixed: Site) -> None:
    mixed.run("export", NAME, "--srid", 2056, "-o", "broken.parquet")
    path = mixed.dir / "broken.parquet"
    whole = path.read_bytes()
    for right, wrong in [("WKB", "WKT"), ("ProjectedCRS", "ProjectedXYZ")]:
        path.write_bytes(whole.replace(json.dumps(right).encode(), json.dumps(wrong).encode()))
        with pytest.raises(AssertionError, match="geo-metadata"):
            check_geoparquet(path)
