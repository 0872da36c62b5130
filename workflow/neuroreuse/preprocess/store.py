"""A participant's cleaned ROI time courses on disk. docs/outputs.md describes the format."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property
from io import BytesIO
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from neuroreuse.data.space import Space
from neuroreuse.data.surfaces import Source
from neuroreuse.data.timelines import Timeline, timelines_from_table, volume_table
from neuroreuse.errors import InputError
from neuroreuse.files import replacing, write_bytes
from neuroreuse.layout import StoreFiles
from neuroreuse.preprocess.extraction import Extractor
from neuroreuse.tsv import read_tsv, write_tsv

Array = tuple[str, float]  # an ROI at a smoothing
Runs = Sequence[tuple[Timeline, Source]]
Share = Callable[..., Iterable[Any]]  # a `map`, which may use threads
IN_CACHE = 250_000  # values


class Store:
    def __init__(self, files: StoreFiles) -> None:
        self.files = files

    @cached_property
    def timelines(self) -> list[Timeline]:
        with np.load(self.files.regressors) as bases:
            return timelines_from_table(read_tsv(self.files.volumes), bases)

    @cached_property
    def voxels(self) -> pd.DataFrame:
        return read_tsv(self.files.voxels)

    @property
    def rois(self) -> list[str]:
        return list(self._usable)

    def usable(self, roi: str) -> np.ndarray:
        return self._usable[roi]

    @cached_property
    def _usable(self) -> dict[str, np.ndarray]:
        each = self.voxels.groupby("roi", sort=False).usable
        return {str(roi): own.to_numpy(bool) for roi, own in each}

    def signals(self, roi: str, fwhm: float) -> StoredSignals:
        return StoredSignals(self.files.array(roi, fwhm), np.flatnonzero(self.usable(roi)))

    def missing(self, arrays: Iterable[Array]) -> list[Array]:
        return [own for own in dict.fromkeys(arrays) if not self.files.array(*own).exists()]

    def write(
        self, runs: Runs, rois: Mapping[str, Space], smoothings: Sequence[float], share: Share
    ) -> None:
        """Every ROI at every smoothing, and the tables that describe them."""
        usable = self.write_arrays(runs, rois, list(product(rois, smoothings)), share)
        voxels = pd.concat(
            pd.DataFrame(np.transpose(space.indices), columns=list("ijk")).assign(
                roi=roi, usable=usable[roi]
            )
            for roi, space in rois.items()
        )
        write_tsv(self.files.voxels, voxels[["roi", "i", "j", "k", "usable"]])
        write_tsv(self.files.volumes, volume_table([timeline for timeline, _ in runs]))
        bases: dict[str, Any] = {timeline.name: timeline.basis for timeline, _ in runs}
        np.savez(content := BytesIO(), allow_pickle=False, **bases)
        write_bytes(self.files.regressors, content.getvalue())

    def write_arrays(
        self, runs: Runs, rois: Mapping[str, Space], wanted: Sequence[Array], share: Share
    ) -> dict[str, np.ndarray]:
        """Preprocess every run, holding one a thread in memory. Returns the usable voxels."""
        extract = Extractor(Space.union(rois.values()), dict.fromkeys(f for _, f in wanted))
        columns = {roi: space.within(extract.space) for roi, space in rois.items()}
        with ExitStack() as stack:
            arrays = {
                (roi, fwhm): _ArrayFile(
                    stack.enter_context(replacing(self.files.array(roi, fwhm))),
                    runs[-1][0].rows.stop,
                    len(columns[roi]),
                )
                for roi, fwhm in wanted
            }

            def add(timeline: Timeline, bold: Source) -> np.ndarray:
                signals, usable = extract(bold, timeline.basis, timeline.kept)
                for roi, own in columns.items():
                    if not usable[own].any():
                        raise InputError(
                            f"{bold.path}: every voxel of ROI '{roi}' is constant or NaN. Check"
                            " that the run covers the ROI, or list it in `skip_runs`."
                        )
                for (roi, fwhm), array in arrays.items():
                    array.put(timeline.first_row, signals[fwhm], columns[roi])
                return usable

            usable = np.all(list(share(add, *zip(*runs, strict=True))), axis=0)
            for roi in sorted(roi for roi, own in columns.items() if not usable[own].any()):
                raise InputError(
                    f"{runs[0][1].path.parent}: no voxel of ROI '{roi}' has data in every run. List"
                    " the runs that miss it in `skip_runs`."
                )
        return {roi: usable[own] for roi, own in columns.items()}


class StoredSignals:
    """Volumes x some of a file's columns, which are in order, read on demand."""

    def __init__(self, path: Path, columns: np.ndarray) -> None:
        self._path, self._columns, stored = path, columns, np.load(path, mmap_mode="r")
        self._shape, self._offset = stored.shape, stored.offset

    def __getitem__(self, rows: slice | np.ndarray) -> np.ndarray:
        # Mapping the file anew each time lets go of the pages that earlier reads touched.
        stored = np.asarray(np.memmap(self._path, "<f4", "r", self._offset, self._shape))
        first, last = self._columns[[0, -1]]
        if last + 1 - first == len(self._columns):
            return stored[rows, first : last + 1]
        if isinstance(rows, slice):
            return stored[rows].take(self._columns, axis=1, mode="clip")
        return stored[np.ix_(rows, self._columns)]

    def columns(self, chosen: np.ndarray) -> StoredSignals:
        return StoredSignals(self._path, self._columns[chosen])


class _ArrayFile:
    """A float32 .npy file filled by plain writes, which report a full disk; mapped ones crash."""

    def __init__(self, path: Path, rows: int, columns: int) -> None:
        self._path = path
        with path.open("wb") as file:
            header = {"descr": "<f4", "fortran_order": False, "shape": (rows, columns)}
            np.lib.format.write_array_header_1_0(file, header)
            self._offset = file.tell()

    def put(self, first_row: int, values: np.ndarray, columns: np.ndarray) -> None:
        step = max(1, IN_CACHE // len(columns))
        with self._path.open("r+b") as file:
            file.seek(self._offset + first_row * len(columns) * values.itemsize)
            for first in range(0, len(values), step):
                file.write(values[first : first + step].take(columns, axis=1, mode="clip").data)
