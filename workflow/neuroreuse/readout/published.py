"""The published readout: probabilities averaged over the events on which a class has a role."""

import numpy as np


def locked(probabilities: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Events x steps x classes, NaN where ``rows`` has no volume."""
    return np.where(rows[..., None] >= 0, probabilities[rows], np.nan)


def role_mean(probabilities: np.ndarray, members: np.ndarray) -> np.ndarray:
    """A time course: the mean over a role's classes on each event, then over events."""
    has_role = members.any(axis=1)
    weights = members[has_role] / members[has_role].sum(axis=1, keepdims=True)
    by_event = np.einsum("esc,ec->es", probabilities[has_role], weights)
    counts = np.isfinite(by_event).sum(axis=0)
    return np.nansum(by_event, axis=0) / np.where(counts, counts, np.nan)
