"""A participant's cleaned ROI time courses on disk. docs/outputs.md describes the format."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property
from io import BytesIO
from pathlib import Path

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
        return list(self.voxels.roi.unique())

    def usable(self, roi: str) -> np.ndarray:
        return self.voxels.usable[self.voxels.roi == roi].to_numpy(bool)

    def signals(self, roi: str, fwhm: float) -> "StoredSignals":
        return StoredSignals(self.files.array(roi, fwhm), self.usable(roi))

    def write(
        self,
        runs: Sequence[tuple[Timeline, Source]],
        rois: Mapping[str, Space],
        smoothings: Sequence[float],
        share: Callable[..., Iterable[np.ndarray]],
    ) -> None:
        """Preprocess every run, holding one a thread in memory."""
        extract = Extractor(Space.union(rois.values()), smoothings)
        columns = {roi: space.within(extract.space) for roi, space in rois.items()}
        timelines = [timeline for timeline, _ in runs]

        with ExitStack() as stack:
            arrays = {
                (roi, fwhm): _ArrayFile(
                    stack.enter_context(replacing(self.files.array(roi, fwhm))),
                    timelines[-1].rows.stop,
                    len(own),
                )
                for roi, own in columns.items()
                for fwhm in smoothings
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
                    array.put(timeline.first_row, signals[fwhm].take(columns[roi], axis=1))
                return usable

            usable = np.all(list(share(add, *zip(*runs, strict=True))), axis=0)
            voxels = pd.concat(
                pd.DataFrame(np.transpose(space.indices), columns=list("ijk")).assign(
                    roi=roi, usable=usable[columns[roi]]
                )
                for roi, space in rois.items()
            )
            for roi in sorted(set(rois) - set(voxels.roi[voxels.usable])):
                raise InputError(
                    f"{runs[0][1].path.parent}: no voxel of ROI '{roi}' has data in every run. List"
                    " the runs that miss it in `skip_runs`."
                )

        write_tsv(self.files.voxels, voxels[["roi", "i", "j", "k", "usable"]])
        write_tsv(self.files.volumes, volume_table(timelines))
        bases = BytesIO()
        np.savez(
            bases, allow_pickle=False, **{timeline.name: timeline.basis for timeline in timelines}
        )
        write_bytes(self.files.regressors, bases.getvalue())


class StoredSignals:
    """Volumes x usable voxels, read on demand."""

    def __init__(self, path: Path, usable: np.ndarray) -> None:
        self._path, self._usable = path, usable

    def __getitem__(self, rows: slice | np.ndarray) -> np.ndarray:
        # Mapping the file anew each time lets go of the pages that earlier reads touched.
        values = np.asarray(np.load(self._path, mmap_mode="r")[rows])
        return values if self._usable.all() else values.compress(self._usable, axis=1)

    def columns(self, chosen: np.ndarray) -> "StoredSignals":
        """The same, for some of its columns, which are in order."""
        usable = np.zeros_like(self._usable)
        usable[np.flatnonzero(self._usable)[chosen]] = True
        return StoredSignals(self._path, usable)


class _ArrayFile:
    """A float32 .npy file filled by plain writes, which report a full disk; mapped ones crash."""

    def __init__(self, path: Path, rows: int, columns: int) -> None:
        self._path = path
        with path.open("wb") as file:
            header = {"descr": "<f4", "fortran_order": False, "shape": (rows, columns)}
            np.lib.format.write_array_header_1_0(file, header)
            self._offset = file.tell()

    def put(self, first_row: int, values: np.ndarray) -> None:
        with self._path.open("r+b") as file:
            file.seek(self._offset + first_row * values.strides[0])
            file.write(values.data)
