"""One readout of one participant, by both methods."""

from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from neuroreuse.config.analysis import METHODS, Decoder, Readout
from neuroreuse.decoding.evidence import Evidence
from neuroreuse.errors import InputError
from neuroreuse.inputs.events import require_events, select
from neuroreuse.inputs.runs import steps_within
from neuroreuse.readout.deconvolved import Deconvolution, Impulses
from neuroreuse.readout.published import locked, role_mean
from neuroreuse.readout.roles import assign_roles, named_classes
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
        classes: Sequence[str],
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
        self._nuisance = [*self._declared_nuisance(events), *self._training_events(events, decoder)]

    def time_courses(self, evidence: Mapping[str, Evidence]) -> pd.DataFrame:
        """One row for each ROI, method, level, role and time."""
        cells = self.roles.cells()
        heads, values = [], []
        for roi, own in evidence.items():
            probabilities = locked(own.probabilities, self.rows)
            linear = not np.isnan(own.decisions).all()
            deconvolved = self._deconvolution.time_courses(own.decisions) if linear else {}
            for (level, role), members in cells.items():
                count = int(members.any(axis=1).sum())
                is_reference = linear and role == self.readout.reference
                for method, null, course in (
                    ("published", 1 / len(self.classes), role_mean(probabilities, members)),
                    (
                        "deconvolved",
                        0,
                        0 * self.times if is_reference else deconvolved.get((level, role)),
                    ),
                ):
                    if not count:
                        course, note = None, "no event has this role"
                    else:
                        note = (
                            ""
                            if course is not None
                            else self._deconvolution.problem
                            if linear
                            else NOT_LINEAR
                        )
                    heads.append((roi, self.name, method, role, level, null, count, note))
                    values.append(self.times * np.nan if course is None else course)
        table = pd.DataFrame(
            heads, columns=[c for c in COURSE_COLUMNS if c not in ("time", "evidence")]
        )
        table = table.loc[table.index.repeat(len(self.times))].reset_index(drop=True)
        return table.assign(time=np.tile(self.times, len(heads)), evidence=np.ravel(values))[
            COURSE_COLUMNS
        ]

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
        roles, reference = self.roles, self.readout.reference

        def impulses(members: np.ndarray) -> Impulses:
            return Impulses(roles.events, members, self.readout.align)

        wanted: dict[Hashable, Impulses] = {
            cell: impulses(members)
            for cell, members in roles.cells().items()
            if cell[1] != reference and members.any()
        }
        # A class that is left out of a role still responds; it must not pass for the reference.
        in_a_level = np.any([*roles.levels.values(), np.zeros(len(roles.events), bool)], axis=0)[
            :, None
        ]
        aside = [roles.omitted[role] | (kept & ~in_a_level) for role, kept in roles.kept.items()]
        if reference:
            aside.append(~np.any([*roles.kept.values(), *roles.omitted.values()], axis=0))
        nuisance = [*map(impulses, aside), *self._nuisance]
        return Deconvolution(self.scans, wanted, nuisance, self.readout.window)

    def _declared_nuisance(self, events: pd.DataFrame) -> list[Impulses]:
        sets = []
        for name, nuisance in self.readout.nuisance.items():
            owner = f"nuisance '{name}' of readout '{self.name}'"
            rows = require_events(events, self.readout.task, nuisance.events, owner)
            members = named_classes(rows, nuisance.classes, self.classes)
            if not members.any():
                raise InputError(
                    f"{rows.bids_file.iloc[0]}: column '{nuisance.classes}' names none of the "
                    f"decoder's classes, so {owner} would model nothing. Check its `classes`."
                )
            sets.append(Impulses(rows, members))
        return sets

    def _training_events(self, events: pd.DataFrame, decoder: Decoder) -> list[Impulses]:
        """The events that the decoder learns from drive it hardest, so they are always modelled."""
        if decoder.task != self.readout.task:
            return []
        rows = select(events, decoder.task, decoder.events)
        members = named_classes(rows, decoder.label, self.classes)
        position = self.roles.events.index.get_indexer(rows.index)
        shared = position >= 0
        for role, kept in self.roles.kept.items():
            named = (kept | self.roles.omitted[role])[position]
            covered = shared & named.any(axis=1)
            if (named[covered] == members[covered]).all():  # this role is the label itself
                members = members & ~covered[:, None]
        return [Impulses(rows, members)]


def untested(name: str, readout: Readout, rois: Sequence[str], note: str) -> pd.DataFrame:
    """The rows of a readout that has no evidence to read."""
    rows = [
        (roi, name, method, role, np.nan, np.nan, "", np.nan, 0, note)
        for roi in rois
        for method in METHODS
        for role in readout.roles
    ]
    return pd.DataFrame(rows, columns=COURSE_COLUMNS)
