"""Runs a command, then prints its wall time, CPU time and peak memory as a last line of JSON.

It is a small process of its own because a child's peak memory starts at its parent's.
"""

import json
import os
import sys
import time

started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
wall = time.perf_counter() - started
print("\n" + json.dumps({"wall": wall, "cpu": usage.ru_utime + usage.ru_stime, "rss": usage.ru_maxrss * 1024}))
sys.exit(os.waitstatus_to_exitcode(status))
