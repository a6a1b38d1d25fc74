"""geoberg set up for a Spark cluster and S3, with tables to work on and workers that misbehave."""

import contextlib
import json
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import shapely
from engines import LOOPBACK, QUICK_JVM
from harness import BINARY, Site
from pyarrow.fs import FileSelector
from pyiceberg.catalog.sql import SqlCatalog
from servers import Seaweed
from standalone import SPARK_HOME, Daemon, wait_for

BOX = ["bbox_min_x", "bbox_min_y", "bbox_max_x", "bbox_max_y"]


class Cluster:
    """A Spark cluster, an S3 server, and a geoberg config for both."""

    def __init__(self, folder: Path, master: Daemon, s3: Seaweed) -> None:
        self.master, self.s3, self.config = master, s3, folder / "geoberg.yaml"
        self.site = Site(folder)
        self.site.env |= LOOPBACK | {
            "GEOBERG_WAREHOUSE": "",
            "GEOBERG_CONFIG": str(self.config),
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
        self.config.write_text(json.dumps(config))

    def start(self, *args: str) -> subprocess.Popen[str]:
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
            {BINARY} "$@" >/dev/null; echo $$ >{folder}/pid$n; mv {folder}/pid$n {folder}/held$n
            exec cat 3>&1 >/dev/null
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
