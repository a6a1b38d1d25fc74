"""Each catalog as the suite sees it: how geoberg and PyIceberg reach it, and how its service words its failures."""

import json
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs

import psycopg2
from emulators import HiveMetastore, Moto, PgBouncer
from hive_metastore.ttypes import GetTableRequest, GetTablesRequest
from proxies import Forward, Reply, Request, Tap, always, answer, json_reply
from pyiceberg.catalog import Catalog as Reader
from pyiceberg.catalog import load_catalog
from servers import Postgres, Seaweed, Server


def open_reader(**properties: str) -> Reader:
    return load_catalog("default", **properties, **{"py-io-impl": "stores.LiteralIO"})


def rest_error(status: int, kind: str) -> Reply:
    return json_reply(status, {"error": {"message": "No.", "type": kind, "code": status}})


class Catalog:
    server: Server | None = None
    speaks_http = True
    # The port that geoberg's calls go to.
    port: int
    # Markers of the request that commits, and of the last one before which another writer can.
    commit: tuple[str, ...]
    before_commit: tuple[str, ...]
    busy: tuple[Reply, ...] = ()
    # The last part of the most awkward table name that it takes.
    awkward = 'é 100%25+"a"#b?c'

    def config(self, port: int) -> tuple[dict[str, str], dict[str, str]]:
        """Return the config's catalog section, and its properties."""
        raise NotImplementedError

    def reader(self) -> Reader:
        raise NotImplementedError

    def service(self, request: Request, forward: Forward) -> Reply:
        """Do what the real service does and the test's server does not."""
        return forward(request)

    def shorten_pages(self, request: Request, forward: Forward) -> Reply:
        return forward(request)

    @contextmanager
    def denying_commits(self, tap: Tap) -> Iterator[None]:
        with tap.hooked(always(self.commit, answer(self.denied))):
            yield

    denied: Reply


class Sqlite(Catalog):
    def __init__(self, file: Path) -> None:
        self.uri = f"sqlite:///{file}"

    def config(self, port: int) -> tuple[dict[str, str], dict[str, str]]:
        return {"type": "sqlite", "uri": self.uri}, {}

    def reader(self) -> Reader:
        return open_reader(type="sql", uri=self.uri)


class PooledPostgres(Catalog):
    speaks_http = False
    commit = before_commit = ("UPDATE iceberg_tables",)

    def __init__(self, server: Postgres, pooler: PgBouncer) -> None:
        self.server, self.port, self.direct_port = server, pooler.port, server.port

    def uri(self, port: int, password: str = Postgres.password) -> str:
        return f"postgresql://geoberg:{password}@127.0.0.1:{port}/postgres?sslmode=disable"

    def config(self, port: int) -> tuple[dict[str, str], dict[str, str]]:
        return {"type": "postgres", "uri": self.uri(port)}, {}

    def reader(self) -> Reader:
        return open_reader(type="sql", uri=self.uri(self.direct_port).replace(":", "+psycopg2:", 1))

    def execute(self, statements: str) -> None:
        with closing(psycopg2.connect(self.uri(self.direct_port))) as connection, connection:
            connection.cursor().execute(statements)

    @contextmanager
    def denying_commits(self, tap: Tap) -> Iterator[None]:
        """Raise the error of a missing privilege, which the test's user, who owns the database, cannot lack."""
        self.execute("""CREATE FUNCTION deny() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN RAISE insufficient_privilege; END';
            CREATE TRIGGER deny BEFORE UPDATE ON iceberg_tables EXECUTE FUNCTION deny()""")
        try:
            yield
        finally:
            self.execute("DROP FUNCTION deny CASCADE")


class Rest(Catalog):
    """Iceberg's Java server, behind a gate that issues tokens and checks them."""

    commit = before_commit = ("POST ", '"updates"')
    busy = (rest_error(429, "TooManyRequests"), Reply(503, b"<html>Down</html>", {"content-type": "text/html"}))
    denied = rest_error(403, "ForbiddenException")
    awkward = 'é +"a"'  # Jetty refuses a percent sign, and Java's S3 client cuts a key at # and ?.
    credential = "geoberg:test-secret-of-the-client"

    def __init__(self, server: Server) -> None:
        self.server, self.port = server, server.port
        self.token = "test-secret-token"

    def config(self, port: int) -> tuple[dict[str, str], dict[str, str]]:
        return {"type": "rest", "uri": f"http://127.0.0.1:{port}"}, {"credential": self.credential}

    def reader(self) -> Reader:
        return open_reader(type="rest", uri=f"http://127.0.0.1:{self.port}")

    def service(self, request: Request, forward: Forward) -> Reply:
        if request.path == "/v1/oauth/tokens":
            form = parse_qs(request.body.decode())
            if ":".join(form["client_id"] + form["client_secret"]) != self.credential:
                return json_reply(401, {"error": "invalid_client"})
            return json_reply(200, {"access_token": self.token, "token_type": "bearer", "expires_in": 3600})
        if request.headers.get("authorization") != f"Bearer {self.token}":
            return rest_error(401, "NotAuthorizedException")
        return forward(request)

    def shorten_pages(self, request: Request, forward: Forward) -> Reply:
        if request.method == "GET" and request.path.split("?")[0].endswith("/tables"):
            request.path += "&pageSize=1" if "?" in request.path else "?pageToken=&pageSize=1"
        return forward(request)


