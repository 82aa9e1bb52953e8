"""The results of `transfer` and `predict`. Each table is that of the command's CSV file."""

from functools import cached_property

import pandas as pd

from . import _core
from ._console import Console
from ._options import FilePath


class Prediction:
    """The labels of the target's cells. Printing it shows the command's summary."""

    def __init__(self, run: _core.Run, console: Console) -> None:
        self._run = run
        self._console = console
        self.notes: list[str] = list(console.notes)
        """The automatic choices and warnings of the call."""

    def __repr__(self) -> str:
        return self._console.translate(self._run.summary).rstrip()

    @cached_property
    def model(self) -> _core.Model:
        """The model that predicted the labels."""
        return self._run.model

    @cached_property
    def labels(self) -> pd.DataFrame:
        """One row per cell, in input order, indexed by the cell's name."""
        return self._make_table("labels").set_index("cell")

    @cached_property
    def types(self) -> pd.DataFrame:
        """The target's populations, then the source types that were not found."""
        return self._make_table("types")

    @cached_property
    def clusters(self) -> pd.DataFrame:
        """The name of each of the `clusters`; empty without that option."""
        return self._make_table("clusters")

    @cached_property
    def probabilities(self) -> pd.DataFrame:
        """Cells by types. What a row lacks to 1 is the probability of "unknown"."""
        values = self._run.compute_probabilities()
        return pd.DataFrame(values, self.labels.index, self.model.types, copy=False)

    def save(self, directory: FilePath) -> None:
        """Write the files that the command writes to `--out`, under the same overwrite rules."""
        with self._console.attach() as callbacks:
            self._run.save(directory, callbacks)

    def _make_table(self, name: str) -> pd.DataFrame:
        table = pd.DataFrame(self._run.make_table(name))
        return table.mask(table == "")


class Result(Prediction):
    """A prediction, with the diagnostics of the fit."""

    @cached_property
    def next_labels(self) -> pd.DataFrame:
        """The populations whose label would help most, with their markers and typical cells."""
        return self._make_table("next_labels")

    @cached_property
    def disputed(self) -> pd.DataFrame:
        """The labelled cells that the model confidently predicts otherwise."""
        return self._make_table("disputed")

    @cached_property
    def self_check(self) -> pd.DataFrame:
        """The recall of each shared type while it is hidden; empty without `self_check=True`."""
        return self._make_table("self_check")

    @cached_property
    def label_map_draft(self) -> pd.DataFrame:
        """A source type for each type that only the target has. `label_map` accepts it."""
        return self._make_table("label_map_draft")

    def write_report(self, path: FilePath) -> None:
        """Write the HTML report. It shows the self-check if the transfer had `self_check=True`."""
        with self._console.attach() as callbacks:
            self._run.write_report(path, callbacks)
