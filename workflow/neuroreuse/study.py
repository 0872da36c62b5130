"""What a built-in study adds to the engine. A config that names none gets these defaults."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from neuroreuse.config.causes import Cause
from neuroreuse.config.fields import Section
from neuroreuse.config.schema import Config
from neuroreuse.data.runs import Inputs
from neuroreuse.data.sizes import Size
from neuroreuse.errors import InputError

if TYPE_CHECKING:
    from neuroreuse.report.page import Section as ReportSection
    from neuroreuse.results import Results


class Study:
    title = ""
    panels: Mapping[str, str] = {}  # for some figures, the panels of its paper that they stand for
    shows_published = False  # whether the published readout stands beside the deconvolved one
    keys: type[Section] = Section  # what it adds to the top of the config
    measures: Sequence[str] = ()  # columns of its group/behaviour.tsv, for correlations
    low_scores = ""  # the reason given where someone's scores are all far below the sample's
    motion_task: str | None = None  # the task in which motion is judged; None for every task

    # For simulations:
    background: Sequence[Cause] = ()  # what always responds, besides the training events
    rivals: Mapping[str, tuple[Cause, ...]] = {}  # its own rival causes, by name
    role_shares: Mapping[str, float] = {}  # roles that a true effect brings back more weakly

    def play(self, seed: int, label: str, blocks: int | None) -> tuple[pd.DataFrame, float]:
        """The events of an agent that does the task, and the TR."""
        raise InputError("The config has no `bids_dir`. Add it; config/README.md says how.")

    def recognises(self, events: pd.DataFrame) -> bool:
        """Whether these events look like this study's."""
        return False

    def with_preset(self, given: Mapping[str, Any], source: str) -> dict[str, Any]:
        """The user's keys, laid over the study's."""
        return dict(given)

    def annotate(self, events: pd.DataFrame) -> pd.DataFrame:
        """A participant's events, with the columns that the study's analyses name."""
        return events

    def scores(self, events: pd.DataFrame) -> dict[str, float]:
        """How well a participant did."""
        return {}

    def own_files(self, config: Config, subject: str) -> dict[str, Path]:
        """A participant's input files that the engine knows nothing of."""
        return {}

    def check(self, events: pd.DataFrame, own_files: Mapping[str, Path]) -> None:
        """Raise ``InputError`` if the study's own analyses cannot read a participant."""

    def simulated(self, config: Config) -> tuple[dict[str, Inputs], Size] | None:
        """Where the config asks for a simulation: each participant's files, and their size."""
        return None

    def published(self) -> tuple[dict[str, pd.DataFrame], Sequence[str]]:
        """Tables to show beside the answer, and notes to go under it."""
        return {}, ()

    def sections(self, results: Results) -> list[ReportSection]:
        return []


STUDY = Study()
