"""What a learner needs of a world. The mazes and Craftax both give it."""

from typing import Any, ClassVar, NamedTuple

from flax import struct
from jax import Array

State = Any


class Outcome(NamedTuple):
    state: State
    rewards: Array  # for each goal
    over: Array


class World(struct.PyTreeNode):
    """A method that takes a state takes one episode's."""

    n_actions: ClassVar[int]
    n_goals: ClassVar[int]
    first_finite: ClassVar[int]  # goals from this one on are done with once they are rewarded
    limit: ClassVar[int]  # steps in an episode

    @property
    def n_inputs(self) -> int:
        raise NotImplementedError

    def draw(self, key: Array, shape: tuple[int, ...]) -> tuple[Array, Array]:
        """Training episodes: the number of each one's first state, and its goal."""
        raise NotImplementedError

    def first(self, number: Array) -> State:
        return number

    def step(self, key: Array, state: State, action: Array, goal: Array) -> Outcome:
        raise NotImplementedError

    def observe(self, state: State) -> tuple[Array, Array]:
        """The network's inputs, or the indices of those that are 1; and which goals are nearby."""
        raise NotImplementedError

    def trained(self, state: State) -> Array:
        """Which goals are pursued in training, up to the last that ever is."""
        raise NotImplementedError
