"""Make a plan from settings: find every input, and note the state that it is in."""

import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path

from neuroreuse.config.schema import UNSET
from neuroreuse.errors import InputError, Problems
from neuroreuse.files import read_json
from neuroreuse.gem.simulate.layout import GENERATOR, Dataset, schedule
from neuroreuse.gem.task import STOCKS
from neuroreuse.inputs.choosing import is_chosen, only, task_of
from neuroreuse.inputs.manifest import derivatives_root, find_events, find_runs, find_subjects
from neuroreuse.inputs.names import as_file, list_datatype
from neuroreuse.inputs.segmentation import Segmentation, find_segmentation
from neuroreuse.layout import Layout
from neuroreuse.pipeline.code import package_version
from neuroreuse.pipeline.plan import Inputs, Needs, Plan
from neuroreuse.pipeline.settings import Settings


def make_plan(settings: Settings, problems: Problems, needs: Needs = Needs.IMAGES) -> Plan:
    """A plan of the participants whose files were found. The others' faults go to ``problems``."""
    _require_own_folder(settings)
    plan = Plan(
        settings=settings, needs=needs, simulated=bool(settings.simulation), code=package_version()
    )
    if needs == Needs.NOTHING:
        return plan
    if settings.simulation:
        plan.subjects = _simulated(settings)
        return plan

    for key in ("bids_dir", "derivatives_dir", "space")[: 3 if needs == Needs.IMAGES else 1]:
        if getattr(settings, key) in (UNSET, ""):
            raise InputError(f"The config has no `{key}`. Add it; config/README.md says how.")
    prepared = needs == Needs.IMAGES and not settings.fmriprep
    for subject in find_subjects(settings, images=prepared):
        with problems.noted():
            inputs = (
                _found(settings, subject, problems)
                if prepared
                else Inputs(events=find_events(settings, subject))
            )
            inputs.estimates = _find_estimates(settings, subject)
            if needs == Needs.IMAGES and settings.fmriprep:
                inputs.raw = sorted((settings.bids_dir / f"sub-{subject}").glob("**/sub-*.nii*"))
            plan.stamps |= _stamps(_input_files(inputs))
            if needs == Needs.IMAGES:
                plan.stamps |= _stamps(
                    filter(None, (roi.image(subject) for roi in settings.rois.values()))
                )
            plan.subjects[subject] = inputs
    if (table := settings.bids_dir / "participants.tsv").is_file():
        plan.stamps |= _stamps([table])
    folders = (settings.bids_dir, derivatives_root(settings.derivatives_dir))
    plan.simulated = any(GENERATOR in _makers(folder) for folder in folders if folder != UNSET)
    return plan


def after_fmriprep(plan: Plan, subjects: Iterable[str]) -> None:
    """Fill in the files that did not exist when the plan was made."""
    problems = Problems()
    for subject in subjects:
        found = _found(plan.settings, subject, problems)
        plan.subjects[subject].runs, plan.subjects[subject].segmentation = (
            found.runs,
            found.segmentation,
        )
    problems.raise_any()


def _input_files(inputs: Inputs) -> Iterator[Path]:
    for run in inputs.runs:
        yield from filter(None, (run.bold, run.confounds, *run.sidecars, *run.raw_sidecars))
    yield from (path for _, _, path in inputs.events)
    yield from filter(None, [inputs.estimates, *inputs.raw])
    if inputs.segmentation:
        yield from (inputs.segmentation.image, *inputs.segmentation.transforms)


def _found(settings: Settings, subject: str, problems: Problems) -> Inputs:
    runs = find_runs(settings, subject)
    inputs = Inputs(
        runs=runs, events=[(run.task, run.name, run.events) for run in runs if run.events]
    )
    if any(roi.freesurfer for roi in settings.rois.values()):
        with problems.noted():
            inputs.segmentation = find_segmentation(settings, subject, runs[0])
    return inputs


def _find_estimates(settings: Settings, subject: str) -> Path | None:
    files = list_datatype(settings.bids_dir / f"sub-{subject}", "beh") if settings.study else []
    found = [f for f in files if task_of(settings, f) == STOCKS and f.extension == ".tsv"]
    return only(found).path if found else None


def _simulated(settings: Settings) -> dict[str, Inputs]:
    assert settings.simulation
    dataset, everyone = Dataset(settings.bids_dir), settings.simulation.subjects
    for label in sorted({*settings.participants, *settings.exclude.participants} - set(everyone)):
        raise InputError(
            f"There is no simulated sub-{label}. They run from {everyone[0]} to {everyone[-1]}."
        )
    subjects = {}
    for subject in settings.participants or everyone:
        runs = [dataset.run(subject, slot) for slot in schedule(settings.simulation)]
        runs = [run for run in runs if is_chosen(settings, as_file(run.bold))]
        events = [(run.task, run.name, run.events) for run in runs if run.events]
        segmentation = Segmentation(dataset.segmentation(subject))
        subjects[subject] = Inputs(
            runs=runs,
            events=events,
            estimates=dataset.estimates(subject),
            segmentation=segmentation,
        )
    return subjects


def _stamps(paths: Iterable[Path]) -> dict[Path, str]:
    """Size and time together notice a file that is replaced by an older one."""
    problems = Problems()
    stamps = {}
    for path in paths:
        try:
            status = path.stat()
            stamps[path] = f"{status.st_size} bytes, changed {status.st_mtime_ns}"
        except OSError as error:
            unfetched = f"its content is not here. Run: datalad get {shlex.quote(str(path))}"
            problems.add(
                f"{path}:"
                f" {unfetched if path.is_symlink() else f'{error.strerror}. Check the path.'}"
            )
    problems.raise_any()
    return stamps


def _makers(folder: Path) -> list[str]:
    """The programs that a BIDS folder says made it."""
    path = Layout(folder).description
    description = read_json(path) if path.is_file() else {}
    makers = description.get("GeneratedBy")
    return (
        [maker.get("Name", "") for maker in makers if isinstance(maker, dict)]
        if isinstance(makers, list)
        else []
    )


def _require_own_folder(settings: Settings) -> None:
    output = settings.output_dir
    if {"{", "}"} & set(str(output)):
        raise InputError(
            f"{output}: Snakemake cannot work in a path with braces. Choose another `output_dir`."
        )
    inputs = (
        settings.bids_dir,
        settings.derivatives_dir,
        derivatives_root(settings.derivatives_dir),
    )
    in_inputs = any(
        output == folder
        or any(p.parent == folder and p.name.startswith("sub-") for p in (output, *output.parents))
        for folder in inputs
    )
    anothers = Layout(output).description.exists() and "neuroreuse" not in _makers(output)
    if in_inputs or anothers or output.is_file():
        raise InputError(
            f"{output}: this holds other data, which are never written to. Choose a new"
            " `output_dir`."
        )
