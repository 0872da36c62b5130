"""The brain that every simulated participant's is made from."""

from neuroreuse.gem.simulate.dataset import write_template
from neuroreuse.gem.simulate.layout import Dataset
from neuroreuse.pipeline.jobs import Job


def run(job: Job) -> None:
    write_template(Dataset(job.plan.settings.bids_dir))
