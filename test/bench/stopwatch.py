"""Runs a command, then prints its wall time, CPU time and peak memory as a last line of JSON.

It is a small process of its own because a child's peak memory starts at its parent's.
With BENCH_SPILL, it also prints the most bytes that the command's open files in that folder took.
"""

import json
import os
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

figures: dict[str, float] = {}


def watch(pid: int, folder: str) -> None:
    """Spill files have no names, so only the process's descriptors show them."""
    while True:
        with suppress(OSError):
            spills = [fd for fd in Path(f"/proc/{pid}/fd").iterdir() if fd.readlink().is_relative_to(folder)]
            figures["spill"] = max(figures.get("spill", 0), sum(fd.stat().st_blocks * 512 for fd in spills))
        time.sleep(0.1)


started = time.perf_counter()
child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ)
if spill := os.environ.get("BENCH_SPILL"):
    threading.Thread(target=watch, args=(child, spill), daemon=True).start()
_, status, usage = os.wait4(child, 0)
figures |= {
    "wall": time.perf_counter() - started,
    "cpu": usage.ru_utime + usage.ru_stime,
    "rss": usage.ru_maxrss * 1024,
}
print("\n" + json.dumps(figures))
sys.exit(os.waitstatus_to_exitcode(status))
