"""The frozen plan: settings and input files, fixed once before any job starts.

Jobs read nothing else, so a config that is edited while they queue cannot be half applied.
"""

from enum import IntEnum
from functools import cached_property
from hashlib import sha256
from pathlib import Path

from pydantic import BaseModel

from neuroreuse.inputs.runs import Run
from neuroreuse.inputs.segmentation import Segmentation
from neuroreuse.layout import Layout
from neuroreuse.pipeline.settings import Settings
from neuroreuse.pipeline.sizes import Size


class Needs(IntEnum):
    """How much of the data the requested targets read."""

    NOTHING = 0
    EVENTS = 1
    IMAGES = 2


class Inputs(BaseModel):
    """One participant's files."""

    runs: list[Run] = []
    events: list[tuple[str, str, Path]] = []  # task, run name, file
    raw: list[Path] = []  # images that fMRIPrep is yet to preprocess
    estimates: Path | None = None
    segmentation: Segmentation | None = None


class Plan(BaseModel):
    settings: Settings
    needs: Needs
    subjects: dict[str, Inputs] = {}
    stamps: dict[Path, str] = {}  # size and time of change of every input file
    extras: list[str] = []  # analyses that were asked for, now or before
    simulated: bool
    code: str
    sizes: dict[str, Size] = {}  # measured by the checks, and no part of the plan's name

    def size(self, subject: str | None) -> Size:
        simulation = self.settings.simulation
        return Size.simulated(simulation) if simulation else self.sizes.get(subject or "", Size())

    @property
    def layout(self) -> Layout:
        return Layout(self.settings.output_dir)

    @property
    def excludes_by_motion(self) -> bool:
        return self.settings.exclude.flagged and self.needs == Needs.IMAGES

    @cached_property
    def path(self) -> Path:
        digest = sha256(self.model_dump_json(exclude={"sizes"}).encode()).hexdigest()
        return self.layout.plans / f"{digest[:16]}.json"

    @classmethod
    def load(cls, path: Path) -> "Plan":
        return cls.model_validate_json(path.read_bytes())
