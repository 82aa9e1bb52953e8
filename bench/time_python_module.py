"""Compares satl.transfer on objects in memory with the command on their files. Needs Linux.

Usage: time_python_module.py COMMAND SOURCE.h5ad TARGET.h5ad TARGET_LABELS [REPEATS]
"""

import re
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import anndata
import pandas as pd
import satl


def read_megabytes(field: str) -> float:
    return int(re.findall(rf"{field}:\s+(\d+) kB", Path("/proc/self/status").read_text())[0]) / 1e3


def measure_time(name: str, function: Callable[[], object], process: int) -> None:
    start, start_usage = time.perf_counter(), resource.getrusage(process)
    function()
    elapsed, usage = time.perf_counter() - start, resource.getrusage(process)
    cpu_seconds = usage.ru_utime + usage.ru_stime - start_usage.ru_utime - start_usage.ru_stime
    print(f"{name}: {elapsed:.2f} s elapsed, {cpu_seconds:.2f} s of CPU time", flush=True)


def compare_runs(
    command: str, source_path: str, target_path: str, labels: str, repeats: int
) -> None:
    source, target = anndata.read_h5ad(source_path), anndata.read_h5ad(target_path)
    with tempfile.TemporaryDirectory() as directory:
        arguments = [command, "transfer", "--source", source_path, "--target", target_path]
        arguments += ["--target-labels", labels, "--quiet", "--out", directory]
        Path("/proc/self/clear_refs").write_text("5")  # Resets the peak resident size.
        initial_megabytes = read_megabytes("VmRSS")
        for _ in range(repeats):
            measure_time(
                "module",
                lambda: satl.transfer(source, target, target_labels=labels, quiet=True),
                resource.RUSAGE_SELF,
            )
            print(f"added peak memory: {read_megabytes('VmHWM') - initial_megabytes:.0f} MB")
            measure_time(
                "command",
                lambda: subprocess.run(arguments, check=True, stdout=subprocess.DEVNULL),
                resource.RUSAGE_CHILDREN,
            )
        expected = pd.read_csv(Path(directory) / "labels.csv")["label"]
    print("equal labels:", expected.tolist() == target.obs["satl_label"].tolist())


if __name__ == "__main__":
    _, command, source, target, labels, *optional = sys.argv
    compare_runs(command, source, target, labels, int(optional[0]) if optional else 3)
