"""When an effect is there: a sign-flip cluster test over time (Maris and Oostenveld 2007).

It is MNE's two-tailed ``permutation_cluster_1samp_test``, with every permutation in one product.
Between groups, participants change groups and the statistic is Welch's t.
"""

import numpy as np
import pandas as pd
from scipy import ndimage, special

from neuroreuse.config.tests import Tests
from neuroreuse.readout.methods import METHODS
from neuroreuse.seeds import generator
from neuroreuse.stats.contrasts import LABELS, joined
from neuroreuse.stats.group import Group
from neuroreuse.stats.measured import Measured, measure
from neuroreuse.stats.statistics import BIAS
from neuroreuse.stats.ttests import TOO_FEW

COLUMNS = [*LABELS, "n", "start", "end", "mass", "p", "note", "tested_from", "tested_to"]
THRESHOLD_P = 0.05


def clusters(group: Group, tests: Tests, seed: int) -> pd.DataFrame:
    """One row a cluster, or one row that says why a contrast has none."""
    rows = []
    for measured in measure(group, tests.clusters, over_time=True):
        times, effects = measured.over_time()
        for i, (labels, note) in enumerate(
            zip(measured.labels.to_dict("records"), measured.notes(), strict=True)
        ):
            courses = pd.DataFrame(effects[:, i], columns=times).dropna(how="all").dropna(axis=1)
            head = labels | {
                "n": len(courses),
                "tested_from": courses.columns.min(),
                "tested_to": courses.columns.max(),
            }
            first = first_group(measured, courses.index.to_numpy())
            testable = enough(len(courses), first) and courses.shape[1] > 0
            rng = generator(seed, "clusters", len(courses))
            found = (
                cluster_test(courses.to_numpy(), tests.permutations, rng, first) if testable else []
            )
            for cells, mass, p in found:
                caveat = BIAS[int(np.sign(mass))] * METHODS[measured.method].biased
                span = {"start": courses.columns[cells][0], "end": courses.columns[cells][-1]}
                rows.append(head | span | {"mass": mass, "p": p, "note": joined(caveat, note)})
            if not found:
                why = "no cluster" if testable else TOO_FEW * (courses.size > 0)
                rows.append(
                    head | {"note": joined(why, note) or "participants share no time point"}
                )
    return pd.DataFrame(rows, columns=COLUMNS)


def first_group(measured: Measured, who: np.ndarray) -> np.ndarray | None:
    """Where groups are compared, which of these participants are in the first."""
    return measured.sides[0][who] if len(measured.sides) == 2 else None


def enough(n: int, first: np.ndarray | None) -> bool:
    return (n if first is None else min(first.sum(), n - first.sum())) >= 2


def cluster_test(
    values: np.ndarray, permutations: int, rng: np.random.Generator, first: np.ndarray | None = None
) -> list[tuple[np.ndarray, float, float]]:
    """The cells, summed t and p of each cluster in participants x times, or x lags x times."""
    n, shape = len(values), values.shape[1:]
    if first is None:
        t = flipped_t(values.reshape(n, -1), sign_flips(n, permutations, rng))
    else:
        regrouped = rng.permuted(np.tile(first, (permutations - 1, 1)), axis=1)
        t = welch_t(values.reshape(n, -1), np.vstack([first, regrouped]))
    t = t.reshape(-1, *shape)
    threshold = special.stdtrit(n - 1 - (first is not None), 1 - THRESHOLD_P / 2)
    neighbours = ndimage.generate_binary_structure(t.ndim, 1)
    neighbours[[0, 2]] = False  # the first axis counts permutations
    largest, found = np.zeros(len(t)), []
    for sign in (1, -1):
        labels, _ = ndimage.label(sign * t > threshold, neighbours)
        masses = np.bincount(labels.ravel(), (t * (labels > 0)).ravel())
        largest = np.maximum(largest, np.abs(masses)[labels].reshape(len(t), -1).max(axis=1))
        found += [
            (labels[0] == label, float(masses[label])) for label in np.unique(labels[0]) if label
        ]
    found.sort(key=lambda cluster: cluster[0].argmax())
    return [
        (cells, mass, float(np.mean(largest >= abs(mass) * (1 - 1e-12)))) for cells, mass in found
    ]


def sign_flips(n: int, permutations: int, rng: np.random.Generator) -> np.ndarray:
    """The observed signs, then every other pattern if there are few enough, or random ones."""
    if 2 ** (n - 1) <= permutations:
        return 1.0 - 2 * (np.arange(2 ** (n - 1))[:, None] >> np.arange(n) & 1)
    return np.vstack([np.ones(n), rng.choice([-1.0, 1.0], (permutations - 1, n))])


def flipped_t(values: np.ndarray, flips: np.ndarray) -> np.ndarray:
    """One-sample t values, flips x columns of ``values``; zero where nothing varies."""
    n = len(values)
    means = flips @ values / n
    variances = np.maximum((values**2).mean(axis=0) - means**2, 0) / (n - 1)
    return np.divide(means, np.sqrt(variances), out=np.zeros_like(means), where=variances > 0)


def welch_t(values: np.ndarray, groupings: np.ndarray) -> np.ndarray:
    """The same for two groups. Each row of ``groupings`` marks the first."""
    values, difference, error = values - values.mean(axis=0), 0.0, np.zeros(1)
    for sign, members in ((1, groupings), (-1, ~groupings)):
        means, squares = (members @ own / (n := members[0].sum()) for own in (values, values**2))
        difference, error = (
            difference + sign * means,
            error + (squares - means**2).clip(0) / (n - 1),
        )
    return np.divide(difference, np.sqrt(error), out=np.zeros_like(error), where=error > 0)
