#!/usr/bin/env python3
"""Times the commands beside another tool or run, and prints the table of docs/performance.md.

    main_job.py build/bin DATA /tmp/satl-files --baseline OTHER_RELEASE/build/bin/satl

The build folder needs the targets satl_cli and satl_pca_probe. The large files are made in the
last folder once (15 GB) and kept. The two commands of a row run in turn from the page cache, and
each figure is the median of five runs; scanpy's time leaves out its imports. Needs scanpy and GNU
time, and loompy for --formats.
"""

import argparse
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import scanpy as sc

import make_counts
from formats import FORMATS, make_file
from simulate_features import write_features

SEEN_TYPES = ["beta", "delta", "gamma", "endothelial"]
SCANPY: list[object] = [sys.executable, __file__, "scanpy"]
Command = list[object]


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} | {self.megabytes:,.0f}"


@dataclass(frozen=True)
class Job:
    title: str
    satl: Command
    reference_title: str = ""
    reference: Command | None = None


def run_scanpy(task: str, path: str) -> None:
    """Reads in a format, or takes the steps of satl's default projector with a solver."""
    if readers := [form.read for form in FORMATS if form.title == task]:
        readers[0](Path(path))
        return
    data = sc.read_h5ad(path)
    sc.pp.filter_cells(data, min_genes=200)
    sc.pp.filter_genes(data, min_cells=5)
    sc.pp.normalize_total(data, target_sum=1e4)
    sc.pp.log1p(data)
    sc.pp.highly_variable_genes(data, n_top_genes=2000)
    sc.pp.pca(data, n_comps=50, svd_solver=task)


def time_scanpy(task: str, rehearsal: str, *paths: str) -> None:
    """A rehearsal on a small file keeps lazy imports and compilation out of the time."""
    run_scanpy(task, rehearsal)
    start = time.perf_counter()
    for path in paths:
        run_scanpy(task, path)
    print("own seconds:", time.perf_counter() - start)


def time_command(command: Command) -> Cost:
    start = time.perf_counter()
    done = subprocess.run(["time", "-f", "%M", *map(str, command)], capture_output=True, text=True, check=True)
    seconds = time.perf_counter() - start
    own = re.search(r"own seconds: (.*)", done.stdout)
    return Cost(float(own[1]) if own else seconds, int(done.stderr.split()[-1]) * 1024 / 1e6)


def measure(commands: list[Command], run_count: int) -> list[Cost]:
    time_command(commands[0])  # Fills the page cache.
    rounds = [[time_command(command) for command in commands] for _ in range(run_count)]
    return [
        Cost(statistics.median(run.seconds for run in runs), statistics.median(run.megabytes for run in runs))
        for runs in zip(*rounds)
    ]


def large_target(mouse: Path, folder: Path, cells: int, ending: str = ".h5ad") -> Command:
    """The options for a resampled mouse in which every second cell of four types is labelled."""
    labels = folder / f"labels_{cells}.csv"
    types = make_counts.resample(mouse, cells).obs["cell_type"].iloc[::2]
    types[types.isin(SEEN_TYPES)].to_csv(labels, index_label="cell")
    form = next(form for form in FORMATS if form.ending == ending)
    return ["--target", make_file(form, mouse, folder, cells), "--target-labels", labels]


def jobs(programs: Path, data: Path, folder: Path, baseline: Path) -> Iterator[Job]:
    satl, library = programs / "satl", programs / "satl_pca_probe"
    mouse, human = data / "counts/baron_mouse.h5ad", data / "counts/baron_human.h5ad"
    small = ["--source", mouse, "--target", human, "--target-labels", data / "counts/baron_human_partial_labels.csv"]
    large = ["--source", human, *large_target(mouse, folder, 100_000)]
    million = ["--source", human, *large_target(mouse, folder, 1_000_000)]

    def transfer(*options: object) -> Command:
        return [satl, "transfer", *options, "--out", folder / "out"]

    def beside_baseline(title: str, inputs: Command) -> Job:
        command = [baseline, "transfer", *inputs, "--out", folder / "baseline_out"]
        return Job(f"{title} | `transfer`", transfer(*inputs), "0.2.0", command)

    def features(cells: int, feature_count: int, type_count: int) -> Command:
        source = write_features(folder, "source", min(cells, 10_000), feature_count, type_count)
        target = write_features(folder, "target", cells, feature_count, type_count)
        return ["--input", "features", "--source", source, "--target", target]

    for size, inputs, files, solver in (
        ("Baron", small, [mouse, human], "arpack"),
        ("100,000 cells", large, [large[3]], "covariance_eigh"),
    ):
        yield Job(f"{size} | PCA, in the library", [library, *files], "scanpy", [*SCANPY, solver, mouse, *files])
        yield beside_baseline(size, inputs)
        model: Command = ["--model", folder / "out" / "model.h5", "--out", folder / "more"]
        yield Job(f"{size} | `predict`", [satl, "predict", *model, "--target", inputs[3]])
        yield Job(f"{size} | `transfer --report`", transfer(*inputs, "--report"))
    for size, ending in ("gzip", "_gzip.h5ad"), ("CSC", "_csc.h5ad"):
        yield beside_baseline(f"100,000 cells, {size}", ["--source", human, *large_target(mouse, folder, 100_000, ending)])
    yield beside_baseline("1,000,000 cells", million)
    yield Job("1,000,000 cells | `transfer`, two threads", transfer(*million), "One thread", transfer(*million, "--threads", 1))
    yield beside_baseline("1,000,000 cells, 50 features", features(1_000_000, 50, 10))
    wide, narrow = transfer(*features(3000, 2048, 10)), transfer(*features(3000, 50, 10))
    yield Job("3,000 cells, 2,048 features | `transfer`", wide, "50 features", narrow)
    many_types = transfer(*features(10_000, 50, 100))
    for options in "--report", "--alpha auto":
        yield Job(f"10,000 cells, 100 types | `transfer {options}`", [*many_types, *options.split()], "Without it", many_types)


def format_jobs(programs: Path, data: Path, folder: Path) -> Iterator[Job]:
    mouse = data / "counts/baron_mouse.h5ad"
    for cells in 2_000, 100_000:
        for form in FORMATS:
            path = make_file(form, mouse, folder, cells)
            scanpy = [*SCANPY, form.title, make_file(form, mouse, folder, 2_000), path]
            yield Job(f"{cells:,} cells | `inspect`: {form.title}", [programs / "satl", "inspect", path], "scanpy", scanpy)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in "programs", "data", "folder":
        parser.add_argument(name, type=Path)
    table = parser.add_mutually_exclusive_group(required=True)
    table.add_argument("--baseline", type=Path, help="the command of release 0.2.0")
    table.add_argument("--formats", action="store_true", help="time the readers of all formats instead")
    parser.add_argument("--only", default="", help="a regular expression for the rows")
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    directories = args.programs, args.data, args.folder
    print("| Input | Job | Seconds | MB | Beside | Its seconds | Its MB |\n|---|---|--:|--:|---|--:|--:|")
    for job in format_jobs(*directories) if args.formats else jobs(*directories, args.baseline):
        if re.search(args.only, job.title):
            cost, *reference = measure([command for command in (job.satl, job.reference) if command], args.runs)
            print(f"| {job.title} | {cost} | {job.reference_title} | {reference[0] if reference else '|'} |", flush=True)


if __name__ == "__main__":
    time_scanpy(*sys.argv[2:]) if sys.argv[1:2] == ["scanpy"] else main()
