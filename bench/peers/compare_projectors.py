#!/usr/bin/env python3
"""Prints the tables of docs/projectors.md on the quality and the cost of each projector."""
import argparse
import filecmp
import subprocess
import tempfile
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.neighbors import KNeighborsClassifier

PROJECTORS = ["pca", "seurat", "lpp", "scetm", "dca"]
SHUFFLES = 20


def run(*command: object) -> str:
    """Returns the standard error."""
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True).stderr


def neighbour_accuracy(features: NDArray[np.float64], labels: NDArray[np.str_]) -> float:
    """Balanced over the types. Every call uses the same folds."""
    right = np.zeros(len(labels))
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=SHUFFLES, random_state=0)
    for train, test in folds.split(features, labels):
        classifier = KNeighborsClassifier(10).fit(features[train], labels[train])
        right[test] += classifier.predict(features[test]) == labels[test]
    return pd.Series(right / SHUFFLES).groupby(labels).mean().mean()


def print_accuracies(options: argparse.Namespace, work: Path) -> None:
    counts = options.data / "counts/baron_mouse.h5ad"
    names = anndata.read_h5ad(counts).obs_names
    print("| Network | Authors' features | Seed 0 | Mean of seeds | Range |\n" + "|---" * 5 + "|")
    for name, model in ("scetm", "scetm"), ("dca", "zinb"):
        theirs = pd.read_csv(options.data / f"features/pancreas_{name}/source.csv.gz", index_col=0)
        labels = theirs.pop("label").to_numpy(dtype=str)
        scores = []
        for seed in range(options.seeds):
            run(options.program, "features", counts, model, seed, work / "features.h5")
            with h5py.File(work / "features.h5") as file:
                ours = file["features"][()][names.get_indexer(theirs.index)]
            scores.append(neighbour_accuracy(ours, labels))
        print(f"| `{name}` | {neighbour_accuracy(theirs.to_numpy(), labels):.3f} | {scores[0]:.3f} "
              f"| {np.mean(scores):.3f} | {min(scores):.3f} to {max(scores):.3f} |", flush=True)


def print_transfers(options: argparse.Namespace, work: Path) -> None:
    counts = options.data / "counts"
    truth = anndata.read_h5ad(counts / "baron_human.h5ad").obs["cell_type"].astype(str)
    print("| Projector | H, `discover` | H, `paper` | Beta | Delta | CPU seconds | Peak MB |\n"
          + "|---" * 7 + "|")
    for projector in PROJECTORS:
        common = ["--source", counts / "baron_mouse.h5ad", "--target", counts / "baron_human.h5ad",
                  "--projector", projector, "--quiet"]
        scores = []
        for method in "discover", "paper":
            run(options.program, "evaluate", *common, "--method", method, "--out", work / method)
            scores.append(pd.read_csv(work / method / "splits.csv")["H"].mean())
        transfer = [options.program, "transfer", *common,
                    "--target-labels", counts / "baron_human_partial_labels.csv"]
        # GNU time, because a direct child would start with this process's peak memory.
        cost = run("time", "--format", "%U %S %M", *transfer, "--threads", 1, "--out", work / "one")
        user, system, peak = map(float, cost.split()[-3:])
        run(*transfer, "--threads", 2, "--out", work / "two")
        for name in "labels.csv", "model.h5":
            if not filecmp.cmp(work / "one" / name, work / "two" / name, shallow=False):
                raise SystemExit(f"{projector}: {name} differs between one and two threads")
        found = pd.read_csv(work / "one/labels.csv", index_col="cell").query("status != 'given'")
        recalls = (found["label"] == truth[found.index]).groupby(truth[found.index]).mean()
        print(f"| `{projector}` | {scores[0]:.3f} | {scores[1]:.3f} | {recalls['beta']:.3f} "
              f"| {recalls['delta']:.3f} | {user + system:.1f} | {peak / 1024:.0f} |", flush=True)


def main() -> None:
    tables = {"transfers": print_transfers, "accuracies": print_accuracies}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=tables)
    parser.add_argument("program", type=Path,
                        help="satl for transfers, satl_network_probe for accuracies")
    parser.add_argument("data", type=Path, help="the folder with counts/ and features/")
    parser.add_argument("--seeds", type=int, default=10, help="for accuracies")
    options = parser.parse_args()
    options.program = options.program.resolve()
    with tempfile.TemporaryDirectory() as work:
        tables[options.table](options, Path(work))


if __name__ == "__main__":
    main()
