"""Simulated species, and the command that SATL_COMMAND names as the oracle."""

import os
import subprocess
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
import scipy.sparse

COMMAND = Path(os.environ.get("SATL_COMMAND", "build/bin/satl")).resolve()
TYPES = ["alpha", "beta", "delta", "NK/T", "ductal, early"]


def simulate_species(name, gene_count, seed):
    """Each type has its own marker genes. `some` labels half of the cells of three types."""
    random = np.random.default_rng(seed)
    codes = np.arange(250) % len(TYPES)
    is_marker = np.arange(gene_count) % 10 == codes[:, None]
    counts = random.poisson(random.uniform(0.5, 2, gene_count) * np.where(is_marker, 6, 1))
    obs = pd.DataFrame(index=[f"{name}_{cell}" for cell in range(len(codes))])
    obs["truth"] = pd.Categorical.from_codes(codes, TYPES)
    obs["some"] = obs["truth"].where((codes < 3) & (np.arange(len(codes)) % 2 == 0))
    obs["leiden"] = codes
    var = pd.DataFrame(index=[f"Gene{gene}" for gene in range(gene_count)])
    return anndata.AnnData(scipy.sparse.csr_matrix(counts, dtype=np.float32), obs, var)


@pytest.fixture
def source():
    data = simulate_species("mouse", 150, seed=1)
    data.obs = data.obs[["truth"]].rename(columns={"truth": "cell_type"})
    return data


@pytest.fixture
def target():
    return simulate_species("human", 180, seed=2)


@pytest.fixture
def run_command(tmp_path):
    """Runs a subcommand on .h5ad files of the inputs, and returns its output directory."""

    def run(name, flags, **inputs):
        for role, data in inputs.items():
            data.copy().write_h5ad(tmp_path / f"{role}.h5ad")
            flags = [*flags, f"--{role}", f"{role}.h5ad"]
        subprocess.run([COMMAND, name, *flags, "--out", name], cwd=tmp_path, check=True)
        return tmp_path / name

    return run
