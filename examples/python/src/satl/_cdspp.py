"""CDSPP on two plain feature matrices."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._anndata import convert_values


@dataclass(eq=False)
class Cdspp:
    """Maps two feature spaces into a common one, from the classes that are labelled in both.

    `alpha` is the ridge penalty, `axes` the maximum number of axes (0 keeps all), and `balance`
    the number of rows per class to fit on (0 disables resampling). With `two_step`, the unlabelled
    target rows get pseudo-labels for the fit, as in the paper.
    """

    alpha: float = _core.DEFAULT_ALPHA
    axes: int = _core.DEFAULT_AXES
    balance: int = _core.DEFAULT_BALANCE
    two_step: bool = False
    seed: int = 0
    _model: _core.CdsppModel | None = field(default=None, init=False, repr=False)

    def fit(
        self,
        source: ArrayLike,
        source_labels: ArrayLike,
        target: ArrayLike,
        target_labels: ArrayLike,
    ) -> Self:
        """A row is a sample. Labels are integers, and a negative one marks an unlabelled row."""
        self._model = _core.fit_cdspp(
            convert_rows(source, "source"),
            convert_labels(source_labels, "source_labels"),
            convert_rows(target, "target"),
            convert_labels(target_labels, "target_labels"),
            self.alpha,
            self.axes,
            self.balance,
            self.two_step,
            self.seed,
            lambda: None,  # Entering a Python function runs pending signal handlers.
        )
        return self

    @property
    def classes_(self) -> NDArray[np.int64]:
        """The labels that the fit has seen."""
        return np.array(self._get_model().labels, np.int64)

    def predict(self, target: ArrayLike) -> NDArray[np.int64]:
        """Per row, the label of the nearest class centre; -1 for a row of zeros."""
        return np.array(self._get_model().predict(convert_rows(target, "target")), np.int64)

    def transform_source(self, source: ArrayLike) -> NDArray[np.float64]:
        """Unit rows in the common space."""
        return self._get_model().transform_source(convert_rows(source, "source"))

    def transform_target(self, target: ArrayLike) -> NDArray[np.float64]:
        """Unit rows in the common space."""
        return self._get_model().transform_target(convert_rows(target, "target"))

    def _get_model(self) -> _core.CdsppModel:
        if self._model is None:
            raise _core.Error("this Cdspp is not fitted; call fit() first")
        return self._model


def convert_rows(rows: ArrayLike, name: str) -> NDArray[np.float64]:
    array = convert_values(rows, name)
    if array.ndim != 2:
        raise _core.InputError(f"{name} must have 2 dimensions, got shape {array.shape}")
    return np.ascontiguousarray(array, np.float64)


def convert_labels(labels: ArrayLike, name: str) -> list[int]:
    array = np.asarray(labels)
    if array.ndim != 1 or array.dtype.kind not in "iu":
        raise _core.InputError(
            f"{name} must be a vector of integers, got dtype {array.dtype} and shape {array.shape}"
        )
    return array.tolist()
