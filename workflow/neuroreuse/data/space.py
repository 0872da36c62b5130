"""Where features lie. Geometry ends here: later stages see only volumes x features."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from neuroreuse.data.cortex import Cortex
from neuroreuse.data.images import Grid

Geometry = Grid | Cortex
FWHM_PER_SIGMA = np.sqrt(8 * np.log(2))


@dataclass(frozen=True)
class Space:
    """Some voxels of a grid or vertices of a cortex, in the order of a time series' columns."""

    grid: Geometry
    voxels: np.ndarray  # flat indices with x fastest, as NIfTI stores them

    @classmethod
    def of_mask(cls, mask: np.ndarray, grid: Geometry) -> Self:
        """A mask's voxels, in the order of ``image[mask]``."""
        return cls(grid, np.ravel_multi_index(np.nonzero(mask), mask.shape, order="F"))

    @classmethod
    def union(cls, spaces: Iterable[Space]) -> Self:
        spaces = list(spaces)
        counts = np.bincount(np.concatenate([s.voxels for s in spaces]))
        return cls(spaces[0].grid, np.flatnonzero(counts > 0))

    def __len__(self) -> int:
        return len(self.voxels)

    def __getitem__(self, features: np.ndarray) -> Space:
        return Space(self.grid, self.voxels[features])

    def matches(self, other: Space) -> bool:
        return self.grid.matches(other.grid) and np.array_equal(self.voxels, other.voxels)

    def within(self, union: Space) -> np.ndarray:
        """The column that each feature has in a union that holds it."""
        return np.searchsorted(union.voxels, self.voxels)

    @property
    def indices(self) -> tuple[np.ndarray, ...]:
        """Each feature's i, j and k."""
        return np.unravel_index(self.voxels, self.grid.shape, order="F")

    def image(self, values: np.ndarray) -> np.ndarray:
        """From features x maps to a volume for each map, which is zero elsewhere."""
        image = np.zeros((*self.grid.shape, *values.shape[1:]), values.dtype)
        image[self.indices] = values
        return image

    def tiles(self, size: int) -> list[np.ndarray]:
        """All features, in compact sets of up to this many. Neighbouring sets follow each other."""
        points = self.grid.positions(self.voxels)

        def halved(own: np.ndarray) -> Iterator[np.ndarray]:
            if len(own) <= size:
                yield own
                return
            order = own[
                np.argsort(points[own, np.ptp(points[own], axis=0).argmax()], kind="stable")
            ]
            half = size * -(-len(own) // (2 * size))
            yield from (*halved(order[:half]), *halved(order[half:]))

        return list(halved(np.arange(len(self))))

    def blurred_from(self, fwhm: float) -> tuple[Space, list[sparse.csr_array]]:
        """The features that smoothing brings into these, and the matrices that do so, in turn.

        Kernels are cut at 4 sigma. In a volume this is nilearn's ``smooth_img``, an axis at a time.
        """
        sources, steps, sigma = self, list[sparse.csr_array](), fwhm / FWHM_PER_SIGMA
        for axis in range(bool(fwhm) * (3 if isinstance(self.grid, Grid) else 1)):
            if isinstance(self.grid, Grid):
                own, other, distances = sources._along(axis, sigma)
            else:
                pairs = [
                    (tile, *self.grid.near(self.voxels[tile], 4 * sigma))
                    for tile in self.tiles(128)
                ]
                own, other, distances = map(
                    np.concatenate, zip(*((t[i], *rest) for t, i, *rest in pairs), strict=True)
                )
            weights = np.exp(-0.5 * (distances / sigma) ** 2)
            reached = np.bincount(other) > 0
            weights = (weights / np.bincount(own, weights)[own]).astype(np.float32)
            steps.insert(0, sparse.csr_array((weights, (own, (reached.cumsum() - 1)[other]))))
            sources = Space(self.grid, np.flatnonzero(reached))
        return sources, steps

    def _along(self, axis: int, sigma: float) -> tuple[np.ndarray, ...]:
        """Pairs as ``near`` gives them, along one axis and mirrored at its ends as in SciPy."""
        shape, size = self.grid.shape, self.grid.voxel_size[axis]
        stride, radius = int(np.prod(shape[:axis])), int(4 * sigma / size + 0.5)
        position = (self.voxels // stride % shape[axis])[:, None]
        mirrored = np.pad(np.arange(shape[axis]), radius, mode="symmetric")
        other = self.voxels[:, None] + stride * (
            mirrored[position + np.arange(2 * radius + 1)] - position
        )
        distances = np.tile(size * np.arange(-radius, radius + 1), len(self))
        return np.repeat(np.arange(len(self)), 2 * radius + 1), other.ravel(), distances
