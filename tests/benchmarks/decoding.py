"""Cross-validated decoding with subsamples, against a scikit-learn loop."""

import warnings

import numpy as np
from scipy.ndimage import gaussian_filter1d
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier

from benchmarks.timing import Row, timed
from neuroreuse.decoding.ensemble import Trials, balanced_subsamples
from support.reference import converged

SOLVERS = {
    "lbfgs": {},
    "newton-cg": {"solver": "newton-cg"},
    "liblinear": {"solver": "liblinear", "dual": True},
}
SAMPLED = 3  # subsamples of one fold on which the loop is timed


def bold_like(n, voxels, rng):
    """Smooth noise, and networks of decreasing strength."""
    networks = (rng.standard_normal((n, 60)) / np.arange(1, 61) ** 0.7).astype("f4")
    values = gaussian_filter1d(rng.standard_normal((n, voxels), "f4"), 1.0)
    values += 0.24 * networks @ np.random.default_rng(0).standard_normal((60, voxels), "f4")
    return values / values.std(axis=0)


def time_a_fit(X, y, masks, volumes, options):
    """Mean seconds for scikit-learn to fit one subsample and apply it."""
    model = OneVsRestClassifier(LogisticRegression(**options))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return timed(lambda: [model.fit(X[m], y[m]).predict_proba(volumes) for m in masks])[
            0
        ] / len(masks)


def compare(work, voxels, trials=288, classes=4, folds=6, resamples=100, applied=660):
    """Each fold's decoders are applied to ``applied`` volumes. One fold means another task."""
    rng = np.random.default_rng(1)
    y = rng.integers(classes, size=trials)
    X, volumes = bold_like(trials, voxels, rng), bold_like(applied, voxels, rng)
    X += rng.standard_normal((classes, voxels), "f4")[y] * np.float32(0.6 / voxels**0.25)
    fold = np.arange(trials) * folds // trials
    masks = [
        balanced_subsamples(y, (fold != f) | (folds == 1), resamples, rng) for f in range(folds)
    ]

    def ours():
        shared = Trials(X)
        return [shared.fit(y, classes, [own], 1.0)[0].evidence(volumes) for own in masks]

    def loop(options, dtype):
        sample = masks[0][: 1 if large else SAMPLED]
        return (
            time_a_fit(X.astype(dtype), y, sample, volumes.astype(dtype), options)
            * resamples
            * folds
        )

    large = voxels * trials > 2e7
    rivals = [
        ("lbfgs", "f4"),
        ("newton-cg", "f4"),
        *[("lbfgs", "f8"), ("liblinear", "f8")] * (not large),
    ]
    times = {(name, dtype): loop(SOLVERS[name], dtype) for name, dtype in rivals}
    name, dtype = min(times, key=times.get)

    first = masks[0][:1]
    found = Trials(X).fit(y, classes, [first], 1.0)[0].evidence(volumes)[0]
    tight, exact = timed(
        lambda: converged(X[first[0]], y[first[0]]).predict_proba(volumes.astype(float))
    )
    note = f"{name}, {np.dtype(dtype).name}; {tight * folds * resamples:.3g} s if converged"
    return Row(
        work,
        timed(ours, 1 if large else 3)[0],
        times[name, dtype],
        np.abs(found - exact).max(),
        note,
    )


def rows(_):
    yield compare("City decoder, 24,000 voxels", 24_000)
    yield compare("City decoder, 4,000 voxels", 4000)
    yield compare(
        "Feature decoder, 24,000 voxels", 24_000, trials=480, classes=12, folds=1, applied=3960
    )
