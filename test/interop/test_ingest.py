"""What ingest writes and export returns, as other programs read it."""

import datetime
import json
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow as pa
import pytest
import shapely
from harness import Site, connect_duckdb, real_data


def canonical(feature: dict[str, Any]) -> str:
    """Spell a feature so that equal texts mean equal features: property digits count, coordinate digits do not."""

    def floats(value: Any) -> Any:
        if isinstance(value, list):
            return [floats(item) for item in value]
        return float(value) if isinstance(value, Decimal) else value

    geometry = {key: floats(value) for key, value in feature["geometry"].items()}
    return json.dumps(
        feature | {"geometry": geometry, "bbox": floats(feature.get("bbox"))}, sort_keys=True, default=repr
    )


def parse(text: str) -> Any:
    return json.loads(text, parse_float=Decimal, parse_int=Decimal)


def write_points(path: Path, points: dict[str, int], properties: dict[str, Any] | None = None) -> Path:
    geometries = {name: {"type": "Point", "coordinates": [x, 0]} for name, x in points.items()}
    features = [{"type": "Feature", "id": i, "properties": properties, "geometry": g} for i, g in geometries.items()]
    path.write_text(json.dumps(features))
    return path


def test_real_data_exports_equal_to_its_source(site: Site) -> None:
    sources = sorted(real_data().glob("*json"))
    assert len(sources) == 7
    for source in sources:
        features = parse(source.read_text())["features"]
        stored = [feature for feature in features if feature["geometry"]]
        result = site.json("ingest", f"real.{source.stem}", source, code=0 if stored == features else 3)
        assert result["quarantined"] == len(features) - len(stored)
        exported = parse(site.run("export", f"real.{source.stem}").stdout)["features"]
        assert sorted(map(canonical, exported)) == sorted(map(canonical, stored)), source.name


def test_every_conformance_file_is_accounted_for(site: Site) -> None:
    sources = sorted((real_data() / "conformance").glob("*/*.geojson"))
    result = site.json("ingest", "gis.assets", *sources, "--allow-mixed-srid", code=1)
    reports = {report["source"]: report for report in result["sources"]}
    assert sorted(reports) == list(map(str, sources))
    for source in sources:
        report, document = reports[str(source)], json.loads(source.read_text())
        if report["status"] == "refused":
            assert report["reason"]
            assert source.parent.name != "valid" or "null_geometry" in source.name
        elif report["status"] == "loaded":
            features = document.get("features", [document])
            assert report.get("rows", 0) + report.get("quarantined", 0) == len(features), source.name
    stored = site.table("gis.assets").scan().to_arrow()["geom_wkb"].to_pylist()
    assert len(shapely.from_wkb(stored)) == result["rows"]


@pytest.mark.parametrize("version", [2, 3])
def test_other_engines_apply_an_upsert(site: Site, version: int) -> None:
    site.run("table", "create", "gis.assets", "--format-version", version)
    model: dict[str, int] = {}
    for x, ids in enumerate([range(300), range(200, 400), range(0, 400, 7)]):
        points = {f"id {i}": x for i in ids}
        source = write_points(site.dir / "drop.json", points)
        result = site.json("ingest", "gis.assets", source, "--mode", "upsert", "--partition-date", f"2024-01-0{x + 1}")
        assert result["replaced"] == len(points.keys() & model.keys())
        model |= points
    table = site.table("gis.assets")
    assert len(table.snapshots()) == 3
    rows = table.scan().to_arrow().to_pylist()
    assert sorted((row["asset_id"], row["bbox_min_x"]) for row in rows) == sorted(model.items())
    assert table.scan("asset_id = 'id 203'").to_arrow()["bbox_min_x"].to_pylist() == [2]
    query = "SELECT asset_id, bbox_min_x FROM iceberg_scan(?)"
    assert sorted(connect_duckdb().execute(query, [table.metadata_location]).fetchall()) == sorted(model.items())


def test_promoted_columns_have_their_types(site: Site) -> None:
    columns = {"n": "long", "price": "decimal(9,2)", "day": "date", "at": "timestamp", "ok": "boolean"}
    site.run("table", "create", "gis.assets", *(f"--column={name}:{kind}" for name, kind in columns.items()))
    properties = {"n": "12", "price": 1.5, "day": "2024-02-29", "at": "2024-03-01T12:00:00+02:00", "ok": True, "x": 1}
    site.run("ingest", "gis.assets", write_points(site.dir / "drop.json", {"a": 1}, properties))
    [row] = site.table("gis.assets").scan(selected_fields=(*columns, "properties")).to_arrow().to_pylist()
    assert row == {
        "n": 12,
        "price": Decimal("1.50"),
        "day": datetime.date(2024, 2, 29),
        "at": datetime.datetime(2024, 3, 1, 10),
        "ok": True,
        "properties": [("x", "1")],
    }
    assert json.loads(site.run("export", "gis.assets", "--format", "seq").stdout)["properties"] == properties


def test_a_table_of_pyiceberg_is_exported_and_ingested_into(site: Site) -> None:
    rows = pa.table(
        {
            "id": [1, 2],
            "geometry": [shapely.to_wkb(shapely.Point(1, 2), byte_order=0), None],
            "name": ["a", None],
            "names": [{"primary": "a", "since": datetime.date(2020, 1, 2), "scores": [0.5, float("nan")]}, None],
            "tags": pa.array([[(7, True)], []], pa.map_(pa.int32(), pa.bool_())),
            "photo": [b"\xff", None],
        }
    )
    catalog = site.catalog()
    catalog.create_namespace("gis")
    catalog.create_table("gis.places", rows.schema).append(rows)

    def export() -> dict[int, Any]:
        done = site.run("export", "gis.places")
        assert "left out columns that JSON cannot hold: photo" in done.stderr
        return {feature["id"]: feature for feature in json.loads(done.stdout)["features"]}

    features = export()
    assert features[1]["geometry"] == {"type": "Point", "coordinates": [1, 2]}
    assert features[1]["properties"] == {
        "name": "a",
        "names": {"primary": "a", "since": "2020-01-02", "scores": [0.5, "NaN"]},
        "tags": {"7": True},
    }
    assert features[2] == {"type": "Feature", "id": 2, "properties": {"tags": {}}, "geometry": None}

    site.run("ingest", "gis.places", write_points(site.dir / "a.json", {"2": 5}, {"name": "b"}), "--mode", "upsert")
    unknown = write_points(site.dir / "b.json", {"3": 5}, {"colour": "red"})
    assert 'property "colour"' in site.run("ingest", "gis.places", unknown, code=1).stderr
    assert export()[2]["properties"] == {"name": "b"}
    assert sorted(site.table("gis.places").scan().to_arrow()["name"].to_pylist()) == ["a", "b"]
