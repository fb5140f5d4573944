"""What the cells measure, and the table that sets it side by side."""

import json
import math
import subprocess
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

DIGEST_QUERIES = 100


@dataclass(frozen=True)
class Figure:
    """A digest adds up the scores, totals and counts of the first 100 queries. Exact systems agree on it."""

    system: str
    measure: str
    value: float
    unit: str
    digest: float | None = None


def figures_of(system: str, *command: object) -> Iterator[Figure]:
    """Runs a program that prints `measure<TAB>value<TAB>unit`, and perhaps a digest, for each figure."""
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if done.returncode != 0:
        raise SystemExit(f"{system} failed: {done.stderr[-2000:]}")
    for line in done.stdout.splitlines():
        if "\t" in line:
            measure, value, unit, *digest = line.split("\t")
            yield Figure(system, measure, float(value), unit, float(digest[0]) if digest else None)


class Table:
    """One collection's figures. They are printed and saved as they come."""

    def __init__(self, collection: str, saved: Path) -> None:
        self.collection = collection
        self.saved = saved
        self.figures: list[Figure] = []

    def add(self, figures: Iterable[Figure]) -> None:
        for figure in figures:
            self.figures.append(figure)
            value = f"{figure.value:,.0f}" if figure.value >= 100 else f"{figure.value:.3g}"
            print(f"{figure.system:22} {figure.measure:46} {value:>11} {figure.unit}", flush=True)
            with self.saved.open("a") as file:
                print(json.dumps({"collection": self.collection, **asdict(figure)}), file=file)

    def compare(self) -> bool:
        """Prints each of our rates beside the best peer's. Returns whether all digests agree."""
        agree = True
        for measure in dict.fromkeys(figure.measure for figure in self.figures):
            figures = [figure for figure in self.figures if figure.measure == measure]
            digests = {figure.system: figure.digest for figure in figures if figure.digest is not None}
            if digests and not math.isclose(min(digests.values()), max(digests.values()), rel_tol=1e-5):
                print(f"WRONG RESULTS for {measure}: {digests}")
                agree = False
            ours = [figure for figure in figures if figure.system.startswith("warpdex")]
            peers = [figure for figure in figures if figure not in ours and figure.unit.endswith("/s")]
            if ours and peers:
                best = max(peers, key=lambda figure: figure.value)
                ratios = ", ".join(f"{each.system[8:]} {each.value / best.value:.1f}x" for each in ours)
                print(f"{measure} against {best.system}: {ratios}")
        return agree
