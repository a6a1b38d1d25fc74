"""The conformance suite, part two: what goes wrong between geoberg and its servers."""

import itertools
import threading
import time
from dataclasses import replace

from backend_fixtures import on
from lake import EVERYTHING_DEAD, Lake
from proxies import Forward, Hook, Once, Reply, Request, after, always, answer, lose_reply
from servers import Server

NO_SERVER = "SQLite has no server"
NO_HTTP = "neither Hive nor a disk has such a reply"


def append_rival_row(lake: Lake) -> None:
    """Commit one row with PyIceberg."""
    table = lake.load()
    row = table.scan(limit=1).to_arrow()
    column = row.schema.get_field_index("asset_id")
    table.append(row.set_column(column, row.schema.field(column), [["rival"]]))
    lake.model["rival"] = row["geom_wkb"][0].as_py()


@on()
def test_a_rival_commits_first(lake: Lake) -> None:
    lake.ingest(range(10))
    tap, markers = lake.store_tap, (lake.store.write, ".metadata.json")
    with (lake.catalog_tap if lake.catalog.server else tap).hooked(
        Once(lake.catalog.before_commit if lake.catalog.server else markers, after(lambda: append_rival_row(lake)))
    ):
        lake.ingest(range(10, 20))
    assert len(lake.model) == 21
    lake.assert_whole()


@on()
def test_replies_are_lost(lake: Lake) -> None:
    lake.ingest(range(10))
    if lake.catalog.server:
        with lake.catalog_tap.hooked(Once(lake.catalog.commit, lose_reply)):
            lake.ingest(range(10, 20))
    if lake.store.server:
        with lake.store_tap.hooked(Once((lake.store.write, ".parquet"), lose_reply)):
            lake.ingest(range(20, 30))
    lake.assert_whole()


def first_tries(replies: tuple[Reply, ...]) -> Hook:
    """Return a hook that turns down every second request, but none twice in a row."""
    turns, refusals, refused = itertools.count(), itertools.cycle(replies), set()

    def hook(request: Request, forward: Forward) -> Reply:
        key = (request.method, request.path, request.headers.get("x-amz-target"))
        if not replies or next(turns) % 2 or key in refused:
            refused.discard(key)
            return forward(request)
        refused.add(key)
        return next(refusals)

    return hook


@on(hive_disk=NO_HTTP)
def test_throttling(lake: Lake) -> None:
    lake.ingest(range(10))
    with (
        lake.store_tap.hooked(first_tries((lake.store.busy,))),
        lake.catalog_tap.hooked(first_tries(lake.catalog.busy)),
    ):
        lake.ingest(range(10, 20))
        lake.run("compact", lake.table, "--force")
        lake.run("expire", lake.table, "--older-than", "0s")
    lake.assert_whole()

    # A wait that is longer than a job's patience ends it at once.
    for tap, replies in ((lake.store_tap, (lake.store.busy,)), (lake.catalog_tap, lake.catalog.busy)):
        for reply in (reply for reply in replies if reply.status != 400):
            with tap.hooked(answer(replace(reply, headers=reply.headers | {"retry-after": "600"}))):
                assert lake.failure("compact", lake.table, "--force")[0] == "transient"


@on(hive_disk="neither has credentials", table_bucket="its store is rest_s3's")
def test_the_stores_credentials_expire(lake: Lake) -> None:
    """Nothing can renew keys that the config gives. The table must not pass for damaged."""
    lake.ingest(range(10))
    source = lake.write_drop(range(10, 20))
    for markers in ((lake.store.write, "snap-"), ("GET ", ".avro")):
        with lake.store_tap.hooked(always(markers, answer(lake.store.expired))):
            assert lake.failure("compact", lake.table, "--force")[0] in ("failed", "transient")
    lake.run("ingest", lake.table, source)
    lake.assert_whole()


@on(sqlite_gcs=NO_SERVER, hive_disk="the test's metastore checks no permissions")
def test_a_denied_commit_fails_and_leaves_nothing(lake: Lake) -> None:
    lake.ingest(range(10))
    with lake.catalog.denying_commits(lake.catalog_tap):
        kind, message = lake.failure("ingest", lake.table, lake.write_drop(range(10, 20), lands=False))
    assert kind == "failed" and "may or may not" not in message
    lake.assert_whole()


@on(sqlite_gcs=NO_SERVER, table_bucket="its client is rest_s3's")
def test_a_silent_catalog(lake: Lake) -> None:
    lake.ingest(range(10))
    reached, done = threading.Event(), threading.Event()

    def stay_silent(request: Request, forward: Forward) -> Reply:
        reached.set()
        done.wait(120)
        raise ConnectionAbortedError

    try:
        with (
            lake.catalog_tap.hooked(always(lake.catalog.commit, stay_silent)),
            lake.spawn("compact", lake.table, "--force") as job,
        ):
            assert reached.wait(60)
            job.terminate()
            assert job.wait(20) != 0, "the timeout is two minutes, so only the signal can end it"
        lake.configure({"client.timeout": "500ms"})
        with lake.catalog_tap.hooked(stay_silent):
            started = time.monotonic()
            assert lake.failure("compact", lake.table)[0] == "transient"
            assert time.monotonic() - started < 20
    finally:
        done.set()
    lake.configure()
    lake.ingest(range(10, 20))
    lake.assert_rows()


def restart(server: Server, threads: list[threading.Thread]) -> Hook:
    """Return a hook whose request takes effect just before the server goes down."""

    def hook(request: Request, forward: Forward) -> Reply:
        try:
            return lose_reply(request, forward)
        finally:
            server.stop()
            threads.append(threading.Thread(target=server.start))
            threads[-1].start()

    return hook


@on(glue_moto="moto forgets everything when it stops")
def test_the_daemon_finishes_jobs_across_restarts(lake: Lake) -> None:
    outages = []
    if lake.catalog.server:
        outages.append((lake.catalog.server, lake.catalog_tap, lake.catalog.commit))
    # SeaweedFS is slow to start, and the table bucket's restart covers it.
    if lake.store.server and not lake.store.root.startswith("s3:"):
        outages.append((lake.store.server, lake.store_tap, (lake.store.write, "-m0.avro")))
    lake.ingest(range(10))
    with lake.daemon() as socket:
        for i, (server, tap, markers) in enumerate(outages, 1):
            lake.ingest(range(10 * i, 10 * i + 10))
            threads: list[threading.Thread] = []
            with tap.hooked(Once(markers, restart(server, threads))):
                lake.run("compact", lake.table, "--force", *socket)
            threads[0].join()
        lake.run("expire", lake.table, *EVERYTHING_DEAD, "--max-orphan-share", "1", *socket)
    assert len(lake.load().inspect.files()) == 1
    lake.assert_whole()
