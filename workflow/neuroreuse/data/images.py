"""Reading images: headers alone, whole 3-D images, and BOLD runs a few volumes at a time."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from xml.parsers.expat import ExpatError

import nibabel as nib
import numpy as np
from isal import igzip, isal_zlib
from nibabel.affines import apply_affine
from nibabel.filebasedimages import ImageFileError
from nibabel.spatialimages import HeaderDataError

from neuroreuse.errors import InputError

MAX_VOXELS = 50_000_000
MAX_VOLUMES = 20_000
# Sparse products want many volumes at once, and the processor's cache wants few values.
CHUNK_VALUES, LEAST_CHUNK, MOST_CHUNK = 4_200_000, 8, 32
DAMAGE: tuple[Any, ...] = (
    EOFError,
    OSError,
    ImageFileError,
    HeaderDataError,
    zlib.error,
    isal_zlib.error,
    SyntaxError,  # as XML parsers raise
    ExpatError,
)


@dataclass(frozen=True)
class Grid:
    shape: tuple[int, ...]
    affine: np.ndarray

    @property
    def voxel_size(self) -> np.ndarray:
        return np.linalg.norm(self.affine[:3, :3], axis=0)

    def matches(self, other: object) -> bool:
        return (
            isinstance(other, Grid)
            and self.shape == other.shape
            and np.allclose(self.affine, other.affine, atol=1e-3)
        )

    def positions(self, voxels: np.ndarray) -> np.ndarray:
        """In mm. Voxels are flat indices with x fastest."""
        return apply_affine(
            self.affine, np.transpose(np.unravel_index(voxels, self.shape, order="F"))
        )

    def places(self, voxels: np.ndarray) -> dict[str, Any]:
        """Columns that say where voxels are."""
        return dict(zip("xyz", self.positions(voxels).T, strict=True))

    def near(self, voxels: np.ndarray, radius: float) -> tuple[np.ndarray, ...]:
        """Each pair within a radius: its place in ``voxels``, its other voxel, and their mm."""
        steps, distances = _ball(self.affine[:3, :3].astype(float).tobytes(), radius)
        inside = np.ones((len(voxels), len(steps)), bool)
        for at, step, size in zip(
            np.unravel_index(voxels, self.shape, order="F"), steps.T, self.shape, strict=True
        ):
            if at.min() < step.max() or at.max() + step.max() >= size:
                inside &= (at[:, None] + step >= 0) & (at[:, None] + step < size)
        own, step = np.nonzero(inside)
        return own, voxels[own] + (steps @ np.cumprod([1, *self.shape[:2]]))[step], distances[step]


@cache
def _ball(axes: bytes, radius: float) -> tuple[np.ndarray, np.ndarray]:
    matrix = np.frombuffer(axes).reshape(3, 3)
    reach = (radius * np.linalg.norm(np.linalg.inv(matrix), axis=1) + 1e-6).astype(int)
    steps = np.indices(tuple(2 * reach + 1)).reshape(3, -1).T - reach
    distances = np.linalg.norm(steps @ matrix.T, axis=1)
    return steps[distances <= radius + 1e-6], distances[distances <= radius + 1e-6]


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError, PermissionError:
        raise InputError(
            f"{path}: this image cannot be opened. Check its path and permissions."
        ) from None
    except DAMAGE as error:
        cause = str(error).splitlines()[0] if str(error) else type(error).__name__
        raise InputError(
            f"{path}: this image is truncated or damaged ({cause}). Copy it again."
        ) from None


def _load(path: Path) -> Any:
    with reading(path):
        image: Any = nib.load(path)
    if np.prod(image.shape[:3], dtype=float) > MAX_VOXELS:
        raise InputError(
            f"{path}: volumes are limited to {MAX_VOXELS:,} voxels. Use a coarser grid."
        )
    require_oriented(image, path)
    return image


def require_oriented(image: Any, name: object) -> None:
    header = image.header
    if isinstance(header, nib.Nifti1Header) and not (header["qform_code"] or header["sform_code"]):
        raise InputError(
            f"{name}: qform_code and sform_code are both 0, so left cannot be told from right. Save"
            " the image again with its affine."
        )


def open_volume(path: Path) -> Any:
    """A 3-D image whose data are not read yet."""
    image = _load(path)
    if len(image.shape) < 3 or np.prod(image.shape[3:]) != 1:
        raise InputError(
            f"{path}: a mask or atlas must be 3-D, not {image.shape}. Save one volume."
        )
    return image


def read_volume(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """A 3-D image's scaled values and its affine."""
    image = open_volume(path)
    with reading(path):
        return np.asanyarray(image.dataobj).reshape(image.shape[:3]), image.affine


