"""A report of behaviour alone."""

from neuroreuse.gem.behaviour.figures import behaviour_sections
from neuroreuse.pipeline.jobs import Job
from neuroreuse.report.page import write_page
from neuroreuse.report.table import SIMULATED
from neuroreuse.results import Results


def run(job: Job) -> None:
    results = Results(job.plan.layout.root)
    page = job.plan.layout.page("behaviour")
    write_page(
        page,
        "The gem collector: behaviour",
        behaviour_sections(results),
        SIMULATED * results.simulated,
    )
