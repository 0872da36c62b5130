"""The names of a participant's preprocessed files."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class StoreFiles:
    folder: Path
    subject: str

    def array(self, roi: str, fwhm: float) -> Path:
        return self._named(f"roi-{roi}_fwhm-{fwhm:g}_timeseries.npy")

    @property
    def volumes(self) -> Path:
        return self._named("volumes.tsv")

    @property
    def voxels(self) -> Path:
        return self._named("voxels.tsv.gz")

    @property
    def regressors(self) -> Path:
        return self._named("regressors.npz")

    def _named(self, ending: str) -> Path:
        return self.folder / f"sub-{self.subject}_{ending}"
