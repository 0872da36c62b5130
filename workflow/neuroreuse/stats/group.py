"""The participants who enter the tests, with their time courses unmixed."""

from collections.abc import Collection, Mapping, Sequence
from copy import copy
from itertools import product

import numpy as np
import pandas as pd

from neuroreuse.config.analysis import WHOLE_EVENT, Readout
from neuroreuse.readout.courses import Cell, Courses, Readings
from neuroreuse.readout.methods import METHODS
from neuroreuse.readout.orders import periods
from neuroreuse.stats.sequences import Weighed, shapes, weigh
from neuroreuse.stats.trials import trial_rows
from neuroreuse.stats.unmixing import unmix
from neuroreuse.tsv import stack

COURSE_COLUMNS = [
    *("roi", "readout", "method", "role", "time", "evidence"),
    *("level", "null", "events", "note", "unit"),
]

TRIAL_COLUMNS = ["roi", "readout", "method", "role", "event", "evidence"]


class Group:
    """``units`` names the first axis of the readings: a column ``roi``, and any others.

    ``groups`` has each participant's value in the columns that `between` compares.
    """

    def __init__(
        self,
        readings: Mapping[str, Readings],
        units: pd.DataFrame | Sequence[str],
        readouts: Mapping[str, Readout],
        included: Collection[str] | None = None,
        groups: pd.DataFrame | None = None,
    ) -> None:
        self.units = units if isinstance(units, pd.DataFrame) else pd.DataFrame({"roi": units})
        self.readouts, self.groups = readouts, groups
        self.methods = [
            m for m in METHODS if any(m == key[1] for key in next(iter(readings.values())))
        ]
        self.subjects = [s for s in readings if included is None or s in included]
        self._readings = readings
        self._unmix(dict.fromkeys(readings, self.subjects))

    def apart(self, between: Mapping[str, Sequence[str]]) -> Group:
        """The same, with each compared group unmixed by its own decoders' confusions."""
        if not between:
            return self
        assert self.groups is not None
        ((column, values),), own = between.items(), copy(self)
        sides = ([s for s in self.subjects if self.groups[column][s] == value] for value in values)
        own._unmix(
            dict.fromkeys(self._readings, self.subjects) | {s: side for side in sides for s in side}
        )
        return own

    def _unmix(self, peers: Mapping[str, list[str]]) -> None:
        """``peers`` has, for each participant, those whose mean matrix unmixes them."""
        self.courses: dict[tuple[str, str], dict[str, Courses]] = {}
        self.mixed: dict[tuple[str, str], np.ndarray] = {}
        self.strengths: dict[tuple[str, str], dict[str, np.ndarray]] = {}
        self.scales: dict[tuple[str, str], np.ndarray] = {}
        self.leaks: dict[tuple[str, str], dict[tuple[Cell, Cell], np.ndarray]] = {}
        self.weighed: dict[tuple[str, str], Weighed] = {}
        for key in next(iter(self._readings.values())):
            raw, readout = {s: own[key] for s, own in self._readings.items()}, self.readouts[key[0]]
            self.courses[key] = dict(raw)
            for side in () if METHODS[key[1]].biased else dict.fromkeys(map(tuple, peers.values())):
                mine = [s for s in raw if tuple(peers[s]) == side]
                unmixed = unmix({s: raw[s] for s in dict.fromkeys([*mine, *side])}, side, readout)
                self.courses[key] |= {s: unmixed.courses[s] for s in mine}
                self.strengths[key] = self.strengths.get(key, {}) | {
                    s: unmixed.strengths[s] for s in mine
                }
                self.mixed[key] = self.mixed.get(key, False) | unmixed.mixed
                self.scales[key], leaks = unmixed.scale, self.leaks.setdefault(key, {})
                for pair, leak in unmixed.leaks.items():
                    leaks[pair] = np.fmax(leaks.get(pair, 0), leak)
            if readout.order and key in self.mixed:
                self.courses[key], self.weighed[key] = weigh(
                    self.courses[key], self.subjects, readout
                )

    def levels(self, readout: str) -> list[str]:
        courses = self.courses.get((readout, self.methods[0]), {})
        found = {level for s in self.subjects if s in courses for level, _ in courses[s].cells}
        return sorted(found - {""})

    def table(self, subject: str) -> pd.DataFrame:
        """One row for each of a participant's readouts, ROIs, levels, roles, methods and times."""
        tables = []
        for name in self.readouts:
            own = [self.courses[name, method][subject] for method in METHODS]
            timed = np.flatnonzero(own[0].times < WHOLE_EVENT)
            times = own[0].times[timed] if len(timed) else [np.nan]
            heads = pd.DataFrame(
                (roi, name, method, role, level, c.null, c.events[i], c.notes[i], c.unit)
                for roi in self.units.roi
                for i, (level, role) in enumerate(own[0].cells)
                for method, c in zip(METHODS, own, strict=True)
            )
            if len(heads):
                heads.columns = pd.Index(COURSE_COLUMNS).drop(["time", "evidence"])
                reported = [courses.values[:, : len(own[0].cells), timed] for courses in own]
                values = np.stack(reported, axis=2).ravel()
                rows = heads.loc[heads.index.repeat(len(times))]
                evidence = values if values.size else np.nan
                tables.append(rows.assign(time=np.tile(times, len(heads)), evidence=evidence))
        return stack(tables, COURSE_COLUMNS)

    def trials(self, subject: str) -> pd.DataFrame:
        """One row for each trial that has a value. ``event`` is its row among the events."""
        parts: list[list[np.ndarray]] = []
        for (name, method), courses in self.courses.items():
            for role, events, values in trial_rows(courses[subject], self.readouts[name]):
                unit, event = np.nonzero(np.isfinite(values))
                labels = (np.full(len(unit), own, object) for own in (name, method, role))
                rois = self.units.roi.to_numpy()[unit]
                parts.append([rois, *labels, events[event], values[unit, event]])
        columns = [np.concatenate(own) for own in zip(*parts, strict=True)]
        return pd.DataFrame(dict(zip(TRIAL_COLUMNS, columns, strict=False)), columns=TRIAL_COLUMNS)

    def periods(self) -> pd.DataFrame:
        """When a forward sequence's slope is expected to be above zero, and then below."""
        rows = []
        for (name, method), courses in self.courses.items():
            first = {lv: (c, k) for c in courses.values() for lv, k in c.sequences.items() if k}
            for (level, (own, kinds)), (unit, roi) in product(
                first.items(), enumerate(self.units.roi)
            ):
                times = own.times[own.times < WHOLE_EVENT]
                if weighed := self.weighed.get((name, method)):
                    signs = shapes(times, kinds, weighed.peaks[unit], weighed.onsets[unit], 1)
                    signs *= np.abs(signs) > np.abs(signs).max() / 5
                else:
                    length, step, _ = max(kinds, key=lambda kind: kind[2])
                    signs = periods(times, np.array([(length - 1) * step]), times[1] - times[0])[0]
                for period, inside in (("first", times[signs > 0]), ("second", times[signs < 0])):
                    if len(inside):
                        rows.append((roi, name, method, level, period, inside[0], inside[-1]))
        return pd.DataFrame(
            rows, columns=["roi", "readout", "method", "level", "period", "start", "end"]
        )
