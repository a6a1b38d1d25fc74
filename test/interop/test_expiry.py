"""Expiry and commits on tables that PyIceberg wrote, at paths that libraries get wrong."""

import os
from pathlib import Path

import pyarrow as pa
import pytest
import shapely
from harness import Site
from pyiceberg.table import Table

SIDES = ("min_x", "min_y", "max_x", "max_y")


def rows(*zones: str) -> pa.Table:
    point = {"geom_wkb": shapely.Point(1, 1).wkb} | {f"bbox_{side}": 1.0 for side in SIDES}
    return pa.Table.from_pylist([{"asset_id": f"id-{i}", "zone": zone} | point for i, zone in enumerate(zones)])


def zones(table: Table, snapshot_id: int | None = None) -> list[str]:
    return sorted(table.scan(snapshot_id=snapshot_id).to_arrow()["zone"].to_pylist())


def reachable(table: Table) -> set[Path]:
    locations = {table.metadata_location, *(entry.metadata_file for entry in table.metadata.metadata_log)}
    for snapshot in table.snapshots():
        locations.add(snapshot.manifest_list)
        for manifest in snapshot.manifests(table.io):
            locations.add(manifest.manifest_path)
            locations |= {entry.data_file.file_path for entry in manifest.fetch_manifest_entry(table.io)}
    return {Path(location.removeprefix("file://")) for location in locations}


@pytest.mark.parametrize("version", [1, 2])
def test_storage_holds_exactly_what_pyiceberg_reaches(site: Site, version: int) -> None:
    folder = site.dir / "Köln maps" / "50%3A"
    properties = {"format-version": str(version), "write.metadata.previous-versions-max": "3"}
    catalog = site.catalog()
    catalog.create_namespace("gis")
    table = catalog.create_table("gis.t", rows("a").schema, location=f"file://{folder}", properties=properties)
    with table.update_spec() as spec:
        spec.add_identity("zone")
    table.append(rows("a:b", "c d/é"))
    tagged = table.snapshots()[-1].snapshot_id
    table.manage_snapshots().create_tag(tagged, "tagged").commit()
    for _ in range(4):
        table.append(rows("a:b", "x"))
    table.delete("zone = 'x'")
    before = zones(table)
    (folder / "data" / "stray.parquet").touch()
    for file in folder.rglob("*"):
        os.utime(file, (0, 0))

    site.run("compact", "gis.t", "--force")
    options = ("--older-than", "0s", "--orphans")
    plan = site.json("expire", "gis.t", *options, "--dry-run")
    sizes = {file: file.stat().st_size for file in folder.rglob("*") if file.is_file()}
    result = site.json("expire", "gis.t", *options)

    table = site.table("gis.t")
    assert len(table.snapshots()) == 2
    assert zones(table) == before
    assert zones(table, tagged) == ["a:b", "c d/é"]
    assert {file for file in folder.rglob("*") if file.is_file()} == reachable(table)
    gone = {f"file://{file}": size for file, size in sizes.items() if not file.exists()}
    assert {file["path"]: file["size"] for file in plan["files"]} == gone
    assert (result["files_deleted"], result["bytes_deleted"]) == (len(gone), sum(gone.values()))
    table.append(rows("z"))
    assert zones(site.table("gis.t")) == [*before, "z"]


@pytest.mark.parametrize("name", ["a b", "Zürich", "50%25", "no#1"])
def test_pyiceberg_finds_a_table_in_an_awkward_warehouse(site: Site, name: str) -> None:
    warehouse = site.dir / name
    site.run("table", "create", "gis.t", "--warehouse", name)
    assert [entry.name for entry in site.dir.iterdir()] == [name]
    site.warehouse.symlink_to(warehouse)
    assert site.table("gis.t").location().endswith(f"{warehouse}/gis/t")


def test_bad_options_are_usage_errors(site: Site) -> None:
    site.run("table", "create", "gis.t")
    for options, cause in [
        (("--retain-last", "0"), "at least 1"),
        (("--older-than", "soon"), "not a duration"),
        (("--orphans", "--orphans-older-than", "1h"), "--unsafe"),
    ]:
        assert cause in site.run("expire", "gis.t", *options, code=2).stderr
