#!/usr/bin/env python3
"""How satl fares on baron_human with part of the ortholog table, or with a shuffled one."""
import argparse
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from cases import Case, Truth, unlabelled_case, with_labels
from measure import run_satl


def score(case: Case, truth: Truth, table: pd.DataFrame | None, program: Path) -> float:
    """NaN where satl refuses the table."""
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        if table is not None:
            table.to_csv(file.name, index=False)
        case = replace(case, orthologs=None if table is None else Path(file.name))
        try:
            return truth.score(run_satl(case, program, "discover").answers[-1])
        except subprocess.CalledProcessError:
            return np.nan


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("satl", type=Path, help="the satl program")
    parser.add_argument("data", type=Path, help="the folder with counts/ and genes/")
    options = parser.parse_args()
    case, truth = unlabelled_case(options.data, "baron_human", shared_types=False)
    table = pd.read_csv(case.orthologs, names=["human", "mouse"]).dropna()
    for share in 0.25, 0.1:
        scores = np.array([score(case, truth, table.sample(frac=share, random_state=seed), options.satl)
                           for seed in range(20)])
        print(f"no labels, {share:.0%} of the table: mean {np.nan_to_num(scores).mean():.3f}, lowest "
              f"{np.nanmin(scores):.3f}; {np.isnan(scores).sum()} of 20 refused, and scored as 0")

    shuffled = table.assign(mouse=np.random.default_rng(0).permutation(table["mouse"]))
    print(f"no labels, shuffled table: {score(case, truth, shuffled, options.satl):.3f}")
    given = pd.read_csv(options.data / "counts" / "baron_human_partial_labels.csv",
                        keep_default_na=False).iloc[:, 1].to_numpy(dtype=str)
    case = replace(case, target=with_labels(case.target, given))
    truth = Truth(truth.labels[case.unlabelled])
    for name, pairs in ("no", None), ("shuffled", shuffled), ("whole", table):
        print(f"partial labels, {name} table: {score(case, truth, pairs, options.satl):.3f}")


if __name__ == "__main__":
    main()
