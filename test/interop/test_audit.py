"""An audit finds exactly the faults planted in a table that PyIceberg wrote, and a repair changes nothing else."""

import math
import os
import struct
from collections import Counter
from pathlib import Path
from typing import Any

import pyarrow as pa
import shapely
from harness import Site
from pyiceberg.table import Table
from spatial_tables import (
    FLAT,
    NAME,
    Row,
    append,
    commit_files,
    create,
    data_files,
    describe_file,
    findings,
    read,
    shapes,
    write_file,
)

FIELDS = [
    ("asset_id", pa.string()),
    ("geom_wkb", pa.binary()),
    *[(side, pa.float64()) for side in FLAT],
    ("srid", pa.int32()),
    ("zone", pa.string()),
    ("properties", pa.map_(pa.string(), pa.string())),
]
LINE = shapely.LineString([(10, 50), (11, 52)])
SEDONA_POINT = struct.pack("<BBBBidd", 0x12, 0, 0, 0, 1, 10, 50)


def row(asset_id: str, geometry: Any = LINE, box: tuple[float | None, ...] | None = None, **others: object) -> Row:
    """Return a row that is right but for what the arguments say."""
    right = {"asset_id": asset_id, "geom_wkb": geometry.wkb, "srid": 4326, "zone": "a", "properties": [("k", asset_id)]}
    return right | dict(zip(FLAT, box or geometry.bounds, strict=True)) | others


def good_rows(prefix: str, count: int = 30) -> list[Row]:
    """Return rows without a fault."""
    return [row(f"{prefix}-{i:02}", geometry) for i, geometry in enumerate(shapes(count))]


def zoned_table(site: Site) -> Table:
    """Create a table partitioned by zone."""
    table = create(site, FIELDS)
    with table.update_spec() as spec:
        spec.add_identity("zone")
    return table


BOX_FAULTS = [
    ("box_misses_geometry", row("small", box=(10, 50, 11, 51))),
    ("box_misses_geometry", row("by-one-bit", box=(10, 50, math.nextafter(11, 0), 52))),
    ("null_box", row("null", box=(None, None, None, None))),
    ("null_box", row("one-null", box=(10, None, 11, 52))),
    ("nan_box", row("nan", box=(10, 50, math.nan, 52))),
    ("inverted_box", row("inverted-x", box=(11, 50, 10, 52))),
    ("inverted_box", row("inverted-y", box=(10, 52, 11, 50))),
    ("swapped_axes", row("swapped", box=(50, 10, 52, 11))),
]
OTHER_FAULTS = [
    ("unreadable_geometry", row("cut", geom_wkb=LINE.wkb[:-3])),
    ("unreadable_geometry", row("text", geom_wkb=b"LINESTRING (10 50, 11 52)")),
    ("unreadable_geometry", row("sedona", geom_wkb=SEDONA_POINT)),
    ("unexpected_srid", row("mercator", shapely.Point(1113194, 6446275), srid=3857)),
    ("unexpected_srid", row("ewkb", geom_wkb=shapely.to_wkb(shapely.set_srid(LINE, 4269), include_srid=True))),
    ("bad_coordinates", row("latitude-first", shapely.Point(35, 139))),
    ("bad_coordinates", row("metres", shapely.Point(530120, 180344))),
    (
        "bad_coordinates",
        row("nan-vertex", geom_wkb=LINE.wkb[:5] + struct.pack("<i6d", 3, 10, 50, math.nan, 51, 11, 52)),
    ),
]
NOT_FAULTS = [
    row("loose", box=(9, 49, 12, 53)),
    row("empty", shapely.Polygon(), box=(None, None, None, None)),
    row("empty-nan", shapely.Point()),
    row("no-geometry", geom_wkb=None, box=(None, None, None, None)),
    row("pole", shapely.Point(190, 90.00000000000003)),
    row("big-endian", geom_wkb=shapely.to_wkb(LINE, byte_order=0)),
    row("no-srid", srid=None),
]


def test_faults_in_rows(site: Site) -> None:
    """Each faulty row is named once, and only the boxes that were wrong change."""
    table = zoned_table(site)
    rows = good_rows("a") + [faulty for _, faulty in BOX_FAULTS + OTHER_FAULTS] + NOT_FAULTS
    append(table, rows)
    append(table, [good | {"zone": "b"} for good in good_rows("b")])
    before, (faulty_file, clean_file) = read(site, "asset_id"), data_files(site)

    result = site.json("audit", NAME, code=4)
    found = findings(result)
    planted = [(kind, faulty["asset_id"]) for kind, faulty in BOX_FAULTS + OTHER_FAULTS]
    assert sorted((f["kind"], f["asset_id"]) for f in found) == sorted(planted)
    assert result["findings"] == len(planted)
    assert result["by_kind"] == Counter(kind for kind, _ in planted)
    assert (result["loose_boxes"], result["null_geometries"]) == (1, 1)
    for finding in found:
        assert finding["file"] == f"file://{faulty_file}"
        assert rows[finding["position"]]["asset_id"] == finding["asset_id"]
    by_id = {f["asset_id"]: f for f in found}
    assert (by_id["nan"]["stored_box"], by_id["nan"]["true_box"]) == ([10, 50, "NaN", 52], [10, 50, 11, 52])
    assert "encoded as sedona" in by_id["sedona"]["detail"]
    assert "stored [10 null 11 52], true [10 50 11 52]" in site.run("audit", NAME, code=4).stdout

    assert site.json("audit", NAME, "--repair", "--dry-run", code=4)["files_rewritten"] == 1
    assert data_files(site) == [faulty_file, clean_file]

    result = site.json("audit", NAME, "--repair", code=4)
    assert (result["repaired"], result["unrepaired"]) == (len(BOX_FAULTS), len(OTHER_FAULTS))
    assert (result["files_skipped"], result["files_rewritten"]) == (1, 1)
    assert set(data_files(site)) & {faulty_file, clean_file} == {clean_file}
    mended = {faulty["asset_id"]: row(faulty["asset_id"]) for _, faulty in BOX_FAULTS}
    # repr, because NaN differs from itself.
    assert repr(read(site, "asset_id")) == repr([old | mended.get(old["asset_id"], {}) for old in before])
    snapshot = site.table(NAME).current_snapshot()
    assert snapshot and snapshot.summary and snapshot.summary.operation.value == "overwrite"

    again = site.json("audit", NAME, "--repair", "--allow-mixed-srid", code=4)
    assert (again["unrepaired"], again["files_rewritten"]) == (len(OTHER_FAULTS) - 1, 0)


