"""Runs one method on some cases. Call it in a fresh process, so that the peak memory is its own."""
import importlib
import resource
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from cases import Case, Labels


@dataclass(frozen=True)
class Run:
    answers: list[Labels]  # The last is the method's own choice; the others are of earlier epochs.
    cpu_seconds: float
    peak_kilobytes: int


def run_rival(case: Case, function: str, **settings: int) -> Run:
    """Times neither the imports nor the reading of the cells."""
    module, name = function.split(".")
    predict = getattr(importlib.import_module(module), name)
    start = time.process_time()
    answers = predict(case, **settings)
    return Run(answers, time.process_time() - start,
               resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)


def run_timed(command: list[str | Path]) -> tuple[float, int]:
    """Runs a satl command on one thread. Returns its CPU seconds and peak kilobytes."""
    with tempfile.NamedTemporaryFile("r") as output:
        # GNU time, because a direct child would start with this process's peak memory.
        subprocess.run(["time", "--format", "%U %S %M", "--output", output.name, *command,
                        "--threads", "1", "--quiet"], check=True, stdout=subprocess.DEVNULL)
        user, system, peak = output.read().split()
    return float(user) + float(system), int(peak)


def run_satl(case: Case, program: Path, method: str) -> Run:
    """Times the whole command, with its reading and writing."""
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        command = [program, "transfer", "--method", method, "--out", work / "out",
                   "--input", "auto" if case.holds_counts else "features"]
        for side, cells in ("source", case.source), ("target", case.target):
            cells.copy().write_h5ad(work / f"{side}.h5ad")
            command += [f"--{side}", work / f"{side}.h5ad"]
        if case.orthologs:
            command += ["--orthologs", case.orthologs]
        if "cluster" in case.target.obs:
            command += ["--clusters", "cluster"]
        cpu_seconds, peak = run_timed(command)
        labels = pd.read_csv(work / "out" / "labels.csv", keep_default_na=False)["predicted"]
    return Run([labels.to_numpy(dtype=str)[case.unlabelled]], cpu_seconds, peak)
