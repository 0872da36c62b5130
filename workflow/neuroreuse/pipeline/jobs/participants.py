"""Who is flagged, and who is left out of the group steps."""

import pandas as pd

from neuroreuse.errors import InputError
from neuroreuse.gem.exclusion import day_scores, flags
from neuroreuse.gem.task import GAME
from neuroreuse.pipeline.jobs import Job
from neuroreuse.pipeline.participant import Participant
from neuroreuse.tsv import read_tsv, write_tsv


def run(job: Job) -> None:
    plan, exclude = job.plan, job.plan.settings.exclude
    stores = {subject: plan.layout.subject(subject).store() for subject in plan.subjects}
    runs = pd.concat(
        _runs(read_tsv(store.volumes).assign(subject=s)) for s, store in stores.items()
    )
    voxels = pd.concat(
        _voxels(read_tsv(store.voxels).assign(subject=s)) for s, store in stores.items()
    )
    write_tsv(plan.layout.group("runs"), runs, plan.simulated)
    write_tsv(plan.layout.group("voxels"), voxels, plan.simulated)

    table = runs.groupby("subject", sort=False).agg(
        runs=("bids_run", "size"),
        volumes=("volumes", "sum"),
        volumes_left_out=("volumes_left_out", "sum"),
        framewise_displacement=("framewise_displacement", "mean"),
    )
    reasons = pd.Series("", table.index, object)
    if plan.settings.study:
        scores = pd.DataFrame(
            [day_scores(Participant(plan, s).events) for s in table.index], table.index
        )
        motion = runs[runs.task == GAME].groupby("subject").framewise_displacement.agg(list)
        table, reasons = table.join(scores), flags(scores, motion.to_dict())
    named = table.index.isin(exclude.participants)
    table["flagged"] = reasons != ""
    table["excluded"] = named | (table.flagged & exclude.flagged)
    table["reason"] = reasons.mask(named & ~table.flagged, "named in `exclude.participants`")
    if table.excluded.all():
        raise InputError("`exclude` leaves nobody. Shorten it.")
    write_tsv(plan.layout.group("participants"), table.reset_index(), plan.simulated)


def _runs(volumes: pd.DataFrame) -> pd.DataFrame:
    by_run = volumes.assign(left_out=~volumes.kept).groupby(
        ["subject", "task", "bids_run"], sort=False
    )
    return by_run.agg(
        volumes=("volume", "size"),
        volumes_left_out=("left_out", "sum"),
        framewise_displacement=("framewise_displacement", "mean"),
    ).reset_index()


def _voxels(voxels: pd.DataFrame) -> pd.DataFrame:
    by_roi = voxels.groupby(["subject", "roi"], sort=False).usable
    return by_roi.agg(voxels="size", usable="sum").reset_index()
