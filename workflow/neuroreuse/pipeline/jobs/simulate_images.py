"""One simulated participant's anatomy, BOLD runs and confounds."""

from neuroreuse.gem.simulate.dataset import write_images
from neuroreuse.gem.simulate.layout import Dataset
from neuroreuse.pipeline.jobs import Job


def run(job: Job) -> None:
    settings = job.plan.settings
    assert settings.simulation
    write_images(Dataset(settings.bids_dir), settings.simulation, settings.seed, job.item)
