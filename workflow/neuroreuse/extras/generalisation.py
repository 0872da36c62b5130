"""Train at each lag, and read out at each time."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from neuroreuse.group.clusters import cluster_test
from neuroreuse.inputs.runs import steps_within
from neuroreuse.seeds import generator
from neuroreuse.tsv import stack

KEYS = ["family", "readout", "level", "contrast", "method", "roi"]
COLUMNS = [*KEYS, "lag", "time", "evidence", "null"]


def training_lags(window: tuple[float, float], tr: float, own: Sequence[float]) -> list[float]:
    """Whole volumes through the window, and the decoder's own lags."""
    return sorted({*(steps_within(window, tr) * tr).round(6).tolist(), *own})


def group_matrices(rows: pd.DataFrame, permutations: int, seed: int) -> pd.DataFrame:
    """The mean of each cell, with the cluster that it is in and that cluster's p."""
    tables = []
    for _, own in rows.groupby(KEYS, sort=False):
        table = own.groupby([*KEYS, "lag", "time"]).agg(
            n=("evidence", "count"), evidence=("evidence", "mean"), null=("null", "mean")
        )
        effects = (own.evidence - own.null).groupby([own.subject, own.lag, own.time]).mean()
        # A cell that someone lacks can be in no cluster.
        cells = effects.unstack("subject").unstack("time").stack("time")
        shape = [len(level) for level in cells.index.levels]
        values = np.nan_to_num(
            cells.to_numpy() * cells.notna().all(axis=1).to_numpy()[:, None]
        ).T.reshape(-1, *shape)
        found = np.full((*shape, 2), np.nan)
        if len(values) > 1:
            for number, (inside, _, p) in enumerate(
                cluster_test(values, permutations, generator(seed, "clusters", len(values))), 1
            ):
                found[inside] = number, p
        clusters = pd.DataFrame(found.reshape(-1, 2), cells.index, ["cluster", "p"])
        tables.append(table.reset_index().join(clusters, on=["lag", "time"]))
    return stack(tables, [*KEYS, "lag", "time", "n", "evidence", "null", "cluster", "p"])
