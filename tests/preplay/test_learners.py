"""The network, the lessons and the loop, in a maze that is small enough to reason about."""

from functools import partial

import numpy as np
import pytest

jax = pytest.importorskip("jax")

import jax.numpy as jnp
from flax import linen

from neuroreuse.preplay import checkpoints, lessons
from neuroreuse.preplay.agent import Agent, Steps
from neuroreuse.preplay.in_mazes import learned
from neuroreuse.preplay.maze_world import maze_world
from neuroreuse.preplay.mazes import HEIGHT, WIDTH, A, B, C, D, Maze, Probe
from neuroreuse.preplay.methods import in_mazes
from neuroreuse.preplay.network import Network
from neuroreuse.preplay.settings import Training

PLAN = """
D...C####B###
##.######.###
##.######.###
##.######.###
##S.........A
"""
KEY, SMALL = jax.random.PRNGKey(0), Training(updates=48, lanes=4, batch=4, buffer=200, refresh=7)


def small_maze():
    rows = [list(row) for row in PLAN.split()]
    plan = np.full((HEIGHT, WIDTH), "#")
    plan[1 : 1 + len(rows), 1 : 1 + len(rows[0])] = rows
    start, *objects = (int(np.flatnonzero(plan == mark)[0]) for mark in "SABCD")
    return Maze((plan != "#").ravel(), start, tuple(objects), (A, C), (Probe("test", start, B),))


MAZE = small_maze()
WORLD = maze_world([MAZE], lenient=False)


def make_agent(name):
    return Agent.of(name, in_mazes(name), SMALL, WORLD)


def make_parameters(agent):
    walkers = agent.begun(WORLD, jnp.array([MAZE.start]), jnp.array([A]))
    return jax.jit(agent.network.init)(KEY, walkers.memory, jnp.zeros((1, 2), int), walkers.goal)


def make_steps(goals, pickups, ended):
    """One walker's. An episode that ends without a pickup has reached the limit."""
    rewards, size = jax.nn.one_hot(jnp.array(pickups), 4), len(goals)
    columns = (
        jnp.arange(2 * size).reshape(size, 2),
        jnp.zeros((size, 4), bool),
        jnp.array(goals),
        jnp.zeros(size, int),
        rewards,
        rewards.any(axis=1),
        jnp.array(ended, bool),
        jnp.ones(size, bool),
    )
    return Steps(*(own[:, None] for own in columns))


def test_the_memory_is_flaxs_lstm_and_starts_afresh_with_an_episode():
    network, blank = Network(5, 4, 4, 1, 6, 3, 8, 1), (jnp.zeros((2, 3)),) * 2
    seen, ended = jax.random.normal(KEY, (4, 2, 5)), jnp.zeros((4, 2), bool).at[1, 0].set(True)
    own = jax.jit(network.init)(KEY, blank, seen[0], jnp.zeros(2, int))
    weights = {
        side + gate: {"kernel": kernel} | ({"bias": jnp.zeros(3)} if side == "h" else {})
        for side, name in (("i", "inward"), ("h", "recurrent"))
        for gate, kernel in zip("gifo", jnp.hsplit(own["params"][name]["kernel"], 4), strict=True)
    }
    apply, cell = jax.jit(network.apply, static_argnames="method"), jax.jit(linen.LSTMCell(3).apply)
    signals, memory = np.asarray(apply(own, blank, seen, ended, method="signals")), blank
    for now, over, signal in zip(seen, np.asarray(ended), signals, strict=True):
        np.testing.assert_allclose(apply(own, memory, now, method="signal")[1], signal, atol=1e-6)
        memory, output = cell({"params": weights}, memory, signal[:, :6])
        np.testing.assert_allclose(signal[:, 6:], output, atol=1e-6)
        memory = tuple(np.asarray(part) * ~over[:, None] for part in memory)


@pytest.mark.parametrize("lenient", [False, True])
def test_a_wrong_pickup_ends_an_episode_except_for_her(lenient):
    world = maze_world([MAZE], lenient)
    outcome = world.step(KEY, world.first(jnp.array(MAZE.objects[B] + WIDTH)), 0, A)
    assert (outcome.rewards.tolist(), outcome.over) == ([0, 1, 0, 0], not lenient)


