"""Mazes drawn to the constraints of the four manipulations.

A random maze without loops is searched for places to put the start, the objects and a door. Cells
are numbered row by row, and objects sit in dead ends, where they block no route.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import coo_array, csgraph

from neuroreuse.seeds import generator

HEIGHT, WIDTH = 18 + 2, 26 + 2  # with a wall all round
CELLS = HEIGHT * WIDTH
MOVES = (-WIDTH, WIDTH, -1, 1)
NEARBY = 5  # cells in any direction, through walls
# A is trained and B, near it, is the test goal. C and D are another such pair.
A, B, C, D = range(4)
CLOSE = 25  # steps
SLACK = 0.15  # how far a length may be from the published one


class Probe(NamedTuple):
    condition: str
    start: int
    goal: int


class Trial(NamedTuple):
    phase: str
    maze: Maze
    probe: Probe


@dataclass(frozen=True)
class Maze:
    floor: np.ndarray  # flat; False for a wall
    start: int
    objects: tuple[int, ...]
    trained: tuple[int, ...]
    probes: tuple[Probe, ...]
    opened: tuple[int, ...] = ()  # walls that are gone at test

    def at_test(self) -> Maze:
        floor = self.floor.copy()
        floor[list(self.opened)] = True
        return replace(self, floor=floor, opened=())

    @property
    def trials(self) -> list[Trial]:
        training = [Trial("train", self, Probe("", self.start, goal)) for goal in self.trained]
        return training + [Trial("test", self.at_test(), probe) for probe in self.probes]

    def route(self, start: int, goal: int) -> list[int]:
        """A shortest path to an object."""
        return Distances(self.floor).path(start, self.objects[goal])


class Distances:
    def __init__(self, floor: np.ndarray) -> None:
        cells = np.flatnonzero(floor)
        edges = np.array(
            [(cell, cell + move) for cell in cells for move in MOVES if floor[cell + move]]
        )
        self._graph = coo_array((np.ones(len(edges)), edges.T), (floor.size,) * 2).tocsr()
        self.floor, self.cells = floor, cells
        self.dead_ends = cells[np.bincount(edges[:, 0])[cells] == 1]

    @cached_property
    def steps(self) -> np.ndarray:
        return csgraph.shortest_path(self._graph, unweighted=True)

    def path(self, start: int, end: int) -> list[int]:
        onward = csgraph.breadth_first_order(self._graph, end)[1]
        path = [int(start)]
        while path[-1] != end:
            path.append(int(onward[path[-1]]))
        return path


def apart(a: np.ndarray | int, b: np.ndarray | int) -> Any:
    """The distance between cells through walls, with a diagonal counting as one."""
    return np.maximum(np.abs(a // WIDTH - b // WIDTH), np.abs(a % WIDTH - b % WIDTH))


def overlap(path: Iterable[Hashable], other: Iterable[Hashable]) -> float:
    """The share of a path's distinct cells that are on another."""
    return len(set(path) & set(other)) / len(set(path))


def draw_mazes(seed: int, repeat: str, names: Iterable[str]) -> dict[str, Maze]:
    """One maze for each of some manipulations. Every method gets the same ones."""
    return {name: draw_maze(name, generator(seed, "maze", name, repeat)) for name in names}


def draw_maze(name: str, rng: np.random.Generator) -> Maze:
    while True:
        for maze in MANIPULATIONS[name](Distances(_corridors(rng)), rng):
            return maze


def _corridors(rng: np.random.Generator) -> np.ndarray:
    """Dig on from the newest cell that allows it, never touching another corridor."""
    inside = np.pad(np.ones((HEIGHT - 2, WIDTH - 2), bool), 1).ravel().tolist()
    floor, trail = [False] * len(inside), [int(rng.choice(np.flatnonzero(inside)))]
    floor[trail[0]] = True
    for luck in rng.random(2 * len(inside)).tolist():
        ahead = (trail[-1] + move for move in MOVES)
        free = [
            c
            for c in ahead
            if inside[c] and not floor[c] and sum(floor[c + move] for move in MOVES) == 1
        ]
        if free:
            trail.append(free[int(luck * len(free))])
            floor[trail[-1]] = True
        elif len(trail) > 1:
            trail.pop()
    return np.array(floor)


