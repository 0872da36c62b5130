"""Agents turn what they know into choice probabilities, for simulating and for fitting alike."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from neuroreuse.gem.models.memory import Knowledge
from neuroreuse.gem.models.successor import improved_values


@dataclass(frozen=True)
class Agent:
    """``probabilities(knowledge, **parameters)`` gives test trials x cities."""

    probabilities: Callable[..., np.ndarray]
    parameters: tuple[str, ...]


def softmax(values: np.ndarray, beta: float) -> np.ndarray:
    """``beta`` is per point. With no option to value, the choice is random."""
    values = np.where(np.isneginf(values).all(axis=-1, keepdims=True), 0, values)
    weights = np.exp(beta * (values - values.max(axis=-1, keepdims=True)))
    return weights / weights.sum(axis=-1, keepdims=True)


def model_based(known: Knowledge, beta: float) -> np.ndarray:
    """Work out what every city pays."""
    return softmax(np.vecdot(known.stocks, known.prices[:, None]), beta)


def sfgpi(known: Knowledge, beta: float, lapse: float) -> np.ndarray:
    """Reuse the training policy that pays most; on a ``lapse`` share of trials, be model-based."""
    reuse = softmax(improved_values(known.psi, known.prices), beta)
    return (1 - lapse) * reuse + lapse * model_based(known, beta)


AGENTS = {
    "model_based": Agent(model_based, ("beta",)),
    "sfgpi": Agent(sfgpi, ("beta", "lapse")),
}
