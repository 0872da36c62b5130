"""One full-size participant through Snakemake, against a plain nilearn and scikit-learn script."""

import nibabel as nib
import numpy as np

from benchmarks.datasets import full_size_study
from benchmarks.decoding import time_a_fit
from benchmarks.preprocessing import with_nilearn
from benchmarks.timing import Row, job_costs, timed
from neuroreuse.config.analysis import Decoder
from neuroreuse.data.runs import steps_within
from neuroreuse.decoding.ensemble import Trials
from neuroreuse.decoding.fitting import fit_folds, subsamples
from neuroreuse.decoding.validation import validation_samples
from neuroreuse.preprocess.store import Store
from neuroreuse.stages.job import Job
from neuroreuse.stages.subjects import open_subject
from support.reference import converged
from support.running import checked_plan, snakemake
from support.studies import MOTION, load_table

TWICE = Decoder(task="t", label="label", lag=0, fwhm=0, resamples=2)


def make_runs_distinct(store):
    """Linked images give trials the very same volumes, as no scanner does. Rotate their voxels."""
    for path in store.files.folder.glob("*.npy"):
        signals = np.load(path)
        for number, timeline in enumerate(store.timelines):
            signals[timeline.rows] = np.roll(signals[timeline.rows], 101 * number, axis=1)
        np.save(path, signals)


def script_preprocessing(plan, store):
    """Timed on one run, and scaled by volumes."""
    masks = (nib.load(plan.layout.subject("01").mask(roi)).get_fdata() for roi in store.rois)
    union, run = sum(masks) > 0, plan.inputs("01").runs[-1]
    seconds, _ = timed(
        lambda: with_nilearn(run.bold, union, load_table(run.confounds)[MOTION].to_numpy())
    )
    return seconds * store.timelines[-1].rows.stop / store.timelines[-1].timing.n_volumes


def script_fits(signals, training, resamples, n_applied):
    """Timed on two subsamples of the first fold, and scaled to all."""
    masks = subsamples(training, TWICE, (0,))[0]
    volumes = np.array(signals[: n_applied // len(training.folds)])
    return (
        time_a_fit(signals[training.windows.rows], training.labels, masks, volumes, {})
        * resamples
        * len(training.folds)
    )


def script_decoding(participant):
    settings, total = participant.config, 0
    for name, decoder in settings.decoders.items():
        for fit in participant.fits(name):
            n_applied = sum(
                timeline.timing.n_volumes
                for fold in fit.samples.folds
                for timeline in fold.timelines
            )
            total += script_fits(
                participant.signals(fit), fit.samples, decoder.resamples, n_applied
            )
    return total


def script_validation(participant, store):
    city, total = participant.config.decoders["city"], 0
    sets = list(validation_samples("city", city, participant.events, store.timelines).values())
    n_applied = len(sets[0].labels) * len(steps_within(city.validation.window, 1.25))
    for roi in store.rois:
        for fwhm in city.fwhm:
            total += len(sets) * script_fits(
                store.signals(roi, fwhm), sets[-1], city.validation.resamples, n_applied
            )
    return total


def disagreement(participant, store):
    fit = participant.fits("city")[0]
    signals, masks = (
        store.signals("OTC", fit.fwhm),
        subsamples(fit.samples, TWICE.but(resamples=1), (0,)),
    )
    volumes, used = signals[fit.samples.folds[0].timelines[0].rows], masks[0][0]
    ours = next(
        fit_folds(
            Trials(fit.samples.patterns(signals)),
            fit.samples,
            masks,
            participant.config.decoders["city"],
        )
    ).evidence(volumes)[0]
    theirs = converged(signals[fit.samples.windows.rows[used]], fit.samples.labels[used])
    return np.abs(ours - theirs.predict_proba(volumes.astype(float))).max()


def rows(folder):
    config = full_size_study(folder, participants=1, distinct=3)
    before, first = timed(lambda: snakemake(config, "--until", "preprocess", cores=1))
    plan = checked_plan(config)
    store = Store(plan.layout.subject("01").store)
    make_runs_distinct(store)
    baseline = script_validation(
        plan.findings["01"].subject, store
    )  # while every smoothing is there
    after, second = timed(lambda: snakemake(config, "--until", "readout", cores=1))
    seconds = before + after
    participant = open_subject(Job(plan.layout.settings("decode", "01"), 1))
    baseline += script_preprocessing(plan, store) + script_decoding(participant)
    disk = sum(path.stat().st_size for path in plan.layout.subject("01").folder.rglob("*"))
    yield Row(
        "One full-size participant",
        seconds,
        baseline,
        disagreement(participant, store),
        f"{disk / 1e9:.1f} GB on disk",
    )
    # The script has nothing like these: a lone participant's 999 refits, the report, the spheres.
    third = snakemake(config, "searchlight", cores=1)
    costs = job_costs(first.text + second.text + third.text)
    for stage, ((own_seconds, megabytes),) in costs.items():
        yield Row(f"... {stage}", own_seconds, note=f"{megabytes} MB")
