"""This build against another commit, on the same layouts. By default that shows what the checksums cost."""

import os
import statistics
import subprocess

from harness import REFERENCE, ROOT
from layout import show
from race import run
from workbench import Workbench, Workload

# The last release without them.
BASE = os.environ.get("BENCH_BASE", "f2615c8")
# The release wrote no Bloom filters, and they are no check.
NO_FILTERS = ("--property", "write.parquet.bloom-filter-enabled.column.asset_id=false")
# A difference of 3% needs many more runs than a race does.
RUNS_EACH = 5
TIMES = ("wall", "cpu")


def build_base() -> str:
    folder = ROOT / "build" / BASE
    if not (folder / "geoberg").exists():
        folder.mkdir(exist_ok=True)
        source = subprocess.run(["git", "archive", BASE], cwd=ROOT, capture_output=True, check=True).stdout
        subprocess.run(["tar", "--extract"], cwd=folder, input=source, check=True)
        subprocess.run(["go", "build", "-ldflags", "-s -w", "-o", "geoberg", "./cmd/geoberg"], cwd=folder, check=True)
    return str(folder / "geoberg")


def start_up(sides: list[Workbench]) -> list[dict[str, float]]:
    """Return the median times of a command that does nothing."""
    turns = [[run(side.binary, "--version") for side in sides] for _ in range(25)]
    return [
        {key: statistics.median(each[key] for each in taken) for key in TIMES} for taken in zip(*turns, strict=True)
    ]


def compare(label: str, sides: list[Workbench], runs: int, *command: object) -> None:
    """Show the medians of the ratios within pairs of runs, which take turns to go first, less their start-up."""
    resets, starts, pairs = [side.keep() for side in sides], start_up(sides), []
    for turn in range(runs):
        pair = {}
        for index in (turn % 2, 1 - turn % 2):
            resets[index]()
            taken = sides[index].geoberg(*(str(word).format(out=sides[index].out) for word in command))
            pair[index] = {key: taken[key] - starts[index][key] for key in TIMES}
        pairs.append(pair)
    wall, cpu = (statistics.median(pair[0][key] / pair[1][key] for pair in pairs) - 1 for key in TIMES)
    show(label, f"{wall:+.1%} wall, {cpu:+.1%} CPU", "at most 3%", wall <= 0.03)


def report(b: Workbench) -> None:
    print("\n| Check | Measured | Target |\n|---|---|---|")
    (b.folder / BASE).mkdir()
    base = Workbench(b.folder / BASE, b.runs)
    base.binary = build_base()
    sides, runs, source = [b, base], RUNS_EACH * b.runs, b.source(Workload())
    show("Start-up", " against ".join(f"{times['wall']:.3f} s" for times in start_up(sides)), "")
    for label, flags in [("1M", ("--partition-by", "none")), ("1M, reference partitioning", REFERENCE)]:
        for side in sides:
            side.clear()
            side.geoberg("table", "create", "gis.assets", *flags, *NO_FILTERS)
        compare(f"Ingest, {label}", sides, runs, "ingest", "gis.assets", source)
        for side in sides:
            side.clear()
            side.geoberg("table", "create", "gis.assets", *flags, *NO_FILTERS)
            side.load(Workload())
        compare(f"Compact, {label}", sides, runs, "compact", "gis.assets")
        compare(f"Audit, {label}", sides, runs, "audit", "gis.assets", "--full")
        compare(f"Export, {label}", sides, runs, "export", "gis.assets", "--format", "seq", "-o", "{out}/export.json")
