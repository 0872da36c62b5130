"""A participant's spheres, and everyone's maps."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from neuroreuse.analyses.searchlight import Settings
from neuroreuse.analyses.searchlight.anatomy import STANDARD, brain, files_beside, warped
from neuroreuse.analyses.searchlight.files import (
    NAME,
    contrast_name,
    map_path,
    read_part,
    write_part,
)
from neuroreuse.analyses.searchlight.inference import corrected, peaks
from neuroreuse.analyses.searchlight.mapping import Effects, effects, map_subject
from neuroreuse.analyses.searchlight.spheres import Spheres
from neuroreuse.config.data import Cleaning
from neuroreuse.config.spaces import NATIVE
from neuroreuse.data.maps import write_map
from neuroreuse.data.space import Space
from neuroreuse.errors import Problems
from neuroreuse.files import write_bytes
from neuroreuse.layout import StoreFiles
from neuroreuse.preprocess.opening import open_bold, open_runs
from neuroreuse.preprocess.store import Store
from neuroreuse.report.brains import picture, signed_paint
from neuroreuse.seeds import generator
from neuroreuse.stages.job import Job
from neuroreuse.stages.subjects import open_subject
from neuroreuse.tsv import stack

ROI = "brain"
SEVERAL = "Group maps need several participants."
COMMON = (
    "Group maps need a common space: a standard `space` with one grid for everyone or, for T1w, a"
    " from-T1w_to-MNI transform of fMRIPrep's in each anat folder."
)
MAP_COLUMNS = [
    "name",
    "prediction",
    "readout",
    "level",
    "contrast",
    "space",
    "n",
    "significant",
    "note",
]


def map_spheres(job: Job) -> None:
    settings, config = job.get(NAME, Settings), job.config
    runs = open_runs(
        job.images().runs, job.get("cleaning", Cleaning), config.start_time, problems := Problems()
    )
    problems.raise_any()
    bold, store = runs[0][1], Store(StoreFiles(job.scratch, job.item))  # gigabytes, and not kept
    beside = files_beside(job.images())
    space = brain(bold, job.get("mask", Path | None) or beside.get("mask"))
    space.grid.positions(space.voxels[:1])  # a missing mesh is told before the images are read
    subject = open_subject(job, store, [timeline for timeline, _ in runs])
    if subject.choices is not None:  # the settings that most of the participant's ROIs were given
        usual = subject.choices[["lag", "fwhm"]].groupby("decoder").agg(lambda own: own.mode()[0])
        subject.choices = usual.assign(roi=ROI).set_index("roi", append=True)
    store.write(
        runs,
        {ROI: space},
        sorted({subject.settled(name, ROI)[1] for name in config.decoders}),
        job.map,
    )
    space = space[store.usable(ROI)]
    accuracies, mapped = map_subject(subject, Spheres(space, settings))
    for name, values in accuracies.items():
        _write(job, job.item, f"decoder-{name}", "accuracy", space, values)
    standard, lookup = warped(space, beside.get("warp"))
    own = {f"accuracy-{name}": values for name, values in accuracies.items()}
    write_part(
        job.layout,
        job.item,
        mapped,
        features=space.voxels,
        standard=np.array(standard),
        lookup=lookup,
        **own,
    )


def sum_searchlight(job: Job) -> None:
    config, included, layout = job.config, job.included, job.layout
    parts = {s: np.load(layout.part(NAME, s, "npz")) for s in job.get("subjects")}
    people = {s: read_part(layout, s) for s in parts}
    bolds = {s: open_bold(job.images(s).runs[0]) for s in parts}
    spaces = {s: Space(bolds[s].grid, parts[s]["features"]) for s in parts}
    common, rows, where = _common(job, {s: spaces[s] for s in included}, parts)
    shared = where == config.space and len(included) > 1
    names: dict[tuple, str] = {}

    def named(found: Iterator[Effects]) -> Iterator[tuple[Effects, str]]:
        """The deciding contrasts, with the names of their files."""
        for own in found:
            labels = own.contrast.labels
            if _deciding(job, own):
                yield (
                    own,
                    names.setdefault(
                        tuple(labels.values()), contrast_name(labels, set(names.values()))
                    ),
                )

    for subject, space in spaces.items():
        if not (shared and subject in included):
            alone = effects(people, {subject: np.arange(len(space))}, config, [subject])
            for own, name in named(alone):
                _write(job, subject, name, "effect", space, own.values[0])
    maps, tables = [], []
    if common and len(included) > 1:
        first = bolds[included[0]]
        background = first.first_volume() if shared else common.image(np.ones(len(common)))
        for key in set.intersection(
            *({k for k in parts[s] if k.startswith("accuracy-")} for s in included)
        ):
            mean = np.mean([parts[s][key][rows[s]] for s in included], axis=0)
            _write(job, None, key.replace("accuracy", "decoder", 1), "accuracy", common, mean)
        found = list(effects(people, rows, config, included, job.groups(included)))
        for own, name in named(iter(found)):
            for subject, values in zip(included, own.values, strict=True) if shared else ():
                _write(job, subject, name, "effect", common, values)
            row, table = _group_maps(job, own, found, name, common, background)
            maps.append(row | {"name": name, "space": where})
            tables.append(table.assign(**row)[[*MAP_COLUMNS[1:5], *table]])
    else:
        maps.append({"note": SEVERAL if len(included) < 2 else COMMON})
    job.write_group(
        {
            NAME: pd.DataFrame(maps, columns=MAP_COLUMNS),
            "searchlight_peaks": stack(tables, tables[0] if tables else MAP_COLUMNS[1:5]),
        }
    )


def _common(
    job: Job, spaces: dict[str, Space], parts: dict
) -> tuple[Space | None, dict[str, np.ndarray], str]:
    """The features that everyone has, each participant's spheres at them, and their space."""
    first, where = next(iter(spaces.values())), job.config.space
    standards = {str(parts[s]["standard"]) for s in spaces}
    if where not in NATIVE and all(own.grid.matches(first.grid) for own in spaces.values()):
        grid, lookups = (
            first.grid,
            {s: np.full(np.prod(first.grid.shape), -1, np.int32) for s in spaces},
        )
        for subject, own in spaces.items():
            lookups[subject][own.voxels] = np.arange(len(own))
    elif len(standards) == 1 and "" not in standards:
        grid, lookups, where = STANDARD, {s: parts[s]["lookup"] for s in spaces}, standards.pop()
    else:
        return None, {}, ""
    features = np.flatnonzero(np.all([own >= 0 for own in lookups.values()], axis=0))
    return Space(grid, features), {s: own[features] for s, own in lookups.items()}, where


