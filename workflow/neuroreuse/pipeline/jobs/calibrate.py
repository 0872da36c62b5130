"""One simulated study of each calibration scenario."""

from neuroreuse.gem.simulate.calibration import simulate_study
from neuroreuse.pipeline.jobs import Job
from neuroreuse.tsv import write_tsv


def run(job: Job) -> None:
    settings = job.plan.settings
    study = simulate_study(settings.calibration, settings.seed, int(job.item))
    write_tsv(job.plan.layout.part("calibration", job.item), study, simulated=True)
