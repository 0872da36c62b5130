"""Coordinates in which a fold's regressions are small and well conditioned.

An L2 logistic regression sees its trials only through their inner products, so it never needs more
unknowns than there are trials, however many voxels there are. Arrays hold one problem a row.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import linalg

# How much less a trial may vary, given all the others, than it does alone. Past this, or with
# fewer voxels than trials, decision values are too tied to one another to serve as unknowns.
MAX_INFLATION = 12
STRONG = 64  # components


class Coordinates(ABC):
    @property
    @abstractmethod
    def size(self) -> int:
        """How many unknowns a problem has."""

    @abstractmethod
    def decisions(self, unknowns: np.ndarray) -> np.ndarray:
        """Each trial's decision value."""

    @abstractmethod
    def from_trials(self, slopes: np.ndarray) -> np.ndarray:
        """The transpose of ``decisions``."""

    @abstractmethod
    def penalty(self, unknowns: np.ndarray) -> np.ndarray:
        """The gradient of half the squared length of the voxel weights."""

    @abstractmethod
    def diagonal(self, curvature: np.ndarray) -> np.ndarray:
        """The Hessian's diagonal."""

    @abstractmethod
    def error(self, gradient: np.ndarray, curvature: np.ndarray) -> np.ndarray:
        """How far a new volume's decision value may still be from the optimum's."""

    @abstractmethod
    def for_steps(self, curvature: np.ndarray) -> tuple[Self, type]:
        """These coordinates in the cheapest precision that still finds a good Newton step."""

    def single_tolerance(self, curvature: np.ndarray) -> float:
        """How near the optimum single precision can be trusted to come."""
        return 0.02

    @abstractmethod
    def model(self, unknowns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Weights (on trials or voxels) x problems, and intercepts."""


@dataclass(frozen=True)
class DecisionValues(Coordinates):
    """With many voxels, the trials' decision values are themselves the unknowns.

    The loss then bends each one alone, and the penalty only couples them weakly.
    """

    inverse: np.ndarray  # the pseudo-inverse of the centred inner products
    mean_products: np.ndarray

    @classmethod
    def of(cls, products: np.ndarray) -> Self | None:
        """None where some trial is close to a blend of the others."""
        single = products.dtype == np.float32
        factorise, invert = linalg.get_lapack_funcs(("potrf", "potri"), [products])
        centred, mean_products = _centred(products)
        n, typical = len(products), centred.diagonal().mean()
        # Centring leaves the constant without variance. Lend it some, and take it back after.
        centred += typical / n
        factor, failed = factorise(centred.T, lower=True, overwrite_a=True)
        if failed:
            return None
        lower = invert(factor, lower=True, overwrite_c=True)[0]
        inverse = np.add(lower, lower.T, dtype=np.float64)
        inverse.flat[:: n + 1] -= lower.diagonal()
        inverse = _centred(inverse)[0]
        # Rounding goes with the size of the products before they were centred.
        size = max(typical, products.diagonal().max() / 2) if single else typical
        if inverse.diagonal().max() * size >= MAX_INFLATION:
            return None
        return cls(inverse, mean_products)

    @property
    def size(self) -> int:
        return len(self.inverse)

    def decisions(self, unknowns: np.ndarray) -> np.ndarray:
        return unknowns

    def from_trials(self, slopes: np.ndarray) -> np.ndarray:
        return slopes

    def penalty(self, unknowns: np.ndarray) -> np.ndarray:
        return unknowns @ self.inverse

    def diagonal(self, curvature: np.ndarray) -> np.ndarray:
        return curvature + self.inverse.diagonal()

    def error(self, gradient: np.ndarray, curvature: np.ndarray) -> np.ndarray:
        # The intercept, which the penalty does not hold, is the one direction that is soft.
        shift = np.abs(gradient.sum(axis=1)) / curvature.sum(axis=1)
        return np.maximum(np.abs(gradient / self.diagonal(curvature)).max(axis=1), shift)

    def for_steps(self, curvature: np.ndarray) -> tuple[Self, type]:
        if curvature.mean(axis=1).min() < 1e-4 * self.inverse[0, 0]:
            return self, np.float64
        return self._single, np.float32

    def single_tolerance(self, curvature: np.ndarray) -> float:
        # Rounding gives the intercept a slight penalty, which a flat loss cannot hold against.
        return 2e-5 * max(1, self.inverse[0, 0] / curvature.mean(axis=1).min())

    @cached_property
    def _single(self) -> Self:
        return replace(self, inverse=self.inverse.astype(np.float32, copy=False))

    def model(self, unknowns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        weights = self.penalty(unknowns)
        return weights.T, unknowns.mean(axis=1) - weights @ self.mean_products


@dataclass(frozen=True)
class Components(Coordinates):
    """For any data, the unknowns can be weights on principal components, and an intercept."""

    design: np.ndarray  # trials x (components, then ones)
    loadings: Callable[[np.ndarray], np.ndarray]  # from weights on them to trials' or voxels'
    centre: np.ndarray
    voxel_scale: float  # the typical size of a voxel's value

    @classmethod
    def of_products(cls, products: np.ndarray, n_voxels: int) -> Self:
        centred, mean_products = _centred(products)
        values, vectors = linalg.eigh(centred, driver="evd")
        real = values > 10 * np.finfo(np.float64).eps * products.trace()
        lengths, vectors = np.sqrt(values[real]), vectors[:, real]
        loadings = vectors / lengths
        loadings -= loadings.mean(axis=0)
        return cls._of(vectors * lengths, loadings.dot, mean_products, n_voxels)

    @classmethod
    def of_voxels(cls, patterns: np.ndarray) -> Self:
        centre = patterns.mean(axis=0, dtype=np.float64)
        centred = patterns - centre
        _, vectors = linalg.eigh(centred.T @ centred, driver="evd")
        return cls._of(centred @ vectors, vectors.dot, centre, patterns.shape[1])

    @classmethod
    def of_few_problems(cls, patterns: np.ndarray) -> Self:
        """The strongest few components, then what they leave of each voxel.

        A whole decomposition would take longer than the fits that it speeds up.
        """
        centre, size = patterns.mean(axis=0, dtype=np.float64), patterns.shape[1]
        design = np.ones((len(patterns), STRONG + size + 1))
        centred = np.subtract(patterns, centre, out=design[:, STRONG:-1])
        some = centred[:: max(1, len(centred) // (8 * STRONG))]
        scale = float(some.std())
        strong = linalg.qr(some.T @ (some @ some[:STRONG].T), mode="economic")[0]
        scores = centred @ strong
        turn = linalg.eigh(scores.T @ scores)[1]
        strong, design[:, :STRONG] = strong @ turn, scores @ turn
        centred -= design[:, :STRONG] @ strong.T

        def weights(unknowns: np.ndarray) -> np.ndarray:
            return (rest := unknowns[STRONG:]) + strong @ (unknowns[:STRONG] - strong.T @ rest)

        return cls(design, weights, centre, scale)

    @classmethod
    def _of(cls, scores: np.ndarray, loadings: Callable, centre: np.ndarray, n_voxels: int) -> Self:
        scale = float(np.linalg.norm(scores) / np.sqrt(len(scores) * n_voxels))
        return cls(np.column_stack([scores, np.ones(len(scores))]), loadings, centre, scale)

    @property
    def size(self) -> int:
        return self.design.shape[1]

    def decisions(self, unknowns: np.ndarray) -> np.ndarray:
        return unknowns @ self.design.T

    def from_trials(self, slopes: np.ndarray) -> np.ndarray:
        return slopes @ self.design

    def penalty(self, unknowns: np.ndarray) -> np.ndarray:
        weights = unknowns.copy()
        weights[..., -1] = 0
        return weights

    def diagonal(self, curvature: np.ndarray) -> np.ndarray:
        return curvature @ self._squares + self.penalty(np.ones(self.size, curvature.dtype))

    def error(self, gradient: np.ndarray, curvature: np.ndarray) -> np.ndarray:
        # The penalty's curvature is 1, so the gradient bounds the distance to the best weights.
        distance = np.sqrt(np.vecdot(gradient[:, :-1], gradient[:, :-1]))
        return np.maximum(
            self.voxel_scale * distance, np.abs(gradient[:, -1]) / curvature.sum(axis=1)
        )

    def for_steps(self, curvature: np.ndarray) -> tuple[Self, type]:
        if curvature.max() * self._longest > 1e6:
            return self, np.float64
        return self._single, np.float32

    @cached_property
    def _single(self) -> Self:
        return replace(self, design=self.design.astype(np.float32, copy=False))

    @cached_property
    def _squares(self) -> np.ndarray:
        return self.design**2

    @cached_property
    def _longest(self) -> float:
        return np.einsum("tc,tc->c", self.design, self.design).max()

    def model(self, unknowns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        weights = self.loadings(unknowns[:, :-1].T)
        return weights, unknowns[:, -1] - self.centre @ weights


def _centred(products: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The intercept is not penalised, so removing the mean pattern changes no fit."""
    means = products.mean(axis=0, dtype=np.float64)
    halves = (means - means.mean() / 2).astype(products.dtype)
    centred = products - halves
    centred -= halves[:, None]
    return centred, means
