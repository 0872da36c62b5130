"""Breadth-first and depth-first search of the true map, and our stand-in for a reaction time."""

from collections import deque
from collections.abc import Container, Iterator, Sequence

import numpy as np

from neuroreuse.preplay.mazes import MOVES, Maze, Trial

Outcome = tuple[list[int], bool, int]  # a path, its success, and the cells that were expanded


def search(
    maze: Maze,
    start: int,
    goal: int,
    rng: np.random.Generator,
    depth_first: bool = False,
    cached: Container[int] = (),
) -> tuple[list[int], int]:
    """A path to the goal or to a ``cached`` cell, and how many cells were expanded to find it."""
    obstacles = set(maze.objects) - {maze.objects[goal]}
    frontier, expanded = deque([[start]]), set()
    while True:
        path = frontier.pop() if depth_first else frontier.popleft()
        if (cell := path[-1]) in expanded:
            continue
        expanded.add(cell)
        if cell == maze.objects[goal] or cell in cached:
            return path, len(expanded)
        ahead = (cell + int(move) for move in rng.permutation(MOVES))
        frontier.extend([*path, c] for c in ahead if maze.floor[c] and c not in obstacles)


def searched(method: str, trials: Sequence[Trial], rng: np.random.Generator) -> Iterator[Outcome]:
    """Planners learn no route, so their overlap is with the best training route."""
    for phase, maze, (_, start, goal) in trials:
        path, expansions = search(maze, start, goal, rng, (method, phase) == ("dfs", "test"))
        yield path, True, expansions
