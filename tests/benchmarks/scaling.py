"""The decoder at sizes that it was not tuned for."""

from benchmarks.decoding import compare


def rows(_):
    yield compare("City decoder, 240,000 voxels", 240_000)
    yield compare("City decoder, 2,400 trials", 24_000, trials=2400)
    yield compare("2,400 trials, 50 voxels", 50, trials=2400)
    yield compare("288 trials, 300 voxels", 300)
    yield compare("One fit: 2,400 trials, 24,000 voxels", 24_000, trials=2400, folds=1, resamples=1)
    yield compare("One fit: 2,400 trials, 2,000 voxels", 2000, trials=2400, folds=1, resamples=1)
    yield compare("One fit: 5,000 trials, 1,000 voxels", 1000, trials=5000, folds=1, resamples=1)
    yield compare("One fit: 1,000 trials, 5,000 voxels", 5000, trials=1000, folds=1, resamples=1)
    yield compare("One fit: 100 trials, 500 voxels", 500, trials=100, folds=1, resamples=1)