class TableBucket(Catalog):
    """SeaweedFS's catalog, which wants signed requests as S3 Tables does."""

    commit, before_commit, busy, denied = Rest.commit, Rest.before_commit, Rest.busy, Rest.denied
    awkward = "only_0"

    def __init__(self, server: Seaweed, bucket: str) -> None:
        self.server, self.port = server, server.catalog_port
        self.keys = {key: server.properties[f"s3.{key}"] for key in ("access-key-id", "secret-access-key")}
        signing = {"rest.sigv4-enabled": "true", "rest.signing-name": "s3", "rest.signing-region": "us-east-1"}
        self.settings = signing | {"warehouse": f"s3://{bucket}"}

    def config(self, port: int) -> tuple[dict[str, str], dict[str, str]]:
        keys = {f"rest.{key}": value for key, value in self.keys.items()}
        return {"type": "rest", "uri": f"http://127.0.0.1:{port}"}, self.settings | keys

    def reader(self) -> Reader:
        keys = {f"client.{key}": value for key, value in self.keys.items()}
        return open_reader(type="rest", uri=f"http://127.0.0.1:{self.port}", **self.settings, **keys)


def glue_error(code: str) -> Reply:
    return json_reply(400, {"__type": code, "Message": "No."})


class Glue(Catalog):
    commit = before_commit = ("AWSGlue.UpdateTable",)
    busy = (glue_error("ThrottlingException"), glue_error("OperationTimeoutException"))
    denied = glue_error("AccessDeniedException")

    def __init__(self, server: Moto) -> None:
        self.server, self.port, self.updating = server, server.port, threading.Lock()

    def config(self, port: int) -> tuple[dict[str, str], dict[str, str]]:
        keys = {"glue.access-key-id": "geoberg", "glue.secret-access-key": "test-secret-key"}
        return {"type": "glue"}, keys | {"glue.region": "us-east-1", "glue.endpoint": f"http://127.0.0.1:{port}"}

    def reader(self) -> Reader:
        return open_reader(type="glue", **self.config(self.port)[1])

    def service(self, request: Request, forward: Forward) -> Reply:
        """Refuse an update of an outdated version, as Glue does and moto does not."""
        if not request.has("AWSGlue.UpdateTable") or "VersionId" not in (update := json.loads(request.body)):
            return forward(request)
        body = json.dumps({"DatabaseName": update["DatabaseName"], "Name": update["TableInput"]["Name"]}).encode()
        headers = request.headers | {"x-amz-target": "AWSGlue.GetTable", "content-length": str(len(body))}
        with self.updating:
            current = json.loads(forward(replace(request, body=body, headers=headers)).body)
            if current["Table"]["VersionId"] != update["VersionId"]:
                return glue_error("ConcurrentModificationException")
            return forward(request)

    def shorten_pages(self, request: Request, forward: Forward) -> Reply:
        """Page the tables, as moto does not."""
        if not request.has("AWSGlue.GetTables"):
            return forward(request)
        start = int(json.loads(request.body).get("NextToken", 0))
        rest = json.loads(forward(request).body)["TableList"][start:]
        return json_reply(200, {"TableList": rest[:1]} | ({"NextToken": str(start + 1)} if rest[1:] else {}))


class Hive(Catalog):
    speaks_http = False
    commit, before_commit = ("alter_table",), ("\4lock",)
    awkward = '100%25+"a" b?c'

    def __init__(self, server: HiveMetastore) -> None:
        self.server, self.port = server, server.port

    def config(self, port: int) -> tuple[dict[str, str], dict[str, str]]:
        return {"type": "hive", "uri": f"thrift://127.0.0.1:{port}"}, {}

    def reader(self) -> Reader:
        """Give PyIceberg the two calls that Hive 4.0.1 removed."""
        reader: Any = open_reader(type="hive", uri=f"thrift://127.0.0.1:{self.port}")
        connect = reader._client._client

        def client() -> Any:
            made = connect()
            made.get_table = lambda dbname, tbl_name: made.get_table_req(GetTableRequest(dbname, tbl_name)).table
            made.get_table_objects_by_name = lambda dbname, tbl_names: (
                made.get_table_objects_by_name_req(GetTablesRequest(dbname, tbl_names)).tables if tbl_names else []
            )
            return made

        reader._client._client = client
        return reader  # type: ignore[no-any-return]
