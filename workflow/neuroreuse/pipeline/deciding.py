"""The decoders, readouts and contrasts that decide the table, for one participant."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from neuroreuse.config.analysis import METHODS
from neuroreuse.config.tests import Contrasts
from neuroreuse.decoding.evidence import Evidence
from neuroreuse.pipeline.participant import Participant
from neuroreuse.readout.reader import Reader
from neuroreuse.scans import Scan


@dataclass(frozen=True)
class Target:
    """One contrast of one readout."""

    family: str
    entry: Contrasts
    contrast: str
    reader: Reader

    @property
    def labels(self) -> tuple[str, str, str, str]:
        return self.family, self.entry.readout, self.entry.level, self.contrast

    @property
    def cells(self) -> list[tuple[str, str]]:
        """The level and role that it tests, and any that it subtracts."""
        return [(self.entry.level, role) for role in self.reader.readout.terms(self.contrast)]

    def covers(self, roi: str) -> bool:
        return roi in (self.entry.rois or [roi])

    def inside(self, window: tuple[float, float] | None = None) -> np.ndarray:
        """Which of the readout's times are in a window; by default, the tested one."""
        readout = self.reader.readout
        start, end = window or self.entry.window or readout.average or readout.window
        return (self.reader.times >= start - 1e-6) & (self.reader.times <= end + 1e-6)


def targets(
    participant: Participant, decoder: str, classes: list[str], scans: list[Scan], **changes: Any
) -> list[Target]:
    """The contrasts that read a decoder. ``changes`` replace keys of their readouts."""
    settings, found = participant.settings, []
    readers: dict[str, Reader] = {}
    for family, entry in settings.deciding_entries():
        readout = settings.readouts[entry.readout].model_copy(update=changes)
        if readout.decoder == decoder and any(scan.task == readout.task for scan in scans):
            if entry.readout not in readers:
                readers[entry.readout] = Reader(
                    entry.readout,
                    readout,
                    settings.decoders[decoder],
                    classes,
                    participant.events,
                    scans,
                )
            found += [
                Target(family, entry, contrast, readers[entry.readout])
                for contrast in entry.contrasts
            ]
    return found


def read(
    wanted: list[Target], roi: str, evidence: Evidence
) -> Iterator[tuple[Target, str, np.ndarray, float]]:
    """Each contrast's method, time course and null, where it has one."""
    courses = {reader: reader.courses(evidence) for reader in {target.reader for target in wanted}}
    for target in filter(lambda target: target.covers(roi), wanted):
        for method in METHODS:
            terms = [courses[target.reader].get((method, *cell)) for cell in target.cells]
            arrays = [term for term in terms if isinstance(term, np.ndarray)]
            if len(arrays) == len(terms):
                null = target.reader.null(method) * (len(terms) == 1)
                yield target, method, arrays[0] - sum(arrays[1:]), null
