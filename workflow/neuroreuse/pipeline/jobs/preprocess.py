"""A participant's cleaned time courses, for every ROI and smoothing."""

from collections.abc import Sequence

from neuroreuse.config.data import Cleaning
from neuroreuse.errors import Problems
from neuroreuse.inputs.images import read_volume
from neuroreuse.inputs.opening import open_runs
from neuroreuse.pipeline.jobs import Job
from neuroreuse.preprocess.store import Store


def run(job: Job) -> None:
    preprocess(job, "main", job.plan.settings.cleaning, job.plan.settings.smoothings)


def preprocess(job: Job, variant: str, cleaning: Cleaning, smoothings: Sequence[float]) -> Store:
    settings, files = job.plan.settings, job.plan.layout.subject(job.item)
    problems = Problems()
    runs = open_runs(job.plan.subjects[job.item].runs, cleaning, settings.start_time, problems)
    problems.raise_any()
    masks = {roi: read_volume(files.mask(roi))[0] > 0 for roi in settings.rois}
    store = Store(files.store(variant))
    store.write(runs, masks, smoothings, job.threads)
    return store
