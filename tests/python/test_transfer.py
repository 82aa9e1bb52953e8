import copy
import gc
import os
import signal
import threading
import time
import tracemalloc

import anndata
import numpy as np
import pandas as pd
import pytest
import satl
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from satl._options import PredictOptions, TransferOptions


def transfer(source, target, **options):
    return satl.transfer(source, target, **{"target_labels": "some", "components": 10} | options)


def assert_same_labels(actual, expected):
    """Each argument is a result."""
    assert_frame_equal(actual.labels, expected.labels, atol=1e-9)


def assert_matches_output(target, directory):
    expected = anndata.read_h5ad(directory / "result.h5ad")
    for name in ("label", "predicted", "status"):
        assert target.obs[f"satl_{name}"].tolist() == expected.obs[name].tolist()
    assert_allclose(target.obs["satl_confidence"], expected.obs["confidence"], atol=1e-6)
    for name in ("X_satl", "satl_probabilities"):
        assert_allclose(target.obsm[name], expected.obsm[name], atol=1e-6)
    key = "satl_probabilities_columns"
    assert target.uns[key] == expected.uns[key].tolist()


def scale_x_beside_counts(data):
    data.layers["counts"] = data.X
    data.X = data.X.toarray() - 1


def scale_x_beside_raw(data):
    data.raw = data.copy()
    data._inplace_subset_var(np.arange(20))
    data.X = data.X.toarray() - 1


def index_genes_by_id(data):
    data.var["feature_name"] = data.var_names
    data.var_names = [f"ENSG{gene:011}" for gene in range(data.n_vars)]


def name_genes_as_peaks(data):
    data.var_names = [f"chr1:{gene}000-{gene}500" for gene in range(1, data.n_vars + 1)]


def add_donors(data):
    data.obs["donor"] = np.arange(data.n_obs) // 125


def misspell_labels(data):
    labels = data.obs["some"].astype(object).fillna("Unassigned").replace("alpha", "Alpha ")
    data.obs["some"] = pd.Categorical(labels)


def add_features(data):
    values = np.log1p(data.X.toarray()[:, :20])
    data.obsm["X_pca"] = values - values.mean(axis=0)


@pytest.mark.parametrize(
    ("prepare", "options"),
    [
        (None, {}),
        (None, {"method": "paper", "alpha": 0.5, "seed": 3, "min_genes": 105}),
        (None, {"clusters": "leiden", "min_confidence": 0.9, "exclude_genes": "^Gene1.$"}),
        (scale_x_beside_counts, {}),
        (scale_x_beside_raw, {}),
        (index_genes_by_id, {"orthologs": "names", "mito_genes": "ENSG00000000007"}),
        (name_genes_as_peaks, {}),
        (add_donors, {}),
        (misspell_labels, {}),
        (add_features, {"target_obsm": "X_pca", "embedding": "X_umap"}),
    ],
)
def test_transfer_matches_the_command(source, target, run_command, prepare, options):
    target.obsm["X_umap"] = target.X[:, :2].toarray()
    if prepare:
        prepare(target)
    options = {"target_labels": "some", "components": 10} | options
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    directory = run_command("transfer", flags, source=source, target=target)
    result = satl.transfer(source, target, **options)
    assert_matches_output(target, directory)
    assert result.model.settings == satl.load_model(directory / "model.h5").settings


def test_predict_matches_the_command(source, target, run_command, tmp_path):
    result = transfer(source, target.copy())
    path = tmp_path / "models" / "model.h5"
    result.model.save(path)
    cells = target[:100, ::-1].copy()
    directory = run_command("predict", ["--model", path, "--min-confidence=0.9"], target=cells)
    for model in (path, satl.load_model(path), result):
        annotated = cells.copy()
        prediction = satl.predict(model, annotated, min_confidence=0.9)
        assert_matches_output(annotated, directory)
    prediction.save(tmp_path / "saved")
    assert_matches_output(annotated, tmp_path / "saved")


def test_result_has_the_tables_and_files_of_the_command(source, target, run_command, tmp_path):
    flags = ["--target-labels=some", "--components=10", "--clusters=leiden", "--self-check"]
    directory = run_command("transfer", flags, source=source, target=target)
    result = transfer(source, target, clusters="leiden", self_check=True)
    target.write_h5ad(tmp_path / "annotated.h5ad")
    del source, target
    gc.collect()
    result.save(tmp_path / "saved")
    assert sorted(os.listdir(tmp_path / "saved")) == sorted(os.listdir(directory))
    for path in directory.glob("*.csv"):
        expected = pd.read_csv(path)
        assert_frame_equal(pd.read_csv(tmp_path / "saved" / path.name), expected, atol=1e-3)
        table = getattr(result, path.stem).reset_index(drop=path.stem != "labels")
        assert (list(table), len(table)) == (list(expected), len(expected))
    assert list(result.probabilities) == result.model.types
    assert "alpha" in repr(result)
    result.write_report(tmp_path / "report.html")
    assert "ductal, early" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_save_protects_other_files(source, target, tmp_path):
    (tmp_path / "labels.csv").write_text("mine")
    with pytest.raises(satl.OutputError, match="won't overwrite"):
        transfer(source, target).save(tmp_path)
    assert (tmp_path / "labels.csv").read_text() == "mine"