class Bold:
    """A 4-D NIfTI file. Opening it reads only the header."""

    def __init__(self, path: Path) -> None:
        image = _load(path)
        if len(image.shape) != 4:
            raise InputError(f"{path}: a BOLD run must be 4-D, not {image.shape}. Check the file.")
        if image.shape[3] > MAX_VOLUMES:
            raise InputError(f"{path}: runs are limited to {MAX_VOLUMES:,} volumes. Split the run.")
        self.path = path
        self.grid = Grid(tuple(image.shape[:3]), image.affine)
        self.n_volumes = int(image.shape[3])
        self._stored = image.dataobj

    def require_whole(self) -> None:
        """Notice a truncated file without inflating it: gzip ends with the inflated size."""
        needed = self._stored.offset + self._stored.dtype.itemsize * int(
            np.prod(self._stored.shape)
        )
        if self.path.suffix != ".gz":
            whole = self.path.stat().st_size >= needed
        else:
            with self.path.open("rb") as file:
                file.seek(-4, 2)
                whole = int.from_bytes(file.read(), "little") == needed % 2**32
            # A file of several gzip members ends with only the last one's size.
            whole = whole or all(True for _ in self.chunks(np.arange(1)))
        if not whole:
            raise InputError(f"{self.path}: this image is truncated. Copy it again.")

    def first_volume(self) -> np.ndarray:
        with reading(self.path):
            return np.asarray(self._stored[..., 0], np.float32)

    def chunks(self, voxels: np.ndarray) -> Iterator[np.ndarray]:
        """Scaled values of ``voxels`` (flat, x fastest), as volumes x voxels, some at a time."""
        stored = self._stored
        size = int(np.prod(self.grid.shape)) * stored.dtype.itemsize
        count = int(np.clip(CHUNK_VALUES // len(voxels) // 8 * 8, LEAST_CHUNK, MOST_CHUNK))
        opener: Any = igzip.open if self.path.suffix == ".gz" else open
        with reading(self.path), opener(self.path, "rb") as file:
            file.read(stored.offset)
            for first in range(0, self.n_volumes, count):
                chunk = np.empty((min(count, self.n_volumes - first), len(voxels)), stored.dtype)
                for row in chunk:
                    if len(volume := file.read(size)) < size:
                        raise EOFError("it ends before its last volume")
                    np.frombuffer(volume, stored.dtype).take(voxels, out=row, mode="clip")
                scaled = (stored.slope, stored.inter) != (1, 0)
                yield chunk * np.float64(stored.slope) + stored.inter if scaled else chunk
            file.read(1)  # reaching the end verifies the checksum


class LoadedBold:
    """A 4-D array that is already in memory, read as a file would be."""

    def __init__(self, name: str, data: np.ndarray, affine: np.ndarray) -> None:
        self.path, self._data = Path(name), data
        self.grid, self.n_volumes = Grid(data.shape[:3], affine), data.shape[3]

    def chunks(self, voxels: np.ndarray) -> Iterator[np.ndarray]:
        where = np.unravel_index(voxels, self.grid.shape, order="F")
        for first in range(0, self.n_volumes, 32):
            yield self._data[..., first : first + 32][where].T
