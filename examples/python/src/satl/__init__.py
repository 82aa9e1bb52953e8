"""Carries cell-type labels from one species to another, without gene orthologs."""

from importlib.metadata import version

from ._cdspp import Cdspp
from ._core import Error, InputError, Model, OutputError, load_model
from ._result import Prediction, Result
from ._transfer import predict, transfer

__version__ = version("satl")

__all__ = [
    "Cdspp",
    "Error",
    "InputError",
    "Model",
    "OutputError",
    "Prediction",
    "Result",
    "load_model",
    "predict",
    "transfer",
]
