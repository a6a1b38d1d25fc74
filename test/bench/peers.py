"""The peers, each as a program: peers.py NAME ARGUMENT... Each imports only what it needs."""

import json
import os
import sys
import time
from pathlib import Path
from typing import Any

# Level 1 is geoberg's, and faster than DuckDB's default of 3.
ZSTD = "(COMPRESSION zstd, COMPRESSION_LEVEL 1)"
MEMBERS = {"id": "VARCHAR", "properties": "MAP(VARCHAR, VARCHAR)", "geometry": "JSON"}
HILBERT = """ST_Hilbert((bbox_min_x + bbox_max_x) / 2, (bbox_min_y + bbox_max_y) / 2,
    {min_x: -180, min_y: -90, max_x: 180, max_y: 90}::BOX_2D)"""
ESCAPES = """NOT (bbox_min_x <= ST_XMin(g) AND bbox_max_x >= ST_XMax(g)
    AND bbox_min_y <= ST_YMin(g) AND bbox_max_y >= ST_YMax(g))"""


# When each connection was ready. A peer's time starts there, after Python, its imports and its extensions.
CONNECTED: list[float] = []


def connect(spatial: bool = True) -> Any:
    import duckdb

    db = duckdb.connect(config={"autoinstall_known_extensions": False, "preserve_insertion_order": False})
    db.execute("SET enable_progress_bar = false")
    if spatial:
        db.load_extension("spatial")
    if s3 := json.loads(os.environ.get("BENCH_S3", "{}")):
        db.load_extension("httpfs")
        db.execute(
            "CREATE SECRET (TYPE s3, URL_STYLE path, USE_SSL false, ENDPOINT ?, REGION ?, KEY_ID ?, SECRET ?)",
            [
                s3["s3.endpoint"].removeprefix("http://"),
                s3["s3.region"],
                s3["s3.access-key-id"],
                s3["s3.secret-access-key"],
            ],
        )
    CONNECTED.append(time.perf_counter())
    return db


def features(source: str, framing: str) -> str:
    """Return DuckDB's fastest reading of a framing. GDAL's reader is slower than each of these."""
    if framing == "seq":
        # A higher limit on a line makes DuckDB's buffers larger, so it is set only where one needs it.
        limit = f", maximum_object_size = {32 << 20}" if os.environ.get("BENCH_LONG_LINES") else ""
        return f"read_json('{source}', format = 'nd', columns = {MEMBERS}{limit})"
    if framing == "collection":  # It has a feature on each line, so both cores can read it.
        return f"""(SELECT unnest(from_json(rtrim(line, ','), '{json.dumps(MEMBERS)}'))
            FROM read_csv('{source}', columns = {{line: 'VARCHAR'}}, delim = e'\\x01', quote = '', escape = '',
                header = false, auto_detect = false)
            WHERE starts_with(line, '{{"type":"Feature",'))"""
    struct = ", ".join(f"{name} {kind}" for name, kind in MEMBERS.items())
    return f"""(SELECT unnest(features, max_depth := 2) FROM read_json('{source}', format = 'unstructured',
        records = true, auto_detect = false, maximum_object_size = {Path(source).stat().st_size + (16 << 20)},
        columns = {{features: 'STRUCT({struct})[]'}}))"""


def duckdb_ingest(source: str, framing: str, target: str) -> None:
    connect().execute(f"""COPY (
        SELECT id AS asset_id, ST_AsWKB(g)::BLOB AS geom_wkb, ST_XMin(e) AS bbox_min_x, ST_XMax(e) AS bbox_max_x,
            ST_YMin(e) AS bbox_min_y, ST_YMax(e) AS bbox_max_y, 4326 AS srid, properties,
            now()::TIMESTAMP AS ingestion_ts, current_date AS partition_date
        FROM (SELECT id, properties, ST_GeomFromGeoJSON(geometry) AS g, ST_Extent(g) AS e
            FROM {features(source, framing)})
        ) TO '{target}' {ZSTD}""")


