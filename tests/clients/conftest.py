import gzip
import json
import os
import re
import subprocess
import threading
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]


@pytest.fixture
def program():
    return CHECKOUT / "build/warpdex"


@pytest.fixture
def serve(program, tmp_path):
    """Starts `warpdex serve` on an empty folder with the given options, and returns its URL."""
    servers = []

    def start(*options):
        command = [program, "serve", tmp_path / "indexes", "--port", "0", *options]
        server = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        servers.append(server)
        for line in server.stderr:
            if found := re.search(r"listening on (\S+)", line):
                threading.Thread(target=server.stderr.read, daemon=True).start()
                return found[1]
            print(line, end="")
        pytest.fail("the server did not start")

    yield start
    for server in servers:
        server.terminate()
        assert server.wait(timeout=30) == 0


@pytest.fixture
def read_data():
    """Reads a JSON Lines or tab-separated file of the public collections, or skips the test."""

    def read(name):
        path = Path(os.environ.get("WARPDEX_DATA", CHECKOUT / "../shared/data")) / name
        if not path.exists():
            pytest.skip(f"no {path}")
        with (gzip.open if name.endswith(".gz") else open)(path, "rt", encoding="utf-8") as lines:
            return [json.loads(line) if ".jsonl" in name else line.split() for line in lines]

    return read
