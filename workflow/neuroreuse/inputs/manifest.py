"""Join a participant's preprocessed images to their events, confounds and sidecars."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from neuroreuse.config.schema import Config
from neuroreuse.errors import InputError, Problems, suggest
from neuroreuse.inputs.choosing import (
    SEPARATE_SCANS,
    chosen,
    group_by_run,
    is_events,
    is_preprocessed,
    only,
    task_of,
)
from neuroreuse.inputs.names import (
    NIFTI,
    BidsFile,
    list_datatype,
    list_files,
    list_subjects,
)
from neuroreuse.inputs.runs import Run

Lister = Callable[[Path], list[BidsFile]]


def derivatives_root(folder: Path) -> Path:
    """Before version 21, fMRIPrep wrote into a subfolder of its output folder."""
    nested = folder / "fmriprep"
    return nested if nested.is_dir() and not list_subjects(folder) else folder


def find_subjects(config: Config, images: bool = True) -> list[str]:
    """The chosen participants or, by default, everyone in either folder."""
    roots = {"bids_dir": config.bids_dir}
    if images:
        roots["derivatives_dir"] = derivatives_root(config.derivatives_dir)
    found: set[str] = set()
    for key, root in roots.items():
        if not (subjects := list_subjects(root)):
            raise InputError(f"{root}: there are no sub-* folders here. Check `{key}`.")
        found.update(subjects)
    for key, labels in (
        ("participants", config.participants),
        ("exclude", config.exclude.participants),
    ):
        for label in sorted(set(labels) - found):
            raise InputError(
                f"{config.bids_dir}: `{key}` names sub-{label}, who is not here."
                f" {suggest(label, sorted(found))}"
            )
    return sorted(config.participants or found)


def find_runs(config: Config, subject: str) -> list[Run]:
    """Every run of the config's tasks. One that cannot be used is an error, never a gap."""
    root = derivatives_root(config.derivatives_dir)
    derived = list_datatype(root / f"sub-{subject}", "func")
    images = [f for f in chosen(config, derived) if is_preprocessed(f)]
    in_space = [f for f in images if f.entities.get("space", "func") == config.space]
    if not in_space:
        raise InputError(_why_no_images(config, root / f"sub-{subject}", derived))
    listed = cache(list_files)

    problems = Problems()
    runs = []
    for name, versions in group_by_run(config, in_space).items():
        with problems.noted():
            image = only(versions)
            runs.append(_join(config, name, image, root, derived, listed))
    with problems.noted():
        _require_every_run(config, subject, in_space)
        _require_one_anatomy(config, root / f"sub-{subject}", runs)
    problems.raise_any()
    return runs


def find_events(config: Config, subject: str) -> list[tuple[str, str, Path]]:
    """Task, run name and path of each events file, for analyses that need no images."""
    outside_scanner = chosen(config, list_datatype(config.bids_dir / f"sub-{subject}", "beh"))
    runs = group_by_run(config, filter(is_events, raw_runs(config, subject) or outside_scanner))
    if not runs:
        raise InputError(
            f"{config.bids_dir / f'sub-{subject}'}: there is no events file of task "
            f"{' or '.join(config.event_tasks)}. Check `rename.tasks`, or choose who is analysed "
            "with `participants`."
        )
    return [(task_of(config, files[0]), name, only(files).path) for name, files in runs.items()]


def raw_runs(config: Config, subject: str) -> list[BidsFile]:
    """The events files and raw images that show which runs a participant had."""
    files = chosen(config, list_datatype(config.bids_dir / f"sub-{subject}", "func"))
    return [f for f in files if is_events(f) or (f.suffix == "bold" and f.extension in NIFTI)]


