import numpy as np
import pytest
from scipy import stats

from neuroreuse.config import tests as config
from neuroreuse.config.analysis import Readout
from neuroreuse.readout.courses import Courses
from neuroreuse.stats.group import Group
from neuroreuse.stats.measured import measure
from neuroreuse.stats.statistics import described, t_tests

READOUT = Readout(decoder="d", task="t", roles=["a", "b"], window=[0, 6], average=[1, 2])
TIMES = np.arange(7.0)


def person(values, times=TIMES, null=0.25, notes=("", ""), mixing=None, strength=1.0, name="r"):
    """The same values by both methods. Values are roles x times, perhaps for several units."""
    values = np.reshape(values, (-1, 2, len(times)))
    mixing = np.broadcast_to(np.eye(2) if mixing is None else mixing, (len(values), 2, 2))
    strengths = np.tile([strength, 0.01], (len(values), 1))
    head = times, [("", "a"), ("", "b")], [1, 1], list(notes)
    return {
        (name, method): Courses(*head, own, values, mixing, strengths)
        for method, own in (("published", null), ("deconvolved", 0))
    }


def measured(people, units=1, **entry):
    tests = config.Tests(families={"f": {"readout": "r", **entry}})
    readouts = dict.fromkeys((name for name, _ in people[0]), READOUT)
    group = Group({str(i): own for i, own in enumerate(people, 1)}, range(units), readouts)
    return group, tests, described(t_tests(group, tests.families), tests)


def test_statistics_match_scipy_and_name_whoever_is_missing():
    values = np.random.default_rng(0).normal(0.3, 0.1, (9, 2, 7))
    values[8, 1] = np.nan
    people = [*map(person, values[:8]), person(values[8], notes=("", "no event"))]
    single, paired = measured(people, contrasts=["a", "a-b"])[2][:2].itertuples()

    a, b = values[:, :, 1:3].mean(axis=2).T
    expected = stats.ttest_1samp(a, 0.25)
    assert (single.t, single.p) == pytest.approx(tuple(expected))
    assert (single.ci_low + 0.25, single.ci_high + 0.25) == pytest.approx(
        tuple(expected.confidence_interval())
    )
    assert (paired.n, paired.t) == pytest.approx((8, stats.ttest_rel(a[:8], b[:8]).statistic))
    assert "without sub-9: no event" in paired.note


def test_a_participant_who_lacks_a_class_is_tested_against_their_own_chance():
    effects, nulls = np.array([0.1, 0.2, 0.15, 0.05]), [1 / 4, 1 / 4, 1 / 4, 1 / 3]
    people = [person(np.full(14, e + n), null=n) for e, n in zip(effects, nulls, strict=True)]
    row = measured(people, contrasts="a")[2].iloc[0]
    assert (row.n, row.t) == pytest.approx((4, stats.ttest_1samp(effects, 0).statistic))


def test_several_trs_keep_their_times_and_minus_is_right():
    grids = [np.arange(0, 6.1, 1.5), np.arange(0, 6.1, 2)] * 2
    people = [
        person([t + i, t], t) | person([0 * t + 1, t], t, name="other") for i, t in enumerate(grids)
    ]
    group, tests, table = measured(people, contrasts="a", minus="other.a", window=[0, 6])
    assert list(table.effect) == pytest.approx([3 + 1.5 - 1] * 2)
    times, effects = next(measure(group, tests.families)).over_time()
    np.testing.assert_allclose(times, grids[0])
    np.testing.assert_allclose(effects[:, 0], times + np.arange(4)[:, None] - 1, atol=1e-5)


@pytest.mark.parametrize("competitor", [0, 0.4])
def test_unmixing_recovers_shares_and_holds_its_rate_with_noisy_matrices(competitor):
    rng, studies = np.random.default_rng(0), 2000
    true, people = 3 * np.array([[1, 0.5], [0.5, 1]]), []
    for gain in rng.uniform(0.5, 1.5, 16):
        values = (gain * true @ [1, competitor])[:, None] + rng.normal(0, 1, (studies, 2, 7))
        noisy = gain * true + rng.normal(0, 0.7, (studies, 2, 2))
        people.append(person(values, mixing=noisy, strength=3 * gain))
    rows = measured(people, studies, contrasts="b")[2].query("method == 'deconvolved'")
    assert rows.effect.mean() == pytest.approx(competitor, abs=0.015)
    rate = (rows.p < 0.05).mean()
    assert rate > 0.7 if competitor else rate == pytest.approx(0.05, abs=0.02)


@pytest.mark.parametrize(
    ("similarity", "competitor", "doubted"),
    [(0.5, 0.03, True), (0.5, 0.3, False), (0, 0.03, False)],
)
def test_only_a_small_effect_beside_a_large_leak_is_doubted(similarity, competitor, doubted):
    rng, true = np.random.default_rng(0), np.array([[1, similarity], [similarity, 1]])
    courses = (true @ [1, competitor])[:, None] + rng.normal(0, 0.01, (12, 2, 7))
    table = measured([person(own, mixing=true) for own in courses], contrasts=["a", "b"])[2]
    target, other = table.query("method == 'deconvolved'").itertuples()
    assert other.p < 0.001
    assert (target.doubt, "similar classes" in other.doubt) == ("", doubted)
