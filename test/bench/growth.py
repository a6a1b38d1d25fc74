"""Measures jobs on tables of many small files, each in the least memory that geoberg accepts from 256 MiB up."""

import json
import os
import re
import sqlite3
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from harness import ROOT
from workbench import Workbench

SIZES = (20_000, 200_000)
MODEST_MIB = 256
EXPIRE = ("expire", "--older-than", "0s")
HEADER = """
| Work | Files | --memory MiB | Peak MiB | Wall s | CPU s | CPU ms for 1,000 files | Commits |
|---|--:|--:|--:|--:|--:|--:|--:|"""


@contextmanager
def slow_commits(catalog: Path) -> Iterator[None]:
    """Hold the catalog's write lock for two seconds at a time, so that a commit waits one second on average."""
    stop = threading.Event()

    def hold() -> None:
        with closing(sqlite3.connect(catalog, isolation_level=None, timeout=60)) as db:
            while not stop.is_set():
                db.execute("BEGIN IMMEDIATE")
                stop.wait(2)
                db.execute("ROLLBACK")
                time.sleep(0.15)  # SQLite tries a lock ten times a second.

    holder = threading.Thread(target=hold)
    holder.start()
    try:
        yield
    finally:
        stop.set()
        holder.join()


def measure(b: Workbench, label: str, files: int, command: str, *args: object) -> dict[str, Any]:
    """Run a job and print its row. After a refusal, run it with the memory that it asks for."""
    memory = MODEST_MIB
    while True:
        try:
            result = b.geoberg(command, "gis.assets", *args, "--memory", f"{memory}MiB")
            break
        except AssertionError as failure:
            asked = re.search(r"pass --memory (\d+)MiB", str(failure))
            if not asked or int(asked[1]) <= memory:
                raise
            memory = int(asked[1])
    peak = result["rss"] / 2**20
    cells = [label, f"{files:,}", memory, f"{peak:.0f}" + ", missed" * (peak > memory), f"{result['wall']:.2f}"]
    cells += [f"{result['cpu']:.2f}", f"{result['cpu'] / files * 1e6:.0f}", result.get("commits", "")]
    print("|", " | ".join(map(str, cells)), "|", flush=True)
    return result


def drop(b: Workbench, name: str, ids: str) -> Path:
    """Write 100 points."""
    path = b.folder / f"{name}.json"
    with path.open("w") as file:
        for i in range(100):
            point = {"type": "Point", "coordinates": [i / 10, 50]}
            print(json.dumps({"type": "Feature", "id": ids.format(i), "geometry": point, "properties": {}}), file=file)
    return path


def measure_all(b: Workbench, files: int) -> None:
    b.clear()
    subprocess.run([ROOT / "build" / "manyfiles", f"-warehouse={b.warehouse}", f"-files={files}"], check=True)
    measure(b, "Plan a compaction", files, "compact", "--dry-run")
    measure(b, "Status", files, "status")
    assert measure(b, "Audit", files, "audit")["files_checked"] > files * 0.99
    assert measure(b, "Audit again", files, "audit")["files_checked"] == 0
    measure(b, "Append 100 features", files, "ingest", drop(b, "new", "new-{}"))
    upsert = measure(b, "Upsert 100 features", files, "ingest", drop(b, "known", "asset-{}-0"), "--mode", "upsert")
    assert upsert["replaced"] == 1000, "the table has each row ten times"
    measure(b, "Expire", files, *EXPIRE)
    measure(b, "Expire, with orphans", files, *EXPIRE, "--orphans")
    with slow_commits(b.warehouse / "catalog.db"):
        measure(b, "Append, slow commits", files, "ingest", drop(b, "newer", "newer-{}"))
        measure(b, "Compact, slow commits", files, "compact")
        measure(b, "Expire all the old files, dry run", files, *EXPIRE, "--dry-run")
        assert measure(b, "Expire all the old files, slow commits", files, *EXPIRE)["files_deleted"] > files * 0.9


def report(b: Workbench) -> None:
    """Work in memory where the system allows it: a disk would take an hour to sync so many files."""
    print(HEADER)
    for files in SIZES:
        with tempfile.TemporaryDirectory(dir="/dev/shm" if os.access("/dev/shm", os.W_OK) else b.folder) as folder:
            measure_all(Workbench(Path(folder), 1), files)
