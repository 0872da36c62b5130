"""Targets and gradients worked out by hand, at gamma 0.9 and lambda 0.5."""

import numpy as np
import pytest

jax = pytest.importorskip("jax")

import jax.numpy as jnp

from neuroreuse.preplay.losses import lambda_returns, loss

# The data take actions 0, 1, 0, and the last step collects the off-task goal.
AGREES = [[0.2, 0.6], [0.8, 0.1], [0, 0]]


def targets(online, delayed=None, uncut=False, ended=(False, False, True), discounts=(0.9, 0.9, 0)):
    values = jnp.array(delayed or online)[..., None]
    steps = jnp.array([0, 1, 0]), jnp.array(uncut), jnp.array(ended)
    return lambda_returns(
        jnp.array([[0.0], [0], [1]]), jnp.array(discounts), jnp.array(online), values, *steps, 0.5
    )[:, 0]


def test_the_trace_goes_on_where_the_greedy_action_agrees_with_the_data():
    # 0.9 (0.5 x 0.8 + 0.5 x 1) = 0.81, and 0.9 (0.5 x 0.6 + 0.5 x 0.81) = 0.6345.
    np.testing.assert_allclose(targets(AGREES), [0.6345, 0.81, 1], rtol=1e-6)


def test_the_trace_is_cut_where_it_diverges():
    diverges = [[0.7, 0.6], [0.8, 0.1], [0, 0]]
    np.testing.assert_allclose(targets(diverges), [0.9 * 0.7, 0.81, 1], rtol=1e-6)
    np.testing.assert_allclose(targets(diverges, uncut=True)[0], 0.9 * (0.35 + 0.405), rtol=1e-6)


def test_an_overestimated_action_that_is_absent_from_the_data():
    """It enters the target uncorrected, and only the conservative term lowers it."""
    inflated = [[0.2, 0.6], [0.8, 5.0], [0, 0]]
    np.testing.assert_allclose(targets(inflated), [0.9 * (0.3 + 0.5 * 4.5), 4.5, 1], rtol=1e-6)

    def slope(alpha):
        return jax.grad(loss)(
            jnp.array([[[0.8], [5.0]]]), jnp.array([0]), jnp.array([[1.0]]), jnp.ones(1), alpha
        )[0, :, 0]

    share = 1 / (1 + np.exp(0.8 - 5))
    np.testing.assert_allclose(slope(0.0), [-0.2, 0], atol=1e-6)
    np.testing.assert_allclose(slope(0.1), [-0.2 - 0.1 * share, 0.1 * share], atol=1e-6)


def test_the_online_values_pick_the_action_and_the_delayed_ones_value_it():
    np.testing.assert_allclose(
        targets(AGREES, [[9, 0.4], [0.6, 9], [0, 0]]), [0.9 * (0.2 + 0.36), 0.72, 1], rtol=1e-6
    )


def test_no_trace_crosses_the_end_of_an_episode_or_of_a_sequence():
    cut = targets(
        [[0.2, 0.6], [0.8, 0.1], [0.3, 0]], ended=(True, False, False), discounts=(0.9,) * 3
    )
    np.testing.assert_allclose(cut[::2], [0.9 * 0.6, 1 + 0.9 * 0.3], rtol=1e-6)
