"""DDACL (Yao et al. 2020): one linear projection per species and a shared softmax classifier.

The parameters are one matrix: the rows of the source projection, those of the target projection,
the transposed classifier, and a last row that starts with the classifier's intercepts.
"""

from dataclasses import dataclass

import numpy as np
import scipy.linalg
import scipy.optimize
from cases import Case, Codes, Floats, Labels
from numpy.typing import NDArray
from semi_supervised import Problem, encode_one_hot, make_problem

Doubles = NDArray[np.float64]

AXIS_COUNT = 100
ROUND_COUNT = 5
LINE_SEARCH_COUNT = 20


@dataclass(frozen=True)
class Parameters:
    """The defaults are the best setting of tune_rivals.py."""

    alignment_weight: float = 1e-1  # β
    separation_weight: float = 2e-3  # τ
    ridge_weight: float = 1e-2  # λ


@dataclass(frozen=True)
class LabelledCells:
    """One cross-entropy term."""

    features: Floats
    codes: Codes
    projection_rows: slice


def compute_class_means(
    features: Floats, codes: Codes, class_count: int
) -> tuple[Doubles, Doubles]:
    """Returns the means, which are zero for an empty class, and the cell counts."""
    counts = np.bincount(codes, minlength=class_count).astype(np.float64)
    return encode_one_hot(codes, class_count).T @ features / counts.clip(min=1)[:, None], counts


def compute_separation(means: Doubles) -> Doubles:
    """Returns ZᵀLZ for the normalized Laplacian L of the complete graph on the rows of `means`."""
    centred = means - means.mean(axis=0)
    return centred.T @ centred * len(means) / max(1, len(means) - 1)


def compute_penalty(problem: Problem, pseudo_labels: Codes, parameters: Parameters) -> Doubles:
    """Returns Q such that the alignment and separation terms are tr(PᵀQP) / 2."""
    target = np.vstack([problem.labelled, problem.unlabelled])
    target_codes = np.concatenate([problem.labelled_codes, pseudo_labels])
    source_means, source_counts = compute_class_means(
        problem.source, problem.source_codes, problem.class_count
    )
    target_means, target_counts = compute_class_means(target, target_codes, problem.class_count)
    is_shared = target_counts > 0
    differences = np.vstack(
        [
            np.concatenate([problem.source.mean(axis=0), -target.mean(axis=0)]),
            np.hstack([source_means, -target_means])[is_shared],
        ]
    )
    # The MMD matrix is a sum of outer products e·eᵀ, so it has the norm of their Gram matrix.
    class_products = 1 / source_counts[is_shared] + 1 / target_counts[is_shared]
    marginal_product = 1 / len(problem.source) + 1 / len(target)
    mmd_norm = np.sqrt((class_products**2).sum() + (1 + 2 * is_shared.sum()) * marginal_product**2)
    separation = scipy.linalg.block_diag(
        compute_separation(source_means), compute_separation(target_means[is_shared])
    )
    return (
        parameters.alignment_weight / mmd_norm * differences.T @ differences
        - parameters.separation_weight * separation
    )


def compute_logits(weights: Doubles, features: Floats, rows: slice, class_count: int) -> Floats:
    """Returns classes × cells."""
    coefficients = weights[-1 - class_count : -1] @ weights[rows].T
    intercepts = weights[-1, :class_count, None]
    return coefficients.astype(np.float32) @ features.T + intercepts.astype(np.float32)


def compute_loss(
    flat_weights: Doubles, terms: list[LabelledCells], penalty: Doubles, ridge_weight: float
) -> tuple[float, Doubles]:
    """Returns the loss and its gradient."""
    weights = flat_weights.reshape(-1, AXIS_COUNT)
    classifier_rows = slice(len(penalty), -1)
    class_count = len(weights[classifier_rows])
    gradient = ridge_weight * weights
    gradient[-1] = 0
    gradient[: len(penalty)] += penalty @ weights[: len(penalty)]
    loss = float((gradient * weights).sum()) / 2
    for term in terms:
        logits = compute_logits(weights, term.features, term.projection_rows, class_count)
        logits -= logits.max(axis=0)
        residuals = np.exp(logits.clip(min=-50))  # The bound avoids subnormal numbers.
        totals = residuals.sum(axis=0)
        true_entries = term.codes, np.arange(len(term.codes))
        loss += float((np.log(totals) - logits[true_entries]).mean(dtype=np.float64))
        residuals /= totals
        residuals[true_entries] -= 1
        coefficient_gradient = residuals @ term.features / len(term.codes)
        gradient[term.projection_rows] += coefficient_gradient.T @ weights[classifier_rows]
        gradient[classifier_rows] += coefficient_gradient @ weights[term.projection_rows]
        gradient[-1, :class_count] += residuals.mean(axis=1)
    return loss, gradient.ravel()


def predict(case: Case, parameters: Parameters | None = None) -> list[Labels]:
    parameters = parameters or Parameters()
    problem = make_problem(case)
    source_width = problem.source.shape[1]
    width = source_width + problem.labelled.shape[1]
    source = LabelledCells(problem.source, problem.source_codes, slice(0, source_width))
    target = LabelledCells(problem.labelled, problem.labelled_codes, slice(source_width, width))

    def minimize_loss(start: Doubles, terms: list[LabelledCells], penalty: Doubles) -> Doubles:
        return scipy.optimize.minimize(
            compute_loss,
            start.ravel(),
            (terms, penalty, parameters.ridge_weight),
            method="CG",
            jac=True,
            options={"maxiter": LINE_SEARCH_COUNT},
        ).x.reshape(start.shape)

    def predict_codes(weights: Doubles) -> Codes:
        return compute_logits(
            weights, problem.unlabelled, target.projection_rows, problem.class_count
        ).argmax(axis=0)

    shape = width + problem.class_count + 1, AXIS_COUNT
    weights = np.random.default_rng(0).normal(scale=0.01, size=shape)
    codes = predict_codes(minimize_loss(weights, [target], np.zeros((width, width))))
    for _ in range(ROUND_COUNT):
        penalty = compute_penalty(problem, codes, parameters)
        weights = minimize_loss(weights, [source, target], penalty)
        codes = predict_codes(weights)
    return [case.types[codes]]
