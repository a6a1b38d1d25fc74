"""Records what a released geoberg stores, and what it says of that, for the tests beside this file.

    GEOBERG_BIN=path/to/released/geoberg PYTHONPATH=test/interop \
        build/venv/bin/python test/upgrade/record.py test/upgrade/testdata/COMMIT.tar.gz

Iceberg's paths are absolute. Under /proc/self/cwd they lead to whichever folder geoberg runs in.
"""

import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import tarfile
import tempfile
import time
import uuid
from contextlib import closing
from pathlib import Path
from typing import Any

from harness import BINARY, Site

HERE = Path("/proc/self/cwd")
CONFIG = f"warehouse: {HERE}/warehouse\nsocket: {HERE}/geoberg.sock\n"
TABLES = ["v1", "v2", "v3", "many", "held"]


def feature(number: int, **properties: object) -> dict[str, Any]:
    """Return a point or a line whose place follows from its number."""
    dice = random.Random(number)
    points = [[round(dice.uniform(5, 15), 6), round(dice.uniform(45, 55), 6)] for _ in range(3)]
    kind, coordinates = ("Point", points[0]) if number % 2 else ("LineString", points)
    return {
        "type": "Feature",
        "id": f"a{number}",
        "geometry": {"type": kind, "coordinates": coordinates},
        "properties": {"name": f"place {number}", "height": number / 4} | properties,
    }


def source(name: str, features: list[dict[str, Any]]) -> Path:
    """Write features, one a line."""
    path = HERE / "sources" / f"{name}.geojsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(each) + "\n" for each in features))
    return path


def roll_back(name: str) -> None:
    """Undo a table's last commit, as another engine does. PyIceberg cannot write format 3."""
    with closing(sqlite3.connect("warehouse/catalog.db")) as catalog, catalog:
        (old,) = catalog.execute("SELECT metadata_location FROM iceberg_tables WHERE table_name = ?", [name]).fetchone()
        metadata = json.loads(Path(old.removeprefix("file://")).read_text())
        parent = next(
            s["parent-snapshot-id"]
            for s in metadata["snapshots"]
            if s["snapshot-id"] == metadata["current-snapshot-id"]
        )
        now = time.time_ns() // 1_000_000
        metadata["metadata-log"].append({"metadata-file": old, "timestamp-ms": metadata["last-updated-ms"]})
        metadata["snapshot-log"].append({"snapshot-id": parent, "timestamp-ms": now})
        metadata["current-snapshot-id"] = metadata["refs"]["main"]["snapshot-id"] = parent
        metadata["last-updated-ms"] = now
        folder, _, file = old.rpartition("/")
        new = f"{folder}/{int(file[:5]) + 1:05}-{uuid.uuid4()}.metadata.json"
        Path(new.removeprefix("file://")).write_text(json.dumps(metadata))
        catalog.execute(
            "UPDATE iceberg_tables SET metadata_location = ?, previous_metadata_location = ? WHERE table_name = ?",
            [new, old, name],
        )


def write_formats(site: Site) -> None:
    """Write a table of each format, with a compaction, live deletes and a commit that was rolled back."""
    for version in (2, 3):
        site.run(
            *("table", "create", f"gis.v{version}", "--format-version", version),
            *("--partition-by", "bucket(2, asset_id)", "--column", "height:double"),
        )
    site.catalog().create_table("gis.v1", site.table("gis.v2").schema(), properties={"format-version": "1"})
    first, second, third, undone = (
        source(name, [feature(n) for n in range(20 * i, 20 * i + 20)])
        for i, name in enumerate(["appended/first", "appended/second", "appended/third", "undone"])
    )
    upserts = [source(f"upsert-{step}", [feature(n, step=step) for n in range(step, 40, 5)]) for step in (1, 2)]
    for name in ("v1", "v2", "v3"):
        table = f"gis.{name}"
        site.run("ingest", table, first)
        site.run("ingest", table, second)
        if name != "v1":
            site.run("ingest", table, upserts[0], "--mode", "upsert")
        site.run("compact", table, "--force")
        if name != "v1":
            site.run("ingest", table, upserts[1], "--mode", "upsert")
        if name != "v2":
            site.run("ingest", table, third)
        site.run("ingest", table, undone)
        roll_back(name)
    # Only the ledger now remembers this table's rollback.
    site.run("ingest", "gis.v2", third)
    site.run("expire", "gis.v2", "--older-than", "0s")


