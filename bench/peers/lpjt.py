"""LPJT (Li et al. 2019): a joint projection with landmark weights, and label propagation."""

from dataclasses import dataclass

import numpy as np
import scipy.linalg
from cases import Case, Codes, Floats, Labels
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import laplacian
from semi_supervised import encode_one_hot, make_problem
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import normalize

NEIGHBOUR_COUNT = 5
ROUND_COUNT = 5
PROPAGATION_STEP_COUNT = 100
FRANK_WOLFE_STEP_COUNT = 10
MEAN_LANDMARK_WEIGHT = 0.5  # δ


@dataclass(frozen=True)
class Parameters:
    """The defaults are the best setting of tune_rivals.py."""

    locality_weight: float = 1e-5  # γ
    variance_weight: float = 10  # μ
    axis_count: int = 15


class Discrepancy:
    """The matrix R, cells × cells, of the discrepancy tr(ZᵀRZ) of weighted, projected cells Z.

    It sums the squared difference of the species' means, the same per class, and per class the mean
    squared distance of all source-target pairs. R is diagonal plus low-rank, and is never formed.
    """

    def __init__(self, source_codes: Codes, target_codes: Codes, class_count: int) -> None:
        # A group is one class in one species.
        self.groups = np.concatenate([source_codes, class_count + target_codes])
        self.group_sizes = np.bincount(self.groups, minlength=2 * class_count)
        is_shared = np.tile(self.group_sizes.reshape(2, -1).all(axis=0), 2)
        class_factors = (is_shared / self.group_sizes.clip(min=1))[self.groups]
        species_sizes = np.array([len(source_codes), len(target_codes)])
        species_factors = np.repeat([1, -1] / species_sizes, species_sizes)
        class_means = sparse.csr_array(
            (class_factors, (self.groups, np.arange(len(self.groups)))),
            shape=(2 * class_count, len(self.groups)),
        )
        means = sparse.vstack([class_means, sparse.csr_array(species_factors[None])], format="csc")
        self.means = (means / MEAN_LANDMARK_WEIGHT).astype(np.float32)
        coupling = scipy.linalg.block_diag(np.kron([[1, -2], [-2, 1]], np.eye(class_count)), 1)
        self.coupling = coupling.astype(np.float32)
        self.diagonal = (class_factors / MEAN_LANDMARK_WEIGHT**2).astype(np.float32)[:, None]

    def multiply(self, values: Floats) -> Floats:
        return self.means.T @ (self.coupling @ (self.means @ values)) + self.diagonal * values

    def fit_landmark_weights(self, projected: Floats) -> Floats:
        """Minimizes over weights in [0, 1] with a fixed mean per group, by Frank-Wolfe steps."""

        def compute_gradient(weights: Floats) -> Floats:
            return np.einsum("ij,ij->i", projected, self.multiply(weights[:, None] * projected))

        sorted_groups = np.sort(self.groups)
        ranks = np.arange(len(self.groups)) - np.searchsorted(sorted_groups, sorted_groups)
        sorted_vertex = (MEAN_LANDMARK_WEIGHT * self.group_sizes[sorted_groups] - ranks).clip(0, 1)
        weights = np.full(len(projected), MEAN_LANDMARK_WEIGHT, np.float32)
        gradient = compute_gradient(weights)
        for _ in range(FRANK_WOLFE_STEP_COUNT):
            direction = -weights
            direction[np.lexsort([gradient, self.groups])] += sorted_vertex
            gradient_change = compute_gradient(direction)
            curvature = float(direction @ gradient_change)
            if curvature <= 0:
                break
            step = min(1, max(0, -float(direction @ gradient) / curvature))
            weights += step * direction
            gradient += step * gradient_change
        return weights


def compute_graph_scatter(features: Floats, edges: list[NDArray[np.intp]]) -> Floats:
    """Returns XᵀLX for the binary symmetric graph of `edges`, each of shape 2 × count."""
    rows, columns = np.hstack(edges)
    graph = sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=(len(features),) * 2)
    return features.T @ (laplacian((graph + graph.T).sign()) @ features)


