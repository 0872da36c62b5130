"""The rate of ticks in each calibration scenario."""

import pandas as pd

from neuroreuse.gem.simulate.calibration import tick_rates
from neuroreuse.pipeline.jobs import Job
from neuroreuse.tsv import read_tsv, write_tsv


def run(job: Job) -> None:
    layout, count = job.plan.layout, job.plan.settings.calibration.studies
    studies = pd.concat(read_tsv(layout.part("calibration", str(i + 1))) for i in range(count))
    write_tsv(layout.group("calibration"), tick_rates(studies), simulated=True)
