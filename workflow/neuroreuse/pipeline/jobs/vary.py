"""A participant's value for each deciding contrast, under every specification."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from neuroreuse.extras.multiverse import COLUMNS, MAIN, options
from neuroreuse.pipeline.deciding import read, targets
from neuroreuse.pipeline.jobs import Job
from neuroreuse.pipeline.jobs.preprocess import preprocess
from neuroreuse.pipeline.participant import Participant
from neuroreuse.preprocess.store import Store
from neuroreuse.tsv import write_tsv

Options = dict[str, dict[str, Any]]


def run(job: Job) -> None:
    participant, choices = Participant(job.plan, job.item), options(job.plan.settings)
    rows = []
    for label, confounds in choices["confounds"].items():
        with _preprocessed(
            job, participant, confounds, list(choices["fwhm"].values())[1:]
        ) as store:
            for name in participant.settings.deciding_decoders():
                rows += [(label, *row) for row in _values(job, participant, store, name, choices)]
    write_tsv(job.plan.layout.part("multiverse", job.item), pd.DataFrame(rows, columns=COLUMNS))


@contextmanager
def _preprocessed(
    job: Job, participant: Participant, confounds: list[str] | None, smoothings: list[float]
) -> Iterator[Store]:
    """The main time courses where they will do. Others are gigabytes, and are not kept."""
    settings = participant.settings
    if confounds is None and set(smoothings) <= set(settings.smoothings):
        yield Store(participant.files.store())
        return
    cleaning = settings.cleaning.model_copy(
        update={} if confounds is None else {"confounds": confounds}
    )
    try:
        yield preprocess(job, "multiverse", cleaning, sorted({*smoothings, *settings.smoothings}))
    finally:
        shutil.rmtree(participant.files.store("multiverse").folder, ignore_errors=True)


def _values(
    job: Job, participant: Participant, store: Store, name: str, choices: Options
) -> Iterator[tuple]:
    if isinstance(main := participant.fits(name, store.scans, deciding=True), str):
        return
    classes = next(iter(main.values())).training.classes
    wanted = {
        label: targets(
            participant, name, classes, store.scans, **({} if omit is None else {"omit": omit})
        )
        for label, omit in choices["omit"].items()
    }
    fits_at = cache(lambda lag: participant.fits(name, store.scans, deciding=True, lag=lag))

    def of_roi(roi: str) -> list[tuple]:
        @cache  # the main setting is often one of the alternatives too
        def values(lag: float, fwhm: float, C: float | None) -> list[tuple]:
            if isinstance(fits := fits_at(lag), str):
                return []
            evidence = participant.decode(store, name, {roi: replace(fits[roi], fwhm=fwhm)}, roi, C)
            return [
                (
                    omit,
                    average,
                    *target.labels,
                    method,
                    roi,
                    np.nanmean(course[target.inside(window)]),
                    null,
                )
                for omit, own in wanted.items()
                for target, method, course, null in read(own, roi, evidence)
                for average, window in choices["average"].items()
                if np.isfinite(course[target.inside(window)]).any()
            ]

        lags = choices["lag"] | {MAIN: main[roi].lag}
        smoothings = choices["fwhm"] | {MAIN: main[roi].fwhm}
        return [
            (lag, fwhm, C, *row)
            for lag, fwhm, C in product(lags, smoothings, choices["C"])
            for row in values(lags[lag], smoothings[fwhm], choices["C"][C])
        ]

    for rows in job.each(of_roi, main).values():
        yield from rows
