"""A participant's held-out evidence, for every decoder, ROI and volume."""

from functools import partial

import pandas as pd

from neuroreuse.decoding.evidence import confusion, evidence_table
from neuroreuse.pipeline.jobs import Job
from neuroreuse.pipeline.participant import Participant
from neuroreuse.preprocess.store import Store
from neuroreuse.scans import volume_table
from neuroreuse.tsv import stack, write_tsv

COLUMNS = [
    "decoder",
    "roi",
    "lag",
    "fwhm",
    "fold",
    "class",
    "trials",
    "unlabelled",
    "unscanned",
    "note",
]
CONFUSION_COLUMNS = ["decoder", "roi", "class", "decoded", "trials"]


def run(job: Job) -> None:
    participant = Participant(job.plan, job.item)
    files, store = participant.files, Store(participant.files.store())
    volumes = volume_table(store.scans)
    counts, confusions = [], []
    for name in participant.settings.decoders:
        fits = participant.fits(name, store.scans)
        evidence = {}
        if isinstance(fits, str):
            counts.append(pd.DataFrame([{"decoder": name, "note": fits}], columns=COLUMNS))
        else:
            evidence = job.each(partial(participant.decode, store, name, fits), fits)
            for roi, fit in fits.items():
                labels = {"decoder": name, "roi": roi, "lag": fit.lag, "fwhm": fit.fwhm, "note": ""}
                counts.append(fit.training.counts().assign(**labels))
                confusions.append(confusion(evidence[roi], fit.training).assign(**labels))
        for task in participant.settings.applied_tasks(name):
            table = evidence_table(evidence, volumes[volumes.task == task])
            write_tsv(files.evidence(name, task), table)
    write_tsv(files.table("training"), stack(counts, COLUMNS))
    write_tsv(files.table("confusion"), stack(confusions, CONFUSION_COLUMNS))
