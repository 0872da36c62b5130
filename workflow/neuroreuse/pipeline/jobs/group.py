"""The group's tests, and the region-by-prediction table."""

from functools import cache

import pandas as pd

from neuroreuse.gem.behaviour.game import MEASURES
from neuroreuse.group.clusters import clusters
from neuroreuse.group.contrasts import Sample
from neuroreuse.group.correlations import Measure, correlations
from neuroreuse.group.predictions import predictions
from neuroreuse.group.statistics import participant_values, statistics
from neuroreuse.inputs.events import number_column
from neuroreuse.inputs.participants import participant_measure
from neuroreuse.pipeline.gathering import gather, included
from neuroreuse.pipeline.jobs import Job
from neuroreuse.pipeline.plan import Plan
from neuroreuse.tsv import read_tsv, write_tsv


def run(job: Job) -> None:
    plan, tests = job.plan, job.plan.settings.group_tests()
    subjects = included(plan)
    timecourses = gather(plan, "timecourses", subjects)
    sample = Sample(timecourses, plan.settings.readouts)
    tested = statistics(sample, tests)
    correlated, points = correlations(sample, tests, _measure(plan, subjects))
    tables = {
        "timecourses": timecourses,
        "averages": participant_values(sample, tests),
        "statistics": tested,
        "clusters": clusters(sample, tests, plan.settings.seed),
        "correlations": correlated,
        "brain_behaviour": points,
        "predictions": predictions(tested, tests),
        "confusion": gather(plan, "confusion", subjects),
        "training": gather(plan, "training", plan.subjects),
    }
    for name, table in tables.items():
        write_tsv(plan.layout.group(name), table, plan.simulated)


def _measure(plan: Plan, subjects: list[str]) -> Measure:
    @cache
    def tables(subject: str) -> tuple[pd.DataFrame, pd.DataFrame]:
        files = plan.layout.subject(subject)
        events = read_tsv(files.table("events"), numbers=["onset", "duration"])
        return events.assign(bids_file=files.table("events")), read_tsv(files.table("roles"))

    @cache
    def measure(name: str, readout: str, level: str, role: str) -> pd.Series:
        if plan.settings.study and name in MEASURES:
            return read_tsv(plan.layout.group("behaviour")).set_index("subject")[name]
        if not any(name in tables(subject)[0] for subject in subjects):
            return participant_measure(plan.settings.bids_dir, name)
        means = {}
        for subject in subjects:
            events, roles = tables(subject)
            behind = roles.event[
                (roles.readout == readout) & (roles.level == level) & (roles.role == role)
            ]
            means[subject] = pd.Series(number_column(events.iloc[behind.unique()], name)).mean()
        return pd.Series(means)

    return measure
