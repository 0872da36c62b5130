"""Decoders that have a closed form: templates, and ridge regression on numbers and angles."""

import numpy as np
from scipy import linalg, sparse

from neuroreuse.decoding.ensemble import Trials, distinct_masks
from neuroreuse.decoding.weights import Linear
from neuroreuse.errors import ConvergenceError


class Templates(Linear):
    """A decision value is a volume's correlation with a class, times that volume's SD."""

    def evidence(self, volumes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        decisions = self(volumes)
        return decisions / volumes.std(axis=1, keepdims=True).clip(1e-12), decisions


def fit_templates(
    patterns: np.ndarray, labels: np.ndarray, n_classes: int, used: np.ndarray
) -> Templates:
    """Each class's mean pattern, standardised over voxels. One without a sample gives NaN."""
    own = np.flatnonzero(used)
    members = np.ones(len(own), patterns.dtype), (labels[own], own)
    templates = sparse.csr_array(members, (n_classes, len(patterns))) @ patterns
    templates -= templates.mean(axis=1, keepdims=True)
    length = np.sqrt(np.vecdot(templates, templates) * patterns.shape[1])
    templates /= np.where(length > 0, length, np.nan)[:, None]
    return Templates(templates)


def fit_ridge(trials: Trials, codes: np.ndarray, masks: np.ndarray, C: float) -> Linear:
    """The mean, over subsamples, of scikit-learn's ``Ridge(alpha=1 / C)``."""
    used = masks.sum(axis=0) > 0
    wide = trials.patterns.shape[1] > used.sum()
    # With more voxels than trials, the weights are found as a blend of the trials' patterns.
    weights = np.zeros((trials.patterns.shape[not wide], codes.shape[1]))
    intercepts = np.zeros(codes.shape[1])
    for mask, share in zip(*distinct_masks(masks), strict=True):
        own = np.flatnonzero(mask)
        if wide:
            # The intercept has no penalty, so it is whatever makes the blend sum to zero.
            products = trials.products.take(own, axis=0).take(own, axis=1)
            found = _solve(products, np.column_stack([codes[own], np.ones(len(own))]), C)
            intercept = found[:, :-1].sum(axis=0) / found[:, -1].sum()
            weights[own] += share * (found[:, :-1] - found[:, -1:] * intercept)
        else:
            patterns = trials.patterns[own].astype(np.float64)
            patterns -= (centre := patterns.mean(axis=0))
            found = _solve(patterns.T @ patterns, patterns.T @ codes[own], C)
            intercept = codes[own].mean(axis=0) - centre @ found
            weights += share * found
        intercepts += share * intercept
    return Linear(trials.blend(weights, used).T if wide else weights.T, intercepts)


def _solve(products: np.ndarray, targets: np.ndarray, C: float) -> np.ndarray:
    products.flat[:: len(products) + 1] += 1 / C
    _, solved, failed = linalg.lapack.dposv(products.T, targets, lower=True, overwrite_a=True)
    if failed:
        raise ConvergenceError("A ridge regression has no single solution. Lower C.")
    return solved
