"""The simulated study's description and every participant's events."""

from neuroreuse.gem.simulate.dataset import write_description, write_events
from neuroreuse.gem.simulate.layout import Dataset
from neuroreuse.pipeline.jobs import Job


def run(job: Job) -> None:
    settings = job.plan.settings
    assert settings.simulation
    dataset = Dataset(settings.bids_dir)
    write_description(dataset, settings.simulation)
    for subject in settings.simulation.subjects:
        write_events(dataset, settings.simulation, settings.seed, subject)
