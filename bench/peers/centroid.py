"""The plain baseline: the nearest source centroid, on orthologs centred within each species."""
import numpy as np
from sklearn.preprocessing import normalize

from cases import Case, Labels
from features import shared_genes


def predict(case: Case) -> list[Labels]:
    source, target = (values - values.mean(axis=0) for values in shared_genes(case, 1e4))
    codes = case.codes(case.source)
    centroids = np.stack([source[codes == code].mean(axis=0) for code in range(len(case.types))])
    return [case.types[(target @ normalize(centroids).T).argmax(axis=1)]]
