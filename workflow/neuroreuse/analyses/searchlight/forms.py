"""A readout as linear forms of a decoder's decision values, and back from their values.

A sphere keeps only what the tests take of a time course: each window's mean, which stands where a
time would. A sequence keeps every time, for the group to weigh. In place of all trials it keeps
each slope, which stands as three trials on that line.
"""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from neuroreuse.config.schema import Config
from neuroreuse.config.tests import Contrasts
from neuroreuse.readout.courses import LEVEL, Courses
from neuroreuse.readout.deconvolved import with_error
from neuroreuse.readout.methods import DECONVOLVED
from neuroreuse.readout.reader import Reader
from neuroreuse.stats.contrasts import Contrast
from neuroreuse.stats.trials import slopes

Window = tuple[float, float]
LINE = (-1, 0, 1)  # the measure on the trials that stand for a slope


@dataclass(frozen=True)
class Summaries:
    """What the tests take of each readout."""

    config: Config

    def windows(self, readout: str) -> dict[int, Window]:
        """Numbered alike for every readout, since a contrast may join two."""
        own = {self._window(entry) for entry in self._entries(readout)}
        return {number: window for number, window in enumerate(self._windows) if window in own}

    def slopes(self, readout: str) -> dict[str, Contrasts]:
        return {_slope_name(entry): entry for entry in self._entries(readout) if entry.slope}

    def reading(self, contrast: Contrast) -> Contrast:
        """The same contrast, of the summaries."""
        if (entry := contrast.entry).slope:
            line = {"slope": _slope_name(entry), "covariates": []}
            contrast = replace(contrast, entry=entry.model_copy(update=line))
        if self.config.readouts[entry.readout].order:
            return contrast
        number = self._windows.index(self._window(entry))
        return replace(contrast, window=(number, number))

    @property
    def _windows(self) -> list[Window]:
        return list(dict.fromkeys(self._window(entry) for _, entry in self.config.tests.entries()))

    def _window(self, entry: Contrasts) -> Window:
        return entry.window or self.config.readouts[entry.readout].averaged

    def _entries(self, readout: str) -> list[Contrasts]:
        return [entry for _, entry in self.config.tests.entries() if readout in entry.readouts]


def forms_of(
    reader: Reader, summaries: Summaries, n_rows: int, held_out: bool
) -> tuple[Courses, np.ndarray]:
    """Time courses without values, and forms x volumes x outputs: values, mixing and strengths."""
    d, estimator = reader.design, reader.estimators[DECONVOLVED.name]
    blank, windows = reader.blank(DECONVOLVED.name, None, 0), np.eye(len(d.times), dtype=bool)
    if not d.readout.order:
        kept = summaries.windows(d.name)
        blank = replace(blank, times=np.array(list(kept), float))
        windows = np.array(
            [(d.times >= a - 1e-6) & (d.times <= b + 1e-6) for a, b in kept.values()]
        )
    means = windows / windows.sum(axis=1, keepdims=True).clip(1)
    parts = [estimator.value_weights(own) for own in means]
    for entry in (lines := summaries.slopes(d.name)).values():
        for window, mean in zip(windows, means, strict=True):
            # A trial has a measure of order if any of its volumes was scanned.
            trials = _slope_weights(reader, blank, entry, window | bool(d.readout.order))
            unknown = 0 * trials.sum(axis=1)[:, None, None]
            parts.append(estimator.value_weights(mean, np.nan_to_num(trials)) + unknown)
    if stand_ins := list(product(d.roles.levels, lines, LINE)):
        columns = {name: [str(x) * (own == name) for _, own, x in stand_ins] for name in lines}
        blank = replace(blank, trials=columns | {LEVEL: [level for level, _, _ in stand_ins]})
    forms = np.stack(parts, axis=1).reshape(-1, *parts[0].shape[1:])
    forms = np.pad(forms, [(0, 0), (0, n_rows - forms.shape[1]), (0, 0)]).astype(np.float32)
    if held_out:
        rows, weights = estimator.mixing_weights()
        forms = np.concatenate([forms, np.zeros((len(weights), *forms.shape[1:]), np.float32)])
        forms[-len(weights) :, rows] = weights
    return blank, forms


def filled(blank: Courses, found: np.ndarray, roles: int) -> Courses:
    """From spheres x the values of its forms."""
    spheres, cells, times = len(found), len(blank.cells), len(blank.times)
    sizes = [cells * times * max(len(blank.trials), 1), cells**2]
    values, mixing, strengths = np.split(found.astype(float), np.cumsum(sizes), axis=1)
    values = values.reshape(spheres, cells, -1, times)  # the mean, and then each slope
    values[:, [bool(note) for note in blank.notes]] = np.nan
    if not strengths.size:
        mixing, strengths = np.full((spheres, cells**2), np.nan), np.full((spheres, 1), np.nan)
    if blank.trials:
        levels = len(set(blank.trials[LEVEL]))
        lines = values[:, : levels * roles, 1:].reshape(spheres, levels, roles, -1, times)
        trials = np.einsum("ulrst,x->ulsxrt", lines, LINE).reshape(spheres, -1, roles, times)
        blank = replace(blank, deviations=trials)
    return replace(
        blank,
        values=values[:, :, 0],
        mixing=mixing.reshape(-1, cells, cells),
        strength=with_error(strengths),
    )


def _slope_name(entry: Contrasts) -> str:
    return " given ".join([str(entry.slope), *entry.covariates])


def _slope_weights(
    reader: Reader, blank: Courses, entry: Contrasts, window: np.ndarray
) -> np.ndarray:
    """Cells x events; NaN for a cell that has no slope."""
    assert entry.slope
    d, columns = reader.design, reader.trial_columns([entry.slope, *entry.covariates])
    weights = np.zeros((len(blank.cells), len(d.rows)))
    for own, codes in zip(weights, d.roles.cells.values(), strict=False):
        if len(events := np.flatnonzero(codes.any(axis=1) & d.sampled[:, window].any(axis=1))):
            each = np.eye(len(events))
            own[events] = slopes(columns, events, each, entry.slope, entry.covariates)
    return weights
