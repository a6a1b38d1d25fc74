"""Jobs run with --engine spark on a standalone cluster, against S3."""

import contextlib
import json
import shutil
import signal
import subprocess
from collections.abc import Iterator
from typing import Any

import numpy as np
import psutil
import pyarrow.parquet as pq
import pytest
from deployment import BOX, Cluster, create, ended, held, holding_worker, towns
from engines import generate
from harness import BINARY, Site
from pyiceberg.manifest import DataFile
from servers import Seaweed
from standalone import standalone, wait_for


@pytest.fixture(scope="module")
def cluster(site: Site) -> Iterator[Cluster]:
    folder = site.dir / "cluster"
    folder.mkdir()
    with Seaweed(folder / "s3") as s3, standalone(folder / "spark") as master:
        yield Cluster(folder, master, s3)


def test_compaction_equals_the_local_engine(cluster: Cluster) -> None:
    cluster.configure(task_size="12MiB")
    rows = create(cluster.catalog, "gis.near", 6, 100_000)
    create(cluster.catalog, "gis.far", 6, 100_000)
    inputs = cluster.stored_files("gis.far")
    local = cluster.site.json("compact", "gis.near")
    remote = cluster.site.json("compact", "gis.far", "--engine", "spark")
    assert remote["files_rewritten"] == local["files_rewritten"] == 18
    assert remote["files_written"] >= local["files_written"] + 2, "the large zone was not split"
    assert cluster.rows("gis.far").equals(rows)
    assert cluster.rows("gis.near").equals(rows)
    assert cluster.stored_files("gis.far") == inputs | cluster.data_files("gis.far")

    points = np.column_stack([rows[name].to_numpy()[::307] for name in BOX[:2]])
    near, far = cluster.rows_read("gis.near", points), cluster.rows_read("gis.far", points)
    print(f"a window reads {near:.0f} rows after the local engine and {far:.0f} after Spark")
    assert far <= 1.1 * near
    for engine in ("local", "spark"):
        assert cluster.site.json("compact", "gis.far", "--engine", engine)["files_rewritten"] == 0


def test_lost_and_doubled_attempts_leave_no_trace(cluster: Cluster, table: str) -> None:
    rows = create(cluster.catalog, table, 2, 20_000)
    inputs = cluster.stored_files(table)
    # The first attempt is the probe. Of the three rewrites, one loses its executor and then straggles.
    worker = holding_worker(cluster.site.dir / "lost", 2, 5)
    eager = {"": "true", ".quantile": "0.5", ".efficiency.enabled": "false", ".minTaskRuntime": "3s"}
    cluster.configure({f"spark.speculation{key}": value for key, value in eager.items()}, worker=str(worker))
    job = cluster.start("compact", table, "--force")
    victim = held(worker, 2)
    command_lines = []
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.NoSuchProcess):
            command_lines += process.cmdline()
    next(p for p in victim.parents() if "CoarseGrainedExecutorBackend" in " ".join(p.cmdline())).kill()
    wait_for(lambda: ended(victim))
    straggler = held(worker, 5)
    result = json.loads(job.communicate(timeout=120)[0])

    assert job.returncode == 0
    assert (result["files_written"], result["rows_written"]) == (3, len(rows))
    assert ended(straggler)
    assert len(list(worker.parent.glob("[0-9]"))) == 6, "only the two held attempts are run again"
    assert cluster.rows(table).equals(rows)
    assert cluster.stored_files(table) == inputs | cluster.data_files(table)

    logs = [cluster.site.dir / "geoberg.log", *cluster.site.dir.glob("spark/*/log")]
    logs += cluster.site.dir.glob("spark/*/work/*/*/std*")
    told = " ".join(command_lines + [log.read_text() for log in logs])
    assert "speculatable" in told and "geoberg_driver.py" in told
    assert cluster.s3.properties["s3.secret-access-key"] not in told


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_stopping_geoberg_stops_the_application(cluster: Cluster, table: str, stop: signal.Signals) -> None:
    rows = create(cluster.catalog, table, 2, 5000)
    inputs = cluster.stored_files(table)
    worker = holding_worker(cluster.site.dir / stop.name, 3)
    cluster.configure(worker=str(worker))
    job = cluster.start("compact", table, "--force")
    running = [held(worker, 3), *psutil.Process(job.pid).children(recursive=True)]
    job.send_signal(stop)
    job.communicate(timeout=60)

    wait_for(lambda: not cluster.master.state()["activeapps"] and all(map(ended, running)), 30)
    assert cluster.rows(table).equals(rows)
    if stop == signal.SIGINT:
        assert job.returncode == 130
        assert cluster.stored_files(table) == inputs | cluster.data_files(table)


