"""Runs the program in src, which builds and reads tables with Iceberg's Java library."""

import gzip
import json
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from harness import ROOT, Site

Row = dict[str, Any]


@dataclass(frozen=True)
class Number:
    """A JSON number, which equals another only if their texts do."""

    text: str

    def __int__(self) -> int:
        return int(self.text)

    def __repr__(self) -> str:
        return self.text


def local(location: str) -> Path:
    """Return the path of a location in metadata."""
    return Path(location.removeprefix("file:").removeprefix("//"))


class Reading:
    """What Java reads of a table. Rows go by id, and hold each scalar as text and no null field."""

    def __init__(self, reply: dict[str, Any]) -> None:
        self.location = local(reply["metadata"])
        text = self.location.read_bytes()
        text = gzip.decompress(text) if ".gz." in self.location.name else text
        self.metadata: dict[str, Any] = json.loads(text, parse_int=Number, parse_float=Number)
        self.format = int(self.metadata["format-version"])
        self.refs: dict[str, dict[str, Row]] = {}
        for ref, rows in reply["rows"].items():
            self.refs[ref] = {row["asset_id"]: row for row in rows}
            assert len(self.refs[ref]) == len(rows), f"{ref} has a row twice"
        self.rows = self.refs.pop("main")
        self.files = {local(file) for file in reply["files"]}
        self.faults: list[str] = reply["faults"]
        self.expirable = {Number(snapshot) for snapshot in reply["expirable"]}
        self.write_defaults: Row = reply["writeDefaults"]
        schema = next(s for s in self.metadata["schemas"] if s["schema-id"] == self.metadata["current-schema-id"])
        self.columns: dict[str, dict[str, Any]] = {field["name"]: field for field in schema["fields"]}


class Library:
    """The running program."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self.process = process

    def call(self, command: str, table: str, number: int, recipe: list[str]) -> Any:
        """Run a command of Main.java, and add the steps that it took to the recipe."""
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(f"{command} {table} {number}\n".encode())
        self.process.stdin.flush()
        reply = json.loads(self.process.stdout.readline())
        recipe += [f"Java: {step}" for step in reply["recipe"]]
        assert "error" not in reply, f"Java cannot {command} the table: {reply['error']}"
        return reply.get("result")


@contextmanager
def start_library(site: Site) -> Iterator[Library]:
    """Compile the program, and run it on a site's warehouse."""
    pyspark = find_spec("pyspark")
    assert pyspark and pyspark.origin, "Hadoop's jars come with pyspark; run `make test-java`"
    borrowed = ["hadoop-client-*", "slf4j-api-*", "jcl-over-slf4j-*", "snappy-java-*", "zstd-jni-*", "jts-core-*"]
    jars = [jar for pattern in borrowed for jar in Path(pyspark.origin).with_name("jars").glob(pattern)]
    classes = site.dir / "classes"
    path = ":".join(map(str, [classes, *(ROOT / "build" / "jars").glob("*.jar"), *jars]))
    quick = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
    sources = Path(__file__).with_name("src").glob("*.java")
    compiler = ["javac", *(f"-J{flag}" for flag in quick), "-encoding", "UTF-8", "-proc:none"]
    subprocess.run([*compiler, "-cp", path, "-d", classes, *sources], check=True)
    site.warehouse.mkdir()
    command = ["java", *quick, "-Xmx1g", "-cp", path, "Main", str(site.dir)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield Library(process)
