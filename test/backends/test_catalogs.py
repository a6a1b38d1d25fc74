"""The conformance suite, part three: what only some catalogs do."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from backend_fixtures import on
from catalogs import PooledPostgres, Rest, glue_error, rest_error
from lake import EVERYTHING_DEAD, Lake
from proxies import Forward, Hook, Once, Reply, Request, after, always, answer, json_reply, lose_reply
from test_faults import append_rival_row


@on("postgres_azure", "rest_s3")
def test_wrong_secrets_get_one_line_that_hides_them(lake: Lake) -> None:
    wrong, drop = "test-secret-that-is-wrong", lake.write_drop(range(3))
    cases: list[tuple[dict[str, str], dict[str, str], str]] = [
        ({"credential": "", "token": wrong}, {}, "401"),
        ({"credential": f"geoberg:{wrong}"}, {}, "invalid_client"),
        ({"s3.secret-access-key": wrong}, {}, "SignatureDoesNotMatch"),
    ]
    if isinstance(lake.catalog, PooledPostgres):
        cases = [({}, {"uri": lake.catalog.uri(lake.catalog.direct_port, wrong)}, "authentication failed")]
        # PgBouncer has one code for this and for an outage, so only the message can tell.
        lake.configure(uri=lake.catalog.uri(lake.catalog.port, wrong))
        assert "authentication failed" in lake.failure("ingest", lake.table, drop)[1]
    for properties, section, cause in cases:
        lake.configure(properties, **section)
        kind, message = lake.failure("ingest", lake.table, drop)
        assert kind == "failed" and cause in message and "\n" not in message


@on("rest_s3")
def test_rest_tokens_are_renewed(lake: Lake) -> None:
    catalog = lake.catalog
    assert isinstance(catalog, Rest)
    lake.configure({"credential": "", "token": catalog.token})
    lake.ingest(range(10))
    lake.configure()
    with lake.catalog_tap.hooked(Once(catalog.commit, after(lambda: setattr(catalog, "token", "test-secret-token-2")))):
        lake.ingest(range(10, 20))
    with lake.catalog_tap.hooked(always(("/oauth/",), answer(Reply(503, b"<html>", {"retry-after": "600"})))):
        assert lake.failure("compact", lake.table)[0] == "transient"
    lake.assert_whole()


def offering(settings: Hook) -> Hook:
    """Return a hook that adds the JSON from another to each reply that holds a table."""

    def hook(request: Request, forward: Forward) -> Reply:
        reply = forward(request)
        if b'"metadata-location"' not in reply.body:
            return reply
        return json_reply(200, json.loads(reply.body) | json.loads(settings(request, forward).body))

    return hook


@on("rest_s3")
@pytest.mark.parametrize("place", ["config", "storage-credentials"])
def test_vended_credentials_are_renewed(lake: Lake, place: str) -> None:
    """The config has no keys that work, and the server no endpoint for credentials."""
    valid = ["vended-1"]

    def vend(*_: object) -> Reply:
        keys = {"s3.access-key-id": valid[0], "s3.secret-access-key": "test-secret-key"}
        scoped = [
            {"prefix": "s3://", "config": {"s3.access-key-id": "other"}},
            {"prefix": lake.store.root, "config": keys},
        ]
        return json_reply(200, {place: keys if place == "config" else scoped})

    def check_key(request: Request, forward: Forward) -> Reply:
        if request.has("snap-") and request.method == "PUT":
            valid[0] = "vended-2"
        return forward(request) if request.has(f"Credential={valid[0]}/") else lake.store.expired

    with lake.catalog_tap.hooked(offering(vend)), lake.store_tap.hooked(check_key):
        lake.ingest(range(10))
    assert valid == ["vended-2"]
    lake.assert_whole()


@on("rest_s3")
def test_remote_signing_is_passed_over(lake: Lake) -> None:
    offer = {"s3.remote-signing-enabled": "true", "s3.signer.uri": f"http://127.0.0.1:{lake.catalog_tap.port}"}
    with lake.catalog_tap.hooked(offering(answer(json_reply(200, {"config": offer})))):
        lake.ingest(range(10))
        assert lake.json("audit", lake.table)["findings"] == 0
    lake.assert_whole()


@on("rest_s3", "glue_moto")
def test_expiry_beside_neighbours_that_cannot_be_read(lake: Lake) -> None:
    other = f"{lake.namespace}_hr"
    lake.run("table", "create", f"{other}.people")
    is_rest = isinstance(lake.catalog, Rest)
    listing = (f"/{other}/tables ",) if is_rest else ("AWSGlue.GetTables", other)
    broken = replace(rest_error(500, "ServerError"), headers={"retry-after": "600"})
    for i, (markers, reply, blamed) in enumerate(
        [(listing, lake.catalog.denied, "*"), (("people",), broken, "people")]
    ):
        lake.ingest(range(10 * i, 10 * i + 10))
        lake.run("compact", lake.table, "--force")
        with lake.catalog_tap.hooked(always(markers, answer(reply))):
            result = lake.json("expire", lake.table, "--older-than", "0s")
            assert (result["snapshots_kept"], result["files_deleted"]) == (1, 0)
            assert [(kept["reason"], kept["for"]) for kept in result["kept"]] == [
                ("unreadable_table", f"{other}.{blamed}")
            ]
            assert lake.json("expire", lake.table, "--ignore-table", f"{other}.*")["files_deleted"] > 0
        lake.assert_whole()


@on("table_bucket")
def test_a_service_without_nesting_listing_or_deleting(lake: Lake) -> None:
    """S3 Tables refuses all three."""

    def refuse(request: Request, forward: Forward) -> Reply:
        refused = request.method == "DELETE" or any(map(request.has, ("?delete", lake.store.listing)))
        return lake.store.denied if refused else forward(request)

    flat = always(("parent=",), answer(rest_error(400, "BadRequestException")))
    with lake.store_tap.hooked(refuse), lake.catalog_tap.hooked(flat):
        lake.ingest(range(10))
        lake.ingest(range(10, 20))
        lake.run("compact", lake.table, "--force")
        assert lake.table in lake.run("status").stdout
        result = lake.json("expire", lake.table, "--older-than", "0s")
        assert (result["snapshots_kept"], result["files_deleted"]) == (1, 0)
        assert [kept["reason"] for kept in result["kept"]] == ["managed_storage"]
        assert "S3 Tables" in lake.failure("expire", lake.table, "--orphans")[1]
        assert lake.json("audit", lake.table)["findings"] == 0
    lake.assert_rows()


@on("rest_s3")
def test_a_commit_outlasts_one_to_another_branch(lake: Lake) -> None:
    def commit_to_side_branch() -> None:
        table = lake.load()
        table.append(table.scan(limit=1).to_arrow(), branch="side")

    lake.ingest(range(10))
    with lake.catalog_tap.hooked(Once(lake.catalog.commit, after(commit_to_side_branch))):
        lake.ingest(range(10, 20))
    lake.assert_rows()
    table = lake.load()
    assert table.refs()["side"].snapshot_id == table.snapshots()[1].snapshot_id


@on("rest_s3")
@pytest.mark.parametrize(("version", "killed"), [(2, False), (3, False), (2, True)])
def test_a_tag_made_during_expirys_commit_is_kept(lake: Lake, version: int, killed: bool) -> None:
    name = lake.table
    expiring: list[subprocess.Popen[bytes]] = []

    def tag_first_snapshot(request: Request, forward: Forward) -> Reply:
        if request.has("remove-snapshots") and "kept" not in (table := lake.load()).refs():
            table.manage_snapshots().create_tag(table.snapshots()[0].snapshot_id, "kept").commit()
        if request.has("add-snapshot") and expiring:
            expiring.pop().kill()
            raise ConnectionAbortedError
        return forward(request)

    lake.run("table", "create", name, "--format-version", version, "--partition-by", "none")
    lake.ingest(range(10))
    first, tagged = lake.load().snapshots()[0].snapshot_id, sorted(lake.model)
    lake.ingest(range(10, 20))
    lake.run("compact", name, "--force")
    expire = ["expire", name, "--older-than", "0s"]
    with lake.catalog_tap.hooked(tag_first_snapshot):
        if killed:
            with lake.spawn(*expire) as process:
                expiring.append(process)
            assert process.returncode < 0 and "kept" not in lake.load().refs()
        assert "put back" in lake.run(*expire).stderr
    lake.ingest(range(20, 30))
    lake.run("expire", name, *EVERYTHING_DEAD)
    lake.assert_rows()
    table = lake.load()
    assert table.refs()["kept"].snapshot_id == first
    assert sorted(table.scan(snapshot_id=first).to_arrow()["asset_id"].to_pylist()) == tagged


@on("rest_s3")
@pytest.mark.parametrize("version", [1, 2])
def test_the_server_applies_changes_of_definition(lake: Lake, version: int) -> None:
    name = lake.table
    lake.run("table", "create", f"{name}_model", "--partition-by", "bucket(4, asset_id)")
    model = lake.load(f"{name}_model")
    properties = {**model.properties, "format-version": str(version)}
    lake.catalog.reader().create_table(name, model.schema(), partition_spec=model.spec(), properties=properties)
    lake.run("ingest", name, lake.write_drop(range(10), floors="3"))
    lake.run("table", "alter", name, "--add-column", "floors:string", "--add-column", "x:int", "--partition-by", "none")
    lake.run("table", "alter", name, "--rename-column", "floors=levels", "--drop-column", "x")
    lake.run("table", "alter", name, "--partition-by", "bucket(4, asset_id)")
    lake.assert_rows()
    table = lake.load()
    assert table.scan().to_arrow()["levels"].to_pylist() == ["3"] * 10
    assert "x" not in table.schema().column_names
    assert [str(field.transform) for field in table.spec().fields] == ["void", "bucket[4]"][version - 1 :]

    lake.run("table", "migrate", name, "--drop-wkb")
    assert lake.json("status", name)["tables"][0]["format_version"] == 3
    assert lake.run("export", name).stdout.count('"floors":"3"') == 10


@on("rest_s3")
def test_rollbacks_and_their_undoing(lake: Lake) -> None:
    """The server keeps the snapshot log."""
    name = lake.table
    lake.run("table", "create", name, "--format-version", 3)
    lake.ingest(range(10))
    lake.run("table", "tag", name, "good")
    good = dict(lake.model)
    lake.ingest(range(5, 20), "--mode", "upsert")

    lake.run("table", "rollback", name, "--to", "good")
    bad, lake.model = lake.model, good
    lake.assert_rows()
    undone = lake.json("diff", name)
    assert (undone["added"], undone["changed"], undone["removed"]) == (0, 5, 10)
    lake.run("table", "rollback", name, "--to", "previous")
    lake.run("table", "tag", name, "good", "--remove")
    lake.model = bad
    lake.assert_rows()
    assert list(lake.load().refs()) == ["main"]


@on("rest_s3")
def test_rollback_spares_a_commit_that_overtakes_it(lake: Lake) -> None:
    rollback = ("table", "rollback", lake.table, "--to", "previous")
    lake.ingest(range(10))
    with lake.catalog_tap.hooked(Once(("set-snapshot-ref",), after(lambda: append_rival_row(lake)))):
        assert "nothing was undone" in lake.run(*rollback, code=1).stderr
    lake.assert_rows()
    lake.run(*rollback)
    del lake.model["rival"]
    lake.assert_rows()

    emptied = f"{lake.namespace}.emptied"
    lake.run("ingest", emptied, lake.write_drop(range(10)))
    lake.run("table", "rollback", emptied, "--to", "previous")
    assert len(lake.load(emptied).scan().to_arrow()) == 0


@on("glue_moto", "hive_disk")
def test_names_that_a_metastore_would_change_are_refused(lake: Lake) -> None:
    for name, cause in [(f"{lake.namespace}.Assets", "lower case"), ("a.b.c", "nested")]:
        assert cause in lake.run("table", "create", name, code=2).stderr


@on("glue_moto", "hive_disk")
def test_a_rename_loses_no_commit(lake: Lake) -> None:
    renamed = f"{lake.namespace}.renamed"
    lake.ingest(range(10))
    with lake.catalog_tap.hooked(Once(lake.catalog.before_commit, after(lambda: append_rival_row(lake)))):
        if lake.run("table", "rename", lake.table, renamed, code=None).returncode:
            lake.run("table", "rename", lake.table, renamed)
    assert lake.catalog.reader().list_tables(lake.namespace) == [(lake.namespace, "renamed")]
    lake.assert_rows(renamed)


@on("glue_moto")
def test_glue_without_the_right_to_drop_or_with_expired_keys(lake: Lake) -> None:
    lake.ingest(range(10))
    with lake.catalog_tap.hooked(Once(("AWSGlue.DeleteTable",), answer(lake.catalog.denied))):
        assert lake.failure("table", "rename", lake.table, f"{lake.namespace}.renamed")[0] == "failed"
    assert lake.catalog.reader().list_tables(lake.namespace) == [(lake.namespace, "assets")]
    with lake.catalog_tap.hooked(always(lake.catalog.commit, answer(glue_error("ExpiredTokenException")))):
        assert lake.failure("compact", lake.table, "--force")[0] == "failed"
    lake.assert_whole()


@on("hive_disk")
def test_hive_without_locks_compares_and_swaps(lake: Lake) -> None:
    lake.run("table", "create", lake.table, "--property", "engine.hive.lock-enabled=false")
    lake.ingest(range(10))
    with lake.catalog_tap.hooked(Once(lake.catalog.commit, after(lambda: append_rival_row(lake)))):
        lake.ingest(range(10, 20))
    lake.assert_whole()


@on("hive_disk")
def test_hive_leaves_no_lock_whose_reply_was_lost(lake: Lake) -> None:
    lake.ingest(range(10))
    with lake.catalog_tap.hooked(Once(lake.catalog.before_commit, lose_reply)):
        lake.ingest(range(10, 20))
    append_rival_row(lake)
    lake.assert_whole()


@on("hive_disk")
def test_hive_serves_a_daemons_jobs_at_once(lake: Lake) -> None:
    source, names = lake.write_drop(range(10)), [f"{lake.namespace}.t{i}" for i in range(4)]
    with lake.daemon() as socket, ThreadPoolExecutor(len(names)) as pool:
        for name in names:
            lake.run("ingest", name, source)
        list(
            pool.map(
                lambda name: [lake.run(*job, name, *socket) for job in (("compact", "--force"), ("audit",))], names
            )
        )
    for name in names:
        lake.assert_rows(name)
