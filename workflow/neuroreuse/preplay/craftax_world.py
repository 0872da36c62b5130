"""Craftax (Matthews et al. 2024) as a world. Goal 0 is the game's reward; achievements follow."""

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from craftax.craftax.constants import (
    OBS_DIM,
    Achievement,
    Action,
)
from craftax.craftax.craftax_state import EnvParams, EnvState, StaticEnvParams
from craftax.craftax.envs.craftax_symbolic_env import (
    get_flat_map_obs_shape,
    get_inventory_obs_shape,
)
from craftax.craftax.game_logic import craftax_step, is_game_over
from craftax.craftax.renderer import render_craftax_symbolic
from craftax.craftax.world_gen.world_gen import generate_world
from jax import Array

from neuroreuse.preplay.attainable import attainable
from neuroreuse.preplay.world import Outcome, World

RULES = EnvParams(), StaticEnvParams()
# Tracing a step takes seconds. As a function of its own, it is traced once.
_step = jax.jit(lambda key, state, action: craftax_step(key, state, action, *RULES))
# Some 300 of the map's inputs are on at once, and would drown the inventory's, which are near 0.1.
MAP_SCALE, OTHER_SCALE = 0.1, 3
AT_ONCE = 32  # worlds that are generated together


class CraftaxWorld(World):
    n_actions, n_goals, first_finite = len(Action), 1 + len(Achievement), 1
    limit = RULES[0].max_timesteps

    firsts: Any = None  # the first state of each training world

    @property
    def n_inputs(self) -> int:
        return get_flat_map_obs_shape() + get_inventory_obs_shape() + self.n_goals

    def draw(self, key: Array, shape: tuple[int, ...]) -> tuple[Array, Array]:
        return jax.random.randint(key, shape, 0, len(self.firsts.map)), jnp.zeros(shape, int)

    def first(self, number: Array) -> EnvState:
        return jax.tree.map(lambda own: own[number], self.firsts)

    def step(self, key: Array, state: EnvState, action: Array, goal: Array) -> Outcome:
        after, reward = _step(key, state, action)
        rewards = jnp.append(reward, after.achievements & ~state.achievements)
        return Outcome(after, rewards, is_game_over(after, *RULES))

    def observe(self, state: EnvState) -> tuple[Array, Array]:
        """The package's symbolic observation, and which achievements are attainable."""
        tiles, others = jnp.split(render_craftax_symbolic(state), [get_flat_map_obs_shape()])
        in_view = tiles.reshape(np.prod(OBS_DIM), -1).any(axis=0)
        nearby = jnp.append(False, attainable(state, in_view))
        seen = jnp.append(MAP_SCALE * tiles, OTHER_SCALE * jnp.append(others, nearby))
        return seen.astype(jnp.float16), nearby

    def trained(self, state: EnvState) -> Array:
        return jnp.ones(1, bool)


def generate(key: Array, numbers: np.ndarray) -> EnvState:
    """Each world depends only on the key and its number."""
    batches = np.resize(numbers, (-(-len(numbers) // AT_ONCE), AT_ONCE))
    parts = [_generate(key, batch) for batch in batches]
    return jax.tree.map(lambda *own: jnp.asarray(np.concatenate(own)[: len(numbers)]), *parts)


@jax.jit
@partial(jax.vmap, in_axes=(None, 0))
def _generate(key: Array, number: Array) -> EnvState:
    return generate_world(jax.random.fold_in(key, number), *RULES)
