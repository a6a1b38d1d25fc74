"""A full extract every night, of which a hundredth has changed."""

import random
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from harness import REFERENCE
from layout import show
from race import Side, program, race
from real_sets import FIRST_ID, PACKED
from workbench import Workbench, Workload

CHANGES = ("added", "changed", "removed")
PROPERTIES = re.compile(rb'"properties":\{(?:"surveyed":\d+,)?(?=")')


def next_night(lines: Iterable[bytes], night: int) -> Iterator[bytes]:
    """Of each 400 features, change two, remove one and add one."""
    chance = random.Random(night)
    for line in lines:
        lot = chance.randrange(400)
        if lot < 2:
            yield PROPERTIES.sub(b'"properties":{"surveyed":%d,' % night, line, 1)
        elif lot > 2:
            yield line
        if lot == 3:
            yield FIRST_ID.sub(b'{"type":"Feature","id":"%016x",' % chance.getrandbits(64), line)


def write_next(last: Path, night: int, path: Path) -> Path:
    with last.open("rb") as lines, path.open("wb") as file:
        file.writelines(next_night(lines, night))
    return path


def counts(result: dict[str, Any]) -> tuple[object, int]:
    return [result[change] for change in CHANGES], 0


def race_a_night(b: Workbench, label: str, first: Path, *flags: str, spark: bool = False) -> None:
    b.clear()
    b.geoberg("ingest", "gis.assets", first, *flags)
    tonight = write_next(first, 1, b.folder / "tonight.geojsonl")
    # DuckDB compares with its own copy of the last night, as it respells numbers such as 6e-05.
    last = b.folder / "last.parquet"
    program("peers.py", "duckdb_ingest", first, "seq", last)()
    sides = [
        Side("geoberg", lambda: b.geoberg("ingest", "gis.assets", tonight, "--mode", "sync"), counts),
        Side("DuckDB", program("peers.py", "duckdb_difference", [str(last)], tonight), counts, 2),
    ]
    if spark:
        warm = b.source(Workload(100_000))
        b.geoberg("ingest", "gis.warm", warm)
        merge = program("spark_peer.py", "merge", b.warehouse, write_next(warm, 1, b.folder / "warm.geojsonl"), tonight)
        sides.append(Side("Spark's MERGE INTO", merge, counts, 10))
    race(f"Sync, {label}", b.keep(), b.runs, *sides)


def race_nights(b: Workbench) -> None:
    race_a_night(b, "1M", b.source(Workload()), spark=True)
    race_a_night(b, "1M, reference partitioning", b.source(Workload()), *REFERENCE)
    for name in PACKED:
        race_a_night(b, name, b.source(Workload(real=name)))
    race_a_night(b, "1,000", b.source(Workload(1000)))


def bytes_in(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def content(rows: Any) -> dict[str, object]:
    found = {row["asset_id"]: (bytes(row["geom_wkb"]), dict(row["properties"])) for row in rows.to_pylist()}
    assert len(found) == len(rows)
    return dict(found)


def fourteen_nights(b: Workbench, name: str) -> None:
    b.clear()
    extract = b.source(Workload(real=name))
    b.geoberg("ingest", "gis.assets", extract, "--mode", "sync")
    one_night = bytes_in(b.warehouse)
    for night in range(1, 15):
        last, extract = extract, write_next(extract, night, b.folder / f"night-{night}.geojsonl")
        last.unlink()
        b.geoberg("ingest", "gis.assets", extract, "--mode", "sync")
    ratio = bytes_in(b.warehouse) / one_night
    b.geoberg("ingest", "gis.last", extract)
    columns = ("asset_id", "geom_wkb", "properties")
    synced, last_night = (b.table(t).scan(selected_fields=columns).to_arrow() for t in ("gis.assets", "gis.last"))
    assert content(synced) == content(last_night)
    assert program("spark_peer.py", "compare", b.warehouse, "gis.last")()["rows"] == len(synced)
    label = f"{name}: bytes on disk after 14 nights, equal to the last in PyIceberg and Spark"
    show(label, f"{ratio:.2f}x {one_night / 1e6:.0f} MB", "at most 1.4x", ratio <= 1.4)


def ten_million(b: Workbench) -> None:
    b.clear()
    first = b.source(Workload(10_000_000))
    b.geoberg("ingest", "gis.assets", first)
    tonight = write_next(first, 1, b.folder / "tonight.geojsonl")
    result = b.geoberg("ingest", "gis.assets", tonight, "--mode", "sync", "--memory", "512MiB")
    assert result["unchanged"] + result["changed"] + result["removed"] == 10_000_000
    peak = result["rss"] / 2**20
    show("10M: sync with --memory 512MiB", f"{peak:.0f} MiB, {result['wall']:.1f} s", "512 MiB", peak <= 512)
    diff = b.geoberg("diff", "gis.assets", "--memory", "512MiB")
    assert counts(diff) == counts(result)
    peak = diff["rss"] / 2**20
    show("10M: diff of that night", f"{peak:.0f} MiB, {diff['wall']:.1f} s", "512 MiB", peak <= 512)


def report(b: Workbench) -> None:
    print("\n| Check | Measured | Target |\n|---|---|---|")
    for name in PACKED:
        fourteen_nights(b, name)
    ten_million(b)
