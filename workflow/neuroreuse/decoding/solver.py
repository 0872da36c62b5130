"""Many L2 logistic regressions on the same trials, solved together.

Each row of the arrays here is one problem: minimise ``|w|^2 / 2 + sum(cost * logloss)`` with an
unpenalised intercept, as scikit-learn does with ``cost = C``. A cost of zero leaves a trial out.
Newton steps are found by preconditioned conjugate gradients, so the work is matrix products.
"""

import numpy as np

from neuroreuse.decoding.coordinates import Coordinates
from neuroreuse.errors import ConvergenceError

TOLERANCE = 5e-5  # in decision values; a probability moves by at most a quarter of that
MAX_STEPS = 200
ROUGH_STEPS = 15  # in single precision
BATCH = 128  # problems whose arrays stay in the processor's cache together
SAFE_CHANGE = 1.5  # a Newton step that moves no decision value further always lowers the loss


def solve(
    space: Coordinates,
    signs: np.ndarray,
    costs: np.ndarray,
    start: np.ndarray | None = None,
    tolerance: float = TOLERANCE,
) -> np.ndarray:
    """Each problem's unknowns. ``signs`` (+1 or -1) and ``costs`` are problems x trials."""
    solved = []
    for batch in np.array_split(np.arange(len(signs)), -(-len(signs) // BATCH)):
        # Single precision is several times as fast, and gets all or most of the way.
        rough, dtype = space.for_steps(costs[batch] / 4)
        own_signs, own_costs = np.array([signs[batch], costs[batch]], dtype)
        found = _first_guess(rough, own_signs, own_costs) if start is None else start[batch]
        reach = max(tolerance, space.single_tolerance(costs[batch] / 4))
        found, left = _newton(rough, own_signs, own_costs, found.astype(dtype), reach, ROUGH_STEPS)
        found = found.astype(np.float64)
        if left or tolerance < reach:
            found, left = _newton(space, signs[batch], costs[batch], found, tolerance, MAX_STEPS)
        if left:
            raise ConvergenceError(
                f"{left} logistic regressions did not converge in {MAX_STEPS} Newton steps. "
                "Standardise the data, or lower C."
            )
        solved.append(found)
    return np.vstack(solved)


def _first_guess(space: Coordinates, signs: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """The first Newton step, lengthened as far as that lowers the loss.

    Classes that are easily parted end with margins near 10, and plain steps gain only 1 each.
    """
    target = space.from_trials(costs * signs / 2)
    guess = _conjugate_gradients(space, costs / 4, target, np.full(len(signs), 0.03))[0]
    margins, square = signs * space.decisions(guess), np.vecdot(guess, space.penalty(guess))
    lengths = np.array([1, 1.5, 2, 3, 4, 5, 6], guess.dtype)
    losses = [own**2 * square / 2 + _log_loss(own * margins, costs) for own in lengths]
    return guess * lengths[np.argmin(losses, axis=0), None]


def _newton(
    space: Coordinates,
    signs: np.ndarray,
    costs: np.ndarray,
    unknowns: np.ndarray,
    tolerance: float,
    steps: int,
) -> tuple[np.ndarray, int]:
    """The unknowns, and how many problems are still not solved after these steps."""
    solution = np.empty_like(unknowns)
    unsolved = np.arange(len(unknowns))
    margins, penalty = signs * space.decisions(unknowns), space.penalty(unknowns)
    moved = np.full(len(unknowns), np.inf)
    for _ in range(steps):
        wrong = 1 / (1 + np.exp(np.minimum(margins, 60)))
        pull = costs * wrong
        curvature = pull * (1 - wrong)
        downhill = space.from_trials(pull * signs) - penalty
        error = space.error(downhill, curvature)
        # On data in large units, rounding keeps the error high after the steps have vanished.
        done = (error < tolerance) | (moved < 1e-10)
        solution[unsolved[done]] = unknowns[done]
        if done.all():
            return solution, 0
        if done.any():
            unsolved, unknowns, margins, penalty, signs, costs = (
                own[~done] for own in (unsolved, unknowns, margins, penalty, signs, costs)
            )
            curvature, downhill, error, moved = (
                own[~done] for own in (curvature, downhill, error, moved)
            )

        # Solve no more exactly than Newton's own error, or the tolerance, can repay.
        accuracy = np.clip(np.maximum(0.1 * moved, 0.3 * tolerance / error), 0.003, 0.1)
        step, bend = _conjugate_gradients(space, curvature, downhill, accuracy)
        change = signs * space.decisions(step)
        moved = np.abs(change).max(axis=1)
        if (far := np.flatnonzero(moved > SAFE_CHANGE)).size:
            length = _step_length(
                *(own[far] for own in (unknowns, step, bend, margins, change, costs))
            )
            for own in (step, bend, change):
                own[far] *= length
        unknowns = unknowns + step
        penalty = penalty + bend if bend.dtype == penalty.dtype else space.penalty(unknowns)
        margins += change
    solution[unsolved] = unknowns
    return solution, len(unsolved)


def _conjugate_gradients(
    space: Coordinates, curvature: np.ndarray, target: np.ndarray, accuracy: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Solve ``Hessian @ step = target`` for every row, to a relative ``accuracy``.

    The step comes with its ``penalty``, in the precision that was used.
    """
    # Single precision is twice as fast, and the next gradient corrects what it leaves.
    space, dtype = space.for_steps(curvature)
    size = np.abs(target).max(axis=1, keepdims=True) + np.finfo(target.dtype).tiny
    curvature, residual = curvature.astype(dtype, copy=False), (target / size).astype(dtype)
    preconditioner = 1 / space.diagonal(curvature)

    step, bend = np.zeros_like(residual), np.zeros_like(residual)
    direction = residual * preconditioner
    left = np.vecdot(residual, direction)
    enough = left * accuracy**2
    for _ in range(10 * space.size):
        going = left > enough
        if not going.any():
            break
        product = space.from_trials(curvature * space.decisions(direction))
        product += (own := space.penalty(direction))
        length = _ratio(left, np.vecdot(direction, product), going)
        step += length * direction
        own *= length
        bend += own
        product *= length
        residual -= product
        scaled = residual * preconditioner
        left, before = np.vecdot(residual, scaled), left
        direction *= _ratio(left, before, going)
        direction += scaled
    return step * size, (bend * size).astype(dtype, copy=False)


def _step_length(
    unknowns: np.ndarray,
    step: np.ndarray,
    bend: np.ndarray,
    margins: np.ndarray,
    change: np.ndarray,
    costs: np.ndarray,
) -> np.ndarray:
    """Halve each step until it lowers the loss."""
    length = np.ones(len(step), step.dtype)
    reach = np.abs(change * (costs > 0)).max(axis=1)
    if (reach <= SAFE_CHANGE).all():
        return length[:, None]
    slope, square = np.vecdot(unknowns, bend), np.vecdot(step, bend)
    before = _log_loss(margins, costs)
    while True:
        after = (
            _log_loss(margins + length[:, None] * change, costs)
            + length * slope
            + length**2 * square / 2
        )
        if not (worse := (after >= before) & (length * reach > SAFE_CHANGE)).any():
            return length[:, None]
        length[worse] /= 2


def _log_loss(margins: np.ndarray, costs: np.ndarray) -> np.ndarray:
    return np.vecdot(costs, np.log(1 + np.exp(-np.abs(margins))) - np.minimum(margins, 0))


def _ratio(a: np.ndarray, b: np.ndarray, where: np.ndarray) -> np.ndarray:
    return np.divide(a, b, out=np.zeros_like(a), where=where)[:, None]
