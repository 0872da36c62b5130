"""Which class is in which volume of each participant's pattern images."""

from neuroreuse.pipeline.gathering import parts
from neuroreuse.pipeline.jobs import Job
from neuroreuse.tsv import by_subject, write_tsv


def run(job: Job) -> None:
    write_tsv(
        job.plan.layout.group("patterns"),
        by_subject(parts(job.plan, "patterns")),
        job.plan.simulated,
    )
