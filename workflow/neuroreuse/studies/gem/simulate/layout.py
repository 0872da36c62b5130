"""Where a simulated study's files go. The workflow knows this before they exist."""

from dataclasses import dataclass
from pathlib import Path

from neuroreuse.config.schema import Config
from neuroreuse.data.choosing import is_chosen
from neuroreuse.data.names import as_file
from neuroreuse.data.runs import Inputs, RunFiles, Segmentation
from neuroreuse.data.sizes import Size
from neuroreuse.errors import InputError
from neuroreuse.layout import Layout
from neuroreuse.studies.gem.simulate.settings import Simulation
from neuroreuse.studies.gem.task import GAME, LOCALIZER, STOCKS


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

    @classmethod
    def under(cls, layout: Layout) -> Dataset:
        return cls(layout.sourcedata / "simulated")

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

    def run(self, subject: str, slot: Slot) -> RunFiles:
        stem = f"sub-{subject}/ses-{slot.session}/func/sub-{subject}_{slot.name}"
        return RunFiles(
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


def simulated_inputs(config: Config, simulation: Simulation) -> tuple[dict[str, Inputs], Size]:
    """The files that each chosen participant will have, and about how large they will be."""
    dataset, everyone, search = Dataset(config.bids_dir), simulation.subjects, config.search
    for label in sorted({*config.participants, *config.exclude.participants} - set(everyone)):
        raise InputError(
            f"There is no simulated sub-{label}. They run from {everyone[0]} to {everyone[-1]}."
        )
    subjects, slots = {}, schedule(simulation)
    for subject in config.participants or everyone:
        runs = [dataset.run(subject, slot) for slot in slots]
        runs = [run for run in runs if is_chosen(search, as_file(run.bold))]
        events = [(run.task, run.name, run.events) for run in runs if run.events]
        segmentation = Segmentation(dataset.segmentation(subject))
        subjects[subject] = Inputs(
            runs, events, segmentation, {"estimates": dataset.estimates(subject)}
        )
    share = (2 * simulation.brain_scale / simulation.voxel_size) ** 3
    regions = tuple(round(share * voxels) for voxels in (36_000, 5000, 6800, 4400))
    size = Size(
        340 * len(slots), 401, round(share * 600_000), regions, smoothings=len(config.smoothings)
    )
    return subjects, size
