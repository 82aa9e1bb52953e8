"""Compares satl's t-SNE with openTSNE's on the same points, on one thread.

usage: tsne_speed.py build/bin/satl_bench FEATURES.csv.gz...

Each file's numeric columns are scaled to unit rows, and at most 5,000 are drawn, as in the report.
openTSNE runs with both of its gradients, at its defaults otherwise, and the faster one counts.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import openTSNE
import pandas as pd
from sklearn.neighbors import NearestNeighbors
from threadpoolctl import threadpool_limits


def read_points(path: Path) -> np.ndarray:
    table = pd.read_csv(path).select_dtypes("float")
    points = table.sample(min(len(table), 5000), random_state=0).to_numpy()
    return np.ascontiguousarray(points / np.linalg.norm(points, axis=1, keepdims=True))


def neighbour_recall(points: np.ndarray, positions: np.ndarray) -> float:
    """The share of each point's 10 nearest that are among its 10 nearest on the map."""
    true, drawn = (
        NearestNeighbors(n_neighbors=10).fit(rows).kneighbors(return_distance=False)
        for rows in (points, positions)
    )
    return float((true[:, :, None] == drawn[:, None, :]).any(axis=2).mean())


def run_satl(bench: Path, points: np.ndarray) -> tuple[np.ndarray, float]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "points"
        np.savetxt(path, points, header="{} {}".format(*points.shape), comments="")
        output = subprocess.check_output(
            [bench.resolve(), "--benchmark_filter=tsne_of_file", "--benchmark_format=json"],
            env={**os.environ, "SATL_TSNE_POINTS": str(path)},
        )
        return np.loadtxt(f"{path}.map"), json.loads(output)["benchmarks"][0]["cpu_time"] / 1e9


def run_open_tsne(points: np.ndarray, gradient: str) -> tuple[np.ndarray, float]:
    with threadpool_limits(1):
        start = time.process_time()
        tsne = openTSNE.TSNE(negative_gradient_method=gradient, n_jobs=1, random_state=0)
        positions = tsne.fit(points)
        return np.asarray(positions), time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bench", type=Path)
    parser.add_argument("files", type=Path, nargs="+")
    arguments = parser.parse_args()
    print(f"openTSNE {openTSNE.__version__}; CPU seconds")
    for path in arguments.files:
        points = read_points(path)
        ours, our_time = run_satl(arguments.bench, points)
        runs = [run_open_tsne(points, gradient) for gradient in ("bh", "fft")]
        theirs, their_time = min(runs, key=lambda run: run[1])
        our_recall, their_recall = (neighbour_recall(points, drawn) for drawn in (ours, theirs))
        print(
            f"{path.parent.name}, {len(points)} points: recall {our_recall:.3f} against "
            f"{their_recall:.3f} ({our_recall / their_recall:.0%}); {our_time:.2f} s against "
            f"{their_time:.2f} s ({their_time / our_time:.1f}x)"
        )


if __name__ == "__main__":
    main()
