"""A catalog and a store behind their taps, the real binary pointed at both, and PyIceberg as the judge."""

import json
import random
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import shapely
from catalogs import Catalog
from harness import BINARY, Site
from proxies import Tap, serving
from pyiceberg.table import Table
from stores import Store, split

EVERYTHING_DEAD = ("--older-than", "0s", "--orphans", "--orphans-older-than", "0s", "--unsafe")
BAD_FEATURE = '{"type":"Feature","id":"bad-%d","geometry":null}\n'


class Lake:
    def __init__(self, site: Site, catalog: Catalog, store: Store, namespace: str, stack: ExitStack) -> None:
        self.site, self.catalog, self.store, self.namespace = site, catalog, store, namespace
        self.run, self.json = site.run, site.json
        self.table = f"{namespace}.assets"
        # The geometry that each id should have.
        self.model: dict[str, bytes] = {}
        # A tap before no server is never called.
        self.store_tap = Tap(store.server.port if store.server else 0)
        self.catalog_tap = Tap(catalog.port if catalog.server else 0, catalog.service, speaks_http=catalog.speaks_http)
        for tap in (self.store_tap, self.catalog_tap):
            stack.enter_context(serving(tap))
        self.configure()

    def configure(self, properties: dict[str, str] | None = None, **section: str) -> None:
        """Write the config, with changes to its catalog section. An empty value removes a property."""
        own, own_properties = self.catalog.config(self.catalog_tap.port)
        # A Java server's first reply is slow on a busy machine.
        merged = (
            {"client.timeout": "2m"} | self.store.properties(self.store_tap.port) | own_properties | (properties or {})
        )
        config = {
            "warehouse": f"{self.store.root}/warehouse",
            "catalog": own | section | {"properties": {key: value for key, value in merged.items() if value}},
            "state_dir": "state",
            "socket": "geoberg.sock",
            "retry": {"attempts": 10, "backoff": "500ms"},
        }
        (self.site.dir / "geoberg.yaml").write_text(json.dumps(config))
        self.site.env |= {"GEOBERG_WAREHOUSE": "", "GEOBERG_CONFIG": str(self.site.dir / "geoberg.yaml")}

    def write_drop(self, ids: range, vertices: int = 2, *, lands: bool = True, **properties: str) -> Path:
        """Write random lines with these ids, and enter them in the model if they are to land."""
        rng = random.Random(str(ids))
        path = self.site.dir / f"{ids.start}-{ids.stop}.geojsonl"
        with path.open("w") as file:
            for i in ids:
                x, y = rng.uniform(-170, 170), rng.uniform(-80, 80)
                line = [(x + rng.random(), y + rng.random()) for _ in range(vertices)]
                if lands:
                    self.model[f"f{i}"] = shapely.LineString(line).wkb
                geometry = {"type": "LineString", "coordinates": line}
                feature = {"type": "Feature", "id": f"f{i}", "geometry": geometry, "properties": properties}
                print(json.dumps(feature), file=file)
        return path

    def ingest(self, ids: range, *flags: object) -> Any:
        return self.json("ingest", self.table, self.write_drop(ids), *flags)

    def failure(self, *args: object) -> tuple[str, str]:
        """Run a job that must fail, and return the error's class and message. Neither may hold a secret."""
        done = self.run(*args, "--json", code=None)
        assert done.returncode != 0
        assert "test-secret" not in done.stdout + done.stderr
        error = json.loads(done.stdout)
        return error["error_class"], error["error"]

    def load(self, name: str = "") -> Table:
        return self.catalog.reader().load_table(name or self.table)

    def assert_rows(self, name: str = "") -> None:
        rows = self.load(name).scan(selected_fields=("asset_id", "geom_wkb")).to_arrow().to_pydict()
        assert sorted(zip(rows["asset_id"], rows["geom_wkb"], strict=True)) == sorted(self.model.items())

    def garbage(self, name: str = "") -> set[str]:
        """Return the table's files that PyIceberg does not reach, and require those that it does."""
        table = self.load(name)
        needed = {table.metadata_location, *(entry.metadata_file for entry in table.metadata.metadata_log)}
        for snapshot in table.snapshots():
            needed.add(snapshot.manifest_list)
            for manifest in snapshot.manifests(table.io):
                entries = manifest.fetch_manifest_entry(table.io)
                needed |= {manifest.manifest_path, *(entry.data_file.file_path for entry in entries)}
        wanted = {split(location)[1].removeprefix(split(table.location())[1] + "/") for location in needed}
        found = {name for name in self.store.names(table.location()) if not name.startswith("_geoberg/")}
        assert wanted <= found, f"{wanted - found} are not in {found}"
        return found - wanted

    def assert_whole(self, name: str = "") -> None:
        self.assert_rows(name)
        assert self.garbage(name) == set()

    def spawn(self, *args: object) -> subprocess.Popen[bytes]:
        return subprocess.Popen([BINARY, *map(str, args)], cwd=self.site.dir, env=self.site.env)

    @contextmanager
    def daemon(self) -> Iterator[tuple[str, Path]]:
        """Yield the flag that sends a job to a running daemon."""
        socket = self.site.dir / "geoberg.sock"
        with self.spawn("serve") as process:
            try:
                while not socket.exists() and process.poll() is None:
                    time.sleep(0.05)
                yield "--socket", socket
            finally:
                process.terminate()
