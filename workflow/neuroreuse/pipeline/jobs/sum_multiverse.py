"""The table under each specification, and the share that support each cell."""

from neuroreuse.extras.multiverse import shares, specifications
from neuroreuse.pipeline.gathering import parts
from neuroreuse.pipeline.jobs import Job
from neuroreuse.tsv import by_subject, write_tsv


def run(job: Job) -> None:
    plan = job.plan
    table = specifications(
        by_subject(parts(plan, "multiverse", numbers=["value", "null"])),
        plan.settings.group_tests(),
    )
    write_tsv(plan.layout.group("specifications"), table, plan.simulated)
    write_tsv(plan.layout.group("multiverse"), shares(table), plan.simulated)
