"""The whole loop on real data, through a running daemon, read back by PyIceberg."""

import json
import shutil
import subprocess
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import shapely
from harness import BINARY, Site, real_data

FEATURES = {
    "chicago_pedway_routes.geojson": 44,
    "ne_10m_airports.json": 891,
    "ne_10m_populated_places_simple.json": 7343,
    "ne_110m_admin_0_countries.json": 177,
    "ne_50m_lakes.json": 405,
    "ne_50m_rivers_lake_centerlines.json": 462,
    "usgs_earthquakes.json": 1707,
}


def wait_until(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.1)


@contextmanager
def serving(site: Site) -> Iterator[Path]:
    """Run the daemon with a drop folder, yield its socket, and require a clean stop."""
    config, socket = site.dir / "geoberg.yaml", site.dir / "geoberg.sock"
    config.write_text("warehouse: warehouse\nsocket: geoberg.sock\ntables: [{name: gis.assets, ingest: {drop: drops}}]")
    with subprocess.Popen([BINARY, "serve", "--config", config], env=site.env) as daemon:
        try:
            wait_until(lambda: socket.exists() and (site.dir / "drops").exists())
            yield socket
        finally:
            daemon.terminate()
    assert daemon.returncode == 0


def iso_wkb(geometry: shapely.Geometry) -> bytes:
    return bytes(shapely.to_wkb(geometry, byte_order=1, flavor="iso"))


def test_real_drops_go_round_the_loop(site: Site) -> None:
    sources = [real_data() / name for name in FEATURES]
    with serving(site) as socket:

        def ingested(figure: str) -> int:
            jobs = site.json("jobs", "--socket", socket)["jobs"]
            return sum(job.get("result", {}).get(figure, 0) for job in jobs if job["request"]["kind"] == "ingest")

        # Two batches give compaction something to merge.
        for batch in (sources[:3], sources[3:]):
            for source in batch:
                shutil.copyfile(source, site.dir / "drops" / source.name)
            wait_until(lambda: not any(path.is_file() for path in (site.dir / "drops").glob("[!.]*")))
        wait_until(lambda: ingested("rows") + ingested("quarantined") == sum(FEATURES.values()))
        assert ingested("quarantined") == 1
        assert site.json("compact", "gis.assets", "--socket", socket)["files_rewritten"] > 0
        expired = site.json("expire", "gis.assets", "--older-than", "0s", "--socket", socket)
        assert expired["snapshots_expired"] > 0
        assert expired["files_deleted"] > 0
        assert site.json("audit", "gis.assets", "--socket", socket)["findings"] == 0

    features = [feature for source in sources for feature in json.loads(source.read_text())["features"]]
    expected = [shapely.geometry.shape(feature["geometry"]) for feature in features if feature["geometry"]]
    table = site.table("gis.assets")
    rows = table.scan().to_arrow().to_pylist()
    assert len(rows) == sum(FEATURES.values()) - 1
    assert Counter(row["geom_wkb"] for row in rows) == Counter(map(iso_wkb, expected))
    for row in rows:
        stored = (row["bbox_min_x"], row["bbox_min_y"], row["bbox_max_x"], row["bbox_max_y"])
        assert stored == shapely.from_wkb(row["geom_wkb"]).bounds
    for row in rows[:: len(rows) // 20]:
        found = table.scan(row_filter=f"asset_id = '{row['asset_id']}'").to_arrow()
        assert row["geom_wkb"] in found["geom_wkb"].to_pylist()


def test_a_table_of_pyiceberg_is_maintained_through_the_socket(site: Site) -> None:
    def batch(first: int) -> pa.Table:
        points = [shapely.Point(i * 37 % 360 - 180, i * 11 % 180 - 90) for i in range(first, first + 500)]
        box = {f"bbox_{side}_{axis}": [getattr(p, axis) for p in points] for side in ("min", "max") for axis in "xy"}
        ids = [f"p{i}" for i in range(first, first + 500)]
        return pa.table({"asset_id": ids, "geom_wkb": [iso_wkb(point) for point in points], **box})

    catalog = site.catalog()
    catalog.create_namespace("gis")
    table = catalog.create_table("gis.theirs", schema=batch(0).schema)
    for first in range(0, 3000, 500):
        table.append(batch(first))
    before = table.scan().to_arrow().sort_by("asset_id").to_pylist()

    with serving(site) as socket:
        assert site.json("compact", "gis.theirs", "--socket", socket)["files_rewritten"] == 6
        assert site.json("expire", "gis.theirs", "--older-than", "0s", "--socket", socket)["snapshots_expired"] == 6

    assert len(list(site.warehouse.rglob("*.parquet"))) == 1
    assert site.table("gis.theirs").scan().to_arrow().sort_by("asset_id").to_pylist() == before