def compute_locality_scatters(features: Floats, codes: Codes) -> tuple[Floats, Floats]:
    """Returns the scatter of nearest classmates, and that of each class's closest outside pairs."""
    within_edges, between_edges = [np.empty((2, 0), np.intp)], [np.empty((2, 0), np.intp)]
    for code in np.unique(codes):
        members, others = np.flatnonzero(codes == code), np.flatnonzero(codes != code)
        if len(members) > 1:
            graph = kneighbors_graph(features[members], min(NEIGHBOUR_COUNT, len(members) - 1))
            within_edges.append(members[np.array(graph.nonzero())])
        if len(members) * len(others) > NEIGHBOUR_COUNT:
            distances = euclidean_distances(features[members], features[others], squared=True)
            # The closest pairs lie in the rows with the smallest minima.
            rows = distances.min(axis=1).argsort()[:NEIGHBOUR_COUNT]
            pairs = distances[rows].argsort(axis=None)[:NEIGHBOUR_COUNT]
            between_edges.append(
                np.array([members[rows[pairs // len(others)]], others[pairs % len(others)]])
            )
    return (
        compute_graph_scatter(features, within_edges),
        compute_graph_scatter(features, between_edges),
    )


def propagate_labels(labelled: Floats, codes: Codes, unlabelled: Floats, class_count: int) -> Codes:
    """Clamped propagation on a heat-kernel neighbour graph, with class mass normalization."""
    graph = kneighbors_graph(np.vstack([labelled, unlabelled]), NEIGHBOUR_COUNT, mode="distance")
    graph.data = np.exp(-(graph.data**2) / (2 * np.mean(graph.data**2)))
    transitions = normalize(graph.maximum(graph.T)[len(labelled) :], norm="l1")
    one_hot = encode_one_hot(codes, class_count)
    labelled_input = transitions[:, : len(labelled)] @ one_hot
    unlabelled_transitions = transitions[:, len(labelled) :]
    scores = labelled_input
    for _ in range(PROPAGATION_STEP_COUNT - 1):
        scores = labelled_input + unlabelled_transitions @ scores
    scores = normalize(scores, norm="l1", axis=0) * (one_hot.sum(axis=0) + 1)
    predicted = scores.argmax(axis=1)
    # A component of the graph without a labelled cell takes the labels of the nearest ones.
    is_unreached = ~scores.any(axis=1)
    if is_unreached.any():
        distances = euclidean_distances(unlabelled[is_unreached], labelled, squared=True)
        predicted[is_unreached] = codes[distances.argmin(axis=1)]
    return predicted


def predict(case: Case, parameters: Parameters | None = None) -> list[Labels]:
    parameters = parameters or Parameters()
    problem = make_problem(case)
    source, unlabelled, class_count = problem.source, problem.unlabelled, problem.class_count
    stacked = scipy.linalg.block_diag(source, unlabelled)
    source_width, width = source.shape[1], stacked.shape[1]
    source_within, source_between = compute_locality_scatters(source, problem.source_codes)
    target_scatter = np.cov(unlabelled.T, bias=True) * len(unlabelled)
    gamma, mu = parameters.locality_weight, parameters.variance_weight

    codes = propagate_labels(problem.labelled, problem.labelled_codes, unlabelled, class_count)
    discrepancy = Discrepancy(problem.source_codes, codes, class_count)
    weights = np.full(len(stacked), MEAN_LANDMARK_WEIGHT, np.float32)
    for _ in range(ROUND_COUNT):
        within, between = compute_locality_scatters(unlabelled, codes)
        weighted = weights[:, None] * stacked
        numerator = scipy.linalg.block_diag(
            gamma * source_between, gamma * between + mu * target_scatter
        )
        denominator = weighted.T @ discrepancy.multiply(weighted) + scipy.linalg.block_diag(
            gamma * source_within, gamma * within + mu * np.eye(len(within))
        )
        # Keeps the matrix positive definite if the source's features are collinear.
        denominator += 1e-6 * np.trace(denominator) / width * np.eye(width)
        axes = scipy.linalg.eigh(numerator, denominator)[1][:, -parameters.axis_count :]
        axes = axes.astype(np.float32)
        projected = stacked @ axes
        codes = propagate_labels(
            np.vstack([projected[: len(source)], problem.labelled @ axes[source_width:]]),
            np.concatenate([problem.source_codes, problem.labelled_codes]),
            projected[len(source) :],
            class_count,
        )
        discrepancy = Discrepancy(problem.source_codes, codes, class_count)
        weights = discrepancy.fit_landmark_weights(projected)
    return [case.types[codes]]
