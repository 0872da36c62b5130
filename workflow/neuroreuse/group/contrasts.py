"""Each participant's value of each contrast that the config tests."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from neuroreuse.config.analysis import METHODS, Readout
from neuroreuse.config.tests import Contrasts

KEYS = ["readout", "method", "roi", "level", "role"]
LABELS = ["roi", "method", "family", "contrast", "readout", "level"]


@dataclass(frozen=True)
class Contrast:
    labels: dict[str, str]
    entry: Contrasts
    role: str  # the first, where it is a difference
    courses: pd.DataFrame  # participants x times in the window
    null: float
    note: str  # who has no value, and why

    @property
    def values(self) -> pd.Series:
        return self.courses.mean(axis=1).dropna()


class Sample:
    """The time courses of the participants who enter the group tests."""

    def __init__(self, timecourses: pd.DataFrame, readouts: Mapping[str, Readout]) -> None:
        self.readouts = readouts
        self.rois = list(dict.fromkeys(timecourses.roi))
        self._rows = timecourses.groupby(KEYS, sort=False).indices
        self._columns = {name: column.to_numpy() for name, column in timecourses.items()}
        self._subjects = pd.Index(sorted(set(timecourses.subject)), name="subject")

    def contrasts(self, families: Mapping[str, Sequence[Contrasts]]) -> Iterator[Contrast]:
        for method, (family, entries) in product(METHODS, families.items()):
            for entry in entries:
                for contrast, roi in product(entry.contrasts, entry.rois or self.rois):
                    yield self._contrast(family, entry, contrast, roi, method)

    def _contrast(
        self, family: str, entry: Contrasts, name: str, roi: str, method: str
    ) -> Contrast:
        readout = self.readouts[entry.readout]
        terms = [(entry.readout, role) for role in readout.terms(name)]
        if entry.minus:
            other, _, role = entry.minus.partition(".")
            terms, name = [*terms, (other, role)], f"{name}-{entry.minus}"
        window = entry.window or readout.average or readout.window
        reasons: dict[str, str] = {}
        (courses, null), *subtracted = (
            self._course((source, method, roi, entry.level, role), window, reasons)
            for source, role in terms
        )
        for other_courses, other_null in subtracted:
            courses, null = courses - other_courses, null - other_null
        absent = self._subjects[courses.isna().all(axis=1)]
        note = self._describe({subject: reasons.get(subject, "no data") for subject in absent})
        if len(absent) < len(self._subjects) and np.isnan(null):
            courses, note = (
                courses * np.nan,
                "participants' decoders differ in their number of classes",
            )
        labels = zip(LABELS, (roi, method, family, name, entry.readout, entry.level), strict=True)
        return Contrast(dict(labels), entry, terms[0][1], courses, null, note)

    def _course(
        self, key: tuple[str, ...], window: tuple[float, float], reasons: dict[str, str]
    ) -> tuple[pd.DataFrame, float]:
        rows = self._rows.get(key, np.array([], int))
        subject, time, evidence, null, note = (
            self._columns[name][rows] for name in ("subject", "time", "evidence", "null", "note")
        )
        reasons.update(zip(subject[note != ""], note[note != ""], strict=True))
        inside = (time >= window[0] - 1e-6) & (time <= window[1] + 1e-6)
        times, step = np.unique(time[inside].astype(float), return_inverse=True)
        values = np.full((len(self._subjects), len(times)), np.nan)
        values[self._subjects.get_indexer(subject[inside]), step] = evidence[inside]
        nulls = np.unique(null[inside])
        return pd.DataFrame(values, self._subjects, times), nulls[0] if len(nulls) == 1 else np.nan

    def _describe(self, reasons: Mapping[str, str]) -> str:
        parts = []
        for reason in dict.fromkeys(reasons.values()):
            who = [f"sub-{subject}" for subject in reasons if reasons[subject] == reason]
            parts.append(
                reason if len(who) == len(self._subjects) else f"without {', '.join(who)}: {reason}"
            )
        return "; ".join(parts)


def joined(*notes: str) -> str:
    return "; ".join(note for note in notes if note)
