"""A participant's cleaned time series, for every ROI and smoothing.

Once a smoothing is chosen, the other candidates' arrays are removed. They stay this job's files,
and whichever job next needs one makes it again from this job's settings.
"""

from collections.abc import Iterable, Sequence

from neuroreuse.config.data import Cleaning
from neuroreuse.data.maps import read_space
from neuroreuse.data.space import Space
from neuroreuse.errors import Problems
from neuroreuse.locks import hold
from neuroreuse.preprocess.opening import open_runs
from neuroreuse.preprocess.store import Array, Runs, Store
from neuroreuse.stages.job import PREPROCESS, Job


def preprocess(job: Job) -> None:
    fill(Store(job.files.store), job, job.get("cleaning", Cleaning), job.get("smoothings"))


def fill(store: Store, job: Job, cleaning: Cleaning, smoothings: Sequence[float]) -> Store:
    store.write(*_opened(job, cleaning), smoothings, job.map)
    return store


def restore(store: Store, job: Job, arrays: Iterable[Array]) -> None:
    settings = job.layout.settings(PREPROCESS, job.item)
    hold(settings.with_suffix(".lock"), wait=True)  # another job may be making the same ones
    if missing := store.missing(arrays):
        maker = Job(settings, job.threads)
        store.write_arrays(*_opened(maker, maker.get("cleaning", Cleaning)), missing, job.map)


def _opened(job: Job, cleaning: Cleaning) -> tuple[Runs, dict[str, Space]]:
    runs = open_runs(job.images().runs, cleaning, job.config.start_time, problems := Problems())
    problems.raise_any()
    grid = runs[0][1].grid
    return runs, {roi: read_space(job.files.mask(roi), grid) for roi in job.get("regions")}
