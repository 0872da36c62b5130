"""What a readout gives for one participant, before the group has a say."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from neuroreuse.files import write_bytes

Cell = tuple[str, str]  # a level of `by`, and a role
# The columns of `Courses.trials` besides measures. No column of the events has a space.
EVENT, LEVEL = "event row", "by level"
BY_UNIT = ("values", "mixing", "strength", "deviations")


@dataclass(frozen=True)
class Courses:
    """One readout by one method. A *unit* is an ROI, perhaps under a variant of the analysis."""

    times: np.ndarray
    cells: list[Cell]  # a method may end them with some that only serve to unmix the others
    events: list[int]  # how many stand behind each cell
    notes: list[str]  # why a cell has no values
    null: float
    values: np.ndarray  # units x cells x times
    # These are NaN for a method that is not unmixed, and where no run could be held out.
    mixing: np.ndarray  # units x cells x cells: the first's value if the second's classes were seen
    strength: np.ndarray  # units x 2: the decoder's response to what is shown, and its error
    unit: str = ""
    # Where trials are asked for: units x events x roles x times, and the events' columns.
    deviations: np.ndarray = field(default_factory=lambda: np.empty((0, 0, 0, 0)))
    trials: dict[str, list] = field(default_factory=dict)
    # For a sequence, by level: how many events have each length and step; and each class's mean
    # rank, where its orders don't vary.
    sequences: dict[str, list] = field(default_factory=dict)
    ranks: dict[str, dict[str, float]] = field(default_factory=dict)

    def of_units(self, units: np.ndarray) -> Courses:
        return replace(
            self, **{name: own[units] for name in BY_UNIT if len(own := getattr(self, name))}
        )


Readings = Mapping[tuple[str, str], Courses]  # by readout and method


def side_by_side(parts: Sequence[Readings]) -> Readings:
    """Readings of the same readouts, with their units one after another."""
    joined = {}
    for key in parts[0]:
        whole = max((part[key] for part in parts), key=lambda courses: courses.values[0].size)
        arrays: dict[str, Any] = {
            name: np.concatenate(
                [
                    _like(getattr(p[key], name), getattr(whole, name), len(p[key].values))
                    for p in parts
                ]
            )
            for name in BY_UNIT
            if len(getattr(whole, name))
        }
        joined[key] = replace(whole, **arrays)
    return joined


def _like(values: np.ndarray, model: np.ndarray, units: int) -> np.ndarray:
    """A variant that could not be decoded has no times."""
    fits = values.shape[1:] == model.shape[1:]
    return values if fits else np.full((units, *model.shape[1:]), np.nan)


def write_readings(path: Path, readings: Readings) -> None:
    heads = []
    arrays: dict[str, Any] = {}
    for i, (key, own) in enumerate(readings.items()):
        rest = {name: value for name, value in vars(own).items() if name not in BY_UNIT}
        heads.append([key, rest | {"times": own.times.tolist()}])
        arrays |= {f"{name}-{i}": getattr(own, name) for name in BY_UNIT}
    np.savez(content := BytesIO(), allow_pickle=False, heads=json.dumps(heads), **arrays)
    write_bytes(path, content.getvalue())


def read_readings(path: Path) -> Readings:
    with np.load(path) as file:
        readings = {}
        for i, (key, head) in enumerate(json.loads(file["heads"].item())):
            head |= {"times": np.array(head["times"]), "cells": list(map(tuple, head["cells"]))}
            readings[tuple(key)] = Courses(**head, **{n: file[f"{n}-{i}"] for n in BY_UNIT})
        return readings
