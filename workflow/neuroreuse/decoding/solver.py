"""Many L2 logistic regressions on one set of features, solved together.

Each row of the arrays here is one problem: minimise ``|w|^2 / 2 + sum(cost * logloss)`` with an
unpenalised intercept, as scikit-learn does with ``cost = C``. A cost of zero leaves a trial out.
Newton steps are found by preconditioned conjugate gradients, so the work is matrix products.
"""

import numpy as np

from neuroreuse.errors import ConvergenceError

TOLERANCE = 2e-5  # in decision values; a probability moves by at most a quarter of that
MAX_STEPS = 200
BATCH = 200  # problems whose arrays stay in the processor's cache together
SAFE_CHANGE = 1.5  # a Newton step that moves no decision value further always lowers the loss


def solve(
    features: np.ndarray, signs: np.ndarray, costs: np.ndarray, start: np.ndarray, scale: float
) -> np.ndarray:
    """Return each problem's weights, with its intercept last.

    ``features`` is trials x components, fastest when centred and orthogonal. ``signs`` (+1 or -1)
    and ``costs`` are problems x trials. ``scale`` is the typical size of a voxel's value, which
    turns an error in the weights into one in decision values.
    """
    design = np.column_stack([features, np.ones(len(features))])
    batches = np.array_split(np.arange(len(signs)), -(-len(signs) // BATCH))
    return np.vstack([_newton(design, signs[b], costs[b], start[b], scale) for b in batches])


def _newton(
    design: np.ndarray, signs: np.ndarray, costs: np.ndarray, weights: np.ndarray, scale: float
) -> np.ndarray:
    solution = np.empty_like(weights)
    unsolved = np.arange(len(weights))
    margins = signs * (weights @ design.T)
    moved = np.full(len(weights), np.inf)
    for _ in range(MAX_STEPS):
        wrong = 1 / (1 + np.exp(np.minimum(margins, 60)))
        pull = costs * wrong
        curvature = pull * (1 - wrong)
        gradient = (pull * signs) @ -design
        gradient[:, :-1] += weights[:, :-1]

        # The penalty's curvature is 1, so the gradient bounds the distance to the optimum.
        error = np.maximum(
            scale * np.sqrt(np.vecdot(gradient[:, :-1], gradient[:, :-1])),
            np.abs(gradient[:, -1]) / curvature.sum(axis=1),
        )
        # On data in large units, rounding keeps that bound high after the steps have vanished.
        done = (error < TOLERANCE) | (moved < 1e-10)
        solution[unsolved[done]] = weights[done]
        if done.all():
            return solution
        if done.any():
            state = (unsolved, weights, margins, signs, costs, curvature, gradient, error)
            unsolved, weights, margins, signs, costs, curvature, gradient, error = (
                array[~done] for array in state
            )

        # Solve no more exactly than Newton's own error, or the tolerance, can repay.
        accuracy = np.clip(np.maximum(0.1 * moved[~done], 0.3 * TOLERANCE / error), 0.003, 0.1)
        step = _conjugate_gradients(design, curvature, -gradient, accuracy)
        change = signs * (step @ design.T)
        moved = np.abs(change).max(axis=1)
        if (far := np.flatnonzero(moved > SAFE_CHANGE)).size:
            length = _step_length(weights[far], step[far], margins[far], change[far], costs[far])
            step[far] *= length
            change[far] *= length
        weights = weights + step
        margins += change
    raise ConvergenceError(
        f"{len(unsolved)} logistic regressions did not converge in {MAX_STEPS} Newton steps. "
        "Standardise the data, or lower C."
    )


def _conjugate_gradients(
    design: np.ndarray, curvature: np.ndarray, target: np.ndarray, accuracy: np.ndarray
) -> np.ndarray:
    """Solve ``Hessian @ step = target`` for every row, to a relative ``accuracy``."""
    # Single precision is twice as fast, and the next gradient corrects what it leaves.
    squares = design**2
    dtype = np.float32 if curvature.max() * squares.sum(axis=0).max() < 1e5 else np.float64
    size = np.abs(target).max(axis=1, keepdims=True)
    design, curvature, residual = (a.astype(dtype) for a in (design, curvature, target / size))
    penalty = np.append(np.ones(design.shape[1] - 1, dtype), dtype(0))
    preconditioner = 1 / (curvature @ squares.astype(dtype) + penalty)

    step = np.zeros_like(residual)
    direction = residual * preconditioner
    left = np.vecdot(residual, direction)
    enough = left * accuracy**2
    for _ in range(10 * design.shape[1]):
        going = left > enough
        if not going.any():
            break
        product = direction @ design.T
        product *= curvature
        product = product @ design
        product += direction * penalty
        length = _ratio(left, np.vecdot(direction, product), going)
        step += length * direction
        product *= length
        residual -= product
        scaled = residual * preconditioner
        left, before = np.vecdot(residual, scaled), left
        direction *= _ratio(left, before, going)
        direction += scaled
    return step * size


def _step_length(
    weights: np.ndarray,
    step: np.ndarray,
    margins: np.ndarray,
    change: np.ndarray,
    costs: np.ndarray,
) -> np.ndarray:
    """Halve each step until it lowers the loss."""

    def loss(length: np.ndarray) -> np.ndarray:
        w, m = (weights + length * step)[:, :-1], margins + length * change
        return np.vecdot(w, w) / 2 + np.vecdot(
            costs, np.log1p(np.exp(-np.abs(m))) - np.minimum(m, 0)
        )

    length = np.ones((len(step), 1))
    reach = np.abs(change).max(axis=1)
    before = loss(0 * length)
    while (worse := (loss(length) >= before) & (length[:, 0] * reach > SAFE_CHANGE)).any():
        length[worse] /= 2
    return length


def _ratio(a: np.ndarray, b: np.ndarray, where: np.ndarray) -> np.ndarray:
    return np.divide(a, b, out=np.zeros_like(a), where=where)[:, None]
