"""One method and one seed: from some of Craftax's worlds to unseen ones."""

from collections.abc import Iterator

import jax
import jax.numpy as jnp
import numpy as np
import pandas as pd

from neuroreuse.preplay.agent import Agent, Parameters
from neuroreuse.preplay.checkpoints import Checkpoint
from neuroreuse.preplay.craftax_world import AT_ONCE, CraftaxWorld, generate
from neuroreuse.preplay.methods import IN_CRAFTAX, RANDOM
from neuroreuse.preplay.settings import Training
from neuroreuse.preplay.training import begin, key_of
from neuroreuse.seeds import generator

ROUND = 25  # steps between two looks at who is still alive


def run_craftax(
    method: str,
    repeat: int,
    size: int,
    unseen: int,
    training: Training,
    seed: int,
    checkpoint: Checkpoint,
) -> pd.DataFrame:
    """An episode's mean reward in training worlds and in unseen ones, which all agents share."""
    known, novel = key_of(generator(seed, "worlds", repeat)), key_of(generator(seed, "unseen"))
    world = CraftaxWorld(generate(known, np.arange(size)))
    agent = Agent.of("uvf" if method == RANDOM else method, IN_CRAFTAX, training, world)
    learning, testing = jax.random.split(key_of(generator(seed, "network", repeat, size)))
    if method == RANDOM:
        parameters, epsilon, updates = begin(agent, learning, world).online, 1.0, 0
    else:
        parameters, epsilon = checkpoint.train(agent, learning, world), 0.0
        updates = agent.training.updates
    trained, tested = (
        np.concatenate(list(_rewards(agent, testing, parameters, worlds, numbers, epsilon)))
        for worlds, numbers in ((known, np.arange(min(size, unseen))), (novel, np.arange(unseen)))
    )
    row = {
        "worlds": size,
        "steps": updates * training.lanes * training.interval,
        "train_reward": trained.mean(),
        "unseen_reward": tested.mean(),
        "unseen_error": tested.std(ddof=1) / np.sqrt(unseen),
    }
    return pd.DataFrame([row])


def _rewards(
    agent: Agent,
    key: jax.Array,
    parameters: Parameters,
    worlds: jax.Array,
    numbers: np.ndarray,
    epsilon: float,
) -> Iterator[np.ndarray]:
    """Of one whole episode in each world, with as many at once as training imagines from."""
    lanes = max(AT_ONCE, agent.training.origins)
    for first in range(0, len(numbers), lanes):
        own = numbers[first : first + lanes]
        walkers = agent.walkers(generate(worlds, np.resize(own, lanes)), jnp.zeros(lanes, int))
        total = np.zeros(lanes)
        while walkers.alive.any():
            key, luck = jax.random.split(key)
            walkers, steps = agent.attempt(
                luck, parameters, CraftaxWorld(), walkers, ROUND, epsilon
            )
            total += np.sum(
                np.asarray(steps.rewards)[..., 0], axis=0, where=np.asarray(steps.alive)
            )
        yield total[: len(own)]
