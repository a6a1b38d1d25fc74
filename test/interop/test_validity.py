"""audit --validity finds the faults that GEOS does, and the ids that repeat."""

import json
import math
import os
import random
import struct
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import geopandas
import pyarrow as pa
import shapely
from harness import Site, real_data
from spatial_tables import NAME, append, create, findings, read

KINDS = {
    "Too few points in geometry component": "too_few_points",
    "Self-intersection": "self_intersection",
    "Ring Self-intersection": "ring_self_intersection",
    "Hole lies outside shell": "hole_outside_shell",
    "Holes are nested": "nested_holes",
    "Nested shells": "nested_shells",
    "Interior is disconnected": "disconnected_interior",
}
Ring = list[tuple[float, float]]


def compare_with_geos(site: Site, ids: list[str], shapes: Any) -> list[tuple[str, str]]:
    """Require the same verdicts, and a place on each invalid geometry. Return our kinds beside those of GEOS."""
    result = site.json("audit", NAME, "--validity", code=4)
    assert result["validity"]["rows_checked"] == len(ids)
    ours = {f["asset_id"]: f for f in findings(result) if f["kind"] in KINDS.values()}
    reasons = dict(zip(ids, shapely.is_valid_reason(shapes), strict=True))
    theirs = {key: KINDS[reason.split("[")[0]] for key, reason in reasons.items() if reason != "Valid Geometry"}
    by_id = dict(zip(ids, shapes, strict=True))
    assert not [(by_id[key].wkt[:999], ours.get(key), reasons[key]) for key in ours.keys() ^ theirs.keys()][:3]
    for key, finding in ours.items():
        corners = shapely.get_coordinates(by_id[key])
        assert shapely.LineString(corners).distance(shapely.Point(finding["location"])) < 1e-9, finding
    return [(ours[key]["kind"], kind) for key, kind in theirs.items()]


def random_ring(rng: random.Random, x: float, y: float, size: int) -> Ring:
    """Return a ring on a small grid, where corners meet and edges overlap. Most do not cross themselves."""
    points = [(x + rng.randint(0, size), y + rng.randint(0, size)) for _ in range(rng.choice([3, 3, 3, 4, 5, 8]))]
    if rng.random() < 0.3:
        points = [(x, y), (x + size, y), (x + size, y + size), (x, y + size)]
    elif rng.random() < 0.9:
        points.sort(key=lambda p: math.atan2(p[1] - y - size / 2.1, p[0] - x - size / 2.1))
    start = rng.randrange(len(points))
    return (points[start:] + points[: start + 1])[:: rng.choice([1, -1])]


def random_polygon(rng: random.Random, x: float, y: float, size: int) -> Any:
    """Return a polygon with some holes."""
    holes = []
    for _ in range(rng.choice([0, 0, 1, 1, 2, 3])):
        small = rng.randint(1, size)
        holes.append(random_ring(rng, x + rng.randint(0, size - small), y + rng.randint(0, size - small), small))
    return shapely.Polygon(random_ring(rng, x, y, size), holes)


def random_shape(rng: random.Random) -> Any:
    """Return a geometry that is often only just valid, or only just not."""
    shape = random_polygon(rng, 0, 0, rng.choice([2, 4, 9]))
    if rng.random() < 0.2:
        holes = [random_ring(rng, rng.randint(1, 3), rng.randint(1, 3), size) for size in (5, 2, 1)]
        shape = shapely.Polygon(shapely.box(0, 0, 8, 8).exterior, holes[: rng.randint(1, 3)])
    if rng.random() < 0.4:
        others = [random_polygon(rng, rng.randint(0, 7), rng.randint(0, 7), rng.randint(1, 3)) for _ in range(2)]
        shape = shapely.MultiPolygon([shape, *others[: rng.randint(1, 2)]])
    if rng.random() < 0.2:
        shape = shapely.make_valid(shape, method="structure")  # This has many rings that touch.
    if rng.random() < 0.1:
        line = shapely.LineString([(1, 1), (1, rng.choice([1, 2, 2, 2]))])
        shape = shapely.GeometryCollection([random_polygon(rng, 0, 0, 4), line, shapely.Polygon(), shape])
    # Off the grid, rounding decides on which side of an edge a corner lies.
    return shapely.transform(shape, lambda xy: xy * 0.1 + 7.3) if rng.random() < 0.3 else shape


