"""One decoder in every sphere: its held-out accuracy, and linear forms of its evidence."""

from typing import Any

import numpy as np

from neuroreuse.analyses.searchlight import Settings
from neuroreuse.analyses.searchlight.discriminants import Diagonal, Shrunk, Tile
from neuroreuse.analyses.searchlight.sums import Sums
from neuroreuse.data.space import Space
from neuroreuse.decoding.accuracy import agreement
from neuroreuse.decoding.samples import Samples
from neuroreuse.decoding.windows import Signals
from neuroreuse.preprocess.store import Share, StoredSignals

TILE = 32
AT_ONCE = 150_000_000  # values that are held for a slab of tiles
IN_CACHE = 2048  # features that are summed at once


class Spheres:
    def __init__(self, space: Space, settings: Settings) -> None:
        self.space, self._settings, self._centres = space, settings, space.tiles(TILE)
        self._columns = np.full(np.prod(space.grid.shape), -1)
        self._columns[space.voxels] = np.arange(len(space))

    def run(
        self,
        signals: Signals,
        samples: Samples,
        forms: np.ndarray,
        share: Share = map,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each sphere's accuracy, and spheres x forms. ``forms`` are forms x volumes x outputs."""
        model = Shrunk if self._settings.classifier == "lda" else Diagonal
        size = len(samples.labels) + model.held(samples, len(forms))
        count, sums = max(1, AT_ONCE // (size * TILE)), Sums(samples, forms)
        accuracy, values = (
            np.full(len(self.space), np.nan, "f4"),
            np.empty((len(self.space), len(forms)), "f4"),
        )
        for first in range(0, len(self._centres), count):
            tiles = list(map(self._tile, self._centres[first : first + count]))
            reached = np.bincount(np.concatenate([tile.features for tile in tiles])) > 0
            features, places = np.flatnonzero(reached), reached.cumsum() - 1
            slab = Slab(_columns(signals, features), samples, sums, self._settings, share)
            local = (Tile(tile.centres, places[tile.features], tile.inside) for tile in tiles)
            for tile, found in zip(tiles, share(slab, local), strict=True):
                accuracy[tile.centres], values[tile.centres] = found
        return accuracy, values

    def _tile(self, centres: np.ndarray) -> Tile:
        own, other, _ = self.space.grid.near(self.space.voxels[centres], self._settings.radius)
        own, other = own[(other := self._columns[other]) >= 0], other[other >= 0]
        features = np.flatnonzero(np.bincount(other - (low := other.min()))) + low
        places = np.empty(features[-1] + 1 - low, int)
        places[features - low] = np.arange(len(features))
        inside = np.zeros((len(centres), len(features)), bool)
        inside[own, places[other - low]] = True
        return Tile(centres, features, inside)


class Slab:
    """As many features as memory holds, with all that their spheres need."""

    def __init__(
        self, signals: Signals, samples: Samples, sums: Sums, settings: Settings, share: Share
    ) -> None:
        self._samples, patterns = samples, samples.patterns(signals)
        self._held_out = [np.flatnonzero(~fold.trials) for fold in samples.folds]
        self._tested = [np.ascontiguousarray(patterns[own].T) for own in self._held_out]
        self.measurable = samples.is_held_out
        self._model = (
            Shrunk(patterns.T.copy(), samples, settings.shrinkage)
            if settings.classifier == "lda"
            else Diagonal(patterns.T, samples)
        )

        def summed(first: int) -> np.ndarray:
            features = np.arange(first, min(first + IN_CACHE, patterns.shape[1]))
            each = sums(_columns(signals, features), len(features))
            return self._model.condensed(features, each)

        self._sums = np.concatenate(list(share(summed, range(0, patterns.shape[1], IN_CACHE))))

    def __call__(self, tile: Tile) -> tuple[Any, Any]:
        samples, weights = self._samples, self._model.weights(tile)
        count, outputs = weights.shape[1:3]
        values = self._model.values(tile, weights, self._sums[tile.features])
        if not self.measurable:
            return np.nan, values
        decisions = np.concatenate(
            [
                own.reshape(count * outputs, -1) @ patterns.take(tile.features, axis=0)
                + offsets.reshape(-1, 1)
                for own, offsets, patterns in zip(
                    weights, self._model.intercepts(tile, weights), self._tested, strict=True
                )
            ],
            axis=1,
        ).reshape(count, outputs, -1)
        return _accuracy(decisions, samples, np.concatenate(self._held_out)), values


def _columns(signals: Signals, features: np.ndarray) -> Signals:
    if isinstance(signals, StoredSignals):
        return signals.columns(features)
    return signals[:].take(features, axis=1)


def _accuracy(decisions: np.ndarray, samples: Samples, order: np.ndarray) -> np.ndarray:
    """From centres x outputs x samples, as ``decoding.accuracy`` gives it."""
    if samples.numbers is None:
        labels = samples.labels[order]
        right = decisions[:, labels, np.arange(len(order))] >= decisions.max(axis=1)
        return right @ (1 / (np.bincount(labels)[labels] * decisions.shape[1]))
    return agreement(decisions.swapaxes(1, 2), samples.numbers[order])
