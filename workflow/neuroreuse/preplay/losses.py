"""Off-task Q(lambda) and the conservative term. Every learner's loss is made of these two."""

import jax
import jax.numpy as jnp
from jax import Array


def lambda_returns(
    rewards: Array,
    discounts: Array,
    preferences: Array,
    next_values: Array,
    actions: Array,
    uncut: Array,
    ended: Array,
    trace: float,
) -> Array:
    """Targets for one goal along sequences. Time is the first axis, and any batch axes follow it.

    ``rewards`` (features) and ``discounts`` are of each step. ``preferences`` (actions) pick the
    greedy action in the next state, and ``next_values`` (actions x features) value it there. A
    trace goes on where the next action is greedy too, or where ``uncut``; never where ``ended``.
    """
    best = preferences.argmax(axis=-1)
    bootstrap = jnp.take_along_axis(next_values, best[..., None, None], axis=-2)[..., 0, :]
    following = jnp.take_along_axis(preferences, jnp.roll(actions, -1, axis=0)[..., None], axis=-1)[
        ..., 0
    ]
    goes_on = (uncut | (following == preferences.max(axis=-1))) & ~ended.at[-1].set(True)

    def step(later: Array, now: tuple[Array, ...]) -> tuple[Array, Array]:
        reward, discount, value, c = now
        target = reward + discount * ((1 - c) * value + c * later)
        return target, target

    steps = (rewards, discounts[..., None], bootstrap, trace * goes_on[..., None])
    return jax.lax.scan(step, jnp.zeros_like(bootstrap[0]), steps, reverse=True)[1]


def loss(values: Array, actions: Array, targets: Array, weights: Array, alpha: float) -> Array:
    """The weighted sum of half the squared errors, and of ``alpha`` times the conservative term.

    That term lowers the value of actions that the data did not take, which nothing else corrects.
    """
    taken = (values * jax.nn.one_hot(actions, values.shape[-2])[..., None]).sum(axis=-2)
    squared = ((jax.lax.stop_gradient(targets) - taken) ** 2).sum(axis=-1) / 2
    conservative = jax.nn.logsumexp(values[..., 0], axis=-1) - taken[..., 0]
    return (weights * (squared + alpha * conservative)).sum()
