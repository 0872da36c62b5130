"""Which volumes train a decoder, with which labels, in which folds."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from neuroreuse.config.analysis import Decoder
from neuroreuse.errors import InputError, UntrainableError
from neuroreuse.inputs.events import canonical, column, require_events, select
from neuroreuse.scans import Scan, locate, require_inside

MAX_CLASSES = 200
MAX_TRIALS = 20_000


@dataclass(frozen=True)
class Fold:
    name: str
    scans: list[Scan]  # what this fold's decoder is applied to
    trials: np.ndarray  # which trials may train it


@dataclass(frozen=True)
class TrainingSet:
    classes: list[str]
    events: pd.DataFrame  # one row a trial
    labels: np.ndarray  # positions in classes
    rows: np.ndarray  # each trial's volume
    folds: list[Fold]
    groups: dict[str, str]  # the group that each run of the decoder's task is held out with
    unlabelled: int  # events left out for want of a label
    unscanned: int  # events left out because their volume is scrubbed or past the run's end

    def counts(self) -> pd.DataFrame:
        """Trials of each class that are available to each fold."""
        return (
            pd.DataFrame(
                (fold.name, name, int((self.labels[fold.trials] == i).sum()))
                for fold in self.folds
                for i, name in enumerate(self.classes)
            )
            .set_axis(["fold", "class", "trials"], axis=1)
            .assign(unlabelled=self.unlabelled, unscanned=self.unscanned)
        )


def training_set(
    name: str,
    decoder: Decoder,
    lag: float,
    events: pd.DataFrame,
    scans: Sequence[Scan],
    tasks: Sequence[str],
) -> TrainingSet:
    """Trials and folds for applying a decoder to ``tasks``.

    Runs of the decoder's own task are held out in turn. Other tasks share no run with it, so one
    decoder trained on every trial serves them.
    """
    own = [scan for scan in scans if scan.task == decoder.task]
    if not own:
        raise UntrainableError(
            f"decoders.{name}", f"there is no run of task '{decoder.task}'", "Check `task`."
        )
    chosen = require_events(events, decoder.task, decoder.events, f"decoder '{name}'")
    folder = Path(chosen.bids_file.iloc[0]).parent
    labelled = chosen[column(chosen, decoder.label) != ""]
    require_inside(labelled, own)
    classes = _classes(labelled[decoder.label], f"{folder}: column '{decoder.label}'")
    rows = locate(labelled, own, np.zeros(1, int), lag)[:, 0]
    trials = labelled[rows >= 0]
    labels = pd.Index(classes).get_indexer(trials[decoder.label])

    folds, groups = [], _groups(select(events, decoder.task, {}), own, decoder.hold_out)
    if decoder.task in tasks:
        if len(set(groups.values())) < 2:
            raise UntrainableError(
                folder,
                f"decoder '{name}' holds out one {decoder.hold_out} at a time, and there is"
                " only one",
                "It needs at least two, or another task to be applied to.",
            )
        of_trial = trials.bids_run.map(groups).to_numpy()
        for group in dict.fromkeys(groups.values()):
            folds.append(
                Fold(group, [s for s in own if groups[s.name] == group], of_trial != group)
            )
    if others := [scan for scan in scans if scan.task in tasks and scan.task != decoder.task]:
        folds.append(Fold("other tasks", others, np.ones(len(trials), bool)))

    for fold in folds:
        for missing in np.setdiff1d(np.arange(len(classes)), labels[fold.trials]):
            raise UntrainableError(
                folder,
                f"decoder '{name}' has no trial of class '{classes[missing]}' to train on for"
                f" {fold.name}",
                "Every class must occur in at least two folds; choose the classes with "
                f"`events: {{{decoder.label}: [...]}}`.",
            )
    left_out = len(chosen) - len(labelled), len(labelled) - len(trials)
    return TrainingSet(classes, trials, labels, rows[rows >= 0], folds, groups, *left_out)


def _classes(labels: pd.Series, source: str) -> list[str]:
    classes = sorted(set(labels), key=lambda label: (label.isdecimal() * len(label), label))
    if not 2 <= len(classes) <= MAX_CLASSES or len(labels) > MAX_TRIALS:
        raise InputError(
            f"{source} gives {len(classes)} classes in {len(labels)} trials. A decoder takes 2 to "
            f"{MAX_CLASSES} classes and up to {MAX_TRIALS:,} trials; check `label` and `events`."
        )
    spellings: dict[str, str] = {}
    for label in classes:
        # Single letters may well be stimuli in two cases; words are a slip of the keyboard.
        first = spellings.setdefault(canonical(label) if len(label) > 1 else label, label)
        if first != label:
            raise InputError(
                f"{source} holds both '{first}' and '{label}', which differ only in letter case or "
                "spacing. Spell them alike, or map them with `rename.values`."
            )
    return classes


def _groups(events: pd.DataFrame, scans: Sequence[Scan], hold_out: str) -> dict[str, str]:
    """The fold in which each run is held out."""
    if hold_out == "run":
        return {scan.name: scan.name for scan in scans}
    if hold_out == "session" and hold_out not in events:
        return {scan.name: f"session {scan.session}" for scan in scans}
    cells, runs = column(events, hold_out), events.bids_run.to_numpy()
    groups = {}
    for scan in scans:
        values = {canonical(str(cell)) for cell in set(cells[runs == scan.name])} - {""}
        if len(values) != 1:
            source = [*events.bids_file[runs == scan.name], scan.name][0]
            raise InputError(
                f"{source}: column '{hold_out}' has {len(values)} values in this run. A held-out "
                "group is made of whole runs; give it one value a run, or set `hold_out: run`."
            )
        value = values.pop()
        groups[scan.name] = f"{hold_out} {int(value) if value.isdecimal() else value}"
    return groups
