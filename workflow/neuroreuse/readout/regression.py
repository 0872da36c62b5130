"""A finite-impulse-response regression on decision values.

Decision values are linear in the BOLD signal, so the responses to neighbouring events add up and
a regression can take them apart. Values and regressors are centred across classes. Whatever
cleaning removed from a run is removed from both, as is any response that a class has of its own.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
from scipy import linalg, sparse

from neuroreuse.data.timelines import Timeline
from neuroreuse.readout.codes import Coding
from neuroreuse.readout.courses import Cell
from neuroreuse.readout.impulses import Impulses, Window, distinct

MAX_REGRESSORS = 6000
AT_ONCE = 4_000_000  # values
INSEPARABLE = (
    "the design cannot separate this role from the classes' own responses and the other events;"
    " it needs trials on which the role names different classes, jittered timing, or a `baseline`"
)
Sets = Sequence[tuple[Impulses, np.ndarray]]  # with their lags


class Deconvolution:
    """A participant's regression, which is the same for every ROI.

    ``common`` are events to which each class has a response of its own, whatever its role, and
    ``shapes`` are further such responses as volumes x regressors.
    """

    def __init__(
        self,
        runs: Sequence[Timeline],
        coding: Coding,
        roles: Mapping[Cell, Impulses],
        nuisance: Sequence[Impulses],
        common: Sequence[Impulses],
        shapes: np.ndarray,
        window: Window,
    ) -> None:
        self._runs, self._coding, tr = runs, coding, runs[0].timing.tr
        self._rows, self._outputs = runs[-1].rows.stop, len(coding.outputs)
        sets = [(own, own.lags(window, tr)) for own in roles.values()]
        sets += [
            (own, own.lags((0, 0), tr)) for own in distinct(dict(enumerate(nuisance))).values()
        ]
        shared = [(own, own.lags(window, tr)) for own in common]
        self.problem = INSEPARABLE
        # For each cell that can be estimated: from the coefficients to its times, then its height.
        self.reports: dict[Cell, np.ndarray] = {}
        if not roles:
            return
        if (size := sum(len(lags) for _, lags in sets + shared)) > MAX_REGRESSORS:
            self.problem = f"the design has {size} regressors, and the limit is {MAX_REGRESSORS}"
            return
        self._design = _design(runs, sets, self._outputs)
        own = self._cleaned(np.hstack([_design(runs, shared, 1).toarray(), shapes]))
        values, vectors, real = _spectrum(own.T @ own)
        self.own = own @ (vectors[:, real] / np.sqrt(values[real]))  # orthonormal
        values, vectors, real = _spectrum(self._normal_matrix())
        self._inverse = (vectors[:, real] / values[real]) @ vectors[:, real].T
        for key, (impulses, lags), start in zip(roles, sets, _starts(sets), strict=False):
            report = impulses.reports(runs, lags, window)
            report = np.pad(report, [(0, 0), (start, len(values) - start - len(lags))])
            if (((report[:-1] @ vectors[:, ~real]) ** 2).sum(axis=1) <= 1e-8).all():
                self.reports[key] = report

    def weights(self, report: np.ndarray) -> np.ndarray:
        """Rows of a report x volumes x outputs: what it is, as weights on the decision values."""
        spread = self._design @ (self._inverse @ report.T)
        return self.prepared(spread.T.reshape(len(report), self._rows, self._outputs))

    def prepared(self, values: np.ndarray) -> np.ndarray:
        """Units x volumes x outputs, centred, and free of all but the regressors."""
        flat = self._coding.centred(values).swapaxes(0, 1).reshape(self._rows, -1)
        flat = self._cleaned(flat)
        flat -= self.own @ (self.own.T @ flat)
        return flat.reshape(self._rows, len(values), self._outputs).swapaxes(0, 1)

    def coefficients(self, prepared: np.ndarray) -> np.ndarray:
        """Regressors x units."""
        return self._inverse @ (self._design.T @ prepared.reshape(len(prepared), -1).T)

    def residuals(self, prepared: np.ndarray) -> np.ndarray:
        fitted = (self._design @ self.coefficients(prepared)).T.reshape(prepared.shape)
        return prepared - self.prepared(fitted)

    def _cleaned(self, values: np.ndarray) -> np.ndarray:
        for run in self._runs:
            values[run.rows] -= run.basis @ (run.basis.T @ values[run.rows])
        return values

    def _normal_matrix(self) -> np.ndarray:
        """X'X after centring and cleaning, without forming the dense X that those would give."""
        entries = self._design.tocoo()
        (row, output), column = np.divmod(entries.row, self._outputs), entries.col
        total = self._products(row, output, column, entries.data)
        if len(common := self._coding.common.tocsc().data):
            groups = self._coding.groups[output]
            total -= self._products(row, groups, column, entries.data * common[output])
        return total

    def _products(
        self, row: np.ndarray, output: np.ndarray, column: np.ndarray, values: np.ndarray
    ) -> np.ndarray:
        """The sum over outputs of each one's X'X, less what cleaning and its own responses take."""
        size, count = self._design.shape[1], output.max(initial=0) + 1
        x = sparse.csr_array((values, (output * size + column, row)), (count * size, self._rows))
        places = np.unique(output * self._rows + row, return_inverse=True)[1]
        tall = sparse.csr_array((values, (places, column)), (places.max(initial=0) + 1, size))
        total = (tall.T @ tall).toarray()
        step = max(1, AT_ONCE // (size * (self._bases.shape[1] + self.own.shape[1]))) * size
        for first in range(0, count * size, step):
            part = x[first : min(first + step, count * size)]
            removed = np.hstack([(part @ self._bases).toarray(), part @ self.own])
            removed = removed.reshape(-1, size, removed.shape[1]).swapaxes(0, 1).reshape(size, -1)
            total -= removed @ removed.T
        return total

    @cached_property
    def _bases(self) -> sparse.csr_array:
        """Volumes x all that cleaning removed from any run."""
        blocks, end = [], 0
        for run in self._runs:
            blocks.append(sparse.coo_array(np.pad(run.basis, [(run.first_row - end, 0), (0, 0)])))
            end = run.rows.stop
        return sparse.block_diag(blocks, "csr")


def _starts(sets: Sets) -> np.ndarray:
    return np.cumsum([0, *(len(lags) for _, lags in sets)])


def _design(runs: Sequence[Timeline], sets: Sets, outputs: int) -> sparse.csc_array:
    """Volumes and, within each, outputs x regressors."""
    starts = _starts(sets)
    entries = [
        (values, rows * outputs + output, start + lag)
        for (impulses, lags), start in zip(sets, starts, strict=False)
        for rows, output, lag, values in impulses.entries(runs, lags)
    ]
    values, *places = map(np.concatenate, zip(*entries, strict=True))
    return sparse.csc_array((values, tuple(places)), (runs[-1].rows.stop * outputs, starts[-1]))


def _spectrum(products: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Eigenvalues, their vectors, and which of them are more than rounding error."""
    values, vectors = linalg.eigh(products, driver="evd")
    return values, vectors, values > 1e-10 * max(values[-1], 1)
