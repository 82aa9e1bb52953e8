"""The types of the keyword arguments. Their defaults and ranges are those of the command."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, Literal, TypeAlias, TypedDict

import numpy as np
import pandas as pd

FilePath: TypeAlias = str | PathLike[str]
Annotation: TypeAlias = FilePath | Mapping[Any, Any] | pd.Series | np.ndarray | Sequence[Any]
LabelMap: TypeAlias = FilePath | Mapping[str, str | Sequence[str]] | pd.DataFrame
Orthologs: TypeAlias = FilePath | pd.DataFrame | Sequence[tuple[str, str]]
ValueKind: TypeAlias = Literal["auto", "counts", "log", "features"]
Projector: TypeAlias = Literal["pca", "seurat", "lpp", "lsi", "scetm", "dca"]


class PredictOptions(TypedDict, total=False):
    clusters: Annotation | None
    cluster_column: str
    batch: Annotation | None
    batch_column: str
    min_confidence: float
    input: ValueKind
    layer: str
    obsm: str
    genome: str
    gene_column: str
    exclude_genes: str
    target_input: ValueKind
    target_layer: str
    target_obsm: str
    target_genome: str
    target_gene_column: str
    target_exclude_genes: str
    threads: int
    seed: int
    quiet: bool


class TransferOptions(PredictOptions, total=False):
    source_labels: Annotation | None
    source_label_column: str
    target_labels: Annotation | None
    target_label_column: str
    label_map: LabelMap | None
    orthologs: Orthologs | None
    self_check: bool
    embedding: str
    source_input: ValueKind
    source_layer: str
    source_obsm: str
    source_genome: str
    source_gene_column: str
    source_exclude_genes: str
    projector: Projector
    source_projector: Projector
    target_projector: Projector
    components: int
    variable_genes: int
    training_steps: int
    dca_noise: Literal["zinb", "nb"]
    dca_features: Literal["denoised", "bottleneck"]
    method: Literal["discover", "paper", "supervised"]
    alpha: float | Literal["auto"]
    axes: int
    balance: int
    min_genes: int
    max_genes: int
    max_mito: float
    mito_genes: str | Sequence[str]
