"""Simulated participants through the product's own path, and the ticks of studies of them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from neuroreuse.config.schema import Config
from neuroreuse.decoding.accuracy import accuracy
from neuroreuse.decoding.fitting import Fitted
from neuroreuse.preprocess.cleaning import clean
from neuroreuse.readout.courses import Readings, side_by_side
from neuroreuse.seeds import generator
from neuroreuse.simulate.noise import autocorrelated
from neuroreuse.simulate.planting import Brain, Planted
from neuroreuse.simulate.scenarios import TRAINING, Scenario
from neuroreuse.stats.group import Group
from neuroreuse.stats.predictions import outcomes
from neuroreuse.stats.statistics import t_tests
from neuroreuse.subject import Fit, InMemory, Subject

CLEAR_GAIN = 2.0  # a pattern's length in noise SDs, where accuracy cannot be measured
TUNING_DRAWS = 24
TOLERANCE = 0.02  # in decision values, whose noise is a hundred times that
ROUNDING = 1e-5  # of z scores in single precision


@dataclass
class SimulatedSubject(Subject):
    """Scenarios that differ only outside a decoder's training samples share its fits."""

    trained: list[tuple[str, np.ndarray, list[Fitted]]] = field(default_factory=list)

    def train(self, fit: Fit, stream: tuple | None = None, **options: Any) -> Iterator[Fitted]:
        patterns = fit.samples.patterns(self.signals(fit))
        for name, theirs, fitted in self.trained:
            if name == fit.name and np.abs(patterns - theirs).max() < ROUNDING:
                return iter(fitted)
        fitted = list(super().train(fit, stream, together=True, tolerance=TOLERANCE))
        self.trained.append((fit.name, patterns, fitted))
        return iter(fitted)


class Participant:
    """One design, scanned again and again."""

    def __init__(self, design: Subject, voxels: int, groups: Mapping[str, str]) -> None:
        self.subject = SimulatedSubject(
            design.label, design.config, design.timelines, design.events
        )
        self.brain, self._voxels = Brain(self.subject, groups), voxels

    def scan(self, planted: Sequence[Planted], gains: Mapping[str, float], *draw: object) -> None:
        """Give the subject an ROI for each scenario. They share their noise and their patterns."""
        subject = self.subject
        rng, sizes = generator(subject.config.seed, "scan", *draw), self.brain.gains(gains)
        noise = autocorrelated(subject.timelines[-1].rows.stop, self._voxels, rng)
        patterns = rng.standard_normal((len(sizes), self._voxels))
        patterns *= (sizes / np.linalg.norm(patterns, axis=1))[:, None]
        signals = np.stack([noise + own.signal(patterns, rng) for own in planted], axis=1)
        for run in subject.timelines:
            clean(signals[run.rows].reshape(run.timing.n_volumes, -1), run.basis, run.kept)
        signals = signals.swapaxes(0, 1).copy()
        subject.series = InMemory({str(i): signals[i] for i in range(len(planted))})
        subject.trained.clear()

    def readings(
        self, scenarios: Sequence[Scenario], gains: Mapping[str, float], studies: int, slot: object
    ) -> Readings:
        """Each readout has a unit for each study and each scenario that needs it."""
        config, planted = self.subject.config, [self.brain.plant(own) for own in scenarios]
        wanted = {name: needing(config, scenarios, name) for name in config.readouts}
        parts = []
        for study in range(studies):
            self.scan(planted, gains, slot, study)
            part: dict[tuple[str, str], Any] = {}
            for name in config.read_decoders:
                own = {r: wanted[r] for r in wanted if config.readouts[r].decoder == name}
                part |= self._read(name, own)
            parts.append(part)
        return side_by_side(parts)

    def _read(self, decoder: str, wanted: Mapping[str, list[int]]) -> Readings:
        subject, scanned = self.subject, self.subject.series
        assert isinstance(scanned, InMemory)

        def only(numbers: Sequence[int]) -> InMemory:
            return InMemory({str(i): scanned.arrays[str(i)] for i in numbers})

        subject.series = only(sorted(set().union(*wanted.values())))
        decoding = subject.decode(decoder)
        found: dict[tuple[str, str], Any] = {}
        for name, numbers in wanted.items():
            subject.series = only(numbers)
            own = (
                decoding
                if isinstance(decoding, str)
                else {str(i): decoding[str(i)] for i in numbers}
            )
            found |= subject.read_out(name, own)
        subject.series = scanned
        return found


def needing(config: Config, scenarios: Sequence[Scenario], readout: str) -> list[int]:
    """The scenarios that test a prediction which rests on a readout."""
    return [
        i
        for i, scenario in enumerate(scenarios)
        if any(readout in _readouts(config, name) for name in scenario.predictions)
    ]


def _readouts(config: Config, prediction: str) -> list[str]:
    families = (config.tests.families[f] for f in config.tests.predictions[prediction].families)
    return list(dict.fromkeys(name for own in families for entry in own for name in entry.readouts))


def find_gains(people: Sequence[Participant], shares: Mapping[str, float]) -> dict[str, float]:
    """The size of each decoder's patterns that takes its accuracy this share of the way to 1."""
    gains = dict.fromkeys(shares, CLEAR_GAIN)
    planted = [[person.brain.plant(Scenario(TRAINING, ()))] for person in people]

    def share(name: str) -> float:
        found = []
        for draw in range(TUNING_DRAWS):
            person = people[i := draw % len(people)]
            person.scan(planted[i], gains, "tuning", draw)
            if not isinstance(fits := person.subject.fits(name), str):
                scores = accuracy(person.subject.evidence(fits[0]), fits[0].samples)
                found += [(value - chance) / (1 - chance) for _, value, chance in scores[:1]]
        return float(np.mean(found)) if found else shares[name]

    for name, wanted in shares.items():
        if any(person.brain.sets_gain(name, list(shares)) for person in people):
            for step in 2.0 ** (2.0 ** -np.arange(-1, 6)):  # a bisection, on a log scale
                gains[name] *= step ** np.sign(wanted - share(name))
    return gains


def study_outcomes(
    readings: Mapping[str, Readings],
    config: Config,
    scenarios: Sequence[Scenario],
    studies: int,
    groups: pd.DataFrame,
) -> pd.DataFrame:
    """One row for each prediction, method, scenario and study, with its deciding test."""
    tables = []
    for name, prediction in config.tests.predictions.items():
        own = [i for i, scenario in enumerate(scenarios) if name in scenario.predictions]
        if not own:
            continue
        units = pd.MultiIndex.from_product([range(studies), own], names=["study", "scenario"])
        readouts, picks = {r: config.readouts[r] for r in _readouts(config, name)}, {}
        for readout in readouts:
            there = needing(config, scenarios, readout)
            picks[readout] = (
                np.arange(studies)[:, None] * len(there) + np.searchsorted(there, own)
            ).ravel()
        chosen = {
            subject: {key: c.of_units(picks[key[0]]) for key, c in found.items() if key[0] in picks}
            for subject, found in readings.items()
        }
        group = Group(chosen, units.to_frame(index=False).assign(roi=""), readouts, groups=groups)
        families = {
            family: [
                entry.model_copy(update={"rois": None}) for entry in config.tests.families[family]
            ]
            for family in prediction.families
        }
        tests = config.tests.model_copy(update={"predictions": {name: prediction}})
        tables.append(outcomes(t_tests(group, families, units.names), tests, units.names))
    table = pd.concat(tables, ignore_index=True)
    return table.assign(scenario=[scenarios[i].label for i in table.scenario])