def test_both_species_share_the_common_space(source, target):
    source.X = scipy.sparse.vstack([source.X[:-1], 0 * source.X[-1]], format="csr")
    transfer(source, target, target_labels="truth")
    assert_allclose(np.linalg.norm(source.obsm["X_satl"], axis=1), [1] * 249 + [0])
    nearest = (target.obsm["X_satl"] @ source.obsm["X_satl"].T).argmax(axis=1)
    assert source.obs["cell_type"].iloc[nearest].tolist() == target.obs["truth"].tolist()


def split_entries(matrix):
    """The same values with 64-bit indices, each as a stored zero and two duplicates."""
    values = (matrix.data[:, None] * [0, 0.5, 0.5]).ravel()
    arrays = values, matrix.indices.repeat(3).astype(np.int64), 3 * matrix.indptr.astype(np.int64)
    return scipy.sparse.csr_array(arrays, matrix.shape)


def test_matrix_types_give_the_same_labels(source, target):
    expected = transfer(source, target.copy())
    sparse, dense = target.X, target.X.toarray()
    for matrix in (
        *(sparse.astype(dtype) for dtype in (np.float64, np.int32, np.int64, np.uint16)),
        *(dense.astype(dtype) for dtype in (np.float32, np.int64, np.uint8, ">f4")),
        scipy.sparse.csr_array(sparse),
        scipy.sparse.csc_array(sparse),
        split_entries(sparse),
        np.asfortranarray(dense),
        dense.repeat(2, axis=1)[:, ::2],
        dense[::-1].copy()[::-1],
    ):
        assert_same_labels(
            transfer(source, anndata.AnnData(matrix, target.obs, target.var)), expected
        )


@pytest.mark.parametrize("is_dense", [False, True])
def test_matrices_are_borrowed(source, target, is_dense):
    result = transfer(source, target)
    cells = anndata.AnnData(scipy.sparse.vstack([target.X] * 2), var=target.var)
    padding = np.ones((cells.n_obs, 2000), np.float32)
    cells = anndata.concat([cells, anndata.AnnData(scipy.sparse.csr_matrix(padding))], axis=1)
    cells.X = cells.X.toarray() if is_dense else cells.X.tocsr()
    tracemalloc.start()
    satl.predict(result, cells)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak_bytes < padding.nbytes / 2


@pytest.mark.parametrize("mode", [None, "r", "r+"])
@pytest.mark.parametrize("is_view", [False, True])
@pytest.mark.parametrize("is_dense", [False, True])
def test_backed_objects_and_views(source, target, tmp_path, mode, is_view, is_dense):
    target.X = target.X.toarray() if is_dense else target.X
    selection = np.arange(target.n_obs) % 7 > 0
    expected = transfer(source, target[selection].copy() if is_view else target.copy())
    target.write_h5ad(tmp_path / "target.h5ad")
    parent = anndata.read_h5ad(tmp_path / "target.h5ad", backed=mode)
    parent.obs["unsaved"] = parent.obs.pop("some")
    cells = parent[selection] if is_view else parent
    source_view = source[:]
    assert_same_labels(transfer(source_view, cells, target_labels="unsaved"), expected)
    assert cells.obs["satl_predicted"].tolist() == expected.labels["predicted"].tolist()
    assert_array_equal(source_view.obsm["X_satl"], source.obsm["X_satl"])
    assert ("satl_label" in parent.obs) != is_view
    assert parent.X.shape == target.shape


def test_backed_object_keeps_its_file_after_a_replacement(source, target, tmp_path):
    expected = transfer(source, target.copy())
    target.write_h5ad(tmp_path / "target.h5ad")
    backed = anndata.read_h5ad(tmp_path / "target.h5ad", backed="r")
    target[::-1].copy().write_h5ad(tmp_path / "other.h5ad")
    (tmp_path / "other.h5ad").replace(tmp_path / "target.h5ad")
    assert_same_labels(transfer(source, backed), expected)


def test_label_types_give_the_same_labels(source, target, tmp_path):
    expected = transfer(source, target)
    labels = target.obs["some"]
    labels.to_csv(tmp_path / "labels.csv")
    target.obs["unhashable"] = [[] for _ in labels]
    for values in (
        labels.astype(object),
        labels.astype("string"),
        [label if isinstance(label, str) else None for label in labels],
        labels.reset_index(drop=True),
        labels.dropna()[::-1],
        labels.dropna().to_dict(),
        labels.to_frame(),
        tmp_path / "labels.csv",
    ):
        assert_same_labels(transfer(source, target, target_labels=values), expected)


def test_dict_labels_clusters_with_numbers_of_any_type(source, target):
    answers = {0: "alpha", "1": "beta", 2.0: "delta"}
    transfer(source, target, clusters=target.obs["leiden"].astype(float), target_labels=answers)
    is_given = target.obs["satl_status"] == "given"
    assert is_given.tolist() == (target.obs["leiden"] < 3).tolist()
    assert target.obs["satl_label"][is_given].tolist() == target.obs["truth"][is_given].tolist()
    assert target.uns["satl"]["target_labels"] == "<target_labels>"


