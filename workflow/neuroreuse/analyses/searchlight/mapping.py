"""A participant's spheres, and from anyone's spheres to each contrast's effect in them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from neuroreuse.analyses.searchlight.forms import Summaries, filled, forms_of
from neuroreuse.analyses.searchlight.spheres import Spheres
from neuroreuse.config.schema import Config
from neuroreuse.decoding.samples import MAX_CLASSES
from neuroreuse.errors import InputError
from neuroreuse.readout.courses import Courses
from neuroreuse.readout.methods import DECONVOLVED
from neuroreuse.stats.contrasts import Contrast, list_contrasts
from neuroreuse.stats.group import Group
from neuroreuse.stats.measured import Measured
from neuroreuse.subject import Subject

LOOKS = 2  # separate tests that a radian of a sequence's filters is worth, at a map's high t
CHUNK = 20_000  # spheres that are unmixed at once


@dataclass(frozen=True)
class Mapped:
    """A readout in every sphere."""

    blank: Courses
    values: np.ndarray  # spheres x forms


@dataclass(frozen=True)
class Effects:
    contrast: Contrast
    values: np.ndarray  # participants x spheres
    doubted: np.ndarray  # spheres in which a rival cause is not ruled out
    sides: list[np.ndarray]
    searches: int  # a sequence's onset is chosen in each sphere, from about this many


def map_subject(
    subject: Subject, spheres: Spheres
) -> tuple[dict[str, np.ndarray], dict[str, Mapped]]:
    """Each decoder's accuracy, where it can be held out, and each readout. There is one ROI."""
    config, n_rows = subject.config, subject.timelines[-1].rows.stop
    accuracies, mapped = dict[str, np.ndarray](), dict[str, Mapped]()
    for name in config.decoders:
        if isinstance(fits := subject.fits(name), str):
            continue
        samples, held_out = fits[0].samples, fits[0].samples.is_held_out
        if len(samples.classes) > MAX_CLASSES:
            raise InputError(f"decoders.{name}: a searchlight takes up to {MAX_CLASSES} classes.")
        parts = {
            own: forms_of(reader, Summaries(config), n_rows, held_out)
            for own, readout in config.readouts.items()
            if readout.decoder == name
            and (reader := subject.reader(own, samples.classes, fits[0].lag))
        }
        forms = [np.empty((0, n_rows, len(samples.classes)), "f4"), *(f for _, f in parts.values())]
        accuracy, values = spheres.run(
            subject.signals(fits[0]), samples, np.concatenate(forms), subject.map
        )
        accuracies |= {name: accuracy} if held_out else {}
        each = np.split(values, np.cumsum([len(own) for own in forms]), axis=1)[1:-1]
        mapped |= {own: Mapped(parts[own][0], v) for own, v in zip(parts, each, strict=True)}
    return accuracies, mapped


def effects(
    people: Mapping[str, Mapping[str, Mapped]],
    rows: Mapping[str, np.ndarray],
    config: Config,
    included: Sequence[str],
    groups: pd.DataFrame | None = None,
) -> Iterator[Effects]:
    """Each contrast of the tests, unmixed as in an ROI. ``rows`` are each participant's spheres.

    Those who are not ``included`` are left out, as is whoever lacks a readout.
    """
    summaries, size = Summaries(config), len(next(iter(rows.values())))
    for family, entries in config.tests.families.items():
        for entry in entries:
            able = [s for s in included if set(entry.readouts) <= set(people[s])]
            readouts = {name: config.readouts[name] for name in entry.readouts}
            if not able:
                continue
            levels = sorted(
                {lv for s in able for lv, _ in people[s][entry.readout].blank.cells} - {""}
            )
            whole = entry.model_copy(
                update={"rois": None} | ({"between": {}} if groups is None else {})
            )
            contrasts = list(list_contrasts({family: [whole]}, readouts, {entry.readout: levels}))
            values, doubted = (
                np.full((len(contrasts), len(included), size), np.nan, "f4"),
                np.zeros((len(contrasts), size), bool),
            )
            position, measured = [included.index(s) for s in able], list[Any]()
            for chunk in (slice(first, first + CHUNK) for first in range(0, size, CHUNK)):
                readings = {
                    s: {
                        (name, DECONVOLVED.name): filled(
                            people[s][name].blank,
                            people[s][name].values[rows[s][chunk]],
                            len(readout.roles),
                        )
                        for name, readout in readouts.items()
                    }
                    for s in able
                }
                group = Group(
                    readings, [""] * len(rows[able[0]][chunk]), readouts, groups=groups
                ).apart(whole.between)
                measured = [
                    Measured(group, summaries.reading(c), DECONVOLVED.name) for c in contrasts
                ]
                for i, own in enumerate(measured):
                    values[i, position, chunk] = own.effects
                    doubted[i, chunk] = np.any(list(own.causes.values()), axis=0)
            for i, (contrast, own) in enumerate(zip(contrasts, measured, strict=True)):
                sides = [
                    np.isin(np.arange(len(included)), np.array(position)[side])
                    for side in own.sides
                ]
                searches = 1 + round(own.weighed.search * LOOKS) if own.weighed else 1
                yield Effects(contrast, values[i], doubted[i], sides, searches)
