"""A participant's cleaned time series, for every ROI and smoothing."""

from collections.abc import Sequence

from neuroreuse.config.data import Cleaning
from neuroreuse.data.maps import read_space
from neuroreuse.errors import Problems
from neuroreuse.preprocess.opening import open_runs
from neuroreuse.preprocess.store import Store
from neuroreuse.stages.job import Job


def preprocess(job: Job) -> None:
    fill(Store(job.files.store), job, job.get("cleaning", Cleaning), job.get("smoothings"))


def fill(store: Store, job: Job, cleaning: Cleaning, smoothings: Sequence[float]) -> Store:
    runs = open_runs(job.images().runs, cleaning, job.config.start_time, problems := Problems())
    problems.raise_any()
    rois = {roi: read_space(job.files.mask(roi), runs[0][1].grid) for roi in job.get("regions")}
    store.write(runs, rois, smoothings, job.map)
    return store
