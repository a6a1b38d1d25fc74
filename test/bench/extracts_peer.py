"""DuckDB's side of the extracts suite, as a program: extracts_peer.py NAME ARGUMENT..."""

import json
import sys
import time

from peers import CONNECTED, HILBERT, ZSTD, connect, features

# GDAL's GeoJSON driver is many times slower than JSON that is written as lines of text.
COLLECTION = """(FORMAT csv, HEADER false, QUOTE '', ESCAPE '', DELIMITER e'\\x01', NEW_LINE e',\\n',
    PREFIX e'{"type":"FeatureCollection","features":[\\n', SUFFIX e'\\n]}\\n')"""


def inspect(source: str) -> None:
    """Find the geometry types, the extent, and each property's fill, types, examples and distinct values."""
    fits = ", ".join(
        f"count(try_cast(value AS {kind}))" for kind in ("BOOLEAN", "BIGINT", "DOUBLE", "DATE", "TIMESTAMP")
    )
    query = f"""WITH source AS MATERIALIZED (
            SELECT id, properties, ST_GeomFromGeoJSON(geometry) AS g FROM {features(source, "seq")})
        SELECT (SELECT (count(*), count(DISTINCT id), histogram(ST_GeometryType(g)), ST_AsText(ST_Extent_Agg(g)))
                FROM source),
            (SELECT list(t) FROM (
                SELECT key, count_if(trim(value) <> '') AS filled, ({fits}) AS fits, min(value), max(value),
                    approx_count_distinct(value)
                FROM (SELECT unnest(map_entries(properties), recursive := true) FROM source) GROUP BY key) t)"""
    (count, *_), keys = connect().execute(query).fetchone()
    print(json.dumps({"features": count, "properties": [{"name": k["key"], "filled": k["filled"]} for k in keys]}))


def export(files: str, target: str, where: str) -> None:
    """Write the format that the target's suffix names."""
    db, suffix = connect(), target.rpartition(".")[2]
    rows = f"FROM read_parquet({files}, hive_partitioning = false) WHERE {where}"
    if suffix.startswith("geojson"):
        query = f"""SELECT 'Feature' AS type, asset_id AS id, properties,
            ST_AsGeoJSON(ST_GeomFromWKB(geom_wkb)) AS geometry {rows}"""
        if suffix == "geojson":
            db.execute(f"COPY (SELECT to_json(f) FROM ({query}) f) TO '{target}' {COLLECTION}")
        else:
            db.execute(f"COPY ({query}) TO '{target}' (FORMAT json)")
        return

    keys = db.execute(f"""SELECT key, count(value) = count(try_cast(value AS DOUBLE))
        FROM (SELECT unnest(map_entries(properties), recursive := true) {rows}) GROUP BY key""").fetchall()
    columns = ", ".join(
        f"""properties['{key}']::{"DOUBLE" if is_number else "VARCHAR"} AS "{key}\"""" for key, is_number in keys
    )
    box = "{xmin: bbox_min_x, ymin: bbox_min_y, xmax: bbox_max_x, ymax: bbox_max_y} AS bbox"
    # geoberg sorts every one of these. DuckDB does so only where the format gains by it.
    rest, options = {
        "parquet": (f"ST_GeomFromWKB(geom_wkb) AS geometry, {box} {rows} ORDER BY {HILBERT}", ZSTD),
        "gpkg": (f"ST_GeomFromWKB(geom_wkb) AS geom {rows}", "(FORMAT gdal, DRIVER 'GPKG', SRS 'EPSG:4326')"),
        "csv": (f"ST_AsText(ST_GeomFromWKB(geom_wkb)) AS WKT {rows}", "(FORMAT csv)"),
    }[suffix]
    db.execute(f"COPY (SELECT asset_id AS id, {columns}, {rest}) TO '{target}' {options}")


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
    print(json.dumps({"wall": time.perf_counter() - CONNECTED[0]}))
