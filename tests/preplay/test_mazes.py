import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from neuroreuse.errors import InputError
from neuroreuse.preplay import measures
from neuroreuse.preplay.mazes import MANIPULATIONS, A, B, C, D, apart, draw_mazes, overlap
from neuroreuse.preplay.search import search
from neuroreuse.preplay.trials import read_trials

RNG = np.random.default_rng(0)


def path(maze, start, goal):
    """By a search that other objects block, and not by the generator's own distances."""
    return search(maze, start, goal, RNG)[0]


def about(cells, published):
    return abs(len(cells) - 1 - published) <= 0.15 * published


@settings(max_examples=8)
@given(st.integers(0, 999))
def test_mazes_meet_the_constraints_of_each_manipulation(seed):
    mazes = draw_mazes(seed, "1", MANIPULATIONS)
    assert all(
        0.35 < 1 - maze.floor.sum() / (18 * 26) < 0.48 and len(set(maze.objects)) == 4
        for maze in mazes.values()
    )

    maze = mazes["two_paths"]
    trained, other = path(maze, maze.start, A), path(maze, maze.start, B)
    assert (about(trained, 73), about(other, 68), overlap(other, trained) <= 0.2) == (True,) * 3
    assert min(len(path(maze, cell, B)) - 1 for cell in trained[:-1]) == 4
    for goal in (B, D):
        seeing = [cell for cell in trained[:-1] if apart(cell, maze.objects[goal]) <= 5]
        assert all(len(path(maze, cell, goal)) - 1 <= 25 for cell in seeing)

    maze = mazes["shortcut"]
    trained = path(maze, maze.start, A)
    old = path(maze, maze.start, B)
    new = path(maze.at_test(), maze.start, B)
    assert (about(trained, 60), about(old, 60), about(new, 54), len(new) < len(old)) == (True,) * 4
    assert overlap(old, trained) > 0.9
    assert max(overlap(new, trained), overlap(new, path(maze, maze.start, C))) <= 0.2

    maze = mazes["start"]
    trained = path(maze, maze.start, A)
    (familiar, unfamiliar) = (path(maze, p.start, B) for p in maze.probes)
    assert (
        about(trained, 51),
        about(familiar, 55),
        about(unfamiliar, 43),
        len(unfamiliar) < len(familiar),
    ) == (True,) * 4
    assert overlap(unfamiliar, trained) <= 0.3 < 0.85 <= overlap(familiar, trained)

    for name, length in (("juncture_near", 6), ("juncture_near_unknown", 6), ("juncture_far", 17)):
        maze = mazes[name]
        trained = path(maze, maze.start, A)
        assert 18 <= len(trained) - 1 <= 21
        assert [len(path(maze, p.start, p.goal)) - 1 for p in maze.probes] == [length] * 2
        assert [p.start in trained for p in maze.probes] == [True, False]
        assert (apart(np.array(trained), maze.objects[B]).min() <= 5) == (length == 6)


def test_the_proxy_is_one_expansion_where_a_policy_is_cached():
    maze = draw_mazes(0, "1", ["shortcut"])["shortcut"]
    cached = set((route := maze.route(maze.start, B))[10:])
    assert search(maze, route[20], B, RNG, cached=cached)[1] == 1
    assert (
        10
        < search(maze, maze.start, B, RNG, cached=cached)[1]
        < search(maze, maze.start, B, RNG)[1]
    )


PEOPLE = """Subject;Maze;Phase;Success;RT;Path
01;Two paths;train;1;900;0:0 0:1 0:2 0:3
01;Two paths;train;0;900;0:0 1:0 2:0 3:0
01;Two paths;test;1;500;(0, 0) (0, 1) (0, 0) (0, 1) (0, 2) (1, 2)
01;Two paths;test;FALSE;1000;0:0 1:0 2:0 3:0
02;shortcut;train;1;900;0:0 0:1
02;shortcut;test;1;n/a;0:0 0:1 1:1
"""


def test_peoples_trials_get_the_models_measures(tmp_path):
    (tmp_path / "people.csv").write_text(PEOPLE)
    scored = measures.score(read_trials(tmp_path / "people.csv").assign(method="people"))
    assert list(scored.overlap.dropna()) == pytest.approx([3 / 4, 1 / 4, 2 / 3])
    first, second = measures.by_subject(scored).itertuples()
    assert (first.maze, first.train_success, first.success, first.reuse) == (
        "two_paths",
        0.5,
        0.5,
        0.5,
    )
    assert first.cells == 4
    assert first.reuse_rt == pytest.approx(np.log(0.5))
    assert second.reuse == 0  # the shortcut needs 0.7


def test_failures_from_an_unfamiliar_start_count(tmp_path):
    (tmp_path / "people.csv").write_text(
        "subject,maze,phase,condition,success,path\n1,start,train,,1,0:0 0:1\n"
        "1,start,test,familiar,1,0:0 0:1\n1,start,test,unfamiliar,0,5:5 5:6\n"
    )
    scored = measures.score(read_trials(tmp_path / "people.csv").assign(method="people"))
    (own,) = measures.by_subject(scored).itertuples()
    assert (own.success, own.unfamiliar_success, own.reuse) == (0.5, 0, 0.5)


def test_the_tests_are_t_tests_over_participants():
    values = np.array([0.3, -0.1, 0.2, 0.5])
    subjects = pd.DataFrame({"method": "people", "maze": "start", "familiarity_rt": values})
    (test,) = measures.tests(subjects).itertuples()
    assert (test.t, test.p) == pytest.approx(tuple(stats.ttest_1samp(values, 0)))


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        (("0:3", "3"), "line 2, column 'path'"),
        (("500", "0"), "must be positive"),
        ((";test;", ";tset;"), "Did you mean 'test'"),
    ],
)
def test_a_fault_in_peoples_trials_is_named(tmp_path, wrong, message):
    (tmp_path / "people.csv").write_text(PEOPLE.replace(*wrong))
    with pytest.raises(InputError, match=message):
        read_trials(tmp_path / "people.csv")
