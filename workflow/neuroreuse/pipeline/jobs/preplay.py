"""Measures and tests of every model's and person's maze trials, and the Preplay report."""

import pandas as pd

from neuroreuse.pipeline.jobs import Job
from neuroreuse.pipeline.recipes import items
from neuroreuse.preplay import measures
from neuroreuse.preplay.mazes import draw_mazes
from neuroreuse.preplay.sections import maze_sections, scaling_section
from neuroreuse.preplay.trials import HUMANS, read_trials
from neuroreuse.report.page import write_page
from neuroreuse.tsv import read_tsv, write_tsv


def run(job: Job) -> None:
    plan, layout, humans = job.plan, job.plan.layout, job.plan.settings.preplay.humans
    in_mazes = [
        read_tsv(layout.part("preplay", f"mazes-{item}")) for item in items(plan, "maze_trials")
    ]
    in_worlds = [
        read_tsv(layout.part("preplay", f"worlds-{item}")) for item in items(plan, "world_trials")
    ]
    people = [read_trials(humans).assign(method=HUMANS)] if humans else []
    tables, sections = {}, []
    if in_mazes or people:
        trials = measures.score(pd.concat([*in_mazes, *people], ignore_index=True))
        subjects = measures.by_subject(trials)
        tables = {"trials": trials, "subjects": subjects, "tests": measures.tests(subjects)}
        sections = maze_sections(
            trials, subjects, tables["tests"], draw_mazes(plan.settings.seed, "1")
        )
    if in_worlds:
        tables["worlds"] = pd.concat(in_worlds, ignore_index=True)
        sections.append(scaling_section(tables["worlds"]))

    folder = layout.page("preplay").parent
    for stale in folder.glob("*.tsv"):
        stale.unlink()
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
