#!/usr/bin/env python3
"""Resamples the cells of an .h5ad file of counts into a larger file, for benchmarks.

    make_counts.py baron_mouse.h5ad mouse_100k.h5ad --cells 100000

Each new cell is a random cell of the input whose molecules are each kept with probability 0.8,
so that no two are equal. The output's ending chooses the format: .h5ad, .h5 (10x), .loom, .csv,
.csv.gz, or none for a 10x folder. Cells are made and written in blocks, so a million need little
memory; only --csc holds the whole matrix.
"""

import argparse
import gzip
import io
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import anndata
import h5py
import numpy as np
import pandas as pd
import scipy.io
import scipy.sparse as sp

BLOCK_CELLS = 2048
KEPT_SHARE = 0.8


@dataclass
class Resampled:
    """The new cells. Every call of blocks() yields the same counts."""

    counts: sp.csr_matrix
    parents: np.ndarray
    obs: pd.DataFrame
    genes: list[str]
    seed: int

    def blocks(self) -> Iterator[sp.csr_matrix]:
        for first in range(0, len(self.parents), BLOCK_CELLS):
            block = self.counts[self.parents[first : first + BLOCK_CELLS]]
            random = np.random.default_rng([self.seed, first])
            block.data = random.binomial(block.data, KEPT_SHARE).astype(np.int32)
            block.eliminate_zeros()
            yield block


def resample(path: Path, cells: int, genes: int | None = None, seed: int = 0) -> Resampled:
    """With `genes`, only that many are kept, evenly spaced."""
    data = anndata.read_h5ad(path)
    if genes:
        data = data[:, np.linspace(0, data.n_vars - 1, genes).astype(int)]
    parents = np.random.default_rng(seed).integers(data.n_obs, size=cells)
    obs = data.obs.iloc[parents].filter(["cell_type", "donor"])
    obs.index = [f"cell_{i}" for i in range(cells)]
    return Resampled(sp.csr_matrix(data.X).astype(np.int32), parents, obs, list(data.var_names), seed)


def write_compressed_rows(
    group: h5py.Group, cells: Resampled, types: tuple[str, str], **layout: object
) -> None:
    """`types` are those of the values and of the indices."""
    arrays = {
        name: group.create_dataset(name, (0,), dtype, maxshape=(None,), **layout)
        for name, dtype in zip(("data", "indices"), types)
    }
    offsets = [np.zeros(1, np.int64)]
    for block in cells.blocks():
        end = offsets[-1][-1]
        for name, array in arrays.items():
            array.resize((end + block.nnz,))
            array[end:] = getattr(block, name).astype(array.dtype)
        offsets.append(end + block.indptr[1:].astype(np.int64))
    group["indptr"] = np.concatenate(offsets)


def write_h5ad(path: Path, cells: Resampled, compression: str | None, csc: bool) -> None:
    matrix = sp.vstack(list(cells.blocks()), dtype=np.float32).tocsc() if csc else None
    data = anndata.AnnData(matrix, obs=cells.obs, var=pd.DataFrame(index=cells.genes))
    data.write_h5ad(path, compression=compression)
    if not csc:
        with h5py.File(path, "a") as file:
            file.pop("X", None)
            group = file.create_group("X")
            group.attrs.update({"encoding-type": "csr_matrix", "encoding-version": "0.1.0"})
            group.attrs["shape"] = data.shape
            write_compressed_rows(group, cells, ("f4", "i4"), chunks=(65536,), compression=compression)


def write_10x_h5(path: Path, cells: Resampled) -> None:
    """With the types, chunks and filters that Cell Ranger uses."""
    with h5py.File(path, "w") as file:
        group = file.create_group("matrix")
        write_compressed_rows(group, cells, ("i4", "i8"), chunks=(80000,), compression="gzip", shuffle=True)
        group["shape"] = np.array([len(cells.genes), len(cells.obs)], np.int32)
        group["barcodes"] = np.array(cells.obs.index, "S")
        group["features/id"] = group["features/name"] = np.array(cells.genes, "S")
        group["features/feature_type"] = np.full(len(cells.genes), b"Gene Expression")
        group["features/genome"] = np.full(len(cells.genes), b"genome")


def write_loom(path: Path, cells: Resampled) -> None:
    """With the chunks and compression that loompy uses."""
    with h5py.File(path, "w") as file:
        shape = (len(cells.genes), len(cells.obs))
        chunks = (min(64, shape[0]), min(64, shape[1]))
        matrix = file.create_dataset("matrix", shape, "f4", chunks=chunks, compression=2)
        for i, block in enumerate(cells.blocks()):
            matrix[:, i * BLOCK_CELLS : (i + 1) * BLOCK_CELLS] = block.T.astype("f4").toarray("C")
        file["row_attrs/Gene"] = np.array(cells.genes, "S")
        file["col_attrs/CellID"] = np.array(cells.obs.index, "S")
        for name, column in cells.obs.items():
            file[f"col_attrs/{name}"] = np.array(column, "S")
        for name in ("layers", "row_graphs", "col_graphs"):
            file.create_group(name)


def open_output(path: Path) -> IO[bytes]:
    return gzip.open(path, "wb", compresslevel=1) if path.suffix == ".gz" else path.open("wb")


def write_10x_folder(path: Path, cells: Resampled) -> None:
    path.mkdir(exist_ok=True)
    with open_output(path / "barcodes.tsv.gz") as file:
        file.write("".join(f"{name}\n" for name in cells.obs.index).encode())
    with open_output(path / "features.tsv.gz") as file:
        file.write("".join(f"{name}\t{name}\tGene Expression\n" for name in cells.genes).encode())
    shape = (len(cells.genes), len(cells.obs))
    entries = sum(block.nnz for block in cells.blocks())
    with open_output(path / "matrix.mtx.gz") as file:
        file.write(b"%%%%MatrixMarket matrix coordinate integer general\n%d %d %d\n" % (*shape, entries))
        for i, block in enumerate(cells.blocks()):
            part, text = block.tocoo(), io.BytesIO()
            placed = sp.coo_matrix((part.data, (part.col, part.row + i * BLOCK_CELLS)), shape)
            scipy.io.mmwrite(text, placed, symmetry="general")
            file.write(text.getvalue().split(b"\n", 3)[3])  # Without banner, comment and sizes.


def write_csv(path: Path, cells: Resampled) -> None:
    names = iter(cells.obs.index)
    digits = [str(count) for count in range(cells.counts.max() + 1)]
    with open_output(path) as file:
        file.write((",".join(["cell", *cells.genes]) + "\n").encode())
        for block in cells.blocks():
            for row in block.toarray():
                file.write(f"{next(names)},{','.join([digits[x] for x in row.tolist()])}\n".encode())


def write(path: Path, cells: Resampled, compression: str | None = None, csc: bool = False) -> None:
    if path.suffix == ".h5ad":
        write_h5ad(path, cells, compression, csc)
    else:
        writers = {".h5": write_10x_h5, ".loom": write_loom, ".csv": write_csv, ".gz": write_csv}
        writers.get(path.suffix, write_10x_folder)(path, cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("input", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--cells", type=int, default=100_000)
    parser.add_argument("--genes", type=int, help="keep only this many")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--compression", choices=["gzip", "lzf"], help="of an .h5ad file")
    parser.add_argument("--csc", action="store_true", help="store an .h5ad file gene by gene")
    args = parser.parse_args()
    write(args.output, resample(args.input, args.cells, args.genes, args.seed), args.compression, args.csc)


if __name__ == "__main__":
    main()
