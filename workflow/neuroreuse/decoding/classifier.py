"""The default decoder as a scikit-learn classifier."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from neuroreuse.decoding.ensemble import Trials, balanced_subsamples

FLOATS = (np.float64, np.float32)


class LogisticDecoder(ClassifierMixin, BaseEstimator):
    """L2 logistic regression, one class against the rest, solved to convergence.

    By default it equals a converged ``OneVsRestClassifier(LogisticRegression(C=C))``.

    Parameters
    ----------
    C : inverse strength of the penalty.
    resamples : if given, average this many fits, each on a subsample with equal class counts.
    random_state : seeds the subsamples.
    """

    def __init__(
        self, C: float = 1.0, resamples: int | None = None, random_state: int | None = 0
    ) -> None:
        self.C = C
        self.resamples = resamples
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to trials x voxels. Raises ``ConvergenceError`` rather than stop short."""
        patterns, y = validate_data(self, X, y, dtype=FLOATS)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("y holds one class; a decoder needs at least two.")
        if not 0 < self.C < np.inf or (self.resamples is not None and self.resamples < 1):
            raise ValueError("C must be positive and finite, and resamples at least 1.")
        masks = np.ones((1, len(labels)), bool)
        if self.resamples:
            rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
            masks = balanced_subsamples(labels, masks[0], self.resamples, rng)
        (self.ensemble_,) = Trials(patterns).fit(labels, len(self.classes_), [masks], self.C)
        return self

    @property
    def coef_(self) -> np.ndarray:
        """Mean weights, classes x voxels (one row for two classes, as in scikit-learn)."""
        return self._rows((self.ensemble_.voxel_weights() @ self.ensemble_.shares).T)

    @property
    def intercept_(self) -> np.ndarray:
        return self._rows(self.ensemble_.intercepts @ self.ensemble_.shares)

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        return self._evidence(X)[0]

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        decisions = self._evidence(X)[1]
        return decisions[:, 1] if len(self.classes_) == 2 else decisions

    def predict(self, X: ArrayLike) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def _rows(self, by_class: np.ndarray) -> np.ndarray:
        return by_class[1:] if len(self.classes_) == 2 else by_class

    def _evidence(self, X: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        check_is_fitted(self)
        return self.ensemble_.evidence(validate_data(self, X, dtype=FLOATS, reset=False))
