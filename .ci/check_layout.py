"""Checks that a module includes only earlier ones, and that the README shows the quick start."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HEADERS = ROOT / "include" / "satl"
LAYERS = (
    "core numeric metrics preprocess project align label orthologs diagnostics pipeline evaluate "
    "explain satl.hpp io report"
).split()
# System headers that a file before io includes on the platforms that have them.
OPTIONAL_HEADERS = {"sched.h"}


def includes(header: Path) -> list[str]:
    return re.findall(r'#include [<"](.+)[>"]', header.read_text(encoding="utf-8"))


def layer(header: Path) -> int:
    return LAYERS.index(header.relative_to(HEADERS).parts[0])


def reach(header: Path) -> set[str]:
    """Everything that the header includes, directly or not."""
    found: set[str] = set()
    waiting = includes(header)
    while waiting:
        name = waiting.pop()
        if name not in found and (HEADERS.parent / name).exists():
            waiting += includes(HEADERS.parent / name)
        found.add(name)
    return found


def faults() -> Iterator[str]:
    for header in sorted(HEADERS.rglob("*.[hi]pp")):
        for name in includes(header):
            if name.startswith("satl/"):
                allowed = layer(HEADERS.parent / name) <= layer(header)
            else:
                standard = re.fullmatch(r"(Eigen|Spectra)/.+|[a-z_]+", name) is not None
                optional = name in OPTIONAL_HEADERS
                allowed = standard or optional or layer(header) >= LAYERS.index("io")
            if not allowed:
                yield f"{header.relative_to(ROOT)} may not include {name}"
    for header in (HEADERS / "metrics").glob("*.hpp"):
        if any(name.startswith("Spectra/") for name in reach(header)):
            yield f"{header.relative_to(ROOT)} pulls in Spectra"
    example = (ROOT / "examples" / "quick_start.cpp").read_text(encoding="utf-8")
    if example not in (ROOT / "README.md").read_text(encoding="utf-8"):
        yield "README.md must show examples/quick_start.cpp as it is"


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or None)
