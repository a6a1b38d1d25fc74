"""The daemon on S3 and a REST catalog, with two tables silent, 5% of requests throttled, and a kill half way.

`make soak` runs it for longer.
"""

import json
import os
import random
import statistics
import subprocess
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any
from urllib.request import urlopen

import pyarrow as pa
import pyarrow.parquet as pq
import shapely
from harness import BINARY, Site
from proxies import Forward, Reply, Request, Tap, json_reply, serving
from pyarrow.fs import FileType, LocalFileSystem
from pyiceberg.catalog import load_catalog
from servers import RestCatalog, Seaweed, free_ports

ROUNDS = int(os.environ.get("GEOBERG_SOAK_ROUNDS", "4"))
FEATURES = 50
# Well under the 30 s for which a silent catalog is awaited, and enough for a busy machine.
LONGEST_WAIT = 20
SECRET = "test-hook-secret"


class Throttle:
    """A hook that refuses one request in twenty as too many."""

    def __init__(self, refusal: Reply) -> None:
        self.refusal, self.rng, self.throttled = refusal, random.Random(1), 0

    def __call__(self, request: Request, forward: Forward) -> Reply:
        if self.rng.random() >= 0.05:
            return forward(request)
        self.throttled += 1
        return self.refusal


class SilentCatalog(Throttle):
    """Also holds each request for a table named silent, until `woken` is set. It then forbids them, until `mended`."""

    def __init__(self) -> None:
        super().__init__(Reply(429, b"Too Many Requests"))
        self.woken, self.mended = threading.Event(), True

    def __call__(self, request: Request, forward: Forward) -> Reply:
        if "silent" not in request.path or self.mended:
            return super().__call__(request, forward)
        self.woken.wait()
        return json_reply(403, {"error": {"message": "no", "type": "ForbiddenException", "code": 403}})


class Webhook:
    """A hook that takes events once it is up."""

    def __init__(self) -> None:
        self.up = False
        self.events: dict[str, Any] = {}

    def __call__(self, request: Request, _: Forward) -> Reply:
        if not self.up or request.headers["authorization"] != SECRET:
            return Reply(503)
        event = json.loads(request.body)
        self.events[event["id"]] = event
        return Reply()


def features(ids: list[str]) -> bytes:
    point = {"type": "Point", "coordinates": [8.5, 47.4]}
    return "".join(json.dumps({"type": "Feature", "id": each, "geometry": point}) + "\n" for each in ids).encode()


def geoparquet(ids: list[str]) -> bytes:
    geo = {"version": "1.0.0", "primary_column": "g", "columns": {"g": {"encoding": "WKB", "geometry_types": []}}}
    table = pa.table({"name": ids, "g": [shapely.Point(8.5, 47.4).wkb] * len(ids)}, metadata={"geo": json.dumps(geo)})
    pq.write_table(table, output := pa.BufferOutputStream())
    return bytes(output.getvalue())


def wait_until(condition: Callable[[], object], what: str, patience: float = 90) -> None:
    deadline = time.monotonic() + patience
    while not condition():
        assert time.monotonic() < deadline, f"waited in vain until {what}"
        time.sleep(0.1)


