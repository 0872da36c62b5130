"""The loop that every learner shares: act, store, replay, update. Then greedy tests."""

from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import optax
from jax import Array

from neuroreuse.preplay.agent import Agent, Steps, choose
from neuroreuse.preplay.losses import loss
from neuroreuse.preplay.values import Parameters
from neuroreuse.preplay.worlds import Worlds

REMEMBERED = 128  # the replay buffer holds this many updates' experience


class Episodes(NamedTuple):
    world: Array
    cell: Array
    goal: Array
    age: Array


@partial(jax.jit, static_argnames=("agent", "updates"))
def train(agent: Agent, key: Array, worlds: Worlds, n_worlds: int, updates: int) -> Parameters:
    """Learn in the first ``n_worlds`` worlds."""
    schedule, values = agent.schedule, agent.values
    first, begin, rest = jax.random.split(key, 3)
    online = values.initial(first, worlds, agent.n_features)
    episodes = _fresh(begin, worlds, n_worlds, (schedule.lanes,))
    shape = (REMEMBERED * schedule.lanes, schedule.length)
    buffer = Steps(*(jnp.zeros(shape, bool if name == "ended" else int) for name in Steps._fields))

    def update(count: Array, state: tuple) -> tuple:
        online, target, optimiser_state, episodes, buffer = state
        acting, replaying, imagining = jax.random.split(jax.random.fold_in(rest, count), 3)
        episodes, new = _act(agent, acting, online, worlds, n_worlds, episodes)
        slot = count % REMEMBERED * schedule.lanes
        buffer = jax.tree.map(
            lambda old, x: jax.lax.dynamic_update_slice(old, x.T, (slot, 0)), buffer, new
        )
        stored = jnp.minimum(count + 1, REMEMBERED) * schedule.lanes
        replayed = jax.random.randint(replaying, (schedule.batch,), 0, stored)
        lessons = agent.lessons(
            imagining, online, target, worlds, jax.tree.map(lambda x: x[replayed].T, buffer)
        )

        def total(parameters: Parameters) -> Array:
            return loss(values(parameters, worlds, *lessons[:3]), *lessons[3:])

        direction = values.direction(jax.grad(total)(online), lessons[:4], lessons.weight)
        change, optimiser_state = values.optimiser.update(direction, optimiser_state)
        online = optax.apply_updates(online, change)
        return (
            online,
            optax.periodic_update(online, target, count, schedule.refresh),
            optimiser_state,
            episodes,
            buffer,
        )

    return jax.lax.fori_loop(
        0, updates, update, (online, online, values.optimiser.init(online), episodes, buffer)
    )[0]


def _fresh(key: Array, worlds: Worlds, n_worlds: int, shape: tuple[int, ...]) -> Episodes:
    which, what, where = jax.random.uniform(key, (3, *shape))
    world = (which * n_worlds).astype(int)
    goal = choose(1.0 * worlds.trained[world], what, epsilon=0)
    return Episodes(
        world,
        worlds.starts[world, goal, (where * worlds.starts.shape[-1]).astype(int)],
        goal,
        jnp.zeros(shape, int),
    )


def _act(
    agent: Agent, key: Array, online: Parameters, worlds: Worlds, n_worlds: int, episodes: Episodes
) -> tuple[Episodes, Steps]:
    schedule, (restarting, choosing) = agent.schedule, jax.random.split(key)

    def step(now: Episodes, chance: tuple[Episodes, Array]) -> tuple[Episodes, Steps]:
        fresh, luck = chance
        action = choose(agent.preferences(online, worlds, *now[:3]), luck, schedule.epsilon)
        cell = worlds.move(now.world, now.cell, action)
        ended = agent.ends(worlds.pickup(now.world, cell), now.goal) | (
            now.age + 1 >= schedule.limit
        )
        then = jax.tree.map(
            partial(jnp.where, ended), fresh, now._replace(cell=cell, age=now.age + 1)
        )
        return then, Steps(*now[:3], action, cell, ended)

    shape = (schedule.length, schedule.lanes)
    return jax.lax.scan(
        step,
        episodes,
        (_fresh(restarting, worlds, n_worlds, shape), jax.random.uniform(choosing, shape)),
    )


@partial(jax.jit, static_argnames="agent")
def attempt(
    agent: Agent,
    key: Array,
    parameters: Parameters,
    worlds: Worlds,
    world: Array,
    cell: Array,
    goal: Array,
    epsilon: float = 0,
) -> tuple[Array, Array]:
    """Tests, without learning: their cells (time x episodes; -1 once over) and successes."""

    def step(state: tuple[Array, Array], luck: Array) -> tuple[tuple[Array, Array], Array]:
        cell, over = state
        action = choose(
            agent.test_preferences(parameters, worlds, world, cell, goal), luck, epsilon
        )
        cell = jnp.where(over, cell, worlds.move(world, cell, action))
        return (cell, worlds.pickup(world, cell) >= 0), jnp.where(over, -1, cell)

    luck = jax.random.uniform(key, (agent.schedule.limit, len(cell)))
    (last, _), visited = jax.lax.scan(step, (cell, jnp.zeros(len(cell), bool)), luck)
    return jnp.vstack([cell, visited]), worlds.pickup(world, last) == goal
