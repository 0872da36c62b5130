"""How often each method ticks a prediction, with and without reactivation planted."""

import pandas as pd

from neuroreuse.gem.simulate.arrays import time_courses, verdicts
from neuroreuse.gem.simulate.settings import Calibration, Effects, Simulation
from neuroreuse.seeds import generator

# Each rival cause is as strong as the response to feedback itself.
SCENARIOS = {
    "noise only": Effects(cities=0, numbers=0),
    "feedback only": Effects(),
    "choice from the cue": Effects(choice_at_cue=1),
    "choice from the screen": Effects(choice_at_screen=1),
    "model-based brain": Effects(model_based=1),
    "varied HRF": Effects(lag=5.5, lag_spread=2),
    "attention": Effects(attention=1),
    "error pattern": Effects(error=1),
    # This size lifts the published readout of `more` about 3 points over "feedback only".
    "reactivation": Effects(reactivation=0.42),
}
QUALIFIERS = ["holds_before_choice_screen", "holds_with_correct_trials"]


def simulate_study(calibration: Calibration, seed: int, study: int) -> pd.DataFrame:
    """One study of each scenario. They share their participants' behaviour, and nothing else."""
    simulation = Simulation(participants=calibration.participants)
    own_seed = int(generator(seed, "calibration", study).integers(2**62))
    courses = pd.concat(
        time_courses(simulation, SCENARIOS, calibration.voxels, own_seed, subject)
        for subject in simulation.subjects
    )
    studies = pd.concat(verdicts(own) for _, own in courses.groupby("roi", sort=False))
    return studies.rename(columns={"roi": "scenario"}).assign(study=study)


def tick_rates(studies: pd.DataFrame) -> pd.DataFrame:
    """The share of studies with a tick, and with a tick that survives each qualifier."""
    shares = studies.assign(
        **{name: studies[name] == "true" for name in ("supported", *QUALIFIERS)}
    )
    # The feature decoder learns from correct trials anyway.
    shares[QUALIFIERS[1]] = (
        shares[QUALIFIERS[1]].astype(float).mask(shares.prediction == "features")
    )
    return (
        shares.groupby(["scenario", "method", "prediction"], sort=False)
        .agg(
            studies=("study", "size"),
            ticks=("supported", "mean"),
            **{name.replace("holds", "ticks"): (name, "mean") for name in QUALIFIERS},
            more=("more", "mean"),
            more_t=("more_t", "mean"),
        )
        .reset_index()
    )
