"""The deconvolved measure of order: the slope over position, weighted over time.

A sequence makes that slope rise and then fall below zero. Strength that falls with position makes
it rise alone, so that *gradient* is fitted too. When a sequence begins is not known: the group's
mean chooses among candidates, and the p value pays for the choice.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy import linalg, special

from neuroreuse.config.analysis import PEAK, WHOLE_EVENT, Readout
from neuroreuse.data.hrf import hrf
from neuroreuse.readout.courses import LEVEL, Courses
from neuroreuse.readout.orders import centred_ranks
from neuroreuse.stats.grids import mean

MEMORY = 2  # seconds in which the noise's autocorrelation falls to 1/e
GRADIENT_PEAKS = (3.5, 4, 5, 6, 7.5)
FIXED = 3  # how much more alike than by chance participants' orders are, if they share them
GRADIENT = (
    "strength that differs with position may explain this: the slope does not both rise and fall"
    " clearly"
)
OWN_TIMING = (
    "the classes' own time courses may explain this: each has the same place in everyone's orders"
)
LOBES = (WHOLE_EVENT + 1, WHOLE_EVENT + 2)  # where the parts that no gradient can give are kept
Candidate = tuple[float, float]  # the HRF's peak, and the sequence's onset


@dataclass(frozen=True)
class Weighed:
    """What a test needs to know of how a readout's measure was made. Arrays start with units."""

    onsets: np.ndarray
    peaks: np.ndarray
    search: float  # the length of the path through the candidates' filters, in radians
    fixed: set[str]  # the levels at which everyone has the same places for the classes


def weigh(
    courses: Mapping[str, Courses], included: Collection[str], readout: Readout
) -> tuple[dict[str, Courses], Weighed]:
    """Fill in everyone's last time, which is their measure of order, and add its two lobes."""
    choices = candidates(readout.onset)
    filters = {
        (subject, level): _filters(tuple(own.times[:-1]), tuple(map(tuple, kinds)), readout.onset)
        for subject, own in courses.items()
        for level, kinds in own.sequences.items()
        if kinds
    }
    found = {  # units x candidates x filters
        (subject, level): np.tensordot(
            courses[subject].values[:, _cell(courses[subject], level), :-1], own, (1, 2)
        )
        for (subject, level), own in filters.items()
    }
    units = len(next(iter(courses.values())).values)
    fit, levels = np.zeros((units, len(choices))), {level for _, level in found}
    for level in sorted(levels):
        if own_fits := [found[s, level][..., :2] for s in included if (s, level) in found]:
            fit += len(own_fits) * np.nansum(mean(np.array(own_fits), 0) ** 2, axis=2)
    best, weighed = fit.argmax(axis=1), dict(courses)
    for subject, own in courses.items():
        if not own.sequences:
            continue
        values, deviations = (
            np.concatenate([v, v[..., -1:], v[..., -1:]], axis=-1)
            for v in (own.values, own.deviations)
        )
        for level in (level for level in levels if (subject, level) in found):
            values[:, _cell(own, level), -3:] = found[subject, level][np.arange(units), best, 2:]
            if own.trials:
                events = np.array(own.trials[LEVEL], object) == level
                trials = own.deviations[:, events, 0]
                summed = np.nan_to_num(trials[..., :-1]) @ filters[subject, level][
                    best, 2:
                ].swapaxes(1, 2)
                deviations[:, events, 0, -3:] = summed + 0 * trials[..., -1:]
        times = np.append(own.times, LOBES)
        weighed[subject] = replace(own, times=times, values=values, deviations=deviations)
    search = max((_path_length(own[:, 0]) for own in filters.values()), default=0)
    fixed = {
        level for level in levels if _shared([courses[s].ranks.get(level, {}) for s in included])
    }
    peaks, onsets = np.array(choices)[best].T
    return weighed, Weighed(onsets, peaks, search, fixed)


def candidates(onset: tuple[float, float]) -> list[Candidate]:
    """In order of lateness: a quick response at the first onset, and so on to a slow one."""
    onsets = np.linspace(*onset, 1 + int(np.ceil(2 * (onset[1] - onset[0]))))
    return [(4, onset[0]), (4.5, onset[0]), *((PEAK, own) for own in onsets), (5.5, onset[1])]


def searched_p(t: np.ndarray, df: np.ndarray, search: np.ndarray) -> np.ndarray:
    """The two-tailed chance of such a t anywhere along a path of filters (Hotelling 1939)."""
    crossings = search / np.pi * (1 + t**2 / df.clip(1)) ** (-(df - 1) / 2)
    return np.minimum(2 * special.stdtr(df, -np.abs(t)) + crossings, 1)


def shapes(times: np.ndarray, kinds: tuple, peak: float, onset: float, power: int) -> np.ndarray:
    """The slope over time if every item comes back alike (power 1), or by its rank (power 2)."""
    total, size = np.zeros(len(times)), 0.0
    for length, step, count in kinds:
        ranks = centred_ranks(length)
        total += count * hrf(times[:, None] - onset - step * np.arange(length), peak) @ ranks**power
        size += count * ranks @ ranks
    return total / size


@cache
def _filters(times: tuple, kinds: tuple, onset: tuple[float, float]) -> np.ndarray:
    """Candidates x filters x times.

    The filters give order and the gradient in SDs of the noise; order as a share; and the parts of
    order that no positive gradient, and no negative one, can give at any latency.
    """
    from scipy.optimize import nnls  # slow to import, and few studies have sequences

    at = np.array(times)
    root = linalg.cholesky(linalg.inv(np.exp(-np.abs(at - at[:, None]) / MEMORY)))
    span = max((length - 1) * step for length, step, _ in kinds)
    latencies = np.arange(onset[0] - 1, onset[1] + span + 2.1, 0.5)
    gradients = root @ np.hstack([hrf(at[:, None] - latencies, peak) for peak in GRADIENT_PEAKS])
    each = []
    for peak, start in candidates(onset):
        order, gradient = (root @ shapes(at, kinds, peak, start, power) for power in (1, 2))
        gradient /= max(np.linalg.norm(gradient), 1e-12)
        own = order - gradient * (gradient @ order)
        size = max(float(np.linalg.norm(own)), 1e-12)
        lobes = [
            own - cone @ nnls(cone, own, maxiter=10_000)[0] for cone in (gradients, -gradients)
        ]
        each.append(np.array([own / size, gradient, own / size**2, *lobes]) @ root)
    return np.array(each)


def _path_length(filters: np.ndarray) -> float:
    lags = np.abs(np.subtract.outer(*[np.arange(filters.shape[1])] * 2))
    # For noise from white to as smooth as it is assumed, whichever makes the path longest.
    longest = 0.0
    for rho in (0, 0.6):
        products = filters @ rho**lags @ filters.T
        sizes = np.sqrt(products.diagonal()).clip(1e-300)
        longest = max(
            longest, np.arccos((products.diagonal(1) / (sizes[1:] * sizes[:-1])).clip(-1, 1)).sum()
        )
    return float(longest)


def _cell(own: Courses, level: str) -> int:
    return [cell[0] for cell in own.cells].index(level)


def _shared(ranks: list[dict[str, float]]) -> bool:
    """Whether the classes' places are not spread at random over participants."""
    names = sorted({name for own in ranks for name in own})
    table = np.array([[own.get(name, 0) for name in names] for own in ranks])
    return bool(
        names and (table.sum(axis=0) ** 2).sum() >= min(FIXED, 0.9 * len(table)) * (table**2).sum()
    )
