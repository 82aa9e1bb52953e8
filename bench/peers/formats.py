"""The file formats that main_job.py times, and how scanpy reads each."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import anndata
import scanpy

import make_counts


@dataclass
class Format:
    title: str
    ending: str
    read: Callable[[Path], anndata.AnnData]
    genes: int | None = None  # Dense formats get fewer, or scanpy would need too much memory.
    compression: str | None = None
    csc: bool = False


def read_by_cell(path: Path) -> anndata.AnnData:
    """satl always turns a CSC matrix so that it can be read cell by cell; scanpy only if asked."""
    data = scanpy.read_h5ad(path)
    data.X = data.X.tocsr()
    return data


FORMATS = [
    Format("`.h5ad`", ".h5ad", scanpy.read_h5ad),
    Format("`.h5ad`, gzip", "_gzip.h5ad", scanpy.read_h5ad, compression="gzip"),
    Format("`.h5ad`, LZF", "_lzf.h5ad", scanpy.read_h5ad, compression="lzf"),
    Format("`.h5ad`, CSC", "_csc.h5ad", scanpy.read_h5ad, csc=True),
    Format("`.h5ad`, CSC, which scanpy too turns into rows", "_csc.h5ad", read_by_cell, csc=True),
    Format("10x `.h5`", ".h5", scanpy.read_10x_h5),
    Format("10x folder", "_10x", scanpy.read_10x_mtx),
    Format("loom, 2,000 genes", ".loom", anndata.io.read_loom, genes=2000),
    Format("CSV, gzip, 2,000 genes", ".csv.gz", scanpy.read_csv, genes=2000),
]


def make_file(form: Format, counts: Path, folder: Path, cells: int) -> Path:
    """Resamples `counts`, unless an earlier run has."""
    path = folder / f"{counts.stem}_{cells}{form.ending}"
    if not path.exists():
        unfinished = path.with_name(f"unfinished_{path.name}")
        resampled = make_counts.resample(counts, cells, form.genes)
        make_counts.write(unfinished, resampled, form.compression, form.csc)
        unfinished.rename(path)
        os.sync()
    return path
