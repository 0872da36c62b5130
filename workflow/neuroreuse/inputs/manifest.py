"""Join a participant's preprocessed images to their events, confounds and sidecars."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

from neuroreuse.config.schema import Config
from neuroreuse.errors import InputError, Problems, suggest
from neuroreuse.inputs.names import (
    NIFTI,
    BidsFile,
    as_file,
    list_datatype,
    list_files,
    list_subjects,
    normal,
)
from neuroreuse.inputs.runs import Run

Lister = Callable[[Path], list[BidsFile]]
# Files that differ in these are different scans. In any other entity, they are one scan twice.
SEPARATE_SCANS = ("acq", "dir", "ce")


def derivatives_root(folder: Path) -> Path:
    """Before version 21, fMRIPrep wrote into a subfolder of its output folder."""
    return (
        folder / "fmriprep"
        if not list_subjects(folder) and (folder / "fmriprep").is_dir()
        else folder
    )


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
    images = [f for f in _chosen(config, derived) if is_preprocessed(f)]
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
    problems.raise_any()
    return runs


def find_events(config: Config, subject: str) -> list[tuple[str, str, Path]]:
    """Task, run name and path of each events file, for analyses that need no images."""
    outside_scanner = _chosen(config, list_datatype(config.bids_dir / f"sub-{subject}", "beh"))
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
    files = _chosen(config, list_datatype(config.bids_dir / f"sub-{subject}", "func"))
    return [f for f in files if is_events(f) or (f.suffix == "bold" and f.extension in NIFTI)]


def task_of(config: Config, file: BidsFile) -> str:
    task = file.entities.get("task", "")
    return config.rename.tasks.get(task, task)


def group_by_run(config: Config, files: Iterable[BidsFile]) -> dict[str, list[BidsFile]]:
    """Files by run name, in the order of sessions and run numbers."""
    several = [
        key for key, values in config.entities.items() if key in SEPARATE_SCANS and len(values) > 1
    ]
    groups = defaultdict(list)
    for file in sorted(files, key=_order):
        keys = [key for key in file.entities if key in ("ses", "task", "run", *several)]
        groups["_".join(f"{key}-{file.entities[key]}" for key in keys)].append(file)
    return groups


def only(versions: list[BidsFile]) -> BidsFile:
    """The one file for a purpose, or an error that names the setting that picks one."""
    first, *others = versions
    if not others:
        return first
    both = f"{first.path} and {others[0].path.name} could both be used"
    for key in first.entities | others[0].entities:
        values = [file.entities.get(key, "n/a") for file in (first, others[0])]
        if values[0] != values[1]:
            keep_both = f", or keep both as runs with [{', '.join(values)}]" * (
                key in SEPARATE_SCANS
            )
            raise InputError(f"{both}. Choose with `entities: {{{key}: {values[0]}}}`{keep_both}.")
    raise InputError(f"{both}. Move one of them away.")


def is_chosen(config: Config, file: BidsFile) -> bool:
    """Whether the config asks for a file's run. An entity that a file lacks doesn't rule it out."""
    return (
        all(
            file.entities[key] in {normal(key, value) for value in values}
            for key, values in config.entities.items()
            if key in file.entities
        )
        and not any(file.has(as_file(Path(pattern)).entities) for pattern in config.skip_runs)
        and task_of(config, file) in config.tasks
    )


def _chosen(config: Config, files: list[BidsFile]) -> list[BidsFile]:
    return [file for file in files if is_chosen(config, file)]


def _order(file: BidsFile) -> tuple[str, ...]:
    return tuple(file.entities.get(key, "").rjust(32, "0") for key in ("ses", "task", "run"))


def is_preprocessed(file: BidsFile) -> bool:
    return file.suffix == "bold" and file.extension in NIFTI and file.has({"desc": "preproc"})


def is_events(file: BidsFile) -> bool:
    return file.suffix == "events" and file.extension == ".tsv"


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
