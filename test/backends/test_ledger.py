"""The ledger and the quarantine on remote catalogs and in a table bucket."""

import json
from collections.abc import Callable

import pytest
from harness import Site
from pyarrow.fs import FileSelector
from pyiceberg.table import StaticTable, Table
from servers import RestCatalog, Seaweed
from test_backends import EVERYTHING_DEAD, Model, assert_no_garbage, assert_rows, configure, reader, rest_at, write_drop

NO_GEOMETRY = '{"type":"Feature","id":"bad-%d","geometry":null}\n'


def check_ledger(site: Site, s3: Seaweed, load: Callable[[str], Table], name: str) -> None:
    model: Model = {}
    sources = [write_drop(site, model, range(i, i + 1)) for i in range(140)]
    bad = [NO_GEOMETRY % i for i in range(9)]
    for source, line in zip(sources, bad, strict=False):
        source.write_text(source.read_text() + line)
        site.run("ingest", name, source, "--partition-by", "none", code=3)
    assert site.json("ingest", name, *sources)["loaded"] == len(sources) - len(bad)

    properties = load(name).properties
    assert max(map(len, properties.values())) < 4000
    companion = json.loads(properties["geoberg.ledger"])["companion"]
    assert len(load(companion).snapshots()) < 8, "ingest expires the companion"
    assert companion not in site.run("status").stdout

    site.run("compact", name, "--force")
    site.run("expire", name, *EVERYTHING_DEAD)
    assert site.json("audit", name)["findings"] == 0
    assert site.json("ingest", name, *sources)["duplicates"] == len(sources)
    assert site.run("quarantine", "export", name).stdout == "".join(bad)
    assert_rows(load(name), model)

    held = load(companion)
    texts = held.scan(row_filter="kind = 'quarantine'").to_arrow()["content"].to_pylist()
    assert sorted(text.decode().splitlines(keepends=True)[-1] for text in texts) == bad
    assert (len(held.snapshots()), len(list(held.scan().plan_files()))) == (1, 2)
    assert_no_garbage(held, s3)
    assert site.json("quarantine", "clear", name)["quarantined"] == len(bad)
    assert site.json("quarantine", "list", name)["quarantined"] == 0


def test_rest(site: Site, s3: Seaweed, rest: RestCatalog) -> None:
    configure(site, s3, rest_at(rest.port))
    check_ledger(site, s3, reader(rest_at(rest.port), s3).load_table, "gis.ledger")


def test_table_bucket(site: Site, s3: Seaweed) -> None:
    s3.create_table_bucket("warehouse")
    with pytest.raises(OSError), s3.filesystem().open_output_stream("warehouse/gis/ledger/_geoberg/x") as file:
        file.write(b"x")
    signing = {"rest.sigv4-enabled": "true", "rest.signing-name": "s3", "rest.signing-region": "us-east-1"}
    keys = {key: s3.properties[f"s3.{key}"] for key in ("access-key-id", "secret-access-key")}
    site.env |= {f"AWS_{key.upper().replace('-', '_')}": value for key, value in keys.items()}
    configure(site, s3, rest_at(s3.catalog_port), signing | {"warehouse": "s3://warehouse"})

    def load(name: str) -> Table:
        """Read the newest metadata file, as PyIceberg signs requests to a catalog only with boto3."""
        listed = s3.filesystem().get_file_info(FileSelector(f"warehouse/{name.replace('.', '/')}/metadata"))
        paths = [f"s3://{file.path}" for file in listed if file.path.endswith(".metadata.json")]
        versions = [StaticTable.from_metadata(path, s3.properties) for path in paths]
        return max(versions, key=lambda version: version.metadata.last_updated_ms)

    check_ledger(site, s3, load, "gis.ledger")
