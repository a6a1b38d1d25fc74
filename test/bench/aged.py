"""A year of daily drops with weekly upkeep under default settings, against the same rows loaded in one go."""

import datetime as dt
import json
import random
import re
import shlex
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import peers
from client import ask
from harness import REFERENCE
from layout import centres, share_read, show
from real_sets import FIRST_ID, PACKED
from workbench import Workbench, Workload

DAYS = [dt.date(2026, 1, 1) + dt.timedelta(day) for day in range(365)]


def write_drops(source: Path, folder: Path) -> list[Path]:
    """Deal a sequence's features out to the days, shuffled and with random ids."""
    lines = source.read_bytes().splitlines()
    chance = random.Random(1)
    chance.shuffle(lines)
    folder.mkdir(exist_ok=True)
    drops = [folder / f"{day}.geojsonl" for day in DAYS]
    for number, drop in enumerate(drops):
        with drop.open("wb") as file:
            for line in lines[number :: len(DAYS)]:
                file.write(FIRST_ID.sub(b'{"type":"Feature","id":"%016x",' % chance.getrandbits(64), line) + b"\n")
    return drops


def live_a_year(b: Workbench, table: str, drops: list[Path], each_week: Callable[[int], None], *flags: str) -> int:
    """Have the daemon run the year's jobs. Return the bytes that compaction rewrote."""
    rewritten = 0
    b.geoberg("table", "create", table, *flags)
    with b.daemon() as socket:
        for number, (day, drop) in enumerate(zip(DAYS, drops, strict=True), 1):
            ask(socket, "ingest", table, sources=[str(drop)], partition_date=str(day))
            if number % 7 == 0:
                rewritten += ask(socket, "compact", table)["bytes_rewritten"]
                ask(socket, "expire", table, older_than="0s")
                each_week(number)
    return rewritten


def window_side(files: list[str]) -> float:
    """Return 0.1°, or a hundredth of the extent where that is less."""
    extent = "greatest(max(bbox_max_x) - min(bbox_min_x), max(bbox_max_y) - min(bbox_min_y))"
    return min(0.1, float(peers.connect().execute(f"SELECT {extent} FROM read_parquet({files})").fetchone()[0]) / 100)


def in_one_go(b: Workbench, drops: list[Path]) -> list[str]:
    table = f"gis.whole_{len(drops)}"
    b.geoberg("ingest", table, *drops)
    return b.files(table)


def query(b: Workbench, table: str, where: str) -> tuple[float, int]:
    """Return DuckDB's seconds and bytes for all columns of the rows that match, with nothing cached."""
    db = peers.connect(spatial=False)
    db.load_extension("iceberg")
    scan = f"iceberg_scan('{b.table(table).metadata_location.removeprefix('file://')}')"
    before, started = peers.bytes_read(), time.perf_counter()
    (rows,) = db.execute(f"SELECT count(hash(t)) FROM {scan} t WHERE {where}").fetchone()
    assert rows > 0, where
    return time.perf_counter() - started, peers.bytes_read() - before


def compare_windows(b: Workbench, label: str, side: float) -> None:
    """Time the same windows on both tables. They take turns, as the machine's speed drifts."""
    times = []
    for x, y in centres(b.files(), 15):
        meets = f"bbox_min_x <= {x + side / 2}::DOUBLE AND bbox_max_x >= {x - side / 2}::DOUBLE"
        meets += f" AND bbox_min_y <= {y + side / 2}::DOUBLE AND bbox_max_y >= {y - side / 2}::DOUBLE"
        times.append([query(b, table, meets)[0] for table in ("gis.assets", "gis.reference")])
    ours, theirs = map(statistics.median, zip(*times, strict=True))
    measured = f"{ours:.3f} s against {theirs:.2f} s, {theirs / ours:.0f}x"
    show(f"{label}: DuckDB's window, against the reference partitioning", measured, "50x", theirs >= 50 * ours)


def follow_status(b: Workbench, table: str) -> dict[str, Any]:
    """Run every command in the advice, and return the status that gave it."""
    status: dict[str, Any] = b.geoberg("status", table)["tables"][0]
    for line in status["advice"]:
        for command in re.findall(r"`geoberg ([^`]+)`", line):
            b.geoberg(*shlex.split(command))
    return status


def report_year(b: Workbench, label: str, source: Path) -> None:
    b.clear()
    drops, ratios = write_drops(source, b.folder / "drops"), []

    def compare(days: int) -> None:
        if days > 31:
            whole = in_one_go(b, drops[:days])
            side = window_side(whole)
            ratios.append(share_read(b.files(), side) / share_read(whole, side))
            for file in whole:
                Path(file).unlink()

    rewritten = live_a_year(b, "gis.assets", drops, compare)
    files, (rows, size), whole = b.files(), b.in_table(), in_one_go(b, drops)
    side = window_side(whole)
    measured = f"{statistics.median(ratios):.2f}x, at worst {max(ratios):.2f}x"
    show(f"{label}: rows that a window reads, against one load", measured, "at most 1.5x", max(ratios) <= 1.5)
    show(f"{label}: data files", str(len(files)), "at most 15", len(files) <= 15)
    show(
        f"{label}: bytes rewritten", f"{rewritten / size:.1f}x {size / 1e6:.0f} MB", "at most 7x", rewritten <= 7 * size
    )
    ids = [json.loads(drop.read_bytes().split(b"\n", 1)[0])["id"] for drop in drops[::18]]
    for_id = statistics.mean(query(b, "gis.assets", f"asset_id = '{each}'")[1] for each in ids) / size
    for_day = query(b, "gis.assets", f"partition_date = DATE '{DAYS[-1]}'")[1] / size
    measured = f"{for_id:.1%}, {for_day:.1%}"
    show(f"{label}: bytes read for an id, for the last day", measured, "at most 5%", max(for_id, for_day) <= 0.05)

    live_a_year(b, "gis.reference", drops, lambda _: None, *REFERENCE)
    compare_windows(b, label, side)
    before = share_read(b.files("gis.reference"), side)
    status = follow_status(b, "gis.reference")
    after = share_read(b.files("gis.reference"), side)
    assert b.digest(b.files("gis.reference"))[0] == rows
    ratio = after / share_read(whole, side)
    show(f"{label}: the reference partitioning after following status", f"{ratio:.2f}x", "at most 1.5x", ratio <= 1.5)
    pairs = [(status["layout_score"], before), (status["best_score"], after)]
    measured = ", ".join(f"{said:.2%} for {true:.2%}" for said, true in pairs)
    close = all(abs(said / true - 1) <= 0.2 for said, true in pairs)
    show(f"{label}: its score, and the estimate", measured, "within 20%", close)


def after_a_small_upsert(b: Workbench) -> None:
    b.clear()
    b.load(Workload(), drops=1)
    size = b.in_table()[1]
    lines = b.source(Workload()).read_bytes().splitlines(keepends=True)
    changed = b.folder / "changed.geojsonl"
    changed.write_bytes(b"".join(random.Random(1).sample(lines, 100)))
    assert b.geoberg("ingest", "gis.assets", changed, "--mode", "upsert")["replaced"] == 100
    share = b.geoberg("compact", "gis.assets")["bytes_rewritten"] / size
    show("1M: bytes rewritten after 100 upserted rows", f"{share:.1%}", "at most 2%", share <= 0.02)


def report(b: Workbench) -> None:
    print("\n| Check | Measured | Target |\n|---|---|---|")
    for name in PACKED:
        report_year(b, name, b.source(Workload(real=name)))
    report_year(b, "1M generated", b.source(Workload()))
    after_a_small_upsert(b)
