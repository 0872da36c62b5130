"""A participant's score for every candidate lag and smoothing."""

from functools import partial

import pandas as pd

from neuroreuse.decoding.validation import SCORE_COLUMNS, validate, validation_sets
from neuroreuse.pipeline.jobs import Job
from neuroreuse.pipeline.participant import Participant
from neuroreuse.preprocess.store import Store
from neuroreuse.tsv import stack, write_tsv


def run(job: Job) -> None:
    participant = Participant(job.plan, job.item)
    store = Store(participant.files.store())
    scores: list[pd.DataFrame] = []
    for name, decoder in participant.settings.tuned.items():
        sets = validation_sets(name, decoder, participant.events, store.scans)
        score = partial(
            validate, name, decoder, sets, store.signals, participant.stream(name, "validation")
        )
        scores += job.each(score, participant.settings.rois).values()
    write_tsv(participant.files.table("validation"), stack(scores, SCORE_COLUMNS))
