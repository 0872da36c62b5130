"""One readout of one participant, by every method."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from neuroreuse.config.analysis import Decoder, Readout
from neuroreuse.data.events import column
from neuroreuse.decoding.evidence import SCORES, Evidence
from neuroreuse.decoding.samples import MAX_CLASSES
from neuroreuse.readout.courses import EVENT, LEVEL, Cell, Courses, Readings
from neuroreuse.readout.design import Design
from neuroreuse.readout.methods import METHODS
from neuroreuse.readout.orders import usual_ranks
from neuroreuse.readout.regression import AT_ONCE
from neuroreuse.tsv import stack

POSITION_COLUMNS = ["readout", "level", "position", "time", "evidence"]
ROLE_COLUMNS = ["readout", "level", "role", "event", "class"]


class Reader:
    def __init__(self, design: Design) -> None:
        self.design = design
        self.estimators = {name: method.estimator(design) for name, method in METHODS.items()}
        self.counts = {
            cell: int(members.any(axis=1).sum()) for cell, members in design.roles.cells.items()
        }

    def problem(self, method: str, cell: Cell, evidence: Evidence | None = None) -> str:
        """Why a method has no time course for a cell, if it has none."""
        if cell not in self.estimators[method].cells or self.counts.get(cell) == 0:
            return "no event has this role"
        return self.estimators[method].problem(cell, evidence)

    def read(self, evidence: Sequence[Evidence], measures: Sequence[str] | None = None) -> Readings:
        """Each method's time courses, with a unit for each piece of evidence.

        With ``measures``, even none, each trial's value is kept, beside those columns.
        """
        readings = {}
        trials = {} if measures is None else self.trial_columns(measures)
        for name, estimator in self.estimators.items():
            blank = replace(self.blank(name, evidence[0], len(evidence)), trials=trials)
            for i, own in enumerate(evidence):
                if found := estimator.mixing(own):
                    blank.mixing[i], blank.strength[i] = found
            readings[self.design.name, name] = self.filled(blank, name, evidence)
        return readings

    def blank(self, method: str, evidence: Evidence | None, units: int) -> Courses:
        """All of a method's time courses but their numbers."""
        cells, unit = self.estimators[method].cells, self.estimators[method].unit
        return Courses(
            self.design.times,
            cells,
            [self.counts.get(cell, 0) for cell in cells],
            [self.problem(method, cell, evidence) for cell in cells],
            (unit == "probability") / len(self.design.classes),
            np.empty(0),
            *_unknown(units, len(cells)),
            unit,
            **self._about_orders,
        )

    def filled(self, courses: Courses, method: str, evidence: Sequence[Evidence]) -> Courses:
        """The same, with the values of this evidence."""
        estimator, step = self.estimators[method], max(1, AT_ONCE // evidence[0].matched.size)
        parts = [evidence[first : first + step] for first in range(0, len(evidence), step)]
        if courses.trials:
            each, trials = zip(*map(estimator.with_trials, parts), strict=True)
            courses = replace(courses, deviations=np.concatenate(trials, dtype="f4"))
        else:
            each = tuple(map(estimator.values, parts))
        values = np.concatenate(each)
        values[:, [bool(note) for note in courses.notes]] = np.nan
        return replace(courses, values=values)

    @cached_property
    def _about_orders(self) -> dict[str, Any]:
        d = self.design
        if not (orders := d.roles.orders):
            return {}
        sequences, ranks = {}, {}
        for (level, _), codes in d.roles.cells.items():
            own = codes.any(axis=1)
            kinds = Counter(
                zip(orders.lengths[own].tolist(), orders.steps[own].round(2).tolist(), strict=True)
            )
            sequences[level] = [[*kind, count] for kind, count in kinds.items()]
            if not (usual_ranks(codes)[1] or d.readout.baseline):
                ranks[level] = dict(zip(d.classes, codes.mean(axis=0).tolist(), strict=True))
        return {"sequences": sequences, "ranks": ranks}

    def trial_columns(self, measures: Sequence[str]) -> dict[str, list]:
        events = self.design.roles.events
        own = {
            name: ["" if cell != cell else str(cell) for cell in column(events, name)]
            for name in measures
        }
        return own | {EVENT: events.index.tolist(), LEVEL: self.design.roles.event_levels}

    def probability_table(self, evidence: Evidence) -> pd.DataFrame:
        """One row for each event, time and class; of very many classes, those that have a role."""
        design, events = self.design, self.design.roles.events
        listed = np.any(list(design.roles.named.values()), axis=0) | (
            len(design.classes) <= MAX_CLASSES
        )
        event, c = np.nonzero(listed)
        pair, step = np.nonzero(design.rows[event] >= 0)
        order = np.lexsort([pair, step, event[pair]])
        event, c, step = event[pair[order]], c[pair[order]], step[order]
        runs = pd.DataFrame([(t.name, t.session, t.run) for t in design.timelines], dtype=object)
        columns = (
            *runs.set_index(0).loc[events.bids_run].to_numpy()[event].T,
            events.onset.to_numpy()[event],
            design.times[step],
            np.array(design.classes, object)[c],
            evidence.probabilities[design.rows[event, step], c],
        )
        return pd.DataFrame(dict(zip(probability_columns(design.decoder), columns, strict=True)))

    def position_table(self, evidence: Evidence) -> pd.DataFrame:
        """For a sequence: the mean decision value at each position, less its classes' usual one."""
        d, tables = self.design, []
        for (level, _), codes in d.roles.cells.items():
            if not (d.roles.orders and len(own := np.flatnonzero(codes.any(axis=1)))):
                continue
            values = d.coding.centred(evidence.matched[d.rows[own]])
            values[d.rows[own] < 0] = np.nan
            if not d.readout.baseline:
                values -= np.nansum(values, axis=0) / np.isfinite(values).sum(axis=0).clip(1)
            event, c = np.nonzero(codes[own])
            position = np.rint((d.roles.orders.lengths[own][event] + 1) / 2 - codes[own][event, c])
            means = (
                pd.DataFrame(values[event, :, c], columns=d.times[:-1])
                .groupby(position.astype(int))
                .mean()
            )
            means = means.rename_axis(index="position", columns="time").stack().rename("evidence")
            tables.append(means.reset_index().assign(readout=d.name, level=level))
        return stack(tables, POSITION_COLUMNS)

    def role_table(self) -> pd.DataFrame:
        """Which events and classes stand behind each time course."""
        design = self.design
        return pd.DataFrame(
            (
                (design.name, level, role, design.roles.events.index[event], design.classes[c])
                for (level, role), members in design.roles.cells.items()
                for event, c in np.argwhere(members)
            ),
            columns=ROLE_COLUMNS,
        )


def probability_columns(decoder: Decoder) -> list[str]:
    return ["session", "run", "onset", "time", "class", SCORES[decoder.model]]


def untested(name: str, readout: Readout, units: int, note: str) -> Readings:
    """The readings of a readout that has no evidence to read."""
    cells, n = [("", role) for role in readout.roles], len(readout.roles)
    values = np.empty((units, n, 0))
    nothing = Courses(np.empty(0), cells, [0] * n, [note] * n, np.nan, values, *_unknown(units, n))
    return {(name, method): nothing for method in METHODS}


def _unknown(units: int, cells: int) -> tuple[np.ndarray, np.ndarray]:
    return np.full((units, cells, cells), np.nan), np.full((units, 2), np.nan)
