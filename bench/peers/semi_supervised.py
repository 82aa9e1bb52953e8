"""The input of DDACL and LPJT: unit feature rows and integer class codes."""

from dataclasses import dataclass

import numpy as np
from cases import Case, Codes, Floats
from numpy.typing import NDArray
from sklearn.preprocessing import normalize


@dataclass(frozen=True)
class Problem:
    source: Floats
    source_codes: Codes
    labelled: Floats  # The target cells with a label.
    labelled_codes: Codes
    unlabelled: Floats
    class_count: int


def make_problem(case: Case) -> Problem:
    """Centres each species and scales its rows to unit length."""
    source, target = (
        normalize(cells.X - cells.X.mean(axis=0)) for cells in (case.source, case.target)
    )
    is_unlabelled = case.unlabelled
    return Problem(
        source,
        case.codes(case.source),
        target[~is_unlabelled],
        case.codes(case.target)[~is_unlabelled],
        target[is_unlabelled],
        len(case.types),
    )


def encode_one_hot(codes: Codes, class_count: int) -> NDArray[np.float32]:
    return np.eye(class_count, dtype=np.float32)[codes]
