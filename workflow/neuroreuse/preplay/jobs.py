"""One method and seed in mazes or in Craftax, and the measures, tests and report of them all."""

import os
from pathlib import Path

import pandas as pd

from neuroreuse.errors import InputError
from neuroreuse.preplay import measures
from neuroreuse.preplay.mazes import WIDTH, draw_mazes
from neuroreuse.preplay.methods import LEARNERS
from neuroreuse.preplay.scaling import scaling_section
from neuroreuse.preplay.search import searched
from neuroreuse.preplay.sections import maze_sections
from neuroreuse.preplay.settings import Training
from neuroreuse.preplay.trials import COLUMNS, HUMANS, read_trials, spell_path
from neuroreuse.report.page import write_page
from neuroreuse.seeds import generator
from neuroreuse.stages.job import Job
from neuroreuse.tsv import read_tsv, write_tsv

SEARCHES = 10  # of each trial, since a planner shuffles its moves. A network's trials are all alike
ENVIRONMENT = {
    # A job has one core. Left alone, XLA starts a thread for every core of the node.
    "NPROC": "1",
    "XLA_FLAGS": "--xla_cpu_multi_thread_eigen=false --xla_gpu_deterministic_ops=true",
}


def maze_trials(job: Job) -> None:
    seed, (method, repeat), rows = job.config.seed, job.item.split("-"), []
    for name, maze in draw_mazes(seed, repeat, job.get("names")).items():
        rng, trials = generator(seed, "learning", name, repeat), maze.trials
        if method in LEARNERS:
            _start_jax(job, gpu=False)
            from neuroreuse.preplay.in_mazes import learned

            outcomes = learned(method, maze, trials, job.get("training", Training), rng)
        else:
            outcomes = searched(method, trials := trials * SEARCHES, rng)
        for trial, (path, success, rt) in zip(trials, outcomes, strict=True):
            cells = spell_path(divmod(cell, WIDTH) for cell in path)
            rows.append((repeat, name, trial.probe.condition, trial.phase, success, rt, cells))
    _write(job, "mazes", pd.DataFrame(rows, columns=COLUMNS).assign(method=method))


def world_trials(job: Job) -> None:
    _start_jax(job, job.get("gpu"))
    from neuroreuse.preplay.checkpoints import Checkpoint
    from neuroreuse.preplay.in_craftax import run_craftax

    method, repeat, size = job.item.split("-")
    checkpoint = Checkpoint(job.checkpoint, job.digest, job.get("checkpoint_minutes"))
    amounts = int(repeat), int(size), job.get("unseen"), job.get("training", Training)
    table = run_craftax(method, *amounts, job.config.seed, checkpoint)
    _write(job, "worlds", table.assign(method=method, subject=repeat))
    job.checkpoint.unlink(missing_ok=True)


def _start_jax(job: Job, gpu: bool) -> None:
    os.environ.update(ENVIRONMENT | dict(os.environ))
    import jax

    # Compiling takes up to a minute, and is the same for every seed.
    jax.config.update("jax_compilation_cache_dir", str(job.layout.root / ".snakemake" / "jax"))
    if not gpu:
        jax.config.update("jax_platforms", "cpu")
    elif jax.default_backend() == "cpu":
        raise InputError(
            "`preplay.worlds.gpu` is set, but JAX finds no GPU. Install one of its GPU builds, such"
            " as 'jax[cuda12]', or set `gpu: false`."
        )


def _write(job: Job, kind: str, table: pd.DataFrame) -> None:
    write_tsv(job.layout.part("preplay", f"{kind}-{job.item}"), table, simulated=True)


def preplay(job: Job) -> None:
    layout, humans = job.layout, job.get("humans", Path | None)
    in_mazes, in_worlds = (
        [read_tsv(layout.part("preplay", f"{kind}-{item}")) for item in job.get(kind)]
        for kind in ("mazes", "worlds")
    )
    people = [read_trials(humans).assign(method=HUMANS)] if humans else []
    tables, sections = {}, []
    if in_mazes or people:
        trials = measures.score(pd.concat([*in_mazes, *people], ignore_index=True))
        subjects = measures.by_subject(trials)
        tables = {"trials": trials, "subjects": subjects, "tests": measures.tests(subjects)}
        sections = maze_sections(
            trials, subjects, tables["tests"], draw_mazes(job.config.seed, "1", job.get("names"))
        )
    if in_worlds:
        tables["worlds"] = pd.concat(in_worlds, ignore_index=True)
        sections.append(scaling_section(tables["worlds"]))

    folder = layout.page("preplay").parent
    for name, table in tables.items():
        source = table.method.map(lambda method: "human" if method == HUMANS else "simulated")
        write_tsv(folder / f"{name}.tsv", table.assign(data=source))
    banner = "SIMULATED AGENTS: only rows marked as people are of people."
    write_page(
        layout.page("preplay"),
        "Multitask Preplay",
        sections,
        banner if in_mazes or in_worlds else "",
    )
