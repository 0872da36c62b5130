"""Linear discriminants in many spheres at once.

A *tile* is a few dozen neighbouring centres. Its weights are an array of centres x outputs x the
features that any of its spheres holds, so that applying them is one matrix product.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from neuroreuse.decoding.samples import Samples

TINY = np.float32(1e-12)


@dataclass(frozen=True)
class Tile:
    centres: np.ndarray
    features: np.ndarray
    inside: np.ndarray  # centres x features: 1 within a sphere


class Diagonal:
    """Each feature's class means over its pooled variance, with equal priors.

    For numbers, the means are the feature's slopes on them. Where no class repeats, features are
    taken to vary alike, as they do after z-scoring.
    """

    def __init__(self, patterns: np.ndarray, samples: Samples) -> None:
        """``patterns`` are features x samples."""
        self._numeric, codes = samples.numbers is not None, samples.codes
        self.trains = np.array([fold.trials for fold in samples.folds])
        self.patterns, size = patterns, codes.shape[1] + self._numeric
        self._designs = (
            np.column_stack([codes, np.ones(len(codes))])[:, :size] * self.trains[..., None]
        )
        solvers = np.linalg.pinv(self._designs) * self.trains[:, None]
        # Features x folds x terms. A held-out sample has no weight in any of these sums.
        terms = patterns @ solvers.reshape(-1, len(codes)).T.astype(np.float32)
        self._terms = terms.reshape(len(patterns), len(self.trains), size)
        self._products = (self._designs.swapaxes(1, 2) @ self._designs).astype(np.float32)
        explained = np.vecdot(
            self._terms.swapaxes(0, 1) @ self._products, self._terms.swapaxes(0, 1)
        )
        left = (
            np.square(patterns) @ self.trains.T.astype(np.float32) - explained.T
        ) / self.trains.sum(axis=1, dtype="f4")
        self._repeats = self.trains.sum(axis=1) >= 1.5 * size
        self.slopes = self._terms[..., : codes.shape[1]]
        self._scaled = (
            self.slopes / np.where(self._repeats, left.clip(TINY), np.float32(1))[..., None]
        )

    def weights(self, tile: Tile) -> np.ndarray:
        """Folds x centres x outputs x features."""
        return (
            np.ascontiguousarray(self._scaled[tile.features].transpose(1, 2, 0))[:, None]
            * tile.inside[:, None]
        )

    def intercepts(self, tile: Tile, weights: np.ndarray) -> np.ndarray:
        """Folds x centres x outputs."""
        terms = self._terms[tile.features].transpose(1, 2, 0)
        centres = terms[:, -1:] if self._numeric else terms / 2
        return -np.vecdot(weights, np.ascontiguousarray(centres)[:, None])

    @staticmethod
    def held(samples: Samples, forms: int) -> int:
        """How many values are kept for a feature, beside its patterns."""
        return 3 * len(samples.folds) * len(samples.classes) + 2 * forms

    def condensed(self, features: np.ndarray, sums: Iterable[np.ndarray]) -> np.ndarray:
        """Features x forms: a feature adds the same to every sphere that holds it."""
        each = zip(self._scaled[features].transpose(1, 2, 0).copy(), sums, strict=True)
        return np.sum([np.einsum("ov,fov->fv", *fold) for fold in each], axis=0).T

    def values(self, tile: Tile, weights: np.ndarray, condensed: np.ndarray) -> np.ndarray:
        """Centres x forms."""
        return tile.inside.astype(np.float32) @ condensed


class Shrunk(Diagonal):
    """The same over a sphere's whole covariance, shrunk as in scikit-learn's LDA."""

    def __init__(self, patterns: np.ndarray, samples: Samples, shrinkage: float) -> None:
        super().__init__(patterns, samples)
        self._shrinkage = shrinkage
        kinds, kind = np.unique(self.trains, axis=1, return_inverse=True)
        self._blocks = [np.flatnonzero(kind.ravel() == i) for i in range(kinds.shape[1])]
        self._in_fold = kinds.astype(np.float32)

    def weights(self, tile: Tile) -> np.ndarray:
        """The tile's covariances are found once, and each sphere takes its part."""
        if not self._repeats.all():
            return super().weights(tile)
        patterns, terms = self.patterns[tile.features], self._terms[tile.features].swapaxes(0, 1)
        blocks = np.array([(own := patterns.take(block, axis=1)) @ own.T for block in self._blocks])
        scatters = np.tensordot(self._in_fold, blocks, axes=1)
        scatters -= terms @ self._products @ terms.swapaxes(1, 2)
        # Dividing by what multiplies the covariance leaves only the diagonal to change in a sphere.
        shares = (1 - self._shrinkage + 1e-6) / self.trains.sum(axis=1)
        slopes = (
            (self.slopes[tile.features] / shares[:, None]).astype(np.float32).transpose(1, 2, 0)
        )
        weights = np.zeros((len(terms), len(tile.centres), *slopes.shape[1:]), np.float32)
        scatters = scatters.reshape(len(terms), -1)
        for centre, inside in enumerate(tile.inside):
            own = np.flatnonzero(inside)
            matrices = scatters.take(
                (own[:, None] * len(inside) + own).ravel(), axis=1, mode="clip"
            )
            diagonals = matrices[:, :: len(own) + 1]
            diagonals += (
                self._shrinkage
                / (1 - self._shrinkage + 1e-6)
                * diagonals.mean(axis=1, keepdims=True)
                + TINY
            )
            solved = [
                lapack.sposv(matrix.reshape(len(own), -1).T, targets.T, 1, 1, 1)[1].T
                for matrix, targets in zip(matrices, slopes.take(own, axis=2), strict=True)
            ]
            weights[:, centre][..., own] = solved
        return weights

    @staticmethod
    def held(samples: Samples, forms: int) -> int:
        return (3 + 2 * forms) * len(samples.folds) * len(samples.classes)

    def condensed(self, features: np.ndarray, sums: Iterable[np.ndarray]) -> np.ndarray:
        """Features x folds x outputs x forms: a feature's weight differs from sphere to sphere."""
        return np.stack([own.T for own in sums], axis=1)

    def values(self, tile: Tile, weights: np.ndarray, condensed: np.ndarray) -> np.ndarray:
        return np.tensordot(weights, condensed, ((3, 0, 2), (0, 1, 2)))
