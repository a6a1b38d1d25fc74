"""The benchmark's folder: generated inputs, a warehouse that can be put back, and checks of outputs."""

import json
import os
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

import client
import peers
import real_sets
from harness import BINARY, ROOT
from pyiceberg.catalog.sql import SqlCatalog
from race import run


@dataclass(frozen=True)
class Workload:
    """A generated GeoJSON file, or a real set."""

    features: int = 1_000_000
    kind: str = "mixed"
    framing: str = "seq"
    flags: tuple[str, ...] = ()
    seed: int = 1
    real: str = ""


def link_or_copy(source: str, target: str) -> None:
    """Data files never change, so two warehouses can share them."""
    (os.link if source.endswith(".parquet") else shutil.copy2)(source, target)


class Workbench:
    """Everything on disk. With S3 properties, tables and the peers' outputs go to that store."""

    def __init__(self, folder: Path, runs: int, s3: dict[str, str] | None = None, bucket: str = "") -> None:
        self.folder, self.runs, self.s3, self.binary = folder, runs, s3 or {}, BINARY
        self.warehouse, self.out = folder / "warehouse", folder / "out"
        self.parquet = f"s3://{bucket}/peer.parquet" if s3 else str(self.out / "peer.parquet")
        self.config = folder / "geoberg.yaml"
        self.settings: dict[str, Any] = {"warehouse": str(self.warehouse)}
        if s3:
            catalog = {"type": "sqlite", "uri": str(self.warehouse / "catalog.db"), "properties": s3}
            self.settings = {"warehouse": f"s3://{bucket}/warehouse", "catalog": catalog, "state_dir": "state"}
        self.config.write_text(json.dumps(self.settings))
        os.environ["BENCH_S3"] = json.dumps(self.s3)

    def source(self, w: Workload) -> Path:
        """Return a workload's file, generating it if need be."""
        name = "-".join([w.kind, w.framing, str(w.features), str(w.seed), *w.flags]) + ".json"
        path = self.folder / (f"{w.real}.geojsonl" if w.real else name)
        if w.real and not path.exists():
            with path.open("wb") as lines:
                lines.writelines(real_sets.lines_of(w.real))
        elif not path.exists():
            flags = [f"-features={w.features}", f"-kind={w.kind}", f"-framing={w.framing}", f"-seed={w.seed}", *w.flags]
            command = [str(ROOT / "build" / "generate"), f"-first-id={(w.seed - 1) * w.features}", *flags]
            with path.open("wb") as file:
                subprocess.run(command, stdout=file, check=True)
        return path

    def geoberg(self, *args: object) -> dict[str, Any]:
        """Run the binary with default settings."""
        return run(self.binary, *args, "--config", self.config, "--json")

    @contextmanager
    def daemon(self, *tables: dict[str, Any]) -> Iterator[Path]:
        """Run the daemon with some entries for tables, and yield its socket."""
        socket, config = self.folder / "geoberg.sock", self.folder / "daemon.yaml"
        config.write_text(json.dumps(self.settings | {"socket": str(socket), "folders": ["."], "tables": tables}))
        with subprocess.Popen([self.binary, "serve", "--config", config], stderr=subprocess.DEVNULL) as process:
            try:
                while not client.is_listening(socket):
                    assert process.poll() is None, "the daemon did not start"
                    time.sleep(0.01)
                yield socket
            finally:
                process.terminate()

    def load(self, w: Workload, *flags: str, drops: int = 10, table: str = "gis.assets") -> None:
        """Fill a table as successive drops do: with files that all cover the whole extent."""
        for seed in range(1, drops + 1):
            if w.real:
                drop = self.folder / "drop.geojsonl"
                with self.source(w).open("rb") as lines:
                    drop.write_bytes(b"".join(islice(lines, seed - 1, None, drops)))
            else:
                drop = self.source(replace(w, features=w.features // drops, seed=seed))
            self.geoberg("ingest", table, drop, *flags)

    def clear(self) -> None:
        """Empty the warehouse and the peers' output."""
        shutil.rmtree(self.warehouse, ignore_errors=True)
        self.warehouse.mkdir()
        self.clear_out()

    def clear_out(self) -> None:
        """Empty the peers' output."""
        shutil.rmtree(self.out, ignore_errors=True)
        self.out.mkdir()
        os.sync()

    def keep(self) -> Callable[[], None]:
        """Return a function that puts the warehouse back as it is now."""
        kept = self.folder / "kept"
        shutil.rmtree(kept, ignore_errors=True)
        shutil.copytree(self.warehouse, kept, copy_function=link_or_copy)

        def restore() -> None:
            self.clear()
            shutil.copytree(kept, self.warehouse, copy_function=link_or_copy, dirs_exist_ok=True)
            os.sync()

        return restore

    def table(self, name: str = "gis.assets") -> Any:
        """Load a table with PyIceberg."""
        return SqlCatalog("default", uri=f"sqlite:///{self.warehouse}/catalog.db", **self.s3).load_table(name)

    def files(self, name: str = "gis.assets") -> list[str]:
        """List the table's data files."""
        return [task.file.file_path.removeprefix("file://") for task in self.table(name).scan().plan_files()]

    def in_table(self, _: object = None) -> tuple[object, int]:
        """Return the digest of the table's rows, and its size."""
        return self.digest(self.files())

    def in_parquet(self, _: object = None) -> tuple[object, int]:
        """Return the digest of the rows that a peer wrote, and their size."""
        return self.digest([self.parquet])

    def digest(self, files: list[str]) -> tuple[object, int]:
        """Sum the hashes of ids, geometries, boxes and properties."""
        db = peers.connect(spatial=False)
        db.execute("SET enable_geoparquet_conversion = false")
        row = "asset_id, geom_wkb, bbox_min_x, bbox_min_y, bbox_max_x, bbox_max_y, srid"
        row += ", map_keys(properties), properties['name']"
        rows = db.execute(f"SELECT count(*), sum(hash({row})) FROM read_parquet({files})").fetchone()
        return rows, db.execute(f"SELECT sum(size) FROM read_blob({files})").fetchone()[0]

    def in_export(self, _: object = None) -> tuple[object, int]:
        """Return the digest of an exported file, and its size."""
        path = self.out / "export.json"
        row = "id, ST_AsWKB(ST_GeomFromGeoJSON(geometry)), properties['name']"
        query = f"SELECT count(*), sum(hash({row})) FROM {peers.features(str(path), 'seq')}"
        return peers.connect().execute(query).fetchone(), path.stat().st_size
