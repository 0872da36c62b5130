"""Gaussian smoothing that computes only the voxels that the ROIs need."""

import numpy as np
from scipy import sparse

from neuroreuse.inputs.images import Grid

FWHM_PER_SIGMA = np.sqrt(8 * np.log(2))


class Smoother:
    """nilearn's ``smooth_img`` followed by a mask, as one sparse matrix an axis.

    Voxels are flat indices with x fastest, as NIfTI stores them. Working back from ``targets``
    through the three axes gives ``sources``, the only voxels that can reach them.
    """

    def __init__(self, grid: Grid, fwhm: float, targets: np.ndarray) -> None:
        self.sources = targets
        self._steps: list[sparse.csr_array] = []
        for axis in range(3) if fwhm else ():
            sigma = fwhm / FWHM_PER_SIGMA / grid.voxel_size[axis]
            neighbours, weights = _kernel(self.sources, grid.shape, axis, sigma)
            self.sources, columns = np.unique(neighbours, return_inverse=True)
            rows = np.arange(0, neighbours.size + 1, len(weights))
            data = np.tile(weights.astype(np.float32), len(neighbours))
            self._steps.insert(0, sparse.csr_array((data, columns.ravel(), rows)))

    def __call__(self, values: np.ndarray) -> np.ndarray:
        """From sources x volumes to targets x volumes."""
        for step in self._steps:
            values = step @ values
        return values


def _kernel(
    voxels: np.ndarray, shape: tuple[int, ...], axis: int, sigma: float
) -> tuple[np.ndarray, np.ndarray]:
    """Neighbours along an axis and their weights, cut at 4 sigma and mirrored as in SciPy."""
    radius = int(4 * sigma + 0.5)
    offsets = np.arange(-radius, radius + 1)
    weights = np.exp(-0.5 * (offsets / sigma) ** 2)
    stride = int(np.prod(shape[:axis]))
    position = (voxels // stride % shape[axis])[:, None]
    mirrored = np.pad(np.arange(shape[axis]), radius, mode="symmetric")
    neighbours = voxels[:, None] + (mirrored[position + offsets + radius] - position) * stride
    return neighbours, weights / weights.sum()
