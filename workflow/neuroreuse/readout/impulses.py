"""Finite-impulse-response regressors: which outputs respond to which events, and when."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from neuroreuse.config.analysis import PEAK
from neuroreuse.data.hrf import hrf
from neuroreuse.data.runs import steps_within
from neuroreuse.data.timelines import Timeline, Whereabouts

Window = tuple[float, float]
RESPONSE_SECONDS = 30  # how long after an event ends its response is still modelled
# An event shared between the volumes either side of it. Moved to the nearest one, a strong response
# would be fitted badly, and what is left of it would go to the events that follow it.
BETWEEN = "between"


@dataclass(frozen=True)
class Lasting:
    """An event as an impulse on each volume of its duration, from the lag on."""

    lag: float
    align: str  # of its time course


@dataclass(frozen=True)
class Impulses:
    """One set of regressors, with a coefficient for each lag."""

    events: pd.DataFrame
    members: np.ndarray  # codes, events x outputs
    align: str | Lasting = BETWEEN

    def lags(self, window: Window, tr: float) -> np.ndarray:
        start, end = min(window[0], 0), max(window[1], RESPONSE_SECONDS)
        if isinstance(self.align, Lasting):
            return steps_within(
                (start - max(self.align.lag, PEAK), end - min(self.align.lag, PEAK)), tr
            )
        longest = np.nan_to_num(self.events.duration.to_numpy()[self._used]).max(initial=0)
        return steps_within((start, max(end, longest + RESPONSE_SECONDS)), tr)

    def entries(
        self, runs: Sequence[Timeline], lags: np.ndarray
    ) -> Iterator[tuple[np.ndarray, ...]]:
        """The row, output, position among the lags and value of the regressors' entries."""
        where, (event, output) = Whereabouts(self.events, runs), np.nonzero(self.members)
        values = self.members[event, output].astype(float)
        if isinstance(self.align, Lasting):
            first, stop = (own[event] for own in self._span(where, self.align))
            pair = np.repeat(np.arange(len(event)), stop - first)
            volume = np.arange(len(pair)) + (stop - np.cumsum(stop - first))[pair]
            placings = [(event[pair], output[pair], volume, values[pair])]
        elif self.align == BETWEEN:
            volume, past = where.volume(align="before")[event], where.position()[event] % 1
            placings = [
                (event, output, volume + i, values * s) for i, s in enumerate([1 - past, past])
            ]
        else:
            placings = [(event, output, where.volume(align=self.align)[event], values)]
        for event, output, volume, values in placings:
            rows = where.rows(event[:, None], volume[:, None] + lags)
            pair, lag = np.nonzero((rows >= 0) & (values != 0)[:, None])
            yield rows[pair, lag], output[pair], lag, values[pair]

    def reports(self, runs: Sequence[Timeline], lags: np.ndarray, window: Window) -> np.ndarray:
        """What turns the coefficients into the value at each time, and then into a height.

        The height is that of a fitted HRF or, for lasting events, their mean once more.
        """
        steps = steps_within(window, tr := runs[0].timing.tr)
        if not isinstance(self.align, Lasting):
            shape = hrf(lags * tr)
            return np.vstack([steps[:, None] == lags, shape / (shape @ shape)])
        where = Whereabouts(self.events, runs)
        first, stop = (own[self._used, None] for own in self._span(where, self.align))
        zero = where.volume(align=self.align.align)[self._used, None] - lags
        course = [((first <= zero + step) & (zero + step < stop)).mean(axis=0) for step in steps]
        whole = (1 - np.abs(lags) / (stop - first)).clip(0).mean(axis=0)
        return np.vstack([*course, whole, whole])

    @property
    def _used(self) -> np.ndarray:
        return np.count_nonzero(self.members, axis=1) > 0

    def _span(self, where: Whereabouts, lasting: Lasting) -> tuple[np.ndarray, np.ndarray]:
        return where.span(lasting.lag, np.nan_to_num(self.events.duration.to_numpy()))


def distinct[Name](sets: Mapping[Name, Impulses]) -> dict[Name, Impulses]:
    """Without those that are empty, or the same as another."""

    def key(impulses: Impulses) -> tuple[bytes, ...]:
        event, c = np.nonzero(impulses.members)
        parts = impulses.events.index.to_numpy()[event], c, impulses.members[event, c]
        return tuple(part.tobytes() for part in parts)

    return dict({key(own): (name, own) for name, own in sets.items() if own.members.any()}.values())
