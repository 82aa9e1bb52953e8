#!/usr/bin/env python3
"""Searches a grid of DDACL's and LPJT's parameters, and prints each setting's mean scores.

The trials are tissues of compare.py with other labelled cells, so the search favours the rivals.
"""

import argparse
import itertools
from collections.abc import Callable
from pathlib import Path

import ddacl
import lpjt
import numpy as np
import pandas as pd
from cases import Labels
from tissues import write_features
from trials import Trial, generate_tissue_trials

DRAW_INDEX = 1000
TASK_SCENARIOS = {("cortex", "two"), ("cortex", "half"), ("retina", "three"), ("flatworm", "two")}


def print_scores(
    predict: Callable[..., list[Labels]], grid: list[object], trials: list[Trial]
) -> None:
    for parameters in grid:
        scores = [trial.compute_scores(predict(trial.case, parameters)[-1]) for trial in trials]
        print(parameters, pd.DataFrame(scores).mean().round(3).to_dict(), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="has tissues/")
    parser.add_argument("cache", type=Path, help="the --cache of compare.py")
    options = parser.parse_args()
    write_features(options.data, "pca", options.cache)
    trials = [
        trial
        for trial in generate_tissue_trials(options.data, [DRAW_INDEX], "pca", options.cache)
        if (trial.task, trial.scenario) in TASK_SCENARIOS
    ]
    # DDACL's loss is unbounded, and overflows, if separation_weight is large beside ridge_weight.
    np.seterr(over="ignore", invalid="ignore")
    # The first setting of each grid is the authors'.
    ddacl_grid = itertools.product((1e-3, 1e-1, 1), (2e-3, 2e-4, 1e-2), (1e-3, 1e-2))
    print_scores(ddacl.predict, [ddacl.Parameters(*values) for values in ddacl_grid], trials)
    lpjt_grid = itertools.product((1e-5, 1e-2), (1e-5, 1e-1, 10), (120, 15, 8))
    print_scores(lpjt.predict, [lpjt.Parameters(*values) for values in lpjt_grid], trials)


if __name__ == "__main__":
    main()
