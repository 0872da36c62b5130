"""The paper's two rules for leaving a participant out."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from neuroreuse.gem.task import GAME, LOCALIZER
from neuroreuse.inputs.events import number_column, select

LIMIT = 2.5  # standard deviations from the sample's mean


def day_scores(events: pd.DataFrame) -> dict[str, float]:
    """Points a trial in the game, and the share correct in the localizer, which pays by it."""
    days = {
        "points": (GAME, "cue", "points"),
        "localizer_accuracy": (LOCALIZER, "response", "correct"),
    }
    scores = {}
    for name, (task, screen, column) in days.items():
        rows = select(events, task, {"trial_type": [screen]})
        scores[name] = np.nan_to_num(number_column(rows, column)).mean() if len(rows) else np.nan
    return scores


def flags(scores: pd.DataFrame, motion: Mapping[str, list[float]]) -> pd.Series:
    """Why each participant is flagged, or "".

    ``scores`` is participants x days. ``motion`` has the mean displacement of each game run.
    """
    runs = pd.DataFrame.from_dict(dict(motion), orient="index").reindex(scores.index)
    rules = {
        f"points over {LIMIT} SD below the mean on each day": _always_beyond(-scores),
        f"motion over {LIMIT} SD above the mean in every game run": _always_beyond(runs),
    }
    reasons = ["; ".join(rule for rule, broken in rules.items() if broken[s]) for s in scores.index]
    return pd.Series(reasons, scores.index, object)


def _always_beyond(table: pd.DataFrame) -> pd.Series:
    beyond = table > table.mean() + LIMIT * table.std()
    return (beyond | table.isna()).all(axis=1) & beyond.any(axis=1)
