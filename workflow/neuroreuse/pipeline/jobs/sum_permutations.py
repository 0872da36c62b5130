"""p values for each participant, and for the group."""

from neuroreuse.extras.permutations import KEYS, summarise
from neuroreuse.pipeline.gathering import parts
from neuroreuse.pipeline.jobs import Job
from neuroreuse.tsv import write_tsv


def run(job: Job) -> None:
    plan = job.plan
    nulls = {
        subject: table.set_index([*KEYS, "roi", "time"]).astype(float)
        for subject, table in parts(plan, "permutations").items()
    }
    own, group = summarise(nulls)
    write_tsv(plan.layout.group("permutations_by_participant"), own, plan.simulated)
    write_tsv(plan.layout.group("permutations"), group, plan.simulated)
