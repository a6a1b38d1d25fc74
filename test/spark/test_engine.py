"""Jobs run with --engine spark on a standalone cluster, against S3."""

import contextlib
import json
import signal
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import shapely
from engines import LOOPBACK, QUICK_JVM
from harness import BINARY, Site
from pyarrow.fs import FileSelector
from pyiceberg.catalog.sql import SqlCatalog
from servers import Seaweed
from standalone import SPARK_HOME, Daemon, standalone, wait_for

BOX = ["bbox_min_x", "bbox_min_y", "bbox_max_x", "bbox_max_y"]


class Cluster:
    """A Spark cluster, an S3 server, and a geoberg config for both."""

    def __init__(self, folder: Path, master: Daemon, s3: Seaweed) -> None:
        self.master, self.s3 = master, s3
        self.site = Site(folder)
        self.site.env |= LOOPBACK | {
            "GEOBERG_WAREHOUSE": "",
            "GEOBERG_CONFIG": str(folder / "geoberg.yaml"),
            "SPARK_HOME": str(SPARK_HOME),
            "SPARK_SUBMIT_OPTS": QUICK_JVM,
        }
        self.warehouse = f"s3://{s3.bucket}/warehouse"
        self.catalog = SqlCatalog(
            "default", uri=f"sqlite:///{folder}/catalog.db", warehouse=self.warehouse, **s3.properties
        )
        self.catalog.create_namespace("gis")

    def configure(self, conf: dict[str, str] | None = None, **spark: object) -> None:
        """Write the config, with these settings in its spark section."""
        usual = {"spark.ui.enabled": "false", "spark.executor.extraJavaOptions": QUICK_JVM}
        config = {
            "warehouse": self.warehouse,
            "catalog": {"type": "sqlite", "uri": str(self.site.dir / "catalog.db"), "properties": self.s3.properties},
            "spark": {"master": self.master.url, "conf": usual | (conf or {})} | spark,
        }
        Path(self.site.env["GEOBERG_CONFIG"]).write_text(json.dumps(config))

    def start(self, *args: str) -> "subprocess.Popen[str]":
        """Start geoberg on Spark, with its fullest log in geoberg.log."""
        command = [BINARY, *args, "--engine", "spark", "--json", "--log-level", "debug"]
        with (self.site.dir / "geoberg.log").open("w") as log:
            return subprocess.Popen(command, env=self.site.env, stdout=subprocess.PIPE, stderr=log, text=True)

    def rows(self, table: str, key: str = "id") -> pa.Table:
        """Read a table with PyIceberg."""
        return self.catalog.load_table(table).scan().to_arrow().sort_by(key).combine_chunks()

    def data_files(self, table: str) -> set[str]:
        """Return the live data files, as BUCKET/KEY."""
        return {
            task.file.file_path.removeprefix("s3://") for task in self.catalog.load_table(table).scan().plan_files()
        }

    def stored_files(self, table: str) -> set[str]:
        """Return everything in a table's data folder."""
        folder = self.catalog.load_table(table).location().removeprefix("s3://") + "/data"
        found = self.s3.filesystem().get_file_info(FileSelector(folder, recursive=True))
        return {file.path for file in found if file.is_file}

    def rows_read(self, table: str, points: Any) -> float:
        """Return the rows in the row groups that a 0.1 degree window around each point meets, on average."""
        total = 0
        for path in self.data_files(table):
            footer = pq.read_metadata(path, filesystem=self.s3.filesystem())
            for group in map(footer.row_group, range(footer.num_row_groups)):
                min_x, min_y, max_x, max_y = (group.column(footer.schema.names.index(name)).statistics for name in BOX)
                above, below = points + 0.05 >= [min_x.min, min_y.min], points - 0.05 <= [max_x.max, max_y.max]
                total += group.num_rows * (above & below).all(axis=1).sum()
        return total / len(points)

    def processes(self) -> list[psutil.Process]:
        """Return every process that this test run has started."""
        return psutil.Process().children(recursive=True)


@pytest.fixture(scope="module")
def cluster(site: Site) -> Iterator[Cluster]:
    folder = site.dir / "cluster"
    folder.mkdir()
    with Seaweed(folder / "s3") as s3, standalone(folder / "spark") as master:
        yield Cluster(folder, master, s3)


def towns(first: int, count: int) -> pa.Table:
    """Return boxes clustered like towns, a few of them large. Zones 1 and 2 hold a twentieth each."""
    centres = np.random.default_rng(0).uniform(-60, 60, (200, 2))
    rng = np.random.default_rng(first)
    low = centres[rng.integers(0, len(centres), count)] + rng.normal(0, 0.3, (count, 2))
    high = low + rng.choice([0.0005, 0.05, 20], (count, 1), p=[0.949, 0.05, 0.001]) * rng.uniform(0.1, 1, (count, 2))
    sides, ids = [*low.T, *high.T], np.arange(first, first + count)
    columns = {"id": ids, "zone": np.where(ids % 20 < 3, ids % 20, 0), "geom_wkb": shapely.to_wkb(shapely.box(*sides))}
    return pa.table(columns | dict(zip(BOX, sides, strict=True)))


def create(catalog: SqlCatalog, name: str, appends: int, rows: int) -> pa.Table:
    """Create a table partitioned by zone, and return its rows."""
    parts = [towns(1 + i * rows, rows) for i in range(appends)]
    table = catalog.create_table(name, parts[0].schema)
    with table.update_spec() as spec:
        spec.add_identity("zone")
    for part in parts:
        table.append(part)
    return table.scan().to_arrow().sort_by("id").combine_chunks()


def holding_worker(folder: Path, *attempts: int) -> Path:
    """Return a worker whose attempts with these numbers do their work, leave their pid and never reply."""
    folder.mkdir()
    script = folder / "worker"
    script.write_text(f"""#!/bin/sh
        n=1; until mkdir {folder}/$n 2>/dev/null; do n=$((n+1)); done
        case " {" ".join(map(str, attempts))} " in *" $n "*)
            {BINARY} "$@" >/dev/null; echo $$ >{folder}/pid$n; mv {folder}/pid$n {folder}/held$n; exec cat 3>&1 >/dev/null
        esac
        exec {BINARY} "$@"
    """)
    return script


def held(worker: Path, attempt: int) -> psutil.Process:
    """Wait until an attempt is held, and return its process."""
    note = worker.with_name(f"held{attempt}")
    wait_for(note.exists)
    return psutil.Process(int(note.read_text()))


def ended(process: psutil.Process) -> bool:
    """Tell whether a process has ended, even if nobody has reaped it."""
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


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
    for process in cluster.processes():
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
    config = Path(cluster.site.env["GEOBERG_CONFIG"])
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
    ],
)
def test_spark_that_cannot_start(cluster: Cluster, table: str, settings: dict[str, Any], message: str) -> None:
    create(cluster.catalog, table, 1, 100)
    inputs = cluster.stored_files(table)
    cluster.configure(**settings)
    error = cluster.site.run("compact", table, "--force", "--engine", "spark", code=1).stderr
    assert message in error and error.count("\n") == 1
    assert cluster.stored_files(table) == inputs == cluster.data_files(table)