class Soak:
    """The daemon, its producers, and the ids that each table must come to hold."""

    def __init__(self, site: Site, s3: Seaweed, store: int, catalog: int, webhook: int) -> None:
        self.site, self.s3 = site, s3
        self.ids: dict[str, list[str]] = {}
        self.waits: list[float] = []
        (self.port,) = free_ports(1)
        upkeep = {"compact": {"schedule": "@every 4s"}, "audit": {"schedule": "@every 5s"}}
        tables: list[dict[str, Any]] = [
            {"name": f"soak.{name}", "ingest": {"drop": drop, "schedule": "@every 1s", "settle": "0s"} | more} | upkeep
            for name, drop, more in (
                ("silent", "silent", {}),
                ("local", "local", {}),
                ("parquet", "parquet", {"id_property": "name"}),
                ("remote", f"s3://{s3.bucket}/soak-drops", {}),
                ("quiet", "quiet", {}),
            )
        ]
        tables[1] |= {"expire": {"schedule": "@every 6s", "older_than": "10s"}}
        tables[-1] |= {"expect_drops_every": "1s"}
        config = {
            "warehouse": f"s3://{s3.bucket}/warehouse",
            "catalog": {
                "type": "rest",
                "uri": f"http://127.0.0.1:{catalog}",
                "properties": s3.properties | {"s3.endpoint": f"http://127.0.0.1:{store}"},
            },
            "socket": "geoberg.sock",
            "retry": {"backoff": "200ms"},
            "metrics": {"listen": f"127.0.0.1:{self.port}"},
            "notify": {
                "webhook": {"url": f"http://127.0.0.1:{webhook}/{SECRET}", "headers": {"Authorization": SECRET}},
                "command": ["tee", "-a", "events.jsonl"],
            },
            "tables": [*tables, {"name": "soak.*", "audit": {"schedule": "@every 2s"}}],
        }
        (site.dir / "geoberg.yaml").write_text(json.dumps(config))
        (site.dir / "events.jsonl").touch()
        site.env |= {"GEOBERG_WAREHOUSE": "", "GEOBERG_CONFIG": str(site.dir / "geoberg.yaml")}

    def get(self, path: str) -> str:
        with suppress(OSError), urlopen(f"http://127.0.0.1:{self.port}{path}", timeout=5) as response:
            return str(response.read().decode())
        return ""

    def metric(self, name: str) -> float:
        return sum(float(line.split()[-1]) for line in self.get("/metrics").splitlines() if line.startswith(name))

    @contextmanager
    def daemon(self) -> Iterator[None]:
        """Run the daemon, and kill it at the end."""
        with (
            (self.site.dir / "daemon.log").open("ab") as log,
            subprocess.Popen([BINARY, "serve"], env=self.site.env, stderr=log) as process,
        ):
            try:
                wait_until(lambda: self.get("/readyz"), "the daemon is ready")
                yield
            except BaseException:
                print((self.site.dir / "daemon.log").read_text()[-20000:])
                raise
            finally:
                process.kill()

    def new_ids(self, table: str) -> list[str]:
        known = self.ids.setdefault(table, [])
        known += [f"{table}-{len(known) + i}" for i in range(FEATURES)]
        return known[-FEATURES:]

    def drop(self, table: str, name: str, content: bytes) -> Callable[[], bool]:
        """Deliver a file, and return what tells that the daemon has taken it."""
        if table == "remote":
            files, path = self.s3.filesystem(), f"{self.s3.bucket}/soak-drops/{name}"
            with files.open_output_stream(path) as file:
                file.write(content)
        else:
            files, path = LocalFileSystem(), str(self.site.dir / table / name)
            (self.site.dir / "staged").write_bytes(content)
            (self.site.dir / "staged").rename(path)
        return lambda: files.get_file_info(path).type == FileType.NotFound

    def round(self, number: int) -> None:
        """Give each table a drop, with a feature to quarantine and a file to refuse, and time those that can load."""
        self.drop("silent", f"{number}.json", features(self.new_ids("silent")))
        started = time.monotonic()
        for taken in (
            self.drop("local", f"$(touch {number}).json", b"<html>"),
            self.drop("local", f"{number}.json", features(self.new_ids("local")) + b"{broken\n"),
            self.drop("remote", f"{number}.json", features(self.new_ids("remote"))),
            self.drop("parquet", f"{number}.parquet", geoparquet(self.new_ids("parquet"))),
        ):
            wait_until(taken, f"the drops of round {number} are taken", started + LONGEST_WAIT - time.monotonic())
            self.waits.append(time.monotonic() - started)
        wait_until(lambda: self.told()["features_quarantined", "soak.local"] > number, "the command has heard")

    def events(self) -> dict[str, Any]:
        """Return the events that the command got, by id."""
        lines = (self.site.dir / "events.jsonl").read_text().split("\n")[:-1]
        return {event["id"]: event for event in map(json.loads, lines)}

    def told(self) -> Counter[tuple[str, str]]:
        """Add up the events of each kind and table, or their counts."""
        told: Counter[tuple[str, str]] = Counter()
        for event in self.events().values():
            told[event["event"], event["table"]] += event.get("count", 1)
        return told


