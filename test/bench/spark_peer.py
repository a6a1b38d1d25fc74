"""Spark as a peer: spark_peer.py JOB WAREHOUSE ARGUMENT...

It does the job on gis.warm first, and then prints the time that the same job takes on gis.assets.
"""

import json
import sys
import time
from pathlib import Path

from engines import start_spark
from pyspark.sql import Column, SparkSession
from pyspark.sql import functions as sql


def compact(spark: SparkSession, table: str) -> None:
    spark.sql(f"""CALL system.rewrite_data_files(table => '{table}', strategy => 'sort',
        sort_order => 'bbox_min_x, bbox_min_y',
        options => map('rewrite-all', 'true', 'shuffle-partitions-per-file', '2'))""").collect()


def expire(spark: SparkSession, table: str) -> None:
    spark.sql(
        f"CALL system.expire_snapshots('{table}', older_than => TIMESTAMP '2999-01-01', retain_last => 1)"
    ).collect()


def ingest(spark: SparkSession, table: str, source: str) -> None:
    import shapely

    def bound(index: int) -> Column:
        return sql.udf(lambda wkb: shapely.from_wkb(bytes(wkb)).bounds[index], "double")("geom_wkb")

    wkb = sql.udf(lambda text: shapely.to_wkb(shapely.from_geojson(text), flavor="iso"), "binary")
    read = spark.read.json(source, "id STRING, properties MAP<STRING, STRING>, geometry STRING")
    rows = read.select(sql.col("id").alias("asset_id"), wkb("geometry").alias("geom_wkb"), "properties").withColumns(
        {f"bbox_{side}": bound(i) for i, side in enumerate(["min_x", "min_y", "max_x", "max_y"])}
        | {"srid": sql.lit(4326), "ingestion_ts": sql.localtimestamp(), "partition_date": sql.current_date()}
        | {"geojson_extra": sql.lit(None).cast("string")}
    )
    rows.writeTo(table).append()


if __name__ == "__main__":
    job, warehouse, *arguments = sys.argv[1:]
    settings = {"spark.master": "local[*]", "spark.driver.memory": "8g", "spark.sql.shuffle.partitions": "4"}
    session = start_spark(Path(warehouse), settings)
    globals()[job](session, "gis.warm", *arguments)
    started = time.perf_counter()
    globals()[job](session, "gis.assets", *arguments)
    print(json.dumps({"wall": time.perf_counter() - started, "cpu": 0, "rss": 0}))
