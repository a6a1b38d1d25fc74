"""Real data goes through inspect, table create --like, ingest and export, and comes back equal."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

import pyarrow as pa
import pytest
import shapely
from harness import Site, real_data

SETS = [
    "chicago_pedway_routes.geojson",
    "ne_10m_airports.json",
    "ne_10m_populated_places_simple.json",
    "ne_110m_admin_0_countries.json",
    "ne_50m_lakes.json",
    "ne_50m_rivers_lake_centerlines.json",
    "usgs_earthquakes.json",
    "formats/NY8_utm18.gpkg",
    "formats/cycle_hire_xy.csv",
    "formats/geoparquet2-example.parquet",
    "formats/nz-building-outlines-small.fgb",
    "formats/overture_buildings.parquet",
    "formats/pmgsy-empty.zip",
    "formats/pmgsy-habitation-sikkim.zip",
    "formats/pmgsy-roads-kerala.zip",
    "formats/world.gpkg",
    "formats/world_wkt.csv",
    "large/india-facilities.geojsonl.zst",
    "large/osm-roads.geojsonl.zst",
    "large/tokyo-buildings.geojsonl.zst",
]


def first_part(site: Site, source: Path) -> Path:
    """Return the first megabyte of a large set's lines."""
    with pa.input_stream(source, compression="zstd") as stream:
        text = stream.read(1 << 20)
    part = site.dir / source.stem
    part.write_bytes(text[: text.rindex(b"\n") + 1])
    return part


def features_of(text: str) -> list[tuple[Any, Any, Any]]:
    """Return ids, properties and geometries. Numbers in properties keep their spelling, so 1 differs from 1.0."""

    def parsed(**hooks: Any) -> list[Any]:
        if "FeatureCollection" in text[:100]:
            return list(json.loads(text, **hooks)["features"])
        return [json.loads(line, **hooks) for line in text.rstrip("\n").split("\n")]

    spelled = parsed(parse_float=lambda number: {"number": number})
    return [
        (f.get("id"), f["properties"], shapely.geometry.shape(plain["geometry"]) if f["geometry"] else None)
        for f, plain in zip(spelled, parsed(), strict=True)
    ]


def counted(features: list[tuple[Any, Any, Any]]) -> Counter[str]:
    return Counter(
        json.dumps([id_, properties, shape.wkb_hex], sort_keys=True)
        for id_, properties, shape in features
        if shape is not None
    )


@pytest.mark.parametrize("name", SETS)
def test_a_real_set_loads_into_a_table_like_it(site: Site, name: str) -> None:
    source = real_data() / name
    if source.suffix == ".zst":
        source = first_part(site, source)
    seen = site.json("inspect", source)
    assert not site.warehouse.exists()
    created = site.json("table", "create", "gis.typed", "--like", source)
    loaded = site.json("ingest", "gis.typed", source, code=3 if seen["unusable"] else 0)
    assert (loaded["rows"], loaded["quarantined"]) == (seen["features"] - seen["unusable"], seen["unusable"])
    assert all("geometry" in example["reason"] for example in loaded.get("examples", []))

    if "json" in source.suffix:
        original = features_of(source.read_text())
    else:
        # The tests of each format compare a plain load with what GDAL and Arrow read.
        site.run("ingest", "gis.plain", source)
        original = features_of(site.run("export", "gis.plain").stdout)
    assert counted(features_of(site.run("export", "gis.typed").stdout)) == counted(original)

    assert seen["features"] == len(original)
    if original:
        assert seen["extent"] == list(shapely.total_bounds([shape for *_, shape in original]))
    wanted = {p["name"]: p for p in seen["properties"] if p["type"] and not p.get("nested")}
    columns = {c["name"]: c["type"] for c in created["columns"]}
    stored = site.table("gis.typed").scan().to_arrow()
    for key, described in wanted.items():
        assert columns[key] == described["type"]
        filled = [value for value in stored[key].to_pylist() if value is not None and str(value).strip()]
        assert 0 <= described["filled"] - len(filled) <= seen["unusable"], key
