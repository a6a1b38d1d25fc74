"""Writes spatial tables with PyIceberg and PyArrow, as another team's pipeline would."""

import json
import random
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
import shapely
from harness import Site
from pyiceberg.io.pyarrow import (
    compute_statistics_plan,
    data_file_statistics_from_parquet_metadata,
    parquet_path_to_id_mapping,
    schema_to_pyarrow,
)
from pyiceberg.manifest import DataFile, DataFileContent, FileFormat
from pyiceberg.table import Table
from pyiceberg.typedef import Record

NAME = "gis.assets"
Row = dict[str, Any]
FLAT = ("bbox_min_x", "bbox_min_y", "bbox_max_x", "bbox_max_y")


def shapes(count: int, seed: int = 1, z: bool = False) -> list[Any]:
    """Return points, lines and polygons scattered over Europe."""
    rng = random.Random(seed)

    def one(kind: int) -> Any:
        x, y = rng.uniform(-10, 30), rng.uniform(40, 60)
        corners = [(x + rng.random(), y + rng.random(), rng.uniform(0, 99))[: 2 + z] for _ in range(3)]
        return (shapely.Point(corners[0]), shapely.LineString(corners), shapely.Polygon(corners))[kind]

    return [one(i % 3) for i in range(count)]


def create(site: Site, fields: Sequence[tuple[str, Any]], name: str = NAME) -> Table:
    """Create an unpartitioned table."""
    catalog = site.catalog()
    catalog.create_namespace_if_not_exists("gis")
    return catalog.create_table(name, pa.schema(fields))


def append(table: Table, rows: list[Row]) -> None:
    """Append rows through PyIceberg's own writer."""
    table.refresh()
    table.append(pa.Table.from_pylist(rows, schema=table.schema().as_arrow()))


def write_file(table: Table, rows: list[Row]) -> Path:
    """Write a data file of small row groups, without committing it."""
    path = Path(table.location().removeprefix("file://")) / "data" / f"{uuid.uuid4()}.parquet"
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.Table.from_pylist(rows, schema=schema_to_pyarrow(table.schema())), path, row_group_size=10)
    return path


def describe_file(table: Table, path: Path, *partition: object) -> dict[str, Any]:
    """Return a file's true manifest entry, for a test to falsify."""
    schema = table.schema()
    stats = data_file_statistics_from_parquet_metadata(
        pq.read_metadata(path), compute_statistics_plan(schema, table.properties), parquet_path_to_id_mapping(schema)
    )
    return stats.to_serialized_dict() | {
        "content": DataFileContent.DATA,
        "file_path": f"file://{path}",
        "file_format": FileFormat.PARQUET,
        "partition": Record(*partition),
        "file_size_in_bytes": path.stat().st_size,
    }


def commit_files(table: Table, entries: list[dict[str, Any]]) -> None:
    """Commit manifest entries as they are."""
    with table.transaction() as transaction, transaction.update_snapshot().fast_append() as snapshot:
        for entry in entries:
            data_file = DataFile.from_args(**entry)
            data_file.spec_id = table.spec().spec_id
            snapshot.append_data_file(data_file)


def read(site: Site, key: str = "id", name: str = NAME) -> list[Row]:
    """Read a table with PyIceberg, in the order of a column."""
    rows: list[Row] = site.table(name).scan().to_arrow().sort_by(key).to_pylist()
    return rows


def data_files(site: Site, name: str = NAME) -> list[Path]:
    """List the live data files."""
    return sorted(Path(task.file.file_path.removeprefix("file://")) for task in site.table(name).scan().plan_files())


def findings(result: Any) -> list[Row]:
    """Read the full list of an audit's findings."""
    text = Path(result["findings_file"].removeprefix("file://")).read_text()
    return [json.loads(line) for line in text.splitlines()]


def write_geojson(site: Site, geometries: list[Any], properties: list[Row] | None = None, prefix: str = "f") -> Path:
    """Write line-delimited features whose ids sort in their order."""
    path = site.dir / f"{prefix}.geojsonl"
    features = (
        {
            "type": "Feature",
            "id": f"{prefix}{i:05}",
            "geometry": json.loads(shapely.to_geojson(geometry)),
            "properties": properties[i] if properties else {},
        }
        for i, geometry in enumerate(geometries)
    )
    path.write_text("".join(json.dumps(feature) + "\n" for feature in features))
    return path


def export(site: Site, *flags: str, name: str = NAME) -> list[Row]:
    """Export a table, in the order of its ids."""
    return sorted(json.loads(site.run("export", name, *flags).stdout)["features"], key=lambda feature: feature["id"])


def configure(site: Site, columns: dict[str, str]) -> None:
    """Make later runs use a config that names the table's columns."""
    config = site.dir / "geoberg.yaml"
    config.write_text(json.dumps({"warehouse": "warehouse", "tables": [{"name": NAME, "columns": columns}]}))
    site.env |= {"GEOBERG_WAREHOUSE": "", "GEOBERG_CONFIG": str(config)}
