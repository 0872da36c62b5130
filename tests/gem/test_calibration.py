import pandas as pd
import pytest

from neuroreuse.gem.simulate.calibration import simulate_study, tick_rates
from neuroreuse.gem.simulate.settings import Calibration

pytestmark = pytest.mark.xdist_group("calibration")


@pytest.fixture(scope="module")
def studies():
    return pd.concat(simulate_study(Calibration(participants=19), 0, study) for study in range(2))


def test_the_published_readout_is_biased_both_ways(studies):
    t = (
        studies.query("method == 'published' and prediction == 'reactivation'")
        .groupby("scenario")
        .more_t.mean()
    )
    assert t["feedback only"] < -3
    assert t["choice from the cue"] > 3


def test_the_deconvolved_readout_ticks_reactivation_and_not_its_rivals(studies):
    rates = (
        tick_rates(studies)
        .query("method == 'deconvolved'")
        .set_index(["scenario", "prediction"])
        .sort_index()
    )
    assert rates.ticks["reactivation"][["reactivation", "priority"]].min() == 1
    assert rates.ticks["attention", "reactivation"] == 1
    assert rates.ticks_before_choice_screen["attention", "reactivation"] == 0
    rivals = rates.drop(["reactivation", "attention", "error pattern"])
    assert rivals.ticks.mean() <= 0.1
    assert abs(rivals.more_t[:, "reactivation"].mean()) < 1
