"""Decode some runs once, and read the evidence out in any number of ways."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from tqdm.auto import tqdm

from neuroreuse.config.analysis import Decoder, Readout
from neuroreuse.config.reading import validated
from neuroreuse.decoding import evidence as engine
from neuroreuse.decoding.training import training_set
from neuroreuse.errors import InputError
from neuroreuse.inputs.events import ABSENT, NUMBERS
from neuroreuse.library.runs import Runs
from neuroreuse.readout.reader import Reader
from neuroreuse.scans import Scan, volume_table

TRAINED, APPLIED = "trained", "applied"  # the engine's task names for the two sets of runs


@dataclass(frozen=True, repr=False)
class Decoded:
    """A decoder's held-out evidence for every volume."""

    _evidence: engine.Evidence
    _decoder: Decoder
    _events: pd.DataFrame
    _scans: list[Scan]

    @property
    def classes(self) -> list[str]:
        return self._evidence.classes

    @property
    def evidence(self) -> pd.DataFrame:
        """One row a volume, with each class's probability and decision value."""
        volumes = volume_table(self._scans)
        table = engine.evidence_table(
            {"": self._evidence}, volumes[volumes.task == self._scans[-1].task]
        )
        return (
            table.drop(columns=["bids_run", "session", "roi"])
            .astype({"run": int})
            .reset_index(drop=True)
        )

    def read_out(
        self,
        roles: str | Sequence[str] | Mapping[str, str],
        window: tuple[float, float],
        **options: Any,
    ) -> pd.DataFrame:
        """Time courses by role, by both methods. ``options`` are a readout's config keys."""
        table = self._reader(roles=roles, window=window, **options).time_courses(
            {"": self._evidence}
        )
        return table.drop(columns=["roi", "readout"])

    def probabilities(self, window: tuple[float, float], **options: Any) -> pd.DataFrame:
        """Each class's probability at each time around each event."""
        reader = self._reader(roles="_no_role", window=window, **options)
        return reader.probability_table(self._evidence).drop(columns="session").astype({"run": int})

    def _reader(self, **options: Any) -> Reader:
        readout = validated(
            Readout, {"decoder": "decoder", "task": self._scans[-1].task} | options, "read_out"
        )
        events = self._events.assign(_no_role="")
        return Reader("read_out", readout, self._decoder, self.classes, events, self._scans)


def decode(
    runs: Runs,
    label: str,
    lag: float,
    *,
    events: Mapping[str, Any] | None = None,
    apply_to: Runs | None = None,
    hold_out: str = "run",
    resamples: int = 100,
    C: float = 1,
    classifier: Any = None,
    seed: int = 0,
) -> Decoded:
    """Train on one volume an event, ``lag`` seconds after it, and decode every held-out volume.

    Parameters
    ----------
    label : the events column that holds the class.
    events : which rows to train on, as ``{column: value or values}``.
    apply_to : other runs to decode. By default ``runs`` are decoded, each while it is held out.
    hold_out : ``run``, or an events column that is constant within a run.
    resamples : subsamples with equal class counts, over which the evidence is averaged.
    classifier : a scikit-learn classifier to use in place of logistic regression at ``C``.
    """
    keys = {
        "label": label,
        "lag": float(lag),
        "events": events,
        "hold_out": hold_out,
        "resamples": resamples,
        "C": C,
    }
    decoder = validated(Decoder, keys | {"task": TRAINED, "fwhm": 0}, "decode")
    if classifier is not None:
        from neuroreuse.decoding.estimators import require_classifier

        require_classifier(classifier)
    parts = {TRAINED: runs} | ({APPLIED: apply_to} if apply_to else {})
    signals, table, scans = _joined(parts)
    training = training_set("decoder", decoder, lag, table, scans, [scans[-1].task])
    masks = engine.subsamples(training, resamples, (seed,))
    fits = engine.fit_folds(signals, training, masks, decoder, estimator=classifier)
    evidence = engine.apply(
        tqdm(fits, "Decoding", len(masks), delay=1), signals, len(signals), training
    )
    return Decoded(evidence, decoder, table, scans)


def _joined(parts: Mapping[str, Runs]) -> tuple[np.ndarray, pd.DataFrame, list[Scan]]:
    """Sets of runs as tasks of one participant, on the voxels that all of them can use."""
    first, *others = parts.values()
    for other in others:
        if not (other.grid.matches(first.grid) and np.array_equal(other.voxels, first.voxels)):
            raise InputError(
                "apply_to has other voxels than runs. Give both the same grid and mask."
            )
        if {run.tobytes() for run in _heads(first)} & {run.tobytes() for run in _heads(other)}:
            raise InputError(
                "apply_to holds a run that is also trained on. Leave apply_to out to hold runs out"
                " in turn."
            )
    scans: list[Scan] = []
    tables = []
    for task, runs in parts.items():
        offset = scans[-1].rows.stop if scans else 0
        prefix = f"{task} " if task == APPLIED else ""
        scans += [
            replace(s, task=task, name=prefix + s.name, first_row=offset + s.first_row)
            for s in runs.scans
        ]
        tables.append(runs.events.assign(bids_task=task, bids_run=prefix + runs.events.bids_run))
    usable = np.all([runs.usable for runs in parts.values()], axis=0)
    signals = np.vstack([runs.signals for runs in parts.values()]) if others else first.signals
    events = pd.concat(tables, ignore_index=True)
    events = events.fillna({name: ABSENT for name in events if name not in NUMBERS})
    return signals if usable.all() else signals.compress(usable, axis=1), events, scans


def _heads(runs: Runs) -> list[np.ndarray]:
    """One volume of each run, by which it can be recognised."""
    return [runs.signals[scan.first_row + scan.kept.argmax()] for scan in runs.scans]
