"""The group's generalisation matrices, and their clusters."""

from neuroreuse.extras.generalisation import group_matrices
from neuroreuse.pipeline.gathering import parts
from neuroreuse.pipeline.jobs import Job
from neuroreuse.tsv import by_subject, write_tsv


def run(job: Job) -> None:
    plan, settings = job.plan, job.plan.settings
    table = group_matrices(
        by_subject(parts(plan, "generalisation")), settings.tests.permutations, settings.seed
    )
    write_tsv(plan.layout.group("generalisation"), table, plan.simulated)
