"""One streamed pass over a run, for every ROI and smoothing."""

from collections.abc import Iterable

import numpy as np

from neuroreuse.data.images import LEAST_CHUNK, LoadedBold
from neuroreuse.data.space import Space
from neuroreuse.data.surfaces import Source
from neuroreuse.preprocess.cleaning import clean
from neuroreuse.preprocess.smoothing import Smoother


class Extractor:
    """Cleaned time courses of some voxels. Built once, and used for each run on the grid."""

    def __init__(self, space: Space, smoothings: Iterable[float]) -> None:
        self.space = space
        self._smoothers = {fwhm: Smoother(space, fwhm) for fwhm in smoothings}
        self._read = Space.union(s.sources for s in self._smoothers.values())
        self._rows = {f: s.sources.within(self._read) for f, s in self._smoothers.items()}
        self._own = space.within(self._read)

    def __call__(
        self, bold: Source | LoadedBold, basis: np.ndarray, kept: np.ndarray
    ) -> tuple[dict[float, np.ndarray], np.ndarray]:
        """Volumes x voxels for each smoothing, and which voxels are finite and vary."""
        signals = {
            f: np.empty((bold.n_volumes, len(self.space)), np.float32) for f in self._smoothers
        }
        broken = np.zeros(len(self._read), bool)
        while (varies := self._fill(signals, bold, kept, broken)) is None:
            pass
        for smoothed in signals.values():
            clean(smoothed, basis, kept)
        return signals, varies

    def _fill(
        self,
        signals: dict[float, np.ndarray],
        bold: Source | LoadedBold,
        kept: np.ndarray,
        broken: np.ndarray,
    ) -> np.ndarray | None:
        """Smooth the run into ``signals``. None means that it must be read again.

        A voxel that is NaN in any volume is zero in all of them. Zeroing it in that volume alone
        would smooth a spike into its neighbours.
        """
        first, again = 0, False
        varies = np.zeros(len(self.space), bool)
        reference = None
        for chunk in bold.chunks(self._read.voxels):
            volumes = slice(first, first + len(chunk))
            if first == 0:
                # Detrending removes the baseline anyway; doing so early keeps float32 exact.
                baseline = chunk[:LEAST_CHUNK][-1].astype(np.result_type(chunk, np.float32))
            with np.errstate(invalid="ignore"):
                values = np.asarray((chunk - baseline).T, np.float32, order="C")
                newly = ~np.isfinite(values @ np.ones(len(chunk), np.float32)) & ~broken
            again |= first > 0 and bool(newly.any())
            broken |= newly
            values[broken] = 0
            for fwhm, smooth in self._smoothers.items():
                rows = self._rows[fwhm]
                whole = fwhm and len(rows) == len(values)  # what is smoothed is in order
                sources = values if whole else values.take(rows, axis=0)
                signals[fwhm][volumes] = smooth(sources).T
            if not varies.all() and len(own := chunk.take(self._own, axis=1)[kept[volumes]]):
                reference = own[0] if reference is None else reference
                varies |= (own != reference).any(axis=0)
            first += len(chunk)
        return None if again else varies & ~broken[self._own]
