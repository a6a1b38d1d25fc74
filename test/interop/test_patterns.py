"""A daemon's table pattern, in a namespace that other engines use too."""

import json
import subprocess
import time
from typing import Any

import pyarrow as pa
from harness import BINARY, Site


def test_a_table_without_geometry_is_skipped_with_one_line(site: Site) -> None:
    site.run("table", "create", "gis.assets")
    site.catalog().create_table("gis.codes", pa.schema({"code": pa.int64()}))
    entry = {"name": "gis.*", "audit": {"schedule": "@every 1s"}}
    (site.dir / "c.yaml").write_text(json.dumps({"warehouse": "warehouse", "socket": "s", "tables": [entry]}))
    command = [BINARY, "serve", "--config", "c.yaml"]
    jobs: list[Any] = []
    deadline = time.monotonic() + 60
    with subprocess.Popen(command, cwd=site.dir, env=site.env, stderr=subprocess.PIPE, text=True) as daemon:
        try:
            while len(jobs) < 3 and time.monotonic() < deadline:
                time.sleep(0.2)
                if (site.dir / "s").exists():
                    jobs = site.json("jobs", "--socket", "s")["jobs"]
        finally:
            daemon.terminate()
        log = daemon.communicate()[1]
    assert [job["request"]["table"] for job in jobs[:3]] == ["gis.assets"] * 3
    (line,) = [line for line in log.splitlines() if "gis.codes" in line]
    assert "no geometry column" in line
