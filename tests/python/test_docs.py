"""Runs the manual's Python, which asserts what it shows."""

import re
import subprocess
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"
GUIDES = [f"guides/{page.name}" for page in sorted(DOCS.glob("guides/[a-z]*.md"))]


def start_server(command, request, monkeypatch):
    server = subprocess.Popen([*command.split(), "--port", "0"], stderr=subprocess.PIPE, text=True)
    request.addfinalizer(lambda: (server.terminate(), server.communicate()))
    addresses = (re.search(r"http://127\.0\.0\.1:\d+", line) for line in server.stderr)
    monkeypatch.setenv("SEARCH_URL", next(filter(None, addresses))[0])
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.mark.parametrize("page", ["../README.md", "python.md", "ray.md", *GUIDES])
def test_page(page, tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    if page == "ray.md":
        request.getfixturevalue("local_ray")
    if page == "guides/anserini.md":
        Path("scifact").symlink_to(request.getfixturevalue("data") / "scifact")
    blocks = re.findall(r"^```(\w+)\n(.*?)^```", (DOCS / page).read_text(), re.DOTALL | re.MULTILINE)
    assert any("assert " in code for _, code in blocks)
    names = {}
    for language, code in blocks:
        if language == "python":
            exec(compile(code, page, "exec"), names)
        elif code.startswith("warpdex serve"):
            start_server(code, request, monkeypatch)
