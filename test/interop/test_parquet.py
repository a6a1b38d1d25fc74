"""Other writers' Parquet is read exactly or refused by name, and geoberg's checksums suit other readers."""

import datetime
import decimal
import shutil
import struct
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from harness import Site, real_data
from pyiceberg.manifest import DataFileContent, FileFormat
from pyiceberg.table import Table
from pyiceberg.typedef import Record
from pyiceberg.types import BinaryType
from spatial_tables import NAME, commit_files, create, data_files, describe_file, findings, read, shapes, write_geojson

POINT = struct.pack("<BIdd", 1, 1, 10, 50)


def register(table: Table, path: Path, *partition: object) -> None:
    """Add a file as Spark's add_files does: by name, and without a look at its types."""
    with table.transaction() as transaction:
        transaction.set_properties({"schema.name-mapping.default": table.schema().name_mapping.model_dump_json()})
    entry = {
        "content": DataFileContent.DATA,
        "file_path": f"file://{path}",
        "file_format": FileFormat.PARQUET,
        "partition": Record(*partition),
        "record_count": pq.read_metadata(path).num_rows,
        "file_size_in_bytes": path.stat().st_size,
    }
    commit_files(table, [entry])


def register_column(site: Site, values: Any, wanted: Any, **options: Any) -> Path:
    """Register a file whose column v holds some values, in a table where v has another type."""
    table = create(site, [("id", pa.int64()), ("geom", pa.binary()), ("v", wanted)])
    path = site.dir / "registered.parquet"
    pq.write_table(pa.table({"id": range(len(values)), "geom": [POINT] * len(values), "v": values}), path, **options)
    register(table, path)
    return path


def require_stop(site: Site, path: Path, reason: str, kind: str) -> None:
    """Require that compaction names the file, in an error of a class, and commits nothing."""
    before = site.table(NAME).metadata_location
    failure = site.json("compact", NAME, "--force", code=1)
    assert failure["error_class"] == kind, failure
    assert str(path) in failure["error"]
    assert reason in failure["error"]
    assert len(failure["left_out"]) == 1
    assert site.table(NAME).metadata_location == before


def replace_once(path: Path, old: bytes, new: bytes) -> None:
    """Change the first place in a file that has some bytes."""
    content = path.read_bytes()
    assert old in content
    path.write_bytes(content.replace(old, new, 1))


INT96 = {"use_deprecated_int96_timestamps": True}
NANOS, MICROS = pa.timestamp("ns"), pa.timestamp("us")


@pytest.mark.parametrize(
    ("values", "wanted", "options"),
    [
        (pa.array([3_000_000_000, None], pa.uint32()), pa.int64(), {}),
        (pa.array([2**31 - 1, 0], pa.uint32()), pa.int32(), {}),
        (pa.array([2**63 - 1, 0], pa.uint64()), pa.int64(), {}),
        (pa.array([255, 0], pa.uint8()), pa.int32(), {}),
        (pa.array([1_700_000_000_123_456_000, -1000], NANOS), MICROS, INT96),
        (pa.array([1_700_000_000_123_456_000, -1000], NANOS), MICROS, {}),
        (pa.array([datetime.datetime.max, datetime.datetime.min], MICROS), MICROS, INT96),
        (pa.array([-1, 5], pa.timestamp("ms")), MICROS, {}),
        (pa.array([86_399_999, 0], pa.time32("ms")), pa.time64("us"), {}),
        (pa.array([decimal.Decimal("-1.25"), None], pa.decimal128(5, 2)), pa.decimal128(30, 2), {}),
        (pa.nulls(2), pa.string(), {}),
    ],
)
def test_a_value_that_fits_is_kept(site: Site, values: Any, wanted: Any, options: dict[str, Any]) -> None:
    path = register_column(site, values, wanted, **options)
    site.run("compact", NAME, "--force")
    assert path not in data_files(site)
    assert [row["v"] for row in read(site)] == values.cast(wanted).to_pylist()


@pytest.mark.parametrize(
    ("values", "wanted", "options", "reason"),
    [
        (pa.array([1, 3_000_000_000], pa.uint32()), pa.int32(), {}, "column v: it has the unsigned number 3000000000"),
        (pa.array([1, 2**63 + 5], pa.uint64()), pa.int64(), {}, "9223372036854775813"),
        (pa.array([0, 1_700_000_000_123_456_789], NANOS), MICROS, INT96, "2023-11-14T22:13:20.123456789Z"),
        (pa.array([0, -1], NANOS), MICROS, {}, "1969-12-31T23:59:59.999999999Z"),
        (pa.array([0, 2**62], pa.timestamp("ms")), MICROS, {}, "type timestamp cannot hold"),
        (pa.array([0, 1], pa.timestamp("ms")), pa.int64(), {}, "cannot be read as long"),
        (pa.array([0, 1], pa.time64("us")), MICROS, {}, "cannot be read as timestamp"),
        (pa.array([decimal.Decimal("1.25")]), pa.int32(), {"store_decimal_as_integer": True}, "cannot be read as int"),
    ],
)
def test_a_value_that_would_change_is_refused_by_name(
    site: Site, values: Any, wanted: Any, options: dict[str, Any], reason: str
) -> None:
    require_stop(site, register_column(site, values, wanted, **options), reason, "failed")


