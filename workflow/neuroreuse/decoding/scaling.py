"""Put another task's runs on the scale of those that a decoder learned from.

Each run is z-scored, so a voxel is shrunk in runs where it responds strongly. A share of the
response to seeing would then grow with the decoder's strength, and lookalikes would not unmix. The
noise from volume to volume holds hardly any response, so it tells how much a run was shrunk.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from neuroreuse.data.timelines import Timeline
from neuroreuse.decoding.windows import Signals

ORDER = 4  # of the differences, which then keep only the highest frequencies
LEAST = 30  # differences
IN_CACHE = 100_000  # values


class Rescaling:
    def __init__(self, signals: Signals, trained: Sequence[Timeline]) -> None:
        self._signals, self._trained = signals, trained

    def __call__(self, run: Timeline, volumes: np.ndarray) -> np.ndarray:
        """The run's volumes; as they are where its noise cannot be compared."""
        own = _roughness(run, volumes)
        if (
            own is None
            or self._usual is None
            or any(t.timing.tr != run.timing.tr for t in self._trained)
        ):
            return volumes
        return volumes * np.sqrt(self._usual / own)

    @cached_property
    def _usual(self) -> np.ndarray | None:
        each = (_roughness(run, self._signals[run.rows]) for run in self._trained)
        return (
            np.mean(known, axis=0) if (known := [own for own in each if own is not None]) else None
        )


def _roughness(run: Timeline, volumes: np.ndarray) -> np.ndarray | None:
    """Each voxel's mean squared difference."""
    usable = np.convolve(~run.kept, np.ones(ORDER + 1), "valid") == 0
    if usable.sum() < LEAST:
        return None
    total, step = np.zeros(volumes.shape[1], volumes.dtype), max(16, IN_CACHE // volumes.shape[1])
    for first in range(0, len(usable), step):
        bends = np.diff(volumes[first : first + step + ORDER], ORDER, axis=0)
        bends[~usable[first : first + step]] = 0
        total += np.einsum("tv,tv->v", bends, bends)
    return total.clip(1e-6) / int(usable.sum())
