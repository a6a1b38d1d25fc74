"""The Spark application of one geoberg job.

geoberg sends batches of tasks over a Unix socket, one JSON object a line. Each task runs as `geoberg worker` on
an executor, and its reply goes back at once. The application ends when the socket closes.
"""

from __future__ import annotations

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from queue import SimpleQueue
from typing import Any, Callable, NoReturn

from pyspark import AccumulatorParam, SparkConf, SparkContext, SparkFiles, TaskContext

RETRY = "geoberg task failed: "


def run_worker(binary: str, request: str) -> dict[str, Any]:
    """Run one task on this executor. An exception makes Spark try it again."""
    context = TaskContext.get()
    assert context is not None
    spill = os.environ.get("SPARK_LOCAL_DIRS", tempfile.gettempdir()).split(",")[0]
    try:
        worker = subprocess.Popen(
            [SparkFiles.get(binary), "worker", "--spill-dir", spill],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "GOMAXPROCS": str(context.cpus())},
        )
    except OSError as error:
        raise RuntimeError(f"{RETRY}cannot run geoberg there: {error}; set spark.worker to a build for it") from None
    with worker:
        assert worker.stdin is not None and worker.stdout is not None
        # The worker ends when its input closes, so it cannot outlive this process.
        worker.stdin.write(request.encode())
        worker.stdin.flush()
        output = worker.stdout.read()
        if worker.wait() != 0:
            raise RuntimeError(f"{RETRY}the worker ended with status {worker.returncode}; see the executor's stderr")
    reply: dict[str, Any] = json.loads(output)
    if reply.get("retry"):
        raise RuntimeError(RETRY + reply["error"])
    return reply


class Relay(AccumulatorParam):  # type: ignore[type-arg]
    """Passes replies on as tasks finish: Spark merges one attempt's accumulator for each task, without delay."""

    def __init__(self, send: Callable[[Any], None] | None = None) -> None:
        self.send = send

    def __reduce__(self) -> tuple[Any, ...]:
        return Relay, ()

    def zero(self, value: list[Any]) -> list[Any]:
        return []

    def addInPlace(self, value1: list[Any], value2: list[Any]) -> list[Any]:
        if self.send is None:
            return value1 + value2
        for message in value2:
            self.send(message)
        return value1


def cause_of(error: Exception) -> str:
    """Return the one line of a Python or Java error that says what went wrong."""
    found = re.search(f"RuntimeError: {RETRY}(.*)", str(error)) or re.search(r"^: (.*)", str(error), re.MULTILINE)
    return found.group(1) if found else repr(error)


class Driver:
    """Serves one connection to geoberg."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.connect(str(folder / "socket"))
        self.sending = threading.Lock()
        self.received: SimpleQueue[Any] = SimpleQueue()
        self.spark: SparkContext | None = None

    def send(self, message: Any) -> None:
        with self.sending:
            self.socket.sendall(json.dumps(message).encode() + b"\n")

    def receive(self) -> None:
        try:
            for line in self.socket.makefile("rb"):
                self.received.put(json.loads(line))
        finally:
            self.stop()

    def serve(self) -> NoReturn:
        threading.Thread(target=self.receive, daemon=True).start()
        settings = self.received.get()
        try:
            conf = SparkConf().setAppName(settings["name"]).setAll(list((settings["conf"] or {}).items()))
            self.spark = SparkContext(conf=conf)
            self.spark.addFile(settings["binary"])
        except Exception as error:
            self.send({"error": cause_of(error)})
            self.stop()
        self.send({"application": self.spark.applicationId})
        binary = Path(settings["binary"]).name
        replies = self.spark.accumulator([], Relay(self.send))
        while True:
            threading.Thread(target=self.run, args=(self.received.get(), binary, replies), daemon=True).start()

    def run(self, batch: dict[str, Any], binary: str, replies: Any) -> None:
        assert self.spark is not None
        number, header = batch["batch"], batch["header"]

        def run_task(task: tuple[int, str]) -> None:
            replies.add([{"batch": number, "task": task[0], "reply": run_worker(binary, f"{header}\n{task[1]}\n")}])

        try:
            self.spark.setJobDescription(batch["name"])
            self.spark.parallelize(list(enumerate(batch["inputs"])), len(batch["inputs"])).foreach(run_task)
            self.send({"batch": number})
        except Exception as error:
            self.send({"batch": number, "error": cause_of(error)})

    def stop(self) -> NoReturn:
        try:
            if self.spark is not None:
                # geoberg removes unwanted files next, so no task may still be writing them.
                self.spark.cancelAllJobs()
                tracker, deadline = self.spark._jsc.sc().statusTracker(), time.monotonic() + 10
                while any(e.numRunningTasks() for e in tracker.getExecutorInfos()) and time.monotonic() < deadline:
                    time.sleep(0.1)
                self.spark.stop()
        finally:
            shutil.rmtree(self.folder, ignore_errors=True)
            os._exit(0)


if __name__ == "__main__":
    Driver(Path(sys.argv[0]).parent).serve()
