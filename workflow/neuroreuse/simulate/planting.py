"""Turn a scenario into one participant's time series."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, reduce

import numpy as np
import pandas as pd

from neuroreuse import registry
from neuroreuse.config.causes import Cause
from neuroreuse.config.tests import Contrasts
from neuroreuse.data.events import ABSENT, NUMBERS, ORIGIN, number_column, select
from neuroreuse.data.hrf import PEAK, responses
from neuroreuse.readout.codes import Coding, named_classes
from neuroreuse.readout.orders import read_orders
from neuroreuse.simulate import scenarios as kinds
from neuroreuse.simulate.scenarios import Role, Scenario
from neuroreuse.subject import Subject

PEAKS = (3.5, 4.5, 5.5, 6.5, 7.5)  # seconds, where the HRF varies
LIKENESS = 0.6  # the correlation of lookalikes' patterns, and of a cue's with the commonest class's
BETTER = 1.6  # how much stronger one group's patterns are, where that is the rival cause


class Brain:
    """A pattern for each class of every decoder, and a last one that belongs to no class."""

    def __init__(self, design: Subject, groups: Mapping[str, str]) -> None:
        """``groups`` are the participant's values in the columns that are compared."""
        self._design, self._groups, config = design, groups, design.config
        self._classes: dict[str, list[str]] = {}
        self._numeric: dict[str | None, Coding] = {}
        for name, decoder in config.decoders.items():
            samples = design.samples(name, decoder.lag[0])
            self._classes[name] = [] if isinstance(samples, str) else samples.classes
            if decoder.model == "ridge" and self._classes[name]:
                self._numeric[name] = Coding(decoder, self._classes[name], design.events)
                self._classes[name] = [f"{name}: {output}" for output in self._classes[name]]
        self.names = list(dict.fromkeys(c for classes in self._classes.values() for c in classes))
        own = (
            Cause(task=d.task, events=d.events, classes=d.label, decoder=name)
            for name, d in config.decoders.items()
        )
        # Two decoders may learn from one event, which still evokes its class only once.
        self._evoked = reduce(
            _either, map(self._drive, [*own, *registry.study(config.study).background])
        )
        self._responses = cache(self._run_responses)

    def gains(self, by_decoder: Mapping[str, float]) -> np.ndarray:
        """Each pattern's length in noise SDs: that of the first decoder that knows its class."""
        own = [next(g for d, g in by_decoder.items() if c in self._classes[d]) for c in self.names]
        return np.array([*own, max(own, default=0)])

    def sets_gain(self, decoder: str, order: list[str]) -> bool:
        earlier = {c for other in order[: order.index(decoder)] for c in self._classes[other]}
        return bool(set(self._classes[decoder]) - earlier)

    def plant(self, scenario: Scenario) -> Planted:
        drive = np.zeros_like(self._evoked) + sum(map(self._drive, scenario.causes))
        likeness = np.eye(len(self.names) + 1)
        if scenario.name == kinds.SIMILAR:
            for a, b in self._lookalikes(scenario):
                likeness[b, [a, b]] = LIKENESS, np.sqrt(1 - LIKENESS**2)
        elif scenario.name == kinds.UNEVEN:
            for role in dict(scenario.tested[::-1]).items():  # the first role of each readout
                rows, members = self._role(role)
                if baseline := (readout := self._design.config.readouts[role[0]]).baseline:
                    rows = rows.union(select(self._design.events, readout.task, baseline).index)
                drive[rows, members.sum(axis=0).argmax()] += LIKENESS
                drive[rows, -1] += np.sqrt(1 - LIKENESS**2)
        drive *= (varying := self._varying(scenario.compared))[:, None]
        drive += self._evoked * (scenario.name != kinds.NOISE) + sum(
            map(self._drive, scenario.steady)
        )
        if scenario.name == kinds.NEIGHBOURS:
            drive = reduce(_either, map(self._neighbours, dict(scenario.tested)), drive)
        elif scenario.name == kinds.STRENGTH:
            drive *= BETTER ** varying.any()
        peaks = PEAKS if scenario.name in (kinds.BY_PERSON, kinds.BY_CLASS) else (PEAK,)
        courses = [
            np.vstack([own @ drive[rows] for rows, own in self._responses(p)]) for p in peaks
        ]
        sequences = [(own, varying, scenario.late) for own in scenario.causes]
        sequences += [(own, np.ones(len(varying)), None) for own in scenario.steady]
        for course, peak in zip(courses, peaks, strict=True):
            for cause, shares, late in (own for own in sequences if own[0].sequence):
                course += self._sequence(cause, shares, late, scenario.name == kinds.GRADIENT, peak)
        return Planted(np.array(courses, np.float32), likeness, scenario.name == kinds.BY_CLASS)

    def _drive(self, cause: Cause) -> np.ndarray:
        """Events x patterns."""
        events = self._design.events
        drive = np.zeros((len(events), len(self.names) + 1), np.float32)
        rows = select(events, cause.task, cause.events)
        if cause.sequence:  # its items have onsets of their own
            return drive
        if cause.classes is None:
            drive[rows.index, -1] = cause.size
        elif cause.decoder and cause.decoder in self._numeric:
            outputs = [self.names.index(name) for name in self._classes[cause.decoder]]
            codes = self._numeric[cause.decoder].of(rows, cause.classes)
            drive[np.ix_(rows.index, outputs)] = cause.size * codes
        elif len(rows):
            drive[rows.index, :-1] = cause.size * named_classes(rows, cause.classes, self.names)
        return drive

    def _sequence(
        self, cause: Cause, shares: np.ndarray, late: float | None, falling: bool, peak: float
    ) -> np.ndarray:
        """Volumes x patterns: items in turn (backward for a negative size), or together."""
        readout = self._design.config.readouts[str(cause.sequence)]
        rows = select(self._design.events, cause.task, cause.events)
        orders = read_orders(readout, rows, self.names)
        event, c = np.nonzero(orders.codes)
        middle = (orders.lengths[event] - 1) / 2
        position = middle - orders.codes[event, c] * np.sign(cause.size)
        onsets = rows.onset.to_numpy()[event] + (
            position * orders.steps[event] if late is None else late
        )
        drive = np.zeros((len(event), len(self.names) + 1))
        sizes = (
            abs(cause.size)
            * shares[rows.index][event]
            * (1 - falling * position / (2 * middle + 1))
        )
        drive[np.arange(len(event)), c] = sizes
        each = (
            (run, rows.bids_run.to_numpy()[event] == run.name) for run in self._design.timelines
        )
        return np.vstack(
            [
                responses(run.timing.times, onsets[own], 0 * onsets[own], peak) @ drive[own]
                for run, own in each
            ]
        )

    def _varying(self, entry: Contrasts | None) -> np.ndarray:
        """How much of a cause each event gets: the first level's or group's, or by its measure."""
        events = self._design.events
        shares = np.ones(len(events), np.float32)
        if entry:
            readout = self._design.config.readouts[entry.readout]
            rows = select(events, readout.task, readout.events)
            if entry.levels and readout.by:
                shares[rows.index] = rows[readout.by] == entry.levels[0]
            if entry.slope:
                measure = pd.Series(number_column(rows, entry.slope))
                shares[rows.index] *= ((measure - measure.mean()) / measure.std()).fillna(0)
            for column, (first, _) in entry.between.items():
                shares *= self._groups[column] == first
        return shares

    def _role(self, role: Role) -> tuple[pd.Index, np.ndarray]:
        own = self._design.config.readouts[role[0]]
        cause = Cause(
            task=own.task, events=own.events, classes=own.roles[role[1]], decoder=own.decoder
        )
        rows = select(self._design.events, own.task, own.events).index
        return rows, np.abs(self._drive(cause)[rows, :-1])

    def _lookalikes(self, scenario: Scenario) -> Iterator[tuple[int, int]]:
        """The worst case: the pairs that most often have a tested role and another at once."""
        together = np.zeros((len(self.names),) * 2)
        for tested in scenario.tested:
            if (readout := self._design.config.readouts[tested[0]]).order:  # neighbours in it
                rows = select(self._design.events, readout.task, readout.events)
                for code in read_orders(readout, rows, self.names).codes:
                    together += (np.rint(code[:, None] - code) == 1) * np.outer(
                        code != 0, code != 0
                    )
            for other in (role for role in scenario.others if role[0] == tested[0]):
                together += self._role(tested)[1].T @ self._role(other)[1]
        together = np.triu(together + together.T + 1e-6, 1)
        taken: set[int] = set()
        order = np.unravel_index(np.argsort(-together, axis=None, kind="stable"), together.shape)
        for a, b in np.transpose(order).tolist():
            if len(taken) >= len(self.names) - 1:
                break
            if together[a, b] and not {a, b} & taken:
                taken |= {a, b}
                yield a, b

    def _neighbours(self, name: str) -> np.ndarray:
        """Every other event of a readout's runs evokes whatever classes its row names."""
        readout, events = self._design.config.readouts[name], self._design.events
        rows = select(events, readout.task, {}).drop(
            select(events, readout.task, readout.events).index
        )
        drives = [
            self._drive(Cause(task=readout.task, decoder=readout.decoder, **dict(n)))
            for n in readout.nuisance.values()
        ]
        drive = reduce(_either, drives, np.zeros_like(self._evoked))
        for column in rows.columns.drop([*NUMBERS, *ORIGIN]):
            filled = rows[~rows[column].isin(["", ABSENT])]
            named = named_classes(filled, column, self.names)
            if len(filled) and named.any(axis=1).mean() > 0.5:
                drive[filled.index, :-1] = _either(drive[filled.index, :-1], named)
        return drive

    def _run_responses(self, peak: float) -> list[tuple[np.ndarray, np.ndarray]]:
        """Each run's events, and their responses as volumes x events."""
        events, found = self._design.events, []
        for run in self._design.timelines:
            rows = np.flatnonzero(events.bids_run == run.name)
            timing = events.onset.to_numpy()[rows], events.duration.to_numpy()[rows]
            found.append((rows, responses(run.timing.times, *timing, peak)))
        return found


def _either(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.where(np.abs(b) > np.abs(a), b, a)


@dataclass(frozen=True)
class Planted:
    courses: np.ndarray  # HRFs x volumes x patterns
    likeness: np.ndarray  # patterns x independent patterns
    by_class: bool

    def signal(self, patterns: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Volumes x voxels, for independent patterns x voxels."""
        size = len(patterns)
        hrfs = rng.integers(len(self.courses), size=size if self.by_class else 1)
        courses = (
            self.courses[hrfs, :, np.arange(size)].T if self.by_class else self.courses[hrfs[0]]
        )
        return courses @ (self.likeness @ patterns).astype(np.float32)
