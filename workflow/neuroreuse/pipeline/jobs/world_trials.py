"""One method and one seed, from each number of training worlds to unseen ones."""

from neuroreuse.pipeline.jobs import Job
from neuroreuse.preplay.experiments import run_open_worlds, share_compilations
from neuroreuse.tsv import write_tsv


def run(job: Job) -> None:
    settings, layout = job.plan.settings, job.plan.layout
    method, repeat = job.item.split("-")
    share_compilations(layout.root / ".snakemake" / "jax")
    worlds = settings.preplay.worlds
    table = run_open_worlds(
        method, worlds.sizes, worlds.unseen, worlds.updates, settings.seed, int(repeat)
    )
    write_tsv(
        layout.part("preplay", f"worlds-{job.item}"),
        table.assign(method=method, subject=repeat),
        simulated=True,
    )
