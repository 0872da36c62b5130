"""Score each lag and smoothing on the decoder's own events, and choose between them."""

from collections.abc import Callable, Collection, Sequence

import numpy as np
import pandas as pd

from neuroreuse.config.analysis import Decoder
from neuroreuse.decoding.evidence import Signals, fit_folds, subsamples
from neuroreuse.decoding.training import TrainingSet, training_set
from neuroreuse.errors import InputError
from neuroreuse.inputs.runs import steps_within
from neuroreuse.scans import Scan, locate, shared_tr

OWN_EVENTS = "own"  # the locking whose scores decide; the others are for comparison
SCORE_COLUMNS = ["decoder", "locking", "roi", "lag", "fwhm", "score", "chance"]
SETTING_COLUMNS = ["subject", "decoder", "roi", "lag", "fwhm", "chosen_from"]


def validation_sets(
    name: str, decoder: Decoder, events: pd.DataFrame, scans: Sequence[Scan]
) -> dict[tuple[str, float], TrainingSet]:
    """The training set of each locking and lag."""
    assert decoder.validation
    lockings = decoder.validation.compare | {OWN_EVENTS: decoder.events}
    sets = {}
    for locking, selection in lockings.items():
        update = {"events": selection, "hold_out": decoder.validation.hold_out}
        variant = decoder.model_copy(update=update)
        for lag in decoder.lag:
            sets[locking, lag] = training_set(name, variant, lag, events, scans, [decoder.task])
    return sets


def validate(
    name: str,
    decoder: Decoder,
    sets: dict[tuple[str, float], TrainingSet],
    signals: Callable[[str, float], Signals],
    stream: tuple,
    roi: str,
) -> pd.DataFrame:
    """Mean held-out probability of each event's own class in the validation window."""
    assert decoder.validation
    scores = []
    for (locking, lag), training in sets.items():
        masks = subsamples(training, decoder.validation.resamples, stream)
        scans = [scan for fold in training.folds for scan in fold.scans]
        steps = steps_within(decoder.validation.window, shared_tr(scans))
        rows = locate(training.events, scans, steps)
        if (rows < 0).all():
            raise InputError(f"decoders.{name}.validation.window holds no volume. Widen it.")
        for fwhm in decoder.fwhm:
            score = _score(signals(roi, fwhm), training, masks, rows, decoder)
            scores.append((name, locking, roi, lag, fwhm, score, 1 / len(training.classes)))
    return pd.DataFrame(scores, columns=SCORE_COLUMNS)


def _score(
    signals: Signals,
    training: TrainingSet,
    masks: list[np.ndarray],
    rows: np.ndarray,
    decoder: Decoder,
) -> float:
    shown = []
    ensembles = fit_folds(signals, training, masks, decoder, together=len(masks[0]) <= 25)
    for fold, ensemble in zip(training.folds, ensembles, strict=True):
        trial, step = np.nonzero((rows >= 0) & ~fold.trials[:, None])
        probabilities, _ = ensemble.evidence(signals[rows[trial, step]])
        shown.append(probabilities[np.arange(len(trial)), training.labels[trial]])
    return float(np.concatenate(shown).mean())


def choose_settings(
    scores: pd.DataFrame,
    name: str,
    decoder: Decoder,
    subjects: Sequence[str],
    included: Collection[str],
) -> pd.DataFrame:
    """Each participant's best settings in each ROI, by the mean score of the others."""
    assert decoder.validation
    own = scores[
        (scores.decoder == name) & (scores.locking == OWN_EVENTS) & scores.subject.isin(included)
    ]
    by_subject = own.pivot(index=["roi", "lag", "fwhm"], columns="subject", values="score")
    chosen = []
    for subject in subjects:
        sources = (
            by_subject
            if decoder.validation.pool
            else by_subject.drop(columns=subject, errors="ignore")
        )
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
