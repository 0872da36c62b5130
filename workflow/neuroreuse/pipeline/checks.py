"""Every problem with a plan's inputs, from headers and tables alone."""

import os
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from neuroreuse.decoding.validation import require_others
from neuroreuse.errors import InputError, Problems
from neuroreuse.inputs.images import open_volume
from neuroreuse.masks import make_masks
from neuroreuse.pipeline.examining import Findings, examine
from neuroreuse.pipeline.participant import Participant
from neuroreuse.pipeline.plan import Needs, Plan
from neuroreuse.pipeline.sizes import Size

MASK_BUDGET = 30e6  # voxels that the checks read, past the first participant's
PARALLEL_FROM = 8  # participants; for fewer, starting processes costs more than it saves


def check_plan(plan: Plan, problems: Problems) -> dict[str, Findings]:
    """Check the settings and every participant, and note in the plan how large their data are."""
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
        outcomes = list(map(examine, participants))
    else:
        with ProcessPoolExecutor(
            min(8, os.cpu_count() or 1), initializer=threadpool_limits, initargs=(1,)
        ) as pool:
            outcomes = list(pool.map(examine, participants))
    findings = {}
    for participant, (own, faults) in zip(participants, outcomes, strict=True):
        problems.messages |= faults.messages
        if own:
            findings[participant.subject] = own
    plan.sizes = _sizes(plan, findings, problems)
    return findings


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


def _sizes(plan: Plan, findings: dict[str, Findings], problems: Problems) -> dict[str, Size]:
    """Masks are made while that is quick. After that, the last ones stand for the others' size."""
    sizes, budget, cubic_mm = {}, MASK_BUDGET, np.multiply(Size.roi_voxels, 8)
    for subject, own in findings.items():
        segmentation, rois = plan.subjects[subject].segmentation, plan.settings.rois
        sources = {path for roi in rois.values() if (path := roi.image(subject))}
        sources |= {segmentation.image} if segmentation else set()
        complete = segmentation or not any(roi.freesurfer for roi in rois.values())
        voxel = own.grid.voxel_size.prod()
        with problems.noted():
            cost = sum(np.prod(open_volume(path).shape) for path in sources)
            if budget > 0 and complete:
                budget -= MASK_BUDGET if segmentation and segmentation.transforms else cost
                masks = make_masks(rois, subject, own.grid, segmentation)
                cubic_mm = voxel * np.array([mask.sum() for mask in masks.values()])
        sizes[subject] = replace(own.size, roi_voxels=tuple(round(mm / voxel) for mm in cubic_mm))
    return sizes
