"""The whole config, and the checks that span its sections."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, TypeAdapter, model_validator

from neuroreuse.config.analysis import Decoder, Readout
from neuroreuse.config.data import Cleaning, Exclude, Rename, Roi, Search
from neuroreuse.config.fields import Entity, Name, OneOrMore, RunPattern, Seconds, Subject
from neuroreuse.config.fmriprep import Fmriprep
from neuroreuse.config.spaces import is_surface
from neuroreuse.config.tests import Contrasts, Correlation, Prediction, Tests
from neuroreuse.errors import Problems, suggest

UNSET = Path()  # a folder that is given is absolute; not every target needs each one


class Config(Cleaning):
    study: str | None = None
    bids_dir: Path = UNSET
    derivatives_dir: Path = UNSET
    freesurfer_dir: Path | None = None
    output_dir: Path = UNSET
    space: str = ""
    mesh: Path | None = None
    seed: int = 0
    participants: OneOrMore[Subject] = []
    entities: dict[Entity, OneOrMore[str]] = {}
    skip_runs: OneOrMore[RunPattern] = []
    start_time: Seconds | None = None
    rename: Rename = Rename()
    exclude: Exclude = Exclude()
    rois: Annotated[dict[Name, Roi], Field(max_length=500)] = {}
    decoders: Annotated[dict[Name, Decoder], Field(min_length=1)]
    readouts: dict[Name, Readout] = {}
    tests: Tests = Tests()
    descriptions: dict[str, str] = {}
    fmriprep: Fmriprep | None = None

    @classmethod
    def of_slice(cls, given: Mapping[str, Any]) -> Self:
        """A config of these keys alone. Reading another is an error, and not its default."""
        values = {
            key: TypeAdapter(field.rebuild_annotation()).validate_python(given[key])
            for key, field in cls.model_fields.items()
            if key in given
        }
        config: Any = cls.model_construct(**values)
        for key in cls.model_fields.keys() - values.keys():
            vars(config).pop(key, None)
        return config

    @property
    def cleaning(self) -> Cleaning:
        return Cleaning(**{key: getattr(self, key) for key in Cleaning.model_fields})

    @property
    def search(self) -> Search:
        decoders = self.decoders.items()
        tasks = {name: {decoder.task, *self.applied_tasks(name)} for name, decoder in decoders}
        same = (
            "bids_dir",
            "derivatives_dir",
            "freesurfer_dir",
            "space",
            "mesh",
            "entities",
            "skip_runs",
        )
        return Search(
            **{key: getattr(self, key) for key in same},
            task_names=self.rename.tasks,
            tasks=sorted(set().union(*tasks.values())),
            event_tasks=sorted(
                {d.task for _, d in decoders} | {r.task for r in self.readouts.values()}
            ),
            required_tasks=sorted(
                {t for name, d in decoders if not d.optional for t in tasks[name]}
            ),
            segmented=not is_surface(self.space)
            and any(roi.freesurfer for roi in self.rois.values()),
        )

    @property
    def output_space(self) -> str:
        """The space and grid, as fMRIPrep's --output-spaces takes them."""
        grid = (f"{key}-{own[0]}" for key, own in self.entities.items() if key in ("cohort", "res"))
        return ":".join([self.space, *grid])

    @property
    def smoothings(self) -> list[float]:
        return sorted({fwhm for decoder in self.decoders.values() for fwhm in decoder.fwhm})

    @property
    def fixed_smoothings(self) -> list[float]:
        """Those that are used whatever validation finds."""
        return sorted({own.fwhm[0] for own in self.decoders.values() if len(own.fwhm) == 1})

    @property
    def kept_smoothings(self) -> int:
        """The most that an ROI can end up with."""
        chosen = sum(len(own.fwhm) > 1 for own in self.decoders.values())
        return min(len(self.fixed_smoothings) + chosen, len(self.smoothings))

    @property
    def tuned(self) -> dict[str, Decoder]:
        return {name: decoder for name, decoder in self.decoders.items() if decoder.is_tuned}

    @property
    def read_decoders(self) -> list[str]:
        return list(dict.fromkeys(readout.decoder for readout in self.readouts.values()))

    def candidates(self, name: str) -> tuple[list[float], list[float]]:
        """The lags and smoothings that a decoder may end up with, its own before borrowed ones."""
        decoder = self.decoders[name]
        source = self.decoders[decoder.settings_from or name]
        return decoder.lag or source.lag, decoder.fwhm or source.fwhm

    def applied_tasks(self, name: str) -> list[str]:
        decoder = self.decoders[name]
        read = (readout.task for readout in self.readouts.values() if readout.decoder == name)
        return list(dict.fromkeys([*read, *decoder.apply_to])) or [decoder.task]

    def evidence_tasks(self, name: str) -> list[str]:
        """Those that a decoder is applied to, and its own."""
        return list(dict.fromkeys([*self.applied_tasks(name), self.decoders[name].task]))

    def applied_decoders(self) -> dict[str, Decoder]:
        """The decoders, each naming its own tasks, so that decoding need not know the readouts."""
        return {n: d.but(apply_to=self.applied_tasks(n)) for n, d in self.decoders.items()}

    def group_tests(self) -> Tests:
        """The tests as given or, if there are none, a prediction for each readout and role."""
        if self.tests.entries() or not self.readouts:
            return self.tests
        entries = {
            name: Contrasts(readout=name, contrasts=[r for r in own.roles if r != own.reference])
            for name, own in self.readouts.items()
        }
        defaults = {
            "families": {name: [entry] for name, entry in entries.items()},
            "clusters": {"timing": list(entries.values())},
            "predictions": {
                f"{name}.{role}": Prediction(family=name, contrasts=[role])
                for name, entry in entries.items()
                for role in entry.contrasts
            },
        }
        return self.tests.model_copy(update=defaults)

    def behind_table(self, qualifiers: bool = False) -> dict[str, Any]:
        """The keys that the table's ticks rest on, without every other test and readout."""
        tests = self.group_tests()
        unneeded: dict[str, Any] = {"positive_controls": []}
        unneeded |= {} if qualifiers else {"qualifiers": {}, "rivals": {}}
        predictions = {name: p.model_copy(update=unneeded) for name, p in tests.predictions.items()}
        families = {name: tests.families[name] for p in predictions.values() for name in p.families}
        read = (name for family in families.values() for entry in family for name in entry.readouts)
        readouts = {name: self.readouts[name] for name in read}
        used = [r.decoder for r in readouts.values()]
        names = dict.fromkeys([*used, *(self.decoders[n].settings_from or n for n in used)])
        return {
            "decoders": {name: self.decoders[name].but(apply_to=[]) for name in names},
            "readouts": readouts,
            "tests": Tests(families=families, predictions=predictions, alpha=tests.alpha),
        }

    @model_validator(mode="after")
    def _names_exist(self) -> Self:
        problems = Problems()
        sources = [name for name, d in self.decoders.items() if not d.settings_from]
        for name, decoder in self.decoders.items():
            with problems.noted(ValueError):
                if decoder.settings_from:
                    _require(f"decoders.{name}.settings_from", decoder.settings_from, sources)
        for name, readout in self.readouts.items():
            with problems.noted(ValueError):
                _require(f"readouts.{name}.decoder", readout.decoder, self.decoders)
                if self.decoders[readout.decoder].model == "ridge" and (
                    readout.match or readout.reference or readout.order
                ):
                    raise ValueError(
                        f"readouts.{name}: match, reference and order need classes, which a ridge"
                        " decoder has none of. Remove them."
                    )
        for place, entry in self.tests.entries():
            for roi in entry.rois or []:
                with problems.noted(ValueError):
                    _require(place, roi, self.rois)
            with problems.noted(ValueError):
                self._check_entry(place, entry)
        for name, prediction in self.tests.predictions.items():
            with problems.noted(ValueError):
                self._check_prediction(f"tests.predictions.{name}", prediction)
        problems.raise_any()
        return self

    def _check_entry(self, place: str, entry: Contrasts) -> None:
        _require(place, entry.readout, self.readouts)
        readout = self.readouts[entry.readout]
        try:
            if entry.window:
                readout.require_inside(entry.window, "window")
            if (entry.level or entry.levels) and not readout.by:
                raise ValueError("level and levels need a readout with `by`")
            if entry.between and isinstance(entry, Correlation):
                raise ValueError("a correlation is over one group; remove `between`")
            first_roles = [readout.terms(contrast)[0] for contrast in entry.contrasts]
        except ValueError as error:
            raise ValueError(f"{place}: {error}") from None
        if entry.minus:
            other, _, role = entry.minus.partition(".")
            _require(f"{place}.minus", other, self.readouts)
            _require(f"{place}.minus", role, self.readouts[other].roles)
            window = entry.window or readout.averaged
            self.readouts[other].require_inside(window, f"{place}.minus: the tested window")
        if isinstance(entry, Correlation) and entry.trials_from:
            _require(f"{place}.trials_from", entry.trials_from, self.readouts)
            for role in first_roles:
                _require(f"{place}.trials_from", role, self.readouts[entry.trials_from].roles)

    def _check_prediction(self, place: str, prediction: Prediction) -> None:
        families = self.tests.families
        decisive = prediction.families
        for family in (*decisive, *prediction.positive_controls):
            _require(place, family, families)
        for family in decisive:
            for contrast in prediction.contrasts or []:
                _require(place, contrast, [c for e in families[family] for c in e.contrasts])


def _require(place: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        raise ValueError(f"{place}: there is no '{name}'. {suggest(name, known)}")
