"""Reads the pairs of tissues, and makes the features that the rivals get in place of counts."""

from dataclasses import dataclass
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
from anndata import AnnData
from cases import Floats
from scipy import sparse

VARIABLE_GENE_COUNT = 2000
MAX_LOG_VALUE = 30


@dataclass(frozen=True)
class TissuePair:
    name: str
    source_path: Path
    target_path: Path
    label_column: str
    label_map: dict[str, str]
    homologs_path: Path


def list_tissue_pairs(data_directory: Path) -> list[TissuePair]:
    """Returns the cross-species rows of tissues/tasks.csv."""
    directory = data_directory / "tissues"
    rows = pd.read_csv(directory / "tasks.csv", keep_default_na=False).query("kind == 'species'")
    return [
        TissuePair(
            row.task,
            directory / row.source,
            directory / row.target,
            row.label_column,
            dict(pd.read_csv(directory / row.label_map).to_numpy()) if row.label_map else {},
            directory / row.homologs,
        )
        for row in rows.itertuples()
    ]


def read_tissue(path: Path, label_column: str, label_map: dict[str, str]) -> AnnData:
    """Returns the cells shuffled and renamed, with no annotation but `label` and `donor`."""
    cells = anndata.read_h5ad(path)
    order = np.random.default_rng(0).permutation(cells.n_obs)
    labels = cells.obs[label_column].astype(str).replace(label_map)
    obs = cells.obs.filter(["donor"]).assign(label=labels).iloc[order]
    obs.index = [f"c{index}" for index in range(cells.n_obs)]
    return AnnData(cells.X[order].astype(np.float32), obs=obs, var=cells.var[[]])


def undo_logarithm(values: sparse.csr_matrix) -> sparse.csr_matrix:
    """Counts pass through."""
    return values.expm1() if values.max() < MAX_LOG_VALUE else values


def standardize_variable_genes(values: sparse.csr_matrix) -> Floats:
    """Returns z-scores, clipped at 10, of the log values of the most dispersed genes."""
    values = undo_logarithm(values[:, values.getnnz(axis=0) >= 5])
    values = sparse.diags(1e4 / np.asarray(values.sum(axis=1)).ravel().clip(min=1e-9)) @ values
    means = np.asarray(values.mean(axis=0)).ravel()
    dispersions = pd.Series(
        np.log(np.asarray(values.power(2).mean(axis=0)).ravel() / means - means)
    )
    bins = dispersions.groupby(pd.cut(np.log1p(means), 20), observed=True)
    z_scores = ((dispersions - bins.transform("mean")) / bins.transform("std")).fillna(1)
    log_values = np.log1p(values[:, z_scores.nlargest(VARIABLE_GENE_COUNT).index].toarray())
    return ((log_values - log_values.mean(axis=0)) / log_values.std(axis=0)).clip(max=10)


def get_feature_path(path: Path, extractor: str, cache_directory: Path) -> Path:
    return cache_directory / "features" / extractor / path.name


def write_features(data_directory: Path, extractor: str, cache_directory: Path) -> None:
    """Applies the function `extractor` of features.py to every tissue that the cache lacks."""
    import features  # Imported late, so that measuring satl needs no scikit-learn.

    for pair in list_tissue_pairs(data_directory):
        for path in pair.source_path, pair.target_path:
            feature_path = get_feature_path(path, extractor, cache_directory)
            if not feature_path.exists():
                cells = anndata.read_h5ad(path)
                values = standardize_variable_genes(cells.X.astype(np.float32))
                feature_path.parent.mkdir(parents=True, exist_ok=True)
                AnnData(getattr(features, extractor)(values), obs=cells.obs).write_h5ad(
                    feature_path
                )
