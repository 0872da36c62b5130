"""One full-size participant through Snakemake, against a plain nilearn and scikit-learn script."""

import nibabel as nib
import numpy as np

from benchmarks.datasets import full_size_study
from benchmarks.decoding import time_a_fit
from benchmarks.preprocessing import with_nilearn
from benchmarks.timing import Row, job_costs, timed
from neuroreuse.decoding.evidence import fit_folds, subsamples
from neuroreuse.decoding.validation import validation_sets
from neuroreuse.inputs.runs import steps_within
from neuroreuse.pipeline.participant import Participant
from neuroreuse.preprocess.store import Store
from support.reference import converged
from support.running import checked_plan, snakemake
from support.studies import MOTION, load_table


def make_runs_distinct(store):
    """Linked images give trials the very same volumes, as no scanner does. Rotate their voxels."""
    for path in store.files.folder.glob("*.npy"):
        signals = np.load(path)
        for number, scan in enumerate(store.scans):
            signals[scan.rows] = np.roll(signals[scan.rows], 101 * number, axis=1)
        np.save(path, signals)


def script_preprocessing(participant, store):
    """Timed on one run, and scaled by volumes."""
    masks = (nib.load(participant.files.mask(roi)).get_fdata() for roi in participant.settings.rois)
    union, run = sum(masks) > 0, participant.inputs.runs[-1]
    seconds, _ = timed(
        lambda: with_nilearn(run.bold, union, load_table(run.confounds)[MOTION].to_numpy())
    )
    return seconds * store.scans[-1].rows.stop / store.scans[-1].timing.n_volumes


def script_fits(signals, training, resamples, n_applied):
    """Timed on two subsamples of the first fold, and scaled to all."""
    masks, volumes = (
        subsamples(training, 2, (0,))[0],
        np.array(signals[: n_applied // len(training.folds)]),
    )
    return (
        time_a_fit(signals[training.rows], training.labels, masks, volumes, {})
        * resamples
        * len(training.folds)
    )


def script_decoding(participant, store):
    settings, total = participant.settings, 0
    for name, decoder in settings.decoders.items():
        for roi, fit in participant.fits(name, store.scans).items():
            n_applied = sum(
                scan.timing.n_volumes for fold in fit.training.folds for scan in fold.scans
            )
            total += script_fits(
                store.signals(roi, fit.fwhm), fit.training, decoder.resamples, n_applied
            )
    city = settings.decoders["city"]
    sets = list(validation_sets("city", city, participant.events, store.scans).values())
    n_applied = len(sets[0].rows) * len(steps_within(city.validation.window, 1.25))
    for roi in settings.rois:
        for fwhm in city.fwhm:
            total += len(sets) * script_fits(
                store.signals(roi, fwhm), sets[-1], city.validation.resamples, n_applied
            )
    return total


def disagreement(participant, store):
    fit = participant.fits("city", store.scans)["OTC"]
    signals, masks = store.signals("OTC", fit.fwhm), subsamples(fit.training, 1, (0,))
    volumes, used = signals[fit.training.folds[0].scans[0].rows], masks[0][0]
    ours = next(
        fit_folds(signals, fit.training, masks, participant.settings.decoders["city"])
    ).evidence(volumes)[0]
    theirs = converged(signals[fit.training.rows[used]], fit.training.labels[used])
    return np.abs(ours - theirs.predict_proba(volumes.astype(float))).max()


def rows(folder):
    config = full_size_study(folder, participants=1, distinct=3)
    before, first = timed(lambda: snakemake(config, "--until", "preprocess", cores=1))
    participant = Participant(checked_plan(config), "01")
    store = Store(participant.files.store())
    make_runs_distinct(store)
    after, second = timed(lambda: snakemake(config, cores=1))
    seconds = before + after
    baseline = script_preprocessing(participant, store) + script_decoding(participant, store)
    disk = sum(path.stat().st_size for path in participant.files.folder.rglob("*"))
    yield Row(
        "One full-size participant",
        seconds,
        baseline,
        disagreement(participant, store),
        f"{disk / 1e9:.1f} GB on disk",
    )
    for stage, ((own_seconds, megabytes),) in job_costs(first.text + second.text).items():
        yield Row(f"... {stage}", own_seconds, note=f"{megabytes} MB")
