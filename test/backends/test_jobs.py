"""The conformance suite, part one: every job on every catalog and store, read back by PyIceberg."""

import gzip
import json
from concurrent.futures import ThreadPoolExecutor

from backend_fixtures import on
from harness import REFERENCE
from lake import BAD_FEATURE, EVERYTHING_DEAD, Lake
from proxies import Forward, Reply, Request

ONLY_TABLE_FILES = "a table bucket takes only the files of its tables"


@on()
def test_the_whole_loop(lake: Lake) -> None:
    name = lake.table
    lake.run("table", "create", name, "--property", "write.metadata.previous-versions-max=2", *REFERENCE)
    first = lake.write_drop(range(300))
    assert lake.json("ingest", name, first)["rows"] == 300
    lake.ingest(range(300, 600))
    lake.ingest(range(550, 650), "--mode", "upsert")
    lake.assert_rows()
    table = lake.load()
    table.manage_snapshots().create_tag(table.snapshots()[0].snapshot_id, "first").commit()

    assert lake.json("compact", name)["files_rewritten"] > 0
    assert lake.json("expire", name, *EVERYTHING_DEAD)["snapshots_kept"] == 2
    assert lake.json("audit", name)["findings"] == 0
    assert lake.json("ingest", name, first)["rows"] == 0
    assert len(json.loads(lake.run("export", name).stdout)["features"]) == 650
    assert name in lake.run("status").stdout
    lake.assert_whole()
    table = lake.load()
    assert len(table.scan(snapshot_id=table.refs()["first"].snapshot_id).to_arrow()) == 300


@on()
def test_the_ledger_and_the_quarantine(lake: Lake) -> None:
    name = lake.table
    sources = [lake.write_drop(range(i, i + 1)) for i in range(140)]
    bad = [BAD_FEATURE % i for i in range(9)]
    for source, line in zip(sources, bad, strict=False):
        source.write_text(source.read_text() + line)
        lake.run("ingest", name, source, "--partition-by", "none", code=3)
    assert lake.json("ingest", name, *sources)["loaded"] == len(sources) - len(bad)

    properties = lake.load().properties
    assert max(map(len, properties.values())) < 4000
    companion = json.loads(properties["geoberg.ledger"])["companion"]
    assert len(lake.load(companion).snapshots()) < 8, "ingest expires the companion"
    assert companion not in lake.run("status").stdout

    lake.run("compact", name, "--force")
    lake.run("expire", name, *EVERYTHING_DEAD)
    assert lake.json("audit", name)["findings"] == 0
    assert lake.json("ingest", name, *sources)["duplicates"] == len(sources)
    assert lake.run("quarantine", "export", name).stdout == "".join(bad)
    lake.assert_rows()

    held = lake.load(companion)
    texts = held.scan(row_filter="kind = 'quarantine'").to_arrow()["content"].to_pylist()
    assert sorted(text.decode().splitlines(keepends=True)[-1] for text in texts) == bad
    assert (len(held.snapshots()), len(list(held.scan().plan_files()))) == (1, 2)
    assert lake.garbage(companion) == set()
    assert lake.json("quarantine", "clear", name)["quarantined"] == len(bad)
    assert lake.json("quarantine", "list", name)["quarantined"] == 0


@on()
def test_awkward_names(lake: Lake) -> None:
    lake.table = f"{lake.namespace}.{lake.catalog.awkward}"
    lake.run("table", "create", lake.table, "--column", "kind:string", "--partition-by", "kind")
    for i, kind in enumerate(['a:b/c %41 "é" #?+&', "plain", "plain"]):
        lake.run("ingest", lake.table, lake.write_drop(range(5 * i, 5 * i + 5), kind=kind))
    lake.run("compact", lake.table, "--force")
    assert lake.json("expire", lake.table, *EVERYTHING_DEAD)["files_by_kind"]["data"] == 3
    lake.assert_whole()


@on(table_bucket="SeaweedFS's catalog can neither rename nor register")
def test_a_table_and_its_ledger_change_names(lake: Lake) -> None:
    old, new, again = lake.table, f"{lake.namespace}_new.b", f"{lake.namespace}_new.c"
    source = lake.write_drop(range(5))
    source.write_text(source.read_text() + BAD_FEATURE % 0)
    lake.run("ingest", old, source, code=3)
    folder = lake.json("table", "rename", old, new)["location"]
    lake.assert_rows(new)
    lake.run("ingest", old, lake.write_drop(range(3), lands=False))
    second_folder = lake.load(old).location()
    assert second_folder != folder
    assert "exists" in lake.failure("table", "rename", old, new)[1]

    lake.run("table", "drop", new)
    assert lake.catalog.reader().list_tables(f"{lake.namespace}_new") == []
    lake.run("table", "drop", old, "--delete-files")
    lake.run("table", "register", again, folder)
    assert lake.json("ingest", again, source)["duplicates"] == 1
    assert lake.json("quarantine", "list", again)["quarantined"] == 1
    lake.assert_rows(again)

    lake.run("table", "drop", again, "--delete-files")
    assert lake.store.names(folder.rsplit("/", 1)[0]) == lake.store.names(second_folder) == []


