"""Requires that two versions of a table's metadata differ only by what the commits between them mean to change.

Each function takes its own changes out of the later version. The rest must equal the earlier one, number for number.
"""

import json
from collections.abc import Callable, Iterator
from copy import deepcopy
from typing import Any

from library import Number, Reading

Metadata = dict[str, Any]
Undo = Callable[[Metadata, Metadata], None]
ABSENT = "nothing"
BLOOM_FILTER = "write.parquet.bloom-filter-enabled.column."
NAME_MAPPING = "schema.name-mapping.default"


def differences(old: Any, new: Any, path: str = "") -> Iterator[str]:
    """Yield each place at which two JSON values differ."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from differences(old.get(key, ABSENT), new.get(key, ABSENT), f"{path}/{key}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for i, pair in enumerate(zip(old, new, strict=True)):
            yield from differences(*pair, f"{path}/{i}")
    elif old != new:
        yield f"{path}: {old!r} became {new!r}"


def require_same(old: Any, new: Any, what: str) -> None:
    found = list(differences(old, new))
    assert not found, f"{len(found)} differences in {what}:\n" + "\n".join(line[:1000] for line in found[:8])


def require_only(before: Reading, after: Reading, *undo: Undo) -> None:
    """Require that nothing differs but the bookkeeping of any commit, and what the functions undo."""
    old, new = deepcopy(before.metadata), deepcopy(after.metadata)
    for change in (bookkeeping, *undo):
        change(old, new)
    require_same(old, new, "the metadata")


def restore(old: Metadata, new: Metadata, *keys: str) -> None:
    for key in keys:
        new.pop(key, None)
        if key in old:
            new[key] = old[key]


def take_appended(old: Metadata, new: Metadata, key: str) -> list[Any]:
    """Remove the entries beyond the old end of a list, and return them."""
    added: list[Any] = new[key][len(old[key]) :]
    del new[key][len(old[key]) :]
    return added


def bookkeeping(old: Metadata, new: Metadata) -> None:
    assert int(new["last-updated-ms"]) >= int(old["last-updated-ms"])
    known = {entry["metadata-file"] for entry in old["metadata-log"]}
    kept = [entry for entry in new["metadata-log"] if entry["metadata-file"] in known]
    require_same(old["metadata-log"][len(known) - len(kept) :], new["metadata-log"][: len(kept)], "the metadata log")
    limit = int(old["properties"].get("write.metadata.previous-versions-max", 100))
    assert len(kept) == len(known) or len(new["metadata-log"]) == limit, "the metadata log is cut short"
    restore(old, new, "last-updated-ms", "metadata-log")
    own = [key for key in old["properties"] | new["properties"] if key.startswith("geoberg.")]
    restore(old["properties"], new["properties"], *own)


def snapshots(*operations: str) -> Undo:
    """Undo any number of snapshots of these operations on main."""

    def undo(old: Metadata, new: Metadata) -> None:
        added = take_appended(old, new, "snapshots")
        head = old["current-snapshot-id"]
        sequence, next_row = int(old.get("last-sequence-number", 0)), old.get("next-row-id")
        for snapshot in added:
            assert snapshot["summary"]["operation"] in operations
            assert snapshot["parent-snapshot-id"] == head
            assert snapshot["schema-id"] == new["current-schema-id"]
            head = snapshot["snapshot-id"]
            sequence += "last-sequence-number" in old
            assert int(snapshot.get("sequence-number", 0)) == sequence
            if next_row is not None:
                assert snapshot["first-row-id"] == next_row
                next_row = Number(str(int(next_row) + int(snapshot["added-rows"])))
        assert new["current-snapshot-id"] == new["refs"]["main"]["snapshot-id"] == head
        assert (int(new.get("last-sequence-number", 0)), new.get("next-row-id")) == (sequence, next_row)
        logged = take_appended(old, new, "snapshot-log")
        assert logged == [{key: snapshot[key] for key in ("snapshot-id", "timestamp-ms")} for snapshot in added]
        restore(old, new, "current-snapshot-id", "last-sequence-number", "next-row-id")
        restore(old["refs"]["main"], new["refs"]["main"], "snapshot-id")

    return undo


def new_property(key: str, value: str) -> Undo:
    def undo(old: Metadata, new: Metadata) -> None:
        assert new["properties"][key] == value
        restore(old["properties"], new["properties"], key)

    return undo


def new_column(name: str, kind: str) -> Undo:
    def undo(old: Metadata, new: Metadata) -> None:
        (schema,) = take_appended(old, new, "schemas")
        assert int(new["last-column-id"]) == int(old["last-column-id"]) + 1
        assert schema["schema-id"] == new["current-schema-id"]
        assert new.get("schema", schema) == schema
        column = {"id": new["last-column-id"], "name": name, "required": False, "type": kind}
        base = next(each for each in old["schemas"] if each["schema-id"] == old["current-schema-id"])
        require_same([*base["fields"], column], schema["fields"], "the new schema")
        assert schema.get("identifier-field-ids", []) == base.get("identifier-field-ids", [])
        assert ("schema" in new) == ("schema" in old)
        if NAME_MAPPING in old["properties"]:
            was, now = (json.loads(each["properties"][NAME_MAPPING]) for each in (old, new))
            require_same([*was, {"field-id": int(new["last-column-id"]), "names": [name]}], now, "the name mapping")
            restore(old["properties"], new["properties"], NAME_MAPPING)
        restore(old, new, "schema", "current-schema-id", "last-column-id")

    return undo


def new_partitioning(transforms: list[str]) -> Undo:
    def undo(old: Metadata, new: Metadata) -> None:
        spec = next(each for each in new["partition-specs"] if each["spec-id"] == new["default-spec-id"])
        assert take_appended(old, new, "partition-specs") in ([], [spec])
        assert sorted(field["transform"] for field in spec["fields"] if field["transform"] != "void") == transforms
        ids = [int(field["field-id"]) for field in spec["fields"]]
        assert int(new["last-partition-id"]) == max([int(old["last-partition-id"]), *ids])
        if "partition-spec" in old:
            # A field that stays keeps what a newer writer added to it.
            copy = [{key: field[key] for key in field if key != "x-unknown"} for field in new["partition-spec"]]
            known = [{key: field[key] for key in field if key != "x-unknown"} for field in spec["fields"]]
            require_same(known, copy, "format 1's copy of the spec")
        # A column that loses its buckets gets Bloom filters.
        base = next(each for each in old["partition-specs"] if each["spec-id"] == old["default-spec-id"])
        filters = [key for key in new["properties"].keys() - old["properties"].keys() if key.startswith(BLOOM_FILTER)]
        assert len(filters) <= sum(field["transform"].startswith("bucket") for field in base["fields"])
        restore(old["properties"], new["properties"], *filters)
        restore(old, new, "partition-spec", "default-spec-id", "last-partition-id")

    return undo


def expiry(expired: set[Number], refs: set[str]) -> Undo:
    """Take snapshots and references out of the earlier version, with the statistics and the log that go with them."""

    def undo(old: Metadata, _: Metadata) -> None:
        for key in old.keys() & {"snapshots", "statistics", "partition-statistics"}:
            old[key] = [entry for entry in old[key] if entry["snapshot-id"] not in expired]
        # The log has no gaps, or time travel would find the wrong snapshot.
        gaps = [i for i, entry in enumerate(old["snapshot-log"]) if entry["snapshot-id"] in expired]
        del old["snapshot-log"][: max(gaps, default=-1) + 1]
        for ref in refs:
            del old["refs"][ref]

    return undo
