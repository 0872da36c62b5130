"""One job of the workflow. All that it knows comes from its settings file."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import TypeAdapter

from neuroreuse import registry
from neuroreuse.config.schema import Config
from neuroreuse.data.events import read_events
from neuroreuse.data.finding import Awaited, find_inputs
from neuroreuse.data.participants import participant_groups
from neuroreuse.data.runs import EventsFile, Inputs
from neuroreuse.errors import Problems
from neuroreuse.files import read_json
from neuroreuse.layout import Layout, SubjectFiles
from neuroreuse.ledger import Ledger
from neuroreuse.readout.courses import Readings, read_readings
from neuroreuse.tsv import by_subject, read_tsv, write_tsv

PREPROCESS = "preprocess"


class Job:
    def __init__(self, settings: Path, threads: int) -> None:
        content = read_json(settings)
        self.function: str = content["job"]
        self.stage, self.item = (
            settings.parent.name,
            settings.stem,
        )  # the item is often a participant
        self.layout, self.threads = Layout(settings.parents[3].resolve()), threads
        self.digest = "".join(content["digests"].values())  # of all that the results depend on
        self._values = content["config"] | content["files"] | content["incidental"]

    @cached_property
    def config(self) -> Config:
        """The config keys that the rule names, and no others."""
        return Config.of_slice(self._values)

    def get(self, key: str, kind: Any = Any) -> Any:
        """Any value that the rule names, as a type of the caller's."""
        return TypeAdapter(kind).validate_python(self._values[key])

    @property
    def files(self) -> SubjectFiles:
        return self.layout.subject(self.item)

    @property
    def scratch(self) -> Path:
        """A folder of the job's own, which is removed when it ends."""
        return self.layout.settings(self.stage, self.item).with_suffix(".scratch")

    @property
    def checkpoint(self) -> Path:
        """A file of the job's own, which outlives a failure."""
        return self.layout.settings(self.stage, self.item).with_suffix(".checkpoint")

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self.layout, self.stage, self.item)

    def enter(self, draft: Path, path: Path) -> None:
        """Claim a file that is about to be written. Time series outlive a job that remakes them."""
        if not path.is_relative_to(self.layout.stages):
            is_series = path.parent == self.files.store.folder and self.stage != PREPROCESS
            ledger = Ledger(self.layout, PREPROCESS, self.item) if is_series else self.ledger
            ledger.require_ours([path])
            ledger.enter(draft, path)

    def map(self, work: Callable[..., Any], *arguments: Iterable[Any]) -> list[Any]:
        """Share out independent work among the job's threads."""
        if self.threads == 1:  # where a profiler and Ctrl-C can reach it
            return list(map(work, *arguments, strict=False))
        with ThreadPoolExecutor(self.threads) as pool:
            return list(pool.map(work, *arguments))

    def images(self, subject: str | None = None) -> Inputs:
        """The job's participant's or, in a job that has everyone's, one's of them."""
        given = self._values["images"][subject] if subject else self._values["images"]
        images: Awaited | Inputs = TypeAdapter(Awaited | Inputs).validate_python(given)
        if isinstance(images, Awaited):
            images = find_inputs(images.search, subject or self.item, problems := Problems())
            problems.raise_any()
        return images

    def events(self, subject: str | None = None) -> pd.DataFrame:
        """A participant's events, with the columns that the study adds."""
        files = self.get("events", dict[str, list[EventsFile]])[subject or self.item]
        events = read_events(files, self.config.rename, self.remarks.append)
        return registry.study(self.config.study).annotate(events)

    @cached_property
    def remarks(self) -> list[str]:
        """What was left out of the events that have been read."""
        return []

    @cached_property
    def included(self) -> list[str]:
        """The participants who enter the group steps."""
        table = read_tsv(self.layout.group("participants"))
        return list(table.subject[~table.excluded])

    def groups(self, subjects: Sequence[str]) -> pd.DataFrame:
        """Participants' values in the columns that the tests compare."""
        table = self.get("participants_table", Path | None)
        return participant_groups(table, self.config.tests.groupings, subjects)

    def gather(self, name: str, subjects: Iterable[str]) -> pd.DataFrame:
        return by_subject({s: read_tsv(self.layout.subject(s).table(name)) for s in subjects})

    def parts(self, analysis: str, numbers: list[str] | None = None) -> dict[str, pd.DataFrame]:
        """The included participants' shares of an analysis."""
        return {s: read_tsv(self.layout.part(analysis, s), numbers) for s in self.included}

    def readings(self, analysis: str) -> dict[str, Readings]:
        """The included participants' shares of an analysis that repeats the readouts."""
        return {s: read_readings(self.layout.part(analysis, s, "npz")) for s in self.included}

    def write_group(self, tables: Mapping[str, pd.DataFrame]) -> None:
        for name, table in tables.items():
            write_tsv(self.layout.group(name), table, self.get("simulated"))
