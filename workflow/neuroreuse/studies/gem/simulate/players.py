"""A simulated participant's events: the game as an agent plays it, and the localizer."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from neuroreuse.studies.gem.models.agents import AGENTS, TYPICAL
from neuroreuse.studies.gem.models.memory import Knowledge, Memory
from neuroreuse.studies.gem.sequences import DELAY, INTERVAL, block_economies, block_runs, jitter
from neuroreuse.studies.gem.simulate.settings import Simulation
from neuroreuse.studies.gem.task import CITIES, PUBLISHED, Economy, Vector, spell

Rows = list[dict[str, Any]]
NUMBERS = tuple(f"{n:g}" for n in sorted(np.ravel(PUBLISHED.stocks)))
FIRST_ONSET = 5.0
MISS_RATE = 0.01
SLIP_RATE = 0.1  # training choices made at random
CURIOSITY = 0.5  # the chance of trying a city not yet seen in this block
LOCALIZER_ACCURACY = 0.93
RECALL_SD = 80  # gems, for a city never seen


@dataclass(frozen=True)
class Player:
    agent: str
    parameters: Mapping[str, float]

    @classmethod
    def drawn(cls, simulation: Simulation, rng: np.random.Generator) -> Player:
        lapse = rng.uniform(min(simulation.lapse), max(simulation.lapse))
        values = TYPICAL | {"beta": simulation.beta, "lapse": lapse}
        return cls(
            simulation.agent, {name: values[name] for name in AGENTS[simulation.agent].parameters}
        )


def play_game(
    player: Player, n_blocks: int, rng: np.random.Generator, economy: Economy = PUBLISHED
) -> list[Rows]:
    """The events of each run, two a block."""
    runs = []
    for block, own in enumerate(block_economies(economy, n_blocks, rng), 1):
        first, second = block_runs(own, rng)
        choices = _choices(player, own, first + second, rng)
        stocks = {
            f"stock_{city}": spell(stock) for city, stock in zip(CITIES, own.stocks, strict=True)
        }
        trials = [
            {
                "block": str(block),
                "trial": str(number),
                "phase": "test" if is_test else "train",
                "prices": spell(prices),
                "choice": "" if choice is None else CITIES[choice],
                **stocks,
            }
            for number, ((prices, is_test), choice) in enumerate(
                zip(first + second, choices, strict=True), 1
            )
        ]
        runs += [
            list(_game_screens(part, rng)) for part in (trials[: len(first)], trials[len(first) :])
        ]
    return runs


def _choices(
    player: Player, economy: Economy, tasks: list[tuple[Vector, bool]], rng: np.random.Generator
) -> list[int | None]:
    """All agents learn the training tasks alike. They differ in what they make of it at test."""
    memory = Memory(*np.shape(economy.stocks))
    choices: list[int | None] = [None] * len(tasks)
    tests = {}
    for trial, (prices, is_test) in enumerate(tasks):
        if rng.random() < MISS_RATE:
            continue
        if is_test:
            tests[trial] = memory.facing(prices)
        else:
            choices[trial] = city = _training_choice(memory, prices, rng)
            memory.learn(prices, city, economy.stocks[city])
    # Test trials teach nothing, so they can all be drawn at once.
    chances = AGENTS[player.agent].probabilities(
        Knowledge.stacked(tests.values()), **player.parameters
    )
    for trial, city in zip(tests, rng.multinomial(1, chances).argmax(axis=1), strict=True):
        choices[trial] = int(city)
    return choices


def _training_choice(memory: Memory, prices: Vector, rng: np.random.Generator) -> int:
    seen = memory.visits > 0
    if not seen.any() or rng.random() < SLIP_RATE:
        return int(rng.integers(len(seen)))
    if not seen.all() and rng.random() < CURIOSITY:
        return int(rng.choice(np.flatnonzero(~seen)))
    return int(np.where(seen, memory.stocks @ prices, -np.inf).argmax())


def _game_screens(trials: Rows, rng: np.random.Generator) -> Iterator[dict[str, Any]]:
    clock = FIRST_ONSET
    gaps = zip(jitter(*DELAY, len(trials), rng), jitter(*INTERVAL, len(trials), rng), strict=True)
    for trial, (delay, interval), drawn in zip(
        trials, gaps, _response_times(len(trials), rng), strict=True
    ):
        waited = drawn if trial["choice"] else 1.5
        screens = [("cue", 2.0, delay), ("response", waited, 0), ("feedback", 2.5, 0)]
        for screen, duration, pause in screens[: 3 if trial["phase"] == "train" else 2]:
            timing = {"onset": round(clock, 3), "duration": duration, "trial_type": screen}
            yield timing | trial | {"response_time": f"{drawn:g}" if trial["choice"] else ""}
            clock += duration + pause
        clock += interval


def recall_stocks(game: list[Rows], rng: np.random.Generator) -> Rows:
    """Estimates of the last block's stocks, which are the better the more often a city was seen."""
    feedback = [row for run in game[-2:] for row in run if row["trial_type"] == "feedback"]
    rows = []
    for city in CITIES:
        spread = RECALL_SD / np.sqrt(1 + sum(row["choice"] == city for row in feedback))
        estimate = rng.normal(np.array(feedback[0][f"stock_{city}"].split(), float), spread)
        confidence = rng.normal(100 - spread, 15, len(estimate))
        rows.append(
            {
                "city": city,
                "estimate": spell(estimate.clip(0, 250).round()),
                "confidence": spell(confidence.clip(0, 100).round()),
            }
        )
    return rows


def play_localizer(n_runs: int, rng: np.random.Generator) -> list[Rows]:
    """Runs of 64 trials, four for each city and gem number, with no target twice running."""
    runs = []
    for _ in range(n_runs):
        targets = np.repeat([*CITIES, *NUMBERS], 4)
        while (targets[1:] == targets[:-1]).any():
            targets = rng.permutation(targets)
        n = len(targets)
        waits = _response_times(n, rng)
        lengths = np.column_stack(
            [0.5 + jitter(1.5, 3, n, rng), 0.5 + jitter(1.5, 2, n, rng) + waits]
        )
        onsets = (FIRST_ONSET + lengths.ravel().cumsum()[::2]).round(3)
        correct = rng.random(n) < LOCALIZER_ACCURACY
        runs.append(
            [
                {
                    "onset": onset,
                    "duration": wait,
                    "trial_type": "response",
                    "target": str(target),
                    "correct": str(int(right)),
                }
                for onset, wait, target, right in zip(onsets, waits, targets, correct, strict=True)
            ]
        )
    return runs


def _response_times(size: int, rng: np.random.Generator) -> list[float]:
    return np.clip(rng.lognormal(np.log(0.75), 0.25, size), 0.3, 1.5).round(3).tolist()