@on(
    hive_disk="neither Hive nor a disk lists in pages",
    table_bucket="its store is rest_s3's, and its catalog has no pages",
)
def test_paged_listings(lake: Lake) -> None:
    lake.ingest(range(10))
    lake.run("table", "create", f"{lake.namespace}.b")
    lake.run("table", "create", f"{lake.namespace}.c")
    data = f"{lake.load().location()}/data"
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda i: lake.store.put(f"{data}/a=b%3A{i % 3}/{i}.parquet", b"x"), range(lake.store.pageful)))
    pages, deletes = [], []

    def watch(request: Request, forward: Forward) -> Reply:
        if request.has("?delete"):
            deletes.append(request)
        if request.method != "GET" or not request.has(lake.store.listing):
            return forward(request)
        pages.append(request.path)
        return lake.store.shorten_pages(request, forward)

    with lake.store_tap.hooked(watch), lake.catalog_tap.hooked(lake.catalog.shorten_pages):
        listed = {table["name"] for table in lake.json("status")["tables"]}
        assert {f"{lake.namespace}.{short}" for short in ("assets", "b", "c")} <= listed
        assert lake.json("expire", lake.table, "--orphans")["files_deleted"] == 0
        result = lake.json("expire", lake.table, *EVERYTHING_DEAD, "--max-orphan-share", 1)
    assert result["files_by_kind"] == {"orphan": lake.store.pageful}
    assert any(word in page for page in pages for word in ("continuation-token=", "pageToken=", "marker="))
    assert len(deletes) <= 2, "S3 deletes a thousand keys at once"
    lake.assert_whole()


@on(hive_disk="a disk has no uploads in parts", table_bucket="its store is rest_s3's")
def test_a_file_that_is_uploaded_in_parts(lake: Lake) -> None:
    parts = []

    def watch(request: Request, forward: Forward) -> Reply:
        parts.append(request.method == "PUT" and any(map(request.has, ("partNumber=", "comp=block", "upload_id="))))
        return forward(request)

    with lake.store_tap.hooked(watch):
        lake.run("ingest", lake.table, lake.write_drop(range(1500), vertices=1000), "--partition-by", "none")
    assert sum(parts) > 1
    lake.assert_whole()


def point(name: str) -> bytes:
    return json.dumps({"type": "Feature", "id": name, "geometry": {"type": "Point", "coordinates": [1, 2]}}).encode()


def ids(lake: Lake) -> list[str]:
    return sorted(lake.load().scan().to_arrow()["asset_id"].to_pylist())


@on(table_bucket=ONLY_TABLE_FILES)
def test_sources_are_objects_prefixes_and_globs(lake: Lake) -> None:
    root = f"{lake.store.root}/in".removeprefix("file://")
    for key, data in {
        "a #1%41.json": point("a"),
        "all/b.gz": gzip.compress(point("b")),
        "c.geojson": point("c"),
    }.items():
        lake.store.put(f"{root}/{key}", data)
    lake.run("ingest", lake.table, f"{root}/a #1%41.json", f"{root}/all", f"{root}/*.geojson")
    assert ids(lake) == ["a", "b", "c"]
    assert "no such file" in lake.run("ingest", lake.table, f"{root}/absent", code=1).stderr


@on(hive_disk="drop folders on a disk have their own tests", table_bucket=ONLY_TABLE_FILES)
def test_a_prefix_is_a_drop_folder(lake: Lake) -> None:
    store, drops = lake.store, f"{lake.store.root}/drops"
    command = ("ingest", lake.table, "--drop", drops + "/")
    for key, data in {"a.json": point("a") + b"\n{broken\n", "x/b #%41.json": point("b"), "empty.json": b""}.items():
        store.put(f"{drops}/{key}", data)
    result = lake.json(*command, code=1)
    assert (result["rows"], result["quarantined"], result["refused"], result["commits"]) == (2, 1, 1, 1)
    a, b, *refused = store.names(drops)
    assert a.startswith("archive/") and a.endswith("/a.json") and b.endswith("/x/b #%41.json")
    assert refused == ["refused/empty.json", "refused/empty.json.reason.txt"]
    assert store.get(f"{drops}/{b}") == point("b")
    assert lake.json("quarantine", "list", lake.table)["features"][0]["text"] == "{broken"

    store.put(f"{drops}/a.json", point("c"))
    store.put(f"{drops}/again.json", point("b"))
    assert lake.json(*command)["duplicates"] == 1
    assert len(store.names(f"{drops}/archive")) == 4
    store.put(f"{drops}/d.json", point("d"))
    lake.run(*command, "--archive", f"{store.root}/kept")
    assert len(store.names(f"{store.root}/kept")) == 1
    assert lake.json(*command)["loaded"] == 0
    assert ids(lake) == ["a", "b", "c", "d"]
