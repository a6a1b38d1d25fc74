"""The whole loop within 1 GiB, on a table and on one that is many times as large."""

import os
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from unittest.mock import patch

from nightly import bytes_in
from race import run, seconds
from workbench import Workbench, Workload

SIZES = (10_000_000, 100_000_000)
TABLE = "gis.assets"
DROPS = 10
# A drop has several files, so that they are generated at once.
FILES = 4
MEMORY_MIB = 1024
COUNT_LINES = ("bash", "-c", r'exec "$@" > >(echo "{\"lines\": $(wc -l)}")', "bash")

type Figures = dict[str, dict[str, float]]


def loop(b: Workbench, features: int) -> Figures:
    """Return each job's wall time, and the peaks of its memory, its spill and all that was on the disk."""
    figures: Figures = {}
    spill = (b.folder / "spill").resolve()
    spill.mkdir(exist_ok=True)

    def job(kind: str, *args: object) -> dict[str, Any]:
        command = (
            b.binary,
            kind,
            TABLE,
            *args,
            "--config",
            b.config,
            f"--memory={MEMORY_MIB}MiB",
            "--spill-dir",
            spill,
        )
        os.sync()
        with patch.dict(os.environ, BENCH_SPILL=str(spill)):
            result = run(*COUNT_LINES, *command) if kind == "export" else run(*command, "--json")
        now = {"rss": result["rss"], "spill": result.get("spill", 0)}
        now["disk"] = bytes_in(b.folder) + now["spill"]
        so_far = figures.setdefault(kind, dict.fromkeys(("wall", *now), 0))
        so_far |= {key: max(so_far[key], value) for key, value in now.items()} | {
            "wall": so_far["wall"] + result["wall"]
        }
        peaks = f"{now['rss'] / 2**20:.0f} MiB, {now['spill'] / 1e6:,.0f} MB spilled"
        print(f"{features:,}: {kind}: {seconds(result['wall'])} s, {peaks}", flush=True)
        return result

    b.clear()
    for drop in range(DROPS):
        parts = (Workload(features // DROPS // FILES, seed=drop * FILES + n + 1) for n in range(FILES))
        with ThreadPoolExecutor() as pool:
            files = list(pool.map(b.source, parts))
        job("ingest", *files)
        for file in files:
            file.unlink()
    job("compact")
    assert job("audit", "--full")["findings"] == 0
    assert job("export", "--format", "seq")["lines"] == features
    job("expire", "--older-than", "0s")
    assert [int(each.summary["total-records"]) for each in b.table().snapshots()] == [features]
    b.clear()
    return figures


def report(b: Workbench, sizes: Sequence[int] = SIZES) -> None:
    """The first size tells how many features the disk holds, and the last is cut to that."""
    few, many = (size - size % (DROPS * FILES) for size in (sizes[0], sizes[-1]))
    small = loop(b, few)
    room = int(0.85 * shutil.disk_usage(b.folder).free * few / max(job["disk"] for job in small.values()))
    if room < many:
        many = max(few, room - room % 1_000_000)
        print(f"The disk has room for {many:,} features.", flush=True)
    large = loop(b, many)
    print(f"\n| {few:,} / {many:,} features | Wall s | Time for each feature | Peak MiB | Peak spill MB |")
    print("|---|--:|--:|--:|--:|")
    for kind in small:
        pair = (small[kind], large[kind])
        cells = [
            kind.capitalize(),
            " / ".join(seconds(job["wall"]) for job in pair),
            f"{large[kind]['wall'] / many / (small[kind]['wall'] / few):.2f}x",
            " / ".join(f"{job['rss'] / 2**20:.0f}" + ", missed" * (job["rss"] > MEMORY_MIB << 20) for job in pair),
            " / ".join(f"{job['spill'] / 1e6:,.0f}" for job in pair),
        ]
        print("|", " | ".join(cells), "|", flush=True)
