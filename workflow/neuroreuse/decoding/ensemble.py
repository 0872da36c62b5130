"""One-against-the-rest decoders, fitted through the inner products of their trials."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from neuroreuse.decoding.coordinates import STRONG, Components, Coordinates, DecisionValues
from neuroreuse.decoding.samples import MAX_TRIALS
from neuroreuse.decoding.solver import TOLERANCE, solve
from neuroreuse.decoding.weights import Linear

FEW = 20  # dimensions for each problem, past which a decomposition does not pay
VOXEL_CHUNK = 4096  # bounds the double-precision copy of the patterns


@dataclass(frozen=True)
class Ensemble:
    """Decoders for several subsamples: ``decision = volume @ basis.T @ weights + intercepts``."""

    basis: np.ndarray | None  # the training patterns, or None where weights are on voxels
    weights: np.ndarray  # basis rows (or voxels) x classes x subsamples
    intercepts: np.ndarray  # classes x subsamples
    shares: np.ndarray  # how much of the mean each subsample makes
    dtype: type  # the cheapest precision in which inner products are accurate enough

    def voxel_weights(self) -> np.ndarray:
        """Voxels x classes x subsamples."""
        if self.basis is None:
            return self.weights
        return np.tensordot(self.basis.astype(np.float64), self.weights, axes=(0, 0))

    def decisions(self, volumes: np.ndarray) -> np.ndarray:
        """Volumes x classes x subsamples."""
        volumes, weights = np.asarray(volumes, self.dtype), self._flat
        if self.basis is not None:
            if len(weights) * (len(self.basis) + len(volumes)) < len(self.basis) * len(volumes):
                weights = self._flat_on_voxels
            else:
                volumes = volumes @ np.asarray(self.basis, self.dtype).T
        # Volumes lie innermost in memory, where sums over a few classes are fast.
        values = weights @ volumes.T
        values += self.intercepts.reshape(-1, 1).astype(self.dtype)
        return values.reshape(*self.intercepts.shape, -1).transpose(2, 0, 1)

    @cached_property
    def _flat(self) -> np.ndarray:
        return self.weights.reshape(len(self.weights), -1).T.astype(self.dtype, copy=False)

    @cached_property
    def _flat_on_voxels(self) -> np.ndarray:
        return self._flat @ np.asarray(self.basis, self.dtype)

    def evidence(self, volumes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Mean probabilities and mean decision values, each volumes x classes."""
        decisions = self.decisions(volumes)
        scores, means = (
            (self.shares @ own.transpose(1, 2, 0)).T
            for own in (probabilities(decisions), decisions)
        )
        return scores, means

    def linear(self) -> Linear:
        """From volumes to mean decision values, without holding on to the training patterns."""
        weights, intercepts = self.weights @ self.shares, self.intercepts @ self.shares
        if self.basis is not None:
            weights = np.asarray(self.basis, self.dtype).T @ weights.astype(self.dtype)
        return Linear(weights.T, intercepts)


def probabilities(decisions: np.ndarray) -> np.ndarray:
    """One-against-the-rest probabilities, normalised over the classes on axis 1."""
    # Shifting changes nothing where every class is this unlikely, and avoids 0 / 0.
    raw = np.minimum(decisions.max(axis=1, keepdims=True) + 30, 0) - decisions
    raw = 1 / (1 + np.exp(np.minimum(raw, 80, out=raw), out=raw))
    return raw / raw.sum(axis=1, keepdims=True)


class Trials:
    """Training patterns (trials x voxels), whose inner products every fit shares."""

    def __init__(self, patterns: np.ndarray) -> None:
        self.patterns = patterns

    @cached_property
    def products(self) -> np.ndarray:
        total = np.zeros((len(self.patterns),) * 2)
        for first in range(0, self.patterns.shape[1], VOXEL_CHUNK):
            chunk = self.patterns[:, first : first + VOXEL_CHUNK].astype(np.float64)
            total += chunk @ chunk.T
        return total

    @cached_property
    def rough_products(self) -> np.ndarray:
        """In the patterns' own precision, which is enough for most."""
        single = self.patterns.dtype == np.float32
        return self.patterns @ self.patterns.T if single else self.products

    def blend(self, weights: np.ndarray, used: np.ndarray) -> np.ndarray:
        """Voxels x outputs, from weights on the ``used`` trials."""
        edges = range(0, self.patterns.shape[1], VOXEL_CHUNK)
        return np.vstack(
            [self.patterns[used, i : i + VOXEL_CHUNK].T @ weights[used] for i in edges]
        )

    def fit(
        self,
        labels: np.ndarray,
        n_classes: int,
        folds: list[np.ndarray],
        C: float,
        tolerance: float = TOLERANCE,
    ) -> list[Ensemble]:
        """Fit an ensemble for each fold, a boolean array of subsamples x trials.

        ``labels`` are class numbers. Trials that are in no subsample never reach the solver.
        """
        distinct, shares = zip(*map(distinct_masks, folds), strict=True)
        sizes = [len(masks) for masks in distinct]
        used = np.vstack(folds).sum(axis=0) > 0
        fits = Regressions(self, used, n_classes, C, sum(sizes), tolerance)
        # Subsamples that are the same are fitted once. Many start from their fold's mean problem.
        start = None
        if max(sizes) > 3:
            means = np.array([fold.mean(axis=0) for fold in folds])
            start = np.repeat(fits.solve(labels, means), sizes, axis=0)
        solved = fits.solve(labels, np.vstack(distinct), start)
        return list(
            map(fits.ensemble, np.split(solved, np.cumsum(sizes)[:-1]), shares, strict=True)
        )