def duckdb_convert(source: str, target: str, srid: str = "") -> None:
    """Convert a file to Parquet with boxes, in Hilbert order, and from a system to longitude and latitude."""
    place = MEMBERS | {"place": "JSON"}
    rows = {
        ".parquet": f"FROM '{source}'",
        ".gpkg": f"SELECT * EXCLUDE (geom), geom AS geometry FROM ST_Read('{source}')",
        ".csv": f"SELECT * REPLACE (ST_GeomFromText(geometry) AS geometry) FROM '{source}'",
        ".jsonfg": f"""SELECT id, properties, properties['building'] AS building, ST_GeomFromGeoJSON(place) AS geometry
            FROM read_json('{source}', format = 'nd', columns = {place})""",
    }[Path(source).suffix]
    moved = f"ST_Transform(geometry, 'EPSG:{srid}', 'EPSG:4326', always_xy := true)" if srid else "geometry"
    connect().execute(f"""COPY (
        SELECT * EXCLUDE (g, e), ST_AsWKB(g)::BLOB AS geom_wkb, ST_XMin(e) AS bbox_min_x, ST_XMax(e) AS bbox_max_x,
            ST_YMin(e) AS bbox_min_y, ST_YMax(e) AS bbox_max_y
        FROM (SELECT * EXCLUDE (geometry), {moved} AS g, ST_Extent(g) AS e FROM ({rows})) ORDER BY {HILBERT}
        ) TO '{target}' {ZSTD}""")


def print_changes(old: str, new: str, *kept: str, db: Any) -> None:
    """Count the rows that came, changed and went, whatever the order of their keys. The difference stays in memory."""
    content = "hash(geom_wkb, list_sum(list_transform(map_entries(properties), lambda entry: hash(entry))))"
    db.execute(f"""CREATE TABLE difference AS SELECT {", ".join(["old.asset_id AS old_id, new.asset_id AS id", *kept])}
        FROM (SELECT *, {content} AS content FROM {new}) new
        FULL JOIN (SELECT asset_id, {content} AS content FROM {old}) old ON new.asset_id = old.asset_id
        WHERE old.content IS DISTINCT FROM new.content""")
    counts = "count_if(old_id IS NULL), count_if(old_id = id), count_if(id IS NULL)"
    changes = db.execute(f"SELECT {counts} FROM difference").fetchone()
    print(json.dumps(dict(zip(("added", "changed", "removed"), changes, strict=True))))


def duckdb_difference(files: str, source: str) -> None:
    """Find the features that an extract adds and changes, and the ids that it lacks. Nothing is written."""
    extract = f"""(SELECT id AS asset_id, properties, ST_AsWKB(ST_GeomFromGeoJSON(geometry))::BLOB AS geom_wkb
        FROM {features(source, "seq")})"""
    print_changes(f"read_parquet({files}, hive_partitioning = false)", extract, "geom_wkb", "properties", db=connect())


def duckdb_diff(metadata: str, *snapshots: str) -> None:
    db = connect(spatial=False)
    for extension in ("avro", "iceberg"):
        db.load_extension(extension)
    CONNECTED[0] = time.perf_counter()
    print_changes(*(f"iceberg_scan('{metadata}', snapshot_from_id = {each})" for each in snapshots), db=db)


def duckdb_delete(files: str, where: str, target: str) -> None:
    """Write the places of the rows that match, as a file of position deletes has them."""
    connect(spatial=False).execute(f"""COPY (SELECT filename AS file_path, file_row_number AS pos
        FROM read_parquet({files}, hive_partitioning = false) WHERE {where} ORDER BY ALL) TO '{target}' {ZSTD}""")


def pyiceberg_ingest(source: str, framing: str, warehouse: str) -> None:
    import datetime as dt

    import numpy as np
    import pyarrow as pa
    import shapely
    from pyiceberg.catalog.sql import SqlCatalog

    read = connect(spatial=False).sql(f"FROM {features(source, framing)}").to_arrow_table()
    shapes = shapely.from_geojson(read["geometry"].to_numpy())
    bounds, now, rows = shapely.bounds(shapes), dt.datetime.now(dt.UTC).replace(tzinfo=None), len(shapes)
    columns = {
        "asset_id": read["id"],
        "geom_wkb": pa.array(shapely.to_wkb(shapes, flavor="iso"), pa.binary()),
        **{f"bbox_{side}": bounds[:, i] for i, side in enumerate(["min_x", "min_y", "max_x", "max_y"])},
        "srid": np.full(rows, 4326, np.int32),
        "properties": read["properties"],
        "ingestion_ts": pa.repeat(now, rows),
        "partition_date": pa.repeat(now.date(), rows),
        "geojson_extra": pa.nulls(rows, pa.string()),
        "source_file": pa.repeat(source, rows),
    }
    table = SqlCatalog("default", uri=f"sqlite:///{warehouse}/catalog.db").load_table("gis.assets")
    schema = table.schema().as_arrow()
    table.append(pa.table(columns).select(schema.names).cast(schema))


