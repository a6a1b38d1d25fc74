"""An S3 server that seems far away: the requests that jobs take there, and their time against DuckDB's."""

import os
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer

from harness import REFERENCE
from layout import show
from pyarrow.fs import FileSelector
from servers import Seaweed
from workbench import Workbench, Workload

DELAY = 0.03
METHODS = (b"GET /", b"HEAD /", b"PUT /", b"POST /", b"DELETE /")


class Link(ThreadingTCPServer):
    """Holds each request to a loopback port back for DELAY seconds. It leaves the bandwidth alone."""

    daemon_threads, request_queue_size = True, 256

    def __init__(self, target: int) -> None:
        def carry(source: socket.socket, sink: socket.socket, delayed: bool) -> None:
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            buffer = bytearray(1 << 20)
            with suppress(OSError):
                while size := source.recv_into(buffer):
                    if delayed and buffer.startswith(METHODS):
                        time.sleep(DELAY)
                    sink.sendall(memoryview(buffer)[:size])
            with suppress(OSError):
                sink.shutdown(socket.SHUT_RDWR)

        class Handler(BaseRequestHandler):
            def handle(self) -> None:
                with socket.create_connection(("127.0.0.1", target)) as upstream:
                    threading.Thread(target=carry, args=(upstream, self.request, False), daemon=True).start()
                    carry(self.request, upstream, True)

        super().__init__(("127.0.0.1", 0), Handler)


class DistantBench(Workbench):
    """A workbench whose store lies behind a link. It puts the store back along with the catalog."""

    def __init__(self, b: Workbench, server: Seaweed, link: Link) -> None:
        properties = server.properties | {"s3.endpoint": f"http://127.0.0.1:{link.server_address[1]}"}
        super().__init__(b.folder, b.runs, properties, server.bucket)
        self.store, self.bucket = server.filesystem(), server.bucket
        # SeaweedFS can take many seconds over its first large object.
        with self.store.open_output_stream(f"{self.bucket}/warm") as file:
            file.write(os.urandom(16 << 20))

    def objects(self) -> set[str]:
        return {
            info.path for info in self.store.get_file_info(FileSelector(self.bucket, recursive=True)) if info.is_file
        }

    def keep(self) -> Callable[[], None]:
        restore_catalog, kept = super().keep(), self.objects()

        def restore() -> None:
            # Later versions would look like another catalog's commits.
            for path in self.objects() - kept:
                self.store.delete_file(path)
            restore_catalog()

        return restore


@contextmanager
def distant(b: Workbench) -> Iterator[DistantBench]:
    """Run the store and its link."""
    with Seaweed(b.folder / "seaweed") as server, Link(server.port) as link:
        threading.Thread(target=link.serve_forever, daemon=True).start()
        try:
            yield DistantBench(b, server, link)
        finally:
            link.shutdown()


def count_requests(b: Workbench) -> None:
    """Print the requests of a compaction of 64 files, and of an upsert before and after it."""

    def count(work: str, most: int, *args: object) -> None:
        result = b.geoberg(*args)
        assert result.get("replaced", 1000) == 1000, result
        traffic = result["traffic"]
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
