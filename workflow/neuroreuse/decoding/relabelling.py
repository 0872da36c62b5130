"""Refit a decoder with its labels changed by block."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from neuroreuse.config.analysis import Decoder
from neuroreuse.decoding.ensemble import Regressions, Trials, balanced_subsamples
from neuroreuse.decoding.fitting import fit_folds
from neuroreuse.decoding.samples import Fold, Samples, number_codes
from neuroreuse.decoding.weights import Decide, Linear
from neuroreuse.decoding.windows import Signals
from neuroreuse.errors import InputError
from neuroreuse.seeds import generator

MAX_REDRAWS = 1000


class Relabellings:
    """The true labels, then ``count`` sets with each block's classes shuffled among themselves.

    Shuffling trials within a run would keep the difference between common and rare classes, and
    with it a part of any effect. Numbers are mirrored by block, and angles turned. Where only
    other tasks are read, numbers are shuffled within blocks, of which there may be just one.
    """

    def __init__(
        self, samples: Samples, decoder: Decoder, count: int, stream: tuple, reads_own: bool = True
    ) -> None:
        self.samples, self._decoder, rng = samples, decoder, generator(*stream)
        self._blocks = list(dict.fromkeys(samples.groups.values()))
        self._block = samples.events.bids_run.map(samples.groups).map(self._blocks.index).to_numpy()
        self.labels = np.tile(samples.labels, (count + 1, 1))
        self.masks = [np.broadcast_to(fold.trials, self.labels.shape) for fold in samples.folds]
        if samples.numbers is not None:
            self._change_numbers(samples.numbers, rng, reads_own)
            return
        self._rename(rng)
        if decoder.model == "logistic":
            # Relabelling evens the classes out. On more trials than the true fit, nulls vary more.
            self.masks = [
                np.vstack([balanced_subsamples(y, fold.trials, 1, rng, size) for y in self.labels])
                for fold in samples.folds
                for size in [int(np.bincount(samples.labels[fold.trials]).min())]
            ]

    def decisions(self, signals: Signals, n_rows: int, at_once: int) -> Iterator[np.ndarray]:
        """Relabellings x volumes x outputs, some at a time."""
        samples, trials = self.samples, Trials(self.samples.patterns(signals))
        once = self._decoder.model == "template" and np.bincount(samples.labels).max() == 1
        true = self._decided(trials, signals, n_rows, np.arange(1))[0] if once else None
        for first in range(0, len(self.labels), at_once):
            chosen = np.arange(len(self.labels))[first : first + at_once]
            if true is None:
                yield self._decided(trials, signals, n_rows, chosen)
                continue
            # Items that are shown once keep their templates, and only swap their names.
            values = np.repeat(true[None], len(chosen), axis=0)
            for own, labels in zip(values, self.labels[chosen], strict=True):
                own[:, labels] = true[:, samples.labels]
            yield values

    def _decided(
        self, trials: Trials, signals: Signals, n_rows: int, chosen: np.ndarray
    ) -> np.ndarray:
        samples = self.samples
        values = np.full((len(chosen), n_rows, len(samples.classes)), np.nan, np.float32)
        for fold, masks in zip(samples.folds, self.masks, strict=True):
            decide = self._fit(trials, fold, masks[chosen], chosen)
            for run in fold.timelines:
                own = decide(signals[run.rows]).transpose(2, 0, 1)
                # A block keeps its new labels while it is held out. Otherwise the folds of the
                # true labels alone would be correlated, and p values too small.
                if run.name in samples.groups:
                    block = self._blocks.index(samples.groups[run.name])
                    if samples.numbers is None:
                        own = np.take_along_axis(own, self.names[chosen, block][:, None], axis=2)
                    else:
                        own = own @ self._turns[chosen, block].swapaxes(1, 2)
                values[:, run.rows] = own
        return values

    def _fit(self, trials: Trials, fold: Fold, masks: np.ndarray, chosen: np.ndarray) -> Decide:
        samples, decoder = self.samples, self._decoder
        if decoder.is_batched:
            fits = Regressions(trials, fold.trials, len(samples.classes), decoder.C, len(masks))
            return fits.ensemble(
                fits.solve(self.labels[chosen], masks), np.ones(len(masks))
            ).decisions
        each = []
        for i, mask in zip(chosen, masks, strict=True):
            numbers = None if samples.numbers is None else self._numbers[i]
            own = replace(samples, labels=self.labels[i], numbers=numbers, folds=[fold])
            each.append(next(fit_folds(trials, own, [mask[None]], decoder)))
        if not isinstance(each[0], Linear):
            deciders = [fit.linear() for fit in each]
            return lambda volumes: np.stack([decide(volumes) for decide in deciders], axis=-1)
        weights = np.stack([fit.weights for fit in each if isinstance(fit, Linear)], axis=1)
        return lambda volumes: np.inner(volumes, weights.astype(volumes.dtype, copy=False))

    def _rename(self, rng: np.random.Generator) -> None:
        """``names[i, b, c]`` is what class c is called in block b under relabelling i."""
        samples, size = self.samples, len(self.samples.classes)
        self.names = np.tile(
            np.arange(size, dtype=np.int16), (len(self.labels), len(self._blocks), 1)
        )
        if self._decoder.model == "template":  # a block has only some of the items
            for block in range(len(self._blocks)):
                own = np.unique(samples.labels[self._block == block])
                self.names[1:, block, own] = rng.permuted(self.names[1:, block, own], axis=1)
            self.labels = self.names[:, self._block, samples.labels]
            return
        redraw = np.arange(len(self.labels)) > 0
        for _ in range(MAX_REDRAWS):
            self.names[redraw] = rng.permuted(self.names[redraw], axis=2)
            self.labels = self.names[:, self._block, samples.labels]
            is_class = self.labels[..., None] == np.arange(size)
            complete = [is_class[:, fold.trials].any(axis=1).all(axis=1) for fold in samples.folds]
            if not (redraw := ~np.all(complete, axis=0)).any():
                return
        raise InputError(
            "permutations: blocks hold too few of the classes to be relabelled. Hold out larger"
            " groups."
        )

    def _change_numbers(self, numbers: np.ndarray, rng: np.random.Generator, turned: bool) -> None:
        """``_turns[i, b]`` takes block b's true codes to those of relabelling i."""
        shape = len(self.labels), len(self._blocks)
        if numbers.shape[1] == 1:
            numbers, self._turns = numbers - numbers.mean(), rng.choice([-1.0, 1], (*shape, 1, 1))
        else:
            sine, cosine = number_codes(rng.random(np.prod(shape)), 1).T
            self._turns = np.stack([cosine, -sine, sine, cosine], axis=1).reshape(*shape, 2, 2)
        self._turns[: 1 if turned else None] = np.eye(numbers.shape[1])
        self._numbers = np.einsum("so,isop->isp", numbers, self._turns[:, self._block])
        for block in range(len(self._blocks) * (not turned)):
            own = np.flatnonzero(self._block == block)
            self._numbers[1:, own] = numbers[rng.permuted(np.tile(own, (shape[0] - 1, 1)), axis=1)]
