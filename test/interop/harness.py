"""Runs the real geoberg binary, and opens its warehouse with other engines."""

import json
import os
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path
from typing import Any

import duckdb
import duckdb_extensions
import pytest
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.table import Table

ROOT = Path(__file__).resolve().parents[2]
BINARY = os.environ.get("GEOBERG_BIN", str(ROOT / "bin" / "geoberg"))
REFERENCE = ("--partition-by", "partition_date, bucket(16, asset_id)")


def real_data() -> Path:
    """Return the public data kept beside the checkout, or skip the test."""
    folder = ROOT.parent / "shared" / "real-data"
    if not folder.is_dir():
        pytest.skip(f"no real data at {folder}")
    return folder


def connect_duckdb() -> duckdb.DuckDBPyConnection:
    """Return a DuckDB connection with the spatial and Iceberg extensions loaded."""
    connection = duckdb.connect(config={"autoinstall_known_extensions": False})
    for extension in ("avro", "iceberg", "spatial"):
        duckdb_extensions.import_extension(extension, con=connection)
        connection.load_extension(extension)
    return connection


class Site:
    """A folder in which geoberg runs, with a warehouse that PyIceberg opens too."""

    def __init__(self, folder: Path) -> None:
        self.dir = folder
        self.warehouse = folder / "warehouse"
        self.env = os.environ | {
            "GEOBERG_WAREHOUSE": str(self.warehouse),
            "GEOBERG_CONFIG": "",
            "GEOBERG_SOCKET": "",
            "NOTIFY_SOCKET": "",
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def run(self, *args: object, code: int | None = 0) -> subprocess.CompletedProcess[str]:
        """Run geoberg and require its exit code, unless that is None."""
        command = [BINARY, *map(str, args)]
        done = subprocess.run(command, cwd=self.dir, env=self.env, capture_output=True, text=True, check=False)
        assert code in (None, done.returncode), (
            f"{command} exited {done.returncode}\n{done.stdout[:2000]}\n{done.stderr}"
        )
        return done

    def json(self, *args: object, code: int = 0) -> Any:
        """Run geoberg with --json and return its result."""
        return json.loads(self.run(*args, "--json", code=code).stdout)

    def catalog(self) -> SqlCatalog:
        """Open the embedded catalog with PyIceberg, creating it if need be."""
        self.warehouse.mkdir(exist_ok=True)
        return SqlCatalog("default", uri=f"sqlite:///{self.warehouse}/catalog.db", warehouse=f"file://{self.warehouse}")

    def metadata_file(self, name: str) -> Path:
        """Return the metadata file that the catalog names, also of a table that PyIceberg cannot load."""
        query = "SELECT metadata_location FROM iceberg_tables WHERE table_namespace || '.' || table_name = ?"
        with closing(sqlite3.connect(self.warehouse / "catalog.db")) as catalog:
            return Path(catalog.execute(query, [name]).fetchone()[0].removeprefix("file:").removeprefix("//"))

    def table(self, name: str) -> Table:
        """Load a table afresh with PyIceberg."""
        return self.catalog().load_table(name)
