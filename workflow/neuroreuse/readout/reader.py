"""One readout of one participant, by both methods."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from neuroreuse.config.analysis import METHODS, Decoder, Readout
from neuroreuse.decoding.evidence import Evidence
from neuroreuse.errors import InputError
from neuroreuse.inputs.runs import steps_within
from neuroreuse.readout.deconvolved import Deconvolution
from neuroreuse.readout.published import locked, role_mean
from neuroreuse.readout.regressors import (
    left_out_sets,
    nuisance_sets,
    role_sets,
    training_event_set,
)
from neuroreuse.readout.roles import assign_roles
from neuroreuse.scans import Scan, locate, require_inside, shared_tr

COURSE_COLUMNS = [
    "roi",
    "readout",
    "method",
    "role",
    "time",
    "evidence",
    "level",
    "null",
    "events",
    "note",
]
PROBABILITY_COLUMNS = ["session", "run", "onset", "time", "class", "probability"]
NOT_LINEAR = "deconvolution needs a classifier whose decision values are linear"
ROLE_COLUMNS = ["readout", "level", "role", "event", "class"]


class Reader:
    """All that a readout needs besides the evidence, so that every ROI shares it."""

    def __init__(
        self,
        name: str,
        readout: Readout,
        decoder: Decoder,
        classes: list[str],
        events: pd.DataFrame,
        scans: Sequence[Scan],
    ) -> None:
        self.name, self.readout, self.classes = name, readout, classes
        self.scans = [scan for scan in scans if scan.task == readout.task]
        self.roles = assign_roles(name, readout, events, classes)
        require_inside(self.roles.events, self.scans)
        tr = shared_tr(self.scans)
        steps = steps_within(readout.window, tr)
        for key, window in (("window", readout.window), ("average", readout.average)):
            if window and not len(steps_within(window, tr)):
                raise InputError(
                    f"readouts.{name}.{key} holds no volume at a TR of {tr:g} s. Widen it."
                )
        self.times = (steps * tr).round(6)
        self.rows = locate(self.roles.events, self.scans, steps, align=readout.align)
        self._nuisance = nuisance_sets(name, readout, events, classes)
        if decoder.task == readout.task:
            self._nuisance.append(training_event_set(decoder, self.roles, events, classes))

    def null(self, method: str) -> float:
        return 1 / len(self.classes) if method == "published" else 0

    def courses(self, evidence: Evidence) -> dict[tuple[str, str, str], np.ndarray | str]:
        """By method, level and role: a time course, or the reason why there is none."""
        probabilities = locked(evidence.probabilities, self.rows)
        linear = not np.isnan(evidence.decisions).all()
        decisions = np.nan_to_num(evidence.decisions[: self.scans[-1].rows.stop])
        courses: dict[tuple[str, str, str], np.ndarray | str] = {}
        for cell, members in self.roles.cells().items():
            published, deconvolved = ("published", *cell), ("deconvolved", *cell)
            if not members.any():
                courses[published] = courses[deconvolved] = "no event has this role"
                continue
            courses[published] = role_mean(probabilities, members)
            if not linear:
                courses[deconvolved] = NOT_LINEAR
            elif (weights := self.weights.get(cell)) is None:
                courses[deconvolved] = self._deconvolution.problem
            else:
                courses[deconvolved] = np.tensordot(weights, decisions, axes=2)
        return courses

    @cached_property
    def weights(self) -> dict[tuple[str, str], np.ndarray]:
        """By level and role: what turns decision values into a deconvolved time course."""
        nothing = np.zeros((len(self.times), self.scans[-1].rows.stop, len(self.classes)))
        found = {
            cell: nothing
            if cell[1] == self.readout.reference
            else self._deconvolution.weights(cell)
            for cell in self.roles.cells()
        }
        return {cell: weights for cell, weights in found.items() if weights is not None}

    def time_courses(self, evidence: Mapping[str, Evidence]) -> pd.DataFrame:
        """One row for each ROI, method, level, role and time."""
        counts = {
            cell: int(members.any(axis=1).sum()) for cell, members in self.roles.cells().items()
        }
        heads, values = [], []
        for roi, own in evidence.items():
            for (method, level, role), course in self.courses(own).items():
                note = course if isinstance(course, str) else ""
                heads.append(
                    (
                        roi,
                        self.name,
                        method,
                        role,
                        level,
                        self.null(method),
                        counts[level, role],
                        note,
                    )
                )
                values.append(self.times * np.nan if note else course)
        table = pd.DataFrame(
            heads, columns=[c for c in COURSE_COLUMNS if c not in ("time", "evidence")]
        )
        table = table.loc[table.index.repeat(len(self.times))].reset_index(drop=True)
        return table.assign(
            time=np.tile(self.times, len(heads)), evidence=np.array(values).ravel()
        )[COURSE_COLUMNS]

    def probability_table(self, evidence: Evidence) -> pd.DataFrame:
        """One row for each event, time and class."""
        event, step = np.nonzero(self.rows >= 0)
        size = len(self.classes)
        scans = pd.DataFrame(
            [(s.name, s.session, s.run) for s in self.scans], dtype=object
        ).set_index(0)
        origin = scans.loc[self.roles.events.bids_run].to_numpy()[event.repeat(size)]
        columns = (
            *origin.T,
            self.roles.events.onset.to_numpy()[event.repeat(size)],
            self.times[step.repeat(size)],
            np.tile(np.array(self.classes, object), len(event)),
            evidence.probabilities[self.rows[event, step]].ravel(),
        )
        return pd.DataFrame(dict(zip(PROBABILITY_COLUMNS, columns, strict=True)))

    def role_table(self) -> pd.DataFrame:
        """Which events and classes stand behind each time course."""
        return pd.DataFrame(
            (
                (self.name, level, role, self.roles.events.index[event], self.classes[c])
                for (level, role), members in self.roles.cells().items()
                for event, c in np.argwhere(members)
            ),
            columns=ROLE_COLUMNS,
        )

    @cached_property
    def _deconvolution(self) -> Deconvolution:
        nuisance = [*left_out_sets(self.roles, self.readout), *self._nuisance]
        return Deconvolution(
            self.scans, role_sets(self.roles, self.readout), nuisance, self.readout.window
        )


def untested(name: str, readout: Readout, rois: Sequence[str], note: str) -> pd.DataFrame:
    """The rows of a readout that has no evidence to read."""
    rows = [
        (roi, name, method, role, np.nan, np.nan, "", np.nan, 0, note)
        for roi in rois
        for method in METHODS
        for role in readout.roles
    ]
    return pd.DataFrame(rows, columns=COURSE_COLUMNS)