def test_soak(site: Site, s3: Seaweed, rest: RestCatalog) -> None:
    store = Throttle(Reply(503, b"<Error><Code>SlowDown</Code><Message>Slow down</Message></Error>"))
    catalog, webhook = SilentCatalog(), Webhook()
    reader = load_catalog("default", type="rest", uri=f"http://127.0.0.1:{rest.port}", **s3.properties)
    with ExitStack() as stack:
        taps = Tap(s3.port, store), Tap(rest.port, catalog), Tap(0, webhook)
        soak = Soak(site, s3, *(stack.enter_context(serving(tap)) for tap in taps))
        stack.callback(catalog.woken.set)
        for table in ("silent", "also_silent", "damaged", "quiet"):
            (site.dir / "first.json").write_bytes(features(soak.new_ids(table)))
            site.run("ingest", f"soak.{table}", "first.json")
        catalog.mended = False
        # The pattern governs this table, after a silent one.
        (task,) = reader.load_table("soak.damaged").scan().plan_files()
        s3.filesystem().delete_file(task.file.file_path.removeprefix("s3://"))
        del soak.ids["damaged"]

        def has_told(event: str, table: str) -> bool:
            return soak.told()[event, table] > 0

        with soak.daemon():
            for number in range(ROUNDS // 2):
                soak.round(number)
            wait_until(partial(has_told, "table_halted", "soak.damaged"), "the pattern's audit has run", LONGEST_WAIT)
        webhook.up = True
        with soak.daemon():
            for number in range(ROUNDS // 2, ROUNDS):
                soak.round(number)
            assert soak.get("/healthz")
            assert soak.metric("geoberg_drop_backlog_files") == ROUNDS
            assert soak.metric("geoberg_remote_requests_total") > 0
            status = site.json("status", "soak.quiet")["tables"][0]
            assert status["feed"]["quiet"] and "No drop has come" in status["advice"][0]

            catalog.woken.set()
            site.run("audit", "soak.silent", "--socket", "geoberg.sock", code=1)
            catalog.mended = True
            wait_until(lambda: soak.metric("geoberg_drop_backlog_files") == 0, "the silent table has caught up")
            wait_until(lambda: webhook.events == soak.events(), "both receivers have each event")
            assert soak.metric("process_resident_memory_bytes") < 1 << 30

    told = soak.told()
    assert {key: count for key, count in told.items() if key[0] != "job_failed"} == {
        ("drop_refused", "soak.local"): ROUNDS,
        ("features_quarantined", "soak.local"): ROUNDS,
        ("audit_findings", "soak.damaged"): 1,
        ("table_halted", "soak.damaged"): 1,
        ("feed_quiet", "soak.quiet"): 1,
    }
    failures = [e for e in soak.events().values() if e["event"] == "job_failed" and "daemon died" not in e["error"]]
    assert any(event["table"] == "soak.silent" for event in failures)
    assert [event for event in failures if "silent" not in event["table"]] == []
    for table, ids in soak.ids.items():
        read = reader.load_table(f"soak.{table}").scan(selected_fields=("asset_id",)).to_arrow()["asset_id"]
        assert sorted(read.to_pylist()) == sorted(ids), table
    assert SECRET not in (site.dir / "daemon.log").read_text()
    assert store.throttled > 0 and catalog.throttled > 0
    print(
        f"{len(soak.waits)} drops waited {statistics.median(soak.waits):.1f} s at the median and"
        f" {max(soak.waits):.1f} s at most; {store.throttled + catalog.throttled} requests were throttled;"
        f" {len(webhook.events)} events were delivered"
    )
