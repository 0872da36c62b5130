"""Every problem with a plan's inputs, from headers and tables alone."""

import multiprocessing
import os
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from neuroreuse import registry
from neuroreuse.config.schema import UNSET, Config
from neuroreuse.config.spaces import is_surface
from neuroreuse.data.images import open_volume
from neuroreuse.data.manifest import derivatives_root, require_subjects
from neuroreuse.data.masks import make_masks, require_named_space
from neuroreuse.data.sizes import Size
from neuroreuse.data.surfaces import CIFTI
from neuroreuse.decoding.validation import require_others
from neuroreuse.errors import InputError, Problems
from neuroreuse.pipeline.estimable import check_estimable
from neuroreuse.pipeline.naming import check_choices, check_names
from neuroreuse.pipeline.output import require_own_folder
from neuroreuse.pipeline.plan import Plan, paths_in
from neuroreuse.pipeline.rehearsal import Findings, rehearse, rehearse_behaviour, rehearse_design

MASK_BUDGET = 30e6  # voxels that the checks read, past the first participant's
PARALLEL_FROM = 8  # participants; for fewer, starting processes costs more than it saves


def check_everything(plan: Plan) -> dict[str, Findings]:
    """The main path, or without images what can run; and each analysis that has a section."""
    config = plan.config
    require_own_folder(config)
    for name in config.model_fields_set.intersection(registry.analyses()):
        with plan.problems["events" if config.fmriprep else "images"].noted():
            getattr(registry.analysis(name), "check", lambda _: None)(config)
    if config.derivatives_dir != UNSET:
        return check_images(plan)
    if config.study and config.bids_dir != UNSET:
        check_behaviour(plan)
        return {}
    findings, problems = check_designs(plan), plan.problems["images"]
    for own in list(findings.values())[:1]:  # each has the config that would be simulated
        subjects = {s: f.subject for s, f in findings.items()}
        with problems.noted():
            check_estimable(own.subject.config, subjects, plan.participants_table, problems)
    problems.raise_any()
    return findings


def check_behaviour(plan: Plan) -> None:
    """What a study's analyses of behaviour need."""
    plan.problems["sample"].raise_any()
    inputs = {subject: plan.behaviour(subject) for subject in plan.subjects}
    _each(rehearse_behaviour, plan, inputs, problems := plan.problems["events"])
    problems.raise_any()


def check_designs(plan: Plan) -> dict[str, Findings]:
    """What `calibration` and `power` need: predictions, events and a TR."""
    config = plan.config
    if not config.group_tests().predictions:
        raise InputError(
            "There is no prediction to simulate. Add `readouts`, or `tests.predictions`."
        )
    if not plan.has_events:
        return {}
    plan.problems["sample"].raise_any()
    findings = _each(rehearse_design, plan, plan.designs(), problems := plan.problems["events"])
    if len(findings) == len(plan.subjects):
        check_names(config, findings, problems)
    problems.raise_any()
    return findings


def check_images(plan: Plan) -> dict[str, Findings]:
    """What the main path needs. Returns what is worth knowing about each participant."""
    config = plan.config
    plan.problems["sample"].raise_any()
    if not config.space and config.derivatives_dir != UNSET:
        raise InputError("The config has no `space`. Add it; config/README.md says how.")
    if not config.rois:
        raise InputError("The config has no `rois`. Add some; config/README.md says how.")
    if not (plan.simulation or config.fmriprep):
        root = config.derivatives_dir
        require_subjects(root if root == UNSET else derivatives_root(root), "derivatives_dir")
    inputs = {subject: plan.inputs(subject) for subject in plan.subjects}
    problems = plan.problems["events" if config.fmriprep else "images"]
    with problems.noted():
        _check_sample(config, plan.subjects)
    for classifier in filter(None, (decoder.classifier for decoder in config.decoders.values())):
        from neuroreuse.decoding.estimators import build

        with problems.noted():
            build(classifier)
    findings = _each(rehearse, plan, inputs, problems)
    _measure_rois(plan, findings, problems)
    if not plan.simulation:
        check_choices(config, problems)
    everyone = len(findings) == len(plan.subjects)
    if everyone:
        check_names(config, findings, problems)
    if everyone and not any(
        message.startswith(("readouts", "tests")) for message in problems.messages
    ):
        with problems.noted():
            subjects = {s: own.subject for s, own in findings.items()}
            check_estimable(config, subjects, plan.participants_table, problems)
    for name in () if problems.messages else registry.analyses():
        for own in findings.values() if hasattr(registry.analysis(name), "check_subject") else ():
            with problems.noted():
                own.subject.config = config  # it came back from its process without the sections
                registry.analysis(name).check_subject(own.subject)
    problems.raise_any()
    return findings


def _each(work: Callable[..., Any], plan: Plan, inputs: dict, problems: Problems) -> dict[str, Any]:
    """A simulation's files don't exist yet, and need no check."""
    found = {s: own for s, own in inputs.items() if own.events and not plan.simulation}
    config = Config.model_construct(**dict(plan.config))  # the full model cannot be pickled
    tasks = [(config, s, own, plan.participants_table) for s, own in found.items()]
    if len(tasks) < PARALLEL_FROM:
        outcomes = [work(*task) for task in tasks]
    else:
        cores = min(8, os.cpu_count() or 1)
        # Where it is safe, a fork spares each process the seconds that its imports take.
        start = multiprocessing.get_context("fork" if sys.platform == "linux" else None)
        with ProcessPoolExecutor(cores, start, threadpool_limits, (1,)) as pool:
            outcomes = list(pool.map(work, *zip(*tasks, strict=True)))
    for _, faults in outcomes:
        problems.messages |= faults.messages
    return {subject: own for subject, (own, _) in zip(found, outcomes, strict=True) if own}


def _check_sample(config: Config, subjects: list[str]) -> None:
    included = set(subjects) - set(config.exclude.participants)
    if not included:
        raise InputError("`exclude.participants` leaves nobody. Shorten it.")
    for name, decoder in config.tuned.items():
        assert decoder.validation
        require_others(name, len(included) - (not decoder.validation.pool))


def _measure_rois(plan: Plan, findings: dict[str, Findings], problems: Problems) -> None:
    """Masks are made while that is quick. After that, the last ones stand for the others' size."""
    budget, cubic_mm = MASK_BUDGET, np.multiply(Size.roi_voxels, 8)
    for subject in plan.subjects:
        for image in filter(None, (roi.image for roi in plan.rois(subject).values())):
            with problems.noted():
                require_named_space(image, plan.config.space)
    for subject, own in findings.items():
        segmentation, rois = plan.inputs(subject).segmentation, plan.rois(subject)
        sources = {source.image for source in (*rois.values(), segmentation) if source}
        assert own.grid
        voxel = own.grid.voxel_size.prod()
        with problems.noted():
            there = all(path.exists() for path in paths_in(list(sources)))  # if not, it was noted
            cost = 30 * own.size.grid_voxels
            if there and not is_surface(plan.config.space):
                volumes = (
                    p for p in sources if p and not p.name.endswith((*CIFTI, ".gii", ".annot"))
                )
                cost = sum(int(np.prod(open_volume(path).shape)) for path in volumes)
            if budget > 0 and there and (segmentation or not plan.search.segmented):
                budget -= MASK_BUDGET if segmentation and segmentation.transforms else cost
                masks = make_masks(rois, own.grid, segmentation)
                cubic_mm = voxel * np.array([mask.sum() for mask in masks.values()])
        own.size = replace(own.size, roi_voxels=tuple(round(mm / voxel) for mm in cubic_mm))
