"""The whole loop on real catalogs and a real S3 server, read back by PyIceberg."""

import json
import random
import subprocess
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pytest
import shapely
from harness import BINARY, REFERENCE, Site
from proxies import CREDENTIAL, TOKEN, Gate, Relay, serving
from pyarrow.fs import FileSelector
from pyiceberg.catalog import Catalog, load_catalog
from pyiceberg.table import Table
from servers import Postgres, RestCatalog, Seaweed, Server

EVERYTHING_DEAD = ("--older-than", "0s", "--orphans", "--orphans-older-than", "0s", "--unsafe")
Model = dict[str, bytes]


def configure(site: Site, s3: Seaweed, catalog: dict[str, str], properties: dict[str, str] | None = None) -> None:
    """Point the site's commands at a catalog whose tables are in S3."""
    config = {
        "warehouse": f"s3://{s3.bucket}/warehouse",
        "catalog": catalog | {"properties": s3.properties | (properties or {})},
        "state_dir": "state",
        "socket": "geoberg.sock",
        "retry": {"attempts": 8, "backoff": "500ms"},
    }
    (site.dir / "geoberg.yaml").write_text(json.dumps(config))
    site.env |= {"GEOBERG_WAREHOUSE": "", "GEOBERG_CONFIG": str(site.dir / "geoberg.yaml")}


def postgres_at(port: int, password: str = Postgres.password) -> dict[str, str]:
    return {"type": "postgres", "uri": f"postgresql://geoberg:{password}@127.0.0.1:{port}/postgres?sslmode=disable"}


def rest_at(port: int) -> dict[str, str]:
    return {"type": "rest", "uri": f"http://127.0.0.1:{port}"}


def sqlite_in(site: Site) -> dict[str, str]:
    return {"type": "sqlite", "uri": f"sqlite:///{site.dir}/catalog.db"}


def reader(catalog: dict[str, str], s3: Seaweed) -> Catalog:
    kind = "rest" if catalog["type"] == "rest" else "sql"
    uri = catalog["uri"].replace("postgresql:", "postgresql+psycopg2:")
    return load_catalog("default", type=kind, uri=uri, **s3.properties)


def write_drop(site: Site, model: Model, ids: range, vertices: int = 2) -> Path:
    """Write random lines with these ids, and enter them in the model."""
    rng = random.Random(str(ids))
    path = site.dir / f"{ids.start}-{ids.stop}.geojsonl"
    with path.open("w") as file:
        for i in ids:
            x, y = rng.uniform(-170, 170), rng.uniform(-80, 80)
            line = [(x + rng.random(), y + rng.random()) for _ in range(vertices)]
            model[f"f{i}"] = shapely.LineString(line).wkb
            geometry = {"type": "LineString", "coordinates": line}
            print(json.dumps({"type": "Feature", "id": f"f{i}", "geometry": geometry, "properties": {}}), file=file)
    return path


def assert_rows(table: Table, model: Model) -> None:
    rows = table.scan(selected_fields=("asset_id", "geom_wkb")).to_arrow().to_pydict()
    assert sorted(zip(rows["asset_id"], rows["geom_wkb"], strict=True)) == sorted(model.items())


def assert_no_garbage(table: Table, s3: Seaweed) -> None:
    """Require that S3 holds exactly the files that PyIceberg reaches."""
    needed = {table.metadata_location, *(entry.metadata_file for entry in table.metadata.metadata_log)}
    for snapshot in table.snapshots():
        needed.add(snapshot.manifest_list)
        for manifest in snapshot.manifests(table.io):
            needed |= {
                manifest.manifest_path,
                *(e.data_file.file_path for e in manifest.fetch_manifest_entry(table.io)),
            }
    listed = s3.filesystem().get_file_info(FileSelector(table.location().removeprefix("s3://"), recursive=True))
    assert {f"s3://{file.path}" for file in listed if file.is_file and "/_geoberg/" not in file.path} == needed


def run_loop(site: Site, s3: Seaweed, catalog: Catalog, name: str, *create: str) -> None:
    model: Model = {}
    site.run("table", "create", name, "--property", "write.metadata.previous-versions-max=2", *create)
    first = write_drop(site, model, range(300))
    assert site.json("ingest", name, first)["rows"] == 300
    site.run("ingest", name, write_drop(site, model, range(300, 600)))
    site.run("ingest", name, write_drop(site, model, range(550, 650)), "--mode", "upsert")
    assert_rows(catalog.load_table(name), model)
    table = catalog.load_table(name)
    table.manage_snapshots().create_tag(table.snapshots()[0].snapshot_id, "first").commit()

    assert site.json("compact", name)["files_rewritten"] > 0
    assert site.json("expire", name, *EVERYTHING_DEAD)["snapshots_kept"] == 2
    assert site.json("audit", name)["findings"] == 0
    assert site.json("ingest", name, first)["rows"] == 0
    assert len(json.loads(site.run("export", name).stdout)["features"]) == 650
    assert name in site.run("status").stdout
    table = catalog.load_table(name)
    assert_rows(table, model)
    assert_no_garbage(table, s3)
    assert len(table.scan(snapshot_id=table.refs()["first"].snapshot_id).to_arrow()) == 300


