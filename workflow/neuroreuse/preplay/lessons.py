"""What each method learns from replayed steps and from imagined ones."""

from collections.abc import Iterator
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from neuroreuse.preplay.agent import Agent, Parameters, Steps, Walkers
from neuroreuse.preplay.losses import lambda_returns, loss
from neuroreuse.preplay.network import Memory
from neuroreuse.preplay.world import World

OTHER_GOALS = 3  # with which a replayed sequence is relabelled: in the mazes, all of them


class Lesson(NamedTuple):
    """One goal's values along some steps. The arrays are time x walkers."""

    goal: Array
    weight: Array
    uncut: Array
    alpha: float = 0
    skipped: int = 0  # the first walkers, who teach nothing of it


class Experience(NamedTuple):
    memory: Memory  # before the first step
    steps: Steps
    lessons: list[Lesson]


def replayed(agent: Agent, key: Array, world: World, memory: Memory, steps: Steps) -> Experience:
    method, (relabelling, looking_back) = agent.method, jax.random.split(key)
    always, each = jnp.ones(steps.goal.shape, bool), jnp.full(steps.goal.shape, 1 / steps.goal.size)
    lessons = [Lesson(steps.goal, each, always)]
    if method.all_goals:
        # Counting on from the pursued goal keeps a goal apart from it, in every episode.
        others = (steps.goal[..., None] + jnp.arange(1, world.n_goals)) % world.n_goals
        near = jnp.take_along_axis(steps.nearby, others, axis=-1).any(axis=0)
        alpha = agent.recipe.alpha * method.conservative
        lessons += [
            Lesson(
                (steps.goal + 1 + offset) % world.n_goals,
                each / OTHER_GOALS,
                always & (not method.cut_off_task),
                alpha,
            )
            for offset in _sample(relabelling, near, OTHER_GOALS)
        ]
    if method.hindsight:
        goal, before = _collected(looking_back, world, steps)
        lessons.append(Lesson(goal, each * before, always))
    return Experience(memory, steps, lessons)


def imagined(
    agent: Agent, key: Array, online: Parameters, world: World, origins: Walkers
) -> Experience:
    """From each origin, one rollout for its goal and some for nearby ones, where there are any."""
    recipe, count, (choosing, walking) = agent.recipe, len(origins.goal), jax.random.split(key)
    copies, preplays = recipe.copies, agent.method.simulates == "nearby"
    walkers = jax.tree.map(lambda own: jnp.concatenate([own] * copies), origins)
    main = walkers.goal
    if preplays:
        near = jax.vmap(world.observe)(origins.state)[1]
        near &= jnp.arange(world.n_goals) != origins.goal[:, None]
        others = jnp.tile(_sample(choosing, near, recipe.goals), (recipe.rollouts, 1))
        exists = jnp.take_along_axis(near.T, others, axis=0)
        walkers = walkers._replace(
            goal=jnp.append(origins.goal, jnp.where(exists, others, origins.goal))
        )
    explores = jnp.arange(copies).repeat(count) >= copies - recipe.goals

    def guided(signal: Array, now: Walkers) -> Array:
        own, for_main = (agent.preferences(online, signal, goal) for goal in (now.goal, main))
        return own + recipe.guidance * for_main

    _, steps = agent.walk(
        walking,
        online,
        world,
        walkers,
        agent.training.rollout + 1,
        recipe.imagined_epsilon * explores,
        guided if preplays and recipe.guidance else None,
    )
    main = jnp.broadcast_to(main, steps.goal.shape)
    for_other = steps.alive & (steps.goal != main)
    weight = recipe.simulation_weight / (steps.alive.sum() + for_other.sum())
    lessons = [Lesson(main, weight * steps.alive, ~for_other | (not agent.method.cut_off_task))]
    if preplays:
        own = recipe.off_task_weight * weight * for_other
        lessons.append(Lesson(steps.goal, own, for_other, skipped=count))
    return Experience(walkers.memory, steps, lessons)


def losses(
    agent: Agent, online: Parameters, target: Parameters, world: World, experience: Experience
) -> Iterator[Array]:
    """Each lesson's. A sequence's last step only lends its values to the one before."""
    signals = [agent.recall(own, *experience[:2]) for own in (online, target)]
    for lesson in experience.lessons:
        steps, (signal, delayed), goal, weight, uncut = jax.tree.map(
            lambda own, first=lesson.skipped: own[:, first:],
            (experience.steps, signals, *lesson[:3]),
        )
        values = agent.values(online, signal, goal)
        reward = jnp.take_along_axis(steps.rewards, goal[..., None], axis=-1)
        done = steps.over | ((reward[..., 0] > 0) & (goal >= world.first_finite))
        # What would have followed a step at the limit is not known, so it teaches nothing.
        known = done | ~steps.ended
        returns = lambda_returns(
            (steps.rewards if agent.method.successor else reward)[:-1],
            agent.recipe.gamma * ~done[:-1],
            jax.lax.stop_gradient(agent.worth(values, goal)[1:]),
            agent.values(target, delayed[1:], goal[1:]),
            steps.action[:-1],
            uncut[:-1],
            (steps.ended[:-1] | ~known[1:]),
            agent.recipe.trace,
        )
        yield loss(values[:-1], steps.action[:-1], returns, (weight * known)[:-1], lesson.alpha)


def _sample(key: Array, preferred: Array, count: int) -> Array:
    """Count x rows: different columns at random, those that a row prefers first."""
    return jax.lax.top_k(preferred + jax.random.uniform(key, preferred.shape), count)[1].T


def _collected(key: Array, world: World, steps: Steps) -> tuple[Array, Array]:
    """One goal that each sequence reached, if any, and the steps of that episode up to it."""
    reached = (steps.rewards > 0) & (jnp.arange(world.n_goals) >= world.first_finite)
    length, count = steps.goal.shape
    (chosen,) = _sample(key, reached.swapaxes(0, 1).reshape(count, -1), 1)
    (time, goal), walker = jnp.divmod(chosen, world.n_goals), jnp.arange(count)
    episode = steps.ended.cumsum(axis=0) - steps.ended
    before = (jnp.arange(length)[:, None] <= time) & (episode == episode[time, walker])
    return jnp.broadcast_to(goal, before.shape), before & reached[time, walker, goal]