def falsify_footer(path: Path, old: float, new: float) -> None:
    """Change a number in a file's statistics, and leave its pages alone."""
    data = path.read_bytes()
    start = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
    assert struct.pack("<d", old) in data[start:]
    path.write_bytes(data[:start] + data[start:].replace(struct.pack("<d", old), struct.pack("<d", new)))


def test_faults_in_files(site: Site) -> None:
    """Wrong metadata is found and repaired, after which filters find the rows that they missed."""
    table = zoned_table(site)
    max_x = table.schema().find_field("bbox_max_x").field_id
    far = shapely.LineString([(100, 50), (101.5, 52)])
    kinds = [
        "clean",
        "row_group_statistics",
        "manifest_bounds",
        "all_null",
        "partition_value",
        "record_count",
        "file_size",
    ]
    rows = {kind: [*good_rows(kind), row(f"{kind}-far", far)] for kind in kinds}
    paths = {kind: write_file(table, rows[kind]) for kind in kinds}
    entries = {kind: describe_file(table, paths[kind], "a") for kind in kinds}
    falsify_footer(paths["row_group_statistics"], 101.5, 31.0)
    entries["manifest_bounds"]["upper_bounds"][max_x] = struct.pack("<d", 31)
    entries["all_null"]["null_value_counts"][max_x] = 31
    entries["partition_value"] = describe_file(table, paths["partition_value"], "b")
    entries["record_count"]["record_count"] = 7
    entries["file_size"]["file_size_in_bytes"] += 1
    commit_files(table, list(entries.values()))

    def far_rows() -> int:
        return len(site.table(NAME).scan("bbox_max_x >= 100 and zone = 'a'").to_arrow())

    assert far_rows() == 3
    found = findings(site.json("audit", NAME, code=4))
    expected = {f"file://{paths[kind]}": kind.replace("all_null", "manifest_bounds") for kind in kinds[1:]}
    assert sorted((f["file"], f["kind"]) for f in found) == sorted(expected.items())
    assert next(f for f in found if f["kind"] == "row_group_statistics")["asset_id"] == "row_group_statistics-far"

    assert site.json("audit", NAME, "--repair")["repaired"] == len(expected)
    assert far_rows() == len(kinds)
    assert read(site, "asset_id") == sorted((r for kind in kinds for r in rows[kind]), key=lambda r: r["asset_id"])
    assert paths["clean"] in data_files(site)
    assert site.json("audit", NAME, "--full")["findings"] == 0
    assert not list(site.warehouse.rglob("findings.jsonl"))


def test_passed_files_are_skipped_but_their_loss_is_noticed(site: Site) -> None:
    """Every audit sees a passed file go missing, get cut or be written to. Only --full sees one decay."""
    table = create(site, FIELDS)
    for prefix in "abcd":
        append(table, good_rows(prefix, 300))
    assert site.json("audit", NAME, "--dry-run")["files_checked"] == 4
    assert not list(site.warehouse.rglob("_geoberg"))
    assert site.json("audit", NAME)["files_checked"] == 4
    assert site.json("audit", NAME)["files_skipped"] == 4
    assert site.json("audit", NAME, "--srid", 4269, code=4)["findings"] == 1200
    assert site.json("audit", NAME)["findings"] == 0

    missing, cut, garbled, _ = data_files(site)
    missing.unlink()
    cut.write_bytes(cut.read_bytes()[:-100])
    written = garbled.stat()
    garbled.write_bytes(b"PAR1" + bytes(200) + garbled.read_bytes()[204:])
    assert site.json("audit", NAME, "--dry-run", code=4)["by_kind"] == {"missing_file": 1, "corrupt_file": 2}
    os.utime(garbled, ns=(written.st_atime_ns, written.st_mtime_ns))
    assert site.json("audit", NAME, code=4)["by_kind"] == {"missing_file": 1, "corrupt_file": 1}

    result = site.json("audit", NAME, "--full", "--repair", "--findings", site.dir / "list.jsonl", code=4)
    assert result["findings_file"] == str(site.dir / "list.jsonl")
    assert {f["file"]: f["kind"] for f in findings(result)} == {
        f"file://{missing}": "missing_file",
        f"file://{cut}": "corrupt_file",
        f"file://{garbled}": "corrupt_file",
    }
    assert (result["unrepaired"], result["files_rewritten"]) == (3, 0)
