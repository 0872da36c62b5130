"""Breadth-first and depth-first search of the true map, and our stand-in for a reaction time."""

from collections import deque
from collections.abc import Container

import numpy as np

from neuroreuse.preplay.mazes import MOVES, Maze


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


def cached_cells(maze: Maze, goal: int, preferences: np.ndarray) -> set[int]:
    """The cells from which the greedy policy reaches the goal without ever having to guess."""
    cells, best = np.arange(len(maze.floor)), preferences.argmax(axis=1)
    sure = (preferences == preferences.max(axis=1, keepdims=True)).sum(axis=1) == 1
    ahead = (cells + np.array(MOVES)[best]).clip(0, len(cells) - 1)
    onward = np.where(
        sure & maze.floor & maze.floor[ahead] & ~np.isin(cells, maze.objects), ahead, cells
    )
    for _ in range(10):  # each pass doubles the steps taken, to more than there are cells
        onward = onward[onward]
    return set(np.flatnonzero(onward == maze.objects[goal]).tolist())