def test_an_unknown_codec_and_encryption_are_refused_by_name(site: Site) -> None:
    path = register_column(site, pa.array([1, 2]), pa.int64(), compression="snappy")
    # After a column's path comes its codec, of which 1 is Snappy and 3 is LZO.
    replace_once(path, b"\x01v\x15\x02", b"\x01v\x15\x06")
    require_stop(site, path, "the compression codec LZO", "failed")
    path.write_bytes(path.read_bytes()[:-4] + b"PARE")
    require_stop(site, path, "Parquet's encryption", "failed")


@pytest.mark.parametrize("version", ["1.0", "2.0"])
@pytest.mark.parametrize(
    "encoding",
    [{}, {"use_dictionary": False}, {"use_dictionary": False, "column_encoding": {"v": "DELTA_BINARY_PACKED"}}],
)
def test_another_writers_page_crcs_are_verified(site: Site, version: str, encoding: dict[str, Any]) -> None:
    options = {"write_page_checksum": True, "write_statistics": False, "compression": "none"}
    path = register_column(
        site, pa.array(range(1000, 1010)), pa.int64(), data_page_version=version, **options, **encoding
    )
    assert site.json("audit", NAME)["findings"] == 0
    chunk = pq.read_metadata(path).row_group(0).column(2)
    end = chunk.data_page_offset if chunk.has_dictionary_page else chunk.data_page_offset + chunk.total_compressed_size
    content = bytearray(path.read_bytes())
    content[end - 5] ^= 1
    path.write_bytes(content)
    require_stop(site, path, "does not match its checksum", "corrupt")
    assert [finding["kind"] for finding in findings(site.json("audit", NAME, "--full", code=4))] == ["corrupt_file"]


@pytest.mark.parametrize("dictionary", [True, False])
@pytest.mark.parametrize(
    ("values", "old", "new"),
    [
        (list(range(1000, 1010)), struct.pack("<q", 1005), struct.pack("<q", 66541)),
        ([1.0, 1.5, 2.0], struct.pack("<d", 1.5), struct.pack("<d", -1.5)),
        (["east", "north", "south"], b"north", b"North"),
    ],
)
def test_without_crcs_a_value_outside_its_bounds_is_damage(
    site: Site, values: list[Any], old: bytes, new: bytes, dictionary: bool
) -> None:
    column = pa.array(values)
    path = register_column(site, column, column.type, compression="none", use_dictionary=dictionary)
    replace_once(path, old, new)
    require_stop(site, path, "outside the bounds that the footer states", "corrupt")
    assert [finding["kind"] for finding in findings(site.json("audit", NAME, code=4))] == ["corrupt_file"]


def test_without_crcs_values_turned_to_nulls_are_damage(site: Site) -> None:
    path = register_column(site, pa.array(range(100)), pa.int64(), compression="none", data_page_version="1.0")
    # The levels are three bytes long: a run of a hundred ones.
    replace_once(path, b"\x03\x00\x00\x00\xc8\x01\x01", b"\x03\x00\x00\x00\xc8\x01\x00")
    require_stop(site, path, "its nulls are not as many as the footer states", "corrupt")


def test_a_column_that_lost_its_field_id_is_damage(site: Site) -> None:
    table = create(site, [("id", pa.int64()), ("geom", pa.binary()), ("v", pa.string())])
    table.append(pa.table({"id": [1], "geom": [POINT], "v": ["kept"]}))
    (path,) = data_files(site)
    replace_once(path, b"\x01v\x25\x00\x35\x06", b"\x01v\x25\x00\x35\x0e")
    require_stop(site, path, "it has no field 3", "corrupt")


