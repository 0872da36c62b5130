"""The rules of the gem collector: a city with stock ``phi`` pays ``prices . phi``."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import permutations

import numpy as np
from numpy.typing import ArrayLike

GAME, LOCALIZER, STOCKS = "gem", "localizer", "stocks"  # BIDS task names
ROLES = ("more", "less", "best", "remaining")
CITIES = ("Sydney", "Tokyo", "NewYork", "London")
Vector = tuple[float, ...]


class DesignError(ValueError):
    """Stocks and prices that don't give every city one role."""


@dataclass(frozen=True)
class Economy:
    stocks: tuple[Vector, ...]
    training_prices: tuple[Vector, ...]
    test_prices: tuple[Vector, ...]

    def payoffs(self, prices: ArrayLike) -> np.ndarray:
        """What each stock pays, on the last axis."""
        return np.asarray(prices) @ np.transpose(self.stocks)

    def optimal(self, prices: Vector) -> int:
        payoffs = self.payoffs(prices)
        if (payoffs == payoffs.max()).sum() > 1:
            raise DesignError(f"at prices {spell(prices)}, two cities tie for the best payoff")
        return int(payoffs.argmax())

    @property
    def trained(self) -> list[int]:
        """The stocks that win a training task: the policies there are to reuse."""
        return sorted({self.optimal(prices) for prices in self.training_prices})

    def roles(self, prices: Vector) -> dict[str, int]:
        """The stock that has each role on a test task."""
        payoffs, trained, best = self.payoffs(prices), self.trained, self.optimal(prices)
        if len(trained) != 2 or len(self.stocks) != len(ROLES):
            raise DesignError(
                f"{len(trained)} of {len(self.stocks)} cities win the training tasks, not 2 of 4"
            )
        if best in trained:
            raise DesignError(
                f"at test prices {spell(prices)}, a trained city is also the best, so `more` and"
                " `best` tie"
            )
        less, more = sorted(trained, key=payoffs.__getitem__)
        if payoffs[less] == payoffs[more]:
            raise DesignError(
                f"at test prices {spell(prices)}, the trained cities tie for `more` and `less`"
            )
        (remaining,) = set(range(len(ROLES))) - {more, less, best}
        return dict(zip(ROLES, (more, less, best, remaining), strict=True))

    def reordered(self, gems: tuple[int, ...]) -> Economy:
        """The same economy with the gems in another order."""
        parts = (self.stocks, self.training_prices, self.test_prices)
        return Economy(*(tuple(reorder(vector, gems) for vector in part) for part in parts))


PUBLISHED = Economy(
    stocks=((120, 50, 110), (90, 80, 190), (140, 150, 40), (60, 200, 20)),
    training_prices=((1, -1, 0), (-1, 1, 0), (1, -2, 0), (-2, 1, 0)),
    test_prices=((2, -1, -1), (-1, 1, 1), (1, -1, 1), (1, 1, -1)),
)


def standard_form(stocks: tuple[Vector, ...]) -> tuple[tuple[int, ...], list[int]]:
    """The gem order that undoes a block's shuffle, and each city's stock number from 1.

    The published stocks keep the paper's order and numbers. Any others take the order that sorts
    first, which is the same for every block and participant.
    """
    forms = {
        gems: [reorder(s, gems) for s in stocks] for gems in permutations(range(len(stocks[0])))
    }
    for gems, form in forms.items():
        if sorted(form) == sorted(PUBLISHED.stocks):
            return gems, [PUBLISHED.stocks.index(stock) + 1 for stock in form]
    gems = min(forms, key=lambda gems: sorted(forms[gems]))
    return gems, [sorted(forms[gems]).index(stock) + 1 for stock in forms[gems]]


def reorder(vector: Vector, gems: tuple[int, ...]) -> Vector:
    return tuple(vector[gem] for gem in gems)


def spell(vector: Iterable[float], separator: str = " ") -> str:
    return separator.join(f"{value + 0:g}" for value in vector)
