"""One method in one seed's mazes."""

from neuroreuse.pipeline.jobs import Job
from neuroreuse.preplay.experiments import run_mazes, share_compilations
from neuroreuse.preplay.mazes import draw_mazes
from neuroreuse.seeds import generator
from neuroreuse.tsv import write_tsv


def run(job: Job) -> None:
    settings, layout = job.plan.settings, job.plan.layout
    method, repeat = job.item.split("-")
    share_compilations(layout.root / ".snakemake" / "jax")
    mazes, rng = draw_mazes(settings.seed, repeat), generator(settings.seed, "learning", repeat)
    trials = run_mazes(method, mazes, settings.preplay.mazes.updates, rng)
    write_tsv(
        layout.part("preplay", f"mazes-{job.item}"),
        trials.assign(method=method, subject=repeat),
        simulated=True,
    )