def _about(length: np.ndarray | float, published: float) -> Any:
    return np.abs(length - published) <= SLACK * published


def _triples(
    tree: Distances, to_a: float, off_route: tuple[int, int], rng: np.random.Generator
) -> np.ndarray:
    """Rows of (start, A, B): the route to A has about this length, and B lies so far off it."""
    a, b = np.meshgrid(tree.dead_ends, tree.dead_ends, indexing="ij")
    paired = (a != b) & (apart(a, b) <= NEARBY) & (tree.steps[a, b] <= 20)
    a, b = a[paired], b[paired]
    length, to_b = tree.steps[np.ix_(tree.cells, a)], tree.steps[np.ix_(tree.cells, b)]
    off = (to_b + tree.steps[a, b] - length) / 2
    start, pair = np.nonzero(_about(length, to_a) & (off >= off_route[0]) & (off <= off_route[1]))
    return rng.permutation(np.column_stack([tree.cells[start], a[pair], b[pair]]))


def _with_c_and_d(tree: Distances, maze: Maze, *taken: int) -> Iterator[Maze]:
    if not _seen_only_close(tree, tree.path(maze.start, maze.objects[A]), maze.objects[B]):
        return
    ends = np.setdiff1d(tree.dead_ends, [maze.start, *maze.objects, *taken]).tolist()
    for c, d in product(ends, repeat=2):
        if (
            0 < apart(c, d) <= NEARBY
            and apart(c, maze.objects[A]) > NEARBY
            and 15 <= tree.steps[maze.start, c] <= 60
        ):
            routes = [*tree.path(maze.start, maze.objects[A]), *tree.path(maze.start, c)]
            if all(_seen_only_close(tree, routes, own) for own in (maze.objects[B], d)):
                yield replace(maze, objects=(*maze.objects, c, d))


def _seen_only_close(tree: Distances, route: list[int], cell: int) -> bool:
    """As in the published mazes, a test goal is nearby only towards the end of a route."""
    seeing = np.array(route)[apart(np.array(route), cell) <= NEARBY]
    return bool((tree.steps[seeing, cell] <= CLOSE).all())


def _with_a_loop(
    tree: Distances, rng: np.random.Generator, lengths: tuple[int, int, int], at_test: bool
) -> Iterator[Maze]:
    """A door makes a second, shorter and nearly separate way to B: always open, or only at test."""
    to_a, old, new = lengths
    start, a, b = _triples(tree, to_a, (4, 4), rng).T
    steps = tree.steps
    for door in rng.permutation(np.flatnonzero(~tree.floor[WIDTH + 1 : -WIDTH - 1]) + WIDTH + 1):
        sides = [int(door + move) for move in MOVES if tree.floor[door + move]]
        if len(sides) != 2 or steps[sides[0], sides[1]] < 0.7 * (old + new):
            continue
        via_b, via_a = (
            np.minimum(*(steps[start, u] + 2 + steps[v, end] for u, v in (sides, sides[::-1])))
            for end in (b, a)
        )
        fits = _about(steps[start, b], old) & _about(via_b, new) & (via_b < steps[start, b])
        for i in np.flatnonzero(fits & (at_test | (via_a > steps[start, a]))):
            probe = Probe("test", int(start[i]), B)
            maze = Maze(
                tree.floor, probe.start, (int(a[i]), int(b[i])), (A, C), (probe,), (int(door),)
            )
            new_way = maze.at_test().route(maze.start, B)
            if {a[i], b[i]} & set(sides) or overlap(new_way, maze.route(maze.start, A)) > 0.2:
                continue
            for whole in _with_c_and_d(tree, maze if at_test else maze.at_test(), *sides):
                if overlap(new_way, whole.route(whole.start, C)) <= 0.2:
                    yield whole


