"""A decoder's held-out evidence for every volume."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import pandas as pd

from neuroreuse.config.analysis import Decoder
from neuroreuse.decoding.ensemble import Trials, balanced_subsamples
from neuroreuse.decoding.training import TrainingSet
from neuroreuse.scans import Scan
from neuroreuse.seeds import generator


class Signals(Protocol):
    """Volumes x voxels: an array, or a file that is read on demand."""

    def __getitem__(self, rows: slice | np.ndarray, /) -> np.ndarray: ...


class Fitted(Protocol):
    def evidence(self, volumes: np.ndarray) -> tuple[np.ndarray, np.ndarray]: ...


@dataclass(frozen=True)
class Evidence:
    """Means over subsamples, volumes x classes; NaN where the decoder was not applied."""

    classes: list[str]
    probabilities: np.ndarray
    decisions: np.ndarray


def subsamples(training: TrainingSet, resamples: int, stream: tuple) -> list[np.ndarray]:
    """Each fold's subsamples. They depend on the seed and on that fold's own trials alone."""
    return [
        balanced_subsamples(training.labels, fold.trials, resamples, generator(*stream, fold.name))
        for fold in training.folds
    ]


def fit_folds(
    signals: Signals,
    training: TrainingSet,
    masks: list[np.ndarray],
    decoder: Decoder,
    together: bool = False,
    estimator: Any = None,
) -> Iterator[Fitted]:
    """Each fold's decoder.

    Fitted apart, a fold's solver is never handed a held-out trial. Fitted ``together`` they
    share one decomposition, which is faster for few subsamples and the same within tolerance.
    """
    patterns = signals[training.rows]
    if estimator is None and decoder.classifier is None:
        trials = Trials(patterns)
        for batch in [masks] if together else [[fold] for fold in masks]:
            yield from trials.fit(training.labels, len(training.classes), batch, decoder.C)
        return
    from neuroreuse.decoding.estimators import Estimators, build

    chosen = build(decoder.classifier) if decoder.classifier else estimator
    yield from (Estimators(chosen, patterns, training.labels, fold) for fold in masks)


def apply(fits: Iterable[Fitted], signals: Signals, n_rows: int, training: TrainingSet) -> Evidence:
    """Apply each fold's decoder to every volume of the runs that it has not seen."""
    values = np.full((2, n_rows, len(training.classes)), np.nan)
    for fold, fit in zip(training.folds, fits, strict=True):
        for scan in fold.scans:
            values[:, scan.rows] = np.where(
                scan.kept[:, None], fit.evidence(signals[scan.rows]), np.nan
            )
    return Evidence(training.classes, *values)


def decode(
    signals: Signals,
    n_rows: int,
    training: TrainingSet,
    masks: list[np.ndarray],
    decoder: Decoder,
    together: bool = False,
) -> Evidence:
    return apply(fit_folds(signals, training, masks, decoder, together), signals, n_rows, training)


def confusion(evidence: Evidence, training: TrainingSet) -> pd.DataFrame:
    """How often each class was the most probable on each class's held-out trials."""
    probabilities = evidence.probabilities[training.rows]
    applied = np.isfinite(probabilities[:, 0])
    counts = np.zeros((len(training.classes),) * 2, int)
    np.add.at(counts, (training.labels[applied], probabilities[applied].argmax(axis=1)), 1)
    pairs = pd.MultiIndex.from_product([training.classes] * 2, names=["class", "decoded"])
    return pd.DataFrame({"trials": counts.ravel()}, pairs).reset_index()[
        : counts.size * applied.any()
    ]


def evidence_table(evidence: dict[str, Evidence], volumes: pd.DataFrame) -> pd.DataFrame:
    """One row for each ROI and each of ``volumes``, whose index is the row numbering."""
    keys = volumes[["bids_run", "session", "run", "volume", "time"]]
    tables = [keys[:0].assign(roi="")]
    for roi, own in evidence.items():
        names = [f"{kind}_{name}" for kind in ("probability", "decision") for name in own.classes]
        values = np.hstack([own.probabilities, own.decisions])[volumes.index].round(8)
        tables.append(keys.assign(roi=roi).join(pd.DataFrame(values, volumes.index, names)))
    return pd.concat(tables[1:] or tables)


def evidence_from_table(table: pd.DataFrame, scans: Sequence[Scan]) -> dict[str, Evidence]:
    classes = [name.removeprefix("decision_") for name in table if name.startswith("decision_")]
    first_rows = {scan.name: scan.first_row for scan in scans}
    evidence = {}
    for roi, rows in table.groupby("roi", sort=False):
        values = np.full((scans[-1].rows.stop, 2 * len(classes)), np.nan)
        values[rows.bids_run.map(first_rows) + rows.volume] = rows.iloc[:, -2 * len(classes) :]
        evidence[roi] = Evidence(classes, *np.hsplit(values, 2))
    return evidence
