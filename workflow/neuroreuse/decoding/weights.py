"""A decoder that is only weights on voxels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Self

import numpy as np

Decide = Callable[[np.ndarray], np.ndarray]  # from volumes to decision values


@dataclass(frozen=True)
class Linear:
    weights: np.ndarray  # outputs x voxels
    intercepts: np.ndarray | float = 0

    def __call__(self, volumes: np.ndarray) -> np.ndarray:
        return volumes @ self.weights.T.astype(volumes.dtype, copy=False) + self.intercepts

    def evidence(self, volumes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return (decisions := self(volumes)), decisions

    def linear(self) -> Self:
        return self


def mean_of(decoders: Sequence[Decide]) -> Decide:
    """Weights are averaged first where they can be, so that the volumes are read once."""
    count, plain = len(decoders), [own for own in decoders if isinstance(own, Linear)]
    if len(plain) < count:
        return lambda volumes: np.mean([decide(volumes) for decide in decoders], axis=0)
    weights = reduce(np.add, (own.weights for own in plain))
    return Linear(weights / count, sum(own.intercepts for own in plain) / count)
