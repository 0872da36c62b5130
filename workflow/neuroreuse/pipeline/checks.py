"""Every problem with a plan's inputs, from headers and tables alone."""

import os
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from neuroreuse.decoding.training import TrainingSet
from neuroreuse.decoding.validation import require_others, validation_sets
from neuroreuse.errors import InputError, Problems
from neuroreuse.gem.behaviour.game import MEASURES, Game
from neuroreuse.inputs.events import column, number_column, require_events, select
from neuroreuse.inputs.images import Grid, open_volume
from neuroreuse.inputs.opening import open_runs
from neuroreuse.inputs.participants import participant_measure
from neuroreuse.masks import make_masks
from neuroreuse.pipeline.participant import Participant
from neuroreuse.pipeline.plan import Needs, Plan
from neuroreuse.pipeline.sizes import Size
from neuroreuse.readout.reader import Reader
from neuroreuse.scans import Scan, require_inside

MASK_BUDGET = 30e6  # voxels that the checks read, past the first participant's
PARALLEL_FROM = 8  # participants; for fewer, starting processes costs more than it saves


@dataclass
class Findings:
    """What is worth knowing about a participant whose files opened."""

    grid: Grid
    size: Size  # but for its ROIs
    counts: dict[str, pd.DataFrame]  # each decoder's trials, by fold and class
    remarks: list[str]


def check_plan(plan: Plan, problems: Problems) -> dict[str, Findings]:
    """Put each participant's tables through the code that the jobs use, and note their sizes."""
    settings = plan.settings
    if plan.needs == Needs.IMAGES and not problems.messages:
        with problems.noted():
            _check_sample(plan)
        with problems.noted():
            _check_extras(plan)
    for classifier in filter(None, (decoder.classifier for decoder in settings.decoders.values())):
        from neuroreuse.decoding.estimators import build

        with problems.noted():
            build(classifier)

    participants = [] if settings.simulation else [Participant(plan, s) for s in plan.subjects]
    if len(participants) < PARALLEL_FROM:
        outcomes = list(map(_examine, participants))
    else:
        with ProcessPoolExecutor(
            min(8, os.cpu_count() or 1), initializer=threadpool_limits, initargs=(1,)
        ) as pool:
            outcomes = list(pool.map(_examine, participants))
    findings = {}
    for participant, (own, faults) in zip(participants, outcomes, strict=True):
        problems.messages |= faults.messages
        if own:
            findings[participant.subject] = own
    plan.sizes = _sizes(plan, findings, problems)
    return findings


def _examine(participant: Participant) -> tuple[Findings | None, Problems]:
    problems = Problems()
    with problems.noted():
        if participant.settings.study:
            Game(participant.events, participant.inputs.estimates)
        elif not participant.inputs.runs:
            _check_selections(participant)
    return _check(participant, problems) if participant.inputs.runs else None, problems


def _check_sample(plan: Plan) -> None:
    included = set(plan.subjects) - set(plan.settings.exclude.participants)
    if not included:
        raise InputError("`exclude.participants` leaves nobody. Shorten it.")
    for name, decoder in plan.settings.tuned.items():
        assert decoder.validation
        require_others(name, len(included) - (not decoder.validation.pool))


def _check_extras(plan: Plan) -> None:
    settings = plan.settings
    for analysis in set(plan.extras) - {"power"}:
        entries = settings.deciding_entries()
        if not entries or any(entry.minus for _, entry in entries):
            raise InputError(
                f"The {analysis} target works on the tests behind `tests.predictions`. Give some,"
                " without `minus`."
            )
        for name in settings.deciding_decoders() if analysis != "generalisation" else []:
            if settings.decoders[name].classifier:
                raise InputError(
                    f"decoders.{name}: the {analysis} target needs the default decoder. Remove"
                    " `classifier`."
                )
    if "multiverse" in plan.extras:
        from neuroreuse.extras.multiverse import options

        options(settings)


def _check_selections(participant: Participant) -> None:
    """What can be checked before fMRIPrep has made the images."""
    for name, decoder in participant.settings.decoders.items():
        if not decoder.optional:
            column(
                require_events(
                    participant.events, decoder.task, decoder.events, f"decoder '{name}'"
                ),
                decoder.label,
            )


def _sizes(plan: Plan, findings: dict[str, Findings], problems: Problems) -> dict[str, Size]:
    """Masks are made while that is quick. After that, the last ones stand for the others' size."""
    sizes, budget, cubic_mm = {}, MASK_BUDGET, np.multiply(Size.roi_voxels, 8)
    for subject, own in findings.items():
        segmentation, rois = plan.subjects[subject].segmentation, plan.settings.rois
        sources = {
            roi.image(subject) or (segmentation and segmentation.image) for roi in rois.values()
        }
        voxel = own.grid.voxel_size.prod()
        with problems.noted():
            cost = sum(
                np.prod(open_volume(path).shape) for path in sources if isinstance(path, Path)
            )
            if budget > 0 and None not in sources:
                budget -= cost + MASK_BUDGET * bool(segmentation and segmentation.transforms)
                cubic_mm = voxel * np.array(
                    [m.sum() for m in make_masks(rois, subject, own.grid, segmentation).values()]
                )
        sizes[subject] = replace(own.size, roi_voxels=tuple(round(mm / voxel) for mm in cubic_mm))
    return sizes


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
    remarks = [f"{left_out} volumes are scrubbed or before steady state"] * bool(left_out)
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
    settings = participant.settings
    lag = max(settings.candidates(name)[0])
    if name in settings.tuned:
        validation_sets(
            name,
            settings.decoders[name].model_copy(update={"lag": [lag]}),
            participant.events,
            scans,
        )
    return participant.training_set(name, lag, scans)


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
