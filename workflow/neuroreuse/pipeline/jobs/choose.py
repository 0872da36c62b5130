"""Each participant's lag and smoothing, from the validation scores."""

from neuroreuse.decoding.validation import SETTING_COLUMNS, choose_settings
from neuroreuse.pipeline.gathering import gather, included
from neuroreuse.pipeline.jobs import Job
from neuroreuse.tsv import stack, write_tsv


def run(job: Job) -> None:
    plan = job.plan
    scores = gather(plan, "validation", plan.subjects)
    chosen = (
        choose_settings(scores, name, decoder, list(plan.subjects), included(plan))
        for name, decoder in plan.settings.tuned.items()
    )
    write_tsv(plan.layout.group("settings"), stack(chosen, SETTING_COLUMNS), plan.simulated)
    write_tsv(plan.layout.group("validation"), scores, plan.simulated)
