"""The servers that only this suite starts, all on loopback. `make test-backends` installs them."""

import base64
import os
import signal
import socket
import sys
from pathlib import Path

from harness import ROOT
from servers import Postgres, Server, free_ports

BUILD = ROOT / "build"


class Listening(Server):
    """A server that is ready once it takes connections."""

    def probe(self) -> None:
        socket.create_connection(("127.0.0.1", self.port)).close()


class Moto(Listening):
    """Glue and S3. It keeps nothing on disk, and checks no signature."""

    def __init__(self, folder: Path) -> None:
        (self.port,) = free_ports(1)
        super().__init__(folder, [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", self.port])


class Azurite(Listening):
    """Azure's blob service, with one account."""

    account, key = "geoberg", base64.b64encode(b"test-account-key").decode()

    def __init__(self, folder: Path) -> None:
        (self.port,) = free_ports(1)
        program = BUILD / "azurite" / "node_modules" / ".bin" / "azurite-blob"
        flags = ["--location", folder, "--silent", "--disableTelemetry", "--skipApiVersionCheck"]
        env = os.environ | {"AZURITE_ACCOUNTS": f"{self.account}:{self.key}"}
        super().__init__(folder, [program, "--blobHost", "127.0.0.1", "--blobPort", self.port, *flags], env=env)


class FakeGcs(Listening):
    """Google Cloud Storage, with the bucket `objects`. It checks no token."""

    def __init__(self, folder: Path) -> None:
        (self.port,) = free_ports(1)
        address = f"127.0.0.1:{self.port}"
        listen = ["-scheme", "http", "-host", "127.0.0.1", "-port", self.port]
        known_as = ["-public-host", address, "-external-url", f"http://{address}"]
        files = ["-backend", "filesystem", "-filesystem-root", folder / "root", "-log-level", "error"]
        super().__init__(folder, [BUILD / "fake-gcs-server", *listen, *known_as, *files])
        (folder / "root" / "objects").mkdir(parents=True)


class HiveMetastore(Listening):
    """Hive 4's metastore, with its tables on the local disk."""

    def __init__(self, folder: Path) -> None:
        (self.port,) = free_ports(1)
        source = Path(__file__).parent / "hive" / "HiveMetastore.java"
        java = ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Dderby.system.durability=test"]
        super().__init__(folder, [*java, "-cp", BUILD / "hive-metastore" / "*", source, self.port])


class PgBouncer(Listening):
    """A pooler in transaction mode, whose clients all take turns on two connections."""

    stop_signal = signal.SIGKILL

    def __init__(self, folder: Path, postgres: Postgres) -> None:
        (self.port,) = free_ports(1)
        super().__init__(folder, ["/usr/sbin/pgbouncer", "pgbouncer.ini"], user=postgres.options["user"])
        (folder / "users").write_text(f'"geoberg" "{postgres.password}"\n')
        (folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={postgres.port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            "auth_type = scram-sha-256\nauth_file = users\n"
            "pool_mode = transaction\ndefault_pool_size = 2\nserver_login_retry = 1\n"
        )
