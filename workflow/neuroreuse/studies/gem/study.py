"""What the gem collector adds to the engine."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from neuroreuse.config.schema import Config
from neuroreuse.data.choosing import only, task_of
from neuroreuse.data.names import list_datatype
from neuroreuse.data.runs import Inputs
from neuroreuse.data.sizes import Size
from neuroreuse.errors import InputError
from neuroreuse.layout import Layout
from neuroreuse.stats.outliers import LIMIT
from neuroreuse.studies.gem import events, exclusion, preset, rivals
from neuroreuse.studies.gem.behaviour.game import MEASURES, Game
from neuroreuse.studies.gem.panels import PANELS
from neuroreuse.studies.gem.simulate.layout import Dataset, simulated_inputs
from neuroreuse.studies.gem.simulate.settings import LESS_SHARE, Keys, Simulation
from neuroreuse.studies.gem.task import GAME, STOCKS
from neuroreuse.study import Study

if TYPE_CHECKING:
    from neuroreuse.report.page import Section
    from neuroreuse.results import Results


class GemCollector(Study):
    title = "The gem collector"
    shows_published, panels = True, PANELS
    keys = Keys
    measures = MEASURES
    low_scores = f"points over {LIMIT} SD below the mean on each day"
    motion_task = GAME
    annotate = staticmethod(events.annotate)
    scores = staticmethod(exclusion.day_scores)

    background, rivals, role_shares = rivals.BACKGROUND, rivals.RIVALS, {"less": LESS_SHARE}

    def play(self, seed: int, label: str, blocks: int | None) -> tuple[pd.DataFrame, float]:
        from neuroreuse.studies.gem.simulate.participant import Participant
        from neuroreuse.studies.gem.simulate.responses import TR

        return Participant(Simulation(blocks=blocks), seed, label).events, TR

    def recognises(self, events: pd.DataFrame) -> bool:
        return GAME in set(events.bids_task) and "prices" in events

    def with_preset(self, given: Mapping[str, Any], source: str) -> dict[str, Any]:
        settings = preset.with_preset(given)
        if settings.get("simulation") is None:
            return settings
        # Data that the workflow makes go under the output folder, never among someone's own.
        for key in filter(settings.get, ("bids_dir", "derivatives_dir", "fmriprep")):
            raise InputError(
                f"{source}: `simulation` makes its own data, so `{key}` cannot be given too. Remove"
                " one of them."
            )
        dataset = Dataset.under(Layout(Path(str(settings["output_dir"]))))
        made = {"bids_dir": dataset.root, "derivatives_dir": dataset.derivatives, "space": "T1w"}
        return settings | made

    def own_files(self, config: Config, subject: str) -> dict[str, Path]:
        files, search = list_datatype(config.bids_dir / f"sub-{subject}", "beh"), config.search
        found = [f for f in files if task_of(search, f) == STOCKS and f.extension == ".tsv"]
        return {"estimates": only(found).path} if found else {}

    def check(self, events: pd.DataFrame, own_files: Mapping[str, Path]) -> None:
        Game(events, own_files.get("estimates"))

    def simulated(self, config: Any) -> tuple[dict[str, Inputs], Size] | None:
        return config.simulation and simulated_inputs(config, config.simulation)

    def published(self) -> tuple[dict[str, pd.DataFrame], Sequence[str]]:
        from neuroreuse.studies.gem.paper import CITATION, RIVALS, published_grid

        return {f"The paper's own table ({CITATION})": published_grid()}, RIVALS

    def sections(self, results: Results) -> list[Section]:
        from neuroreuse.studies.gem.behaviour.figures import behaviour_sections

        return behaviour_sections(results)


STUDY = GemCollector()
