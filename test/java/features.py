"""Turns the rows that Java reads into the GeoJSON that ingest takes and that export gives."""

import json
import re
import struct
from decimal import Decimal
from typing import Any

from library import Number, Reading, Row

FLAT_BOX = ("bbox_min_x", "bbox_min_y", "bbox_max_x", "bbox_max_y")
STRUCT_BOX = ("xmin", "ymin", "xmax", "ymax")
LINEAGE = ("_row_id", "_last_updated_sequence_number")
NO_PROPERTIES = {"asset_id", "geom", "bbox", "properties", *FLAT_BOX}
INGESTED = re.compile(r"string|int|long|float|double|decimal.*|boolean|date|timestamp|timestamptz")
NOT_FINITE = ("NaN", "Infinity", "-Infinity")


def point(row: Row) -> list[float]:
    return list(struct.unpack("<dd", bytes.fromhex(row["geom"])[5:]))


def with_true_box(row: Row, table: Reading) -> Row:
    sides = [str(side) for side in point(row) * 2]
    if "bbox" in table.columns:
        return row | {"bbox": dict(zip(STRUCT_BOX, sides, strict=True))}
    return row | {name: side for name, side in zip(FLAT_BOX, sides, strict=True) if name in table.columns}


def to_ingest(row: Row, table: Reading) -> tuple[str, Row]:
    """Return a feature with what ingest can take of a row, and the row that it must store."""
    properties = {}
    for name, column in table.columns.items():
        if name in NO_PROPERTIES or not INGESTED.fullmatch(str(column["type"])) or name not in row:
            continue
        if row[name] not in NOT_FINITE:
            properties[name] = row[name]
        elif column["required"]:
            properties[name] = "1.5"
    unmapped = {key: value for key, value in row.get("properties", {}).items() if key not in table.columns}
    geometry = {"type": "Point", "coordinates": point(row)}
    feature = {"type": "Feature", "id": row["asset_id"], "geometry": geometry, "properties": properties | unmapped}
    stored = {name: value for name, value in table.write_defaults.items() if value is not None}
    stored |= properties | {"asset_id": row["asset_id"], "geom": row["geom"]}
    if "properties" in table.columns:
        stored["properties"] = unmapped
    return json.dumps(feature), with_true_box(stored, table)


def exported(row: Row, table: Reading) -> dict[str, Any]:
    """Return the properties that export must give for a row, in the form of comparable."""
    fields = [field for name, field in table.columns.items() if name not in NO_PROPERTIES and not opaque(field["type"])]
    properties: dict[str, Any] = comparable(row, {"type": "struct", "fields": fields})
    return {**properties, **row.get("properties", {})}


def opaque(kind: Any) -> bool:
    """Tell whether export leaves out a column of this type."""
    if isinstance(kind, str):
        return kind.startswith(("binary", "fixed", "variant"))
    inner = [field["type"] for field in kind.get("fields", [])]
    return any(map(opaque, inner + [kind[part] for part in ("key", "value", "element") if part in kind]))


def comparable(value: Any, kind: Any) -> Any:
    """Return a value in one form, whether Java or export wrote it."""
    if value is None:
        return None
    if isinstance(kind, str):
        return scalar(value.text if isinstance(value, Number) else value, kind)
    if kind["type"] == "list":
        return [comparable(element, kind["element"]) for element in value]
    if kind["type"] == "map":
        return {key: comparable(inner, kind["value"]) for key, inner in value.items()}
    fields = {field["name"]: comparable(value.get(field["name"]), field["type"]) for field in kind["fields"]}
    return {name: inner for name, inner in fields.items() if inner is not None}


def scalar(text: Any, kind: str) -> Any:
    if kind in ("float", "double"):
        return struct.pack(kind[0], float(text)).hex()
    if kind.startswith("decimal"):
        return Decimal(text)
    if kind.startswith("time"):
        return re.sub(r"\.0*(?=Z|$)|(\.\d*?)0+(?=Z|$)", r"\1", text.replace("+00:00", "Z"))
    return str(text).lower() if kind == "boolean" else text
