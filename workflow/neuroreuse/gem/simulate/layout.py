"""Where a simulated study's files go. The workflow knows this before they exist."""

from dataclasses import dataclass
from pathlib import Path

from neuroreuse.gem.simulate.settings import Simulation
from neuroreuse.gem.task import GAME, LOCALIZER, STOCKS
from neuroreuse.inputs.runs import Run

GENERATOR = "neuroreuse simulator"


@dataclass(frozen=True)
class Slot:
    """A run of the study, before anyone is scanned."""

    session: str
    task: str
    run: str

    @property
    def name(self) -> str:
        return f"ses-{self.session}_task-{self.task}_run-{self.run}"


def schedule(simulation: Simulation) -> list[Slot]:
    """The localizer comes a day before the game."""
    days = (("1", LOCALIZER, simulation.localizer_runs), ("2", GAME, 2 * simulation.blocks))
    return [Slot(day, task, str(run + 1)) for day, task, count in days for run in range(count)]


@dataclass(frozen=True)
class Dataset:
    root: Path

    @property
    def derivatives(self) -> Path:
        return self.root / "derivatives" / "fmriprep"

    @property
    def template(self) -> Path:
        return self.truth / "template_dseg.nii.gz"

    @property
    def truth(self) -> Path:
        return self.root / "derivatives" / "truth"

    def segmentation(self, subject: str) -> Path:
        return self.derivatives / f"sub-{subject}/anat/sub-{subject}_desc-aparcaseg_dseg.nii.gz"

    def estimates(self, subject: str) -> Path:
        return self.root / f"sub-{subject}/ses-2/beh/sub-{subject}_ses-2_task-{STOCKS}_beh.tsv"

    def run(self, subject: str, slot: Slot) -> Run:
        stem = f"sub-{subject}/ses-{slot.session}/func/sub-{subject}_{slot.name}"
        return Run(
            name=slot.name,
            session=slot.session,
            task=slot.task,
            run=slot.run,
            bold=self.derivatives / f"{stem}_space-T1w_desc-preproc_bold.nii.gz",
            confounds=self.derivatives / f"{stem}_desc-confounds_timeseries.tsv",
            events=self.root / f"{stem}_events.tsv",
            sidecars=(self.derivatives / f"{stem}_space-T1w_desc-preproc_bold.json",),
            raw_sidecars=(),
        )
