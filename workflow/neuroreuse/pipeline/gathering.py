"""Participants' tables, brought together for the group steps."""

from collections.abc import Iterable

import pandas as pd

from neuroreuse.pipeline.plan import Plan
from neuroreuse.tsv import by_subject, read_tsv


def included(plan: Plan) -> list[str]:
    table = read_tsv(plan.layout.group("participants"))
    return list(table.subject[~table.excluded])


def parts(plan: Plan, analysis: str, numbers: list[str] | None = None) -> dict[str, pd.DataFrame]:
    """The included participants' shares of an extra analysis."""
    return {
        subject: read_tsv(plan.layout.part(analysis, subject), numbers)
        for subject in included(plan)
    }


def gather(plan: Plan, name: str, subjects: Iterable[str]) -> pd.DataFrame:
    return by_subject({s: read_tsv(plan.layout.subject(s).table(name)) for s in subjects})
