import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter1d
from sklearn.utils.estimator_checks import parametrize_with_checks

from neuroreuse.decoding import solver
from neuroreuse.decoding.classifier import LogisticDecoder
from neuroreuse.decoding.ensemble import Trials, balanced_subsamples
from neuroreuse.errors import ConvergenceError
from support.reference import converged


def patterns(n, voxels, classes, seed=0, smooth=1.0):
    """Smooth noise with a few strong networks, as BOLD has, and a weak class signal."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.r_[np.arange(n // 2) % classes, rng.integers(classes, size=n - n // 2)])
    X = rng.standard_normal((n, voxels)) + rng.standard_normal((classes, voxels))[y] / voxels**0.3
    X = gaussian_filter1d(X, smooth) + 0.2 * rng.standard_normal((n, 4)) @ rng.standard_normal(
        (4, voxels)
    )
    return (X / X.std(axis=0)).astype("f4"), y


@pytest.mark.parametrize("C", [1e-3, 1, 1e3])
@pytest.mark.parametrize("classes", [2, 4, 12])
@pytest.mark.parametrize("voxels", [3, 50, 99, 110, 1500])
def test_matches_converged_scikit_learn(voxels, classes, C):
    X, y = patterns(160, voxels, classes)
    ours, theirs = LogisticDecoder(C).fit(X[:100], y[:100]), converged(X[:100], y[:100], C)
    assert np.abs(ours.predict_proba(X) - theirs.predict_proba(X.astype(float))).max() < 1e-4


@given(
    st.integers(24, 70),
    st.integers(1, 150),
    st.integers(2, 6),
    st.floats(-3, 3),
    st.floats(0.1, 5),
    st.integers(0, 999),
)
def test_matches_scikit_learn_on_any_small_problem(n, voxels, classes, log_c, smooth, seed):
    X, y = patterns(n, voxels, classes, seed, smooth)
    new = patterns(30, voxels, classes, seed + 1, smooth)[0]
    ours, theirs = LogisticDecoder(10**log_c).fit(X, y), converged(X, y, 10**log_c)
    assert np.abs(ours.predict_proba(new) - theirs.predict_proba(new.astype(float))).max() < 1e-4


@pytest.mark.parametrize("voxels", [20, 400])
def test_an_ensemble_is_the_mean_of_its_subsamples_fits(voxels):
    X, y = patterns(90, voxels, 3)
    masks = balanced_subsamples(y, np.arange(90) < 70, 6, np.random.default_rng(0))
    masks[1] = masks[0]  # fitted once, counted twice
    probabilities, decisions = Trials(X).fit(y, 3, [masks], 1.0)[0].evidence(X[70:])
    fits = [converged(X[mask], y[mask]) for mask in masks]
    np.testing.assert_allclose(
        probabilities, np.mean([f.predict_proba(X[70:]) for f in fits], axis=0), atol=1e-4
    )
    np.testing.assert_allclose(
        decisions, np.mean([f.decision_function(X[70:]) for f in fits], axis=0), atol=4e-4
    )


@pytest.mark.parametrize("voxels", [10, 200])
def test_weights_match_on_data_that_are_not_standardised(voxels):
    X, y = patterns(60, voxels, 3)
    X = 20.0 * X + 100
    X[1], y[1] = X[0], y[0]
    ours, theirs = LogisticDecoder().fit(X, y), converged(X, y)
    np.testing.assert_allclose(ours.coef_, [fit.coef_[0] for fit in theirs.estimators_], atol=1e-5)
    np.testing.assert_allclose(
        ours.predict_proba(X), theirs.predict_proba(X.astype(float)), atol=1e-4
    )


@pytest.mark.parametrize("C", [1e-3, 1, 1e3])
@pytest.mark.parametrize(
    "kind", ["strong signal", "one network", "twins", "tiny units", "an offset", "rare class"]
)
@pytest.mark.parametrize(("n", "voxels"), [(100, 900), (300, 320)])
def test_awkward_data_in_large_regions(kind, C, n, voxels):
    X, y = patterns(n + 40, voxels, 3)
    rng = np.random.default_rng(1)
    if kind == "strong signal":
        X += rng.standard_normal((3, voxels), "f4")[y]
    elif kind == "one network":
        X += 2 * np.outer(rng.standard_normal(len(X)), rng.standard_normal(voxels))
    elif kind == "twins":
        X[:10] = X[10:20] + 0.01 * X[20:30]
    elif kind == "tiny units":
        X *= 1e-3
    elif kind == "an offset":
        X += 10
    else:
        y[2:] = np.minimum(y[2:], 1)
        y[:2] = 2
    ours, theirs = LogisticDecoder(C).fit(X[:n], y[:n]), converged(X[:n], y[:n], C)
    assert np.abs(ours.predict_proba(X) - theirs.predict_proba(X.astype(float))).max() < 1e-4


def test_not_converging_is_an_error(monkeypatch):
    monkeypatch.setattr(solver, "MAX_STEPS", 2)
    monkeypatch.setattr(solver, "ROUGH_STEPS", 0)
    with pytest.raises(ConvergenceError, match="did not converge"):
        LogisticDecoder().fit(*patterns(60, 100, 3))


@given(st.lists(st.integers(1, 9), min_size=2, max_size=5), st.integers(0, 99))
def test_subsamples_are_balanced_and_avoid_unavailable_trials(counts, seed):
    labels = np.tile(np.repeat(np.arange(len(counts)), counts), 2)
    available = np.arange(len(labels)) < sum(counts)
    masks = balanced_subsamples(labels, available, 4, np.random.default_rng(seed))
    assert not masks[:, ~available].any()
    assert all((np.bincount(labels[mask]) == min(counts)).all() for mask in masks)


@parametrize_with_checks([LogisticDecoder()])
def test_keeps_scikit_learns_contract(estimator, check):
    check(estimator)
