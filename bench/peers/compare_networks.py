#!/usr/bin/env python3
"""Checks scETM's and DCA's loss and gradients against PyTorch, and times a step on both sides."""
import argparse
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import anndata
import h5py
import numpy as np
import scipy.sparse
import torch

from networks import Tensors, make_network

TOLERANCE = 1e-3
ALL_GENES = 1_000_000


@dataclass(frozen=True)
class Size:
    model: str
    genes: int
    batch: int
    steps: int


# satl's defaults, then every gene as in the paper. scETM's batch there is every cell that learns.
SIZES = [Size("scetm", 2000, 256, 60), Size("zinb", 2000, 32, 200), Size("nb", 2000, 32, 200),
         Size("scetm", ALL_GENES, 1698, 5), Size("zinb", ALL_GENES, 32, 40)]


def read_group(file: h5py.File, name: str) -> Tensors:
    tensors = {key: torch.from_numpy(values[()]) for key, values in file.get(name, {}).items()}
    if "gene_terms" in tensors:
        tensors |= zip(["mean_bias", "dropout_bias", "log_dispersion"], tensors["gene_terms"].T)
    return tensors


def save_cells(counts: Path, recorded: h5py.File, path: Path) -> None:
    cells = anndata.read_h5ad(counts)
    values = scipy.sparse.csr_matrix(cells.X, dtype=np.float32)
    chosen = cells.var_names.get_indexer(recorded["genes"].asstr()[()])
    np.savez(path, counts=values[:, chosen].toarray(),
             totals=np.ravel(values[:, values.getnnz(axis=0) >= 5].sum(axis=1)))


def relative_errors(size: Size, recorded: h5py.File, cells: Path) -> tuple[float, float]:
    """Of the loss and of the worst parameter's gradient, against PyTorch in double precision."""
    arrays = {name: torch.from_numpy(values).double() for name, values in np.load(cells).items()}
    network = make_network(size.model, arrays["counts"], arrays["totals"]).double()

    def as_peer(group: str) -> Tensors:
        ours = read_group(recorded, group)
        return {name: (ours[name].T if network.is_transposed(name) else ours[name]).reshape(peer.shape)
                for name, peer in network.shared().items()}

    for name, values in as_peer("weights").items():
        network.shared()[name].data.copy_(values)
    loss = network(torch.arange(size.batch), read_group(recorded, "given"))
    loss.backward()
    errors = [torch.dist(values, network.shared()[name].grad) / network.shared()[name].grad.norm()
              for name, values in as_peer("gradients").items()]
    return abs(recorded["loss"][0, 0] / loss.item() - 1), torch.stack(errors).max().item()


def run(*command: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True)


def measure(*command: object) -> tuple[float, float]:
    """The median step in milliseconds, and the process's peak memory in megabytes."""
    # GNU time, because a direct child would start with this process's peak memory.
    done = run("time", "--format", "%M", *command)
    return 1000 * median(map(float, done.stdout.split())), int(done.stderr.split()[-1]) / 1024


def compare(size: Size, options: argparse.Namespace, work: Path) -> bool:
    """Prints a row of the table, and returns whether both sides compute the same."""
    ours = options.counts, size.model, size.genes, size.batch
    cells = work / "cells.npz"
    run(options.probe, "gradients", *ours, work / "step.h5")
    with h5py.File(work / "step.h5") as recorded:
        genes = len(recorded["genes"])
        save_cells(options.counts, recorded, cells)
        errors = relative_errors(size, recorded, cells)
    peer_script = Path(__file__).with_name("time_network.py")
    rounds = [(measure(options.probe, "time", *ours, options.threads, size.steps),
               measure(sys.executable, peer_script, cells, size.model, size.batch, options.threads,
                       size.steps)) for _ in range(options.rounds)]
    (step, memory), (peer_step, peer_memory) = map(min, zip(*rounds))
    print(f"| {size.model} | {genes:,} | {size.batch:,} | {errors[0]:.0e} | {errors[1]:.0e} "
          f"| {step:.2f} | {peer_step:.2f} | {peer_step / step:.1f} "
          f"| {memory:.0f} | {peer_memory:.0f} |", flush=True)
    return all(error < TOLERANCE for error in errors)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("probe", type=Path, help="the program satl_network_probe")
    parser.add_argument("counts", type=Path, help="baron_mouse.h5ad")
    parser.add_argument("--threads", type=int, default=2, help="with 1, steps are in CPU time")
    parser.add_argument("--rounds", type=int, default=3, help="each side's best round counts")
    options = parser.parse_args()
    options.probe = options.probe.resolve()
    torch.set_num_threads(options.threads)
    print("| Model | Genes | Batch | Loss error | Gradient error | satl ms | PyTorch ms | Ratio "
          "| satl MB | PyTorch MB |\n" + "|---" * 10 + "|")
    with tempfile.TemporaryDirectory() as work:
        agreed = [compare(size, options, Path(work)) for size in SIZES]
    if not all(agreed):
        sys.exit(f"a loss or gradient differs from PyTorch's by more than {TOLERANCE}")


if __name__ == "__main__":
    main()