def duckdb_compact(files: str, target: str, options: str = ZSTD) -> None:
    connect().execute(
        f"COPY (FROM read_parquet({files}, hive_partitioning = false) ORDER BY {HILBERT}) TO '{target}' {options}"
    )


def duckdb_audit(files: str) -> None:
    extents = (
        f"SELECT *, ST_Extent(ST_GeomFromWKB(geom_wkb)) AS g FROM read_parquet({files}, hive_partitioning = false)"
    )
    (findings,) = connect().execute(f"SELECT count(*) FROM ({extents}) WHERE {ESCAPES}").fetchone()
    print(json.dumps({"findings": findings}))


def duckdb_export(files: str, target: str) -> None:
    connect().execute(f"""COPY (
        SELECT 'Feature' AS type, asset_id AS id, properties, ST_AsGeoJSON(ST_GeomFromWKB(geom_wkb)) AS geometry
        FROM read_parquet({files}, hive_partitioning = false)) TO '{target}' (FORMAT json)""")


def sedona(files: str) -> Any:
    import sedonadb

    db = sedonadb.connect()
    CONNECTED.append(time.perf_counter())
    db.read_parquet(json.loads(files.replace("'", '"'))).to_view("assets")
    return db


def sedona_compact(files: str, target: str) -> None:
    centre = "ST_SetSRID(ST_Point((bbox_min_x + bbox_max_x) / 2, (bbox_min_y + bbox_max_y) / 2), 4326)"
    sedona(files).sql(f"SELECT * FROM assets ORDER BY sd_order({centre})").to_parquet(target, compression="zstd(1)")


def sedona_audit(files: str) -> None:
    db = sedona(files)
    query = f"SELECT * FROM (SELECT *, ST_GeomFromWKB(geom_wkb) AS g FROM assets) WHERE {ESCAPES}"
    print(json.dumps({"findings": db.sql(query).count()}))


def bytes_read() -> int:
    return int(Path("/proc/self/io").read_text().split()[1])


def duckdb_query(files: str, windows: str) -> None:
    """Print the bytes that window queries read, each in a fresh connection."""

    table, read, rows = f"read_parquet({files}, hive_partitioning = false)", 0, 0
    for x, y in json.loads(windows):
        db = connect(spatial=False)
        db.execute("SET enable_geoparquet_conversion = false")
        before = bytes_read()
        meets = f"bbox_min_x <= {x + 0.05} AND bbox_max_x >= {x - 0.05}"
        meets += f" AND bbox_min_y <= {y + 0.05} AND bbox_max_y >= {y - 0.05}"
        rows += db.execute(f"SELECT count(*), max(hash(t)) FROM {table} t WHERE {meets}").fetchone()[0]
        read += bytes_read() - before
    print(json.dumps({"bytes": read // len(json.loads(windows)), "rows": rows}))


def duckdb_scan(*tables: str) -> None:
    """Print the median time of a full scan of each list of files. They take turns, as the machine's speed drifts."""
    import statistics

    db = connect(spatial=False)
    db.execute("SET enable_geoparquet_conversion = false; SET enable_external_file_cache = false")
    times: dict[str, list[float]] = {files: [] for files in tables}
    for files in tables * 25:
        started = time.perf_counter()
        db.execute(f"SELECT max(hash(COLUMNS(*))) FROM read_parquet({files}, hive_partitioning = false)").fetchall()
        times[files].append(time.perf_counter() - started)
    print(json.dumps({"seconds": [statistics.median(taken) for taken in times.values()]}))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
    print(json.dumps({"wall": time.perf_counter() - CONNECTED[0]}))
