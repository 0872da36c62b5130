"""Measures from a BIDS participants.tsv."""

from pathlib import Path

import pandas as pd

from neuroreuse.errors import InputError
from neuroreuse.inputs.tables import read_table


def participant_measure(bids_dir: Path, name: str) -> pd.Series:
    """A numeric column, by participant label."""
    path = bids_dir / "participants.tsv"
    if not path.is_file():
        raise InputError(
            f"{bids_dir}: measure '{name}' is no events column, and there is no participants.tsv."
            " Add it to either."
        )
    table = read_table(path, landmarks=["participant_id"])
    labels = pd.Index([label.removeprefix("sub-") for label in table.text("participant_id")])
    if labels.has_duplicates:
        raise InputError(f"{path}: sub-{labels[labels.duplicated()][0]} has two rows. Keep one.")
    return pd.Series(table.numbers(name), labels)
