"""The published measure of order, for evidence that was made elsewhere."""

import numpy as np
from numpy.typing import ArrayLike

from neuroreuse.errors import InputError
from neuroreuse.readout.orders import periods, published_slopes, rank_codes


def sequenceness(
    probabilities: ArrayLike, order: ArrayLike, step: ArrayLike, tr: float
) -> np.ndarray:
    """Each trial's slope of evidence over position, in the first period less in the second.

    This is the measure of Wittkuhn and Schuck 2021, and forward is positive. The classes' own time
    courses pass for order in it, unless the order varies at random from trial to trial.

    Parameters
    ----------
    probabilities : trials x volumes x classes. The first volume is at the sequence's onset.
    order : trials x positions of class indices, from 0.
    step : seconds from one item to the next: one number, or one a trial.
    tr : seconds between volumes.
    """
    try:
        values, orders = np.asarray(probabilities, float), np.asarray(order)
        trials, volumes, classes = values.shape
        orders = np.broadcast_to(orders, (trials, orders.shape[-1]))
        steps = np.broadcast_to(np.asarray(step, float), trials)
    except ValueError, IndexError:
        raise InputError(
            "sequenceness: give probabilities as trials x volumes x classes, order as trials x"
            " positions, and one step or one a trial."
        ) from None
    if orders.shape[1] < 2 or not np.isin(orders, np.arange(classes)).all():
        raise InputError(
            f"sequenceness: an order is two or more class indices, from 0 to {classes - 1}."
        )
    if (values < 0).any() or not (tr > 0 and (steps > 0).all()):
        raise InputError(
            "sequenceness: probabilities cannot be negative, and step and tr are seconds above 0."
        )
    weights = periods(tr * np.arange(volumes), (orders.shape[1] - 1) * steps, tr)
    if np.isnan(weights).any():
        raise InputError(
            f"sequenceness: {volumes} volumes end before the second period. Give more."
        )
    return published_slopes(values, rank_codes(orders.astype(int).tolist(), classes), weights)[
        :, -1
    ]
