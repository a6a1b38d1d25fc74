"""A standalone Spark cluster on loopback: a master and two workers of one core each."""

import json
import os
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import pyspark
from engines import LOOPBACK
from servers import Server, free_ports

SPARK_HOME = Path(pyspark.__file__).parent


class Daemon(Server):
    """A master or a worker."""

    def __init__(self, folder: Path, role: str, host: str, *args: object) -> None:
        self.port, web_port = free_ports(2)
        self.url, self.web = f"spark://{host}:{self.port}", f"http://{host}:{web_port}/json/"
        command = [SPARK_HOME / "bin" / "spark-class", f"org.apache.spark.deploy.{role.lower()}.{role}"]
        env = os.environ | LOOPBACK
        env |= {
            "SPARK_HOME": str(SPARK_HOME),
            "SPARK_LOCAL_IP": host,
            "SPARK_LOCAL_DIRS": str(folder),
            "SPARK_DAEMON_JAVA_OPTS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Dspark.master.rest.enabled=false",
        }
        super().__init__(folder, [*command, "-h", host, "-p", self.port, "--webui-port", web_port, *args], env=env)

    def state(self) -> Any:
        """Return what the web UI shows."""
        with urllib.request.urlopen(self.web) as page:
            return json.load(page)

    def probe(self) -> None:
        self.state()


@contextmanager
def standalone(folder: Path) -> Iterator[Daemon]:
    """Yield the master of a running cluster."""
    folder.mkdir()
    with ExitStack() as running:
        master = running.enter_context(Daemon(folder / "master", "Master", "127.0.0.1"))
        # Spark speculates only on another host.
        for host in ("127.0.0.1", "127.0.0.2"):
            options = ("--cores", 1, "--memory", "4g", "--work-dir", folder / host / "work", master.url)
            running.enter_context(Daemon(folder / host, "Worker", host, *options))
        wait_for(lambda: master.state()["aliveworkers"] == 2)
        yield master


def wait_for(condition: Callable[[], object], seconds: float = 120) -> None:
    """Wait until a condition holds."""
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
