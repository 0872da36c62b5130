"""Score each lag and smoothing on the decoder's own events, and choose between them."""

from collections.abc import Callable, Collection, Sequence

import numpy as np
import pandas as pd

from neuroreuse.config.analysis import Decoder
from neuroreuse.data.runs import steps_within
from neuroreuse.data.timelines import Timeline, locate, shared_tr
from neuroreuse.decoding.accuracy import agreement
from neuroreuse.decoding.ensemble import Trials
from neuroreuse.decoding.fitting import fit_folds, subsamples
from neuroreuse.decoding.samples import Samples, find_samples
from neuroreuse.decoding.windows import Signals
from neuroreuse.errors import InputError

TOLERANCE = 1e-3  # in decision values. A score is a mean of thousands of them
OWN_EVENTS = "own"  # the locking whose scores decide; the others are for comparison
SCORE_COLUMNS = ["decoder", "locking", "roi", "lag", "fwhm", "score", "chance"]
SETTING_COLUMNS = ["subject", "decoder", "roi", "lag", "fwhm", "chosen_from"]


def validation_samples(
    name: str, decoder: Decoder, events: pd.DataFrame, timelines: Sequence[Timeline]
) -> dict[tuple[str, float], Samples]:
    """The samples of each locking and lag."""
    assert decoder.validation
    lockings = decoder.validation.compare | {OWN_EVENTS: decoder.events}
    sets = {}
    for locking, selection in lockings.items():
        variant = decoder.but(events=selection, hold_out=decoder.validation.hold_out)
        for lag in decoder.lag:
            sets[locking, lag] = find_samples(name, variant, lag, events, timelines, [decoder.task])
    return sets


def validate(
    name: str,
    decoder: Decoder,
    sets: dict[tuple[str, float], Samples],
    signals: Callable[[str, float], Signals],
    stream: tuple,
    roi: str,
) -> pd.DataFrame:
    """How well each event's own label is decoded, held out, in the validation window."""
    assert decoder.validation
    scores, fewer = [], decoder.but(resamples=decoder.resamples and decoder.validation.resamples)
    for (locking, lag), samples in sets.items():
        masks = subsamples(samples, fewer, stream)
        timelines = [timeline for fold in samples.folds for timeline in fold.timelines]
        steps = steps_within(decoder.validation.window, shared_tr(timelines))
        rows = locate(samples.events, timelines, steps)
        if (rows < 0).all():
            raise InputError(f"decoders.{name}.validation.window holds no volume. Widen it.")
        chance = 1 / len(samples.classes) if decoder.model == "logistic" else 0
        for fwhm in decoder.fwhm:
            score = _score(signals(roi, fwhm), samples, masks, rows, decoder)
            scores.append((name, locking, roi, lag, fwhm, score, chance))
    return pd.DataFrame(scores, columns=SCORE_COLUMNS)


def _score(
    signals: Signals, samples: Samples, masks: list[np.ndarray], rows: np.ndarray, decoder: Decoder
) -> float:
    found, shown, trials = [], [], Trials(samples.patterns(signals))
    fits = fit_folds(
        trials, samples, masks, decoder, together=len(masks[0]) <= 25, tolerance=TOLERANCE
    )
    for fold, fit in zip(samples.folds, fits, strict=True):
        trial, step = np.nonzero((rows >= 0) & ~fold.trials[:, None])
        if len(trial):
            found.append(fit.evidence(signals[rows[trial, step]])[0])
            shown.append(trial)
    scores, trial = np.vstack(found), np.concatenate(shown)
    if samples.numbers is not None:
        return agreement(scores, samples.numbers[trial])
    own = scores[np.arange(len(trial)), samples.labels[trial]]
    if not np.isfinite(own).any():
        raise InputError(
            "Validation needs classes that are shown in several runs. Fix lag and fwhm."
        )
    return float(np.nanmean(own - np.nanmean(scores, axis=1) * (decoder.model == "template")))


def choose_settings(
    scores: pd.DataFrame, name: str, pool: bool, subjects: Sequence[str], included: Collection[str]
) -> pd.DataFrame:
    """Each participant's best settings in each ROI, by the mean score of the others, or of all."""
    own = scores[
        (scores.decoder == name) & (scores.locking == OWN_EVENTS) & scores.subject.isin(included)
    ]
    by_subject = own.pivot(index=["roi", "lag", "fwhm"], columns="subject", values="score")
    chosen = []
    for subject in subjects:
        sources = by_subject if pool else by_subject.drop(columns=subject, errors="ignore")
        require_others(name, sources.shape[1])
        for roi, lag, fwhm in sources.mean(axis=1).groupby("roi").idxmax():
            chosen.append((subject, name, roi, lag, fwhm, sources.shape[1]))
    return pd.DataFrame(chosen, columns=SETTING_COLUMNS)


def require_others(name: str, others: int) -> None:
    if others < 1:
        raise InputError(
            f"decoders.{name}: lag and fwhm are chosen from other participants' data, and there "
            f"are no others. Fix them, as in `decoders: {{{name}: {{lag: 5, fwhm: 4}}}}`."
        )
