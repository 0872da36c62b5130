"""The recurrent network that every learner has: an encoder, an LSTM and a dueling head."""

from functools import partial

import jax
import jax.numpy as jnp
from flax import linen
from jax import Array

Memory = tuple[Array, Array]
Linear = partial(linen.Dense, use_bias=False)
Embedding = partial(linen.Embed, embedding_init=linen.initializers.normal(0.05))


class Network(linen.Module):
    """The goal enters only the head, so one pass through the LSTM serves every goal."""

    n_inputs: int
    n_goals: int
    n_actions: int
    n_features: int  # plain action values have one
    width: int
    memory: int
    hidden: int
    depth: int

    def setup(self) -> None:
        self.encoder = Embedding(self.n_inputs, self.width)
        self.inward, self.recurrent = Linear(4 * self.memory), Linear(4 * self.memory)
        self.goals = Embedding(self.n_goals, self.hidden)
        self.layers = [Linear(self.hidden) for _ in range(self.depth)]
        outputs = (1 + self.n_actions) * self.n_features
        self.last = Linear(outputs, kernel_init=linen.initializers.normal(0.8 / self.hidden**0.5))

    def __call__(self, memory: Memory, seen: Array, goal: Array) -> Array:
        return self.values(self.signal(memory, seen)[1], goal)

    def signal(self, memory: Memory, seen: Array) -> tuple[Memory, Array]:
        """The next memory, and what the head is given: the input's code and the LSTM's output."""
        memory = self._remember(memory, self.inward(code := self._encode(seen)))
        return memory, jnp.concatenate([code, memory[1]], axis=-1)

    def signals(self, memory: Memory, seen: Array, ended: Array) -> Array:
        """The same along sequences. Memory starts afresh after an episode's end."""

        def step(memory: Memory, now: tuple[Array, Array]) -> tuple[Memory, Array]:
            memory = self._remember(memory, now[0])
            return jax.tree.map(lambda own: own * ~now[1][:, None], memory), memory[1]

        # Flax's cell would multiply the inputs step by step, inside the loop.
        outputs = jax.lax.scan(step, memory, (self.inward(code := self._encode(seen)), ended))[1]
        return jnp.concatenate([code, outputs], axis=-1)

    def values(self, signal: Array, goal: Array) -> Array:
        """Actions x features."""
        first, *others = self.layers
        signal = jax.nn.leaky_relu(first(signal) + self._embed(goal))
        for layer in others:
            signal = jax.nn.leaky_relu(layer(signal))
        output = self.last(signal).reshape(*signal.shape[:-1], -1, self.n_features)
        value, advantages = output[..., :1, :], output[..., 1:, :]
        return value + advantages - advantages.mean(axis=-2, keepdims=True)

    def _embed(self, goal: Array) -> Array:
        if jax.default_backend() == "cpu":
            return self.goals(goal)
        # To be reproducible, a GPU would add up a lookup's gradient one row at a time.
        return jax.nn.one_hot(goal, self.n_goals) @ self.goals.embedding

    def _encode(self, seen: Array) -> Array:
        if jnp.issubdtype(seen.dtype, jnp.integer):
            return self.encoder(seen).sum(axis=-2)
        return seen.astype(jnp.float32) @ self.encoder.embedding

    def _remember(self, memory: Memory, inward: Array) -> Memory:
        new, *gates = jnp.split(inward + self.recurrent(memory[1]), 4, axis=-1)
        taken, kept, shown = map(jax.nn.sigmoid, gates)
        cell = kept * memory[0] + taken * jnp.tanh(new)
        return cell, shown * jnp.tanh(cell)
