"""Each store as the suite sees it: how geoberg and PyArrow reach it, and how its service words its failures."""

import base64
import hmac
import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, ClassVar
from urllib.parse import urlencode

from emulators import Azurite, FakeGcs, Moto
from proxies import Forward, Reply, Request, json_reply
from pyarrow.fs import AzureFileSystem, FileSelector, FileSystem, GcsFileSystem, LocalFileSystem, S3FileSystem
from pyiceberg.io.pyarrow import PyArrowFileIO
from servers import Seaweed, Server


def split(location: str) -> tuple[str, str]:
    """Return a location's bucket, which is empty on a disk, and its path for PyArrow."""
    if match := re.fullmatch(r"(?!file)\w+://([^/@]+)[^/]*(.*)", location):
        return match[1], match[1] + match[2]
    return "", re.sub("^file:(//)?", "", location)


class LiteralIO(PyArrowFileIO):
    """Lets PyIceberg reach the stores past their taps. Its own way cuts a path at # and ?."""

    by_bucket: ClassVar[dict[str, FileSystem]] = {}

    @staticmethod
    def parse_location(location: str, properties: Any = None) -> tuple[str, str, str]:
        return "", *split(location)

    def _initialize_fs(self, scheme: str, netloc: str | None = None) -> FileSystem:
        return self.by_bucket[netloc or ""]


def xml_error(status: int, code: str) -> Reply:
    body = f'<?xml version="1.0" encoding="UTF-8"?><Error><Code>{code}</Code><Message>No.</Message></Error>'
    return Reply(status, body.encode(), {"content-type": "application/xml", "x-ms-error-code": code})


class Store:
    """The local disk, unless a subclass says otherwise."""

    server: Server | None = None
    busy: Reply
    expired: Reply
    denied: Reply
    # Markers of the requests that write a file, list a folder and delete.
    write, listing, delete = "PUT ", "list-type=2", "DELETE "
    # That many files fill more than one page of a listing, after `shorten_pages`.
    pageful = 30

    def __init__(self, root: str, files: FileSystem) -> None:
        self.root, self.files = root, files
        LiteralIO.by_bucket[split(root)[0]] = files

    def properties(self, port: int) -> dict[str, str]:
        return {}

    def shorten_pages(self, request: Request, forward: Forward) -> Reply:
        return forward(request)

    def put(self, location: str, data: bytes = b"") -> None:
        path = split(location)[1]
        if self.server is None:
            Path(path).parent.mkdir(parents=True, exist_ok=True)
        with self.files.open_output_stream(path, compression=None) as file:
            file.write(data)

    def get(self, location: str) -> bytes:
        with self.files.open_input_stream(split(location)[1], compression=None) as file:
            return bytes(file.read())

    def names(self, folder: str) -> list[str]:
        """Return the paths of all files in a folder, relative to it."""
        path = split(folder)[1]
        listed = self.files.get_file_info(FileSelector(path, recursive=True, allow_not_found=True))
        return sorted(file.path.removeprefix(path + "/") for file in listed if file.is_file)


def disk(folder: Path) -> Store:
    return Store(f"file://{folder}", LocalFileSystem())


class S3(Store):
    busy, expired = xml_error(503, "SlowDown"), xml_error(400, "ExpiredToken")
    denied = xml_error(403, "AccessDenied")
    # SeaweedFS checks the signature, which covers the size of a page.
    pageful = 1200

    def __init__(self, server: Seaweed, bucket: str) -> None:
        super().__init__(f"s3://{bucket}", server.filesystem())
        self.server, self.keys = server, server.properties

    def properties(self, port: int) -> dict[str, str]:
        return self.keys | {"s3.endpoint": f"http://127.0.0.1:{port}"}


class MotoS3(S3):
    pageful = 30

    def __init__(self, server: Moto) -> None:
        self.server = server
        # No s3.region: the catalog's has to serve.
        self.keys = {"s3.access-key-id": "geoberg", "s3.secret-access-key": "test-secret-key"}
        address = f"http://127.0.0.1:{server.port}"
        files = S3FileSystem(
            endpoint_override=address, region="us-east-1", access_key="a", secret_key="b", allow_bucket_creation=True
        )
        files.create_dir("moto")
        Store.__init__(self, "s3://moto", files)

    def shorten_pages(self, request: Request, forward: Forward) -> Reply:
        return forward(replace(request, path=re.sub(r"max-keys=\d+&?", "", request.path) + "&max-keys=7"))


class Gcs(Store):
    busy = json_reply(429, {"error": {"code": 429, "errors": [{"reason": "rateLimitExceeded"}]}})
    expired = json_reply(401, {"error": {"code": 401, "message": "Invalid Credentials"}})
    denied = json_reply(403, {"error": {"code": 403, "errors": [{"reason": "forbidden"}]}})
    write, listing = "/upload/", "prefix="

    def __init__(self, server: FakeGcs) -> None:
        files = GcsFileSystem(anonymous=True, scheme="http", endpoint_override=f"127.0.0.1:{server.port}")
        super().__init__("gs://objects", files)
        self.server = server

    def properties(self, port: int) -> dict[str, str]:
        return {"gcs.service.host": f"http://127.0.0.1:{port}", "gcs.oauth2.token": "test-secret-token"}

    def shorten_pages(self, request: Request, forward: Forward) -> Reply:
        return forward(replace(request, path=re.sub(r"maxResults=\d+&?", "", request.path) + "&maxResults=7"))


class Azure(Store):
    busy, expired = xml_error(503, "ServerBusy"), xml_error(403, "AuthenticationFailed")
    denied = xml_error(403, "AuthorizationPermissionMismatch")
    listing = "comp=list"

    def __init__(self, server: Azurite) -> None:
        address = f"127.0.0.1:{server.port}"
        services = {f"{name}_storage_authority": address for name in ("blob", "dfs")}
        schemes = {f"{name}_storage_scheme": "http" for name in ("blob", "dfs")}
        files = AzureFileSystem(server.account, account_key=server.key, **services, **schemes)
        files.create_dir("blobs")
        super().__init__(f"abfss://blobs@{server.account}.dfs.core.windows.net", files)
        self.server = server

    def properties(self, port: int) -> dict[str, str]:
        account = Azurite.account
        endpoint = f"DefaultEndpointsProtocol=http;BlobEndpoint=http://127.0.0.1:{port}/{account}"
        return {f"adls.connection-string.{account}": f"{endpoint};AccountName={account};AccountKey={Azurite.key}"}

    def shorten_pages(self, request: Request, forward: Forward) -> Reply:
        """Ask with a shared access signature, since that of a key covers the size of a page."""
        expiry = (datetime.now(UTC) + timedelta(hours=1)).strftime("%Y-%m-%dT%H:%M:%SZ")
        text = f"{Azurite.account}\nl\nb\nc\n\n{expiry}\n\n\n2021-08-06\n\n"
        signature = base64.b64encode(hmac.digest(base64.b64decode(Azurite.key), text.encode(), "sha256"))
        query = {"sp": "l", "ss": "b", "srt": "c", "se": expiry, "sv": "2021-08-06", "sig": signature, "maxresults": 7}
        del request.headers["authorization"]
        return forward(replace(request, path=re.sub(r"maxresults=\d+&?", "", request.path) + "&" + urlencode(query)))
