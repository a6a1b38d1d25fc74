"""A client of the daemon's socket, as docs/api.md describes it."""

import http.client
import json
import socket
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any


@contextmanager
def call(path: Path, url: str, request: object = None) -> Iterator[http.client.HTTPResponse]:
    """Post a request, or get the URL if there is none."""
    with closing(http.client.HTTPConnection("geoberg")) as connection:
        connection.sock = socket.socket(socket.AF_UNIX)
        connection.sock.connect(str(path))
        connection.request("POST" if request else "GET", url, json.dumps(request).encode() if request else None)
        response = connection.getresponse()
        assert response.status == 200, response.read()
        yield response


def result_of(path: Path, url: str, request: object = None) -> Any:
    """Follow a job to its end."""
    with call(path, f"{url}?follow=true", request) as events:
        last = json.loads(events.read().splitlines()[-1])
    assert last.get("job", {}).get("state") == "done", last
    return last["job"]["result"]


def ask(path: Path, kind: str, table: str, **options: object) -> Any:
    """Return the result of a job that the daemon runs."""
    return result_of(path, "/v1/jobs", {"kind": kind, "table": table, kind: options})


def is_listening(path: Path) -> bool:
    """The socket's file appears a moment before it takes connections."""
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(str(path)) == 0
