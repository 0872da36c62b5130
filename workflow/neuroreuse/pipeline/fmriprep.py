"""Running fMRIPrep on raw BIDS data, through the user's own container command."""

import shlex
from pathlib import Path
from typing import Annotated

from pydantic import Field, field_validator

from neuroreuse.config.fields import OneOrMore, Section
from neuroreuse.config.schema import Config


class Fmriprep(Section):
    command: str
    license: Path | None = None
    options: OneOrMore[str] = []
    threads: Annotated[int, Field(ge=1)] = 8
    mem_mb: Annotated[int, Field(ge=1000)] = 32_000
    hours: Annotated[int, Field(ge=1)] = 48

    @field_validator("command")
    @classmethod
    def _is_a_command(cls, command: str) -> str:
        if not shlex.split(command):
            raise ValueError("give the command that starts fMRIPrep")
        return command


def work_folder(config: Config, subject: str) -> Path:
    return config.output_dir / "work" / f"fmriprep-{subject}"


def command_line(config: Config, fmriprep: Fmriprep, subject: str, threads: int) -> list[str]:
    """The words of the command. No shell sees them, so paths need no quoting."""
    start = shlex.split(fmriprep.command)
    for key in ("bids_dir", "output_dir"):
        start = [word.replace(f"{{{key}}}", str(getattr(config, key))) for word in start]
    modifiers = [
        f"{key}-{values[0]}" for key, values in config.entities.items() if key in ("cohort", "res")
    ]
    options = {
        "--participant-label": subject,
        "--output-spaces": ":".join([config.space, *modifiers]),
        "--nprocs": threads,
        "--mem-mb": fmriprep.mem_mb,
        "--work-dir": work_folder(config, subject),
        "--fs-license-file": fmriprep.license,
    }
    named = [word for option in options.items() if option[1] for word in option]
    folders = [config.bids_dir, config.derivatives_dir]
    return list(map(str, [*start, *folders, "participant", *named, "--notrack", *fmriprep.options]))