def test_odd_but_valid_statistics_are_not_damage(site: Site) -> None:
    columns = {
        "id": pa.array(range(4)),
        "geom": pa.array([POINT] * 4),
        "number": pa.array([float("nan"), -0.0, float("inf"), None]),
        "text": pa.array(["", "é" * 5000, "\U0010ffff" * 300, None]),
        "unused": pa.DictionaryArray.from_arrays(pa.array([1, None, 1, 2]), pa.array(["a", "m", "n", "z"])),
        "place": pa.array([None, {"floor": None}, {"floor": -1}, {"floor": 2}]),
    }
    rows = pa.table(columns)
    plain = rows.cast(rows.schema.set(4, pa.field("unused", pa.string())))
    table = create(site, list(zip(plain.schema.names, plain.schema.types, strict=True)))
    pq.write_table(rows, site.dir / "arrow.parquet")
    duckdb.from_arrow(plain).write_parquet(str(site.dir / "duckdb.parquet"))
    for name in ("arrow.parquet", "duckdb.parquet"):
        register(table, site.dir / name)
    assert site.json("audit", NAME)["findings"] == 0
    site.run("compact", NAME, "--force")
    assert repr(read(site)) == repr([row for row in plain.to_pylist() for _ in range(2)])


def test_pyarrow_verifies_the_crcs_and_its_copy_is_not_damaged(site: Site) -> None:
    site.run("table", "create", NAME, "--partition-by", "none")
    site.run("ingest", NAME, write_geojson(site, shapes(50)))
    (path,) = data_files(site)
    copy = site.dir / "copy.parquet"
    pq.write_table(pq.read_table(path, page_checksum_verification=True), copy)
    assert b"geoberg.run" in pq.read_metadata(copy).metadata
    commit_files(site.table(NAME), [describe_file(site.table(NAME), copy)])
    assert site.json("audit", NAME, "--full")["findings"] == 0

    chunk = pq.read_metadata(path).row_group(0).column(0)
    content = bytearray(path.read_bytes())
    content[chunk.data_page_offset + chunk.total_compressed_size - 1] ^= 1
    path.write_bytes(content)
    with pytest.raises(OSError, match="CRC"):
        pq.read_table(path, page_checksum_verification=True)


def test_columns_are_projected_in_the_specs_order(site: Site) -> None:
    table = create(site, [("id", pa.int64()), ("geom", pa.binary()), ("region", pa.string())])
    with table.update_spec() as spec:
        spec.add_identity("region")
    with_id = pa.field("id", pa.int64(), metadata={"PARQUET:field_id": "1"})
    for number, (partition, id_field) in enumerate([("north", "id"), (None, "id"), ("south", with_id)]):
        path = site.dir / f"{number}.parquet"
        rows = pa.table({"id": [number], "geom": [POINT], "region": ["the file's own"]})
        pq.write_table(rows if id_field == "id" else rows.cast(rows.schema.set(0, id_field)), path)
        register(table, path, partition)
    site.run("compact", NAME, "--force")
    assert [tuple(row.values()) for row in read(site)] == [(0, POINT, "north"), (1, POINT, None), (2, POINT, "south")]


def test_duckdb_skips_row_groups_by_the_bloom_filter(site: Site) -> None:
    site.run("ingest", NAME, write_geojson(site, shapes(5000)))
    (path,) = data_files(site)
    probe = "SELECT list(row_group_id) FROM parquet_bloom_probe(?, 'asset_id', ?) WHERE NOT bloom_filter_excludes"
    file, extra = pq.ParquetFile(path), 0
    assert file.num_row_groups > 5
    for group in range(file.num_row_groups):
        asset = file.read_row_group(group)["asset_id"][0].as_py()
        ((candidates,),) = duckdb.execute(probe, [str(path), asset]).fetchall()
        assert group in candidates
        extra += len(candidates) - 1
    assert extra <= 0.02 * file.num_row_groups**2 + 2


@pytest.mark.parametrize(
    "name",
    [
        "datapage_v2_empty_datapage.snappy",
        "hadoop_lz4_compressed",
        "non_hadoop_lz4_compressed",
        "repeated_primitive_no_list",
        "repeated_no_annotation",
        "unknown-logical-type",
    ],
)
def test_the_parquet_projects_sample_files_are_read(site: Site, name: str) -> None:
    path = Path(shutil.copy(real_data() / "parquet-testing" / f"{name}.parquet", site.dir))
    rows = pq.read_table(path)
    site.catalog().create_namespace("gis")
    table = site.catalog().create_table(NAME, rows.schema)
    register(table, path)
    with table.update_schema() as update:
        update.add_column("geom_wkb", BinaryType())
    if pq.read_metadata(path).num_rows != rows.num_rows:
        # Readers skip a file that is listed with no rows, so only a repair may bring them back.
        require_stop(site, path, "its writer left their total at 0", "failed")
        site.run("audit", NAME, "--repair")
    site.run("compact", NAME, "--force")
    assert path not in data_files(site)
    got = site.table(NAME).scan().to_arrow().drop_columns("geom_wkb")
    assert sorted(map(repr, got.to_pylist())) == sorted(map(repr, rows.to_pylist()))
