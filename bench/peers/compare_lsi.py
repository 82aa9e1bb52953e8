#!/usr/bin/env python3
"""Compares satl's Lsi with scikit-learn's TruncatedSVD of the same TF-IDF matrix, on one thread.

satl's time covers reading the counts, TF-IDF, the SVD and the projection. scikit-learn's covers
only fit_transform, in single precision with default settings.
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import anndata
import h5py
import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.decomposition import TruncatedSVD
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

COMPONENT_COUNT = 50
TYPE_COUNT = 20


def simulate_peaks(cell_count: int, peak_count: int, median_depth: int) -> anndata.AnnData:
    """Draws each cell's fragments from its type's accessibility, with log-normal depths."""
    generator = np.random.default_rng(0)
    log_rates = generator.normal(size=peak_count) + generator.normal(size=(TYPE_COUNT, peak_count))
    rates = np.exp(log_rates)
    blocks = []
    for type_rates, cells in zip(rates, np.array_split(range(cell_count), TYPE_COUNT), strict=True):
        depths = (median_depth * generator.lognormal(sigma=0.5, size=len(cells))).astype(int)
        fragment_counts = generator.multinomial(depths.sum(), type_rates / type_rates.sum())
        columns: NDArray[np.int32] = np.arange(peak_count, dtype=np.int32).repeat(fragment_counts)
        generator.shuffle(columns)
        block = sparse.csr_matrix(
            (np.ones(len(columns), np.float32), columns, np.r_[0, np.cumsum(depths)]),
            shape=(len(cells), peak_count),
        )
        block.sum_duplicates()
        blocks.append(block)
    data = anndata.AnnData(sparse.vstack(blocks, format="csr"))
    data.var_names = [f"chr1:{1000 * i}-{1000 * i + 500}" for i in range(peak_count)]
    return data


def compute_tf_idf(counts: sparse.csr_matrix) -> sparse.csr_matrix:
    """Returns log(1 + 10,000 * term frequency * inverse frequency) in single precision."""
    values = normalize(counts.astype(np.float32), norm="l1")
    inverse_frequencies = counts.shape[0] / np.maximum(1, counts.getnnz(axis=0))
    values.data *= (1e4 * inverse_frequencies).astype(np.float32)[values.indices]
    return values.log1p()


def run_satl(
    probe: Path, counts_path: Path, output_path: Path
) -> tuple[NDArray[np.float64], float]:
    """Returns the features and the CPU seconds."""
    subprocess.run([probe.resolve(), counts_path, output_path], check=True)
    with h5py.File(output_path) as output:
        return output["features"][:], output["seconds"][:].item()


def run_scikit_learn(counts: sparse.csr_matrix) -> tuple[NDArray[np.float64], float]:
    """Returns the features without the depth component, and the CPU seconds."""
    values = compute_tf_idf(counts)
    start_time = time.process_time()
    features = TruncatedSVD(COMPONENT_COUNT + 1, random_state=0).fit_transform(values)
    return features[:, 1:].astype(np.float64), time.process_time() - start_time


def compute_accuracy(features: NDArray[np.float64], labels: NDArray[np.str_]) -> float:
    """Returns the 5-fold balanced accuracy of a logistic regression on unit rows."""
    classifier = LogisticRegression(C=10, class_weight="balanced", max_iter=500)
    scores = cross_val_score(classifier, normalize(features), labels, scoring="balanced_accuracy")
    return float(scores.mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("probe", type=Path, help="the satl_lsi_probe program")
    parser.add_argument("--cells", type=int, default=50_000)
    parser.add_argument("--peaks", type=int, default=200_000)
    parser.add_argument("--depth", type=int, default=1000, help="median fragments per cell")
    parser.add_argument("--data", type=Path, help="an .h5ad file with obs.cell_type to use instead")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as directory, threadpool_limits(1):
        counts_path = arguments.data or Path(directory) / "counts.h5ad"
        if arguments.data:
            data = anndata.read_h5ad(counts_path)
        else:
            data = simulate_peaks(arguments.cells, arguments.peaks, arguments.depth)
            data.write_h5ad(counts_path)
        counts = sparse.csr_matrix(data.X)
        print(f"{data.n_obs:,} cells, {data.n_vars:,} peaks, {counts.nnz:,} nonzero values")
        results = {
            "satl": run_satl(arguments.probe, counts_path, Path(directory) / "features.h5"),
            "scikit-learn": run_scikit_learn(counts),
        }
        for name, (features, seconds) in results.items():
            # An exact SVD maximizes the sum of squares.
            line = f"{name}: {seconds:.2f} CPU seconds, sum of squares {np.sum(features**2):.5g}"
            if arguments.data:
                labels = data.obs["cell_type"].to_numpy(dtype=str)
                line += f", balanced accuracy {compute_accuracy(features, labels):.3f}"
            print(line)
        print(f"speed-up: {results['scikit-learn'][1] / results['satl'][1]:.2f}")


if __name__ == "__main__":
    main()
