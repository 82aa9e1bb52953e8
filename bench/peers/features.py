"""What the rivals learn from: per-species PCA or LPP, or the genes that both species have."""
import re

import numpy as np
import pandas as pd
import scipy.linalg
import scipy.sparse
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import normalize

from cases import Case, Floats

WIDTH = 50


def log_normalised(counts: scipy.sparse.csr_matrix, total: float) -> Floats:
    return np.log1p(total * normalize(counts.astype(np.float32), norm="l1").toarray())


def pca(values: Floats) -> Floats:
    return PCA(WIDTH, random_state=0).fit_transform(values)


def lpp(values: Floats) -> Floats:
    """Rank is reduced first: with more genes than cells, null directions would win."""
    reduced = TruncatedSVD(4 * WIDTH, random_state=0).fit_transform(values).astype(np.float64)
    graph = kneighbors_graph(values, 5, include_self=True)
    graph = graph.maximum(graph.T)
    spread = reduced.T @ (np.asarray(graph.sum(axis=1)) * reduced)
    roughness = spread - reduced.T @ (graph @ reduced)
    _, axes = scipy.linalg.eigh(roughness, spread, subset_by_index=(0, WIDTH - 1))
    return (reduced @ axes).astype(np.float32)


def shared_genes(case: Case, total: float) -> tuple[Floats, Floats]:
    """Mouse genes under human names, by the rules of the paper's code."""
    table = pd.read_csv(case.orthologs, names=["human", "mouse"]).dropna().drop_duplicates()
    listed = set(table["mouse"])
    single = table.drop_duplicates("mouse", keep=False).set_index("mouse")["human"].to_dict()

    def human_name(gene: str) -> str:
        if gene in listed:
            return single.get(gene, "")
        return "" if re.search(r"^Gm|^RP|Rik|Hist|Olfr|\.", gene) else gene.upper()

    column = case.target.var_names.get_indexer([human_name(g) for g in case.source.var_names])
    paired = np.flatnonzero(column >= 0)
    shared = np.unique(column[paired])
    summing = scipy.sparse.csr_matrix((np.ones(len(paired)), (paired, column[paired])),
                                      shape=(case.source.n_vars, case.target.n_vars))
    return (log_normalised((case.source.X @ summing)[:, shared], total),
            log_normalised(case.target.X[:, shared], total))
