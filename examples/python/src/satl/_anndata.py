"""Presents an AnnData object to the library, which chooses its layer, genes and columns."""

import os
from collections.abc import Mapping
from functools import cache, partial
from typing import Any

import anndata
import h5py
import numpy as np
import pandas as pd
import scipy.sparse

from . import _core

BORROWED_TYPES = (np.float32, np.float64, np.int32, np.int64)


def format_value(value: object) -> str:
    """The text that the library reads for `value` from a file."""
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, float | np.floating):
        return np.format_float_positional(value, trim="-")
    return str(value)


def format_column(values: Any) -> list[str]:
    """One string per value; "" for a missing one."""
    column = pd.Series(values)
    if column.dtype == object:  # Its values may be unhashable.
        column = column.map(format_value, na_action="ignore")
    codes, unique_values = pd.factorize(column.array)
    texts = [*map(format_value, unique_values), ""]  # The code of a missing value is -1.
    return np.array(texts, dtype=object)[codes].tolist()


def make_frame(frame: pd.DataFrame, extra_columns: Mapping[str, Any]) -> _core.Frame:
    columns = [*frame.items(), *extra_columns.items()]
    readers = {str(name): partial(format_column, values) for name, values in columns}
    return _core.Frame(frame.index.astype(str).fillna("").tolist(), readers)


def convert_values(values: Any, location: str) -> np.ndarray:
    """`values` itself if the library reads its type, and otherwise a copy as floats."""
    array = np.asarray(values)
    if array.dtype.kind not in "biuf":
        raise _core.InputError(f"{location} must hold real numbers, got dtype {array.dtype}")
    if array.dtype not in BORROWED_TYPES:
        return array.astype(np.float32 if array.itemsize <= 2 else np.float64)
    return np.require(array, requirements="A")


def can_stream(file: h5py.File) -> bool:
    """Whether opening `file.filename` again gives the same contents."""
    return (
        file.mode == "r"
        and file.driver == "sec2"
        and os.path.exists(file.filename)
        and os.path.samestat(os.fstat(file.id.get_vfd_handle()), os.stat(file.filename))
    )


def open_layer(matrix: Any, location: str) -> _core.Rows | _core.FileElement:
    is_sparse_dataset = isinstance(matrix, anndata.abc.CSRDataset | anndata.abc.CSCDataset)
    element = matrix.group if is_sparse_dataset else matrix
    if isinstance(element, h5py.HLObject) and can_stream(element.file):
        return _core.FileElement(element.file.filename, element.name.lstrip("/"))
    if is_sparse_dataset:
        matrix = matrix.to_memory()
    elif hasattr(matrix, "compute"):  # A Dask array, whose blocks may be sparse.
        matrix = matrix.compute()
    elif isinstance(matrix, pd.DataFrame):
        matrix = matrix.to_numpy()
    if len(matrix.shape) != 2:
        raise _core.InputError(f"{location} must have 2 dimensions, got shape {matrix.shape}")
    if not scipy.sparse.issparse(matrix):
        values = convert_values(matrix, location)
        return _core.borrow_dense(values if min(values.strides) > 0 else values.copy())
    is_gene_major = matrix.format == "csc"
    matrix = matrix if is_gene_major else matrix.tocsr()
    return _core.borrow_compressed(
        matrix.indptr.astype(np.int64),
        np.ascontiguousarray(matrix.indices[: matrix.nnz]),
        np.ascontiguousarray(convert_values(matrix.data[: matrix.nnz], location)),
        matrix.shape[0 if is_gene_major else 1],
        is_gene_major,
    )


def make_annotated_matrix(
    data: anndata.AnnData, origin: str, extra_columns: Mapping[str, Any]
) -> _core.AnnotatedMatrix:
    """`extra_columns` are read like those of `data.obs`. No matrix is accessed yet."""

    def defer(name: str, get_matrix: Any) -> Any:
        return cache(lambda: open_layer(get_matrix(), f"{origin}: {name}"))

    layers = {}
    if has_main_layer(data):
        layers["X"] = defer("X", lambda: data.X)
    if (raw := data.raw) is not None:
        layers["raw"] = defer("raw", lambda: raw.X)
    for key in filter(None, data.layers.keys()):  # The key None is X.
        name = f"layers/{key}" if key in layers else key
        layers[name] = defer(name, partial(data.layers.__getitem__, key))
    return _core.AnnotatedMatrix(
        origin,
        make_frame(data.obs, extra_columns),
        make_frame(data.var, {}),
        None if raw is None else make_frame(raw.var, {}),
        layers,
        {key: defer(key, partial(data.obsm.__getitem__, key)) for key in data.obsm},
    )


def has_main_layer(data: anndata.AnnData) -> bool:
    """Unlike `data.X`, this copies no values of a view."""
    if not data.isbacked:
        return None in data.layers
    if not data.file.is_open:
        data.file.open()
    return "X" in data.file


def materialize_view(data: anndata.AnnData) -> None:
    """Does in place what any assignment to a view does, and for a backed view too."""
    if data.is_view:
        data._init_as_actual(data.to_memory() if data.isbacked else data.copy())
