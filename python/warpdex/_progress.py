"""Tells how far long work has come."""

import sys
import time
from collections.abc import Callable
from typing import TypeAlias

ProgressOption: TypeAlias = bool | Callable[[int, int], None] | None

_QUIET_SECONDS = 1.0


class Progress:
    """Called with how much is done and how much there is, which is 0 if unknown.

    The option is a function to pass that on to, or whether to show a line on standard error. None shows it
    in a terminal or a notebook, once the work has taken a second.
    """

    def __init__(self, label: str, option: ProgressOption) -> None:
        self._label = label
        self._option = option
        self._start = time.monotonic()
        self._width = 0

    def __call__(self, done: int, total: int) -> None:
        if callable(self._option):
            self._option(done, total)
        elif self._option or (self._option is None and self._is_watched()):
            line = f"{self._label}: {done / total:.0%}" if total else f"{self._label}: {done:,}"
            self._width = len(line)
            print(f"\r{line}", end="", file=sys.stderr, flush=True)

    def _is_watched(self) -> bool:
        if time.monotonic() - self._start < _QUIET_SECONDS or sys.stderr is None:
            return False
        return sys.stderr.isatty() or "ipykernel" in sys.modules

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: object) -> None:
        if self._width:
            print(f"\r{' ' * self._width}\r", end="", file=sys.stderr, flush=True)
