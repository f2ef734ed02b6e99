"""Runs the tasks of a Howdah command on Apache Spark.

Usage: spark-submit [SPARK'S OPTIONS] THIS_FILE PROGRAM [ARGUMENT...]

PROGRAM, such as seqstats, plans and merges beside this driver. The driver ships it to the
executors and runs it there once for each task. It knows nothing of the work: a task is a ticket
that goes in and a receipt that comes out, and the data stays in the program's work directory.

A command with --spark MASTER submits this same file, with --connect SOCKET as its arguments.
"""

from __future__ import annotations

import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from functools import partial
from pathlib import Path
from queue import Queue
from typing import TypedDict

from pyspark import SparkContext, SparkFiles

VERSION = 1
SHIPPED_NAME = "howdah-task"
TASK_FAILED = "the task says: "


class Job(TypedDict):
    """The program's first line. Paths and arguments are lists of bytes."""

    version: int
    program: list[int]
    arguments: list[list[int]]
    directory: list[int]
    environment: dict[str, str]
    # For each variable, the files of the directory that it is to name.
    configuration: dict[str, dict[str, str]]


class Stage(TypedDict):
    """Each further line. A stage without tickets only asks how many slots there are."""

    name: str
    tickets: list[str]


def run_task(job: Job, threads: str, ticket: str) -> str:
    """Runs on an executor, and gives the receipt."""
    local_dir = os.environ.get("SPARK_LOCAL_DIRS", "").split(",")[0] or None
    with tempfile.TemporaryDirectory(dir=local_dir) as name, tempfile.TemporaryFile() as errors:
        scratch = Path(name).resolve()
        environment = {**os.environ, **job["environment"], "TMPDIR": str(scratch)}
        environment.update(HOWDAH_TASK=ticket, HOWDAH_TASK_THREADS=threads)
        for variable, files in job["configuration"].items():
            environment[variable] = str(scratch / variable)
            (scratch / variable).mkdir()
            for file, text in files.items():
                (scratch / variable / file).write_text(text, encoding="utf-8")
        directory = bytes(job["directory"])
        # The task stops when its standard input closes, so it never outlives this process.
        with subprocess.Popen(
            [os.path.abspath(SparkFiles.get(SHIPPED_NAME)), *map(bytes, job["arguments"])],
            cwd=directory if os.access(directory, os.X_OK) else scratch,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
        ) as task:
            assert task.stdout is not None
            receipt = task.stdout.read().decode(errors="replace").strip()
            status = task.wait()
        if status == 0:
            return receipt
        errors.seek(0)
        reason = errors.read().decode(errors="replace").strip()[-4000:]
        ending = f"signal {-status}" if status < 0 else f"exit code {status}"
        raise RuntimeError(TASK_FAILED + json.dumps(reason or f"a task ended with {ending}"))


def explain(error: Exception) -> str:
    """A task's own words if Spark's error holds them, else that error without its stack traces."""
    said = re.search(re.escape(TASK_FAILED) + '(".*")', str(error))
    if said:
        return str(json.loads(said[1]))
    lines = [line for line in str(error).splitlines() if line and not line[0].isspace()]
    causes = [line for line in lines if not line.startswith("An error occurred while calling")]
    return " ".join(causes[:3]).lstrip(": ") or repr(error)


class Driver:
    """Answers one program, in lines of JSON."""

    def __init__(self, connection: socket.socket) -> None:
        self.connection = connection
        self.spark: SparkContext | None = None

    def serve(self) -> None:
        """Returns when the program hangs up, which also stops any stage that is running."""
        lines: Queue[bytes] = Queue()
        with self.connection, tempfile.TemporaryDirectory() as scratch:
            threading.Thread(target=self.answer, args=(lines, Path(scratch)), daemon=True).start()
            try:
                with self.connection.makefile("rb") as incoming, suppress(ConnectionError):
                    for line in incoming:
                        lines.put(line)
            finally:
                if self.spark is not None:
                    self.spark.stop()

    def answer(self, lines: Queue[bytes], scratch: Path) -> None:
        try:
            job: Job = json.loads(lines.get())
            if job["version"] != VERSION:
                raise ValueError("the driver is of another release; print it again")
            self.spark = spark = SparkContext.getOrCreate()
            # Spark reads a path as a URI, and keeps its name.
            (scratch / SHIPPED_NAME).symlink_to(os.fsdecode(bytes(job["program"])))
            spark.addFile((scratch / SHIPPED_NAME).as_uri())
            while True:
                receipts = self.run_stage(spark, job, json.loads(lines.get()))
                self.send({"finished": {"receipts": receipts, "slots": spark.defaultParallelism}})
        except Exception as error:  # noqa: BLE001 - the program reports it
            self.send({"failed": explain(error)})

    def run_stage(self, spark: SparkContext, job: Job, stage: Stage) -> list[str]:
        if not stage["tickets"]:
            return []
        ended = threading.Event()
        reporter = threading.Thread(target=self.report, args=(spark, ended), daemon=True)
        reporter.start()
        try:
            spark.setJobDescription(stage["name"])
            task = partial(run_task, job, str(spark.getConf().get("spark.task.cpus", "1")))
            # However often Spark runs a task, it gives the result of one attempt.
            return list(
                spark.parallelize(stage["tickets"], len(stage["tickets"])).map(task).collect()
            )
        finally:
            ended.set()
            reporter.join()

    def report(self, spark: SparkContext, ended: threading.Event) -> None:
        tracker = spark.statusTracker()
        while not ended.wait(1):
            for stage in filter(None, map(tracker.getStageInfo, tracker.getActiveStageIds())):
                self.send({"progress": stage.numCompletedTasks})

    def send(self, message: object) -> None:
        # If the program has hung up, serve() sees that too.
        with suppress(OSError):
            self.connection.sendall(json.dumps(message).encode() + b"\n")


def main(arguments: list[str]) -> int:
    if not arguments:
        print(__doc__, file=sys.stderr)
        return 2
    if arguments[0] == "--connect":
        connection = socket.socket(socket.AF_UNIX)
        connection.connect(arguments[1])
        Driver(connection).serve()
        return 0
    ours, theirs = socket.socketpair()
    flags_end = arguments.index("--") if "--" in arguments else len(arguments)
    arguments.insert(flags_end, "--spark=-")
    try:
        with theirs:
            program = subprocess.Popen(arguments, stdin=theirs.fileno())
        Driver(ours).serve()
    except OSError as error:
        print(f"cannot run {arguments[0]}: {error}", file=sys.stderr)
        return 2
    status = program.wait()
    return status if status >= 0 else 2


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
