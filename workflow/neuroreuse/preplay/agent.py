"""An agent, and its walks: the one loop by which it acts, imagines and is tested."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from neuroreuse.preplay.methods import LEARNERS, Method, Recipe
from neuroreuse.preplay.network import Memory, Network
from neuroreuse.preplay.settings import Training
from neuroreuse.preplay.world import State, World

Parameters = Any


class Walkers(NamedTuple):
    """Episodes that run side by side."""

    state: State
    goal: Array
    memory: Memory
    age: Array
    alive: Array


class Steps(NamedTuple):
    """Time x walkers."""

    seen: Array
    nearby: Array  # x goals
    goal: Array  # the one that was pursued
    action: Array
    rewards: Array  # x goals
    over: Array  # whether the world ended the episode
    ended: Array  # ... or the limit did
    alive: Array


Policy = Callable[[Array, Walkers], Array]  # from the head's input to each action's worth


@dataclass(frozen=True)
class Agent:
    method: Method
    recipe: Recipe
    training: Training
    network: Network

    @classmethod
    def of(cls, name: str, recipe: Recipe, training: Training, world: World) -> Agent:
        method = LEARNERS[name]
        training = training.model_copy(update={"updates": training.updates_of(name)})
        n_features = world.n_goals if method.successor else 1
        given = world.n_inputs, world.n_goals, world.n_actions, n_features
        chosen = training.width, training.memory, training.hidden, training.depth
        return cls(method, recipe, training, Network(*given, *chosen))

    def walkers(self, state: State, goal: Array) -> Walkers:
        blank = jnp.zeros((count := len(goal), self.network.memory))
        return Walkers(state, goal, (blank, blank), jnp.zeros(count, int), jnp.ones(count, bool))

    def begun(self, world: World, number: Array, goal: Array) -> Walkers:
        return self.walkers(jax.vmap(world.first)(number), goal)

    def values(self, parameters: Parameters, signal: Array, goal: Array) -> Any:
        return self.network.apply(parameters, signal, goal, method="values")

    def worth(self, values: Array, goal: Array) -> Array:
        """Each action's value for a goal, from actions x features."""
        if not self.method.successor:
            return values[..., 0]
        return jnp.vecdot(values, jax.nn.one_hot(goal, values.shape[-1])[..., None, :])

    def preferences(self, parameters: Parameters, signal: Array, goal: Array) -> Array:
        return self.worth(self.values(parameters, signal, goal), goal)

    def recall(self, parameters: Parameters, memory: Memory, steps: Steps) -> Any:
        """The head's input at each of some steps."""
        return self.network.apply(parameters, memory, steps.seen, steps.ended, method="signals")

    def walk(
        self,
        key: Array,
        parameters: Parameters,
        world: World,
        walkers: Walkers,
        length: int,
        epsilon: Array | float,
        policy: Policy | None = None,
        restart: bool = False,
    ) -> tuple[Walkers, Steps]:
        """Epsilon-greedy steps. A walker whose episode ends begins anew, or is no longer alive."""
        perceive: Callable = partial(self.network.apply, parameters, method="signal")
        choosing, guessing, moving, beginning = jax.random.split(key, 4)

        def step(now: Walkers, chance: tuple) -> tuple[Walkers, Steps]:
            explores, guess, luck, drawn = chance
            seen, nearby = jax.vmap(world.observe)(now.state)
            memory, signal = perceive(now.memory, seen)
            worth = (
                policy(signal, now) if policy else self.preferences(parameters, signal, now.goal)
            )
            action = jnp.where(explores, guess, worth.argmax(axis=-1))
            outcome = jax.vmap(world.step)(luck, now.state, action, now.goal)
            ended = outcome.over | (now.age + 1 >= world.limit)
            then = Walkers(outcome.state, now.goal, memory, now.age + 1, now.alive & ~ended)
            if restart:
                # Craftax's states are large, and are copied only when an episode has ended.
                then = jax.lax.cond(
                    ended.any(),
                    lambda: _where(ended, self.begun(world, *drawn), then),
                    lambda: then,
                )
            return then, Steps(seen, nearby, now.goal, action, *outcome[1:], ended, now.alive)

        shape = length, len(walkers.goal)
        chances = (
            jax.random.uniform(choosing, shape) < epsilon,
            jax.random.randint(guessing, shape, 0, world.n_actions),
            jax.random.split(moving, shape),
            world.draw(beginning, shape) if restart else None,
        )
        return jax.lax.scan(step, walkers, chances)

    @partial(jax.jit, static_argnames=("self", "length"))
    def attempt(
        self,
        key: Array,
        parameters: Parameters,
        world: World,
        walkers: Walkers,
        length: int,
        epsilon: float = 0,
    ) -> tuple[Walkers, Steps]:
        """Greedy steps. Successor features take the best that any trained policy promises (GPI)."""

        def improved(signal: Array, now: Walkers) -> Array:
            goals = jnp.arange((trained := jax.vmap(world.trained)(now.state)).shape[1])
            each = self.worth(self.values(parameters, signal[:, None], goals), now.goal[:, None])
            return jnp.where(trained[..., None], each, -jnp.inf).max(axis=1)

        policy = improved if self.method.successor else None
        return self.walk(key, parameters, world, walkers, length, epsilon, policy)


def _where(chosen: Array, these: Walkers, others: Walkers) -> Walkers:
    return jax.tree.map(jax.vmap(jnp.where), jax.tree.map(lambda _: chosen, these), these, others)