def load(site: Site, ids: Iterable[str | None], wkbs: Iterable[bytes]) -> None:
    """Write geometries with PyIceberg, which repairs none."""
    table = create(site, [("id", pa.string()), ("geom", pa.binary())])
    append(table, [{"id": key, "geom": wkb} for key, wkb in zip(ids, wkbs, strict=True)])


def test_random_polygons_agree_with_geos(site: Site) -> None:
    rng = random.Random(18)
    shapes = [random_shape(rng) for _ in range(int(os.environ.get("GEOBERG_POLYGONS", "3000")))]
    ids = [str(i) for i in range(len(shapes))]
    load(site, ids, shapely.to_wkb(shapes))
    kinds = compare_with_geos(site, ids, shapes)
    assert len(shapes) / 4 < len(kinds) < len(shapes) * 3 / 4
    # Of several faults, each may name another.
    assert {ours for ours, theirs in kinds if ours == theirs} == set(KINDS.values())


def test_real_data_agrees_with_geos(site: Site) -> None:
    folder = real_data()
    sources = [*folder.glob("*json"), *folder.glob("conformance/*/*.geojson")]
    if os.environ.get("GEOBERG_LARGE"):
        sources += folder.glob("large/*.zst")
    site.run("ingest", NAME, *sources, code=None)  # Some are refused.
    rows = site.table(NAME).scan(selected_fields=("asset_id", "geom_wkb")).to_arrow()
    assert len(rows) > 11_000
    assert len(compare_with_geos(site, rows["asset_id"].to_pylist(), shapely.from_wkb(rows["geom_wkb"]))) >= 5


def test_faults_and_repeated_ids_are_written_as_points(site: Site) -> None:
    bow_tie = shapely.Polygon([(0, 0), (4, 2), (4, 0), (0, 2)])
    unclosed = struct.pack("<BIII8d", 1, 3, 1, 4, 5, 5, 6, 5, 6, 6, 5, 6)
    points = [shapely.Point(i, 9).wkb for i in range(5)]
    load(site, ['bow "tie"', "open", "twice", "twice", "once", None, None], [bow_tie.wkb, unclosed, *points])
    before, rows = site.metadata_file(NAME), read(site)

    assert site.json("audit", NAME, "--srid", 27700, "--allow-mixed-srid")["findings"] == 0
    done = site.run("audit", NAME, "--srid", 27700, "--allow-mixed-srid", "--geojson", "faults.geojson", code=4)
    assert 'id "open", at 5 5: a ring does not end where it starts' in done.stdout
    assert "4 findings cannot be repaired" in done.stdout
    assert "--repair" not in done.stdout
    frame = geopandas.read_file(site.dir / "faults.geojson")
    assert frame.crs.to_epsg() == 27700
    assert sorted(zip(frame["asset_id"], frame["kind"], frame.geometry.to_wkt(), strict=True)) == [
        ('bow "tie"', "self_intersection", "POINT (2 1)"),
        ("open", "ring_not_closed", "POINT (5 5)"),
        ("twice", "duplicate_id", "POINT (0 9)"),
        ("twice", "duplicate_id", "POINT (1 9)"),
    ]
    assert (site.metadata_file(NAME), read(site)) == (before, rows)


def test_a_clean_table_has_an_empty_map(site: Site) -> None:
    load(site, ["a"], [shapely.box(0, 0, 1, 1).wkb])
    result = site.json("audit", NAME, "--geojson", "faults.geojson")
    assert json.loads(Path(site.dir, result["validity"]["geojson_file"]).read_text())["features"] == []
