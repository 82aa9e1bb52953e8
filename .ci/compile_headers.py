"""Compiles each public header alone, header-only. Usage: compile_headers.py SCRATCH_DIRECTORY FLAG...

Most of the time would go to the same few heavy headers. So a header starts from the largest header
that it includes anyway, precompiled, which declares no name that it would lack.
"""

import os
import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from check_layout import HEADERS, reach

HEAVY_DEPENDENCIES = ("Eigen/", "Spectra/", "nlohmann/")


def main(scratch: Path, flags: list[str]) -> None:
    paths = [path.relative_to(HEADERS.parent) for path in HEADERS.rglob("*.hpp")]
    included = {str(path): reach(HEADERS.parent / path) for path in paths}
    costs = {
        name: sum(20 if item.startswith(HEAVY_DEPENDENCIES) else 1 for item in items | {name})
        for name, items in included.items()
    }
    names = sorted((str(path) for path in paths if "detail" not in path.parts), key=costs.get)
    bases = {
        name: next((base for base in reversed(names[:index]) if base in included[name]), None)
        for index, name in enumerate(names)
    }
    outputs: dict[str, Future[Path]] = {}

    def compile_header(name: str) -> Path:
        source = scratch / name.replace("/", "_")
        source.write_text(f"#include <{name}>\n", encoding="utf-8")
        output = source.with_suffix(".pch")
        command = ["clang++-22", *flags]
        if base := bases[name]:
            command += ["-include-pch", outputs[base].result()]
        if name in bases.values():
            command += ["-fpch-instantiate-templates", "-o", output, "-x", "c++-header"]
        else:
            command += ["-fsyntax-only", "-x", "c++"]
        if subprocess.run([*command, source], check=False).returncode != 0:
            failures.append(name)
        return output

    failures: list[str] = []
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for name in names:
            outputs[name] = pool.submit(compile_header, name)
    for output in outputs.values():
        output.result().unlink(missing_ok=True)
    if failures:
        sys.exit(f"these headers do not compile alone: {', '.join(failures)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