def _deciding(job: Job, own: Effects) -> list[str]:
    """The predictions that a contrast decides."""
    return [
        name
        for name, prediction in job.config.tests.predictions.items()
        if prediction.family == own.contrast.family
        and own.contrast.name in (prediction.contrasts or [own.contrast.name])
    ]


def _group_maps(
    job: Job, own: Effects, every: list[Effects], name: str, space: Space, background: np.ndarray
) -> tuple[dict, pd.DataFrame]:
    """Where a rival cause is left, or a qualifier fails, the map of p claims nothing."""
    tests, labels = job.config.tests, own.contrast.labels
    prediction = tests.predictions[title := _deciding(job, own)[0]]

    def tested(effects: Effects) -> tuple[np.ndarray, np.ndarray]:
        rng = generator(job.config.seed, NAME)
        t, p = corrected(prediction.sign * effects.values, effects.sides, tests.permutations, rng)
        return t, np.minimum(p * effects.searches, 1)

    t, p = tested(own)
    guarded = np.where(own.doubted, 1, p)
    for family in prediction.qualifiers.values():
        repeats = [
            e for e in every if (e.contrast.family, e.contrast.name) == (family, own.contrast.name)
        ]
        repeats = [e for e in repeats if e.contrast.labels["level"] == labels["level"]] or repeats
        guarded = np.maximum(
            guarded, np.fmin.reduce([np.ones(len(p)), *(tested(e)[1] for e in repeats)])
        )
    _write(job, None, name, "t", space, prediction.sign * t)
    _write(job, None, name, "logp", space, -np.log10(guarded))
    paint = signed_paint(
        space.image(np.nan_to_num(prediction.sign * t) / max(np.nanmax(np.abs(t), initial=0), 1))
    )
    paint[..., 3] *= space.image(np.where(guarded < tests.alpha, 1, 0.35))
    write_bytes(job.layout.part(NAME, name, "png"), picture(space.grid, background, paint))
    table = peaks(space, t, p < tests.alpha, 2 * job.get(NAME, Settings).radius)
    at = table.index.to_numpy(int)
    verdicts = np.select(
        [guarded[at] < tests.alpha, p[at] < tests.alpha], ["supported", "ambiguous"], "not found"
    )
    table = table.assign(t=prediction.sign * t[at], p=p[at], verdict=verdicts)
    row = {key: labels[key] for key in ("readout", "level", "contrast")} | {"prediction": title}
    counts = {
        "n": int(np.isfinite(own.values).any(axis=1).sum()),
        "significant": int((guarded < tests.alpha).sum()),
    }
    return row | counts, table


def _write(
    job: Job, subject: str | None, name: str, desc: str, space: Space, values: np.ndarray
) -> None:
    image = space.image(np.nan_to_num(values).astype(np.float32))
    write_map(map_path(job.layout, subject, name, desc), space.grid, image, [f"{name} {desc}"])