def _join(
    config: Config, name: str, image: BidsFile, root: Path, derived: list[BidsFile], listed: Lister
) -> Run:
    def inherited(top: Path, suffix: str, extension: str) -> list[BidsFile]:
        parts = image.path.parent.relative_to(root).parts
        folders = [top.joinpath(*parts[:depth]) for depth in range(len(parts) + 1)]
        return [
            file
            for folder in folders
            for file in sorted(listed(folder), key=lambda file: len(file.entities))
            if (file.suffix, file.extension) == (suffix, extension)
            and file.applies_to(image.entities)
        ]

    task = task_of(config, image)
    events = inherited(config.bids_dir, "events", ".tsv") if task in config.event_tasks else []
    if task in config.event_tasks and not events:
        raise InputError(
            f"{image.path}: {config.bids_dir} has no events file for this run. Add one, or leave "
            f"the run out with `skip_runs: [sub-{image.entities['sub']}_{name}]`."
        )
    as_confounds = image.entities | {"desc": "confounds"}
    confounds = [
        file
        for file in derived
        if file.suffix in ("timeseries", "regressors")
        and file.extension == ".tsv"
        and file.applies_to(as_confounds)
        and file.has({key: as_confounds.get(key) for key in ("ses", "task", "run", "desc")})
    ]
    return Run(
        name=name,
        session=image.entities.get("ses", ""),
        task=task,
        run=image.entities.get("run", ""),
        bold=image.path,
        confounds=only(confounds).path if confounds else None,
        events=_most_specific(events),
        sidecars=tuple(file.path for file in inherited(root, "bold", ".json")),
        raw_sidecars=tuple(file.path for file in inherited(config.bids_dir, "bold", ".json")),
    )


def _most_specific(files: list[BidsFile]) -> Path | None:
    if not files:
        return None
    last = files[-1]
    rivals = [f for f in files if (f.path.parent, f.entities) == (last.path.parent, last.entities)]
    return only(rivals).path


def _require_every_run(config: Config, subject: str, images: list[BidsFile]) -> None:
    problems = Problems()
    for name, files in group_by_run(config, raw_runs(config, subject)).items():
        for file in files:
            scan = {
                k: v
                for k, v in file.entities.items()
                if k in ("ses", "task", "run", *SEPARATE_SCANS)
            }
            if not any(image.has(scan) for image in images):
                problems.add(
                    f"{file.path}: this run has no preprocessed image in space {config.space}. Run "
                    f"fMRIPrep on it, or leave it out with `skip_runs: [sub-{subject}_{name}]`."
                )
                break
    present = {task_of(config, image) for image in images}
    for name, decoder in config.decoders.items():
        needed = [] if decoder.optional else [decoder.task, *config.applied_tasks(name)]
        for task in sorted(set(needed) - present):
            problems.add(
                f"{config.bids_dir / f'sub-{subject}'}: there is no run of task '{task}'. Check the"
                " name (`rename.tasks` maps yours to it), or choose who is analysed with"
                " `participants`."
            )
    problems.raise_any()


def _require_one_anatomy(config: Config, folder: Path, runs: list[Run]) -> None:
    """Sessions with their own anatomy each have their own T1w space, even on the same grid."""
    references = [
        f
        for f in list_datatype(folder, "anat")
        if f.suffix == "T1w" and f.has({"desc": "preproc", "space": None})
    ]
    sessions = {file.entities.get("ses") for file in references} & {run.session for run in runs}
    if config.space == "T1w" and len(sessions) > 1:
        raise InputError(
            f"{folder}: each session has its own T1w space, so no decoder can pass between them. "
            "Set `space` to a standard one, or choose a session with `entities`."
        )


def _why_no_images(config: Config, folder: Path, derived: list[BidsFile]) -> str:
    images = [file for file in derived if is_preprocessed(file)]
    if any(file.suffix == "preproc" for file in derived):
        return f"{folder}: these names are from fMRIPrep 1.1 or older. Run fMRIPrep 1.2 or later."
    if not derived:
        return (
            f"{folder}: this participant has no preprocessed data. Run fMRIPrep, or choose who is "
            "analysed with `participants`."
        )
    if not images:
        return (
            f"{folder}: there is no desc-preproc_bold image, as after `--level minimal`. "
            "Run fMRIPrep with `--level full`."
        )
    tasks = sorted({task_of(config, file) for file in images})
    if not set(tasks) & set(config.tasks):
        return (
            f"{folder}: there is no run of task '{config.tasks[0]}'."
            f" {suggest(config.tasks[0], tasks)}"
        )
    spaces = sorted({file.entities.get("space", "func") for file in images})
    if config.space not in spaces:
        return (
            f"{folder}: no image is in space {config.space}. Set `space` to one of:"
            f" {', '.join(spaces)}."
        )
    return (
        f"{folder}: `entities` and `skip_runs` leave no run in space {config.space}. Loosen them."
    )
