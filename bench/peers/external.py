"""The paper's external test: fit on the pancreas of Baron et al., and score another study."""

import tempfile
from pathlib import Path

import anndata
import pandas as pd
from measure import run_timed

STUDY_PATHS = {
    "muraro": "tissues/pancreas_human_muraro.h5ad",
    "segerstolpe": "counts/segerstolpe_human.h5ad",
}


def evaluate_study(
    program: Path, method: str, data_directory: Path, study: str
) -> tuple[dict[str, float], float, int]:
    """Returns the mean scores over all pairs of hidden types, the CPU seconds and the peak kB."""
    external_path = data_directory / STUDY_PATHS[study]
    target = anndata.read_h5ad(data_directory / "tissues/pancreas_human_baron.h5ad")
    is_shared_gene = target.var_names.isin(anndata.read_h5ad(external_path, backed="r").var_names)
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        target[:, is_shared_gene].copy().write_h5ad(directory / "target.h5ad")
        cpu_seconds, peak_kilobytes = run_timed([
            program, "evaluate", "--shared-types", "--method", method,
            "--source", data_directory / "counts/baron_mouse.h5ad",
            "--target", directory / "target.h5ad",
            "--external", external_path,
            "--out", directory / "out",
        ])  # fmt: skip
        means = pd.read_csv(directory / "out/splits.csv")[["S", "U", "H"]].mean()
    return dict(zip(("seen", "hidden", "h"), means, strict=True)), cpu_seconds, peak_kilobytes
