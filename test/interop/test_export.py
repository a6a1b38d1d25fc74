"""Filters choose the rows that DuckDB does, and GDAL and GeoPandas open every format of export."""

import datetime
import json
import os
import random
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import geopandas
import pyarrow.parquet as pq
import pyogrio
import pytest
import shapely
from harness import Site, connect_duckdb

NAME = "gis.assets"
needs_gdal = pytest.mark.skipif(not shutil.which("ogr2ogr"), reason="GDAL is not installed")


def load(site: Site, features: list[dict[str, Any]], *create: object, srid: int = 4326) -> None:
    """Make a table of some features."""
    (site.dir / "in.geojsonl").write_text("\n".join(json.dumps({"type": "Feature"} | f) for f in features))
    site.run("table", "create", NAME, "--srid", srid, *create)
    site.run("ingest", NAME, "--srid", srid, "in.geojsonl")


def random_values(rng: random.Random, level: int) -> dict[str, Any]:
    """Return a value of each type. They rise with the level, so that statistics can rule rows out."""
    day = datetime.date(2021, 1, 1) + datetime.timedelta(days=level * 9 + rng.randrange(9))
    return {
        "n": level * 3 + rng.randrange(5) - 10,
        "h": level + rng.randrange(8) / 4,
        "d": (100 * level - rng.randrange(100)) / 100,
        "s": "abcde"[level // 2] + rng.choice(["", "b", "é", "%", "'s", "駅"]),
        "day": day.isoformat(),
        "seen": f"{day} {rng.choice(['00', '23'])}:00:00",
        "ok": rng.random() < 0.5,
    }


TYPES = {
    "n": "long",
    "h": "double",
    "d": "decimal(9,2)",
    "s": "string",
    "day": "date",
    "seen": "timestamp",
    "ok": "boolean",
}


def random_filter(rng: random.Random, depth: int) -> str:
    """Return a condition on the typed columns, and on the map's keys that start with m_."""
    if depth > 0:
        parts = [random_filter(rng, rng.randrange(depth)) for _ in range(2)]
        return rng.choice(["({} AND {})", "({} OR {})", "NOT ({} AND {})", "NOT ({} OR {})", "{} OR NOT {}"]).format(
            *parts
        )
    key = rng.choice(list(TYPES))
    name = rng.choice(["", "m_"]) + key

    def constant() -> str:
        value = random_values(rng, rng.randrange(10))[key]
        if rng.random() < 0.06:
            return "NULL"
        if isinstance(value, str):
            return {"day": "DATE ", "seen": "TIMESTAMP "}.get(key, "") + "'" + value.replace("'", "''") + "'"
        return str(value + 0.5 if key == "n" and rng.random() < 0.3 else value)

    maybe_not, operator = rng.choice(["", "NOT "]), rng.choice(["=", "<>", "!=", "<", "<=", ">", ">="])
    tests = [
        f"{name} {operator} {constant()}",
        f"{constant()} {operator} {name}",
        f"{name} {maybe_not}IN ({constant()}, {constant()}, {constant()})",
        f"{name} {maybe_not}BETWEEN {constant()} AND {constant()}",
        f"{name} IS {maybe_not}NULL",
        f"{key} {operator} m_{key}",
    ]
    if key == "s":
        patterns = ["'b%'", "'%b'", "'_'", "'_é'", "'%''%'", "'C_'", "'_!%' ESCAPE '!'"]
        tests += [f"{name} {maybe_not}{rng.choice(['LIKE', 'ILIKE'])} {rng.choice(patterns)}"] * 3
    return rng.choice(tests)


def test_random_filters_agree_with_duckdb(site: Site) -> None:
    rng = random.Random(18)
    features = []
    for i in range(600):
        values = random_values(rng, i // 60) | {f"m_{k}": v for k, v in random_values(rng, i // 60).items()}
        properties = {k: v if rng.random() < 0.9 else None for k, v in values.items() if rng.random() < 0.9}
        features.append({"id": i, "properties": properties, "geometry": {"type": "Point", "coordinates": [i / 9, 0]}})
    columns = [f"--column={name}:{kind}" for name, kind in TYPES.items()]
    load(site, features, *columns, "--partition-by", "month(day)", "--property", "write.parquet.row-group-limit=32")

    duck = connect_duckdb()
    casts = TYPES | {"n": "double", "d": "double"}
    from_map = ", ".join(f"properties['m_{key}']::{kind} AS m_{key}" for key, kind in casts.items())
    duck.execute(f"CREATE TABLE t AS SELECT *, {from_map} FROM iceberg_scan('{site.metadata_file(NAME)}')")

    def export(text: str) -> tuple[set[int], int]:
        done = site.run("export", NAME, f"--where={text}", "--format", "seq", "--json")
        return {json.loads(line)["id"] for line in done.stdout.splitlines()}, json.loads(done.stderr)["rows_read"]

    filters = [random_filter(rng, i % 4) for i in range(int(os.environ.get("GEOBERG_FILTERS", "40")))]
    with ThreadPoolExecutor(os.process_cpu_count()) as pool:
        results = list(pool.map(export, filters))
    for text, (ids, _) in zip(filters, results, strict=True):
        assert ids == {int(row[0]) for row in duck.execute(f"SELECT asset_id FROM t WHERE {text}").fetchall()}, text
    assert sum(0 < len(ids) < len(features) for ids, _ in results) > len(filters) / 2
    assert any(rows_read < len(features) for _, rows_read in results)


def parcel(i: int) -> dict[str, Any]:
    """Return a square in the British grid, with a property of each type."""
    x, y = 530_000 + i * 37 % 50 * 100, 180_000 + i // 50 * 100
    properties = {
        "built": "2021-03-04",
        "seen": "2021-03-04T05:06:07.5Z",
        "floors": i,
        "height": i + 0.5 if i % 2 else i,
        "big": 2**53 + 1,
        "open": i % 2 == 0,
        "name": f'駅 "{i}"',
        "code": "007",
        "mixed": i if i % 2 else "n/a",
        "tags": {"a": [i]},
    }
    if i == 7:
        properties["rare"] = 1.5
    return {
        "id": i,
        "properties": properties,
        "geometry": shapely.geometry.mapping(shapely.box(x, y, x + 50, y + 50)),
    }


FIELDS = {
    "id": "int64",
    "built": "datetime64[D]",
    "seen": "datetime64[ms]",
    "floors": "int64",
    "height": "float64",
    "big": "int64",
    "open": "bool",
    "name": "object",
    "code": "object",
    "mixed": "object",
    "tags": "object",
    "rare": "float64",
}


@pytest.fixture(scope="module")
def parcels(tmp_path_factory: pytest.TempPathFactory) -> Site:
    """Return a site with a table of 2,000 parcels."""
    site = Site(tmp_path_factory.mktemp("parcels"))
    columns = ["--column", "built:date", "--column", "seen:timestamptz"]
    load(site, [parcel(i) for i in range(2000)], *columns, srid=27700)
    return site


def check_parcels(frame: Any) -> None:
    """Require that a GeoDataFrame has the parcels."""
    assert frame.crs.to_epsg() == 27700
    assert sorted(frame["id"]) == list(range(2000))
    assert frame["rare"].count() == 1
    row = frame[frame["id"] == 7].iloc[0]
    wanted = parcel(7)["properties"] | {"mixed": "7", "tags": '{"a":[7]}'}
    for name in ("floors", "height", "big", "open", "name", "code", "mixed", "tags", "rare"):
        assert row[name] == wanted[name], name
    assert str(row["built"]).startswith("2021-03-04")
    assert datetime.datetime.fromisoformat(str(row["seen"])) == datetime.datetime.fromisoformat(wanted["seen"])
    assert row.geometry.equals(shapely.geometry.shape(parcel(7)["geometry"]))


def test_geoparquet_is_sorted_and_has_a_covering(parcels: Site) -> None:
    parcels.run("export", NAME, "-o", "out.parquet")
    path = parcels.dir / "out.parquet"
    check_parcels(geopandas.read_parquet(path))
    assert len(geopandas.read_parquet(path, bbox=(530_000, 180_000, 530_160, 180_060))) == 2
    file = pq.ParquetFile(path)
    types = "int64 date32[day] timestamp[us,tz=UTC] int64 double int64 bool string string string string double binary"
    assert [str(t).replace(" ", "") for t in file.schema_arrow.types[:-1]] == types.split()
    geo = json.loads(file.metadata.metadata[b"geo"])
    assert geo["columns"]["geometry"].pop("crs")["id"] == {"authority": "EPSG", "code": 27700}
    column = {
        "encoding": "WKB",
        "geometry_types": ["Polygon"],
        "bbox": [530_000, 180_000, 534_950, 183_950],
        "covering": {"bbox": {side: ["bbox", side] for side in ("xmin", "ymin", "xmax", "ymax")}},
    }
    assert geo == {"version": "1.1.0", "primary_column": "geometry", "columns": {"geometry": column}}
    corners = [(box["xmin"], box["ymin"]) for box in file.read()["bbox"].to_pylist()]
    assert shapely.LineString(corners).length < 2 * 100 * len(corners)

    parcels.run("export", NAME, "--limit", 0, "-o", "out.parquet")
    empty = geopandas.read_parquet(path)
    assert (len(empty), empty.crs.to_epsg()) == (0, 27700)


@pytest.mark.parametrize(
    ("name", "differences"),
    [
        ("out.gpkg", {}),
        ("out.csv", {"WKT": "object"}),
        pytest.param("out.fgb", {"built": "datetime64[ms]"}, marks=needs_gdal),
        pytest.param(
            "out.shp", {"seen": "object", "id": "int32", "floors": "int32", "open": "int32"}, marks=needs_gdal
        ),
    ],
)
def test_gdal_opens_the_output(parcels: Site, name: str, differences: dict[str, str]) -> None:
    assert "warnings" not in parcels.json("export", NAME, "-o", name)
    path = parcels.dir / name
    info = pyogrio.read_info(path)
    assert dict(zip(info["fields"], info["dtypes"], strict=True)) == FIELDS | differences
    check_parcels(geopandas.read_file(path))
    assert len(geopandas.read_file(path, bbox=(530_000, 180_000, 530_160, 180_060))) == 2
    if shutil.which("ogrinfo"):
        done = subprocess.run(["ogrinfo", "-so", "-al", path], capture_output=True, text=True, check=True)
        assert not done.stderr
        assert "Feature Count: 2000" in done.stdout
        assert 'ID["EPSG",27700]' in done.stdout


@needs_gdal
def test_a_shapefile_keeps_huge_numbers_and_reports_true_names(site: Site) -> None:
    properties = {"depth": -3.4028235e38, "area": -9.5e21, "addr:city": "Bonn", "addr_city": "Köln"}
    load(site, [{"properties": properties, "geometry": {"type": "Point", "coordinates": [1, 2]}}])
    assert site.json("export", NAME, "-o", "out.shp")["columns_renamed"] == {"addr:city": "addr_cit_2"}
    row = geopandas.read_file(site.dir / "out.shp").iloc[0]
    assert [float(row["depth"]), row["area"], row["addr_cit_2"], row["addr_city"]] == list(properties.values())


@needs_gdal
def test_a_shapefile_is_whole_or_refused(site: Site) -> None:
    line = {"type": "LineString", "coordinates": [[1, 2], [3, 4]]}
    features: list[dict[str, Any]] = [
        {"id": "a", "properties": {"population_1": 1, "population_2": 2}, "geometry": line},
        {"id": "long", "properties": {"note": "x" * 255}, "geometry": line},
        {"id": "point", "properties": {}, "geometry": {"type": "Point", "coordinates": [1, 2]}},
    ]
    load(site, features)
    (site.dir / "out.qix").touch()
    renamed = site.json("export", NAME, "--id", "a", "-o", "out.shp")["columns_renamed"]
    assert renamed == {"population_1": "population", "population_2": "populati_2"}
    before = {path.name: path.read_bytes() for path in site.dir.glob("*out*")}
    assert sorted(before) == ["out.cpg", "out.dbf", "out.prj", "out.shp", "out.shx"]

    assert '"note" has a value of 255 bytes' in site.run("export", NAME, "-o", "out.shp", code=2).stderr
    assert "only points" in site.run("export", NAME, "--id=a", "--id=point", "-o", "out.shp", code=2).stderr
    assert "gives the CRS of out.shp" in site.run("export", NAME, "--srid", 3857, "-o", "out.csv", code=2).stderr
    assert {path.name: path.read_bytes() for path in site.dir.glob("*out*")} == before
    assert not list(site.dir.glob(".*partial"))

    site.run("export", NAME, "--id", "a", "-o", "out.zip")
    assert list(geopandas.read_file(site.dir / "out.zip")["populati_2"]) == [2]
