"""Each participant's value of each contrast."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, product

import numpy as np
import pandas as pd
from scipy import special

from neuroreuse.config.analysis import WHOLE_EVENT
from neuroreuse.config.tests import Correlation
from neuroreuse.readout.courses import Courses
from neuroreuse.stats.contrasts import Contrast, Families, Term, joined, list_contrasts
from neuroreuse.stats.grids import finest, mean, regridded
from neuroreuse.stats.group import Group
from neuroreuse.stats.sequences import GRADIENT, LOBES, OWN_TIMING, Weighed
from neuroreuse.stats.trials import NO_SLOPE, slopes, trial_values
from neuroreuse.stats.ttests import t_test
from neuroreuse.stats.unmixing import CLEAR

UNSCALED = (
    "in decision values, and similar classes are not ruled out: the decoder's classes could not be"
    " held out"
)
LEAK = (
    "similar classes may explain this: another role has a larger effect, and the decoder could not"
    " be shown to tell the classes apart on held-out runs"
)
RESIDUE = (
    "similar classes may explain this: it is small beside what leaks in from another role, and"
    " that is removed only nearly"
)
LEFT_OVER = 0.5  # of a leak. Under a strong decoder, unmixing can be off by half of this
STRENGTH = (
    "how well the decoder works may explain this: it could not be allowed for, as it was not shown"
    " to work on held-out runs"
)


def measure(group: Group, families: Families, over_time: bool = False) -> Iterator[Measured]:
    levels = {name: group.levels(name) for name in group.readouts if group.methods}
    contrasts = list(list_contrasts(families, group.readouts, levels, over_time))
    apart = {str(c.entry.between): c.entry.between for c in contrasts}
    groups = {key: group.apart(between) for key, between in apart.items()}
    for method, contrast in product(group.methods, contrasts):
        yield Measured(groups[str(contrast.entry.between)], contrast, method)


@dataclass(frozen=True)
class Measured:
    """A contrast by one method. Arrays are participants x the units that it covers."""

    group: Group
    contrast: Contrast
    method: str

    @cached_property
    def covered(self) -> np.ndarray:
        rois = self.contrast.entry.rois
        return np.flatnonzero(self.group.units.roi.isin(rois or []) | (not rois))

    @property
    def labels(self) -> pd.DataFrame:
        """One row a unit."""
        units = self.group.units.iloc[self.covered].reset_index(drop=True)
        return units.assign(method=self.method, **self.contrast.labels)

    @property
    def unit(self) -> str:
        return max(own.unit for own in self._courses(self.contrast.terms[0]))

    @cached_property
    def sides(self) -> list[np.ndarray]:
        """Who is tested: everyone, or the two groups of `between`."""
        for column, values in self.contrast.entry.between.items():
            assert self.group.groups is not None
            own = self.group.groups[column].loc[self.group.subjects].to_numpy()
            return [own == value for value in values]
        return [np.ones(len(self.group.subjects), bool)]

    @cached_property
    def effects(self) -> np.ndarray:
        """The mean over the window at each participant's own times, less their own null."""
        return self._fair(self._effects[..., None])[..., 0]

    @cached_property
    def nulls(self) -> np.ndarray:
        own = self.contrast.of(lambda term: np.array([own.null for own in self._courses(term)]))
        return own * (not self.contrast.entry.slope)

    def over_time(self) -> tuple[np.ndarray, np.ndarray]:
        """The window's times at the sample's shortest TR, and the effects at each."""
        grids = (own.times for term in self.contrast.terms for own in self._courses(term))
        grid = finest(times[self.contrast.inside(times)] for times in grids)

        def on_grid(term: Term) -> np.ndarray:
            each = ((own, np.eye(len(own.times), dtype=bool)) for own in self._courses(term))
            return np.array([regridded(self._values(c, term, w), c.times, grid) for c, w in each])

        return grid, self._fair(self.contrast.of(on_grid) - self.nulls[:, None, None])

    @cached_property
    def strengths(self) -> np.ndarray | None:
        own = self.group.strengths.get((self.contrast.entry.readout, self.method))
        return np.array([own[s][self.covered] for s in self.group.subjects]) if own else None

    def doubts(self) -> list[str]:
        """For each unit, the rival causes that would be left if its effect were significant."""
        return [
            joined(*compress(self.causes, own)) for own in zip(*self.causes.values(), strict=True)
        ]

    @cached_property
    def causes(self) -> dict[str, np.ndarray]:
        """For each rival cause, the units that it is left in."""
        name, level, tested = self.contrast.terms[0]
        mixed = self.group.mixed.get((name, self.method), np.zeros(len(self.group.units), bool))
        leaks, size = self.group.leaks.get((name, self.method)), np.abs(self._mean)
        larger, removed = np.zeros(len(self.covered), bool), np.zeros(len(self.covered))
        for role in self.group.readouts[name].roles if leaks is not None else []:
            leak = (leaks or {}).get(((level, tested), (level, role)))
            if (name, level, role) not in self.contrast.terms and (leak is not None or mixed.any()):
                terms = tuple((name, own, role) for own in self.contrast.entry.levels or [level])
                other = replace(self.contrast, terms=terms, signs=(1, -1)[: len(terms)])
                theirs = np.nan_to_num(np.abs(replace(self, contrast=other)._mean))
                larger |= theirs > size
                removed += 0 if leak is None else leak[self.covered] * theirs
        causes = {
            LEAK: mixed[self.covered] & larger,
            RESIDUE: size < LEFT_OVER * removed,
            STRENGTH: self.unfair,
        }
        if self.weighed:
            levels = {level for _, level, _ in self.contrast.terms}
            causes |= {
                GRADIENT: self._one_lobed,
                OWN_TIMING: np.full(len(larger), bool(levels & self.weighed.fixed)),
            }
        return causes

    @cached_property
    def weighed(self) -> Weighed | None:
        """How a sequence's measure was made, if that is what is tested."""
        own = self.group.weighed.get((self.contrast.entry.readout, self.method))
        return own if self.contrast.window[0] == WHOLE_EVENT else None

    @property
    def _one_lobed(self) -> np.ndarray:
        """Units in which the same test fails on a part of the measure that no gradient can give."""
        doubted = np.zeros(len(self.covered), bool)
        for lobe in LOBES:
            part = replace(self, contrast=replace(self.contrast, window=(lobe, lobe)))
            own = t_test(part.effects, self.sides)
            doubted |= ~(own.t * np.sign(self._mean) > special.stdtrit(own.df, 0.975))
        return doubted

    @cached_property
    def unfair(self) -> np.ndarray:
        """Units in which participants are compared, and a decoder's strength is not known."""
        unknown = np.zeros(len(self.covered), bool)
        if self._compares_people:
            assert self.strengths is not None
            for own in (self.strengths[side] for side in self.sides):
                error = np.sqrt(mean((own - mean(own, 0)) ** 2, 0) / max(len(own) - 1, 1))
                unknown |= ~(mean(own, 0) > CLEAR * error)
        return unknown

    def notes(self) -> list[str]:
        """For each unit, who has no value and why."""
        lacking = np.isnan(self.effects) & np.any(self.sides, axis=0)[:, None]
        patterns, which = np.unique(lacking, axis=1, return_inverse=True)
        notes = [self._note(absent) for absent in patterns.T]
        unscaled = self.strengths is not None and bool(np.isnan(self.strengths).all())
        return [
            joined(notes[i], UNSCALED * (unscaled and not patterns[:, i].all()))
            for i in which.ravel()
        ]

    @property
    def _compares_people(self) -> bool:
        entry = self.contrast.entry
        return self.strengths is not None and bool(entry.between or isinstance(entry, Correlation))

    @cached_property
    def _mean(self) -> np.ndarray:
        first, *others = (mean(self.effects[side], 0) for side in self.sides)
        return first - sum(others)

    @property
    def _effects(self) -> np.ndarray:
        def window_means(term: Term) -> np.ndarray:
            each = ((own, self.contrast.inside(own.times)[None]) for own in self._courses(term))
            return np.array([self._values(own, term, window)[:, 0] for own, window in each])

        return self.contrast.of(window_means) - self.nulls[:, None]

    def _fair(self, values: np.ndarray) -> np.ndarray:
        """Where people are compared, as if each had their group's decoder, and in its shares.

        Evidence is in proportion to the decoder's strength. This is the ratio of their means, plus
        what a participant has beyond it. Unlike a covariate, it is not misled by noise in strength.
        """
        fair = np.full_like(values, np.nan)
        for side in self.sides:
            fair[side] = own = values[side]
            if self._compares_people:
                assert self.strengths is not None
                strengths = self.strengths[side][..., None] + 0 * own
                strength = np.where(self.unfair[:, None], np.nan, mean(strengths, 0))
                ratio = mean(own + 0 * strengths, 0) / strength
                scaled = ratio + (own - ratio * strengths) / strength
                fair[side] = np.where(self.unfair[:, None], own, scaled)
        return fair

    def _note(self, absent: np.ndarray) -> str:
        subjects = self.group.subjects
        unknown = NO_SLOPE if self.contrast.entry.slope else "no data"
        reasons: dict[str, list[str]] = {}
        for i in np.flatnonzero(absent):
            notes = (_why(self._courses(term)[i], term) for term in self.contrast.terms)
            reasons.setdefault(next(filter(None, notes), unknown), []).append(f"sub-{subjects[i]}")
        return "; ".join(
            reason if len(who) == len(subjects) else f"without {', '.join(who)}: {reason}"
            for reason, who in reasons.items()
        )

    def _courses(self, term: Term) -> list[Courses]:
        courses = self.group.courses[term[0], self.method]
        return [courses[subject] for subject in self.group.subjects]

    def _values(self, own: Courses, term: Term, windows: np.ndarray) -> np.ndarray:
        """Units x windows: a participant's mean in each, or the slope of their trials' means."""
        entry, cell = self.contrast.entry, term[1:]
        if cell not in own.cells or not len(own.times):
            return np.full((len(self.covered), len(windows)), np.nan)
        if not entry.slope:
            course = own.values[self.covered, own.cells.index(cell)]
            return np.transpose([mean(course[:, window], 1) for window in windows])
        events, trials = trial_values(own, self.group.readouts[term[0]], cell)
        means = (mean(trials[self.covered][..., window], 2) for window in windows)
        return np.transpose(
            [slopes(own.trials, events, y, entry.slope, entry.covariates) for y in means]
        )


def _why(own: Courses, term: Term) -> str:
    if term[1:] in own.cells:
        return own.notes[own.cells.index(term[1:])]
    return "no event has this level" if len(own.times) else own.notes[0]
