"""The deconvolved readout: each role's response, with its neighbours' overlap regressed away."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from neuroreuse.data.hrf import expected
from neuroreuse.decoding.evidence import Evidence
from neuroreuse.decoding.samples import MAX_CLASSES
from neuroreuse.readout import regressors
from neuroreuse.readout.courses import Cell
from neuroreuse.readout.design import Design
from neuroreuse.readout.impulses import distinct
from neuroreuse.readout.overlap import Overlap
from neuroreuse.readout.regression import INSEPARABLE, Deconvolution
from neuroreuse.readout.responses import ResponseMatrices

NOT_LINEAR = "deconvolution needs a classifier whose decision values are linear"
ONE_ORDER = (
    "with one order on every event, the classes' own time courses cannot be told from order; it"
    " needs orders that vary, or a `baseline`"
)
MAX_WEIGHTS = 10_000_000  # up to this many, the regression is kept as weights on the evidence


def with_error(by_fold: np.ndarray) -> np.ndarray:
    """The mean over the last axis, beside its standard error."""
    n = by_fold.shape[-1]
    error = by_fold.std(axis=-1, ddof=1) / np.sqrt(n) if n > 1 else np.nan * by_fold[..., 0]
    return np.stack([by_fold.mean(axis=-1), error], axis=-1)


class Estimator:
    unit = "share"

    def __init__(self, design: Design) -> None:
        self._design = d = design
        self._common = regressors.common_sets(d)
        parts = {
            name: regressors.placed(own, self._common)
            for name, own in regressors.nuisance_sets(d).items()
        }
        self._nuisance = [rest for _, rest in parts.values()]
        # What comes at the very time of the roles leaks into them as they do into one another.
        # So it is unmixed with them, as a role that is not reported.
        self._hidden = distinct({("", f"({name})"): same for name, (same, _) in parts.items()})
        self.cells = [*d.roles.cells, *self._hidden]
        self._rows = slice(d.timelines[0].first_row, d.timelines[-1].rows.stop)

    def problem(self, cell: Cell, evidence: Evidence | None = None) -> str:
        """Why a cell has no time course, if it has none."""
        if evidence and np.isnan(evidence.matched[self._rows]).all():
            return NOT_LINEAR
        if cell[1] == self._design.readout.reference or cell in self._regression.reports:
            return ""
        if self._design.roles.orders and self._regression.problem == INSEPARABLE:
            return ONE_ORDER
        return self._regression.problem

    def values(self, evidence: Sequence[Evidence]) -> np.ndarray:
        """Units x cells x times."""
        d, size = self._design, len(self.cells) * len(self._design.times)
        if not self._regression.reports:
            return np.zeros((len(evidence), len(self.cells), len(d.times)))
        if size * evidence[0].matched[self._rows].size > MAX_WEIGHTS:
            return self._fitted(self._prepared(evidence))
        decisions = np.array([own.matched[self._rows] for own in evidence])
        if np.isnan(decisions).any():
            decisions = d.coding.centred(decisions)
        return np.tensordot(decisions, self.weights, axes=([1, 2], [2, 3])) / d.coding.scale

    def with_trials(self, evidence: Sequence[Evidence]) -> tuple[np.ndarray, np.ndarray]:
        """Those, and units x events x roles x times: how each trial departs from its cell."""
        d = self._design
        found = np.full((len(evidence), len(d.rows), len(d.roles.kept), len(d.times)), np.nan, "f4")
        if not self._regression.reports:
            return self.values(evidence), found
        residuals = self._regression.residuals(prepared := self._prepared(evidence))
        reported = [i for i, role in enumerate(d.roles.kept) if role != d.readout.reference]
        found[:, :, reported] = self._overlap.deviations(residuals)[:, :, : len(reported)]
        return self._fitted(prepared), found

    def value_weights(self, times: np.ndarray, trials: np.ndarray | None = None) -> np.ndarray:
        """Cells x volumes x outputs: a weighted sum over times, as weights on decision values.

        Given ``trials``, cells x events, it is their weighted sum of the trials' deviations.
        """
        d, regression = self._design, self._regression
        if not regression.reports:
            return np.zeros((len(self.cells), self._rows.stop, len(d.classes)))
        if trials is None:
            return regression.weights(times @ self._reports[:, :-1]) / d.coding.scale
        reported = [role for role in d.roles.kept if role != d.readout.reference]
        by_role = np.array([[role == own for own in reported] for _, role in self.cells])
        found = self._overlap.weights(trials[..., None] * by_role[:, None], times, self._rows.stop)
        return regression.residuals(regression.prepared(found)) / d.coding.scale

    def mixing_weights(self) -> tuple[np.ndarray, np.ndarray]:
        """Some volumes, and weights on their outputs: the mixing's, then each fold's strength."""
        d, matrices = self._design, self._matrices
        each = matrices.weights if d.shares_runs else matrices.weights.mean(axis=0, keepdims=True)
        mixing = np.einsum("ijfok,fkv->ijvo", self._exposure, each, optimize=True)
        strength = matrices.weights.swapaxes(1, 2) / (len(d.classes) - d.coding.common.shape[0])
        weights = np.concatenate([mixing.reshape(-1, *mixing.shape[2:]), strength])
        return matrices.rows, d.coding.centred(weights) / d.coding.scale

    @cached_property
    def weights(self) -> np.ndarray:
        """Cells x times x the task's volumes x outputs: what turns evidence into time courses."""
        each = (self._regression.weights(report[:-1])[:, self._rows] for report in self._reports)
        return np.array(list(each))

    def mixing(self, evidence: Evidence) -> tuple[np.ndarray, np.ndarray] | None:
        """Cells x cells, and the decoder's strength with its standard error.

        An entry is what the first cell would read if the second's classes were really shown. It is
        linear in the response matrix, so its error averages out over participants. There is none
        where the classes could not be held out, or are too many.
        """
        d = self._design
        if len(d.classes) > MAX_CLASSES:
            return None
        if np.isnan(shown := evidence.matched.take(self._matrices.rows, axis=0)).any():
            return None
        matrices = self._matrices(shown) / d.coding.scale
        own = np.trace(matrices, axis1=1, axis2=2) / (len(d.classes) - d.coding.common.shape[0])
        if not d.shares_runs:
            matrices = matrices.mean(axis=0, keepdims=True)
        return np.tensordot(self._exposure, matrices, axes=3), with_error(own)

    def _fitted(self, prepared: np.ndarray) -> np.ndarray:
        return np.moveaxis(self._reports[:, :-1] @ self._regression.coefficients(prepared), 2, 0)

    def _prepared(self, evidence: Sequence[Evidence]) -> np.ndarray:
        decisions = np.array([own.matched[: self._rows.stop] for own in evidence])
        decisions[:, : self._rows.start] = 0
        return self._regression.prepared(decisions / self._design.coding.scale)

    @cached_property
    def _reports(self) -> np.ndarray:
        """Cells x times and a height x coefficients; zero for a cell that has none."""
        known = self._regression.reports
        reports = np.array([known.get(cell, 0 * next(iter(known.values()))) for cell in self.cells])
        # The measure of order is left for the group, which settles when sequences begin.
        return np.insert(reports, -1, 0, axis=1) if self._design.roles.orders else reports

    @cached_property
    def _matrices(self) -> ResponseMatrices:
        d = self._design
        return ResponseMatrices(d.showings, d.roles if d.shares_runs else None)

    @cached_property
    def _overlap(self) -> Overlap:
        d = self._design
        codes = [own for role, own in d.roles.kept.items() if role != d.readout.reference]
        aside = [] if d.roles.orders else regressors.left_out_sets(d)
        codes += [own.members for own in aside if own.members.any()]
        return Overlap(d, codes, len(d.rows) / len(self._common[0].events), self._regression.own)

    @cached_property
    def _exposure(self) -> np.ndarray:
        """Cells x cells x folds x outputs x classes: how much of each response a cell picks up."""
        d, named = self._design, self._design.roles.named
        heights = np.zeros((len(self.cells), self._rows.stop, len(d.classes)))
        if self._regression.reports:
            heights = self._regression.weights(self._reports[:, -1])
        # At the events' true times, since what the nearest volumes fail to fit leaks as well.
        own = expected(d.roles.events, d.timelines)
        sources = np.array(
            [own @ (named[role] * d.roles.levels[level][:, None]) for level, role in d.roles.cells]
            + [expected(s.events, d.timelines) @ s.members for s in self._hidden.values()]
        )
        each = []
        for fold in d.showings.folds if d.shares_runs else [d.timelines]:
            rows = np.concatenate([np.r_[run.rows] for run in fold])
            each.append(np.tensordot(heights[:, rows], sources[:, rows], axes=(1, 1)))
        return np.array(each).transpose(1, 3, 0, 2, 4)

    @cached_property
    def _regression(self) -> Deconvolution:
        d = self._design
        nuisance = [*regressors.left_out_sets(d), *self._nuisance]
        shapes = [regressors.shapes([d.timelines], own) for own in self._nuisance]
        if d.shares_runs:
            shown = regressors.training_event_set(d)
            nuisance += regressors.placed(shown, self._common)
            shapes.append(regressors.shapes(d.showings.folds, shown))
        roles = regressors.role_sets(d) | self._hidden
        own = np.hstack([np.zeros((self._rows.stop, 0)), *shapes])
        return Deconvolution(
            d.timelines, d.coding, roles, nuisance, self._common, own, d.readout.window
        )
