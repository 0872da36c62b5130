"""Which volumes train a decoder, with which labels, in which folds."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from neuroreuse.config.analysis import Decoder
from neuroreuse.data.events import canonical, column, number_column, require_events, select
from neuroreuse.data.timelines import Timeline, require_inside
from neuroreuse.decoding.windows import Signals, Windows, find_windows
from neuroreuse.errors import InputError, UntrainableError

MAX_CLASSES = 200
MAX_ITEMS = 2000
MAX_TRIALS = 20_000
ALL_SAMPLES = "all"
OTHER_TASKS = "other tasks"


@dataclass(frozen=True)
class Fold:
    name: str
    timelines: list[Timeline]  # what this fold's decoder is applied to
    trials: np.ndarray  # which trials may train it


@dataclass(frozen=True)
class Samples:
    """What a decoder learns from: patterns with their labels, and the folds that they may train."""

    classes: list[str]  # the decoder's outputs
    events: pd.DataFrame  # one row a sample
    labels: np.ndarray  # positions in classes or, for numbers, among their different values
    numbers: np.ndarray | None  # samples x outputs, where the label is a number or an angle
    windows: Windows
    folds: list[Fold]
    groups: dict[str, str]  # the group that each run of the decoder's task is held out with
    unlabelled: int  # events left out for want of a label
    unscanned: int  # events left out because their volume is scrubbed or past the run's end

    @property
    def codes(self) -> np.ndarray:
        """Samples x outputs: what each output should give."""
        return np.eye(len(self.classes))[self.labels] if self.numbers is None else self.numbers

    def patterns(self, signals: Signals) -> np.ndarray:
        """Samples x features."""
        return self.windows.of(signals)

    @property
    def known(self) -> dict[str, np.ndarray]:
        """For each run that is decoded, the classes that its decoder has samples of."""
        each = (
            (fold, np.isin(np.arange(len(self.classes)), self.labels[fold.trials]))
            for fold in self.folds
        )
        return {run.name: own for fold, own in each for run in fold.timelines}

    @property
    def is_held_out(self) -> bool:
        """Whether every sample is held out once, by a fold that knows every class."""
        complete = self.numbers is not None or all(own.all() for own in self.known.values())
        return complete and bool(np.any([~fold.trials for fold in self.folds], axis=0).all())

    def counts(self) -> pd.DataFrame:
        """Samples of each class that are available to each fold. Many classes are not listed."""
        listed = self.numbers is None and len(self.classes) <= MAX_CLASSES
        names, labels = (self.classes, self.labels) if listed else ([ALL_SAMPLES], 0 * self.labels)
        counts = [np.bincount(labels[fold.trials], minlength=len(names)) for fold in self.folds]
        return pd.DataFrame(
            {
                "fold": np.repeat([fold.name for fold in self.folds], len(names)),
                "class": names * len(self.folds),
                "trials": np.ravel(counts),
                "unlabelled": self.unlabelled,
                "unscanned": self.unscanned,
            }
        )


def outputs_of(decoder: Decoder) -> list[str]:
    """Those of a ridge decoder."""
    return ["sine", "cosine"] if decoder.period else ["value"]


def number_codes(values: np.ndarray, period: float | None) -> np.ndarray:
    """Values x outputs."""
    if period is None:
        return values[:, None]
    return np.column_stack([f(2 * np.pi * values / period) for f in (np.sin, np.cos)])


def find_samples(
    name: str,
    decoder: Decoder,
    lag: float,
    events: pd.DataFrame,
    timelines: Sequence[Timeline],
    tasks: Sequence[str],
) -> Samples:
    """Trials and folds for applying a decoder to ``tasks``.

    Runs of the decoder's own task are held out in turn. Other tasks share no run with it, so one
    decoder trained on every trial serves them. Its own runs are then still held out if they can
    be, since that is how to know whether it works and which classes it confuses.
    """
    own = [timeline for timeline in timelines if timeline.task == decoder.task]
    if not own:
        raise UntrainableError(
            f"decoders.{name}", f"there is no run of task '{decoder.task}'", "Check `task`."
        )
    chosen = require_events(events, decoder.task, decoder.events, f"decoder '{name}'")
    folder = Path(chosen.bids_file.iloc[0]).parent
    numeric = decoder.model == "ridge"
    cells = (number_column if numeric else column)(chosen, decoder.label)
    has_label = ~np.isnan(cells) if numeric else cells != ""
    require_inside(chosen[has_label], own)
    source = f"{folder}: column '{decoder.label}'"
    classes = outputs_of(decoder) if numeric else _classes(cells[has_label], decoder, source)
    # An event without a label still has a response, which its neighbours' estimates allow for.
    event, weights = find_windows(name, decoder, lag, chosen, own)
    event, weights = event[has_label[event]], weights[np.flatnonzero(has_label[event])]
    if len(event) > MAX_TRIALS:
        raise InputError(
            f"{source} gives {len(event):,} samples, and a decoder takes up to {MAX_TRIALS:,}."
            " Narrow its `events`, or use `samples: mean`."
        )
    trials, numbers = chosen.take(event), None
    if numeric:
        numbers = number_codes(cells[event], decoder.period)
        labels = np.unique(numbers.round(9), axis=0, return_inverse=True)[1].ravel()
    else:
        labels = pd.Index(classes).get_indexer(cells[event])
    groups = held_out_groups(events, own, decoder)
    of_trial = trials.bids_run.map(groups).to_numpy()
    folds = [
        Fold(group, [t for t in own if groups[t.name] == group], of_trial != group)
        for group in dict.fromkeys(groups.values())
    ]

    def require_labels(fold: Fold, every: bool) -> None:
        _require_labels(name, decoder, folder, fold, classes * every, labels[fold.trials])

    try:
        _require_several(name, decoder, folder, folds)
        # An item that is shown once has a template for every run but its own.
        partial = decoder.model == "template" and decoder.task in tasks
        folds = [fold for fold in folds if not partial or fold.trials.any()] or folds
        for fold in folds:
            require_labels(fold, not (numeric or partial))
    except UntrainableError:
        if decoder.task in tasks:
            raise
        folds = []
    if others := [t for t in timelines if t.task in tasks and t.task != decoder.task]:
        folds.append(Fold(OTHER_TASKS, others, np.ones(len(trials), bool)))
        require_labels(folds[-1], decoder.model == "logistic")
    left_out = int((~has_label).sum()), int(has_label.sum()) - len(set(event))
    return Samples(
        classes, trials, labels, numbers, Windows(weights, own), folds, groups, *left_out
    )


def _require_several(name: str, decoder: Decoder, folder: Path, folds: list[Fold]) -> None:
    if len(folds) < 2:
        raise UntrainableError(
            folder,
            f"decoder '{name}' holds out one {decoder.hold_out} at a time, and there is only one",
            "It needs at least two, or another task to be applied to.",
        )


def _require_labels(
    name: str, decoder: Decoder, folder: Path, fold: Fold, classes: list[str], labels: np.ndarray
) -> None:
    for missing in np.setdiff1d(np.arange(len(classes)), labels):
        raise UntrainableError(
            folder,
            f"decoder '{name}' has no trial of class '{classes[missing]}' to train on for"
            f" {fold.name}",
            "Every class must occur in at least two folds; choose the classes with "
            f"`events: {{{decoder.label}: [...]}}`, or for items use `model: template`.",
        )
    if (different := len(set(labels))) < 2 or (
        decoder.voxels and len(labels) <= max(2, different * (decoder.model != "ridge"))
    ):
        raise UntrainableError(
            folder,
            f"decoder '{name}' has {len(labels)} samples of {different} labels for {fold.name}",
            "It needs two different labels and, to choose `voxels`, labels that repeat.",
        )


def _classes(labels: np.ndarray, decoder: Decoder, source: str) -> list[str]:
    classes = sorted(
        set(map(str, labels)), key=lambda label: (label.isdecimal() * len(label), label)
    )
    if not 2 <= len(classes) <= (MAX_ITEMS if decoder.model == "template" else MAX_CLASSES):
        raise InputError(
            f"{source} gives {len(classes)} classes in {len(labels)} trials. A decoder takes 2 to "
            f"{MAX_CLASSES} classes, or {MAX_ITEMS:,} with `model: template`; check `label` and"
            " `events`. For numbers, use `model: ridge`."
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


def held_out_groups(
    events: pd.DataFrame, timelines: Sequence[Timeline], decoder: Decoder
) -> dict[str, str]:
    """The fold in which each run of a decoder's task is held out."""
    hold_out = decoder.hold_out
    if hold_out == "run":
        return {timeline.name: timeline.name for timeline in timelines}
    if hold_out == "session" and hold_out not in events:
        return {timeline.name: f"session {timeline.session}" for timeline in timelines}
    events = select(events, decoder.task, {})
    cells, runs = column(events, hold_out), events.bids_run.to_numpy()
    groups = {}
    for timeline in timelines:
        values = {canonical(str(cell)) for cell in set(cells[runs == timeline.name])} - {""}
        if len(values) != 1:
            source = [*events.bids_file[runs == timeline.name], timeline.name][0]
            raise InputError(
                f"{source}: column '{hold_out}' has {len(values)} values in this run. A held-out "
                "group is made of whole runs; give it one value a run, or set `hold_out: run`."
            )
        value = values.pop()
        groups[timeline.name] = f"{hold_out} {int(value) if value.isdecimal() else value}"
    return groups
