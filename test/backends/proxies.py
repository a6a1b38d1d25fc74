"""Loopback proxies that stand between geoberg and a real server, where a test can step in."""

import http.client
import json
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from socketserver import BaseRequestHandler, TCPServer, ThreadingTCPServer


@contextmanager
def serving(server: TCPServer) -> Iterator[int]:
    """Run a server in a thread and yield its port."""
    with server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


@dataclass
class Reply:
    status: int = 200
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)


def json_reply(status: int, value: object) -> Reply:
    return Reply(status, json.dumps(value).encode(), {"content-type": "application/json"})


@dataclass
class Request:
    """An HTTP request, with its header names in lower case, or the bytes that another protocol sent at once."""

    body: bytes
    method: str = ""
    path: str = ""
    headers: dict[str, str] = field(default_factory=dict)

    def has(self, marker: str) -> bool:
        return marker in f"{self.method} {self.path} {self.headers}" or marker.encode() in self.body


Forward = Callable[[Request], Reply]
# A hook answers a request, usually by forwarding it. It hangs up by raising ConnectionError.
Hook = Callable[[Request, Forward], Reply]


def unchanged(request: Request, forward: Forward) -> Reply:
    return forward(request)


def lose_reply(request: Request, forward: Forward) -> Reply:
    forward(request)
    if not request.method:
        time.sleep(0.5)  # Only HTTP shows when the server is done.
    raise ConnectionAbortedError


def answer(reply: Reply) -> Hook:
    return lambda *_: reply


def after(action: Callable[[], object]) -> Hook:
    """Return a hook that lets a request through once the action is done."""

    def hook(request: Request, forward: Forward) -> Reply:
        action()
        return forward(request)

    return hook


class Once:
    """A hook that hands the first request with all the markers to another."""

    def __init__(self, markers: tuple[str, ...], hook: Hook) -> None:
        self.markers, self.hook, self.fired = markers, hook, threading.Lock()

    def __call__(self, request: Request, forward: Forward) -> Reply:
        if all(map(request.has, self.markers)) and self.fired.acquire(blocking=False):
            return self.hook(request, forward)
        return forward(request)


def always(markers: tuple[str, ...], hook: Hook) -> Hook:
    """Return a hook that hands every request with all the markers to another."""
    return lambda request, forward: (hook if all(map(request.has, markers)) else unchanged)(request, forward)


class Tap(ThreadingTCPServer):
    """Passes each request to `hook`, then to `service`, which adds what an emulator lacks, and then to the server."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, target: int, service: Hook = unchanged, *, speaks_http: bool = True) -> None:
        self.target, self.service = target, service
        self.hook: Hook = unchanged
        super().__init__(("127.0.0.1", 0), HttpHandler if speaks_http else StreamHandler)
        self.port = self.server_address[1]

    def pass_on(self, request: Request, send: Forward) -> Reply:
        return self.hook(request, lambda request: self.service(request, send))

    @contextmanager
    def hooked(self, hook: Hook) -> Iterator[None]:
        """Use a hook for a while. One that acts once must have done so."""
        self.hook = hook
        try:
            yield
        finally:
            self.hook = unchanged
        assert not isinstance(hook, Once) or hook.fired.locked(), f"no request had {hook.markers}"


class StreamHandler(BaseRequestHandler):
    """No reply gets through while a hook runs."""

    server: Tap

    def handle(self) -> None:
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.server.target)) as self.upstream:
            self.turn = threading.Lock()
            threading.Thread(target=self.pass_replies, daemon=True).start()
            try:
                while piece := self.request.recv(1 << 20):
                    self.turn.acquire()  # A hook that hangs up keeps it.
                    self.server.pass_on(Request(piece), self.send)
                    self.turn.release()
            finally:
                self.upstream.shutdown(socket.SHUT_RDWR)

    def send(self, request: Request) -> Reply:
        self.upstream.sendall(request.body)
        return Reply()

    def pass_replies(self) -> None:
        with suppress(OSError):
            while piece := self.upstream.recv(1 << 20):
                with self.turn:
                    self.request.sendall(piece)
        with suppress(OSError):
            self.request.shutdown(socket.SHUT_RDWR)


class HttpHandler(BaseHTTPRequestHandler):
    server: Tap
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(OSError, http.client.HTTPException):
            super().handle()

    def respond(self) -> None:
        headers = {name.lower(): value for name, value in self.headers.items()}
        body = self.rfile.read(int(headers.get("content-length", 0)))
        if headers.pop("transfer-encoding", None):
            while chunk := self.rfile.read(int(self.rfile.readline(), 16) + 2)[:-2]:
                body += chunk
        reply = self.server.pass_on(Request(body, self.command, self.path, headers), self.send)
        self.send_response_only(reply.status)
        length = reply.headers.get("content-length", "0") if self.command == "HEAD" else str(len(reply.body))
        for name, value in (reply.headers | {"content-length": length}).items():
            if name not in ("transfer-encoding", "connection"):
                self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(reply.body)

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = respond

    def send(self, request: Request) -> Reply:
        with closing(http.client.HTTPConnection("127.0.0.1", self.server.target)) as upstream:
            upstream.request(request.method, request.path, request.body or None, request.headers)
            response = upstream.getresponse()
            headers = {name.lower(): value for name, value in response.getheaders()}
            if "location" in headers:  # An upload in parts goes on there.
                headers["location"] = headers["location"].replace(f":{self.server.target}/", f":{self.server.port}/")
            return Reply(response.status, response.read(), headers)

    def log_message(self, format: str, *args: object) -> None:
        pass
