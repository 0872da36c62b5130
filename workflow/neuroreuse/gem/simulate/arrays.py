"""Whole simulated studies without images, through the product's decoder, readouts and tests."""

from collections.abc import Mapping
from functools import cache

import numpy as np
import pandas as pd

from neuroreuse.config.reading import validated
from neuroreuse.config.schema import Config
from neuroreuse.config.tests import Tests
from neuroreuse.decoding.evidence import Evidence, decode, subsamples
from neuroreuse.decoding.training import training_set
from neuroreuse.errors import UntrainableError
from neuroreuse.gem.preset import with_preset
from neuroreuse.gem.simulate.noise import autocorrelated, head_motion
from neuroreuse.gem.simulate.participant import Participant
from neuroreuse.gem.simulate.responses import draw_patterns
from neuroreuse.gem.simulate.settings import Effects, Simulation
from neuroreuse.group.contrasts import Sample
from neuroreuse.group.predictions import predictions
from neuroreuse.group.statistics import statistics
from neuroreuse.inputs.confounds import MOTION, Confounds
from neuroreuse.preprocess.cleaning import clean, nuisance_basis
from neuroreuse.readout.reader import Reader, untested
from neuroreuse.scans import Scan
from neuroreuse.seeds import generator

LAG = 5
READOUTS = ("policies", "correct", "features")  # those behind the ticks and their qualifiers


@cache
def study_config() -> Config:
    return validated(Config, with_preset({}), "the built-in study")


def time_courses(
    simulation: Simulation, regions: Mapping[str, Effects], n_voxels: int, seed: int, subject: str
) -> pd.DataFrame:
    """One participant's time courses, with one subsample, in regions of independent noise."""
    config, participant = study_config(), Participant(simulation, seed, subject)
    scans = _scans(participant, generator(seed, "motion", subject))
    signals = {
        name: _signals(
            participant, scans, effects, n_voxels, generator(seed, "region", subject, name)
        )
        for name, effects in regions.items()
    }
    tables = []
    for name in READOUTS:
        readout = config.readouts[name]
        decoder = config.decoders[readout.decoder]
        try:
            training = training_set(
                readout.decoder, decoder, LAG, participant.events, scans, [readout.task]
            )
        except UntrainableError as error:
            tables.append(untested(name, readout, list(regions), error.reason))
            continue
        masks = subsamples(training, 1, (seed, subject))
        evidence: dict[str, Evidence] = {
            region: decode(values, len(values), training, masks, decoder, together=True)
            for region, values in signals.items()
        }
        reader = Reader(name, readout, decoder, training.classes, participant.events, scans)
        tables.append(reader.time_courses(evidence))
    return pd.concat(tables).assign(subject=subject)


def verdicts(courses: pd.DataFrame) -> pd.DataFrame:
    """A study's predictions. ``more`` is the mean evidence for that role."""
    config = study_config()
    tests = _deciding_tests()
    tested = statistics(Sample(courses, config.readouts), tests)
    more = tested[(tested.contrast == "more") | (tested.contrast == "more-best")]
    more = more.rename(columns={"family": "prediction", "mean": "more", "t": "more_t"})
    return predictions(tested, tests).merge(more[["method", "roi", "prediction", "more", "more_t"]])


@cache
def _deciding_tests() -> Tests:
    tests = study_config().tests
    return Tests(
        families={
            name: entries
            for name, entries in tests.families.items()
            if entries[0].readout in READOUTS
        },
        predictions={
            name: p.model_copy(update={"positive_controls": []})
            for name, p in tests.predictions.items()
        },
    )


def _scans(participant: Participant, rng: np.random.Generator) -> list[Scan]:
    scans: list[Scan] = []
    for slot, timing in participant.timings.items():
        motion, kept = (
            head_motion(timing.n_volumes, rng).to_numpy(),
            np.ones(timing.n_volumes, bool),
        )
        confounds = Confounds(motion[:, : len(MOTION)], kept, motion[:, -1])
        basis = nuisance_basis(confounds, timing.tr, None, slot.name)
        first_row = scans[-1].rows.stop if scans else 0
        scans.append(
            Scan(
                slot.name,
                slot.session,
                slot.task,
                slot.run,
                timing,
                first_row,
                kept,
                basis,
                confounds.displacement,
            )
        )
    return scans


def _signals(
    participant: Participant,
    scans: list[Scan],
    effects: Effects,
    n_voxels: int,
    rng: np.random.Generator,
) -> np.ndarray:
    courses = np.vstack(participant.responses.courses(effects, rng))
    signals = autocorrelated(len(courses), n_voxels, rng)
    signals += courses @ draw_patterns(n_voxels, n_voxels, rng)
    for scan in scans:
        clean(signals[scan.rows], scan.basis, scan.kept)
    return signals
