"""The loop that every learner shares: act, store, replay, update."""

from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array

from neuroreuse.preplay import lessons
from neuroreuse.preplay.agent import Agent, Parameters, Steps, Walkers
from neuroreuse.preplay.world import World

LARGEST_GRADIENT = 80


class Buffer(NamedTuple):
    """A ring of the latest stretches."""

    origins: Walkers  # stretches x lanes, as they were before each
    steps: Steps  # stretches x lanes x time


class Progress(NamedTuple):
    """All that training goes on from. Chance depends only on the key and on ``updates``."""

    updates: Array
    online: Parameters
    target: Parameters
    optimiser: optax.OptState
    walkers: Walkers
    buffer: Buffer


def key_of(rng: np.random.Generator) -> Array:
    """A key that is a plain array, as a checkpoint stores it."""
    return jax.random.PRNGKey(int(rng.integers(2**31)))


@partial(jax.jit, static_argnames="agent")
def begin(agent: Agent, key: Array, world: World) -> Progress:
    size, (drawing, initialising) = agent.training, jax.random.split(key)
    walkers = agent.begun(world, *world.draw(drawing, (size.lanes,)))
    seen = jax.vmap(world.observe)(walkers.state)[0]
    online = agent.network.init(initialising, walkers.memory, seen, walkers.goal)
    stretch = jax.eval_shape(partial(_act, agent), key, online, world, walkers, 0)[1]
    buffer = jax.tree.map(lambda own: jnp.zeros((size.stretches, *own.shape), own.dtype), stretch)
    return Progress(jnp.array(0), online, online, _optimiser(agent).init(online), walkers, buffer)


@partial(jax.jit, static_argnames="agent", donate_argnames="progress")
def advance(agent: Agent, key: Array, world: World, progress: Progress, until: int) -> Progress:
    return jax.lax.while_loop(
        lambda now: now.updates < until, partial(_update, agent, key, world), progress
    )


def _optimiser(agent: Agent) -> optax.GradientTransformation:
    size = agent.training
    rate = optax.linear_schedule(size.learning_rate, size.final_learning_rate, size.updates)
    # Decay fades the codes of inputs that have left the buffer, whose old values mislead rollouts.
    adam = optax.adamw(rate, eps=1e-5, weight_decay=size.weight_decay)
    return optax.chain(optax.clip_by_global_norm(LARGEST_GRADIENT), adam)


def _act(
    agent: Agent, key: Array, online: Parameters, world: World, walkers: Walkers, count: Array
) -> tuple[Walkers, Buffer]:
    recipe, size = agent.recipe, agent.training
    epsilon = jnp.geomspace(*recipe.epsilon, size.lanes)
    if recipe.annealing:
        epsilon += (1 - epsilon) * jnp.maximum(0, 1 - count / (recipe.annealing * size.updates))
    after, steps = agent.walk(key, online, world, walkers, size.interval, epsilon, restart=True)
    return after, Buffer(walkers, jax.tree.map(lambda own: own.swapaxes(0, 1), steps))


def _update(agent: Agent, key: Array, world: World, now: Progress) -> Progress:
    size, count = agent.training, now.updates + 1
    acting, *keys = jax.random.split(jax.random.fold_in(key, count), 5)
    walkers, new = _act(agent, acting, now.online, world, now.walkers, now.updates)
    buffer = jax.tree.map(
        lambda old, x: old.at[now.updates % size.stretches].set(x), now.buffer, new
    )
    buffer = jax.lax.optimization_barrier(buffer)  # or XLA reads from a copy of the whole ring

    stretches, lane = _draw(agent, keys[0], count, size.batch, size.span)
    steps = jax.tree.map(
        lambda own: own[stretches, lane].swapaxes(1, 2).reshape(-1, size.batch, *own.shape[3:]),
        buffer.steps,
    )
    memory = jax.tree.map(lambda own: own[stretches[0], lane], buffer.origins.memory)
    experiences = [lessons.replayed(agent, keys[1], world, memory, steps)]
    if agent.method.simulates:
        (stretch,), lane = _draw(agent, keys[2], count, size.origins, 1)
        origins = jax.tree.map(lambda own: own[stretch, lane], buffer.origins)
        experiences.append(lessons.imagined(agent, keys[3], now.online, world, origins))

    def total(online: Parameters) -> Array:
        each = (lessons.losses(agent, online, now.target, world, own) for own in experiences)
        return (count >= size.span) * jnp.array([part for own in each for part in own]).sum()

    gradient = jax.grad(total)(now.online)
    change, optimiser = _optimiser(agent).update(gradient, now.optimiser, now.online)
    online = optax.apply_updates(now.online, change)
    target = optax.periodic_update(online, now.target, count, size.refresh)
    return Progress(count, online, target, optimiser, walkers, buffer)


def _draw(agent: Agent, key: Array, stored: Array, count: int, span: int) -> tuple[Array, Array]:
    """Span x count successive stretches among those still held, and a lane for each."""
    size, (when, which) = agent.training, jax.random.split(key)
    oldest = jnp.maximum(0, stored - size.stretches)
    first = jax.random.randint(when, (count,), oldest, stored - span + 1)
    lane = jax.random.randint(which, (count,), 0, size.lanes)
    return (first + jnp.arange(span)[:, None]) % size.stretches, lane
