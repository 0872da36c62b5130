"""One participant, as the checks and the jobs see them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from neuroreuse.decoding.training import TrainingSet, training_set
from neuroreuse.errors import UntrainableError
from neuroreuse.gem.events import annotate
from neuroreuse.inputs.events import read_events
from neuroreuse.layout import Layout
from neuroreuse.pipeline.plan import Plan
from neuroreuse.scans import Scan
from neuroreuse.tsv import read_tsv


@dataclass(frozen=True)
class Fit:
    """How a decoder is trained in one ROI."""

    lag: float
    fwhm: float
    training: TrainingSet


class Participant:
    def __init__(self, plan: Plan, subject: str) -> None:
        self.settings, self.subject = plan.settings, subject
        self.inputs, self.files = plan.subjects[subject], plan.layout.subject(subject)

    @cached_property
    def events(self) -> pd.DataFrame:
        """Every run's events, with the columns that the study adds."""
        events = read_events(self.inputs.events, self.settings.rename)
        return annotate(events) if self.settings.study else events

    def training_set(self, name: str, lag: float, scans: Sequence[Scan]) -> TrainingSet | str:
        """A decoder's trials or, for an optional decoder, the reason why there are too few."""
        decoder = self.settings.decoders[name]
        try:
            return training_set(
                name, decoder, lag, self.events, scans, self.settings.applied_tasks(name)
            )
        except UntrainableError as error:
            if not decoder.optional:
                raise
            return error.reason

    def fits(self, name: str, scans: Sequence[Scan]) -> dict[str, Fit] | str:
        """A decoder's fit in each ROI, or the reason why an optional one has none."""
        chosen = self.chosen_settings(name)
        sets = {
            lag: self.training_set(name, lag, scans) for lag in {lag for lag, _ in chosen.values()}
        }
        fits = {}
        for roi, (lag, fwhm) in chosen.items():
            if isinstance(training := sets[lag], str):
                return training
            fits[roi] = Fit(lag, fwhm, training)
        return fits

    def chosen_settings(self, name: str) -> dict[str, tuple[float, float]]:
        """A decoder's lag and smoothing in each ROI: as given, validated, or borrowed."""
        decoder = self.settings.decoders[name]
        if decoder.is_tuned:
            table = read_tsv(Layout(self.settings.output_dir).group("settings"))
            own = table[(table.subject == self.subject) & (table.decoder == name)].set_index("roi")
            return {roi: (own.lag[roi], own.fwhm[roi]) for roi in self.settings.rois}
        if decoder.lag and decoder.fwhm:
            return dict.fromkeys(self.settings.rois, (decoder.lag[0], decoder.fwhm[0]))
        assert decoder.settings_from
        borrowed = self.chosen_settings(decoder.settings_from)
        return {
            roi: ([*decoder.lag, lag][0], [*decoder.fwhm, fwhm][0])
            for roi, (lag, fwhm) in borrowed.items()
        }

    def stream(self, decoder: str, purpose: str) -> tuple[object, ...]:
        """What seeds a decoder's subsamples. Every ROI gets the same ones."""
        return self.settings.seed, purpose, self.subject, decoder
