"""A run's confounds, and the volumes that are left out of it."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase, translate
from pathlib import Path

import numpy as np
import pandas as pd

from neuroreuse.config.data import Cleaning
from neuroreuse.data.images import LoadedBold
from neuroreuse.data.surfaces import Source
from neuroreuse.data.tables import Table, read_table
from neuroreuse.errors import InputError, suggest
from neuroreuse.files import read_json

MOTION = [f"{kind}_{axis}" for kind in ("trans", "rot") for axis in "xyz"]
EXPANSIONS = ("", "_derivative1", "_power2", "_derivative1_power2")
COMPCOR, COMPONENTS = "six aCompCor components", 6
STRATEGIES = {
    "none": [],
    "motion": MOTION,
    "motion24": [name + expansion for name in MOTION for expansion in EXPANSIONS],
    "wm_csf": ["white_matter", "csf"],
    "acompcor": [COMPCOR, "cosine*"],
}
DISPLACEMENT = "framewise_displacement"
NON_STEADY = "non_steady_state_outlier"


@dataclass(frozen=True)
class Confounds:
    values: np.ndarray  # volumes x confounds
    kept: np.ndarray  # False for non-steady-state and scrubbed volumes
    displacement: np.ndarray  # mm; NaN where unknown
    remark: str = ""


def read_confounds(
    source: Path | pd.DataFrame | None, bold: Source | LoadedBold, cleaning: Cleaning
) -> Confounds:
    n_volumes = bold.n_volumes
    wanted = [name for entry in cleaning.confounds for name in STRATEGIES.get(entry, [entry])]
    limits = cleaning.scrub.model_dump(exclude_none=True)
    unknown = np.full(n_volumes, np.nan)
    if source is None:
        if wanted or limits:
            raise InputError(
                f"{bold.path}: this run has no desc-confounds table. Copy it from fMRIPrep's "
                "output, or set `confounds: none`."
            )
        return Confounds(np.empty((n_volumes, 0)), np.ones(n_volumes, bool), unknown)

    remark = ""
    if COMPCOR in wanted:
        assert isinstance(source, Path)
        components = _combined_components(source)
        wanted = [own for name in wanted for own in (components if name == COMPCOR else [name])]
        if len(components) < COMPONENTS:
            remark = f"has only {len(components)} aCompCor components, which are all used"
    named = {*wanted, *limits, DISPLACEMENT}
    patterns = re.compile(
        "|".join(translate(name) for name in (f"{NON_STEADY}*", *wanted) if "*" in name)
    )
    table = read_table(
        source,
        landmarks=[*wanted, *MOTION, DISPLACEMENT, "global_signal"],
        keep=lambda name: name in named or bool(patterns.match(name)),
    )
    if len(table) != n_volumes:
        raise InputError(
            f"{table.path}: {len(table)} rows for the {n_volumes} volumes of {bold.path.name}. "
            "Use the table that fMRIPrep wrote for this image; if you cut volumes, cut rows too."
        )
    names = dict.fromkeys(name for pattern in wanted for name in _matching(table, pattern))
    values = np.array([_filled(table, name) for name in names]).reshape(-1, n_volumes).T
    # A regressor for one volume would leave that volume at zero, and in the training data.
    spikes = np.count_nonzero(values, axis=0) == 1
    values, kept = values[:, ~spikes], np.count_nonzero(values[:, spikes], axis=1) == 0
    for name in table.columns:
        if name.startswith(NON_STEADY):
            kept &= ~(table.numbers(name) > 0)
    for name, limit in limits.items():
        _filled(table, name, "scrub")
        kept &= ~(table.numbers(name) > limit)
    moved = table.numbers(DISPLACEMENT) if DISPLACEMENT in table.columns else unknown
    return Confounds(values, kept, moved, remark)


def _combined_components(path: Path) -> list[str]:
    """Those of white matter and CSF together. From 1.4 to 20.2, only the sidecar tells which."""
    if not (sidecar := path.with_suffix(".json")).exists():
        header = read_table(path, MOTION, keep=lambda _: False).header
        if len(names := [n for n in header if n.startswith("a_comp_cor_")]) > COMPONENTS:
            raise InputError(
                f"{sidecar}: this file is missing, and only it says which aCompCor components are"
                " of the combined mask. Copy it from fMRIPrep's output."
            )
    else:
        names = [
            name
            for name, about in read_json(sidecar).items()
            if isinstance(about, dict)
            and (about.get("Method"), about.get("Mask")) == ("aCompCor", "combined")
            and about.get("Retained", True)
        ]
    if not names:
        raise InputError(
            f"{path}: there is no aCompCor component of the combined mask. Choose other"
            " `confounds`."
        )
    return sorted(names, key=lambda name: (len(name), name))[:COMPONENTS]


def _matching(table: Table, pattern: str) -> list[str]:
    names = [name for name in table.columns if fnmatchcase(name, pattern)]
    # fMRIPrep writes these only for the runs that need them.
    if not names and not ("*" in pattern and pattern.startswith(("cosine", "motion_outlier"))):
        hint = suggest(pattern, [*STRATEGIES, *table.header])
        raise InputError(
            f"{table.path}: `confounds` names '{pattern}', which is not a column. {hint}"
        )
    return names


def _filled(table: Table, name: str, key: str = "confounds") -> np.ndarray:
    """A derivative has no first value; as in nilearn, it takes the second."""
    values = table.numbers(name)
    if gaps := np.flatnonzero(np.isnan(values[1:])).tolist():
        raise InputError(
            f"{table.place(name, gaps[0] + 1)}: row {gaps[0] + 2} has no value. Fill it in, or "
            f"leave the column out of `{key}`."
        )
    if len(values) > 1 and np.isnan(values[0]):
        values[0] = values[1]
    return values
