"""A table and a small network behind one interface.

Both give actions x features for a state and a goal. Plain action values have one feature.
"""

from dataclasses import dataclass
from typing import Any, Protocol

import jax
import jax.numpy as jnp
import optax
from jax import Array

from neuroreuse.preplay.worlds import N_ACTIONS, N_GOALS, Worlds

Parameters = Any


class Values(Protocol):
    @property
    def optimiser(self) -> optax.GradientTransformation: ...

    def initial(self, key: Array, worlds: Worlds, n_features: int) -> Parameters: ...

    def __call__(
        self, parameters: Parameters, worlds: Worlds, world: Array, cell: Array, goal: Array
    ) -> Array: ...

    def direction(
        self, gradient: Parameters, entries: tuple[Array, ...], weights: Array
    ) -> Parameters:
        """The gradient as the optimiser should see it, given where the loss put its weight."""


@dataclass(frozen=True)
class Table:
    step_size: float = 0.5

    @property
    def optimiser(self) -> optax.GradientTransformation:
        return optax.sgd(self.step_size)

    def initial(self, key: Array, worlds: Worlds, n_features: int) -> Parameters:
        return jnp.zeros((*worlds.tiles.shape, N_GOALS, N_ACTIONS, n_features))

    def __call__(
        self, parameters: Parameters, worlds: Worlds, world: Array, cell: Array, goal: Array
    ) -> Array:
        return parameters[world, cell, goal]

    def direction(
        self, gradient: Parameters, entries: tuple[Array, ...], weights: Array
    ) -> Parameters:
        """Each entry moves towards the mean of its targets, however often the batch holds it."""
        total = jnp.zeros(gradient.shape[:-1]).at[entries].add(weights)
        total = jnp.where(total > 0, total, total.sum(axis=-1, keepdims=True))
        return gradient / jnp.where(total > 0, total, 1)[..., None]


@dataclass(frozen=True)
class Network:
    """Two hidden layers on what is in sight."""

    hidden: int = 64
    learning_rate: float = 2e-3

    @property
    def optimiser(self) -> optax.GradientTransformation:
        return optax.chain(optax.clip_by_global_norm(80), optax.adam(self.learning_rate))

    def initial(self, key: Array, worlds: Worlds, n_features: int) -> Parameters:
        n_inputs = worlds.view(jnp.array(0), worlds.objects[0, 0], jnp.array(0)).size
        first, second = (
            0.15 * jax.random.normal(k, (n, self.hidden))
            for k, n in zip(jax.random.split(key), (n_inputs, self.hidden), strict=True)
        )
        layers = (first, second, jnp.zeros((self.hidden, N_ACTIONS * n_features)))
        return [(weights, jnp.zeros(weights.shape[1])) for weights in layers]

    def __call__(
        self, parameters: Parameters, worlds: Worlds, world: Array, cell: Array, goal: Array
    ) -> Array:
        *hidden, (weights, bias) = parameters
        signal = worlds.view(world, cell, goal)
        for own_weights, own_bias in hidden:
            signal = jax.nn.relu(signal @ own_weights + own_bias)
        return (signal @ weights + bias).reshape(*cell.shape, N_ACTIONS, -1)

    def direction(
        self, gradient: Parameters, entries: tuple[Array, ...], weights: Array
    ) -> Parameters:
        return gradient
