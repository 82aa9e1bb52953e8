"""The inputs of the comparison, and how an answer is scored."""
import itertools
import random
from dataclasses import dataclass
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
from anndata import AnnData
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Codes = NDArray[np.int64]
Labels = NDArray[np.str_]

UNLABELLED_TASKS = ("baron_human", "segerstolpe_human")


@dataclass(frozen=True)
class Case:
    """All that a method is given. Labels are in obs["label"]; an empty one is to be predicted."""

    source: AnnData
    target: AnnData
    holds_counts: bool
    orthologs: Path | None = None

    @property
    def types(self) -> Labels:
        return np.unique(labels_of(self.source))

    @property
    def unlabelled(self) -> NDArray[np.bool_]:
        return labels_of(self.target) == ""

    def codes(self, cells: AnnData) -> Codes:
        return np.searchsorted(self.types, labels_of(cells))


@dataclass(frozen=True)
class Truth:
    """The labels of a case's unlabelled cells."""

    labels: Labels
    masked: tuple[str, ...] = ()

    def score(self, predicted: Labels) -> float:
        """H if types are masked, else the balanced accuracy."""
        recalls = pd.Series(predicted == self.labels).groupby(self.labels).mean()
        if not self.masked:
            return float(recalls.mean())
        hidden = recalls.index.isin(self.masked)
        seen, unseen = recalls[~hidden].mean(), recalls[hidden].mean()
        return float(2 * seen * unseen / (seen + unseen)) if seen + unseen else 0.0


def labels_of(cells: AnnData) -> Labels:
    return np.asarray(cells.obs["label"], dtype=str)


def with_labels(cells: AnnData, labels: Labels) -> AnnData:
    obs = pd.DataFrame({"label": labels}, index=cells.obs_names)
    return AnnData(cells.X.copy(), obs=obs, var=cells.var[[]])


def read_counts(data: Path, name: str) -> AnnData:
    cells = anndata.read_h5ad(data / "counts" / f"{name}.h5ad")
    return with_labels(cells, np.asarray(cells.obs["cell_type"], dtype=str))


def read_features(path: Path) -> AnnData:
    table = pd.read_csv(path, index_col=0)
    return AnnData(table.select_dtypes("number").astype(np.float32),
                   obs=table.select_dtypes(exclude="number"))


def of_shared_types(source: AnnData, target: AnnData) -> AnnData:
    return source[np.isin(labels_of(source), labels_of(target))].copy()


def masked_cases(data: Path, task: str, splits: int) -> list[tuple[Case, Truth]]:
    """The paper's protocol: two types lose their training cells, and the test cells are scored."""
    source, target = (read_features(data / "features" / task / f"{side}.csv.gz")
                      for side in ("source", "target"))
    is_test = (target.obs["split"] == "test").to_numpy()
    labels = labels_of(target)
    pairs = list(itertools.combinations(sorted(set(labels.tolist())), 2))
    random.Random(task).shuffle(pairs)
    cases = []
    for masked in pairs[:splits]:
        kept = is_test | ~np.isin(labels, masked)
        given = with_labels(target[kept], np.where(is_test, "", labels)[kept])
        cases.append((Case(source, given, False), Truth(labels[is_test], masked)))
    return cases


def unlabelled_case(data: Path, task: str, shared_types: bool) -> tuple[Case, Truth]:
    """No target label, and the ortholog table."""
    source, target = read_counts(data, "baron_mouse"), read_counts(data, task)
    case = Case(of_shared_types(source, target) if shared_types else source,
                with_labels(target, np.full(target.n_obs, "")), True,
                data / "genes" / "human_mouse_orthologs.csv")
    return case, Truth(labels_of(target))
