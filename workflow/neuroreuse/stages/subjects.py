"""A job's participant, with their time series on disk."""

from collections.abc import Sequence
from itertools import product

from neuroreuse.data.timelines import Timeline
from neuroreuse.preprocess.store import Store
from neuroreuse.stages.job import Job
from neuroreuse.subject import Subject
from neuroreuse.tsv import read_tsv


def open_subject(
    job: Job, store: Store | None = None, runs: Sequence[Timeline] = (), chosen: bool = True
) -> Subject:
    """With ``chosen``, it knows the lag and smoothing that validation chose for it.

    Another ``store`` is the caller's to fill, and needs its ``runs`` until then.
    """
    series, choices, decoders = store or Store(job.files.store), None, job.config.decoders
    if chosen and job.config.tuned:
        table = read_tsv(job.layout.group("settings"))
        choices = table[table.subject == job.item].set_index(["decoder", "roi"])
    subject = Subject(
        job.item, job.config, runs or series.timelines, job.events(), series, choices, job.map
    )
    arrays = (
        (roi, fwhm)
        for name, roi in product(decoders, [] if store else series.rois)
        for fwhm in ([subject.settled(name, roi)[1]] if chosen else decoders[name].fwhm)
    )
    if missing := series.missing(arrays):
        from neuroreuse.stages.preprocess import restore  # slow to import, and seldom needed

        restore(series, job, missing)
    return subject
