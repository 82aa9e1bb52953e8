"""The trials of the comparison: what a method is given, and how its prediction is scored."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData
from cases import (
    UNLABELLED_TASKS,
    Case,
    Labels,
    labels_of,
    masked_cases,
    unlabelled_case,
)
from tissues import TissuePair, get_feature_path, list_tissue_pairs, read_tissue

SCENARIOS = ("two", "half", "three", "five_cells", "clusters")
MIN_SHARED_TYPE_SIZE = 5


@dataclass(frozen=True)
class Trial:
    task: str
    scenario: str
    index: int
    case: Case
    true_labels: Labels  # Of the unlabelled cells.
    hidden_types: Labels

    def compute_scores(self, predicted: Labels) -> dict[str, float]:
        """Returns the balanced accuracy on seen and on hidden types, and their harmonic mean."""
        recalls = pd.Series(predicted == self.true_labels).groupby(self.true_labels).mean()
        seen = float(recalls[recalls.index.isin(labels_of(self.case.target))].mean())
        hidden = float(recalls[recalls.index.isin(self.hidden_types)].mean())
        h_score = 2 * seen * hidden / (seen + hidden) if seen + hidden else 0.0
        return {"seen": seen, "hidden": hidden, "h": h_score}


def generate_feature_trials(data_directory: Path, pair_count: int) -> Iterator[Trial]:
    """The paper's protocol on its ready features, for `pair_count` pairs of hidden types."""
    for directory in sorted((data_directory / "features").iterdir()):
        cases = masked_cases(data_directory, directory.name, pair_count)
        for index, (case, truth) in enumerate(cases):
            yield Trial(directory.name, "two", index, case, truth.labels, np.array(truth.masked))


def list_shared_types(source: AnnData, target: AnnData) -> Labels:
    counts = pd.concat([cells.obs["label"].value_counts() for cells in (source, target)], axis=1)
    return np.sort(counts.index[(counts >= MIN_SHARED_TYPE_SIZE).all(axis=1)].to_numpy(dtype=str))


def draw_given_labels(
    true_labels: Labels, shared_types: Labels, scenario: str, generator: np.random.Generator
) -> Labels:
    """Returns `true_labels` with an empty label for each cell that `scenario` leaves unlabelled."""
    half_count = max(3, len(shared_types) // 2)
    type_counts = {"two": len(shared_types) - 2, "half": half_count, "five_cells": half_count}
    given_labels = np.full_like(true_labels, "")
    for name in generator.permutation(shared_types)[: type_counts.get(scenario, 3)]:
        cells = generator.permutation(np.flatnonzero(true_labels == name))
        cell_counts = {"five_cells": min(5, len(cells) - 1), "clusters": len(cells)}
        given_labels[cells[: cell_counts.get(scenario, len(cells) // 2)]] = name
    return given_labels


def read_pair(pair: TissuePair, extractor: str, cache_directory: Path) -> list[AnnData]:
    """Returns the source and the target: counts if `extractor` is empty, else cached features."""
    return [
        read_tissue(
            get_feature_path(path, extractor, cache_directory) if extractor else path,
            pair.label_column,
            pair.label_map,
        )
        for path in (pair.source_path, pair.target_path)
    ]


def generate_tissue_trials(
    data_directory: Path, draw_indices: Iterable[int], extractor: str, cache_directory: Path
) -> Iterator[Trial]:
    """Every type of both species is present. Each of `draw_indices` seeds one choice of labels."""
    for pair in list_tissue_pairs(data_directory):
        source, target = read_pair(pair, extractor, cache_directory)
        true_labels, shared_types = labels_of(target), list_shared_types(source, target)
        for scenario in SCENARIOS:
            for index in draw_indices:
                seed = zlib.crc32(f"{pair.name} {scenario} {index}".encode())
                generator = np.random.default_rng(seed)
                given_labels = draw_given_labels(true_labels, shared_types, scenario, generator)
                obs = target.obs.assign(label=given_labels)
                if scenario == "clusters":
                    obs["cluster"] = [f"k{code}" for code in pd.factorize(true_labels)[0]]
                case = Case(source, AnnData(target.X, obs=obs, var=target.var), not extractor)
                hidden_types = np.setdiff1d(shared_types, given_labels)
                yield Trial(
                    pair.name, scenario, index, case, true_labels[case.unlabelled], hidden_types
                )


def generate_homolog_trials(data_directory: Path) -> Iterator[Trial]:
    """Counts and a table of gene pairs, without any target label."""
    for pair in list_tissue_pairs(data_directory):
        source, target = (
            read_tissue(path, pair.label_column, pair.label_map)
            for path in (pair.source_path, pair.target_path)
        )
        true_labels, shared_types = labels_of(target), list_shared_types(source, target)
        target.obs["label"] = ""
        case = Case(source, target, True, pair.homologs_path)
        yield Trial(pair.name, "homologs", 0, case, true_labels, shared_types)
    for task in UNLABELLED_TASKS:
        case, truth = unlabelled_case(data_directory, task, shared_types=False)
        yield Trial(task, "homologs", 0, case, truth.labels, np.unique(truth.labels))
