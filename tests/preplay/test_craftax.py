import numpy as np
import pytest

pytest.importorskip("craftax")

import jax
import jax.numpy as jnp


@pytest.mark.slow
def test_what_is_won_was_attainable_and_the_rewards_are_the_games():
    from craftax.craftax.constants import ACHIEVEMENT_REWARD_MAP

    from neuroreuse.preplay.craftax_world import CraftaxWorld, generate

    key, world = jax.random.PRNGKey(0), CraftaxWorld()
    firsts = generate(key, np.arange(32))
    tools = firsts.inventory.replace(wood=np.arange(32) % 5, stone=np.arange(32) % 3)

    def step(state, key):
        # Moving, doing, placing and making, which are the first 17 actions.
        actions = jax.random.randint(key, (32,), 0, 17)
        after, rewards, _ = jax.vmap(world.step)(jax.random.split(key, 32), state, actions, actions)
        hurt = after.player_health - state.player_health
        return after, (jax.vmap(world.observe)(state)[1][:, 1:], rewards, hurt)

    start = jax.tree.map(jnp.asarray, firsts.replace(inventory=tools))
    nearby, rewards, hurt = jax.tree.map(
        np.asarray, jax.lax.scan(step, start, jax.random.split(key, 300))[1]
    )
    won = rewards[..., 1:] > 0
    np.testing.assert_allclose(rewards[..., 0], won @ ACHIEVEMENT_REWARD_MAP + hurt / 10, atol=1e-5)
    assert won.any(axis=(0, 1)).sum() >= 10
    # The game grants some for what the inventory holds, which here was given.
    assert nearby[1:][won[1:]].all()
    assert not nearby[won.cumsum(axis=0) - won > 0].any()
    assert nearby.mean() < 0.1
