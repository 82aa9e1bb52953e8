"""Simulates ready features of two species that share a tree of cell types."""

from pathlib import Path

import anndata
import numpy as np
import pandas as pd

STATE_COUNT = 24


def write_features(directory: Path, role: str, cell_count: int, feature_count: int, type_count: int) -> Path:
    """Writes the `role` "source" or "target", unless its file exists.

    The rarest type has a thirtieth of the cells of the commonest. A target has labels for half of
    the cells of four in five types.
    """
    path = directory / f"{role}_{cell_count}_cells_{feature_count}_features_{type_count}_types.h5ad"
    if path.exists():
        return path
    tissue, species = np.random.default_rng(0), np.random.default_rng(1 + (role == "target"))
    centres = np.zeros((type_count, STATE_COUNT))
    for child in range(1, type_count):
        centres[child] = centres[tissue.integers(child)] + (1 + tissue.random()) * tissue.normal(size=STATE_COUNT)
    shares = np.geomspace(30, 1, type_count)
    types = species.choice(type_count, cell_count, p=shares / shares.sum())
    states = centres[types] - centres.mean(axis=0) + 0.5 * species.normal(size=(cell_count, STATE_COUNT))
    values = states @ species.normal(size=(STATE_COUNT, feature_count))
    values += species.normal(size=values.shape)
    truth = np.char.add("type_", types.astype(str))
    is_hidden = (role == "target") & ((species.random(cell_count) < 0.5) | (types % 5 == 3))
    annotations = pd.DataFrame(
        {"label": np.where(is_hidden, "", truth), "truth": truth}, [f"cell_{i}" for i in range(cell_count)]
    )
    anndata.AnnData(values.astype("f4"), annotations).write_h5ad(path)
    return path
