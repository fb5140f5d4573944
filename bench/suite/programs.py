"""Runs the programs and scripts that cells time."""

import importlib.util
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from .figures import DIGEST_QUERIES, Figure, figures_of
from .inputs import Collection

BENCH = Path(__file__).parent.parent
SCRIPTS = BENCH / "scripts"


class Unavailable(Exception):
    """A cell cannot run here, or does not apply."""


def timed(*command: object) -> tuple[float, int, str]:
    """A whole process's seconds, peak bytes and messages."""
    with tempfile.TemporaryFile("w+") as messages:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=messages)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        messages.seek(0)
        if process.returncode != 0:
            raise SystemExit(messages.read())
        return seconds, usage.ru_maxrss * 1024, messages.read()


def size_of(collection: Collection) -> int:
    if not collection.size:
        raise Unavailable("it is only for the stand-in")
    return collection.size


def script(name: str, modules: str) -> list[object]:
    for module in modules.split():
        if not importlib.util.find_spec(module):
            raise Unavailable(f"Python has no {module}")
    return [sys.executable, SCRIPTS / name]


def search(collection: Collection, index: Path, queries: Path, device: str, *runs: str) -> Iterator[Figure]:
    program = collection.build / "bench/search"
    return figures_of(f"warpdex c++ {device.split(':')[0]}", program, index, queries, device, *runs)


def search_from_python(index: Path, queries: Path, device: str, *depths: str) -> Iterator[Figure]:
    command = [*script("python_search.py", "warpdex"), index, queries, device, *depths]
    return figures_of(f"warpdex python {device}", *command)


def run_file(collection: Collection, index: Path, queries: Path, device: str, k: int) -> Iterator[Figure]:
    """The rate is the program's own, which leaves out its start but not reading, warming up or writing."""
    with tempfile.TemporaryDirectory(dir=collection.folder) as folder:
        run = Path(folder, "run")
        options = ["--queries", queries, "-k", k, "--run", run, "--device", device]
        said = timed(collection.build / "warpdex", "search", index, *options)[2]
        count, hits, rate = map(int, re.findall(r"(\d+) queries and (\d+) hits .* (\d+) queries/s", said)[0])
        digest = 0.0
        with run.open() as file:
            for line in map(str.split, file):
                if int(line[0]) >= DIGEST_QUERIES:
                    break
                digest += float(line[4])
    # Ties are written a little lower, and at a large k that adds up.
    yield Figure(f"warpdex cli {device}", f"k={k}", rate, "queries/s", digest if k <= 10 else None)
    yield Figure(f"warpdex cli {device}", f"k={k}: hits", rate * hits / count, "hits/s")
