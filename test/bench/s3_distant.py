"""An S3 server that seems far away: the requests that jobs take there, and their time against DuckDB's."""

import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer

from harness import REFERENCE
from layout import show
from servers import Seaweed
from workbench import Workbench, Workload

DELAY = 0.03
METHODS = (b"GET /", b"HEAD /", b"PUT /", b"POST /", b"DELETE /")


class Link(ThreadingTCPServer):
    """Holds each request to a loopback port back for `delay` seconds. It leaves the bandwidth alone."""

    daemon_threads, request_queue_size = True, 256

    def __init__(self, target: int) -> None:
        self.delay = 0.0

        def carry(source: socket.socket, sink: socket.socket, delayed: bool) -> None:
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            buffer = bytearray(1 << 20)
            with suppress(OSError):
                while size := source.recv_into(buffer):
                    if delayed and buffer.startswith(METHODS):
                        time.sleep(self.delay)
                    sink.sendall(memoryview(buffer)[:size])
            with suppress(OSError):
                sink.shutdown(socket.SHUT_RDWR)

        class Handler(BaseRequestHandler):
            def handle(self) -> None:
                with socket.create_connection(("127.0.0.1", target)) as upstream:
                    threading.Thread(target=carry, args=(upstream, self.request, False), daemon=True).start()
                    carry(self.request, upstream, True)

        super().__init__(("127.0.0.1", 0), Handler)


@contextmanager
def distant(b: Workbench) -> Iterator[tuple[Workbench, Link]]:
    """Yield a workbench whose store lies behind a link."""
    with Seaweed(b.folder / "seaweed") as server, Link(server.port) as link:
        threading.Thread(target=link.serve_forever, daemon=True).start()
        properties = server.properties | {"s3.endpoint": f"http://127.0.0.1:{link.server_address[1]}"}
        try:
            yield Workbench(b.folder, b.runs, properties, server.bucket), link
        finally:
            link.shutdown()


def count_requests(b: Workbench) -> None:
    """Print the requests of a compaction of 64 files, and of an upsert before and after it."""

    def count(work: str, most: int, *args: object) -> None:
        traffic = b.geoberg(*args)["traffic"]
        megabytes = f"{traffic['bytes_received'] / 1e6:.0f} MB read, {traffic['bytes_sent'] / 1e6:.0f} MB written"
        show(work, f"{traffic['requests']} requests, {megabytes}", f"at most {most}", traffic["requests"] <= most)

    print("\n| Work on S3 | Measured | Target |\n|---|---|---|")
    upsert = ("ingest", "gis.assets", b.source(Workload(1000)), "--mode", "upsert")
    b.clear()
    b.load(Workload(), *REFERENCE, drops=4)
    assert len(b.files()) == 64
    reset = b.keep()
    count("Upsert 1,000 rows into 64 files of 1M rows", 150, *upsert)
    reset()
    count("Compact those files", 300, "compact", "gis.assets")
    count("Upsert 1,000 rows after that", 150, *upsert)
