"""Which files each run is read from."""

import pandas as pd

from neuroreuse.pipeline.jobs import Job
from neuroreuse.tsv import write_tsv

COLUMNS = ["subject", "session", "task", "run", "bids_run", "bold", "confounds", "events"]


def run(job: Job) -> None:
    plan, layout = job.plan, job.plan.layout
    rows = [
        (subject, r.session, r.task, r.run, r.name, r.bold, r.confounds, r.events)
        for subject, inputs in plan.subjects.items()
        for r in inputs.runs
    ]
    write_tsv(layout.manifest, pd.DataFrame(rows, columns=COLUMNS))
