"""Runs as the analysis sees them: timed volumes, stacked into one row numbering a participant."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from neuroreuse.errors import InputError
from neuroreuse.inputs.events import place
from neuroreuse.inputs.runs import Timing


@dataclass(frozen=True)
class Scan:
    name: str
    session: str
    task: str
    run: str
    timing: Timing
    first_row: int
    kept: np.ndarray  # False for non-steady-state and scrubbed volumes
    basis: np.ndarray  # spans what cleaning removed, volumes x regressors
    displacement: np.ndarray

    @property
    def rows(self) -> slice:
        return slice(self.first_row, self.first_row + self.timing.n_volumes)


def volume_table(scans: Sequence[Scan]) -> pd.DataFrame:
    """One row a volume."""
    sizes = [scan.timing.n_volumes for scan in scans]
    runs = pd.DataFrame(
        [(s.name, s.session, s.task, s.run, s.timing.tr) for s in scans],
        columns=["bids_run", "session", "task", "run", "tr"],
    )
    return (
        runs.loc[runs.index.repeat(sizes)]
        .reset_index(drop=True)
        .assign(
            volume=np.concatenate([np.arange(size) for size in sizes]),
            time=np.concatenate([scan.timing.times for scan in scans]),
            kept=np.concatenate([scan.kept for scan in scans]),
            framewise_displacement=np.concatenate([scan.displacement for scan in scans]),
        )
    )


def scans_from_table(volumes: pd.DataFrame, bases: Mapping[str, np.ndarray]) -> list[Scan]:
    scans = []
    for name, rows in volumes.groupby("bids_run", sort=False):
        head = rows.iloc[0]
        timing = Timing(float(head.tr), float(head.time), len(rows))
        kept, moved = rows.kept.to_numpy(bool), rows.framewise_displacement.to_numpy(float)
        scans.append(
            Scan(
                name,
                head.session,
                head.task,
                head.run,
                timing,
                rows.index[0],
                kept,
                bases[name],
                moved,
            )
        )
    return scans


def locate(
    events: pd.DataFrame,
    scans: Sequence[Scan],
    steps: np.ndarray,
    lag: float = 0,
    align: str = "nearest",
) -> np.ndarray:
    """Rows (events x steps) at whole volumes from each event; -1 off the run or where left out."""
    rows = np.full((len(events), len(steps)), -1)
    runs, onsets = events.bids_run.to_numpy(), events.onset.to_numpy()
    for scan in scans:
        own = np.flatnonzero(runs == scan.name)
        volumes = scan.timing.volumes(onsets[own] + lag, align)[:, None] + steps
        usable = (volumes >= 0) & (volumes < len(scan.kept)) & scan.kept.take(volumes, mode="clip")
        rows[own] = np.where(usable, scan.first_row + volumes, -1)
    return rows


def shared_tr(scans: Sequence[Scan]) -> float:
    """The TR of runs whose time courses are averaged step by step."""
    for scan in scans:
        if abs(scan.timing.tr - scans[0].timing.tr) > 1e-4:
            raise InputError(
                f"{scans[0].name} has a TR of {scans[0].timing.tr:g} s and {scan.name} of "
                f"{scan.timing.tr:g} s, so their time courses don't line up. Mend the sidecars, or "
                "choose runs with `entities` or `skip_runs`."
            )
    return scans[0].timing.tr


def require_inside(events: pd.DataFrame, scans: Sequence[Scan]) -> None:
    """An event wholly outside its run means that the times, or the files, are mixed up."""
    lengths = {
        scan.name: scan.timing.start + scan.timing.n_volumes * scan.timing.tr for scan in scans
    }
    length = events.bids_run.map(lengths).to_numpy(float)
    onsets = events.onset.to_numpy()
    outside = (onsets > length) | (onsets + events.duration.fillna(0).to_numpy() < 0)
    messages = []
    for run in dict.fromkeys(events.bids_run[outside]):
        own = events.bids_run.to_numpy() == run
        row = int((outside & own).argmax())
        remedy = (
            "The onsets look like milliseconds; divide them by 1000."
            if 20 * length[row] < onsets[own].max() <= 1000 * length[row]
            else "Onsets are seconds from the first volume; remove events that were not scanned."
        )
        messages.append(
            f"{place(events, row)}: this is outside the run, which lasts {length[row]:g} s."
            f" {remedy}"
        )
    if messages:
        raise InputError("\n".join(messages))
