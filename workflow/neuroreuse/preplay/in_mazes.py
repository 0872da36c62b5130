"""One method in one maze: training, and then its trials."""

from collections.abc import Iterator, Sequence

import jax
import jax.numpy as jnp
import numpy as np

from neuroreuse.preplay.agent import Agent
from neuroreuse.preplay.maze_world import MazeWorld, maze_world
from neuroreuse.preplay.mazes import CELLS, Maze, Trial, practice_maze
from neuroreuse.preplay.methods import LEARNERS, in_mazes
from neuroreuse.preplay.search import Outcome, search
from neuroreuse.preplay.settings import Training
from neuroreuse.preplay.training import advance, begin, key_of


def learned(
    method: str, maze: Maze, trials: Sequence[Trial], training: Training, rng: np.random.Generator
) -> Iterator[Outcome]:
    """A network learns this maze and a practice one. Its trials are greedy, without learning."""
    practice, key, lenient = practice_maze(rng), key_of(rng), LEARNERS[method].hindsight
    world = maze_world([maze, practice], lenient)
    agent = Agent.of(method, in_mazes(method), training, world)
    parameters = advance(agent, key, world, begin(agent, key, world), agent.training.updates).online
    for trial in trials:
        # Setting out from every cell tells which of them have a policy cached.
        there, (_, start, goal) = maze_world([trial.maze, practice], lenient), trial.probe
        walkers = agent.begun(there, jnp.arange(CELLS), jnp.full(CELLS, goal))
        attempts = agent.attempt(key, parameters, there, walkers, MazeWorld.limit + 1)[1]
        steps = jax.tree.map(np.asarray, attempts)
        cached = set(np.flatnonzero((steps.rewards[..., goal] * steps.alive).any(axis=0)).tolist())
        path = steps.seen[: 1 + steps.alive[:, start].sum(), start, 0].tolist()
        yield path, start in cached, search(trial.maze, start, goal, rng, cached=cached)[1]
