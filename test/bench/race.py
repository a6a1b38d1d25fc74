"""Runs geoberg and its peers in turn on the same work, and prints a row of the table."""

import json
import statistics
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
HEADER = """The ratio is a peer's wall time over geoberg's. A target of 1x means no slower.

| Work | Side | Wall s | CPU s | Peak MB | Written MB | Ratio | Target |
|---|---|--:|--:|--:|--:|--:|--:|"""


def warm(path: Path) -> None:
    """Bring a file into the page cache, or whichever side runs first would wait for the disk alone."""
    buffer = bytearray(1 << 20)
    with path.open("rb", buffering=0) as file:
        while file.readinto(buffer):
            pass


def run(*command: object) -> dict[str, Any]:
    """Return the stopwatch's figures, and the JSON that the command printed, such as a time without its start-up."""
    for path in command:
        if isinstance(path, Path) and path.is_file():
            warm(path)
    done = subprocess.run(
        [sys.executable, "-S", HERE / "stopwatch.py", *map(str, command)], capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, f"{command} failed:\n{done.stdout[-2000:]}{done.stderr[-4000:]}"
    *printed, figures = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
    return {key: value for each in (figures, *printed) for key, value in each.items()}


def program(script: str, *arguments: object) -> Callable[[], dict[str, Any]]:
    """Return a run of one of the peers' scripts."""
    return lambda: run(sys.executable, HERE / script, *arguments)


def seconds(wall: float) -> str:
    return f"{wall:.2f}" if wall >= 0.1 else f"{wall:.3f}"


@dataclass
class Side:
    """One way to do the work."""

    name: str
    work: Callable[[], dict[str, Any]]
    # What the work left, which must be equal on all sides, and the bytes that it wrote.
    outcome: Callable[[dict[str, Any]], tuple[object, int]]
    target: float | None = None


def race(label: str, reset: Callable[[], None], runs: int, *sides: Side) -> None:
    """Print the medians of each side. The first is geoberg, and the ratios are the others' times over its."""
    samples: list[list[dict[str, Any]]] = [[] for _ in sides]
    outcomes = []
    for turn in range(runs):
        for side, taken in zip(sides, samples, strict=True):
            reset()
            taken.append(side.work())
            if turn == 0:
                outcomes.append(side.outcome(taken[0]))
    assert all(found == outcomes[0][0] for found, _ in outcomes), f"{label}: the sides differ: {outcomes}"

    def median(taken: list[dict[str, Any]], key: str) -> float:
        return float(statistics.median(sample.get(key, 0) for sample in taken))

    for side, taken, (_, written) in zip(sides, samples, outcomes, strict=True):
        wall, cpu, rss = (median(taken, key) for key in ("wall", "cpu", "rss"))
        ours, ratio = side is sides[0], wall / median(samples[0], "wall")
        cells = [
            label if ours else "",
            side.name,
            seconds(wall),
            f"{cpu:.2f}" if cpu else "",
            f"{rss / 1e6:.0f}" if rss else "",
            f"{written / 1e6:.1f}" if written else "",
            "" if ours else f"**{ratio:.2f}x**",
            f"{side.target:g}x" + ", missed" * (ratio < side.target) if side.target else "",
        ]
        print("|", " | ".join(cells), "|", flush=True)