def test_sqlite(site: Site, s3: Seaweed) -> None:
    configure(site, s3, sqlite_in(site))
    run_loop(site, s3, reader(sqlite_in(site), s3), "gis.on_sqlite")


def test_postgres(site: Site, s3: Seaweed, postgres: Postgres) -> None:
    configure(site, s3, postgres_at(postgres.port))
    site.run("table", "create", "gis.first")
    run_loop(site, s3, reader(postgres_at(postgres.port), s3), "gis.on_postgres", *REFERENCE)


@pytest.mark.parametrize(("key", "secret"), [("token", TOKEN), ("credential", CREDENTIAL)])
def test_rest(site: Site, s3: Seaweed, rest: RestCatalog, key: str, secret: str) -> None:
    with serving(Gate(rest.port)) as port:
        configure(site, s3, rest_at(port), {key: secret})
        run_loop(site, s3, reader(rest_at(rest.port), s3), f"gis.by_{key}")


def test_rest_commit_outlasts_one_to_another_branch(site: Site, s3: Seaweed, rest: RestCatalog) -> None:
    catalog = reader(rest_at(rest.port), s3)
    armed = threading.Semaphore(0)

    def commit_to_side_branch(piece: bytes) -> None:
        if b"/snap-" in piece and piece.startswith(b"PUT") and armed.acquire(blocking=False):
            table = catalog.load_table("gis.branched")
            table.append(table.scan(limit=1).to_arrow(), branch="side")

    model: Model = {}
    with serving(Relay(s3.port, commit_to_side_branch)) as port:
        configure(site, s3, rest_at(rest.port), {"s3.endpoint": f"http://127.0.0.1:{port}"})
        site.run("ingest", "gis.branched", write_drop(site, model, range(10)))
        armed.release()
        site.run("ingest", "gis.branched", write_drop(site, model, range(10, 20)))
    table = catalog.load_table("gis.branched")
    assert_rows(table, model)
    assert table.refs()["side"].snapshot_id == table.snapshots()[1].snapshot_id


@pytest.mark.parametrize(("version", "killed"), [(2, False), (3, False), (2, True)])
def test_rest_keeps_a_tag_made_during_expirys_commit(
    site: Site, s3: Seaweed, rest: RestCatalog, version: int, killed: bool
) -> None:
    catalog, name = reader(rest_at(rest.port), s3), f"gis.tagged_{version}_{killed}".lower()

    def tag_first_snapshot(piece: bytes) -> None:
        if b"remove-snapshots" in piece and "kept" not in (table := catalog.load_table(name)).refs():
            table.manage_snapshots().create_tag(table.snapshots()[0].snapshot_id, "kept").commit()
        if killed and b"add-snapshot" in piece and expiring:
            expiring.pop().kill()
            raise ConnectionAbortedError

    model: Model = {}
    expiring: list[subprocess.Popen[bytes]] = []
    with serving(Relay(rest.port, before=tag_first_snapshot)) as port:
        configure(site, s3, rest_at(port))
        site.run("table", "create", name, "--format-version", version, "--partition-by", "none")
        site.run("ingest", name, write_drop(site, model, range(10)))
        first, tagged = catalog.load_table(name).snapshots()[0].snapshot_id, sorted(model)
        site.run("ingest", name, write_drop(site, model, range(10, 20)))
        site.run("compact", name, "--force")
        expire = ["expire", name, "--older-than", "0s"]
        if killed:
            with subprocess.Popen([BINARY, *expire], cwd=site.dir, env=site.env) as process:
                expiring.append(process)
            assert process.returncode < 0 and "kept" not in catalog.load_table(name).refs()
        assert "put back" in site.run(*expire).stderr
        site.run("ingest", name, write_drop(site, model, range(20, 30)))
        site.run("expire", name, *EVERYTHING_DEAD)
    table = catalog.load_table(name)
    assert_rows(table, model)
    assert table.refs()["kept"].snapshot_id == first
    assert sorted(table.scan(snapshot_id=first).to_arrow()["asset_id"].to_pylist()) == tagged


