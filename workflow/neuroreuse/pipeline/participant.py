"""One participant, as the checks and the jobs see them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import pandas as pd

from neuroreuse.decoding.evidence import Evidence, decode, subsamples
from neuroreuse.decoding.training import TrainingSet, training_set
from neuroreuse.errors import UntrainableError
from neuroreuse.gem.events import annotate
from neuroreuse.inputs.events import read_events
from neuroreuse.layout import Layout
from neuroreuse.pipeline.plan import Plan
from neuroreuse.preprocess.store import Store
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

    def training_set(
        self, name: str, lag: float, scans: Sequence[Scan], deciding: bool = False
    ) -> TrainingSet | str:
        """A decoder's trials or, for an optional decoder, the reason why there are too few.

        With ``deciding``, it has folds only for the tasks on which predictions are decided.
        """
        settings, decoder = self.settings, self.settings.decoders[name]
        readouts = (settings.readouts[entry.readout] for _, entry in settings.deciding_entries())
        tasks = (
            [r.task for r in readouts if r.decoder == name]
            if deciding
            else settings.applied_tasks(name)
        )
        try:
            return training_set(name, decoder, lag, self.events, scans, tasks)
        except UntrainableError as error:
            if not decoder.optional:
                raise
            return error.reason

    def fits(
        self, name: str, scans: Sequence[Scan], deciding: bool = False, lag: float | None = None
    ) -> dict[str, Fit] | str:
        """A decoder's fit in each ROI, at its own lag or another, or the reason why it has none."""
        trials_at = cache(lambda lag: self.training_set(name, lag, scans, deciding))
        fits = {}
        for roi, (own_lag, fwhm) in self.chosen_settings(name).items():
            used = own_lag if lag is None else lag
            if isinstance(training := trials_at(used), str):
                return training
            fits[roi] = Fit(used, fwhm, training)
        return fits

    def decode(
        self, store: Store, name: str, fits: Mapping[str, Fit], roi: str, C: float | None = None
    ) -> Evidence:
        decoder, fit = self.settings.decoders[name], fits[roi]
        decoder = decoder.model_copy(update={"C": C or decoder.C})
        masks = subsamples(fit.training, decoder.resamples, self.stream(name, "decoding"))
        return decode(
            store.signals(roi, fit.fwhm), store.scans[-1].rows.stop, fit.training, masks, decoder
        )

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

    def stream(self, decoder: str, purpose: str) -> tuple[int, str, str, str]:
        """What seeds a decoder's subsamples. Every ROI gets the same ones."""
        return self.settings.seed, purpose, self.subject, decoder