def test_storage_that_executors_cannot_reach(cluster: Cluster, table: str) -> None:
    create(cluster.catalog, table, 2, 1000)
    inputs = cluster.stored_files(table)
    # This executor has other credentials than geoberg, which takes its own from the environment.
    cluster.configure({f"spark.executorEnv.AWS_{key}": "wrong" for key in ("ACCESS_KEY_ID", "SECRET_ACCESS_KEY")})
    config = cluster.config
    settings = json.loads(config.read_text())
    properties = settings["catalog"]["properties"]
    keys = {
        f"AWS_{key.upper().replace('-', '_')}": properties.pop(f"s3.{key}")
        for key in ("access-key-id", "secret-access-key")
    }
    config.write_text(json.dumps(settings))
    site = Site(cluster.site.dir)
    site.env = cluster.site.env | keys

    error = site.run("compact", table, "--force", "--engine", "spark", code=1).stderr
    assert "cannot reach the table's storage" in error and error.count("\n") == 1
    assert cluster.stored_files(table) == inputs == cluster.data_files(table)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"submit": "missing/spark-submit"}, "install Spark"),
        ({"master": "nonsense"}, "Master must either be"),
        ({"conf": {"spark.executor.memory": "much"}}, "start Spark: "),
        ({"conf": {"spark.executor.cores": "8"}, "start_timeout": "2s"}, "no Spark executor ran a task within 2s"),
    ],
)
def test_spark_that_cannot_start(cluster: Cluster, table: str, settings: dict[str, Any], message: str) -> None:
    create(cluster.catalog, table, 1, 100)
    inputs = cluster.stored_files(table)
    cluster.configure(**settings)
    error = cluster.site.run("compact", table, "--force", "--engine", "spark", code=1).stderr
    assert message in error and error.count("\n") == 1
    assert cluster.stored_files(table) == inputs == cluster.data_files(table)


def test_bulk_ingest_equals_the_local_engine(cluster: Cluster) -> None:
    folder = cluster.site.dir / "sources"
    folder.mkdir()
    for part in range(3):
        generate(folder / f"{part}.geojsonl", 2000, first=part * 2000)
    with (folder / "1.geojsonl").open("a") as text:
        text.write('{"type":"Feature","id":"bad","geometry":{"type":"Point","coordinates":[0,99]},"properties":{}}\n')
    # Two tasks read the same content, and a third reads a file that is refused.
    shutil.copy(folder / "1.geojsonl", folder / "3.geojsonl")
    (folder / "4.geojson").write_text('{"type":"FeatureCollection","features":[' + " " * 600_000)
    for source in folder.iterdir():
        with cluster.s3.filesystem().open_output_stream(f"{cluster.s3.bucket}/sources/{source.name}") as copy:
            copy.write(source.read_bytes())
    cluster.configure(task_size="500KiB")
    url = f"s3://{cluster.s3.bucket}/sources/"
    local, remote = (
        cluster.site.json("ingest", f"gis.{engine}", url, "--engine", engine, "--partition-by", "none", code=1)
        for engine in ("local", "spark")
    )
    counts = {"rows": 6000, "quarantined": 1, "loaded": 3, "duplicates": 1, "refused": 1, "table_created": True}
    assert {key: remote[key] for key in counts} == counts
    for key in [*counts, "notes", "new_keys", "error"]:
        assert remote[key] == local[key]
    assert [e | {"time": None} for e in remote["examples"]] == [e | {"time": None} for e in local["examples"]]
    assert remote["commits"] == 3
    near, far = (cluster.rows(f"gis.{engine}", "asset_id").drop("ingestion_ts") for engine in ("local", "spark"))
    assert far.equals(near)
    assert cluster.stored_files("gis.spark") == cluster.data_files("gis.spark")
    assert cluster.site.run("quarantine", "list", "gis.spark").stdout.count("1.geojsonl") == 1
    assert cluster.site.json("ingest", "gis.spark", url, code=1)["duplicates"] == 4


