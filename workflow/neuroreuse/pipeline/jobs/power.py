"""The share of simulated studies with each tick, and a page of it."""

import pandas as pd

from neuroreuse.gem.simulate.figures import power_section
from neuroreuse.gem.simulate.power import power_table
from neuroreuse.pipeline.jobs import Job
from neuroreuse.report.page import write_page
from neuroreuse.report.table import SIMULATED
from neuroreuse.tsv import read_tsv, write_tsv


def run(job: Job) -> None:
    layout, count = job.plan.layout, job.plan.settings.power.studies
    table = power_table(
        pd.concat(
            (read_tsv(layout.part("power", str(i + 1))) for i in range(count)), ignore_index=True
        )
    )
    write_tsv(layout.group("power"), table, simulated=True)
    write_page(layout.page("power"), "Planning a study", [power_section(table)], SIMULATED)
