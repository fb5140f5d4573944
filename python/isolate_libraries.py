"""usage: isolate_libraries.py PACKAGE

Keeps the libraries in a wheel apart from others of the same name. NumPy, for one, loads the system's
libstdc++, and the loader would hand us that older one in place of our own.
"""

import struct
import subprocess
import sys
from pathlib import Path

DYNAMIC_SYMBOLS = 11  # SHT_DYNSYM
WEAK, UNIQUE = 2, 10  # STB_WEAK, STB_GNU_UNIQUE


def weaken_unique_symbols(file: Path) -> None:
    """A unique symbol is shared by the whole process, so two libstdc++ would mix up their locales' facets."""
    elf = bytearray(file.read_bytes())
    sections, section_size, section_count = struct.unpack_from("<Q10xHH", elf, 0x28)
    for section in range(sections, sections + section_size * section_count, section_size):
        kind, start, size, symbol_size = struct.unpack_from("<4xI16xQQ16xQ", elf, section)
        if kind == DYNAMIC_SYMBOLS:
            for info in range(start + 4, start + size, symbol_size):
                if elf[info] >> 4 == UNIQUE:
                    elf[info] = WEAK << 4 | elf[info] & 15
    file.write_bytes(elf)


def main(package: Path) -> None:
    folder = package / "lib"
    # Exceptions need one unwinder for the whole process.
    names = {file.name: f"warpdex-{file.name}" for file in folder.iterdir() if "libgcc_s" not in file.name}
    replace = [word for old, new in names.items() for word in ("--replace-needed", old, new)]
    paths = {(folder / old).rename(folder / new): "$ORIGIN" for old, new in names.items()}
    paths[package / "bin" / "warpdex"] = "$ORIGIN/../lib"
    paths[next(package.glob("_native*.so"))] = "$ORIGIN/lib"
    for file, path in paths.items():
        weaken_unique_symbols(file)
        soname = ["--set-soname", file.name] if file.parent == folder else []
        subprocess.check_call(["patchelf", *replace, *soname, file])
        subprocess.check_call(["patchelf", "--force-rpath", "--set-rpath", path, file])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
