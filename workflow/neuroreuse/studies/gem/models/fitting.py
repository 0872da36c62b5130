"""Maximum-likelihood fits of the agents to a participant's test choices."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np
import pandas as pd
from scipy.optimize import minimize

from neuroreuse.studies.gem.models.agents import AGENTS, Agent
from neuroreuse.studies.gem.models.memory import Knowledge, Memory
from neuroreuse.studies.gem.trials import Block

SLIPS = 0.01  # random choices that every agent is allowed, so that none is ruled out by one trial
BOUNDS = {"beta": (1e-3, 10.0), "lapse": (0.0, 1.0), "width": (0.2, 10.0), "noise": (1.0, 300.0)}
GRID = np.linspace(0, 1, 9)  # starting points, as shares of each parameter's range
FIT_COLUMNS = [
    "model",
    "trials",
    *BOUNDS,
    "log_likelihood",
    "bic",
    "held_out",
    "best_bic",
    "best_held_out",
]


@dataclass(frozen=True)
class Choices:
    """Answered test trials, with what the participant's own feedback had taught by each."""

    known: Knowledge
    cities: np.ndarray
    blocks: np.ndarray
    # Each agent's chances at the starting points, which replays of the same trials share.
    on_grid: dict[Agent, np.ndarray] = field(default_factory=dict, compare=False)

    @classmethod
    def of(cls, blocks: Sequence[Block]) -> Choices:
        moments, cities, numbers = [], [], []
        for number, block in enumerate(blocks):
            memory = Memory(*np.shape(block.economy.stocks))
            for trial in block.trials:
                if trial.choice is not None and trial.is_test:
                    moments.append(memory.facing(trial.prices))
                    cities.append(trial.choice)
                    numbers.append(number)
                elif trial.choice is not None:
                    memory.learn(trial.prices, trial.choice, block.economy.stocks[trial.choice])
        return cls(Knowledge.stacked(moments), np.array(cities), np.array(numbers))

    def replayed(
        self, agent: Agent, parameters: dict[str, float], rng: np.random.Generator
    ) -> Choices:
        """The same trials, as an agent would answer them."""
        chances = agent.probabilities(self.known, **parameters)
        return replace(self, cities=rng.multinomial(1, chances).argmax(axis=1))


class Likelihood:
    """An agent's log likelihood of each choice, over the unit cube of its parameters."""

    def __init__(self, agent: Agent, choices: Choices) -> None:
        self.agent, self.choices = agent, choices
        self._starts = np.array(list(product(GRID, repeat=len(agent.parameters))))
        if agent not in choices.on_grid:
            choices.on_grid[agent] = np.array([self._chances(point) for point in self._starts])
        self._at_starts = self._logs(choices.on_grid[agent])

    def __call__(self, point: np.ndarray) -> np.ndarray:
        return self._logs(self._chances(point))

    def _chances(self, point: np.ndarray) -> np.ndarray:
        return self.agent.probabilities(self.choices.known, **self.parameters(point))

    def _logs(self, chances: np.ndarray) -> np.ndarray:
        chosen = chances[..., np.arange(len(self.choices.cities)), self.choices.cities]
        return np.log((1 - SLIPS) * chosen + SLIPS / chances.shape[-1])

    def parameters(self, point: np.ndarray) -> dict[str, float]:
        """Parameters that cannot be zero are searched on a log scale."""
        values = {}
        for name, share in zip(self.agent.parameters, point, strict=True):
            low, high = BOUNDS[name]
            values[name] = float(low * (high / low) ** share if low else high * share)
        return values

    def maximum(self, trials: np.ndarray) -> np.ndarray:
        """The best point for some trials: the best of a grid, then polished."""
        start = self._starts[(self._at_starts @ trials).argmax()]
        return minimize(
            lambda point: -self(point) @ trials,
            start,
            method="L-BFGS-B",
            bounds=[(0, 1)] * len(start),
        ).x


def fit_agents(choices: Choices, hold_out: bool = True) -> pd.DataFrame:
    """One row an agent. ``held_out`` sums each block's log likelihood under the others' fit."""
    n, blocks = len(choices.cities), np.unique(choices.blocks)
    rows = []
    for name, agent in AGENTS.items():
        likelihood = Likelihood(agent, choices)
        best = likelihood.maximum(np.ones(n))
        total = likelihood(best).sum()
        row = {
            "model": name,
            "trials": n,
            "log_likelihood": total,
            "bic": len(best) * np.log(n) - 2 * total,
        }
        if hold_out and len(blocks) > 1:
            row["held_out"] = sum(
                likelihood(likelihood.maximum(choices.blocks != block))[
                    choices.blocks == block
                ].sum()
                for block in blocks
            )
        rows.append(row | likelihood.parameters(best))
    fits = pd.DataFrame(rows, columns=FIT_COLUMNS)
    return fits.assign(
        best_bic=_simplest_best(-fits.bic), best_held_out=_simplest_best(fits.held_out)
    )


def _simplest_best(scores: pd.Series) -> np.ndarray:
    """Where an agent's extra parameter adds nothing, the simpler agent wins the tie."""
    sizes = np.array([len(agent.parameters) for agent in AGENTS.values()])
    adjusted = scores.to_numpy(float) - 1e-3 * sizes
    return (np.arange(len(sizes)) == adjusted.argmax()) & np.isfinite(adjusted)
