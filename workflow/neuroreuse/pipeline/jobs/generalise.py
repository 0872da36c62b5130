"""A participant's contrasts at every training lag and every time."""

from functools import partial

import pandas as pd

from neuroreuse.extras.generalisation import COLUMNS, training_lags
from neuroreuse.pipeline.deciding import read, targets
from neuroreuse.pipeline.jobs import Job
from neuroreuse.pipeline.participant import Participant
from neuroreuse.preprocess.store import Store
from neuroreuse.tsv import write_tsv


def run(job: Job) -> None:
    participant = Participant(job.plan, job.item)
    settings, store = participant.settings, Store(participant.files.store())
    rows = []
    for name in settings.deciding_decoders():
        if isinstance(fits := participant.fits(name, store.scans, deciding=True), str):
            continue
        wanted = targets(participant, name, next(iter(fits.values())).training.classes, store.scans)
        tr = next(
            scan.timing.tr for scan in store.scans if scan.task == settings.decoders[name].task
        )
        for lag in training_lags(settings.generalisation.lags, tr, settings.candidates(name)[0]):
            if isinstance(
                moved := participant.fits(name, store.scans, deciding=True, lag=lag), str
            ):
                continue
            for roi, evidence in job.each(
                partial(participant.decode, store, name, moved), moved
            ).items():
                rows += [
                    (*target.labels, method, roi, lag, time, value, null)
                    for target, method, course, null in read(wanted, roi, evidence)
                    for time, value in zip(target.reader.times, course, strict=True)
                ]
    write_tsv(job.plan.layout.part("generalisation", job.item), pd.DataFrame(rows, columns=COLUMNS))
