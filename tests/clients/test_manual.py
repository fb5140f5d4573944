"""Runs the manual's examples, which end in assertions of their own."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
EXAMPLES = re.findall(
    r"### ([^\n]+)\n[^#]*?```python\n(.*?)```", (CHECKOUT / "docs/vectors.md").read_text(), re.S
)


def test_both_examples_are_found():
    assert len(EXAMPLES) == 2


@pytest.mark.parametrize("code", [pytest.param(code, id=title) for title, code in EXAMPLES])
def test_example(code, tmp_path):
    environment = os.environ | {"PATH": f"{CHECKOUT / 'build'}:{os.environ['PATH']}"}
    assert (
        subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=environment, check=False).returncode
        == 0
    )
