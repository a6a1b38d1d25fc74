"""Every command through every interface, on both partitionings, against DuckDB where it can do the job."""

import os
import shutil
import statistics
import subprocess
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from operator import itemgetter
from pathlib import Path
from typing import Any

import peers
from extracts import fills
from harness import REFERENCE
from interfaces import INTERFACES, TABLE, Job
from nightly import counts, write_next
from race import program, seconds
from workbench import Workbench, Workload

SIZES = (1000, 1_000_000, 10_000_000)
PARTITIONINGS = {"default": (), "reference": REFERENCE}
DROPS = 10
# About 1% of the features.
TALL = 42.6

# What a run found or left, which must be equal on both sides.
type Outcome = Callable[[dict[str, Any]], object]


@dataclass
class Row:
    """One job on one size. Its cells are geoberg's times, by partitioning and interface."""

    peer: float | None = None
    outcome: object = None
    cells: dict[tuple[str, str], float] = field(default_factory=dict)

    def cell(self, partitioning: str, interface: str) -> str:
        wall = self.cells.get((partitioning, interface))
        return "" if wall is None else f"{seconds(wall)} s" + (f", {self.peer / wall:.2f}x" if self.peer else "")


class Sheet:
    """The measurements on one number of features."""

    def __init__(self, b: Workbench, features: int, runs: int, every_cell: bool) -> None:
        self.b, self.features, self.runs, self.every_cell = b, features, runs, every_cell
        self.rows: dict[str, Row] = {}

    def median(self, reset: Callable[[], None], work: Callable[[], dict[str, Any]]) -> dict[str, Any]:
        """Return the last run's result, with the median of the times."""
        results = []
        for _ in range(self.runs):
            reset()
            results.append(work())
        return results[-1] | {"wall": statistics.median(result["wall"] for result in results)}

    def peer(self, label: str, outcome: Outcome, *command: object, script: str = "peers.py") -> None:
        """Time DuckDB, unless it has done this job already."""
        if label not in self.rows:
            result = self.median(self.b.clear_out, program(script, *command))
            self.rows[label] = Row(result["wall"], outcome(result))
            print(f"{self.features:,}: {label}, DuckDB: {seconds(result['wall'])} s", flush=True)

    def interfaces(self, job: Job, partitioning: str) -> list[str]:
        if job.kind != "ingest":
            return ["shell", "socket"]
        # These loads take most of the suite's time. The daemon still meets each framing and each partitioning.
        gzipped = job.source is not None and job.source.suffix == ".gz"
        return list(INTERFACES) if self.every_cell or gzipped == (partitioning == "reference") else ["shell"]

    def ours(self, label: str, partitioning: str, job: Job, reset: Callable[[], None], outcome: Outcome) -> None:
        """Time a job through each interface. Without a peer, the interfaces must agree with one another."""
        row = self.rows.setdefault(label, Row())
        for interface in self.interfaces(job, partitioning):
            result = self.median(reset, partial(INTERFACES[interface], self.b, job))
            found, place = outcome(result), f"{self.features:,}: {label}, {partitioning}, {interface}"
            assert row.outcome in (None, found), f"{place}: {found}, but the other side has {row.outcome}"
            row.outcome, row.cells[partitioning, interface] = found, result["wall"]
            print(f"{place}: {row.cell(partitioning, interface)}", flush=True)

    def in_table(self, _: object) -> int:
        summary = self.b.table().current_snapshot().summary
        return int(summary["total-records"]) - int(summary["total-position-deletes"] or 0)

    def in_parquet(self, _: object) -> int:
        return int(peers.connect(spatial=False).execute(f"SELECT count(*) FROM '{self.b.parquet}'").fetchone()[0])

    def maintain(self, partitioning: str) -> None:
        """Compact a table of several drops, and then audit it, export it and delete from it."""
        b, exported = self.b, self.b.out / "export.json"

        def lines(_: object) -> int:
            return int(subprocess.check_output(["wc", "-l", exported]).split()[0])

        b.clear()
        b.load(Workload(self.features), *PARTITIONINGS[partitioning], drops=DROPS)
        self.peer("Compact", self.in_parquet, "duckdb_compact", b.files(), b.parquet)
        self.ours("Compact", partitioning, Job("compact"), b.keep(), self.in_table)
        b.geoberg("expire", TABLE, "--older-than", "0s")
        reset, files = b.keep(), b.files()
        self.peer("Audit", itemgetter("findings"), "duckdb_audit", files)
        self.ours("Audit", partitioning, Job("audit", {"full": True}), reset, itemgetter("findings"))
        self.peer("Export", lines, "duckdb_export", files, exported)
        self.ours("Export", partitioning, Job("export", {"format": "seq"}, output=exported), reset, lines)
        tall = f"properties['height']::DOUBLE > {TALL}"
        self.peer("Delete by filter", self.in_parquet, "duckdb_delete", files, tall, b.parquet)
        delete = Job("delete", {"where": f"height > {TALL}"})
        self.ours("Delete by filter", partitioning, delete, reset, lambda _: self.features - self.in_table(None))

    def load_peer(self, nights: dict[str, tuple[Path, Path]]) -> None:
        for suffix, (first, second) in nights.items():
            self.peer(f"Ingest{suffix}", self.in_parquet, "duckdb_ingest", first, "seq", self.b.parquet)
            last = Path(self.b.parquet).rename(self.b.folder / "last.parquet")
            self.peer(f"Sync{suffix}", counts, "duckdb_difference", [str(last)], second)
            last.unlink()

    def load(self, partitioning: str, nights: dict[str, tuple[Path, Path]]) -> None:
        """Ingest one night's extract and sync the next, which leaves a table of two snapshots."""
        self.b.clear()
        self.b.geoberg("table", "create", TABLE, *PARTITIONINGS[partitioning])
        reset = self.b.keep()
        for suffix, (first, _) in nights.items():
            self.ours(f"Ingest{suffix}", partitioning, Job("ingest", source=first), reset, self.in_table)
        reset = self.b.keep()
        for suffix, (_, second) in nights.items():
            self.ours(f"Sync{suffix}", partitioning, Job("ingest", {"mode": "sync"}, second), reset, counts)

    def look_back(self, partitioning: str) -> None:
        b = self.b
        reset, table = b.keep(), b.table()
        newest = table.current_snapshot()
        self.peer("Diff", counts, "duckdb_diff", table.metadata_location, newest.parent_snapshot_id, newest.snapshot_id)
        self.ours("Diff", partitioning, Job("diff"), reset, counts)
        self.ours("Status", partitioning, Job("status"), reset, self.in_table)
        self.ours("History", partitioning, Job("history"), reset, itemgetter("total"))
        self.ours("Tag", partitioning, Job("tag", {"name": "kept"}), reset, lambda _: sorted(b.table().refs()))
        self.ours("Rollback", partitioning, Job("rollback", {"to": "previous"}), reset, self.in_table)
        expire = Job("expire", {"older_than": "0s"})
        self.ours("Expire", partitioning, expire, reset, lambda _: len(b.table().snapshots()))

    def measure(self) -> None:
        b = self.b
        with ThreadPoolExecutor(os.process_cpu_count()) as pool:
            drops = list(pool.map(b.source, (Workload(self.features // DROPS, seed=n + 1) for n in range(DROPS))))
        for partitioning in PARTITIONINGS:
            self.maintain(partitioning)
        b.clear()
        b.keep()  # Frees the last table's disk space.

        first = join(drops, b.folder / "first.geojsonl")
        self.peer("Inspect a file", fills, "inspect", first, script="extracts_peer.py")
        self.ours("Inspect a file", "default", Job("inspect", source=first), b.clear, fills)
        second = write_next(first, 1, b.folder / "second.geojsonl")
        with ThreadPoolExecutor() as pool:
            first_gzipped, second_gzipped = pool.map(compress, (first, second))
        nights = {"": (first, second), ", gzipped": (first_gzipped, second_gzipped)}
        self.load_peer(nights)
        for partitioning in PARTITIONINGS:
            self.load(partitioning, nights)
            self.look_back(partitioning)
        for path in (first, second, first_gzipped, second_gzipped):
            path.unlink()

    def show(self) -> None:
        columns = list(product(PARTITIONINGS, INTERFACES))
        titles = [face.capitalize() if layout == "default" else f"Reference: {face}" for layout, face in columns]
        print(f"\n| {self.features:,} features | DuckDB |", " | ".join(titles), "|")
        print("|---|--:|" + "---|" * len(columns))
        for label, row in sorted(self.rows.items(), key=lambda item: (not item[1].peer, item[0])):
            cells = [label, f"{seconds(row.peer)} s" if row.peer else "", *(row.cell(*column) for column in columns)]
            print("|", " | ".join(cells), "|", flush=True)


def join(parts: list[Path], path: Path) -> Path:
    with path.open("wb") as whole:
        for part in parts:
            with part.open("rb") as file:
                shutil.copyfileobj(file, whole)
            part.unlink()
    return path


def compress(path: Path) -> Path:
    """The default level would take minutes."""
    subprocess.run(["gzip", "-1", "--keep", path], check=True)
    return path.with_name(f"{path.name}.gz")


def report(b: Workbench, sizes: Sequence[int] = SIZES, runs: int | None = None, every_cell: bool = False) -> None:
    sheets = []
    for size in sizes:
        large = size > 1_000_000
        sheets.append(Sheet(b, size, 1 if large else runs or (3 if size < 100_000 else 1), every_cell or not large))
        sheets[-1].measure()
    for sheet in sheets:
        sheet.show()
