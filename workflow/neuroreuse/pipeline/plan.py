"""A config and the input files that it names. Files are looked for only when they are needed."""

import shlex
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass, replace
from functools import cache, cached_property
from pathlib import Path

from pydantic import BaseModel

from neuroreuse import registry
from neuroreuse.config.data import Roi
from neuroreuse.config.schema import UNSET, Config
from neuroreuse.config.spaces import sides
from neuroreuse.data.finding import Awaited, find_inputs
from neuroreuse.data.manifest import (
    derivatives_root,
    find_events,
    find_subjects,
    raw_sidecars,
    run_table,
)
from neuroreuse.data.names import list_files
from neuroreuse.data.runs import Inputs
from neuroreuse.errors import Problems
from neuroreuse.files import read_json
from neuroreuse.layout import SIMULATOR, Layout


class Plan:
    """Nothing here raises on a bad input: faults wait in ``problems`` until a check asks."""

    def __init__(self, config: Config, subjects: list[str] | None = None) -> None:
        self.config, self.search, self.study = config, config.search, registry.study(config.study)
        self.layout = Layout(config.output_dir)
        self.simulation = self.study.simulated(config)
        self.problems = {"sample": Problems(), "events": Problems(), "images": Problems()}
        self.behaviour, self.inputs = cache(self._behaviour), cache(self._inputs)
        self.subjects = subjects or list(self.simulation[0] if self.simulation else [])
        if not self.subjects:
            with self.problems["sample"].noted():
                self.subjects = find_subjects(config)

    def _behaviour(self, subject: str) -> Inputs:
        """A participant's events and the study's own files, found without any image."""
        if self.simulation:
            return self.simulation[0][subject]
        with self.problems["events"].noted():
            own = self.study.own_files(self.config, subject)
            return _present(Inputs(events=find_events(self.search, subject), own=own))
        return Inputs()

    def _inputs(self, subject: str) -> Inputs:
        """A participant's runs, each with its files."""
        if self.simulation or self.config.fmriprep:
            return self.behaviour(subject)
        with self.problems["images"].noted():
            found = find_inputs(self.search, subject, self.problems["images"])
            found = replace(found, own=self.study.own_files(self.config, subject))
            return self._fetched(found, self.rois(subject))
        return Inputs()

    def _fetched(self, found: Inputs, rois: dict[str, Roi]) -> Inputs:
        """Without the files that are not there, so that the others can still be checked."""

        def is_there(part: object) -> bool:
            with self.problems["images"].noted():
                return bool(_present([part]))
            return False

        is_there(rois)
        runs = list(filter(is_there, found.runs))
        return Inputs(
            runs,
            [(run.task, run.name, run.events) for run in runs if run.events],
            found.segmentation if is_there(found.segmentation) else None,
            found.own if is_there(found.own) else {},
            complete=found.complete and len(runs) == len(found.runs),
        )

    # What rules put into a job's settings. Each takes a participant.

    def rois(self, subject: str) -> dict[str, Roi]:
        return {name: roi.of(subject) for name, roi in self.config.rois.items()}

    def images(self, subject: str) -> Inputs | Awaited:
        if self.config.fmriprep:
            top, own = self.config.bids_dir, f"sub-{subject}/**/*_bold.json"
            return Awaited(self.search, sorted([*top.glob("*_bold.json"), *top.glob(own)]))
        found = self.inputs(subject)
        return Inputs([replace(run, events=None) for run in found.runs], [], found.segmentation)

    def anatomy(self, subject: str) -> Inputs | Awaited:
        """The first run's image, which gives the grid, and the segmentation."""
        if isinstance(images := self.images(subject), Awaited):
            return images
        tables: dict = {"confounds": None, "confounds_sidecar": None}
        bare = [replace(r, sidecars=(), raw_sidecars=(), **tables) for r in images.runs[:1]]
        return replace(images, runs=bare)

    def raw_images(self, subject: str) -> list[Path]:
        return sorted((self.config.bids_dir / f"sub-{subject}").glob("**/sub-*.nii*"))

    def events(self, subject: str | None) -> dict[str, list]:
        return {s: self.inputs(s).events for s in self._chosen(subject)}

    def games(self, subject: str | None) -> dict[str, list]:
        return {s: self.behaviour(s).events for s in self._chosen(subject)}

    def own_files(self, subject: str | None) -> dict[str, dict[str, Path]]:
        return {s: self.behaviour(s).own for s in self._chosen(subject)}

    @property
    def has_events(self) -> bool:
        """Whether there are events of the user's own, and not only a study that agents can play."""
        return not (self.config.study and (self.simulation or self.config.bids_dir == UNSET))

    def designs(self, _: object = None) -> dict[str, Inputs]:
        """Everyone's events, with the raw and derived sidecars that give their TR."""
        found, listed = {}, cache(list_files)
        for subject in self.subjects if self.has_events else []:
            events = self.behaviour(subject).events
            sidecars = {name: raw_sidecars(self.search, path, listed) for _, name, path in events}
            for run in self.inputs(subject).runs if self.config.derivatives_dir != UNSET else []:
                sidecars[run.name] = (*run.raw_sidecars, *run.sidecars)
            found[subject] = Inputs(events=events, sidecars=sidecars)
        return found

    def run_tables(self, _: None) -> dict[str, list]:
        return {s: run_table(self.search, self.inputs(s).runs) for s in self.subjects}

    def _chosen(self, subject: str | None) -> list[str]:
        return [subject] if subject else self.subjects

    @cached_property
    def participants_table(self) -> Path | None:
        path = self.config.bids_dir / "participants.tsv"
        return (
            path if self.config.bids_dir != UNSET and (self.simulation or path.is_file()) else None
        )

    @cached_property
    def simulated(self) -> bool:
        """Whether the data are simulated, here or by an earlier run."""
        folders = {self.config.bids_dir, derivatives_root(self.config.derivatives_dir)} - {UNSET}
        with self.problems["sample"].noted():
            return bool(self.simulation) or any(SIMULATOR in makers(f) for f in folders)
        return False

    def is_made(self, path: Path) -> bool:
        """Whether a rule of the workflow makes this input."""
        return bool(self.simulation) and path.is_relative_to(self.layout.sourcedata)


def paths_in(value: object) -> Iterator[Path]:
    """Every path in a value, however deep."""
    if isinstance(value, Path):
        yield from sides(value)
    elif isinstance(value, BaseModel | Mapping):
        yield from paths_in(list(dict(value).values()))
    elif is_dataclass(value):
        yield from paths_in([getattr(value, field.name) for field in fields(value)])
    elif isinstance(value, list | tuple):
        yield from (path for item in value for path in paths_in(item))


def _present[Found](found: Found) -> Found:
    problems = Problems()
    for path in paths_in(found):
        try:
            path.stat()
        except OSError as error:
            unfetched = f"its content is not here. Run: datalad get {shlex.quote(str(path))}"
            why = unfetched if path.is_symlink() else f"{error.strerror}. Check the path."
            problems.add(f"{path}: {why}")
    problems.raise_any()
    return found


def makers(folder: Path) -> list[str]:
    """The programs that a BIDS folder says made it."""
    path = Layout(folder).description
    listed = read_json(path).get("GeneratedBy") if path.is_file() else None
    return (
        [m.get("Name", "") for m in listed if isinstance(m, dict)]
        if isinstance(listed, list)
        else []
    )
