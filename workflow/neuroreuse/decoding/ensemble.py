"""One-against-the-rest decoders, fitted through the inner products of their trials.

An L2 logistic regression sees its trials only through their inner products. Their eigenvectors
give every trial at most as many coordinates as there are trials, however many voxels there are,
and every subsample and class is then a small problem on those same coordinates.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg

from neuroreuse.decoding.solver import TOLERANCE, solve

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

    def evidence(self, volumes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Mean probabilities and mean decision values, each volumes x classes."""
        if self.basis is not None:
            volumes = np.asarray(volumes, self.dtype) @ np.asarray(self.basis, self.dtype).T
        decisions = np.tensordot(volumes, self.weights, axes=1) + self.intercepts
        return probabilities(decisions) @ self.shares, decisions @ self.shares


def probabilities(decisions: np.ndarray) -> np.ndarray:
    """One-against-the-rest probabilities, normalised over the classes on axis 1."""
    # Shifting changes nothing where every class is this unlikely, and avoids 0 / 0.
    shift = np.minimum(decisions.max(axis=1, keepdims=True) + 40, 0)
    raw = 1 / (1 + np.exp(np.minimum(shift - decisions, 700)))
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

    def fit(
        self, labels: np.ndarray, n_classes: int, folds: list[np.ndarray], C: float
    ) -> list[Ensemble]:
        """Fit an ensemble for each fold, a boolean array of subsamples x trials.

        ``labels`` are class numbers. Trials that are in no subsample never reach the solver.
        """
        used = np.flatnonzero(np.vstack(folds).any(axis=0))
        patterns = self.patterns[used]
        wide = patterns.shape[1] > len(used)
        if wide:
            products = self.products[np.ix_(used, used)]
            features, loadings, centre = _from_products(products)
        else:
            features, loadings, centre = _from_voxels(patterns)
        scale = np.linalg.norm(features) / np.sqrt(patterns.size)
        signs = np.where(labels[used] == np.arange(n_classes)[:, None], 1.0, -1.0)

        def fit_all(masks: np.ndarray, start: np.ndarray) -> np.ndarray:
            """Masks x classes x weights."""
            costs = np.repeat(C * masks, n_classes, axis=0)
            flat = start.reshape(len(costs), -1)
            solved = solve(features, np.tile(signs, (len(masks), 1)), costs, flat, scale)
            return solved.reshape(start.shape)

        # Subsamples that are the same are fitted once; each starts from its fold's mean problem.
        distinct, shares = zip(*(distinct_masks(fold[:, used]) for fold in folds), strict=True)
        sizes = [len(masks) for masks in distinct]
        mean_masks = np.array([fold[:, used].mean(axis=0) for fold in folds])
        solved = fit_all(mean_masks, np.zeros((len(folds), n_classes, features.shape[1] + 1)))
        if max(sizes) > 1:
            solved = fit_all(np.vstack(distinct), np.repeat(solved, sizes, axis=0))

        ensembles = []
        for fold, share in zip(np.split(solved, np.cumsum(sizes)[:-1]), shares, strict=True):
            weights = np.tensordot(loadings, fold.T[:-1], axes=1)
            intercepts = fold.T[-1] - np.tensordot(centre, weights, axes=1)
            single = wide and patterns.dtype == np.float32 and _single_will_do(products, weights)
            dtype = np.float32 if single else np.float64
            ensembles.append(
                Ensemble(patterns if wide else None, weights, intercepts, share, dtype)
            )
        return ensembles


def _from_products(products: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Principal components of the trials, their loadings on trials, and the mean to remove."""
    centre = products.mean(axis=0)
    values, vectors = _spectrum(products - centre - centre[:, None] + centre.mean(), products)
    loadings = vectors / np.sqrt(values)
    return vectors * np.sqrt(values), loadings - loadings.mean(axis=0), centre


def _from_voxels(patterns: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The same from the voxels' side, which is the smaller one in a small region."""
    centre = patterns.mean(axis=0, dtype=np.float64)
    centred = patterns - centre
    _, vectors = linalg.eigh(centred.T @ centred, driver="evd")
    return centred @ vectors, vectors, centre


def _spectrum(centred: np.ndarray, products: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    values, vectors = linalg.eigh(centred, driver="evd")
    real = values > 10 * np.finfo(np.float64).eps * products.trace()
    return values[real], vectors[:, real]


def _single_will_do(products: np.ndarray, weights: np.ndarray) -> bool:
    """Large weights that cancel, as with a high C, magnify the rounding of inner products."""
    rounding = np.finfo(np.float32).eps * products.diagonal().max()
    return bool(rounding * np.linalg.norm(weights, axis=0).max() < 5 * TOLERANCE)


def distinct_masks(masks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The different subsamples, and the share of all that each stands for."""
    keys = np.array([row.tobytes() for row in np.packbits(masks, axis=1)])
    _, first, counts = np.unique(keys, return_index=True, return_counts=True)
    return masks[first], counts / len(masks)


def balanced_subsamples(
    labels: np.ndarray, available: np.ndarray, count: int, rng: np.random.Generator
) -> np.ndarray:
    """Masks (``count`` x trials) that keep as many available trials of each class as the rarest."""
    members = [np.flatnonzero(available & (labels == c)) for c in np.unique(labels[available])]
    keep = min(map(len, members))
    masks = np.zeros((count, len(labels)), bool)
    for trials in members:
        drawn = rng.permuted(np.tile(trials, (count, 1)), axis=1)[:, :keep]
        np.put_along_axis(masks, drawn, True, axis=1)
    return masks
