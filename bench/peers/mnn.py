"""Mutual nearest neighbours (Haghverdi et al. 2018) and a random forest, as the paper runs them.

Feature i of one species is taken for feature i of the other, and no target label is used.
"""
import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from cases import Case, Floats, Labels, labels_of

NEIGHBOURS = 20


def corrections(reference: Floats, batch: Floats) -> Floats:
    neighbour_count = min(NEIGHBOURS, len(batch))
    forward = NearestNeighbors(n_neighbors=neighbour_count).fit(reference).kneighbors_graph(batch)
    backward = NearestNeighbors(n_neighbors=neighbour_count).fit(batch).kneighbors_graph(reference)
    mutual = forward.multiply(backward.T).tocsr()
    paired = mutual.getnnz(axis=1) > 0
    shifts = normalize(mutual[paired], norm="l1") @ reference - batch[paired]
    # mnnpy's kernel takes the dot product where the method has a squared distance.
    kernel = np.exp(-batch @ batch[paired].T)
    return (normalize(kernel / kernel[paired].sum(axis=0), norm="l1") @ shifts).astype(np.float32)


def stretches(reference: Floats, batch: Floats, shifts: Floats) -> Floats:
    """Lengthens each shift until its cell keeps its quantile along the shift's direction."""
    directions = normalize(shifts)

    def along(cells: Floats, rows: slice) -> tuple[Floats, Floats]:
        offsets = directions[rows] @ cells.T - (directions[rows] * batch[rows]).sum(axis=1)[:, None]
        distances = (cells**2).sum(axis=1) - 2 * batch[rows] @ cells.T
        return offsets, normalize(np.exp(offsets**2 - distances), norm="l1")

    reach = np.empty(len(batch), dtype=np.float32)
    for first in range(0, len(batch), 128):
        rows = slice(first, first + 128)
        offsets, weights = along(batch, rows)
        quantiles = (weights * (offsets <= 0)).sum(axis=1, keepdims=True)
        offsets, weights = along(reference, rows)
        order = offsets.argsort(axis=1)
        below = (np.take_along_axis(weights, order, 1).cumsum(axis=1) <= quantiles).sum(axis=1)
        each = np.arange(len(order))
        reach[rows] = offsets[each, order[each, below.clip(max=len(reference) - 1)]]
    return np.fmax(1, reach / np.linalg.norm(shifts, axis=1))


def predict(case: Case) -> list[Labels]:
    source, target = map(normalize, (case.source.X, case.target.X))
    merged = source
    for batch in target[~case.unlabelled], target[case.unlabelled]:
        shifts = corrections(merged, batch)
        merged = np.vstack([merged, batch + shifts * stretches(merged, batch, shifts)[:, None]])
    forest = RandomForestClassifier(random_state=0).fit(source, labels_of(case.source))
    return [forest.predict(merged[-case.unlabelled.sum():])]
