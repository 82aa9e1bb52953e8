"""PyTorch's side of compare_networks.py: prints the seconds of each training step.

usage: time_network.py CELLS.npz MODEL BATCH THREADS STEPS
It imports no more than training needs, since its peak memory is measured.
"""
import sys
import time

import numpy as np
import torch

from networks import make_network


def main(path: str, model: str, batch: int, threads: int, steps: int) -> None:
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    cells = np.load(path)
    totals = torch.from_numpy(cells["totals"])
    network = make_network(model, torch.from_numpy(cells["counts"]), totals)
    optimiser = network.optimiser()
    clock = time.process_time if threads == 1 else time.perf_counter
    for step in range(steps + 1):
        chosen = torch.randperm(len(totals))[:batch]
        start = clock()
        network.learn(chosen, optimiser)
        if step > 0:
            print(clock() - start)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], *map(int, sys.argv[3:]))
