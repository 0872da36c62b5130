"""The files of a results folder. docs/outputs.md describes them."""

from dataclasses import dataclass
from pathlib import Path

from neuroreuse.preprocess.files import StoreFiles

FORMAT_VERSION = 1


@dataclass(frozen=True)
class SubjectFiles:
    folder: Path
    subject: str

    def _named(self, ending: str, subfolder: str = "") -> Path:
        return self.folder / subfolder / f"sub-{self.subject}_{ending}"

    def mask(self, roi: str) -> Path:
        return self._named(f"roi-{roi}_mask.nii.gz", "masks")

    @property
    def roi_picture(self) -> Path:
        return self._named("rois.png", "masks")

    def store(self, variant: str = "main") -> StoreFiles:
        return StoreFiles(self.folder / "timeseries" / variant, self.subject)

    def evidence(self, decoder: str, task: str) -> Path:
        return self._named(f"task-{task}_decoder-{decoder}_evidence.tsv.gz", "evidence")

    def probabilities(self, roi: str, readout: str) -> Path:
        return self._named(f"roi-{roi}_readout-{readout}_probabilities.tsv.gz")

    def pattern(self, roi: str, decoder: str, extension: str) -> Path:
        return self._named(f"roi-{roi}_decoder-{decoder}_pattern.{extension}", "patterns")

    def pattern_picture(self, decoder: str, volume: int) -> Path:
        return self._named(f"decoder-{decoder}_volume-{volume}_pattern.png", "patterns")

    def table(self, name: str) -> Path:
        return self._named(f"{name}.tsv.gz" if name in ("events", "roles") else f"{name}.tsv")


@dataclass(frozen=True)
class Layout:
    root: Path

    def subject(self, subject: str) -> SubjectFiles:
        return SubjectFiles(self.root / f"sub-{subject}", subject)

    def group(self, name: str, extension: str = "tsv") -> Path:
        return self.root / "group" / f"{name}.{extension}"

    def receipt(self, stage: str, item: str) -> Path:
        """What a finished job was made from."""
        return self.root / "code" / "jobs" / stage / f"{item}.json"

    def part(self, analysis: str, item: str) -> Path:
        """What one job of an analysis hands to the job that sums them up."""
        return self.root / analysis / "parts" / f"{item}.tsv.gz"

    @property
    def manifest(self) -> Path:
        return self.root / "manifest.tsv"

    @property
    def description(self) -> Path:
        return self.root / "dataset_description.json"

    @property
    def config(self) -> Path:
        return self.root / "code" / "config.yaml"

    @property
    def versions(self) -> Path:
        return self.root / "code" / "versions.json"

    @property
    def plans(self) -> Path:
        return self.root / "code" / "plans"

    @property
    def current_plan(self) -> Path:
        return self.plans / "current"

    def lock(self, name: str) -> Path:
        return self.root / ".snakemake" / "neuroreuse" / f"{name}.lock"

    def page(self, analysis: str) -> Path:
        """The report of a target that stands apart from the main one."""
        return self.root / analysis / "report.html"

    @property
    def report(self) -> Path:
        return self.root / "report.html"
