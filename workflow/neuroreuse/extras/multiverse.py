"""The table under every combination of reasonable settings."""

from typing import Any

import numpy as np
import pandas as pd

from neuroreuse.config.schema import Config
from neuroreuse.config.tests import Tests
from neuroreuse.errors import InputError
from neuroreuse.group.predictions import deciding_rows, is_tick
from neuroreuse.group.statistics import corrected

MAIN = "main"
CHOICES = ["confounds", "lag", "fwhm", "C", "omit", "average"]
CELL = ["prediction", "method", "roi"]
COLUMNS = [*CHOICES, "family", "readout", "level", "contrast", "method", "roi", "value", "null"]
MAX_SPECIFICATIONS = 20_000


def options(config: Config) -> dict[str, dict[str, Any]]:
    """For each choice, its values by name. The main setting, None here, comes first."""
    entries = [entry for _, entry in config.deciding_entries()]
    readout = config.readouts[entries[0].readout]
    lags, smoothings = config.candidates(readout.decoder)
    C, (start, end) = (
        config.decoders[readout.decoder].C,
        entries[0].window or readout.average or readout.window,
    )
    fixed = {
        "lag": lags[0] if len(lags) == 1 else None,
        "fwhm": smoothings[0] if len(smoothings) == 1 else None,
        "C": C,
        "confounds": config.confounds,
        "average": (start, end),
        "omit": readout.omit,
    }
    defaults: dict[str, list[Any]] = {
        "lag": lags if len(lags) > 1 else [lags[0] - 1, lags[0] + 1],
        "fwhm": smoothings if len(smoothings) > 1 else [0, 4],
        "C": [C / 100],
        "confounds": [["none"]],
        "average": [(start, (start + end) / 2), ((start + end) / 2, end)],
        "omit": [[]],
    }
    given = defaults | config.multiverse.model_dump(exclude_none=True)
    found = {c: {MAIN: None} | {_name(v): v for v in given[c] if v != fixed[c]} for c in CHOICES}
    if np.prod([len(values) for values in found.values()], dtype=float) > MAX_SPECIFICATIONS:
        raise InputError(
            f"multiverse: there are over {MAX_SPECIFICATIONS:,} specifications. List fewer values."
        )
    return found


def _name(value: Any) -> str:
    if isinstance(value, tuple):
        return f"{value[0]:g} to {value[1]:g}"
    return " + ".join(value) or "nothing" if isinstance(value, list) else f"{value:g}"


def specifications(values: pd.DataFrame, tests: Tests) -> pd.DataFrame:
    """One row for each specification and cell of the table, from every participant's values."""
    keys = [name for name in COLUMNS if name not in ("value", "null")]
    table = (
        (values.value - values.null)
        .groupby([values[key] for key in keys], sort=False)
        .agg(["count", "mean", "std"])
    )
    table = table.rename(columns={"count": "n", "mean": "effect"}).reset_index()
    table["t"] = (table.effect / table["std"] * np.sqrt(table.n)).where(table["std"] > 0)
    table = corrected(table, [*CHOICES, "method", "family"])
    table["supported"] = is_tick(table, tests.alpha)
    cells = pd.concat(
        deciding_rows(table, prediction).assign(prediction=name)
        for name, prediction in tests.predictions.items()
    )
    cells = cells.dropna(subset="t").reset_index(drop=True)
    best = (
        cells.sort_values(["supported", "t"])
        .drop_duplicates([*CHOICES, *CELL], keep="last")
        .sort_index()
    )
    return best.assign(d=best.t / np.sqrt(best.n))[
        [*CELL, *CHOICES, "contrast", "n", "effect", "d", "t", "p_holm", "supported"]
    ]


def shares(table: pd.DataFrame) -> pd.DataFrame:
    """For each cell, the share of specifications that support it."""
    cells = table.assign(main=table.supported & (table[CHOICES] == MAIN).all(axis=1)).groupby(
        CELL, sort=False
    )
    return cells.agg(
        specifications=("t", "size"), share=("supported", "mean"), main=("main", "any")
    ).reset_index()
