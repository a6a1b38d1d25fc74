"""Times geoberg against its peers: bench.py [--runs N] [--dir FOLDER] [OPTION...] [SUITE...]"""

import argparse
import os
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import aged
import checks
import duckdb_extensions
import extracts
import formats
import growth
import layout
import nightly
import real_sets
import s3_distant
import scale
import wide
from harness import REFERENCE
from race import HEADER, Side, program, race
from workbench import Workbench, Workload

USUAL = Workload()
SHAPES = {
    "points": Workload(kind="points"),
    "footprints": Workload(kind="footprints"),
    "1,000 polygons of 10,000 vertices": Workload(1000, "coasts"),
    "100,000 features of 100 properties": Workload(100_000, flags=("-extra-properties=96",)),
    "17-digit coordinates": Workload(flags=("-all-digits",)),
}
FRAMINGS = {
    "collection, a feature a line": Workload(framing="collection"),
    "collection on one line": Workload(framing="one-line"),
    "pretty-printed": Workload(framing="pretty"),
}


def peer(*arguments: object) -> Callable[[], dict[str, Any]]:
    return program("peers.py", *arguments)


def ingest(b: Workbench, label: str, w: Workload, *flags: str, target: float = 1) -> None:
    source = b.source(w)
    ours = Side("geoberg", lambda: b.geoberg("ingest", "gis.assets", source, *flags), b.in_table)
    duckdb = Side("DuckDB", peer("duckdb_ingest", source, w.framing, b.parquet), b.in_parquet, target)
    race(f"Ingest, {label}", b.clear, b.runs, ours, duckdb)


def maintain(b: Workbench, label: str, w: Workload, *flags: str, target: float = 1, sedona: bool = False) -> None:
    """Race compaction, and then audit and export on the compacted table."""
    b.clear()
    b.load(w, *flags)
    reset, files = b.keep(), b.files()
    sides = [
        Side("geoberg", lambda: b.geoberg("compact", "gis.assets"), b.in_table),
        Side("DuckDB", peer("duckdb_compact", files, b.parquet), b.in_parquet, target),
        Side("SedonaDB", peer("sedona_compact", files, b.parquet), b.in_parquet, target),
    ]
    race(f"Compact, {label}", reset, b.runs, *sides[: 2 + sedona])

    reset()
    b.geoberg("compact", "gis.assets")
    reset, files = b.keep(), b.files()

    def findings(result: dict[str, Any]) -> tuple[object, int]:
        return result["findings"], 0

    sides = [
        Side("geoberg", lambda: b.geoberg("audit", "gis.assets", "--full"), findings),
        Side("DuckDB", peer("duckdb_audit", files), findings, target),
        Side("SedonaDB", peer("sedona_audit", files), findings, target),
    ]
    race(f"Audit, {label}", reset, b.runs, *sides[: 2 + sedona])
    exported = b.out / "export.json"
    ours = Side("geoberg", lambda: b.geoberg("export", "gis.assets", "--format", "seq", "-o", exported), b.in_export)
    race(
        f"Export, {label}",
        reset,
        b.runs,
        ours,
        Side("DuckDB", peer("duckdb_export", files, exported), b.in_export, target),
    )


def main_suite(b: Workbench) -> None:
    ingest(b, "1M", USUAL, target=2)
    ingest(b, "1M, reference partitioning", USUAL, *REFERENCE, target=2)
    maintain(b, "1M", USUAL, target=2, sedona=True)
    maintain(b, "1M, reference partitioning", USUAL, *REFERENCE, target=2)


def real_suite(b: Workbench) -> None:
    for name in (*real_sets.PACKED, real_sets.SHORELINES):
        with patch.dict(os.environ, BENCH_LONG_LINES="1" * (name == real_sets.SHORELINES)):
            ingest(b, name, Workload(real=name), target=2)
            maintain(b, name, Workload(real=name), target=2)


def pyiceberg_suite(b: Workbench) -> None:
    source = b.source(Workload(kind="footprints"))
    b.clear()
    b.geoberg("table", "create", "gis.assets")
    ours = Side("geoberg", lambda: b.geoberg("ingest", "gis.assets", source), b.in_table)
    theirs = Side("DuckDB, Shapely, PyIceberg", peer("pyiceberg_ingest", source, "seq", b.warehouse), b.in_table, 6)
    race("Ingest, 1M footprints", b.keep(), b.runs, ours, theirs)


