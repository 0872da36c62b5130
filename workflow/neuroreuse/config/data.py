"""Which data are read, and how they are cleaned."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, field_validator, model_validator

from neuroreuse.config.fields import Column, Name, OneOrMore, Section, Subject
from neuroreuse.inputs.freesurfer import label_numbers

Positive = Annotated[float, Field(gt=0)]


class Roi(Section):
    freesurfer: OneOrMore[str] = []
    mask: Path | None = None
    atlas: Path | None = None
    labels: OneOrMore[int] = []

    @field_validator("freesurfer")
    @classmethod
    def _known_labels(cls, names: list[str]) -> list[str]:
        label_numbers(names)
        return names

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if [bool(self.freesurfer), bool(self.mask), bool(self.atlas)].count(True) != 1:
            raise ValueError("give exactly one of freesurfer, mask and atlas")
        if bool(self.atlas) != bool(self.labels):
            raise ValueError("atlas and labels go together")
        return self

    def image(self, subject: str) -> Path | None:
        """The user's own mask or atlas for a participant."""
        path = self.mask or self.atlas
        return path and Path(str(path).replace("{subject}", subject))


class Rename(Section):
    """From the names in the user's files to the names in the analysis."""

    tasks: dict[str, Name] = {}
    columns: dict[Column, Column] = {}
    values: dict[Column, dict[str, str]] = {}


class Scrub(Section):
    framewise_displacement: Positive | None = None
    std_dvars: Positive | None = None


class Cleaning(Section):
    """One preprocessing variant. The main one's keys stand at the top of the config."""

    confounds: OneOrMore[Column] = ["motion"]
    high_pass: Annotated[float, Field(gt=0, le=0.1)] | None = None
    scrub: Scrub = Scrub()


class Exclude(Section):
    participants: OneOrMore[Subject] = []
    flagged: bool = False