def test_label_map_and_orthologs_in_memory(source, target):
    expected = transfer(source, target, orthologs="names")
    target.obs["some"] = target.obs["some"].cat.rename_categories({"alpha": 'α; "A"'})
    target.var_names = "H" + target.var_names
    pairs = [(gene, "H" + gene) for gene in source.var_names]
    for types in ("alpha", ["alpha"]):
        result = transfer(source, target, label_map={'α; "A"': types}, orthologs=pairs)
        assert_same_labels(result, expected)


def test_list_in_label_map_is_a_coarse_label(source, target, run_command, tmp_path):
    target.obs["some"] = pd.Categorical(
        target.obs["some"].astype(object).mask(target.obs["leiden"] > 2, "other")
    )
    (tmp_path / "map.csv").write_text('from,to\nother,NK/T\nother,"ductal, early"\n')
    flags = ["--target-labels=some", "--components=10", "--label-map=map.csv"]
    directory = run_command("transfer", flags, source=source, target=target)
    result = transfer(source, target, label_map={"other": ["NK/T", "ductal, early"]})
    assert "other" not in result.model.types
    assert_matches_output(target, directory)


def test_duplicate_cell_names_keep_their_order(source, target):
    expected = transfer(source, target.copy())
    target.obs.index = ["cell"] * target.n_obs
    transfer(source, target)
    assert_allclose(target.obs["satl_confidence"], expected.labels["confidence"])


def get_state(data):
    return data.is_view, data.obs.to_csv(), list(data.obsm), copy.deepcopy(dict(data.uns))


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"target_labels": "absent"}, satl.InputError, "'absent'.* target.*leiden, some, truth"),
        ({"target_labels": ["alpha"]}, ValueError, "each of 250 cells, got 1"),
        ({"target_labels": {"absent": "alpha"}}, satl.InputError, "^[^/]*<target_labels>"),
        ({"target_labels": "none"}, satl.InputError, "`target_labels`"),
        ({"layer": "absent"}, satl.InputError, "no layer 'absent'"),
        ({"components": 0}, satl.InputError, "`components`"),
        ({"min_confidence": float("nan")}, satl.InputError, "`min_confidence`"),
        ({"method": "absent"}, satl.InputError, "discover"),
        ({"out": "result"}, TypeError, "'out'.*min_genes"),
    ],
)
def test_failed_call_changes_nothing(source, target, options, error, message):
    inputs = source[:], target
    states = [get_state(data) for data in inputs]
    with pytest.raises(error, match=message):
        transfer(*inputs, **options)
    assert [get_state(data) for data in inputs] == states


def test_invalid_matrices_are_refused(source, target):
    with pytest.raises(TypeError, match="source must be an AnnData object, got str"):
        transfer("mouse.h5ad", target)
    with pytest.raises(satl.InputError, match="no cells"):
        transfer(source, target[:0])
    with pytest.raises(satl.InputError, match="no X"):
        transfer(source, anndata.AnnData(obs=target.obs))
    with pytest.raises(satl.InputError, match="real numbers, got dtype complex64"):
        transfer(source, anndata.AnnData(target.X.astype(np.complex64), target.obs))
    target.X.data[-1] = np.nan
    with pytest.raises(satl.InputError, match="human_249"):
        transfer(source, target)
    target.X.indices[-1] = 1_000_000
    with pytest.raises(satl.InputError, match=r"index outside \[0, 180\)"):
        transfer(source, target, exclude_genes="Gene7")


def test_notes_name_keywords_unless_quiet(source, target, capfd):
    add_donors(target)
    result = transfer(source, target, quiet=True)
    assert tuple(capfd.readouterr()) == ("", "")
    assert any("`batch`" in note for note in result.notes)
    transfer(source, target, quiet=False)
    assert f"note: {result.notes[0]}\n" in capfd.readouterr().err


def test_sigint_cancels(source, target, monkeypatch):
    """The signal is sent only after the first progress report."""
    has_started = threading.Event()
    monkeypatch.setattr("satl._console.Console._show_progress", lambda *_: has_started.set())

    def send_interrupt():
        if has_started.wait(timeout=60):
            os.kill(os.getpid(), signal.SIGINT)

    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    sender = threading.Thread(target=send_interrupt)
    sender.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            transfer(source, target, projector="dca", training_steps=100_000)
    finally:
        sender.join()
        signal.signal(signal.SIGINT, previous_handler)
    assert "satl_label" not in target.obs


def test_progress_is_shown(source, target, monkeypatch, capsys):
    monkeypatch.setattr(time, "monotonic", iter(range(0, 10**9, 10)).__next__)
    transfer(source, target)
    assert "%\n" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "options"), [("transfer", TransferOptions), ("predict", PredictOptions)]
)
def test_typed_keywords_are_flags_of_the_command(name, options):
    flags = {f"--{keyword.replace('_', '-')}" for keyword in options.__optional_keys__}
    assert flags <= satl._core.list_flags(name)
