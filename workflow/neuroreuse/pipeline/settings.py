"""From the user's config files and overrides to the settings of one run."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from neuroreuse.config.preplay import Preplay
from neuroreuse.config.reading import (
    FOLDERS,
    anchored,
    merged,
    parse_yaml,
    read_settings,
    validated,
)
from neuroreuse.config.schema import Config
from neuroreuse.errors import InputError, suggest
from neuroreuse.gem import preset
from neuroreuse.gem.simulate.layout import Dataset
from neuroreuse.gem.simulate.settings import Calibration, Power, Simulation
from neuroreuse.pipeline.fmriprep import Fmriprep
from neuroreuse.resources import DEMO_CONFIG, REGIONS


class Settings(Config):
    """The engine's config, and the keys of the built-in study."""

    study: Literal["gem_collector"] | None = None
    fmriprep: Fmriprep | None = None
    simulation: Simulation | None = None
    recoveries: Annotated[int, Field(ge=2, le=10_000)] = 40
    preplay: Preplay = Preplay()
    power: Power = Power()
    calibration: Calibration = Calibration()

    @model_validator(mode="after")
    def _simulation_is_of_the_study(self) -> Self:
        if self.simulation and not self.study:
            raise ValueError(f"simulation needs `study: {preset.NAME}`")
        return self


def load_settings(files: Sequence[Path], overrides: Mapping[str, Any] | None = None) -> Settings:
    """Later files win over earlier ones, and overrides over all. No file means the demo."""
    files = files or [DEMO_CONFIG]
    source = " + ".join(map(str, files))
    given: dict[str, Any] = {}
    for layer in (*map(read_settings, files), anchored(overrides or {}, Path.cwd())):
        given = merged(given, layer, keep_nulls=True)
    given["output_dir"] = given.get("output_dir") or str(Path("results").resolve())

    if given.get("study") not in (None, preset.NAME):
        raise InputError(
            f"{source}: there is no study '{given['study']}'."
            f" {suggest(str(given['study']), [preset.NAME])}"
        )
    if given.get("study"):
        given = preset.with_preset(given)
    given |= _made_inputs(given, source)
    if isinstance(given.get("rois"), dict):
        given["rois"] = {name: _named_region(roi, source) for name, roi in given["rois"].items()}
    return validated(Settings, given, source)


def parse_overrides(assignments: Sequence[str]) -> dict[str, Any]:
    """``key=value`` pairs as typed after ``--config``, where a value may be YAML."""
    overrides: dict[str, Any] = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not equals:
            raise InputError(f"--config {assignment}: write key=value.")
        value = text if key in FOLDERS else parse_yaml(text, f"--config {key}")
        overrides = merged(overrides, {key: value}, keep_nulls=True)
    return overrides


def _made_inputs(given: Mapping[str, Any], source: str) -> dict[str, Any]:
    """Data that the workflow makes go under the output folder, never among someone's own."""
    folder = Path(str(given["output_dir"])) / "sourcedata"
    if given.get("simulation") is not None:
        maker, dataset = "simulation", Dataset(folder / "simulated")
        made = {"bids_dir": dataset.root, "derivatives_dir": dataset.derivatives, "fmriprep": None}
    elif given.get("fmriprep") is not None:
        maker, made = "fmriprep", {"derivatives_dir": folder / "fmriprep"}
    else:
        return {}
    for key in filter(given.get, made):
        raise InputError(
            f"{source}: `{maker}` makes its own data, so `{key}` cannot be given too. Remove one of"
            " them."
        )
    return made | ({"space": "T1w"} if maker == "simulation" else {})


def _named_region(roi: Any, source: str) -> Any:
    """``OTC: OTC`` stands for the definition in rois/regions.yaml."""
    if not isinstance(roi, str):
        return roi
    regions = read_settings(REGIONS)
    if roi not in regions:
        raise InputError(
            f"{source}: rois: '{roi}' is not a built-in region; for a file, write {{mask: path}}."
            f" {suggest(roi, regions)}"
        )
    return regions[roi]