def write_long_ledger(site: Site) -> None:
    """Write a ledger with a segment, the segment before it, and recent entries."""
    for batch in (range(130), range(130, 260), range(260, 265)):
        files = [source(f"many/{n:03}", [feature(n, **{f"key{n % 7}": n})]) for n in batch]
        site.run("ingest", "gis.many", *files, "--partition-by", "none")
    site.run("expire", "gis.many", "--older-than", "0s")
    assert len(list(Path("warehouse/gis/many/_geoberg/ledger").iterdir())) == 2


def write_quarantine(site: Site) -> None:
    """Quarantine features of several sources, each with options that a retry must repeat."""
    site.run("table", "create", "gis.held", "--srid", 4326, "--partition-by", "partition_date")
    other_crs = {"crs": {"type": "name", "properties": {"name": "EPSG:4258"}}}
    options = {
        "plain": [],
        "swapped": ["--swap-axes"],
        "keyed": ["--id-property", "name"],
        "dated": ["--partition-date", "2020-02-29"],
    }
    for i, (name, flags) in enumerate(options.items()):
        n = 10 * i
        features = [
            feature(n),
            feature(n + 1) | other_crs,
            feature(n + 2) | other_crs,
            feature(n + 3) | {"geometry": None},
        ]
        site.run("ingest", "gis.held", source(f"held/{name}", features), *flags, code=3)


def write_history(site: Site) -> None:
    """Run jobs in the daemon, and leave one table paused and another halted."""
    Path("geoberg.yaml").write_text(CONFIG + f"folders: [{HERE}/sources]\n")
    client = Site(HERE)
    client.env |= {"GEOBERG_WAREHOUSE": "", "GEOBERG_SOCKET": "geoberg.sock"}
    with subprocess.Popen([BINARY, "serve", "--config", HERE / "geoberg.yaml"], env=site.env) as daemon:
        try:
            while not Path("geoberg.sock").exists():
                assert daemon.poll() is None
                time.sleep(0.05)
            client.run("ingest", "gis.v3", HERE / "sources/appended/first.geojsonl")
            client.run("compact", "gis.many", "--sort", "hilbert")
            client.run("expire", "gis.many", "--older-than", "0s")
            for name in TABLES:
                client.run("audit", f"gis.{name}")
            client.run("compact", "gis.absent", code=1)
            client.run("jobs", "pause", "gis.v2")
            moved = Path("warehouse/gis/v3/data").rename("moved")
            client.run("compact", "gis.v3", "--force", code=1)
            moved.rename("warehouse/gis/v3/data")
            Path("said/jobs.json").write_text(client.run("jobs", "--json").stdout)
        finally:
            daemon.terminate()


def main() -> None:
    """Write the archive that the command line names."""
    archive = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        site = Site(HERE)
        said = Path("said")
        said.mkdir()
        write_formats(site)
        write_long_ledger(site)
        write_quarantine(site)
        write_history(site)
        for name in TABLES:
            site.run("export", f"gis.{name}", "--format", "seq", "-o", said / f"{name}.geojsonl")
        (said / "quarantine.json").write_text(site.run("quarantine", "list", "gis.held", "--json").stdout)
        site.run("quarantine", "export", "gis.held", "-o", said / "quarantine.geojsonl")

        shutil.copytree("warehouse", "before-retry")
        site.run("ingest", "gis.held", "--from-quarantine", "--allow-mixed-srid", code=3)
        site.run("export", "gis.held", "--format", "seq", "-o", said / "held-retried.geojsonl")
        shutil.rmtree("warehouse")
        Path("before-retry").rename("warehouse")

        with tarfile.open(archive, "w:gz", format=tarfile.USTAR_FORMAT) as packed:
            for path in sorted(
                p for top in ("said", "sources", "warehouse") for p in Path(top).rglob("*") if p.is_file()
            ):
                assert folder.encode() not in path.read_bytes(), f"{path} names the temporary folder"
                entry = tarfile.TarInfo(str(path))
                entry.size = path.stat().st_size
                with path.open("rb") as content:
                    packed.addfile(entry, content)


if __name__ == "__main__":
    main()
