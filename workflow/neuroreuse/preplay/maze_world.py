"""Several mazes as one world. *Places* count on through the cells of one maze after another."""

from collections.abc import Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from flax import struct
from jax import Array

from neuroreuse.preplay.mazes import CELLS, MOVES, NEARBY, Maze, apart
from neuroreuse.preplay.world import Outcome, World

STARTS = 128  # of each kind, for a task


class Position(NamedTuple):
    place: Array
    move: Array  # the last


class MazeWorld(World):
    n_actions, n_goals, first_finite, limit = len(MOVES), 4, 0, 200

    onward: Array  # places x actions
    objects: Array  # places x goals
    near: Array  # places x goals
    pursued: Array  # places x goals
    goals: Array  # of each training task
    starts: Array  # tasks x equally likely places
    lenient: bool = struct.field(pytree_node=False)  # whether a wrong pickup is passed over

    @property
    def n_inputs(self) -> int:
        return len(self.onward) + 1 + 3 * self.n_actions

    def draw(self, key: Array, shape: tuple[int, ...]) -> tuple[Array, Array]:
        task, start = jnp.divmod(jax.random.randint(key, shape, 0, self.starts.size), 2 * STARTS)
        return self.starts[task, start], self.goals[task]

    def first(self, number: Array) -> Position:
        return Position(number, jnp.full_like(number, self.n_actions))

    def step(self, key: Array, state: Position, action: Array, goal: Array) -> Outcome:
        picked = self.objects[place := self.onward[state.place, action]] & (place != state.place)
        over = picked[goal] if self.lenient else picked.any()
        return Outcome(Position(place, action), 1.0 * picked, over)

    def observe(self, state: Position) -> tuple[Array, Array]:
        """The place, the last move, and whether there is a wall on each side."""
        walls = (self.onward[state.place] == state.place) + 2 * np.arange(self.n_actions)
        view = len(self.onward) + jnp.append(state.move, 1 + self.n_actions + walls)
        return jnp.append(state.place, view), self.near[state.place]

    def trained(self, state: Position) -> Array:
        return self.pursued[state.place]


def maze_world(mazes: Sequence[Maze], lenient: bool) -> MazeWorld:
    """Half of the training episodes begin at the start, and half anywhere along the best route."""
    floor = np.concatenate([maze.floor for maze in mazes])
    maze, cell = np.divmod(place := np.arange(len(floor))[:, None], CELLS)
    ahead, objects = (place + MOVES) % len(floor), np.array([own.objects for own in mazes])
    tasks = [(i, goal) for i, own in enumerate(mazes) for goal in own.trained]
    routes = [i * CELLS + np.array(mazes[i].route(mazes[i].start, g)[:-1]) for i, g in tasks]
    along = np.r_[np.zeros(STARTS), np.arange(STARTS) / STARTS]
    trained = np.array([np.isin(range(MazeWorld.n_goals), own.trained) for own in mazes])
    return MazeWorld(
        onward=jnp.asarray(np.where(floor[ahead], ahead, place)),
        objects=jnp.asarray(objects[maze[:, 0]] == cell),
        near=jnp.asarray(apart(objects[maze[:, 0]], cell) <= NEARBY),
        pursued=jnp.asarray(trained[maze[:, 0]]),
        goals=jnp.asarray(np.array(tasks)[:, 1]),
        starts=jnp.asarray([route[(along * len(route)).astype(int)] for route in routes]),
        lenient=lenient,
    )
