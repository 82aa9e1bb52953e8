"""`transfer` and `predict` on AnnData objects."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Unpack

import anndata
import numpy as np
import pandas as pd

from . import _core
from ._anndata import materialize_view
from ._console import Console
from ._flags import FlagBuilder
from ._options import FilePath, PredictOptions, TransferOptions
from ._result import Prediction, Result


def transfer(
    source: anndata.AnnData, target: anndata.AnnData, **options: Unpack[TransferOptions]
) -> Result:
    """Label the cells of `target` with the types of `source`.

    The keywords are the options of `satl transfer`, with underscores: `source_labels`,
    `target_labels`, `clusters`, `label_map`, `orthologs`, `layer`, `seed` and so on. Labels,
    clusters and batches are a column of `obs`, a path, one value per cell, or a dict from cells or
    clusters to values.

    Adds `satl_label`, `satl_predicted`, `satl_confidence` and `satl_status` to `target.obs`,
    `satl_probabilities` to `target.obsm`, and `X_satl` to the `obsm` of both objects. A call that
    raises changes neither.
    """
    console = Console("transfer", bool(options.get("quiet")))
    with open_flag_builder(console, source=source, target=target) as builder:
        flags = builder.make_flags(options, console.flags)
        with console.attach() as callbacks:
            run, source_common = _core.run_transfer(
                flags, builder.make_matrix("source"), builder.make_matrix("target"), callbacks
            )
    materialize_view(source)
    annotate_target(target, run, console)
    if source is not target:
        source.obsm["X_satl"] = source_common
    return Result(run, console)


def predict(
    model: _core.Model | Prediction | FilePath,
    target: anndata.AnnData,
    **options: Unpack[PredictOptions],
) -> Prediction:
    """Label further cells of the target species with a model, a result or a model file.

    The keywords are the options of `satl predict`. Adds to `target` what `transfer` adds.
    """
    model_name = "<model>"
    if isinstance(model, Prediction):
        model = model.model
    elif not isinstance(model, _core.Model):
        model_name, model = os.fspath(model), _core.load_model(model)
    console = Console("predict", bool(options.get("quiet")))
    with open_flag_builder(console, target=target) as builder:
        flags = [f"--model={model_name}", *builder.make_flags(options, console.flags)]
        with console.attach() as callbacks:
            run = _core.run_predict(flags, model, builder.make_matrix("target"), callbacks)
    annotate_target(target, run, console)
    return Prediction(run, console)


@contextmanager
def open_flag_builder(console: Console, **inputs: anndata.AnnData) -> Iterator[FlagBuilder]:
    with tempfile.TemporaryDirectory(prefix="satl-") as directory:
        console.temporary_prefix = directory + os.sep
        yield FlagBuilder(inputs, Path(directory))


def annotate_target(target: anndata.AnnData, run: _core.Run, console: Console) -> None:
    """Computes every value before the first assignment. The keys are those of result.h5ad."""
    prefix = console.temporary_prefix
    run.settings = {name: value.replace(prefix, "") for name, value in run.settings.items()}
    table = run.make_table("labels")
    obs = {
        "satl_label": make_categorical(table["label"]),
        "satl_predicted": make_categorical(table["predicted"]),
        "satl_confidence": np.array(table["confidence"]),
        "satl_status": make_categorical(table["status"]),
    }
    obsm = {"X_satl": run.compute_common(), "satl_probabilities": run.compute_probabilities()}
    uns = {"satl": run.settings, "satl_probabilities_columns": run.model.types}
    materialize_view(target)
    for name, values in obs.items():
        target.obs[name] = values
    target.obsm.update(obsm)
    target.uns.update(uns)


def make_categorical(texts: list) -> pd.Categorical:
    return pd.Categorical([text or None for text in texts])
