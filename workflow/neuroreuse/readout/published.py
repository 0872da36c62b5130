"""The published readout: each model's usual measure, averaged over the events of a role."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from neuroreuse.config.analysis import ORDER
from neuroreuse.decoding.evidence import Evidence
from neuroreuse.readout.codes import TRACE
from neuroreuse.readout.courses import Cell
from neuroreuse.readout.design import Design
from neuroreuse.readout.orders import published_slopes

UNITS = {"logistic": "probability", "template": "fisher z", "ridge": "slope"}


class Estimator:
    def __init__(self, design: Design) -> None:
        self._design = design
        self.cells = list(design.roles.cells)
        self.unit = "cosine" if design.decoder.period else UNITS[design.decoder.model]
        if design.roles.orders:
            self.unit = "rank slope"

    def problem(self, cell: Cell, evidence: Evidence | None = None) -> str:
        return ""

    def values(self, evidence: Sequence[Evidence]) -> np.ndarray:
        """Units x cells x times."""
        return self.with_trials(evidence)[0]

    def with_trials(self, evidence: Sequence[Evidence]) -> tuple[np.ndarray, np.ndarray]:
        """Those, and units x events x roles x times: each trial's value."""
        trials = self._trials(evidence)
        levels = np.array(list(self._design.roles.levels.values()), float).reshape(
            -1, trials.shape[1]
        )
        sums, counts = (
            np.tensordot(own, levels, (1, 1)) for own in (np.nan_to_num(trials), ~np.isnan(trials))
        )
        means = np.moveaxis(sums / np.where(counts, counts, np.nan), 3, 1)
        return means.reshape(len(evidence), len(self.cells), trials.shape[-1]), trials

    def _trials(self, evidence: Sequence[Evidence]) -> np.ndarray:
        d = self._design
        if d.roles.orders:
            return self._ordered(evidence, d.roles.kept[ORDER])
        found = np.empty((len(evidence), len(d.rows), len(d.roles.kept), len(d.times)))
        scores = np.array([own.probabilities for own in evidence]).swapaxes(0, 1)
        for t in range(len(d.times)):
            seen = scores[d.rows[:, t]] if t < d.rows.shape[1] else self._whole(evidence)
            if self.unit == "fisher z":
                seen = np.arctanh(seen.clip(-1 + 1e-7, 1 - 1e-7))
                seen = np.where(np.isnan(seen), 0, seen)
            elif self.unit == "cosine":
                seen = seen / np.linalg.norm(seen, axis=2, keepdims=True)
            elif self.unit == "slope":
                seen = seen - np.nanmean(seen[d.sampled[:, t]], axis=0)
            found[..., t] = (seen @ self._codes.swapaxes(1, 2)).swapaxes(0, 1)
        found[:, ~(self._codes.any(axis=2, keepdims=True) & d.sampled[:, None])] = np.nan
        return found

    def mixing(self, evidence: Evidence) -> None:
        """These measures are not linear in the signal, so they cannot be unmixed."""

    def _ordered(self, evidence: Sequence[Evidence], codes: np.ndarray) -> np.ndarray:
        d = self._design
        scores = np.array([own.probabilities[d.rows] for own in evidence])
        if d.decoder.model == "template":  # correlations may sum to zero
            scores = 1 + np.nan_to_num(scores)
        scores[:, (d.rows < 0) | ~codes.any(axis=1, keepdims=True)] = np.nan
        return published_slopes(scores, codes, d.periods)[:, :, None]

    def _whole(self, evidence: Sequence[Evidence]) -> np.ndarray:
        """Events x units x outputs. A template is compared with the event's mean pattern."""
        means, each = self._design.sampling[-1], []
        for own in evidence:
            if self.unit == "fisher z" and own.spread:
                each.append(means @ own.decisions[: means.shape[1]] / own.spread(means)[:, None])
            else:
                each.append(means @ own.probabilities[: means.shape[1]])
        return np.stack(each, axis=1)

    @cached_property
    def _codes(self) -> np.ndarray:
        """Events x roles x outputs: what an event's outputs are weighted with."""
        d = self._design
        codes = np.stack(list(d.roles.kept.values()), axis=1)
        if self.unit == "slope":
            return _slope_weights(codes, d) / d.coding.scale
        if self.unit == "cosine":
            return codes
        own = codes / codes.sum(axis=2, keepdims=True).clip(1)
        if self.unit == "probability":
            return own
        # Against the items of its kind that have no role on the event, or else all its others.
        kinds = d.coding.groups
        alike = ((codes.reshape(-1, len(kinds)) @ d.coding.common.T) > 0)[:, kinds]
        alike = alike.reshape(codes.shape) & ~codes & d.readable[:, None]
        free = alike & ~np.any(list(d.roles.named.values()), axis=0)[:, None]
        others = np.where(free.any(axis=2, keepdims=True), free, alike)
        count = others.sum(axis=2, keepdims=True)
        return (own - others / count.clip(1)) * (count > 0)


def _slope_weights(codes: np.ndarray, d: Design) -> np.ndarray:
    """Their mean product with the output is its slope on the role's number, within each level."""
    weights = np.zeros_like(codes)
    for level in d.roles.levels.values():
        for role in range(codes.shape[1]):
            if (own := level & codes[:, role].any(axis=1)).any() and (
                numbers := codes[own, role]
            ).std() > 1e-9:
                weights[own, role] = (numbers - numbers.mean()) / numbers.var() + TRACE
    return weights
