"""A participant's deconvolved contrasts under every relabelling."""

from functools import partial

import numpy as np
import pandas as pd

from neuroreuse.extras.permutations import KEYS, Relabellings
from neuroreuse.pipeline.deciding import Target, targets
from neuroreuse.pipeline.jobs import Job
from neuroreuse.pipeline.participant import Fit, Participant
from neuroreuse.preprocess.store import Store
from neuroreuse.tsv import stack, write_tsv


def run(job: Job) -> None:
    participant = Participant(job.plan, job.item)
    settings, store = participant.settings, Store(participant.files.store())
    tables: list[pd.DataFrame] = []
    for name in settings.deciding_decoders():
        if isinstance(fits := participant.fits(name, store.scans, deciding=True), str):
            continue
        sets = {fit.lag: fit.training for fit in fits.values()}
        stream = participant.stream(name, "permutations")
        relabellings = {
            lag: Relabellings(own, settings.permutations.count, stream) for lag, own in sets.items()
        }
        wanted = targets(participant, name, next(iter(sets.values())).classes, store.scans)
        rows, weights = _statistics(wanted, store.scans[-1].rows.stop)
        work = partial(_permute, store, fits, relabellings, weights, settings.decoders[name].C)
        for roi, values in job.each(work, fits if rows else []).items():
            heads = pd.DataFrame(
                [(*target.labels, roi, time) for target, time in rows],
                columns=[*KEYS, "roi", "time"],
            )
            tables.append(
                heads.join(pd.DataFrame(values.round(8)))[
                    [target.covers(roi) for target, _ in rows]
                ]
            )
    columns = [*KEYS, "roi", "time", *range(settings.permutations.count + 1)]
    write_tsv(job.plan.layout.part("permutations", job.item), stack(tables, columns))


def _statistics(wanted: list[Target], n_rows: int) -> tuple[list[tuple[Target, float]], np.ndarray]:
    """Each contrast at each tested time, as weights on volumes x classes."""
    rows, weights = [], []
    for target in wanted:
        terms = [target.reader.weights.get(cell) for cell in target.cells]
        if len(arrays := [term for term in terms if term is not None]) == len(terms):
            rows += [(target, time) for time in target.reader.times[target.inside()]]
            own = (arrays[0] - sum(arrays[1:]))[target.inside()]
            weights += list(np.pad(own, [(0, 0), (0, n_rows - own.shape[1]), (0, 0)]))
    return rows, np.array(weights)


def _permute(
    store: Store,
    fits: dict[str, Fit],
    relabellings: dict[float, Relabellings],
    weights: np.ndarray,
    C: float,
    roi: str,
) -> np.ndarray:
    return relabellings[fits[roi].lag].statistics(store.signals(roi, fits[roi].fwhm), weights, C)
