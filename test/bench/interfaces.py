"""The three ways to give geoberg a job. Each returns the job's result, and its time as the caller sees it."""

import json
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from client import ask, call, result_of
from workbench import Workbench, Workload

TABLE = "gis.assets"


@dataclass
class Job:
    """A job on the table. Its options have their keys in a request."""

    kind: str
    options: dict[str, object] = field(default_factory=dict)
    source: Path | None = None
    output: Path | None = None


def shell(b: Workbench, job: Job) -> dict[str, Any]:
    words: list[object] = ["table", job.kind] if job.kind in ("tag", "rollback") else [job.kind]
    words += [] if job.kind == "inspect" else [TABLE]
    words += [value if key == "name" else f"--{key.replace('_', '-')}={value}" for key, value in job.options.items()]
    return b.geoberg(*words, *([job.source] if job.source else []), *(["-o", job.output] if job.output else []))


@contextmanager
def serving(b: Workbench, *tables: dict[str, Any]) -> Iterator[Path]:
    """Run a daemon that is past its first job."""
    with b.daemon(*tables) as path:
        ask(path, "ingest", "gis.warm", sources=[str(b.source(Workload(100, seed=2000)))])
        yield path


def socket(b: Workbench, job: Job) -> dict[str, Any]:
    request: dict[str, Any] = {"kind": job.kind} | ({} if job.kind == "inspect" else {"table": TABLE})
    if job.source:
        request["ingest"] = job.options | {"sources": [str(job.source)]}
    elif job.options:
        request[job.kind] = job.options
    with serving(b) as path:
        started, result = time.perf_counter(), {}
        if job.output:
            with call(path, "/v1/jobs?follow=output", request) as body, job.output.open("wb") as file:
                shutil.copyfileobj(body, file, 1 << 20)
        else:
            result = result_of(path, "/v1/jobs", request)
        return result | {"wall": time.perf_counter() - started}


def drop_folder(b: Workbench, job: Job) -> dict[str, Any]:
    """Time a file from its arrival until it leaves for the archive, which follows the commit."""
    assert job.source
    os.utime(job.source, (0, 0))  # A file that has just changed would wait to settle.
    dropped, staged = b.out / job.source.name, b.folder / "staged"
    staged.hardlink_to(job.source)
    with serving(b, {"name": TABLE, "ingest": job.options | {"drop": str(b.out)}}) as path:
        started = time.perf_counter()
        staged.rename(dropped)
        while dropped.exists():
            time.sleep(max(0.001, (time.perf_counter() - started) / 500))
        wall = time.perf_counter() - started
        with call(path, f"/v1/jobs?table={TABLE}") as answer:
            results = [result_of(path, f"/v1/jobs/{each['id']}") for each in json.load(answer)["jobs"]]
    # The newest come first. The daemon may also have looked into the folder while it was empty.
    return dict(next(result for result in results if result["loaded"])) | {"wall": wall}


INTERFACES = {"shell": shell, "socket": socket, "drop folder": drop_folder}
