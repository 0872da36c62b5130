"""Success, overlap, reuse and response times: the same measures for models and for people."""

import numpy as np
import pandas as pd

from neuroreuse.preplay.mazes import overlap
from neuroreuse.stats.statistics import corrected, one_sample

REUSE_ABOVE = {"shortcut": 0.7}  # overlap; 0.5 in any other maze
KEYS = ["method", "maze", "subject"]
TEST_COLUMNS = ["method", "maze", "test", "n", "mean", "sd", "null", "t", "note"]


def score(trials: pd.DataFrame) -> pd.DataFrame:
    """Add each test trial's overlap with its best-matching successful training path, and reuse.

    Training paths from the same start are used, if there are any. Failed test trials count.
    """
    overlaps = pd.Series(np.nan, trials.index)
    for _, own in trials.groupby(KEYS):
        known = [path.split() for path in set(own.path[(own.phase == "train") & own.success])]
        for row, path in own.path[own.phase == "test"].str.split().items():
            routes = [route for route in known if route[0] == path[0]] or known
            overlaps[row] = max((overlap(path, route) for route in routes), default=np.nan)
    threshold = trials.maze.map(REUSE_ABOVE).fillna(0.5)
    return trials.assign(
        overlap=overlaps, reuse=(overlaps > threshold).astype(float).where(overlaps.notna())
    )


def by_subject(scored: pd.DataFrame) -> pd.DataFrame:
    """One row for each method, maze and participant or seed."""
    test = scored[scored.phase == "test"].assign(
        log_rt=lambda rows: np.log(rows.rt),
        cells=lambda rows: [len(set(path.split())) for path in rows.path],
    )

    def mean(rows: pd.DataFrame, name: str) -> pd.Series:
        return rows.groupby(KEYS, sort=False)[name].mean()

    table = test.groupby(KEYS, sort=False)[["success", "overlap", "reuse", "cells"]].mean()
    return table.assign(
        unfamiliar_success=mean(test[test.condition == "unfamiliar"], "success"),
        train_success=mean(scored[scored.phase == "train"], "success"),
        reuse_rt=mean(test[test.reuse == 1], "log_rt") - mean(test[test.reuse == 0], "log_rt"),
        familiarity_rt=mean(test[test.condition == "unfamiliar"], "log_rt")
        - mean(test[test.condition == "familiar"], "log_rt"),
    ).reset_index()


def tests(subjects: pd.DataFrame) -> pd.DataFrame:
    """Two-tailed t tests over participants or seeds, Holm-corrected within a method."""
    rows = []
    for (method, maze), own in subjects.groupby(["method", "maze"], sort=False):
        wanted = (
            {"log RT, unfamiliar - familiar": ("familiarity_rt", 0)}
            if own.familiarity_rt.notna().any()
            else {"reuse against a half": ("reuse", 0.5), "log RT, reusing - not": ("reuse_rt", 0)}
        )
        rows += [
            {"method": method, "maze": maze, "test": name} | one_sample(own[column].dropna(), null)
            for name, (column, null) in wanted.items()
            if own[column].notna().any()
        ]
    return corrected(
        pd.DataFrame(rows, columns=TEST_COLUMNS).astype({"n": int, "t": float}), ["method"]
    )
