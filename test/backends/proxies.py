"""Loopback proxies that stand between geoberg and a real server."""

import base64
import http.client
import json
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import BaseRequestHandler, TCPServer, ThreadingTCPServer
from urllib.parse import parse_qs

TOKEN = "test-bearer-token"
CREDENTIAL = "geoberg:test-client-secret"


@contextmanager
def serving(server: TCPServer) -> Iterator[int]:
    """Run a server in a thread and yield its port."""
    with server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


Watcher = Callable[[bytes], bool | None]


def ignore(_: bytes) -> None:
    """Watch nothing."""


class Relay(ThreadingTCPServer):
    """Passes bytes on, and shows each piece of a request to `watch` once the server has it.

    No reply gets through until `watch` returns, and none at all on that connection if it returns true.
    `before` sees each piece before the server does.
    """

    daemon_threads = True

    def __init__(self, target: int, watch: Watcher = ignore, before: Watcher = ignore) -> None:
        class Handler(BaseRequestHandler):
            def handle(self) -> None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", target)) as upstream:
                    turn = threading.Lock()
                    threading.Thread(target=self.reply, args=(upstream, turn), daemon=True).start()
                    while piece := self.request.recv(1 << 20):
                        with turn:
                            before(piece)
                            upstream.sendall(piece)
                            if watch(piece):
                                self.request.shutdown(socket.SHUT_RDWR)

            def reply(self, upstream: socket.socket, turn: threading.Lock) -> None:
                with suppress(OSError):
                    while piece := upstream.recv(1 << 20):
                        with turn:
                            self.request.sendall(piece)
                with suppress(OSError):
                    self.request.shutdown(socket.SHUT_RDWR)

        super().__init__(("127.0.0.1", 0), Handler)


class Gate(ThreadingHTTPServer):
    """Lets only TOKEN through to a REST catalog, which checks none itself, and issues it for CREDENTIAL."""

    def __init__(self, target: int) -> None:
        class Handler(BaseHTTPRequestHandler):
            def answer(self) -> None:
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                if self.path == "/v1/oauth/tokens":
                    status, reply = self.issue_token(parse_qs(body.decode()))
                elif self.headers.get("Authorization") == f"Bearer {TOKEN}":
                    upstream = http.client.HTTPConnection("127.0.0.1", target)
                    upstream.request(self.command, self.path, body, {"Content-Type": "application/json"})
                    response = upstream.getresponse()
                    status, reply = response.status, response.read()
                    upstream.close()
                else:
                    error = {"message": "bad token", "type": "NotAuthorizedException", "code": 401}
                    status, reply = 401, json.dumps({"error": error}).encode()
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(reply)))
                self.end_headers()
                self.wfile.write(reply)

            do_GET = do_HEAD = do_POST = answer

            def issue_token(self, form: dict[str, list[str]]) -> tuple[int, bytes]:
                in_form = ":".join(form.get("client_id", []) + form.get("client_secret", [])) == CREDENTIAL
                in_header = (
                    self.headers.get("Authorization") == "Basic " + base64.b64encode(CREDENTIAL.encode()).decode()
                )
                if in_form or in_header:
                    return 200, json.dumps({"access_token": TOKEN, "token_type": "bearer", "expires_in": 3600}).encode()
                return 401, b'{"error": "invalid_client"}'

            def log_message(self, format: str, *args: object) -> None:
                pass

        super().__init__(("127.0.0.1", 0), Handler)
