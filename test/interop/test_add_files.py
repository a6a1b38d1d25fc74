"""GeoParquet that is added where it lies, as PyIceberg reads it before and after a compaction."""

import json
import shutil
import struct
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

import geopandas
import pyarrow as pa
import pyarrow.parquet as pq
import shapely
from harness import Site, connect_duckdb

NAME = "gis.archive"
EVERYTHING_DEAD = ["--older-than", "0s", "--orphans", "--orphans-older-than", "0s", "--unsafe"]


def write(path: Path, ids: range, crs: int = 2056, **more: Any) -> Path:
    """Write points with nested columns and no statistics."""
    path.parent.mkdir(parents=True, exist_ok=True)
    points = [shapely.Point(2_600_000 + i, 1_200_000 + i) for i in ids]
    geopandas.GeoDataFrame({"id": list(ids)}, geometry=points, crs=crs).to_parquet(path, write_covering_bbox=True)
    rows = pq.ParquetFile(path).read()
    columns = {
        "names": [{"primary": f"n{i}", "other": ["a", None]} for i in ids],
        "tags": pa.array([[("k", i)] for i in ids], pa.map_(pa.string(), pa.int16())),
        "price": [Decimal("-1.50")] * len(ids),
        "built": [date(2000, 1, 1 + i % 28) for i in ids],
        "seen": pa.array([datetime.fromisoformat("2027-01-01T00:00:00")] * len(ids), pa.timestamp("ms")),
    }
    for name, values in (columns | more).items():
        rows = rows.append_column(name, pa.array(values))
    pq.write_table(rows, path, write_statistics=False, row_group_size=7)
    return path


def read(site: Site, row_filter: str = "true") -> list[Any]:
    return sorted(site.table(NAME).scan(row_filter).to_arrow().to_pylist(), key=lambda row: row["id"])


def test_an_archive_is_added_once_and_outlives_its_table(site: Site) -> None:
    archive = site.dir / "archive"
    first = write(archive / "zone=north%20east/a.parquet", range(20))
    write(archive / "zone=south/b.parquet", range(20, 50), height=[1.5] * 30)
    (archive / "README.txt").write_text("not data")
    originals = {path: path.read_bytes() for path in archive.rglob("*.parquet")}
    plan = site.json("table", "add-files", NAME, "archive", "--dry-run")
    assert not site.warehouse.exists()
    done = site.json("table", "add-files", NAME, "archive")
    assert done | {"dry_run": True} == plan
    assert (done["created"], done["files"], done["rows"], done["skipped"]) == (True, 2, 50, 1)

    table, rows = site.table(NAME), read(site)
    assert rows[0] == pq.ParquetFile(first).read().to_pylist()[0] | {"zone": "north east", "height": None}
    assert [row["id"] for row in rows] == list(range(50))
    assert table.properties["geoberg.srid"] == "2056"
    (task,) = table.scan("bbox.xmin >= 2600030.0").plan_files()
    side = table.schema().find_field("bbox.xmin")
    bounds = [task.file.lower_bounds[side.field_id], task.file.upper_bounds[side.field_id]]
    assert [struct.unpack("<d", bound)[0] for bound in bounds] == [2_600_020, 2_600_049]
    assert site.json("audit", NAME)["findings"] == 0

    site.run("compact", NAME, "--force")
    site.run("expire", NAME, *EVERYTHING_DEAD)
    shutil.copy(first, first.with_name("again.parquet"))
    write(archive / "zone=south/c.parquet", range(50, 55))
    again = site.json("table", "add-files", NAME, archive)
    assert (again["files"], again["duplicates"]) == (1, 3)
    assert read(site, "id < 50") == rows
    assert len(read(site)) == 55

    site.run("table", "drop", NAME, "--delete-files")
    assert {path: path.read_bytes() for path in originals} == originals
    assert (archive / "zone=south/c.parquet").exists()


def test_a_file_lands_once_through_ingest_and_add_files(site: Site) -> None:
    first, second = site.dir / "a.parquet", site.dir / "b.parquet"
    for path, ids in ((first, range(20)), (second, range(20, 30))):
        points = [shapely.Point(i, i) for i in ids]
        geopandas.GeoDataFrame({"id": list(ids)}, geometry=points, crs=4326).to_parquet(path, write_covering_bbox=True)
    site.run("table", "add-files", NAME, first)
    assert site.json("ingest", NAME, first, second, "--id-property", "id")["duplicates"] == 1
    site.run("compact", NAME, "--force")
    site.run("expire", NAME, *EVERYTHING_DEAD)
    assert site.json("table", "add-files", NAME, second)["duplicates"] == 1
    assert site.json("ingest", NAME, first, "--id-property", "id")["duplicates"] == 1
    assert [row["id"] for row in read(site)] == list(range(30))


def test_files_that_do_not_fit_change_nothing(site: Site) -> None:
    site.run("table", "add-files", NAME, write(site.dir / "a.parquet", range(5)))
    before, good = site.table(NAME), write(site.dir / "good.parquet", range(5, 9))
    cut = site.dir / "cut.parquet"
    cut.write_bytes(good.read_bytes()[:-9])
    refusals = {
        "EPSG:3857": write(site.dir / "b.parquet", range(3), crs=3857),
        "no column extra": write(site.dir / "c.parquet", range(3), extra=[1, 2, 3]),
        "built is long": write(site.dir / "d.parquet", range(3), built=[1, 2, 3]),
        "own folders": write(site.warehouse / "gis/archive/data/e.parquet", range(3)),
        "does not end as a Parquet file": cut,
    }
    for reason, path in refusals.items():
        assert reason in site.run("table", "add-files", NAME, good, path, code=1).stderr
    assert site.table(NAME).metadata_location == before.metadata_location

    site.run("table", "add-files", NAME, good)
    site.table(NAME).manage_snapshots().rollback_to_snapshot(before.snapshots()[0].snapshot_id).commit()
    assert site.json("table", "add-files", NAME, good)["files"] == 1
    assert len(read(site)) == 9


def test_parquets_geometry_type_gets_bounds_of_its_own(site: Site) -> None:
    duckdb = connect_duckdb()
    for name, x in (("west", -50), ("east", 50)):
        points = f"SELECT i AS id, ST_Point({x} + i, i) AS geometry FROM range(10) AS t(i)"
        duckdb.execute(f"COPY ({points}) TO '{site.dir}/{name}.parquet' (GEOPARQUET_VERSION 'V2')")
    site.run("table", "add-files", NAME, "west.parquet", "east.parquet")
    assert site.json("audit", NAME)["findings"] == 0
    read_back = duckdb.execute("SELECT sum(ST_Y(geometry)) FROM iceberg_scan(?)", [str(site.metadata_file(NAME))])
    assert read_back.fetchall() == [(90,)]
    (site.dir / "west.parquet").unlink()
    assert len(json.loads(site.run("export", NAME, "--bbox", "0,0,54.5,90").stdout)["features"]) == 5
