"""Times Warpdex beside its peers, and checks the results that it times."""

import argparse
import itertools
import shutil
import sys
from pathlib import Path

from .cells import OTHERS, OURS
from .figures import Table
from .inputs import SIZES, VARIANTS, Collection
from .programs import BENCH, Unavailable


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("./run bench", description=__doc__)
    add = parser.add_argument
    add("cells", nargs="*", metavar="CELL", help=f"any of {', '.join([*OURS, *OTHERS])}; all by default")
    add(
        "--collection",
        action="append",
        help=f"{', '.join(SIZES)} (all by default), a number, a BEIR or MS MARCO folder, or a file",
    )
    add("--queries", type=Path, help="in place of the collection's own: JSON Lines or id<TAB>text")
    add("--variant", action="append", choices=VARIANTS, help="; ".join(map(": ".join, VARIANTS.items())))
    add("--device", action="append", choices=["gpu", "cpu", "auto"], help="by default the CPU and any GPU")
    add("--folder", type=Path, default=BENCH.parent / "build-bench", help="keeps data, indexes and figures")
    add("--build", type=Path, default=BENCH.parent / "build", help="where the programs are")
    arguments = parser.parse_args()
    if unknown := set(arguments.cells) - {*OURS, *OTHERS}:
        parser.error(f"there is no cell {', '.join(unknown)}")
    return arguments


def run_cell(cell: str, collection: Collection, devices: list[str], table: Table) -> None:
    for device in devices if cell in OURS else devices[:1]:
        try:
            if cell in OTHERS and collection.variant == "segments":
                raise Unavailable("it has no deletions")
            table.add(OURS[cell](collection, device) if cell in OURS else OTHERS[cell](collection))
        except Unavailable as reason:
            print(f"({cell} is left out: {reason})")


def main() -> int:
    arguments = parse_arguments()
    devices = arguments.device or (["gpu", "cpu"] if shutil.which("nvidia-smi") else ["cpu"])
    arguments.folder.mkdir(parents=True, exist_ok=True)
    agree = True
    for source, variant in itertools.product(arguments.collection or SIZES, arguments.variant or ["plain"]):
        collection = Collection(source, variant, arguments.queries, arguments.folder, arguments.build)
        print(f"\n== {collection.name}", flush=True)
        table = Table(collection.name, arguments.folder / "figures.jsonl")
        for cell in arguments.cells or [*OURS, *OTHERS]:
            run_cell(cell, collection, devices, table)
        agree &= table.compare()
    return 0 if agree else 1


if __name__ == "__main__":
    sys.exit(main())
