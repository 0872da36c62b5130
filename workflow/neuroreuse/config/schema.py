"""The whole config, and the checks that span its sections."""

from collections.abc import Collection
from functools import cached_property
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, model_validator

from neuroreuse.config.analysis import Decoder, Readout
from neuroreuse.config.data import Cleaning, Exclude, Rename, Roi
from neuroreuse.config.extras import Generalisation, Multiverse, Permutations
from neuroreuse.config.fields import Entity, Name, OneOrMore, RunPattern, Seconds, Subject
from neuroreuse.config.tests import Contrasts, Correlation, Prediction, Tests
from neuroreuse.errors import suggest

UNSET = Path()  # a folder that is given is absolute; not every target needs each one


class Config(Cleaning):
    study: str | None = None
    bids_dir: Path = UNSET
    derivatives_dir: Path = UNSET
    freesurfer_dir: Path | None = None
    output_dir: Path = UNSET
    space: str = ""
    seed: int = 0
    participants: OneOrMore[Subject] = []
    entities: dict[Entity, OneOrMore[str]] = {}
    skip_runs: OneOrMore[RunPattern] = []
    start_time: Seconds | None = None
    rename: Rename = Rename()
    exclude: Exclude = Exclude()
    rois: Annotated[dict[Name, Roi], Field(min_length=1, max_length=500)]
    decoders: Annotated[dict[Name, Decoder], Field(min_length=1)]
    readouts: dict[Name, Readout] = {}
    tests: Tests = Tests()
    permutations: Permutations = Permutations()
    generalisation: Generalisation = Generalisation()
    multiverse: Multiverse = Multiverse()

    @property
    def cleaning(self) -> Cleaning:
        return Cleaning(**{key: getattr(self, key) for key in Cleaning.model_fields})

    @cached_property
    def tasks(self) -> list[str]:
        return sorted({*self.event_tasks, *(t for d in self.decoders.values() for t in d.apply_to)})

    @cached_property
    def event_tasks(self) -> list[str]:
        """Tasks that need events files. The others may be rest."""
        return sorted(
            {d.task for d in self.decoders.values()} | {r.task for r in self.readouts.values()}
        )

    @property
    def smoothings(self) -> list[float]:
        return sorted({fwhm for decoder in self.decoders.values() for fwhm in decoder.fwhm})

    @property
    def tuned(self) -> dict[str, Decoder]:
        return {name: decoder for name, decoder in self.decoders.items() if decoder.is_tuned}

    def candidates(self, name: str) -> tuple[list[float], list[float]]:
        """The lags and smoothings that a decoder may end up with, its own before borrowed ones."""
        decoder = self.decoders[name]
        source = self.decoders[decoder.settings_from or name]
        return decoder.lag or source.lag, decoder.fwhm or source.fwhm

    def applied_tasks(self, name: str) -> list[str]:
        decoder = self.decoders[name]
        read = (readout.task for readout in self.readouts.values() if readout.decoder == name)
        return list(dict.fromkeys([*read, *decoder.apply_to])) or [decoder.task]

    def group_tests(self) -> Tests:
        """The tests as given or, if there are none, every role against its null."""
        if self.tests.entries() or not self.readouts:
            return self.tests
        family = [
            Contrasts(readout=name, contrasts=[r for r in readout.roles if r != readout.reference])
            for name, readout in self.readouts.items()
        ]
        return self.tests.model_copy(
            update={
                "families": {"reactivation": family},
                "clusters": {"timing": family},
                "predictions": {"reactivation": Prediction(family="reactivation")},
            }
        )

    def deciding_entries(self) -> list[tuple[str, Contrasts]]:
        """The families that decide the table's predictions, entry by entry."""
        tests = self.group_tests()
        families = dict.fromkeys(prediction.family for prediction in tests.predictions.values())
        return [(family, entry) for family in families for entry in tests.families[family]]

    def deciding_decoders(self) -> list[str]:
        return list(
            dict.fromkeys(
                self.readouts[entry.readout].decoder for _, entry in self.deciding_entries()
            )
        )

    @model_validator(mode="after")
    def _names_exist(self) -> Self:
        sources = [name for name, d in self.decoders.items() if not d.settings_from]
        for name, decoder in self.decoders.items():
            if decoder.settings_from:
                _require(f"decoders.{name}.settings_from", decoder.settings_from, sources)
        for name, readout in self.readouts.items():
            _require(f"readouts.{name}.decoder", readout.decoder, self.decoders)
        for place, entry in self.tests.entries():
            self._check_entry(place, entry)
        for name, prediction in self.tests.predictions.items():
            self._check_prediction(f"tests.predictions.{name}", prediction)
        for _, entry in self.deciding_entries():
            for window in self.multiverse.average or []:
                self.readouts[entry.readout].require_inside(window, "multiverse.average")
        return self

    def _check_entry(self, place: str, entry: Contrasts) -> None:
        _require(place, entry.readout, self.readouts)
        readout = self.readouts[entry.readout]
        for roi in entry.rois or []:
            _require(place, roi, self.rois)
        try:
            if entry.window:
                readout.require_inside(entry.window, "window")
            if entry.level and not readout.by:
                raise ValueError("level needs a readout with `by`")
            first_roles = [readout.terms(contrast)[0] for contrast in entry.contrasts]
        except ValueError as error:
            raise ValueError(f"{place}: {error}") from None
        if entry.minus:
            other, _, role = entry.minus.partition(".")
            _require(f"{place}.minus", other, self.readouts)
            _require(f"{place}.minus", role, self.readouts[other].roles)
        if isinstance(entry, Correlation) and entry.trials_from:
            _require(f"{place}.trials_from", entry.trials_from, self.readouts)
            for role in first_roles:
                _require(f"{place}.trials_from", role, self.readouts[entry.trials_from].roles)

    def _check_prediction(self, place: str, prediction: Prediction) -> None:
        families = self.tests.families
        decisive = [prediction.family, *prediction.qualifiers.values()]
        for family in (*decisive, *prediction.positive_controls):
            _require(place, family, families)
        for family in decisive:
            for contrast in prediction.contrasts or []:
                _require(place, contrast, [c for e in families[family] for c in e.contrasts])


def _require(place: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        raise ValueError(f"{place}: there is no '{name}'. {suggest(name, known)}")
