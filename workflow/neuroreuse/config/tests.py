"""Group tests, and the predictions that they decide."""

from typing import Annotated

from pydantic import Field

from neuroreuse.config.fields import Column, Name, OneOrMore, Section, Window


class Contrasts(Section):
    """Contrasts of one readout's roles, each tested in each ROI."""

    readout: Name
    contrasts: OneOrMore[str]
    rois: OneOrMore[Name] | None = None
    window: Window | None = None
    level: str = ""
    minus: str | None = None


class Correlation(Contrasts):
    measure: Column
    trials_from: Name | None = None


class Prediction(Section):
    family: str
    contrasts: OneOrMore[str] | None = None
    qualifiers: dict[str, str] = {}
    positive_controls: OneOrMore[str] = []


class Tests(Section):
    families: dict[str, OneOrMore[Contrasts]] = {}
    clusters: dict[str, OneOrMore[Contrasts]] = {}
    correlations: dict[str, OneOrMore[Correlation]] = {}
    predictions: dict[str, Prediction] = {}
    alpha: Annotated[float, Field(gt=0, lt=1)] = 0.05
    permutations: Annotated[int, Field(ge=100, le=1_000_000)] = 10_000

    def entries(self) -> list[tuple[str, Contrasts]]:
        """Every entry, with its place in the config."""
        return [
            (f"tests.{kind}.{name}", entry)
            for kind in ("families", "clusters", "correlations")
            for name, entries in getattr(self, kind).items()
            for entry in entries
        ]
