"""A decoder's held-out evidence for every volume."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from neuroreuse.data.timelines import Timeline
from neuroreuse.decoding.fitting import Fitted
from neuroreuse.decoding.samples import MAX_CLASSES, OTHER_TASKS, Samples
from neuroreuse.decoding.scaling import Rescaling
from neuroreuse.decoding.weights import Decide, mean_of
from neuroreuse.decoding.windows import Signals, Windows

# What each model gives besides decision values, as its columns are named.
SCORES = {"logistic": "probability", "template": "correlation", "ridge": "decision"}
SMALL = 200_000  # values


@dataclass(frozen=True)
class Evidence:
    """Means over subsamples, volumes x classes; NaN where the decoder was not applied."""

    classes: list[str]
    probabilities: np.ndarray  # or another of SCORES
    decisions: np.ndarray
    # What is deconvolved. In other tasks it is the mean of the folds' decision values, since only
    # those decoders' confusions can be measured: one trained on every run has fewer.
    matched: np.ndarray
    lag: float = 0
    held_out: np.ndarray | None = None  # the scores of the decoder's own samples
    # From means x volumes to each mean pattern's SD, which templates' correlations need.
    spread: Callable[[sparse.csr_array], np.ndarray] | None = None


def apply(
    fits: Iterable[Fitted], signals: Signals, n_rows: int, samples: Samples, lag: float = 0
) -> Evidence:
    """Apply each fold's decoder to every volume of the runs that it has not seen."""
    few, folds = len(samples.classes) <= MAX_CLASSES, samples.folds
    matching = few and len(folds) > 1 and folds[-1].name == OTHER_TASKS
    shape = 2 + matching, n_rows, len(samples.classes)
    values = np.full(shape, np.nan, np.float64 if few else np.float32)
    held_out = np.full((len(samples.labels), shape[2]), np.nan, values.dtype)
    linear: list[Decide] = []
    rescaled = Rescaling(signals, samples.windows.runs)
    voxels, single = [], samples.windows.rows
    for fold, fit in zip(folds, fits, strict=True):
        others = mean_of(linear) if matching and fold.name == OTHER_TASKS else None
        for rows in _stretches(fold.timelines, signals[:1].shape[1]):
            values[0, rows], values[1:, rows] = fit.evidence(volumes := signals[rows])
            if others:
                runs = [run for run in fold.timelines if rows.start <= run.first_row < rows.stop]
                parts = np.split(volumes, [run.first_row - rows.start for run in runs[1:]])
                mean = np.vstack([others(own) for own in map(rescaled, runs, parts, strict=True)])
                values[2, rows] = np.where(np.isnan(mean), values[1, rows], mean)
        for run in fold.timelines:
            values[:, run.rows][:, ~run.kept] = np.nan
        if len(own := np.flatnonzero(~fold.trials)):
            if single is None:
                patterns = Windows(samples.windows.weights[own], fold.timelines).of(signals)
            held_out[own] = fit.evidence(patterns)[0] if single is None else values[0, single[own]]
        if matching and fold.name != OTHER_TASKS:
            linear.append(fit.linear())
        voxels += [(run, getattr(fit, "voxels", slice(None))) for run in fold.timelines]
        del fit  # templates are large, and the next are made before the loop lets go of these
    spread = partial(_spread, signals, voxels)
    return Evidence(samples.classes, values[0], values[1], values[-1], lag, held_out, spread)


def _spread(
    signals: Signals, voxels: list[tuple[Timeline, Any]], means: sparse.csr_array
) -> np.ndarray:
    found = np.full(means.shape[0], np.nan)
    for run, columns in voxels:
        if run.rows.stop <= means.shape[1] and len(
            own := np.unique(means[:, run.rows].nonzero()[0])
        ):
            found[own] = Windows(means[own], [run]).of(signals)[:, columns].std(axis=1)
    return found


def _stretches(runs: Sequence[Timeline], features: int) -> list[slice]:
    """Each run's rows, joined to its neighbours' while that is little data."""
    stretches = [runs[0].rows]
    for rows in (run.rows for run in runs[1:]):
        last = stretches[-1]
        if last.stop == rows.start and (rows.stop - last.start) * features < SMALL:
            stretches[-1] = slice(last.start, rows.stop)
        else:
            stretches.append(rows)
    return stretches


def evidence_table(
    evidence: dict[str, Evidence], volumes: pd.DataFrame, model: str
) -> pd.DataFrame:
    """One row for each ROI and each of ``volumes``, whose index is the row numbering."""
    keys = volumes[["bids_run", "session", "run", "volume", "time"]]
    tables = [keys[:0].assign(roi="")]
    for roi, own in evidence.items():
        arrays = {
            SCORES[model]: own.probabilities[volumes.index],
            "decision": own.decisions[volumes.index],
        }
        if len(own.classes) > MAX_CLASSES:  # a column for each would be gigabytes
            scores = np.nan_to_num(arrays[SCORES[model]], copy=False, nan=-np.inf)
            best, top = np.array(own.classes)[scores.argmax(axis=1)], scores.max(axis=1)
            table = pd.DataFrame({"class": best, SCORES[model]: top}, volumes.index)[top > -np.inf]
        else:
            if not np.array_equal(arrays["decision"], own.matched[volumes.index], equal_nan=True):
                arrays["matched"] = own.matched[volumes.index]
            names = [f"{kind}_{name}" for kind in arrays for name in own.classes]
            table = pd.DataFrame(np.hstack(list(arrays.values())).round(8), volumes.index, names)
        tables.append(keys.assign(roi=roi).join(table))
    return pd.concat(tables[1:] or tables)


def evidence_from_tables(
    tables: Iterable[pd.DataFrame], timelines: Sequence[Timeline], lags: Mapping[str, float]
) -> dict[str, Evidence]:
    """One decoder's, from its table for each task and its lag in each ROI."""
    first_rows = {timeline.name: timeline.first_row for timeline in timelines}
    evidence: dict[str, Evidence] = {}
    for table in tables:
        classes = [name.removeprefix("decision_") for name in table if name.startswith("decision_")]
        kinds = [
            kind if f"{kind}_{''.join(classes[:1])}" in table else "decision"
            for kind in ("probability", "decision", "matched")
        ]
        for roi, rows in table.groupby("roi", sort=False):
            if roi not in evidence:
                a, b, c = np.full((3, timelines[-1].rows.stop, len(classes)), np.nan)
                evidence[roi] = Evidence(classes, a, b, c, lags[roi])
            own, where = evidence[roi], rows.bids_run.map(first_rows) + rows.volume
            for array, kind in zip(
                (own.probabilities, own.decisions, own.matched), kinds, strict=True
            ):
                array[where] = rows[[f"{kind}_{name}" for name in classes]]
    return evidence