def test_audit_and_repair_through_the_daemon(cluster: Cluster, table: str) -> None:
    create(cluster.catalog, table, 1, 3000)
    good = towns(5000, 40)
    wrong = good.set_column(good.schema.get_field_index("bbox_max_x"), "bbox_max_x", good["bbox_min_x"])
    cluster.catalog.load_table(table).append(wrong)
    cluster.configure(task_size="100KiB")
    local = cluster.site.json("audit", table, "--dry-run", code=4)
    socket = cluster.site.dir / "admin.sock"
    with subprocess.Popen([BINARY, "serve", "--socket", socket, "--config", cluster.config], env=cluster.site.env) as d:
        try:
            wait_for(socket.exists)
            remote = cluster.site.json("audit", table, "--repair", "--engine", "spark", "--socket", socket)
            history = cluster.site.run("jobs", "list", "--json", "--socket", socket).stdout
        finally:
            d.terminate()
    assert remote["findings"] == remote["repaired"] == local["findings"] == 40
    assert (remote["by_kind"], remote["rows_checked"]) == (local["by_kind"], 3040)
    assert '"repaired":40' in history.replace(" ", "")
    assert cluster.rows(table)["bbox_max_x"][-40:].equals(good["bbox_max_x"])
    assert cluster.site.json("audit", table, "--full")["findings"] == 0


def test_a_damaged_file_and_another_crs_stay_apart(cluster: Cluster, table: str) -> None:
    cluster.configure(task_size="1MiB")
    create(cluster.catalog, table, 3, 20_000)
    storage, files = cluster.s3.filesystem(), cluster.data_files(table)
    damaged = min(path for path in files if "zone=0" in path)
    labelled = sorted(path for path in files if "zone=1" in path)[:2]
    intact = storage.open_input_file(damaged).read()
    rows = cluster.rows(table)

    column = {"encoding": "WKB", "geometry_types": [], "crs": {"id": {"authority": "EPSG", "code": 4258}}}
    geo = json.dumps({"version": "1.1.0", "primary_column": "geom_wkb", "columns": {"geom_wkb": column}})
    loaded = cluster.catalog.load_table(table)
    with loaded.transaction() as transaction, transaction.update_snapshot().overwrite() as snapshot:
        for file in (task.file for task in loaded.scan().plan_files()):
            if (path := file.file_path.removeprefix("s3://")) in labelled:
                content = pq.ParquetFile(path, filesystem=storage).read().replace_schema_metadata({"geo": geo})
                pq.write_table(content, path + ".geo", filesystem=storage)
                copy = DataFile.from_args(
                    **{name: getattr(file, name) for name in ("content", "file_format", "partition", "record_count")},
                    file_path=f"s3://{path}.geo",
                    file_size_in_bytes=storage.get_file_info(path + ".geo").size,
                )
                copy.spec_id = file.spec_id
                snapshot.delete_data_file(file)
                snapshot.append_data_file(copy)

    # The footer stays whole, so that only a task can find the damage.
    with storage.open_output_stream(damaged) as out:
        out.write(intact[:4] + bytes(len(intact) // 2) + intact[4 + len(intact) // 2 :])
    result = cluster.site.json("compact", table, "--force", "--engine", "spark", code=1)
    assert [left["file"] for left in result["left_out"]] == [f"s3://{damaged}"]
    assert (result["files_rewritten"], result["error_class"]) == (8, "corrupt")
    assert cluster.data_files(table) & files == {damaged}

    with storage.open_output_stream(damaged) as out:
        out.write(intact)
    assert cluster.rows(table).equals(rows)
    footers = [pq.read_metadata(path, filesystem=storage) for path in cluster.data_files(table) - {damaged}]
    assert [footer.num_rows for footer in footers if b'"code":4258' in footer.metadata.get(b"geo", b"")] == [2000]
