"""A results folder, as tidy tables."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from neuroreuse.errors import InputError, suggest
from neuroreuse.files import read_json, read_text
from neuroreuse.layout import FORMAT_VERSION, Layout
from neuroreuse.readout.methods import DECONVOLVED, METHODS, Method
from neuroreuse.tsv import read_tsv

# Format 1 stored the deconvolved readout before unmixing.
IN_DECISION_VALUES: dict[str, Any] = {
    "unit": "Decision value (log odds)",
    "difference_unit": "Difference (log odds)",
    "about_null": "Values are against the reference classes, and the dashed line is their null.",
    "about_effects": "Deconvolved effects are decision values.",
}


class Results:
    """The tables of a finished run: ``results["statistics"]`` is group/statistics.tsv."""

    def __init__(self, folder: str | Path) -> None:
        self.layout = Layout(Path(folder))
        if not self.layout.description.is_file():
            raise InputError(f"{folder}: this is not a results folder. Give a run's `output_dir`.")
        description = read_json(self.layout.description)
        if description.get("FormatVersion") not in range(1, FORMAT_VERSION + 1):
            raise InputError(
                f"{folder}: this is not from neuroreuse, or is from a later release. Upgrade"
                " neuroreuse."
            )
        self.methods = dict(METHODS)
        self._tables: dict[tuple, pd.DataFrame] = {}
        if description["FormatVersion"] == 1:
            self.methods[DECONVOLVED.name] = replace(DECONVOLVED, **IN_DECISION_VALUES)
        self.simulated: bool = description["Simulated"]
        self.analyses: list[str] = description["Analyses"]

    def __repr__(self) -> str:
        return (
            f"<{'Simulated results' if self.simulated else 'Results'} in {self.layout.root}:"
            f" {', '.join(self.names)}>"
        )

    @property
    def names(self) -> list[str]:
        """The tables that there are."""
        return sorted(p.name.partition(".")[0] for p in self.layout.root.glob("group/[!.]*.tsv*"))

    def __contains__(self, name: str) -> bool:
        return self.layout.group(name).is_file()

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self:
            raise InputError(
                f"{self.layout.group(name)}: there is no such table. {suggest(name, self.names)}"
            )
        # The report asks for a table several times, and a large one takes seconds to read.
        status = (path := self.layout.group(name)).stat()
        if (key := (name, status.st_mtime_ns, status.st_size)) not in self._tables:
            self._tables[key] = read_tsv(path)
        return self._tables[key].copy(deep=False)

    def method(self, name: str, readout: str) -> Method:
        """A method, described in the unit of one readout's values."""
        return self.methods[name].in_unit(self._units.get((name, readout), ""))

    @cached_property
    def _units(self) -> dict[tuple[str, str], str]:
        rows = self["timecourses"].reindex(columns=["method", "readout", "unit"]).dropna()
        return {(m, r): unit for m, r, unit in rows.drop_duplicates().to_numpy() if unit}

    def probabilities(self, subject: str, roi: str, readout: str) -> pd.DataFrame:
        """Each class's probability at each time around each event."""
        return self._read(self.layout.subject(subject).probabilities(roi, readout))

    def evidence(self, subject: str, decoder: str, task: str) -> pd.DataFrame:
        """A decoder's held-out evidence for every volume of a task."""
        return self._read(self.layout.subject(subject).evidence(decoder, task))

    @cached_property
    def config(self) -> dict[str, Any]:
        """Every setting of the run, defaults included."""
        return yaml.load(read_text(self.layout.config), yaml.CSafeLoader)

    @cached_property
    def versions(self) -> dict[str, str]:
        return read_json(self.layout.versions)

    def _read(self, path: Path) -> pd.DataFrame:
        if not path.is_file():
            raise InputError(
                f"{path}: there is no such file."
                f" {suggest(path.name, [p.name for p in path.parent.glob('*.gz')])}"
            )
        return read_tsv(path)