def test_relabelling_covers_every_other_goal_and_hindsight_only_the_way_to_a_pickup():
    steps = make_steps([C, A, A, A, C], [-1, -1, B, -1, -1], [1, 0, 0, 1, 0])
    real, *others, hindsight = jax.jit(partial(lessons.replayed, make_agent("her")))(
        KEY, WORLD, None, steps
    ).lessons
    goals = np.hstack([lesson.goal for lesson in (real, *others)])
    assert (np.sort(goals) == [A, B, C, D]).all()
    assert [lesson.alpha for lesson in (real, *others, hindsight)] == pytest.approx(
        [0, *[0.001] * 3, 0]
    )
    assert [bool(lesson.uncut.any()) for lesson in (real, *others)] == [True, False, False, False]
    assert (hindsight.goal == B).all()
    assert (hindsight.weight[:, 0] > 0).tolist() == [False, True, True, False, False]


@pytest.mark.parametrize(("name", "goals"), [("preplay", [A, B, B]), ("dyna", [A, A, A])])
def test_only_preplay_imagines_a_goal_that_is_nearby(name, goals):
    agent = make_agent(name)
    origins = agent.begun(WORLD, jnp.array([MAZE.objects[A] - 1]), jnp.array([A]))
    imagined = jax.jit(lessons.imagined, static_argnums=0)(
        agent, KEY, make_parameters(agent), WORLD, origins
    )
    assert imagined.steps.goal[0].tolist() == goals
    assert (imagined.lessons[0].goal == A).all()
    assert imagined.lessons[0].uncut[0].tolist() == [goal == A for goal in goals]
    total = sum(lesson.weight.sum() for lesson in imagined.lessons)
    assert total == pytest.approx(agent.recipe.simulation_weight)


def test_a_gpu_finds_the_same_gradient_without_a_scatter(monkeypatch):
    agent, goals = make_agent("uvf"), jnp.array([A, C, A])
    own, signal = make_parameters(agent), jax.random.normal(KEY, (3, SMALL.width + SMALL.memory))

    def on(backend):
        monkeypatch.setattr(jax, "default_backend", lambda: backend)
        gradient = jax.jit(jax.grad(lambda own: agent.values(own, signal, goals).std()))
        return gradient(own), "scatter" in gradient.lower(own).as_text()

    (expected, scatters), (found, still) = on("cpu"), on("gpu")
    assert (scatters, still) == (True, False)
    jax.tree.map(partial(np.testing.assert_allclose, atol=1e-6), found, expected)


def test_a_step_at_the_limit_teaches_nothing_and_a_pickup_teaches_its_reward():
    agent, blank = make_agent("uvf"), (jnp.zeros((1, SMALL.memory)),) * 2
    own, steps = make_parameters(agent), make_steps([A] * 4, [-1, -1, A, -1], [0, 1, 1, 0])

    @jax.jit
    def taught(own):
        replayed = lessons.replayed(agent, KEY, WORLD, blank, steps)
        values = agent.preferences(own, agent.recall(own, blank, steps), steps.goal)
        return *lessons.losses(agent, own, own, WORLD, replayed), values[:, 0]

    found, values = map(np.asarray, taught(own))
    errors = 0.99 * values[1].max() - values[0, 0], 1 - values[2, 0]
    assert found == pytest.approx(np.square(errors).sum() / 2 / 4, rel=1e-5)


def test_training_resumes_to_the_same_numbers_but_not_from_other_settings(
    tmp_path, monkeypatch, capsys
):
    def train(name, settings="these"):
        return checkpoints.Checkpoint(tmp_path / name, settings, 0).train(agent, KEY, WORLD)

    def killed(*arguments, advance=checkpoints.advance):
        if arguments[-1] > 2 * checkpoints.ROUND:
            raise KeyboardInterrupt
        return advance(*arguments)

    agent = make_agent("uvf")
    expected = train("whole")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(checkpoints, "advance", killed)
        train("broken")
    jax.tree.map(np.testing.assert_array_equal, train("broken"), expected)
    assert "Resumed from update 50." in capsys.readouterr().out
    train("broken", "others")
    assert "Resumed" not in capsys.readouterr().out


@pytest.mark.slow
@pytest.mark.parametrize(("method", "transfers"), [("preplay", True), ("dyna", False)])
def test_both_master_training_and_only_preplay_reaches_the_goal_beside_its_route(method, transfers):
    outcomes = learned(method, MAZE, MAZE.trials, Training(updates=6000), np.random.default_rng(0))
    (to_a, *_), (to_c, *_), (to_b, success, expansions) = outcomes
    assert (to_a, to_c) == (MAZE.route(MAZE.start, A), MAZE.route(MAZE.start, C))
    assert (success, to_b[-1] == MAZE.objects[B], expansions == 1) == (transfers,) * 3