class Regressions:
    """One-against-the-rest fits on some of the trials. ``count`` is about how many will be."""

    def __init__(
        self,
        trials: Trials,
        used: np.ndarray,
        n_classes: int,
        C: float,
        count: int,
        tolerance: float = TOLERANCE,
    ) -> None:
        self._tolerance = tolerance
        self._used, self._n_classes, self._C = used, n_classes, C
        patterns = trials.patterns if used.all() else trials.patterns[used]
        (n, voxels), self._basis = patterns.shape, None
        self._space: Coordinates
        if min(n, voxels) > max(FEW * count * n_classes, 4 * STRONG) and voxels < 3 * n:
            self._space = Components.of_few_problems(patterns)
        elif voxels <= n:
            self._space = Components.of_voxels(patterns)
        else:
            pairs, self._basis = np.s_[:] if used.all() else np.ix_(used, used), patterns
            direct = DecisionValues.of(trials.rough_products[pairs])
            self._space = direct or Components.of_products(trials.products[pairs], voxels)
        self._rounding = np.inf  # of a decision value in single precision, for weights of length 1
        if patterns.dtype == np.float32:
            length = np.vecdot(patterns, patterns).max() ** 0.5
            self._rounding = np.finfo(np.float32).eps * length ** (1 if self._basis is None else 2)

    def solve(
        self, labels: np.ndarray, masks: np.ndarray, start: np.ndarray | None = None
    ) -> np.ndarray:
        """Masks x classes x unknowns. ``labels`` has one row for all masks, or one for each."""
        labels = np.broadcast_to(labels, masks.shape)[:, self._used]
        is_class = labels[:, None] == np.arange(self._n_classes)[:, None]
        signs = (2.0 * is_class - 1).reshape(-1, labels.shape[1])
        costs = np.repeat(self._C * masks[:, self._used], self._n_classes, axis=0)
        flat = None if start is None else start.reshape(len(costs), -1)
        return solve(self._space, signs, costs, flat, self._tolerance).reshape(
            len(masks), self._n_classes, -1
        )

    def ensemble(self, solved: np.ndarray, shares: np.ndarray) -> Ensemble:
        weights, intercepts = self._space.model(np.concatenate(solved.swapaxes(0, 1)))
        # Large weights that cancel, as with a high C, magnify the rounding of inner products.
        single = self._rounding < 2 * TOLERANCE / (np.linalg.norm(weights, axis=0).max() + 1e-300)
        shape = (self._n_classes, len(solved))
        weights = np.ascontiguousarray(weights).reshape(-1, *shape)
        return Ensemble(
            self._basis,
            weights,
            intercepts.reshape(shape),
            shares,
            np.float32 if single else np.float64,
        )


def distinct_masks(masks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The different subsamples, and the share of all that each stands for."""
    if len(masks) == 1:
        return masks, np.ones(1)
    keys = np.array([row.tobytes() for row in np.packbits(masks, axis=1)])
    _, first, counts = np.unique(keys, return_index=True, return_counts=True)
    return masks[first], counts / len(masks)


def balanced_subsamples(
    labels: np.ndarray,
    available: np.ndarray,
    count: int,
    rng: np.random.Generator,
    at_most: int = MAX_TRIALS,
) -> np.ndarray:
    """Masks (``count`` x trials) that keep as many available trials of each class as the rarest."""
    members = [np.flatnonzero(available & (labels == c)) for c in np.unique(labels[available])]
    keep = min(at_most, *map(len, members))
    masks = np.zeros((count, len(labels)), bool)
    for trials in members:
        drawn = rng.permuted(np.tile(trials, (count, 1)), axis=1)[:, :keep]
        np.put_along_axis(masks, drawn, True, axis=1)
    return masks
