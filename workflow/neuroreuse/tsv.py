"""The tables that neuroreuse writes: BIDS TSV, with n/a for a missing value."""

import re
from collections.abc import Collection, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from isal import igzip

from neuroreuse.files import write_bytes

# Names stay text even where they look like numbers: participant 01, class 120.
TEXT_COLUMNS = (
    "subject", "session", "task", "run", "bids_run", "roi", "decoder", "readout", "method", "role",
    "level", "class", "family", "contrast", "measure", "fold", "locking", "note", "prediction",
    "supported", "verdict", "positive_control", "reason", "decoded", "model", "picked", "condition",
    "path", "metric", "scenario", "remarks", "unit", "group", "comparison",
    "name", "space", "structure",
)  # fmt: skip
# Text that a spreadsheet would run is written after an apostrophe. Numbers such as -1 0 are not.
FORMULA = re.compile(r"'*([=@]|[+-](?!(?:[\d. ]|(?<=\d)e|(?<=[ e])[+-])*$))")
NEEDS_QUOTES = re.compile(r'[\t\n\r"]')


def write_tsv(path: Path, table: pd.DataFrame, simulated: bool = False) -> None:
    write_bytes(path, packed(path, tsv_text(table, simulated)))


def packed(path: Path, text: str) -> bytes:
    return igzip.compress(text.encode(), 1, mtime=0) if path.suffix == ".gz" else text.encode()


def tsv_text(table: pd.DataFrame, simulated: bool = False) -> str:
    """A table of simulated results says so in a column, which stays with it when it is copied."""
    table = table.assign(data="simulated") if simulated else table
    rows = zip(*(_cells(column) for _, column in table.items()), strict=True)
    return "\n".join(["\t".join(map(_spelt, table)), *map("\t".join, rows), ""])


def _cells(column: pd.Series) -> list[str]:
    """Each distinct value is spelt once, where ``to_csv`` spells every cell."""
    codes, values = pd.factorize(column)
    if column.dtype == bool or isinstance(column.dtype, pd.BooleanDtype):
        spelt = ["true" if own else "false" for own in values]
    elif column.dtype == np.float64:
        spelt = list(map(repr, values.tolist()))
    else:
        spelt = [_spelt(own) or "n/a" for own in values.to_numpy()]
    return np.array([*spelt, "n/a"], object)[codes].tolist()


def _spelt(cell: Any) -> str:
    text = str(_guarded(cell))
    return '"' + text.replace('"', '""') + '"' if NEEDS_QUOTES.search(text) else text


def read_tsv(path: Path, numbers: Collection[str] | None = None) -> pd.DataFrame:
    """Missing text is ``""``. If ``numbers`` is given, every other column is text."""
    missing: dict[str, Any] = {"keep_default_na": False, "na_values": ["n/a"]}
    read = partial(pd.read_csv, path, sep="\t", low_memory=False, **missing)
    names = read(nrows=0).columns
    if numbers is None:
        text = [name for name in names if name in TEXT_COLUMNS or name.startswith("holds_")]
    else:
        text = [name for name in names if name not in numbers]
    table = read(dtype=dict.fromkeys(text, object))
    table = table.fillna(dict.fromkeys(text, ""))
    for name, column in table.select_dtypes(exclude=["number", "bool"]).items():
        cells = column.dropna().unique()
        if changes := {cell: new for cell in cells if (new := _unguarded(cell)) != cell}:
            table[name] = column.replace(changes)
    return table.rename(columns=_unguarded)


def _guarded(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell


def _unguarded(cell: Any) -> Any:
    return cell.removeprefix("'") if isinstance(cell, str) and FORMULA.match(cell) else cell


def by_subject(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Participants' tables, stacked under a first column ``subject``."""
    columns = ["subject", *next(iter(tables.values())).columns]
    return stack((table.assign(subject=subject) for subject, table in tables.items()), columns)


def stack(tables: Iterable[pd.DataFrame], columns: Iterable[object]) -> pd.DataFrame:
    """Concatenate tables, of which there may be none."""
    filled = [table for table in tables if len(table)]
    if not filled:
        return pd.DataFrame(columns=list(columns))
    return pd.concat(filled, ignore_index=True)[list(columns)]
