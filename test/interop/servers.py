"""Real servers for tests, on loopback. Each is a context manager that keeps its data in a given folder."""

import json
import os
import pwd
import signal
import socket
import subprocess
import time
import urllib.request
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

from harness import ROOT
from pyarrow.fs import S3FileSystem

# PyArrow's AWS client would otherwise ask the instance metadata service for a region.
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"


def free_ports(count: int) -> list[int]:
    """Return ports that nothing listens on."""
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


class Server:
    """A process that can be stopped and started again on the same port and data."""

    port: int
    stop_signal = signal.SIGTERM

    def __init__(self, folder: Path, command: list[object], **options: Any) -> None:
        self.folder = folder
        self.command = [str(word) for word in command]
        self.options = options
        folder.mkdir(exist_ok=True)

    def probe(self) -> None:
        """Raise OSError or CalledProcessError unless the server is ready for work."""
        raise NotImplementedError

    def start(self) -> None:
        """Start the server and wait until it is ready."""
        log = self.folder / "log"
        with log.open("ab") as output:
            self.process = subprocess.Popen(self.command, cwd=self.folder, stdout=output, stderr=output, **self.options)
        deadline = time.monotonic() + 300
        while True:
            try:
                return self.probe()
            except (OSError, subprocess.CalledProcessError) as error:
                if self.process.poll() is not None or time.monotonic() > deadline:
                    self.stop()
                    raise RuntimeError(f"{self.command[0]} did not start:\n{log.read_text()[-3000:]}") from error
                time.sleep(0.2)

    def stop(self) -> None:
        """End the server, without waiting for its clients."""
        self.process.send_signal(self.stop_signal)
        self.process.wait()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


class Seaweed(Server):
    """An S3 server with one bucket. `make build/seaweedfs` installs it, or $SEAWEEDFS names its program."""

    bucket = "lake"
    stop_signal = signal.SIGKILL

    def __init__(self, folder: Path) -> None:
        services = [f"{name}.port{kind}" for name in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
        *self.ports, self.catalog_port = free_ports(len(services) + 1)
        self.port = self.ports[0]
        self.endpoint = f"http://127.0.0.1:{self.port}"
        self.properties = {
            "s3.endpoint": self.endpoint,
            "s3.region": "us-east-1",
            "s3.access-key-id": "geoberg",
            "s3.secret-access-key": "test-secret-key",
        }
        self.program = os.environ.get("SEAWEEDFS", ROOT / "build" / "seaweedfs" / "bin" / "weed")
        flags = [
            *(f"-{service}={port}" for service, port in zip(services, self.ports, strict=True)),
            *("-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.peers=none"),
            *("-s3", "-s3.config=s3.json", f"-s3.port.iceberg={self.catalog_port}"),
            *("-volume.max=200", "-master.volumeSizeLimitMB=1024"),
        ]
        super().__init__(folder, [self.program, "server", f"-dir={folder}", *flags])
        keys = {"accessKey": self.properties["s3.access-key-id"], "secretKey": self.properties["s3.secret-access-key"]}
        # A test's catalog hands out the others.
        credentials = [keys, *(keys | {"accessKey": f"vended-{number}"} for number in (1, 2))]
        identity = {"name": "test", "credentials": credentials, "actions": ["Admin", "Read", "Write", "List"]}
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))

    def filesystem(self) -> S3FileSystem:
        """Return a client, whose paths are BUCKET/KEY."""
        return S3FileSystem(
            endpoint_override=self.endpoint,
            region=self.properties["s3.region"],
            access_key=self.properties["s3.access-key-id"],
            secret_key=self.properties["s3.secret-access-key"],
            allow_bucket_creation=True,
        )

    def create_table_bucket(self, name: str) -> None:
        """Make a bucket that takes only Iceberg's own files. Its REST catalog is at catalog_port."""
        master = f"-master=127.0.0.1:{self.ports[2]}.{self.ports[3]}"
        command = f"s3tables.bucket -create -name {name} -account 000000000000\n"
        subprocess.run(
            [self.program, "shell", master], input=command, text=True, cwd=self.folder, check=True, timeout=60
        )

    def probe(self) -> None:
        socket.create_connection(("127.0.0.1", self.port)).close()
        files = self.filesystem()
        files.create_dir(self.bucket)
        with files.open_output_stream(f"{self.bucket}/ready") as file:
            file.write(b"ready")

    def stop(self) -> None:
        super().stop()
        # SeaweedFS always puts these in /tmp.
        for port in self.ports:
            for leftover in Path("/tmp").glob(f"seaweedfs-*-{port}.sock"):
                leftover.unlink()


class Postgres(Server):
    """A PostgreSQL server from Debian's package. Others must be able to enter the folder's parents."""

    stop_signal = signal.SIGQUIT
    password = "test-database-password"

    def __init__(self, folder: Path) -> None:
        self.programs = max(Path("/usr/lib/postgresql").glob("*/bin/initdb")).parent
        (self.port,) = free_ports(1)
        # PostgreSQL refuses to run as root.
        user = pwd.getpwnam("nobody").pw_uid if os.geteuid() == 0 else None
        command = [self.programs / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", self.port, "-k", ""]
        super().__init__(folder, command, user=user)
        (folder / "password").write_text(self.password)
        if user is not None:
            os.chown(folder, user, -1)
        initdb = [f"{self.programs}/initdb", "data", "-U", "geoberg", "-A", "scram-sha-256", "--pwfile=password", "-N"]
        subprocess.run(initdb, cwd=folder, user=user, check=True, capture_output=True)

    def probe(self) -> None:
        subprocess.run([self.programs / "pg_isready", "-q", "-h", "127.0.0.1", "-p", str(self.port)], check=True)


class RestCatalog(Server):
    """Iceberg's Java REST catalog, with its tables in S3. `make build/rest-catalog` fetches its libraries."""

    def __init__(self, folder: Path, s3: Seaweed) -> None:
        (self.port,) = free_ports(1)
        settings = s3.properties | {
            "uri": f"jdbc:sqlite:{folder}/catalog.db",
            "warehouse": f"s3://{s3.bucket}/rest",
            "io-impl": "org.apache.iceberg.aws.s3.S3FileIO",
            "client.region": s3.properties["s3.region"],
            "s3.path-style-access": "true",
            "jdbc.schema-version": "V1",
            "clients": "1",
        }
        source = ROOT / "test" / "backends" / "RestCatalog.java"
        libraries = ROOT / "build" / "rest-catalog" / "*"
        super().__init__(folder, ["java", "-XX:TieredStopAtLevel=1", "-cp", libraries, source, self.port])
        (folder / "catalog.properties").write_text("".join(f"{key}={value}\n" for key, value in settings.items()))

    def probe(self) -> None:
        urllib.request.urlopen(f"http://127.0.0.1:{self.port}/v1/config").close()
