"""Turns keyword arguments into the command's flags, which the command's parser then validates."""

import csv
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import anndata
import pandas as pd
from pandas.api.types import is_list_like

from . import _core
from ._anndata import format_column, make_annotated_matrix
from ._console import flag_to_keyword

# Positional arguments and the methods of the result take their place.
RESERVED_KEYWORDS = {"help", "model", "out", "report", "source", "target"}
# The input that each annotation describes, and the header of its values in a table.
ANNOTATIONS = {
    "source_labels": ("source", "label"),
    "target_labels": ("target", "label"),
    "clusters": ("target", "cluster"),
    "batch": ("target", "batch"),
}


class FlagBuilder:
    """Passes one value per cell as a column, and other objects as CSV files in `directory`."""

    def __init__(self, inputs: Mapping[str, anndata.AnnData], directory: Path) -> None:
        for role, data in inputs.items():
            if not isinstance(data, anndata.AnnData):
                raise TypeError(f"{role} must be an AnnData object, got {type(data).__name__}")
        self._inputs = inputs
        self._directory = directory
        self._columns: dict[str, dict[str, Any]] = {role: {} for role in inputs}

    def make_flags(self, options: Mapping[str, Any], accepted_flags: Iterable[str]) -> list[str]:
        flag_by_keyword = {flag_to_keyword(flag): flag for flag in accepted_flags}
        keywords = sorted(flag_by_keyword.keys() - RESERVED_KEYWORDS)
        flags = ["--out=.", *(f"--{role}={role}" for role in self._inputs)]
        for keyword, value in options.items():
            if keyword not in keywords:
                raise TypeError(
                    f"unexpected keyword argument {keyword!r}; expected one of {', '.join(keywords)}"
                )
            texts = self._format_option(keyword, value)
            flags += [f"{flag_by_keyword[keyword]}={text}" for text in texts if text]
        return flags

    def make_matrix(self, role: str) -> _core.AnnotatedMatrix:
        """The input, with the columns that `make_flags` added."""
        return make_annotated_matrix(self._inputs[role], role, self._columns[role])

    def _format_option(self, keyword: str, value: Any) -> list[str]:
        if value is None:
            return []
        if not is_list_like(value):
            return [os.fspath(value) if isinstance(value, os.PathLike) else str(value)]
        if keyword in ANNOTATIONS:
            return [self._add_annotation(keyword, value)]
        if keyword in ("label_map", "orthologs"):
            if isinstance(value, Mapping | pd.Series):
                value = make_pairs(value, ["from", "to"]).explode("to")
            elif not isinstance(value, pd.DataFrame):
                value = pd.DataFrame(list(value), columns=["from", "to"])
            return [self._write_table(keyword, value)] if len(value) else []
        return [str(item) for item in value]

    def _add_annotation(self, keyword: str, values: Any) -> str:
        role, header = ANNOTATIONS[keyword]
        cells = self._inputs[role].obs_names
        if isinstance(values, pd.DataFrame):
            has_key_index = values.index.name is not None or values.index.dtype.kind not in "iu"
            return self._write_table(keyword, values.reset_index() if has_key_index else values)
        if isinstance(values, Mapping) or (
            isinstance(values, pd.Series)
            and not values.index.equals(cells)
            and not values.index.equals(pd.RangeIndex(len(cells)))
        ):
            pairs = make_pairs(values, ["cell", header])
            return self._write_table(keyword, pairs) if len(pairs) else "none"
        if len(values) != len(cells):
            raise _core.InputError(
                f"`{keyword}` must have one value for each of {len(cells)} cells, got {len(values)}"
            )
        self._columns[role][f"<{keyword}>"] = values
        return f"<{keyword}>"

    def _write_table(self, keyword: str, table: pd.DataFrame) -> str:
        path = self._directory / f"<{keyword}>"
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file, quoting=csv.QUOTE_ALL)
            writer.writerow(table.columns)
            writer.writerows(zip(*(format_column(values) for _, values in table.items())))
        return str(path)


def make_pairs(mapping: Any, header: list[str]) -> pd.DataFrame:
    return pd.DataFrame(list(mapping.items()), columns=header, dtype=object)
