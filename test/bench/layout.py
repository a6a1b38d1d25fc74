"""Measures what compaction's layouts cost a reader, from the footers and with DuckDB."""

import json
import statistics
from pathlib import Path
from typing import Any

import numpy as np
import peers
import pyarrow.parquet as pq
from harness import REFERENCE
from race import program
from workbench import Workbench, Workload

SIDES = ["bbox_min_x", "bbox_min_y", "bbox_max_x", "bbox_max_y"]


def centres(files: list[str], count: int) -> list[tuple[float, float]]:
    """Return the centres of the same pseudo-random features, whatever their order in the files."""
    centre = "(bbox_min_x + bbox_max_x) / 2, (bbox_min_y + bbox_max_y) / 2"
    query = f"SELECT {centre} FROM read_parquet({files}) ORDER BY hash(asset_id) LIMIT {count}"
    return list(peers.connect().execute(query).fetchall())


def row_groups(files: list[str]) -> Any:
    """Return the rows and the box of each row group."""
    groups = []
    for footer in map(pq.read_metadata, files):
        for group in map(footer.row_group, range(footer.num_row_groups)):
            stats = [group.column(footer.schema.names.index(side)).statistics for side in SIDES]
            groups.append([group.num_rows, stats[0].min, stats[1].min, stats[2].max, stats[3].max])
    return np.array(groups)


def share_read(files: list[str], side: float = 0.1) -> float:
    """Return the share of rows in the row groups that a window meets, over 2,000 windows."""
    rows, min_x, min_y, max_x, max_y = row_groups(files).T
    x, y = np.array(centres(files, 2000)).T[:, :, None]
    meets = (min_x <= x + side / 2) & (max_x >= x - side / 2) & (min_y <= y + side / 2) & (max_y >= y - side / 2)
    return float((meets @ rows).mean() / rows.sum())


def show(check: str, measured: str, target: str, met: bool = True) -> None:
    print(f"| {check} | {measured} | {target}{'' if met else ', missed'} |", flush=True)


def shares_by_order(b: Workbench, orders: list[str]) -> dict[str, float]:
    """Compact a copy of the table in each order, with as many row groups as packed order has."""
    reset, rows = b.keep(), int(row_groups(b.files())[:, 0].sum())
    b.geoberg("compact", "gis.assets")
    shares, groups = {"packed": share_read(b.files())}, len(row_groups(b.files()))
    for order in orders:
        reset()
        b.table().transaction().set_properties(
            {"write.parquet.row-group-limit": -(-rows // groups)}
        ).commit_transaction()
        b.geoberg("compact", "gis.assets", "--sort", order)
        shares[order] = share_read(b.files())
    return shares


def listed(shares: dict[str, float]) -> str:
    return ", ".join(f"{order} {share:.2%}" for order, share in shares.items())


def against_duckdb(b: Workbench, label: str) -> None:
    """Compare the compacted table with DuckDB's Hilbert-sorted file, written with its defaults."""
    files = b.files()
    program("peers.py", "duckdb_compact", files, b.parquet, "(COMPRESSION zstd)")()
    size, peer_size = sum(Path(file).stat().st_size for file in files), Path(b.parquet).stat().st_size
    ratio = f"{size / peer_size:.3f}x DuckDB's sorted file"
    if len(files) > 1:
        # Buckets part neighbours, which costs any writer some compression.
        alike = 0
        for file in files:
            program("peers.py", "duckdb_compact", [file], b.out / "bucket.parquet", "(COMPRESSION zstd)")()
            alike += (b.out / "bucket.parquet").stat().st_size
        ratio = f"{size / alike:.3f}x DuckDB's sorted files of the same buckets, {size / peer_size:.3f}x its one file"
    show(f"{label}: bytes on disk", f"{size / 1e6:.1f} MB, {ratio}", "at most 1.05x")
    windows = json.dumps(centres(files, 100))
    ours, theirs = (program("peers.py", "duckdb_query", paths, windows)() for paths in (files, [b.parquet]))
    assert ours["rows"] == theirs["rows"]
    few, many = ours["bytes"] / 1e6, theirs["bytes"] / 1e6
    read = f"{few:.1f} MB against {many:.1f} MB, {many / few:.1f}x fewer"
    show(f"{label}: bytes that DuckDB reads for a window", read, "5x fewer")
    our_time, their_time = program("peers.py", "duckdb_scan", files, [b.parquet])()["seconds"]
    scan = f"{our_time:.2f} s against {their_time:.2f} s, {our_time / their_time:.2f}x"
    show(f"{label}: DuckDB's full scan", scan, "at most 1.15x")


def after_a_small_append(b: Workbench, label: str) -> None:
    size = b.in_table()[1]
    b.geoberg("ingest", "gis.assets", b.source(Workload(10_000, seed=500)))
    rewritten = b.geoberg("compact", "gis.assets")["bytes_rewritten"]
    show(f"{label}: bytes rewritten after a 1% append", f"{rewritten / size:.1%}", "at most 10%")


def in_little_memory(b: Workbench, features: int) -> tuple[float, float, float]:
    """Return the time, peak memory and share read of a compaction within 512 MiB."""
    b.clear()
    b.load(Workload(features))
    reset, samples = b.keep(), []
    for _ in range(b.runs):
        reset()
        samples.append(b.geoberg("compact", "gis.assets", "--memory", "512MiB"))
    return statistics.median(s["wall"] for s in samples), max(s["rss"] for s in samples), share_read(b.files())


def report(b: Workbench) -> None:
    print("\n| Check | Measured | Target |\n|---|---|---|")
    b.clear()
    b.load(Workload())
    show("1M: rows read", listed(shares_by_order(b, ["hilbert"])), "at most 2%, and half of Hilbert's")
    for label, flags, target in [("1M", (), ""), ("1M, reference partitioning", REFERENCE, "at most 10%")]:
        b.clear()
        b.load(Workload(), *flags)
        before = share_read(b.files())
        b.geoberg("compact", "gis.assets")
        show(f"{label}: rows read before and after", f"{before:.2%}, {share_read(b.files()):.2%}", target)
        against_duckdb(b, label)
        after_a_small_append(b, label)
    for kind in ("points", "lines", "city"):
        b.clear()
        b.load(Workload(kind=kind))
        show(
            f"1M {kind}: rows read",
            listed(shares_by_order(b, ["hilbert", "h3", "bbox"])),
            "at most 1.1x the best other",
        )
    (small, _, small_share), (large, peak, share) = in_little_memory(b, 1_000_000), in_little_memory(b, 10_000_000)
    show("10M in one partition, `--memory 512MiB`: peak memory", f"{peak / 2**20:.0f} MiB", "at most 512 MiB")
    show("The same: time", f"{large:.1f} s, {large / small:.1f}x that of 1M with the same budget", "at most 12x")
    show("The same: rows read", f"{share:.2%} against {small_share:.2%} for 1M", "no more")
