"""Runs geoberg's jobs on a table that Java built, and has Java judge each."""

import json
import random
import shlex
from typing import Any

import commits
from commits import Undo, require_only, require_same, snapshots
from features import LINEAGE, comparable, exported, point, to_ingest, with_true_box
from harness import Site
from library import Library, Number, Reading, Row, local

ROW_ID, UPDATED = LINEAGE


def values(rows: dict[str, Row]) -> dict[str, Row]:
    return {key: {name: value for name, value in row.items() if name not in LINEAGE} for key, row in rows.items()}


class Trial:
    """One table, with what Java last read of it and every step so far."""

    def __init__(self, site: Site, library: Library, seed: int) -> None:
        self.site, self.library = site, library
        self.name = f"gis.seed{seed}"
        self.dice = random.Random(seed)
        self.recipe: list[str] = []
        self.java("create", seed)

    def java(self, command: str, number: int = 0) -> Any:
        return self.library.call(command, self.name, number, self.recipe)

    def read(self) -> Reading:
        reading = Reading(self.java("read", self.dice.randrange(1 << 30)))
        assert not reading.faults, "\n".join(reading.faults[:8])
        missing = [file for file in reading.files if not file.exists()]
        assert not missing, f"snapshots need {missing}"
        return reading

    def let_java_write(self, steps: int) -> None:
        self.java("change", steps)
        self.table = self.read()
        self.originals = {file: file.read_bytes() for file in self.site.dir.glob(f"outside/{self.name}/*.parquet")}

    def run(self, command: str, *flags: object, code: int = 0) -> Any:
        self.recipe.append(f"geoberg {command} {shlex.join(map(str, flags))}")
        return self.site.json(*command.split(), self.name, *flags, code=code)

    def judge(self, *undo: Undo, written: dict[str, Row] | None = None, replaced: bool = False) -> None:
        """Require that a job changed no row but those written, and no metadata but what the functions undo."""
        before, after, written = self.table, self.read(), written or {}
        require_only(before, after, *undo)
        require_same(values(before.rows | written), values(after.rows), "main's rows")
        # The metadata has told which references and staged snapshots must be left.
        require_same({ref: before.refs[ref] for ref in after.refs}, after.refs, "the rows of other references")
        if after.format == 3:
            self.judge_lineage(after, written, replaced)
        assert all(file.read_bytes() == content for file, content in self.originals.items())
        self.table = after

    def judge_lineage(self, after: Reading, written: dict[str, Row], replaced: bool) -> None:
        before = self.table
        if after.metadata["current-snapshot-id"] != before.metadata["current-snapshot-id"]:
            ids = {int(row[ROW_ID]) for row in after.rows.values()}
            assert len(ids) == len(after.rows), "rows share an id"
            assert all(row_id < int(after.metadata["next-row-id"]) for row_id in ids)
        for key, row in after.rows.items():
            old = before.rows.get(key, {})
            if key in written:
                assert int(row[UPDATED]) > int(before.metadata["last-sequence-number"]), f"{key} is not updated"
            # Rows from before an upgrade to format 3 get their ids with the next snapshot.
            if ROW_ID in old and not (replaced and key in written):
                assert row[ROW_ID] == old[ROW_ID], f"{key} has another row id"
                assert key in written or row[UPDATED] == old[UPDATED], f"{key} counts as updated"

    def require_no_commit(self) -> None:
        assert self.site.metadata_file(self.name) == self.table.location

    def load(self, reused_ids: list[str], *flags: str, code: int = 0) -> tuple[Any, dict[str, Row]]:
        """Ingest rows that Java invents, and return the result and the rows that must be stored."""
        rows = self.java("invent")
        for row, key in zip(rows, reused_ids, strict=False):
            row["asset_id"] = key
        lines, stored = zip(*(to_ingest(row, self.table) for row in rows), strict=True)
        source = self.site.dir / "features.geojsonl"
        source.write_text("\n".join(lines) + "\n")
        return self.run("ingest", source.name, *flags, code=code), {row["asset_id"]: row for row in stored}

    def ingest(self) -> None:
        result, written = self.load([])
        assert result["rows"] == len(written)
        self.judge(snapshots("append"), written=written)

    def upsert(self) -> None:
        keys = self.dice.sample(sorted(self.table.rows), min(3, len(self.table.rows)))
        result, written = self.load(keys, "--mode", "upsert", code=1 if self.table.format == 1 else 0)
        if self.table.format == 1:
            self.require_no_commit()
            return
        assert result["replaced"] == len(keys)
        self.judge(snapshots("overwrite", "append"), written=written, replaced=True)

    def compact(self) -> None:
        self.run("compact", *self.dice.choice([[], [], ["--max-bytes", "8KiB"], ["--force", "--max-time", "1ns"]]))
        self.judge(snapshots("replace"))

    def compact_everything(self) -> None:
        result = self.run("compact", "--force", "--sort", self.dice.choice(["packed", "hilbert", "bbox"]))
        assert result["rows_written"] >= len(self.table.rows)
        self.judge(snapshots("replace"))

    def audit(self) -> None:
        mended = {key: with_true_box(row, self.table) for key, row in self.table.rows.items()}
        mended = {key: row for key, row in mended.items() if row != self.table.rows[key]}
        result = self.run("audit", "--full", code=4 if mended else 0)
        assert result["findings"] == len(mended), result
        self.require_no_commit()
        assert self.run("audit", "--repair")["repaired"] == len(mended)
        self.judge(snapshots("overwrite"), written=mended)

    def export(self) -> None:
        self.run("export", "--format", "seq", "-o", "export.geojsonl")
        lines = (self.site.dir / "export.geojsonl").read_text().splitlines()
        assert len(lines) == len(self.table.rows)
        for line in lines:
            feature = json.loads(line, parse_int=Number, parse_float=Number)
            row = self.table.rows[feature["id"]]
            assert [float(each.text) for each in feature["geometry"]["coordinates"]] == point(row)
            kinds = {name: column["type"] for name, column in self.table.columns.items()}
            got = {name: comparable(value, kinds.get(name, "string")) for name, value in feature["properties"].items()}
            require_same(exported(row, self.table), got, f"the export of {feature['id']}")
        self.require_no_commit()

    def describe(self) -> None:
        (status,) = self.run("status")["tables"]
        assert (status["rows"], status.get("error")) == (len(self.table.rows), None)
        assert status["snapshots"] == len(self.table.metadata["snapshots"])
        self.run("map", "-o", "map.html")
        self.require_no_commit()

    def set_property(self) -> None:
        self.run("table alter", "--set-property", "owner=1.0")
        self.judge(commits.new_property("owner", "1.0"))

    def add_column(self) -> None:
        self.run("table alter", "--add-column", "note:string")
        moved = {
            key: row | row["properties"] | {"properties": {}}
            for key, row in self.table.rows.items()
            if "note" in row.get("properties", {})
        }
        self.judge(snapshots("overwrite"), commits.new_column("note", "string"), written=moved)

    def repartition(self) -> None:
        term, transforms = self.dice.choice([("none", []), ("bucket(7, asset_id)", ["bucket[7]"])])
        self.run("table alter", "--partition-by", term)
        self.judge(commits.new_partitioning(transforms))

    def expire(self) -> None:
        before = self.table
        folder = local(before.metadata["location"])
        (folder / "data" / "orphan.parquet").write_bytes(b"PAR1")
        orphans = ["--orphans", "--orphans-older-than", "0s", "--unsafe", "--max-orphan-share", 1]
        self.run("expire", "--older-than", "0s", *orphans)
        refs = before.metadata["refs"]
        outdated = {name for name in refs if name != "main" and refs[name].get("max-ref-age-ms") == Number("1")}
        self.judge(commits.expiry(before.expirable, outdated))
        left = {file for suffix in ("parquet", "avro", "puffin", "stats") for file in folder.rglob(f"*.{suffix}")}
        assert left <= self.table.files, f"nothing needs {left - self.table.files}"
