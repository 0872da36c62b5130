"""What a block's feedback has taught by each test trial. Every agent chooses from this."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields

import numpy as np

from neuroreuse.studies.gem.models.successor import PolicyLibrary
from neuroreuse.studies.gem.task import Vector

ONLY_STATE = 0


@dataclass(frozen=True)
class Knowledge:
    """One entry a test trial on the first axis. Tasks not yet met are NaN."""

    prices: np.ndarray  # gems
    stocks: np.ndarray  # cities x gems; a city not yet seen has the mean of the others
    visits: np.ndarray  # cities
    rewards: np.ndarray  # cities: the mean points that each has paid
    tasks: np.ndarray  # training tasks x gems
    psi: np.ndarray  # training tasks x cities x gems, NaN but for the task's own policy

    @classmethod
    def stacked(cls, moments: Iterable[Knowledge]) -> Knowledge:
        columns = zip(
            *([getattr(moment, f.name) for f in fields(cls)] for moment in moments), strict=True
        )
        return cls(*map(_stack_padded, columns))

    def __getitem__(self, trials: np.ndarray) -> Knowledge:
        return Knowledge(*(getattr(self, field.name)[trials] for field in fields(self)))


class Memory:
    """A learner within one block. Stocks change between blocks, so each starts afresh."""

    def __init__(self, n_cities: int, n_gems: int) -> None:
        self.library = PolicyLibrary(1, n_cities, n_gems)
        self.stocks = np.zeros((n_cities, n_gems))
        self.visits = np.zeros(n_cities)
        self.earned = np.zeros(n_cities)

    def learn(self, prices: Vector, city: int, stock: Vector) -> None:
        self.library.learn(prices, ONLY_STATE, city, stock, next_state=None)
        self.stocks[city] = stock
        self.visits[city] += 1
        self.earned[city] += self.stocks[city] @ prices

    def facing(self, prices: Vector) -> Knowledge:
        """The knowledge of one moment, without a leading axis."""
        seen = self.visits > 0
        typical = self.stocks.sum(axis=0) / max(int(seen.sum()), 1)
        return Knowledge(
            prices=np.array(prices, float),
            stocks=np.where(seen[:, None], self.stocks, typical),
            visits=self.visits.copy(),
            rewards=self.earned / np.maximum(self.visits, 1),
            tasks=self.library.tasks,
            psi=self.library.reusable(ONLY_STATE),
        )


def _stack_padded(arrays: Sequence[np.ndarray]) -> np.ndarray:
    stacked = np.full((len(arrays), max(1, *map(len, arrays)), *arrays[0].shape[1:]), np.nan)
    for row, array in zip(stacked, arrays, strict=True):
        row[: len(array)] = array
    return stacked