def spark_suite(b: Workbench) -> None:
    source = b.source(Workload(100_000))
    b.clear()
    for table in ("gis.warm", "gis.assets"):
        b.geoberg("table", "create", table)
    ours = Side("geoberg", lambda: b.geoberg("ingest", "gis.assets", source), b.in_table)
    theirs = Side("PySpark, Shapely UDFs", program("spark_peer.py", "ingest", b.warehouse, source), b.in_table, 30)
    race("Ingest, 100,000", b.keep(), b.runs, ours, theirs)

    b.clear()
    for table in ("gis.warm", "gis.assets"):
        b.load(USUAL, table=table)
    ours = Side("geoberg", lambda: b.geoberg("compact", "gis.assets"), b.in_table)
    theirs = Side("Spark", program("spark_peer.py", "compact", b.warehouse), b.in_table, 8)
    race("Compact, 1M", b.keep(), b.runs, ours, theirs)


def snapshots_suite(b: Workbench) -> None:
    b.clear()
    b.load(Workload(100_000), drops=1000)
    source = b.source(Workload(100, seed=2000))
    ours = Side("geoberg", lambda: b.geoberg("ingest", "gis.assets", source), lambda _: (b.in_table()[0], 0))
    theirs = Side("PyIceberg", peer("pyiceberg_ingest", source, "seq", b.warehouse), ours.outcome, 5)
    reset = b.keep()
    race("100 features into 1,000 snapshots", reset, b.runs, ours, theirs)

    def left(_: object) -> tuple[object, int]:
        stored = sum(path.suffix in (".parquet", ".avro") for path in (b.warehouse / "gis" / "assets").rglob("*"))
        return (b.in_table()[0], len(b.table().snapshots()), stored), 0

    reset()
    b.load(Workload(20_000), drops=200, table="gis.warm")
    for table in ("gis.warm", "gis.assets"):
        b.geoberg("compact", table)
    ours = Side("geoberg", lambda: b.geoberg("expire", "gis.assets", "--older-than", "0s"), left)
    theirs = Side("Spark", program("spark_peer.py", "expire", b.warehouse), left, 5)
    race("Expire, 1,000 snapshots", b.keep(), b.runs, ours, theirs)


def shapes_suite(b: Workbench) -> None:
    for label, workload in SHAPES.items():
        ingest(b, label, workload)
        maintain(b, label, workload)


def framings_suite(b: Workbench) -> None:
    for label, workload in FRAMINGS.items():
        ingest(b, label, workload)


def s3_suite(b: Workbench) -> None:
    with s3_distant.distant(b) as remote:
        ingest(remote, "1M, S3 at 30 ms", USUAL, target=2)
        maintain(remote, "1M, S3 at 30 ms", USUAL, target=2)
        s3_distant.count_requests(remote)


SUITES = {name.removesuffix("_suite"): suite for name, suite in globals().copy().items() if name.endswith("_suite")}
SUITES |= {"layout": layout.report, "aged": aged.report, "checks": checks.report, "growth": growth.report}
SUITES |= {"sync": nightly.race_nights, "nights": nightly.report, "extracts": extracts.race_extracts}
SUITES |= {"formats": formats.report, "wide": wide.report, "scale": scale.report}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, help="3 by default; in the suite wide, 1 from 100,000 features")
    parser.add_argument("--dir", help="where to work; it needs 20 GB")
    parser.add_argument("--features", type=int, default=1_000_000, help="the larger size in the suite formats")
    parser.add_argument(
        "--sizes",
        type=lambda text: [int(size) for size in text.split(",")],
        metavar="N,N",
        help="the numbers of features in the suite wide, or the two in the suite scale",
    )
    parser.add_argument("--every-cell", action="store_true", help="in the suite wide, skip no load above 1M features")
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=", ".join(SUITES))
    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - set(SUITES):
        parser.error(f"no suite is named {min(unknown)}; choose from {', '.join(SUITES)}")
    SUITES["formats"] = partial(formats.report, features=arguments.features)
    SUITES["wide"] = partial(
        wide.report, sizes=arguments.sizes or wide.SIZES, runs=arguments.runs, every_cell=arguments.every_cell
    )
    SUITES["scale"] = partial(scale.report, sizes=arguments.sizes or scale.SIZES)
    for extension in ("spatial", "httpfs", "avro", "iceberg"):
        duckdb_extensions.import_extension(extension)
    print(HEADER)
    for name in arguments.suites or SUITES:
        with tempfile.TemporaryDirectory(prefix="geoberg-bench-", dir=arguments.dir) as folder:
            SUITES[name](Workbench(Path(folder), arguments.runs or 3))
