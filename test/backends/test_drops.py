"""Sources and drops in S3."""

import gzip
import json

from harness import Site
from pyarrow.fs import FileSelector
from servers import Seaweed
from test_backends import configure, sqlite_in


def point(name: str) -> bytes:
    return json.dumps({"type": "Feature", "id": name, "geometry": {"type": "Point", "coordinates": [1, 2]}}).encode()


def put(s3: Seaweed, objects: dict[str, bytes]) -> None:
    files = s3.filesystem()
    for key, data in objects.items():
        with files.open_output_stream(f"{s3.bucket}/{key}", compression=None) as file:
            file.write(data)


def keys(s3: Seaweed, prefix: str) -> list[str]:
    listed = s3.filesystem().get_file_info(FileSelector(f"{s3.bucket}/{prefix}", recursive=True))
    return sorted(info.path.removeprefix(f"{s3.bucket}/{prefix}/") for info in listed if info.is_file)


def ids(site: Site, table: str) -> list[str]:
    return sorted(feature["id"] for feature in json.loads(site.run("export", table).stdout)["features"])


def test_sources_are_objects_prefixes_and_globs(site: Site, s3: Seaweed) -> None:
    configure(site, s3, sqlite_in(site))
    put(s3, {"in/a #1.json": point("a"), "in/all/b.gz": gzip.compress(point("b")), "in/c.geojson": point("c")})
    root = f"s3://{s3.bucket}/in"
    site.run("ingest", "gis.sources", f"{root}/a #1.json", f"{root}/all", f"{root}/*.geojson")
    assert ids(site, "gis.sources") == ["a", "b", "c"]
    assert "no such file" in site.run("ingest", "gis.sources", f"{root}/absent", code=1).stderr


def test_a_prefix_is_a_drop_folder(site: Site, s3: Seaweed) -> None:
    configure(site, s3, sqlite_in(site))
    command = ("ingest", "gis.drops", "--drop", f"s3://{s3.bucket}/drops/")
    put(s3, {"drops/a.json": point("a") + b"\n{broken\n", "drops/x/b.json": point("b"), "drops/empty.json": b""})
    result = site.json(*command, code=1)
    assert (result["rows"], result["quarantined"], result["refused"], result["commits"]) == (2, 1, 1, 1)
    a, b, *refused = keys(s3, "drops")
    assert a.startswith("archive/") and a.endswith("/a.json") and b.endswith("/x/b.json")
    assert refused == ["refused/empty.json", "refused/empty.json.reason.txt"]
    assert s3.filesystem().open_input_file(f"{s3.bucket}/drops/{b}").read() == point("b")
    assert site.json("quarantine", "list", "gis.drops")["features"][0]["text"] == "{broken"

    put(s3, {"drops/a.json": point("c"), "drops/again.json": point("b")})
    assert site.json(*command)["duplicates"] == 1
    assert len(keys(s3, "drops/archive")) == 4
    put(s3, {"drops/d.json": point("d")})
    site.run(*command, "--archive", f"s3://{s3.bucket}/kept")
    assert len(keys(s3, "kept")) == 1
    assert site.json(*command)["loaded"] == 0
    assert ids(site, "gis.drops") == ["a", "b", "c", "d"]
