"""Formats the results of compare.py as Markdown tables."""

import re
import sys
from pathlib import Path

import pandas as pd
from trials import SCENARIOS

HEADLINE_SCORES = {"features": "h", "tissues": "hidden", "homologs": "hidden", "external": "h"}
# Figures that were measured apart. Cached results of the same method replace them.
CITED_RESULTS_PATH = Path(__file__).with_name("cited_results.csv")


def format_scores(results: pd.DataFrame, score: str) -> dict[str, str]:
    """Returns each method's mean: the highest in bold, and a higher best epoch in brackets."""
    means = results.groupby("column")[[score, f"best_{score}"]].mean().round(2)
    cells = {}
    for column, mean, best_epoch_mean in means.itertuples():
        text = f"**{mean:.2f}**" if mean == means[score].max() else f"{mean:.2f}"
        cells[column] = text + (f" ({best_epoch_mean:.2f})" if best_epoch_mean > mean else "")
    return cells


def drop_incomplete_methods(suite: str, results: pd.DataFrame) -> pd.DataFrame:
    """Keeps the methods with the most trials, so that every mean is over the same trials."""
    trial_counts = results.groupby("method")["task"].transform("size")
    is_complete = trial_counts == trial_counts.max()
    for method in results.loc[~is_complete, "method"].unique():
        print(f"table {suite}: {method} is omitted, since it lacks trials", file=sys.stderr)
    return results[is_complete]


def format_table(suite: str, measured: pd.DataFrame, method_order: list[str]) -> str:
    score = HEADLINE_SCORES[suite]
    if suite != "homologs":  # There each score is one trial, and some rivals can't run every task.
        measured = drop_incomplete_methods(suite, measured)
    measured = measured.assign(column=measured["method"])
    cited = pd.read_csv(CITED_RESULTS_PATH)
    cited = cited[(cited["suite"] == suite) & ~cited["method"].isin(measured["method"])]
    cited = cited.rename(columns={"score": score, "best_score": f"best_{score}"})
    cited["column"] = cited["method"] + "†"
    results = pd.concat([measured, cited])

    rows = {}
    if suite == "tissues":
        for name in "hidden", "seen":
            for scenario in SCENARIOS:
                selected = measured[measured["scenario"] == scenario].dropna(subset=name)
                if not selected.empty:
                    rows[f"{name.title()}, `{scenario}`"] = format_scores(selected, name)
    for task, selected in results.groupby("task"):
        rows[f"Hidden, {task}" if suite == "tissues" else task] = format_scores(selected, score)
    if suite == "features":
        rows["Mean"] = format_scores(measured, score)
    by_method = results.groupby("column")
    rows["CPU seconds, mean"] = by_method["seconds"].mean().dropna().map("{:.1f}".format).to_dict()
    rows["Peak MB"] = by_method["megabytes"].max().dropna().map("{:.0f}".format).to_dict()

    columns = sorted(measured["column"].unique(), key=method_order.index)
    columns += list(cited["column"].unique())
    lines = [["", *columns], ["---", *["--:"] * len(columns)]]
    lines += [
        [name, *(cells.get(column, "") for column in columns)] for name, cells in rows.items()
    ]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def format_tables(results: pd.DataFrame, method_order: list[str]) -> dict[str, str]:
    """Returns one table per suite with a result."""
    if results.empty:
        return {}
    best_columns = [f"best_{score}" for score in ("seen", "hidden", "h")]
    results = results.reindex(columns=results.columns.union(best_columns))
    return {
        suite: format_table(suite, selected, method_order)
        for suite, selected in results.groupby("suite")
    }


def replace_tables(page: str, tables: dict[str, str]) -> str:
    """Replaces the table that follows each comment `<!-- table: SUITE -->`."""
    for suite, table in tables.items():
        page, count = re.subn(
            rf"(<!-- table: {suite} -->\n)(\n\|.*)*\n?\n", rf"\1\n{table}\n", page
        )
        if count != 1:
            raise ValueError(f"expected one comment <!-- table: {suite} -->, found {count}")
    return page
