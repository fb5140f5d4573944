"""Threads, signals, forks, and what is held."""

import multiprocessing
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import warpdex
from warpdex import Index


@pytest.fixture
def index(tmp_path, texts):
    return Index.build(tmp_path / "index", texts, device="cpu")


def run_python(program, *arguments):
    return subprocess.check_output([sys.executable, "-c", program, *arguments], text=True, timeout=120)


def test_other_threads_run_during_a_search(index, texts):
    searching, seen = threading.Event(), []
    watcher = threading.Thread(target=lambda: (searching.wait(), seen.append(True)))
    interval = sys.getswitchinterval()
    watcher.start()
    sys.setswitchinterval(1000)  # Only releasing the GIL now lets the watcher run.
    try:
        searching.set()
        index.search(texts * 5, progress=False)
        assert seen
    finally:
        sys.setswitchinterval(interval)
        watcher.join()


def test_closing_while_threads_search(index, texts):
    expected = index.search(texts[:200]).ids
    started = threading.Barrier(4)

    def search_until_closed():
        started.wait()
        with pytest.raises(warpdex.InputError, match="closed"):
            while True:
                assert index.search(texts[:200]).ids == expected

    with ThreadPoolExecutor(3) as pool:
        searches = [pool.submit(search_until_closed) for _ in range(3)]
        started.wait()
        index.search(texts)
        index.close()
    assert [search.exception() for search in searches] == [None] * 3


def test_ctrl_c(tmp_path, index, texts, request):
    # A shell starts a job in the background with this signal ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    reports = []

    def interrupt(done, total):
        reports.append((done, total))
        if total:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        index.search(texts, progress=interrupt)
    assert len(reports) == 1 and 0 < reports[0][0] < reports[0][1] == len(texts)
    assert index.search("w1").counts[0] == 10
    with pytest.raises(KeyboardInterrupt):
        warpdex.join(texts, progress=interrupt)
    with pytest.raises(KeyboardInterrupt):
        Index.build(tmp_path / "other", texts, progress=interrupt)
    assert [path.name for path in tmp_path.iterdir()] == ["index"]


def test_progress_is_shown_on_request(index, texts, capsys):
    index.search(texts)
    assert capsys.readouterr() == ("", "")
    index.search(texts, progress=True)
    assert "searching: " in capsys.readouterr().err


def test_close_lets_go_of_the_segments_though_hits_remain(index):
    hits = index.search("w1")
    assert str(index.path) in Path("/proc/self/maps").read_text()
    index.close()
    assert str(index.path) not in Path("/proc/self/maps").read_text()
    assert len(hits.ids[0]) == 10
    with pytest.raises(warpdex.InputError, match="closed"):
        hits.documents()


def test_a_small_search_loads_neither_cuda_nor_optional_libraries(index):
    program = """
import sys, warpdex
warpdex.Index.open(sys.argv[1]).search("w1")
print("libcuda" in open("/proc/self/maps").read(), {"pandas", "pyarrow", "scipy", "ray"} & set(sys.modules))
"""
    assert run_python(program, index.path) == "False set()\n"


def test_import_fork_build(tmp_path):
    program = """
import os, sys, warpdex
if os.fork() == 0:
    print(warpdex.Index.build(sys.argv[1], ["red fox"]).search("fox").ids)
else:
    os.wait()
"""
    assert run_python(program, tmp_path / "index") == "[['0']]\n"


def in_forked_child(work):
    context = multiprocessing.get_context("fork")
    reader, writer = context.Pipe(duplex=False)

    def report():
        try:
            writer.send(work())
        except warpdex.Error as error:
            writer.send(str(error))

    child = context.Process(target=report, daemon=True)
    child.start()
    assert reader.poll(120)
    answer = reader.recv()
    child.join()
    return answer


def test_forked_workers(tmp_path, index, corpus, texts):
    expected = index.search(texts).ids
    assert in_forked_child(lambda: Index.open(index.path).search(texts).ids) == expected
    assert in_forked_child(lambda: index.search(texts).ids) == expected
    assert "before the process forked" in in_forked_child(lambda: corpus.search("fox"))
    assert "can only search" in in_forked_child(lambda: Index.build(tmp_path / "other", ["a"]))
    assert in_forked_child(corpus.close) is None
    assert corpus.put({"d": "hen"})[0].outcome == "created"
