"""Every problem with a plan's inputs, from headers and tables alone."""

from dataclasses import dataclass, field

import pandas as pd

from neuroreuse.decode.training import TrainingSet
from neuroreuse.decode.validation import require_others, validation_sets
from neuroreuse.errors import InputError, Problems
from neuroreuse.gem.behaviour.game import MEASURES, Game
from neuroreuse.inputs.events import number_column, select
from neuroreuse.inputs.images import Grid, open_volume
from neuroreuse.inputs.opening import open_runs
from neuroreuse.inputs.participants import participant_measure
from neuroreuse.pipeline.participant import Participant
from neuroreuse.pipeline.plan import Needs, Plan
from neuroreuse.readout.reader import Reader
from neuroreuse.scans import Scan, require_inside


@dataclass
class Findings:
    """What is worth knowing about a participant whose files opened."""

    scans: list[Scan]
    grid: Grid
    training: dict[str, TrainingSet | str] = field(default_factory=dict)


def check_plan(plan: Plan, problems: Problems) -> dict[str, Findings]:
    """Put each participant's tables through the very code that the jobs will use."""
    settings = plan.settings
    participants = [] if settings.simulation else [Participant(plan, s) for s in plan.subjects]
    for participant in participants if settings.study else []:
        with problems.noted():
            Game(participant.events, participant.inputs.estimates)
    if plan.needs < Needs.IMAGES:
        return {}
    included = set(plan.subjects) - set(settings.exclude.participants)
    if not problems.messages:
        with problems.noted():
            if not included:
                raise InputError("`exclude.participants` leaves nobody. Shorten it.")
            for name, decoder in settings.tuned.items():
                assert decoder.validation
                require_others(name, len(included) - (not decoder.validation.pool))
    found = {participant.subject: _check(participant, problems) for participant in participants}
    return {subject: findings for subject, findings in found.items() if findings}


def _check(participant: Participant, problems: Problems) -> Findings | None:
    settings, inputs = participant.settings, participant.inputs
    images = {roi.image(participant.subject) for roi in settings.rois.values()}
    images.add(inputs.segmentation.image if inputs.segmentation else None)
    for image in filter(None, images):
        with problems.noted():
            open_volume(image)
    opened = open_runs(inputs.runs, settings.cleaning, settings.start_time, problems)
    events = None
    with problems.noted():
        events = participant.events
    if events is None or not opened:
        return None

    findings = Findings([scan for scan, _ in opened], opened[0][1].grid)
    if len(opened) < len(inputs.runs):
        # Folds mean nothing with runs missing, but the other runs' onsets can still be checked.
        for decoder in settings.decoders.values():
            with problems.noted():
                require_inside(select(events, decoder.task, decoder.events), findings.scans)
        return None
    for name in settings.decoders:
        with problems.noted():
            findings.training[name] = _check_decoder(participant, name, findings.scans)
    for name, readout in settings.readouts.items():
        training = findings.training.get(readout.decoder)
        if isinstance(training, TrainingSet) and any(
            s.task == readout.task for s in findings.scans
        ):
            with problems.noted():
                Reader(
                    name,
                    readout,
                    settings.decoders[readout.decoder],
                    training.classes,
                    events,
                    findings.scans,
                )
    with problems.noted():
        _check_measures(participant, events)
    return findings


def _check_decoder(participant: Participant, name: str, scans: list[Scan]) -> TrainingSet | str:
    settings = participant.settings
    sets = [participant.training_set(name, lag, scans) for lag in settings.candidates(name)[0]]
    if name in settings.tuned:
        validation_sets(name, settings.decoders[name], participant.events, scans)
    return sets[0]


def _check_measures(participant: Participant, events: pd.DataFrame) -> None:
    settings = participant.settings
    entries = (entry for family in settings.tests.correlations.values() for entry in family)
    for measure, task in {
        (e.measure, settings.readouts[e.trials_from or e.readout].task) for e in entries
    }:
        if settings.study and measure in MEASURES:
            continue
        if measure in events:
            number_column(select(events, task, {}), measure)
        else:
            participant_measure(settings.bids_dir, measure)
