"""Times a compaction with --engine spark against Spark's own sort rewrite, on one standalone cluster."""

import argparse
import json
import tempfile
import time
from pathlib import Path

from engines import JARS, LOOPBACK, generate, select, start_spark
from harness import ROOT, Site
from standalone import SPARK_HOME, standalone

DROPS = 10
CORES = 2


def load(site: Site, tables: list[str], features: int, partition_by: str) -> None:
    """Ingest the same drops into each table."""
    for drop in range(DROPS):
        path = generate(site.dir / "drop.geojsonl", features // DROPS, first=drop * (features // DROPS))
        for table in tables:
            site.run("ingest", table, path, "--partition-by", partition_by, "--partition-date", "2024-01-01")


def main() -> None:
    """Print both times, their ratio and the cost of a gigabyte."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--features", type=int, default=10_000_000)
    parser.add_argument("--partition-by", default="partition_date, bucket(16, asset_id)")
    parser.add_argument("--task-size", default="512MiB")
    args = parser.parse_args()
    with (
        tempfile.TemporaryDirectory(dir=ROOT / "build", prefix="bench-") as folder,
        standalone(Path(folder) / "spark") as master,
    ):
        site = Site(Path(folder))
        load(site, ["gis.local", "gis.engine", "gis.peer"], args.features, args.partition_by)
        settings = {"master": master.url, "task_size": args.task_size, "conf": {"spark.ui.enabled": "false"}}
        (site.dir / "geoberg.yaml").write_text(json.dumps({"warehouse": "warehouse", "spark": settings}))
        site.env |= LOOPBACK | {"SPARK_HOME": str(SPARK_HOME)}

        seconds = {}
        for engine, table in (("local", "gis.local"), ("spark", "gis.engine")):
            started = time.monotonic()
            result = site.json("compact", table, "--force", "--engine", engine, "--config", "geoberg.yaml")
            seconds[f"geoberg --engine {engine}"] = time.monotonic() - started

        # Each side pays for starting its application. Spark may rewrite all groups at once, as geoberg does.
        started = time.monotonic()
        cluster = {"spark.master": master.url, "spark.executor.extraClassPath": JARS, "spark.executor.memory": "3g"}
        spark = start_spark(site.warehouse, cluster)
        spark.sql("""CALL system.rewrite_data_files(table => 'default.gis.peer', strategy => 'sort',
            sort_order => 'bbox_min_x, bbox_min_y',
            options => map('rewrite-all', 'true', 'max-concurrent-file-group-rewrites', '16'))""")
        seconds["rewrite_data_files, sort"] = time.monotonic() - started

        digest = "SELECT count(*), bit_xor(xxhash64(asset_id, geom_wkb, bbox_min_x, bbox_max_y)) FROM gis.{}"
        digests = {select(spark, digest.format(table))[0] for table in ("local", "engine", "peer")}
        spark.stop()
    assert len(digests) == 1, f"the tables differ: {digests}"

    gigabytes = result["bytes_rewritten"] / 1e9
    print(f"{result['rows_written']:,} features, {gigabytes:.2f} GB of Parquet, {CORES} executors of one core")
    for name, taken in seconds.items():
        print(f"{name:26}{taken:8.1f} s{taken * CORES / gigabytes:8.0f} core-seconds a GB")
    ratio = seconds["rewrite_data_files, sort"] / seconds["geoberg --engine spark"]
    print(f"--engine spark is {ratio:.2f} times as fast as Spark's sort rewrite")


if __name__ == "__main__":
    main()