def _start(tree: Distances, rng: np.random.Generator) -> Iterator[Maze]:
    """One start joins the trained route at once; a closer one joins it only near the end."""
    for start, a, b in _triples(tree, 51, (3, 3), rng)[:40]:
        route, to_b = np.array(tree.path(start, a)), tree.steps[tree.cells, b]
        to_route = tree.steps[np.ix_(tree.cells, route)].min(axis=1)
        shared = (to_b + 1 - to_route - 3) / (to_b + 1)
        familiar = tree.cells[_about(to_b, 55) & (to_route > 0) & (shared >= 0.85)]
        unfamiliar = tree.cells[_about(to_b, 43) & (np.abs(shared - 0.23) <= 0.07)]
        for near, far in product(familiar, unfamiliar):
            if tree.steps[far, b] < tree.steps[near, b]:
                probes = (Probe("familiar", int(near), B), Probe("unfamiliar", int(far), B))
                yield from _with_c_and_d(
                    tree, Maze(tree.floor, int(start), (int(a), int(b)), (A, C), probes), near, far
                )


def _juncture(
    tree: Distances, rng: np.random.Generator, branch: int, rival: bool
) -> Iterator[Maze]:
    """B is down a branch off the trained route, and C as far from a start never visited.

    D is as far from the fork as B where the goal is unknown, and otherwise out of the way.
    """
    ends, steps = tree.dead_ends, tree.steps
    starts, goals = np.nonzero((steps[:, ends] >= 18) & (steps[:, ends] <= 21))
    for i in rng.permutation(len(starts))[:100]:
        route = np.array(tree.path(int(starts[i]), int(ends[goals[i]])))
        off_route = steps[:, route].min(axis=1)
        seen = apart(ends[:, None], route).min(axis=1) <= NEARBY
        forks = route[steps[np.ix_(ends, route)].argmin(axis=1)]
        branches = (
            (off_route[ends] == branch) & (seen == (branch <= NEARBY + 1)) & (forks != route[0])
        )
        remote = ends[~seen & (off_route[ends] > 25)]
        for b, fork in zip(ends[branches], forks[branches], strict=True):
            rivals = ends[branches & (forks == fork) & (ends != b)] if rival else remote
            for c, d in product(remote, rivals):
                controls = [
                    cell
                    for cell in tree.cells[steps[c, tree.cells] == branch]
                    if off_route[cell] > 15 and cell != d
                ]
                if c != d and controls:
                    probes = (
                        Probe("familiar", int(fork), B),
                        Probe("unfamiliar", int(controls[0]), C),
                    )
                    yield Maze(
                        tree.floor,
                        int(route[0]),
                        (int(route[-1]), int(b), int(c), int(d)),
                        (A,),
                        probes,
                    )


MANIPULATIONS: dict[str, Callable[[Distances, np.random.Generator], Iterator[Maze]]] = {
    "two_paths": partial(_with_a_loop, lengths=(73, 76, 68), at_test=False),
    "shortcut": partial(_with_a_loop, lengths=(60, 60, 54), at_test=True),
    "start": _start,
    "juncture_near": partial(_juncture, branch=6, rival=False),
    "juncture_near_unknown": partial(_juncture, branch=6, rival=True),
    "juncture_far": partial(_juncture, branch=17, rival=False),
}


def practice_maze(rng: np.random.Generator) -> Maze:
    """One in which the test goals are trained, so that a network knows them as goals."""
    while True:
        tree = Distances(_corridors(rng))
        for start in rng.permutation(tree.cells):
            ends = tree.dead_ends[_about(tree.steps[start, tree.dead_ends], 10)]
            if len(ends) >= 4:
                return Maze(tree.floor, int(start), tuple(ends[:4].tolist()), (B, D), ())
