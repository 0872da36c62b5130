"""Group tests, and the predictions that they decide."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from neuroreuse.config.fields import Column, Name, OneOrMore, Section, Window


class Contrasts(Section):
    """Contrasts of one readout's roles, each tested in each ROI."""

    readout: Name
    contrasts: OneOrMore[str]
    rois: OneOrMore[Name] | None = None
    window: Window | None = None
    level: str = ""
    minus: str | None = None
    levels: tuple[str, str] | None = None
    slope: Column | None = None
    covariates: OneOrMore[Column] = []
    between: Annotated[dict[Column, tuple[str, str]], Field(max_length=1)] = {}

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.level and self.levels:
            raise ValueError("give level or levels, not both")
        if self.covariates and (not self.slope or self.slope in self.covariates):
            raise ValueError("covariates are other columns, held constant beside a `slope`")
        if any(
            a.casefold() == b.casefold()
            for a, b in filter(None, [self.levels, *self.between.values()])
        ):
            raise ValueError("a comparison needs two different values")
        return self

    @property
    def compares(self) -> bool:
        """Whether it asks how evidence differs, and not whether there is any."""
        return bool(self.levels or self.slope or self.between)

    @property
    def readouts(self) -> list[str]:
        return [self.readout, *([self.minus.partition(".")[0]] if self.minus else [])]


class Correlation(Contrasts):
    measure: Column
    trials_from: Name | None = None


class Prediction(Section):
    family: str
    contrasts: OneOrMore[str] | None = None
    direction: Literal["positive", "negative"] = "positive"
    qualifiers: dict[str, str] = {}
    rivals: dict[str, str] = {}  # the cause that each qualifier rules out, in words
    positive_controls: OneOrMore[str] = []

    @property
    def sign(self) -> int:
        return 1 if self.direction == "positive" else -1

    @property
    def families(self) -> list[str]:
        """Those whose tests decide its ticks."""
        return [self.family, *self.qualifiers.values()]


class Tests(Section):
    families: dict[str, OneOrMore[Contrasts]] = {}
    clusters: dict[str, OneOrMore[Contrasts]] = {}
    correlations: dict[str, OneOrMore[Correlation]] = {}
    predictions: dict[str, Prediction] = {}
    alpha: Annotated[float, Field(gt=0, lt=1)] = 0.05
    permutations: Annotated[int, Field(ge=100, le=1_000_000)] = 10_000

    def sign(self, family: str, contrast: str) -> int:
        """The direction that is predicted for a test; positive if none is."""
        for prediction in self.predictions.values():
            if family in prediction.families and contrast in (prediction.contrasts or [contrast]):
                return prediction.sign
        return 1

    def measures(self, readout: str) -> list[str]:
        """The events columns that slopes need of a readout."""
        entries = (e for _, e in self.entries() if e.slope and readout in e.readouts)
        return sorted({name for e in entries for name in (str(e.slope), *e.covariates)})

    def of_slopes(self) -> Tests:
        """No more than ``measures`` needs, so that other tests can change freely."""
        return Tests(families={"": [
            Contrasts(readout=name, contrasts=[], slope=column)
            for name in sorted({name for _, e in self.entries() for name in e.readouts})
            for column in self.measures(name)
        ]})  # fmt: skip

    @property
    def groupings(self) -> dict[str, list[str]]:
        """The columns of participants.tsv that are compared, with their values."""
        found: dict[str, list[str]] = {}
        for _, entry in self.entries():
            for column, values in entry.between.items():
                found[column] = list(dict.fromkeys([*found.get(column, []), *values]))
        return found

    def entries(self) -> list[tuple[str, Contrasts]]:
        """Every entry, with its place in the config."""
        return [
            (f"tests.{kind}.{name}", entry)
            for kind in ("families", "clusters", "correlations")
            for name, entries in getattr(self, kind).items()
            for entry in entries
        ]