def test_wrong_secrets_get_one_line_that_hides_them(
    site: Site, s3: Seaweed, postgres: Postgres, rest: RestCatalog
) -> None:
    wrong = "a-wrong-secret"
    drop = write_drop(site, {}, range(3))
    with serving(Gate(rest.port)) as port:
        for catalog, properties, cause in [
            (postgres_at(postgres.port, wrong), {}, "password authentication failed"),
            (rest_at(port), {"token": wrong}, "bad token"),
            (rest_at(port), {"credential": f"geoberg:{wrong}"}, "invalid_client"),
            (sqlite_in(site), {"s3.secret-access-key": wrong}, "SignatureDoesNotMatch"),
        ]:
            configure(site, s3, catalog, properties)
            message = site.run("ingest", "gis.refused", drop, code=1).stderr
            assert cause in message
            assert wrong not in message
            assert message.count("\n") == 1, message


def test_long_listings_batched_deletes_and_multipart_uploads(site: Site, s3: Seaweed) -> None:
    requests: list[bytes] = []
    model: Model = {}
    with serving(Relay(s3.port, lambda piece: requests.append(piece[:300]))) as port:
        configure(site, s3, sqlite_in(site), {"s3.endpoint": f"http://127.0.0.1:{port}"})
        site.run("ingest", "gis.large", write_drop(site, model, range(1500), vertices=1000), "--partition-by", "none")
        assert sum(b"partNumber=" in request for request in requests) > 1

        files = s3.filesystem()
        folder = f"{s3.bucket}/warehouse/gis/large/data"
        with ThreadPoolExecutor(8) as pool:
            list(
                pool.map(lambda i: files.open_output_stream(f"{folder}/a=b%3A{i % 3}/{i}.parquet").close(), range(1200))
            )
        assert site.json("expire", "gis.large", "--orphans")["files_deleted"] == 0
        requests.clear()
        assert site.json("expire", "gis.large", *EVERYTHING_DEAD)["files_by_kind"] == {"orphan": 1200}
        assert sum(request.startswith(b"POST") and b"?delete" in request for request in requests) == 2

    table = reader(sqlite_in(site), s3).load_table("gis.large")
    assert_rows(table, model)
    assert_no_garbage(table, s3)


class Outage:
    """A watcher for a Relay that, once armed, restarts the server at the next request that holds a marker."""

    def __init__(self, server: Server, marker: bytes) -> None:
        self.server, self.marker = server, marker
        self.armed = threading.Semaphore(0)
        self.restart = threading.Thread(target=server.start)

    def __call__(self, piece: bytes) -> bool:
        if self.marker not in piece or not self.armed.acquire(blocking=False):
            return False
        time.sleep(0.5)  # The request takes effect, and its reply is lost.
        self.server.stop()
        self.restart.start()
        return True


@contextmanager
def daemon(site: Site) -> Iterator[Path]:
    socket = site.dir / "geoberg.sock"
    with subprocess.Popen([BINARY, "serve"], env=site.env) as process:
        try:
            while not socket.exists() and process.poll() is None:
                time.sleep(0.05)
            yield socket
        finally:
            process.terminate()


@pytest.mark.parametrize(
    ("restarted", "marker"), [("postgres", b".metadata.json"), ("rest", b"add-snapshot"), ("s3", b"-m0.avro")]
)
def test_daemon_finishes_a_job_across_a_server_restart(
    site: Site, s3: Seaweed, request: pytest.FixtureRequest, restarted: str, marker: bytes
) -> None:
    server: Server = request.getfixturevalue(restarted)
    outage = Outage(server, marker)
    name = f"gis.restart_{restarted}"
    model: Model = {}
    with serving(Relay(server.port, outage)) as port:
        catalogs: dict[str, Any] = {"postgres": postgres_at, "rest": rest_at, "s3": lambda _: sqlite_in(site)}
        endpoint = {"s3.endpoint": f"http://127.0.0.1:{port}"} if server is s3 else {}
        configure(site, s3, catalogs[restarted](port), endpoint)
        site.run("ingest", name, write_drop(site, model, range(200)), *REFERENCE)
        site.run("ingest", name, write_drop(site, model, range(200, 400)))
        with daemon(site) as socket:
            outage.armed.release()
            site.run("compact", name, "--socket", socket)
            outage.restart.join()
            site.run("expire", name, *EVERYTHING_DEAD, "--max-orphan-share", "1", "--socket", socket)
    table = reader(catalogs[restarted](server.port), s3).load_table(name)
    assert_rows(table, model)
    assert len(table.inspect.files()) == 16
    assert_no_garbage(table, s3)
