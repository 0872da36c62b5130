"""fMRIPrep on one participant's raw data."""

import shutil
import subprocess

from neuroreuse.errors import InputError
from neuroreuse.pipeline.fmriprep import command_line, work_folder
from neuroreuse.pipeline.jobs import Job


def run(job: Job) -> None:
    settings = job.plan.settings
    assert settings.fmriprep
    work = work_folder(settings, job.item)
    for folder in (work, settings.derivatives_dir):
        folder.mkdir(parents=True, exist_ok=True)
    command = command_line(settings, settings.fmriprep, job.item, job.threads)
    try:
        status = subprocess.run(command, check=False).returncode
    except OSError as error:
        raise InputError(f"{command[0]}: {error.strerror}. Check `fmriprep.command`.") from None
    if status:
        raise InputError(
            f"fMRIPrep failed on sub-{job.item} with status {status}; its own messages are above. "
            f"The next run resumes from {work}."
        )
    shutil.rmtree(work, ignore_errors=True)
