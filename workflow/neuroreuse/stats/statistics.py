"""Two-tailed t tests of window averages, Holm-corrected within each family and method."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from neuroreuse.config.tests import Tests
from neuroreuse.readout.methods import DECONVOLVED, PUBLISHED
from neuroreuse.stats.contrasts import LABELS, Families, joined
from neuroreuse.stats.grids import mean
from neuroreuse.stats.group import Group
from neuroreuse.stats.inference import bayes_factor, detectable_size, holm
from neuroreuse.stats.measured import Measured, measure
from neuroreuse.stats.sequences import searched_p
from neuroreuse.stats.ttests import t_test
from neuroreuse.tsv import stack

COLUMNS = [
    *("roi", "method", "family", "contrast", "n", "mean", "sd", "t", "p", "p_holm", "readout"),
    *("level", "null", "effect", "ci_low", "ci_high", "d", "bf", "detectable", "note"),
    *("df", "unit", "onset"),
]
MOMENTS = ["n", "mean", "sd", "null", "t", "df", "size", "unit", "onset", "search", "doubt", "note"]
VALUE_COLUMNS = ["subject", *LABELS, "value", "null", "group"]
BIAS = {
    1: "overlapping trials can lift the published readout without any effect; see the"
    " deconvolved one",
    -1: "centring each run pulls the published readout down for often-seen classes, without any"
    " suppression; see the deconvolved one",
}


def t_tests(group: Group, families: Families, apart: Sequence[str] = ()) -> pd.DataFrame:
    """One row a test. Units that differ in the columns ``apart`` are studies of their own."""
    tables = [own.labels.assign(**_moments(own)) for own in measure(group, families)]
    table = stack(tables, [*group.units, *LABELS[1:], *MOMENTS])
    table = table.astype(
        dict.fromkeys(["mean", "sd", "null", "t", "df", "size", "search"], float) | {"n": int}
    )
    return corrected(table, [*apart, "method", "family"])


def participant_values(group: Group, tests: Tests) -> pd.DataFrame:
    """The value that each participant brings to each test."""
    rows = [
        (subject, *labels, effect + null, null, side)
        for own in measure(group, tests.families)
        for sides in [
            np.select(own.sides, next(iter(own.contrast.entry.between.values()), [""]), "")
        ]
        for labels, effects in zip(own.labels[LABELS].to_numpy(), own.effects.T, strict=True)
        for subject, effect, null, side in zip(
            group.subjects, effects, own.nulls, sides, strict=True
        )
        if np.isfinite(effect)
    ]
    return pd.DataFrame(rows, columns=VALUE_COLUMNS)


def one_sample(values: pd.Series, null: float) -> dict[str, Any]:
    """The moments and t value of a one-sample test, or a note on why there is no t."""
    effects = values.to_numpy(float)[:, None] - null
    n, effect, sd, t, *_, note = (own[0] for own in t_test(effects, [np.ones(len(values), bool)]))
    return {"n": n, "mean": effect + null, "sd": sd, "null": null, "t": t, "note": note}


def _moments(measured: Measured) -> dict[str, Any]:
    own = t_test(measured.effects, measured.sides)
    # Participants whose decoders have fewer classes have another chance level.
    nulls = (measured.nulls[:, None] + 0 * measured.effects) * (len(measured.sides) == 1)
    same = np.fmax.reduce(nulls) == np.fmin.reduce(nulls)
    null = np.where(same, np.fmax.reduce(nulls), mean(nulls, 0))
    weighed = measured.weighed
    return own._asdict() | {
        "mean": own.effect + null,
        "null": null,
        "unit": measured.unit,
        "onset": weighed.onsets[measured.covered] if weighed else np.nan,
        "search": weighed.search if weighed else 0,
        "doubt": measured.doubts(),
        "note": list(map(joined, own.why_not, measured.notes(), strict=True)),
    }


def corrected(table: pd.DataFrame, family: list[str]) -> pd.DataFrame:
    """Add ``p``, and ``p_holm`` within the rows that share a family. Tests are one-sample unless
    the table says otherwise."""
    table = (
        table if "size" in table else table.assign(df=table.n - 1, size=table.n, search=0, doubt="")
    )
    p = searched_p(*table[["t", "df", "search"]].to_numpy(float).T)
    return holm_within(table.assign(p=p), family)


def holm_within(table: pd.DataFrame, family: list[str]) -> pd.DataFrame:
    p, adjusted = table.p.to_numpy(), np.full(len(table), np.nan)
    for rows in table.groupby(family, sort=False).indices.values():
        adjusted[rows] = holm(p[rows])
    return table.assign(p_holm=adjusted)


def described(tested: pd.DataFrame, tests: Tests) -> pd.DataFrame:
    """Add what says how large each effect is, and how sure."""
    made = tested[tested.t.notna() & (tested.n > 1)]
    table = tested.assign(effect=tested["mean"] - tested.null, d=made.t / np.sqrt(made["size"]))
    half_width = special.stdtrit(made.df.astype(float), 0.975) * made.sd / np.sqrt(made["size"])
    table["ci_low"], table["ci_high"] = table.effect - half_width, table.effect + half_width

    signs = [tests.sign(*key) for key in zip(made.family, made.contrast, strict=True)]
    table["bf"] = pd.Series(
        map(bayes_factor, made.t * signs, made.n, made["size"], strict=True), made.index, float
    )
    # A lone effect must pass the strictest step of its family's correction.
    strictest = tests.alpha / made.groupby(["method", "family"]).p.transform("count")
    table["detectable"] = pd.Series(
        map(detectable_size, made.n, strictest, made["size"], strict=True), made.index, float
    )
    table["detectable"] *= table.sd

    # Where the unbiased method finds the same, the published one's effect is not mere bias.
    ways = np.sign(table.t) * (table.p < tests.alpha)
    keys = list(zip(*(table[key] for key in LABELS if key != "method"), ways, strict=True))
    real = {
        key for key, method in zip(keys, table.method, strict=True) if method == DECONVOLVED.name
    }
    table["note"] = [
        joined(BIAS.get(key[-1], "") * (method == PUBLISHED.name and key not in real), note)
        for key, method, note in zip(keys, table.method, table.note, strict=True)
    ]
    return table
