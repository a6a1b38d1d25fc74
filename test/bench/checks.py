"""What checksums and cross-checks cost: this build against the last release without them, on the same layouts."""

import statistics
import subprocess

from harness import REFERENCE, ROOT
from layout import show
from workbench import Workbench, Workload

RELEASE = "f2615c8"
# The release wrote no Bloom filters, and they are no check.
NO_FILTERS = ("--property", "write.parquet.bloom-filter-enabled.column.asset_id=false")
# A difference of 3% needs many more runs than a race does.
RUNS_EACH = 5


def build_release() -> str:
    folder = ROOT / "build" / RELEASE
    if not (folder / "geoberg").exists():
        folder.mkdir(exist_ok=True)
        source = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True, check=True).stdout
        subprocess.run(["tar", "--extract"], cwd=folder, input=source, check=True)
        subprocess.run(["go", "build", "-ldflags", "-s -w", "-o", "geoberg", "./cmd/geoberg"], cwd=folder, check=True)
    return str(folder / "geoberg")


def compare(label: str, sides: list[Workbench], runs: int, *command: object) -> None:
    """Show the medians of the ratios within pairs of runs, which take turns to go first."""
    resets, pairs = [side.keep() for side in sides], []
    for turn in range(runs):
        pair = {}
        for index in (turn % 2, 1 - turn % 2):
            resets[index]()
            pair[index] = sides[index].geoberg(*command)
        pairs.append(pair)
    wall, cpu = (statistics.median(pair[0][key] / pair[1][key] for pair in pairs) - 1 for key in ("wall", "cpu"))
    show(label, f"{wall:+.1%} wall, {cpu:+.1%} CPU", "at most 3%", wall <= 0.03)


def report(b: Workbench) -> None:
    print("\n| Check | Measured | Target |\n|---|---|---|")
    (b.folder / RELEASE).mkdir()
    released = Workbench(b.folder / RELEASE, b.runs)
    released.binary = build_release()
    sides, runs, source = [b, released], RUNS_EACH * b.runs, b.source(Workload())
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
        compare(f"Export, {label}", sides, runs, "export", "gis.assets", "--format", "seq", "-o", b.out / "export.json")
