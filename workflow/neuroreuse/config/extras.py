"""Analyses that run only when they are asked for as targets."""

from typing import Annotated

from pydantic import Field

from neuroreuse.config.analysis import Fwhm
from neuroreuse.config.fields import Column, OneOrMore, Seconds, Section, Window


class Permutations(Section):
    count: Annotated[int, Field(ge=19, le=20_000)] = 1000


class Generalisation(Section):
    lags: Window = (0, 10)


class Multiverse(Section):
    """Alternatives to the main settings. None means the default ones, and an empty list none."""

    lag: OneOrMore[Seconds] | None = None
    fwhm: OneOrMore[Fwhm] | None = None
    C: OneOrMore[Annotated[float, Field(gt=0)]] | None = None
    confounds: OneOrMore[OneOrMore[Column]] | None = None
    average: list[Window] | None = None
    omit: list[OneOrMore[Column]] | None = None
