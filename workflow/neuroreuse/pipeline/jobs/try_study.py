"""One simulated study at each point of the power grid."""

from neuroreuse.gem.simulate.power import simulate_study
from neuroreuse.pipeline.jobs import Job
from neuroreuse.tsv import write_tsv


def run(job: Job) -> None:
    settings = job.plan.settings
    study = simulate_study(settings.power, settings.seed, int(job.item))
    write_tsv(job.plan.layout.part("power", job.item), study, simulated=True)
