"""Linear forms of each feature's time series.

Summing the features over time first gives what summing each sphere's decision values would.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from neuroreuse.data.timelines import Timeline
from neuroreuse.decoding.samples import OTHER_TASKS, Samples
from neuroreuse.decoding.scaling import Rescaling
from neuroreuse.decoding.windows import Signals


class Sums:
    def __init__(self, samples: Samples, forms: np.ndarray) -> None:
        """``forms`` are forms x volumes x outputs."""
        self._samples, self._shape = samples, (len(forms), forms.shape[2])
        self._weights = {}
        for run in (run for fold in samples.folds for run in fold.timelines):
            if len(used := np.flatnonzero(forms[:, run.rows].any(axis=(1, 2)))):
                self._weights[run.name] = used, forms[used, run.rows].swapaxes(1, 2).copy()

    def __call__(self, signals: Signals, size: int) -> Iterator[np.ndarray]:
        """For each fold, forms x outputs x ``size`` features, over the volumes that it decodes.

        As in an ROI, other tasks are read through the held-out decoders, if there are any.
        """
        samples, rescaled = self._samples, Rescaling(signals, self._samples.windows.runs)

        def summed(runs: Sequence[Timeline], scale: bool) -> np.ndarray:
            total = np.zeros((*self._shape, size), np.float32)
            for run in (run for run in runs if run.name in self._weights):
                used, weights = self._weights[run.name]
                volumes = rescaled(run, signals[run.rows]) if scale else signals[run.rows]
                each = (weights.reshape(-1, len(volumes)) @ volumes).reshape(len(used), -1, size)
                for form, own in zip(used, each, strict=True):
                    total[form] += own
            return total

        *own, last = samples.folds
        if last.name != OTHER_TASKS or not samples.is_held_out:
            yield from (summed(fold.timelines, False) for fold in samples.folds)
            return
        others = summed(last.timelines, True) / len(own)
        yield from (summed(fold.timelines, False) + others for fold in own)
        yield 0 * others
