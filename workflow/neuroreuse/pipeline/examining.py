"""Put one participant's headers and tables through the code that the jobs use."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from neuroreuse.decoding.training import TrainingSet
from neuroreuse.decoding.validation import validation_sets
from neuroreuse.errors import Problems
from neuroreuse.gem.behaviour.game import MEASURES, Game
from neuroreuse.inputs.events import column, number_column, require_events, select
from neuroreuse.inputs.images import Grid
from neuroreuse.inputs.opening import open_runs
from neuroreuse.inputs.participants import participant_measure
from neuroreuse.pipeline.participant import Participant
from neuroreuse.pipeline.sizes import Size
from neuroreuse.readout.reader import Reader
from neuroreuse.scans import Scan, require_inside


@dataclass
class Findings:
    """What is worth knowing about a participant whose files opened."""

    grid: Grid
    size: Size  # but for its ROIs
    counts: dict[str, pd.DataFrame]  # each decoder's trials, by fold and class
    remarks: list[str]


def examine(participant: Participant) -> tuple[Findings | None, Problems]:
    problems = Problems()
    with problems.noted():
        if participant.settings.study:
            Game(participant.events, participant.inputs.estimates)
        elif not participant.inputs.runs:
            _check_selections(participant)
    return _check(participant, problems) if participant.inputs.runs else None, problems


def _check_selections(participant: Participant) -> None:
    """What can be checked before fMRIPrep has made the images."""
    for name, decoder in participant.settings.decoders.items():
        if not decoder.optional:
            owner = f"decoder '{name}'"
            rows = require_events(participant.events, decoder.task, decoder.events, owner)
            column(rows, decoder.label)


def _check(participant: Participant, problems: Problems) -> Findings | None:
    settings, inputs = participant.settings, participant.inputs
    opened = open_runs(inputs.runs, settings.cleaning, settings.start_time, problems)
    events = None
    with problems.noted():
        events = participant.events
    if events is None or not opened:
        return None

    scans = [scan for scan, _ in opened]
    if len(opened) < len(inputs.runs):
        # Folds mean nothing with runs missing, but the other runs' onsets can still be checked.
        for decoder in settings.decoders.values():
            with problems.noted():
                require_inside(select(events, decoder.task, decoder.events), scans)
        return None
    sets: dict[str, TrainingSet | str] = {}
    for name in settings.decoders:
        with problems.noted():
            sets[name] = _check_decoder(participant, name, scans)
    checked: list[object] = []
    for name, readout in settings.readouts.items():
        training = sets.get(readout.decoder)
        if isinstance(training, TrainingSet) and any(s.task == readout.task for s in scans):
            # Readouts often share their nuisance events, which are slow to select.
            checked.append(key := (readout.task, readout.nuisance, training.classes))
            own = readout.model_copy(update={"nuisance": {}}) if key in checked[:-1] else readout
            with problems.noted():
                Reader(
                    name, own, settings.decoders[readout.decoder], training.classes, events, scans
                )
    with problems.noted():
        _check_measures(participant, events)
    return _findings(scans, opened[0][1].grid, sets)


def _findings(scans: list[Scan], grid: Grid, sets: dict[str, TrainingSet | str]) -> Findings:
    trained = {name: own for name, own in sets.items() if isinstance(own, TrainingSet)}
    size = Size(
        volumes=scans[-1].rows.stop,
        longest_run=max(scan.timing.n_volumes for scan in scans),
        grid_voxels=int(np.prod(grid.shape)),
        trials=max((len(own.rows) for own in trained.values()), default=0),
        classes=max((len(own.classes) for own in trained.values()), default=0),
        folds=sum(len(own.folds) for own in trained.values()),
    )
    left_out = sum(int((~scan.kept).sum()) for scan in scans)
    remarks = [f"{left_out} volumes are scrubbed or before steady state"] if left_out else []
    for name, own in sets.items():
        if isinstance(own, str):
            remarks.append(f"decoder '{name}' will be missing, as {own}")
        elif own.unlabelled or own.unscanned:
            remarks.append(
                f"decoder '{name}' leaves out {own.unlabelled} events without a label and "
                f"{own.unscanned} without a usable volume"
            )
    return Findings(grid, size, {name: own.counts() for name, own in trained.items()}, remarks)


def _check_decoder(participant: Participant, name: str, scans: list[Scan]) -> TrainingSet | str:
    """At the longest lag, which loses the most trials past the end of a run."""
    decoder, lag = (
        participant.settings.decoders[name],
        max(participant.settings.candidates(name)[0]),
    )
    if decoder.is_tuned:
        validation_sets(name, decoder.model_copy(update={"lag": [lag]}), participant.events, scans)
    return participant.training_set(name, lag, scans)


def _check_measures(participant: Participant, events: pd.DataFrame) -> None:
    settings = participant.settings
    entries = (entry for family in settings.tests.correlations.values() for entry in family)
    wanted = {(e.measure, settings.readouts[e.trials_from or e.readout].task) for e in entries}
    for measure, task in wanted:
        if settings.study and measure in MEASURES:
            continue
        if measure in events:
            number_column(select(events, task, {}), measure)
        else:
            participant_measure(settings.bids_dir, measure)
