"""Participants' tables, brought together for the group steps."""

from collections.abc import Iterable

import pandas as pd

from neuroreuse.pipeline.plan import Plan
from neuroreuse.tsv import read_tsv, stack


def included(plan: Plan) -> list[str]:
    table = read_tsv(plan.layout.group("participants"))
    return list(table.subject[~table.excluded])


def gather(plan: Plan, name: str, subjects: Iterable[str]) -> pd.DataFrame:
    """One table of each participant, stacked under a first column ``subject``."""
    tables = [read_tsv(plan.layout.subject(s).table(name)).assign(subject=s) for s in subjects]
    return stack(tables, ["subject", *tables[0].columns[:-1]])
