#!/usr/bin/env python3
"""Measures satl and its rivals on one thread, and prints or rewrites the tables of the comparison.

Each trial's result is a file in --cache, so an interrupted run resumes. The tables show every
method that the cache holds.
"""

import argparse
import json
import multiprocessing
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd
from anndata import AnnData
from cases import Case, Labels
from external import STUDY_PATHS, evaluate_study
from measure import Run, run_rival, run_satl
from result_tables import format_tables, replace_tables
from tissues import undo_logarithm, write_features
from trials import (
    Trial,
    generate_feature_trials,
    generate_homolog_trials,
    generate_tissue_trials,
)

SUITES = ("features", "tissues", "homologs", "external")
# The rivals convert gene names by the paper's rules, which are for mouse to human.
NON_MOUSE_TO_HUMAN_TASKS = ("pancreas_reverse", "retina", "flatworm")


@dataclass(frozen=True)
class Method:
    suites: tuple[str, ...]
    satl_method: str = ""  # The value of --method, for satl.
    function: str = ""  # module.name, for a rival.
    extractor: str = ""  # The function of features.py that gives a rival its features of a tissue.
    is_slow: bool = False  # Minutes per trial: it runs only if --methods names it.


METHODS = {
    "satl": Method(SUITES, satl_method="discover"),
    "paper": Method(("features", "tissues", "external"), satl_method="paper"),
    "DDACL": Method(("features", "tissues"), function="ddacl.predict", extractor="pca"),
    "LPJT": Method(("features", "tissues"), function="lpjt.predict", extractor="pca"),
    "CADA-VAE": Method(("features", "tissues"), function="cada_vae.predict", extractor="pca"),
    "MNN": Method(("features", "tissues"), function="mnn.predict", extractor="pca"),
    "MNN-LPP": Method(("tissues",), function="mnn.predict", extractor="lpp"),
    "Centroid": Method(("homologs",), function="centroid.predict"),
    "scAdapt": Method(("homologs",), function="scadapt.predict", is_slow=True),
    "scNym": Method(("homologs",), function="scnym.predict", is_slow=True),
}


def generate_trials(suite: str, method: Method, options: argparse.Namespace) -> Iterator[Trial]:
    if suite == "features":
        return generate_feature_trials(options.data, options.pairs)
    if suite == "tissues":
        draw_indices = range(options.draws)
        return generate_tissue_trials(options.data, draw_indices, method.extractor, options.cache)
    return (
        trial
        for trial in generate_homolog_trials(options.data)
        if method.satl_method or trial.task not in NON_MOUSE_TO_HUMAN_TASKS
    )


def vote_by_cluster(predicted: Labels, case: Case) -> Labels:
    """Gives each cell the most frequent prediction of its cluster."""
    clusters = pd.Series(predicted).groupby(case.target.obs["cluster"].to_numpy()[case.unlabelled])
    return clusters.transform(lambda labels: labels.mode().iloc[0]).to_numpy(dtype=str)


def run_method(method: Method, case: Case, options: argparse.Namespace) -> Run:
    if method.satl_method:
        return run_satl(case, options.satl, method.satl_method)
    if case.holds_counts:
        source, target = (
            AnnData(undo_logarithm(cells.X), obs=cells.obs, var=cells.var)
            for cells in (case.source, case.target)
        )
        case = replace(case, source=source, target=target)
    settings = {"iterations": 10_000, "bfloat16": options.bfloat16}
    run = run_rival(case, method.function, **(settings if method == METHODS["scAdapt"] else {}))
    if "cluster" in case.target.obs:
        return replace(run, answers=[vote_by_cluster(labels, case) for labels in run.answers])
    return run


def measure_suite(suite: str, name: str, options: argparse.Namespace) -> None:
    """Writes the results of method `name` that the cache lacks."""
    method = METHODS[name]
    directory = options.cache / "results" / suite / name
    if options.rerun and directory.exists():
        shutil.rmtree(directory)
    directory.mkdir(parents=True, exist_ok=True)

    def write_result(path: Path, scores: dict[str, float], seconds: float, peak: int) -> None:
        path.write_text(json.dumps(scores | {"seconds": seconds, "megabytes": peak / 1024}))
        print(suite, name, path.stem, f"{scores['hidden']:.3f} {seconds:.1f} s", file=sys.stderr)

    if suite == "external":
        for study in STUDY_PATHS:
            if not (path := directory / f"{study}.two.0.json").exists():
                result = evaluate_study(options.satl, method.satl_method, options.data, study)
                write_result(path, *result)
        return
    for trial in generate_trials(suite, method, options):
        if not (path := directory / f"{trial.task}.{trial.scenario}.{trial.index}.json").exists():
            run = run_method(method, trial.case, options)
            epochs = pd.DataFrame(map(trial.compute_scores, run.answers))
            scores = epochs.iloc[-1].to_dict() | epochs.max().add_prefix("best_").to_dict()
            write_result(path, scores, run.cpu_seconds, run.peak_kilobytes)


def call_in_new_process(function: Callable[..., None], *arguments: object) -> None:
    """Keeps one method's peak memory out of that of the next."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        executor.submit(function, *arguments).result()


def read_results(cache_directory: Path) -> pd.DataFrame:
    records = []
    for path in sorted(cache_directory.glob("results/*/*/*.json")):
        task, scenario, _ = path.stem.split(".")
        keys = {"suite": path.parts[-3], "method": path.parts[-2], "task": task}
        records.append(keys | {"scenario": scenario} | json.loads(path.read_text()))
    return pd.DataFrame(records)


def parse_options() -> argparse.Namespace:
    default_methods = [name for name, method in METHODS.items() if not method.is_slow]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("satl", type=Path, help="the satl program")
    parser.add_argument("data", type=Path, help="has counts/, features/, genes/ and tissues/")
    parser.add_argument("--cache", type=Path, default=Path.home() / ".cache/satl-comparison")
    parser.add_argument("--methods", nargs="*", choices=METHODS, default=default_methods)
    parser.add_argument("--suites", nargs="+", choices=SUITES, default=SUITES)
    parser.add_argument("--rerun", action="store_true", help="discard their cached results first")
    parser.add_argument("--pairs", type=int, default=2, help="pairs of hidden types per task")
    parser.add_argument("--draws", type=int, default=1, help="choices of labels per scenario")
    parser.add_argument("--bfloat16", action="store_true", help="train scAdapt in mixed precision")
    parser.add_argument("--write", type=Path, metavar="PAGE", help="rewrite the tables of PAGE")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    if "tissues" in options.suites:
        for extractor in {METHODS[name].extractor for name in options.methods} - {""}:
            call_in_new_process(write_features, options.data, extractor, options.cache)
    for name in options.methods:
        for suite in METHODS[name].suites:
            if suite in options.suites:
                call_in_new_process(measure_suite, suite, name, options)
    tables = format_tables(read_results(options.cache), list(METHODS))
    if options.write:
        options.write.write_text(replace_tables(options.write.read_text("utf-8"), tables), "utf-8")
    print(*tables.values(), sep="\n")


if __name__ == "__main__":
    main()
