"""A simulated participant's head in the scanner: its grid, planted patterns and BOLD runs."""

from collections.abc import Mapping
from pathlib import Path

import nibabel as nib
import numpy as np
from isal import igzip
from nibabel.affines import apply_affine, from_matvec
from scipy.spatial import KDTree

from neuroreuse.config.freesurfer import label_numbers
from neuroreuse.config.reading import read_settings
from neuroreuse.data.images import Grid, open_volume
from neuroreuse.data.masks import sample
from neuroreuse.data.space import Space
from neuroreuse.errors import InputError
from neuroreuse.files import replacing
from neuroreuse.resources import REGIONS
from neuroreuse.simulate.noise import autocorrelated, smooth_maps
from neuroreuse.studies.gem.simulate.responses import TR, draw_patterns

MARGIN = 6  # mm kept from other ROIs, so that neither overlap nor smoothing carries an effect over
BASELINE, NOISE_SD = 1000, 12


class Brain:
    def __init__(self, segmentation: Path, voxel_size: float, rng: np.random.Generator) -> None:
        self.grid = _covering_grid(segmentation, voxel_size)
        labels = sample(segmentation, self.grid)
        self.mask = labels > 0
        self._points = apply_affine(self.grid.affine, np.argwhere(self.mask))
        self._baseline = BASELINE * (1 + 0.05 * smooth_maps(1, self._points, rng)[0])
        members = {
            name: np.isin(labels[self.mask], label_numbers(roi["freesurfer"]))
            for name, roi in read_settings(REGIONS).items()
        }
        self.planted = {name: self._core(name, members) for name in members}
        self.patterns = {
            name: draw_patterns(len(core), int(members[name].sum()), rng).astype(np.float32)
            for name, core in self.planted.items()
        }

    def _core(self, name: str, members: Mapping[str, np.ndarray]) -> np.ndarray:
        others = np.any([inside for other, inside in members.items() if other != name], axis=0)
        own = np.flatnonzero(members[name])
        core = own[KDTree(self._points[others]).query(self._points[own])[0] > MARGIN]
        if len(core) < 3:
            raise InputError(
                f"simulation: {name} is too small to plant in. Raise brain_scale or lower"
                " voxel_size."
            )
        return core

    def write_run(
        self,
        path: Path,
        shared: np.ndarray,
        courses: Mapping[str, np.ndarray],
        rng: np.random.Generator,
    ) -> None:
        """Add noise, shared sources and each ROI's patterns, and save them a volume at a time."""
        values = autocorrelated(len(shared), len(self._points), rng)
        maps = smooth_maps(shared.shape[1], self._points, rng).astype(np.float32)
        for name, course in courses.items():
            values[:, self.planted[name]] += course.astype(np.float32) @ self.patterns[name]

        header = nib.Nifti1Image(np.zeros((1, 1, 1, 1), np.int16), self.grid.affine).header
        header.set_data_shape((*self.grid.shape, len(values)))
        header.set_zooms((*self.grid.voxel_size, TR))
        header.set_xyzt_units("mm", "sec")
        header["descrip"] = b"simulated by neuroreuse"
        volume = np.zeros(self.mask.size, np.int16)
        inside = Space.of_mask(self.mask, self.grid).voxels
        with (
            replacing(path) as draft,
            draft.open("wb") as raw,
            igzip.IGzipFile("", "wb", 1, raw, mtime=0) as file,
        ):
            header.write_to(file)
            for own, sources in zip(values, shared.astype(np.float32), strict=True):
                volume[inside] = np.rint(self._baseline + NOISE_SD * (own + sources @ maps))
                file.write(volume.tobytes())


def _covering_grid(segmentation: Path, voxel_size: float) -> Grid:
    image = open_volume(segmentation)
    low, high = apply_affine(image.affine, [(0, 0, 0), image.shape])
    shape = tuple(int(n) for n in np.ceil((high - low) / voxel_size) + 2)
    return Grid(shape, from_matvec(np.eye(3) * voxel_size, (low - voxel_size / 2).round(1)))
