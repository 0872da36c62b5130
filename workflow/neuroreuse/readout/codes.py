"""What a column says of each event, as a *code* over a decoder's outputs."""

import re
from collections.abc import Sequence
from functools import cache, cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from neuroreuse.config.analysis import Decoder
from neuroreuse.config.fields import Selection
from neuroreuse.data.events import canonical, column, number_column, place, require_events
from neuroreuse.decoding.samples import number_codes
from neuroreuse.errors import InputError, suggest

TRACE = 1e-100  # stands for a code of zero, which would read as no role at all


class Coding:
    """Classes give booleans, so ``+`` and ``*`` serve as "or" and "and" for any kind of code.

    A number is taken from the mean of the decoder's labels, in their SDs.
    """

    def __init__(
        self, decoder: Decoder, outputs: list[str], events: pd.DataFrame, match: str | None = None
    ) -> None:
        self.decoder, self.outputs, self.events, self._match = decoder, outputs, events, match
        self.numeric = decoder.model == "ridge"
        self._rows: dict[str, pd.DataFrame] = {}
        self._codes: dict[tuple, np.ndarray] = {}
        self._origin, self.scale = 0.0, 1.0
        if self.numeric and not decoder.period:
            labels = number_column(self._trained, decoder.label)
            self._origin, self.scale = np.nanmean(labels), np.nanstd(labels)
        self.groups = self._groups()  # for each class, the set that it is measured against

    def rows(self, task: str, selection: Selection, owner: str) -> pd.DataFrame:
        """Some events. A decoder's readouts mostly ask for the same ones."""
        if (key := repr((task, selection))) not in self._rows:
            self._rows[key] = require_events(self.events, task, selection, owner)
        return self._rows[key]

    def of(self, rows: pd.DataFrame, name: str, strict: bool = False) -> np.ndarray:
        """Events x outputs. An empty cell gives zeros."""
        if (key := (name, strict, rows.index.to_numpy().tobytes())) not in self._codes:
            if self.numeric:
                values = (number_column(rows, name) - self._origin) / self.scale
                self._codes[key] = np.nan_to_num(number_codes(values, self.decoder.period) + TRACE)
            else:
                self._codes[key] = named_classes(rows, name, self.outputs, strict)
        return self._codes[key]

    def _groups(self) -> np.ndarray:
        if not self._match:
            return np.zeros(len(self.outputs), int)
        rows, members = self._trained, self.of(self._trained, self.decoder.label)
        values = pd.factorize(np.array([canonical(str(c)) for c in column(rows, self._match)]))[0]
        event, c = np.nonzero(members)
        groups = np.zeros(len(self.outputs), int)
        groups[c] = values[event]
        for i in np.flatnonzero(
            (groups[c] != values[event]) | (column(rows, self._match)[event] == "")
        ):
            raise InputError(
                f"{place(rows, event[i])}: `match` needs class '{self.outputs[c[i]]}' to have one"
                f" value of '{self._match}' on all of its events. Mend the column."
            )
        if np.bincount(groups).max() < 2:
            raise InputError(
                f"{rows.bids_file.iloc[0]}: no two classes share a value of '{self._match}', so"
                " there is nothing to `match` them with. Name a column of categories."
            )
        return pd.factorize(groups)[0]

    @cached_property
    def common(self) -> sparse.csr_array:
        """Orthonormal rows that span what centring removes from the outputs."""
        size = len(self.outputs)
        if self.numeric:
            return sparse.csr_array((0, size))
        lengths = np.bincount(self.groups)[self.groups] ** -0.5
        return sparse.csr_array((lengths, (self.groups, np.arange(size))))

    def centred(self, values: np.ndarray) -> np.ndarray:
        """Over the last axis. An output that is missing is at the mean of the others."""
        flat = values.reshape(-1, values.shape[-1])
        if (missing := np.isnan(flat)).any():
            known, flat = ~missing, np.where(missing, 0.0, flat)
            if not self.numeric:
                members = self._members
                flat -= known * ((flat @ members) / (known @ members).clip(1))[:, self.groups]
            return flat.reshape(values.shape)
        common = self.common.toarray() if self.common.shape[0] < 20 else self.common
        return (flat - flat @ common.T @ common).reshape(values.shape)

    @cached_property
    def _members(self) -> np.ndarray | sparse.csc_array:
        members = (self.common > 0).astype(float).T
        return members.toarray() if members.shape[1] < 20 else members

    @property
    def _trained(self) -> pd.DataFrame:
        return self.rows(self.decoder.task, self.decoder.events, "the decoder")


def named_classes(
    events: pd.DataFrame, name: str, classes: Sequence[str], strict: bool = False
) -> np.ndarray:
    """Events x classes: which classes each cell of a column names."""
    which, lists = class_lists(events, column(events, name), classes, f"column '{name}'" * strict)
    members = np.zeros((len(lists), len(classes)), bool)
    for own, found in zip(members, lists, strict=True):
        own[found] = True
    return members[which]


def class_lists(
    events: pd.DataFrame, cells: np.ndarray, classes: Sequence[str], source: str
) -> tuple[np.ndarray, list[list[int]]]:
    """Which of the different cells each event has, and the classes that those name, in order.

    Given the cells' ``source``, any other name is an error.
    """
    which, different = pd.factorize(cells, use_na_sentinel=False)
    numbers = _numbers(tuple(classes))
    parsed = [_parse(str(cell), numbers) for cell in different]
    for i, (_, unknown) in enumerate(parsed):
        if unknown and source:
            raise InputError(
                f"{place(events, int((which == i).argmax()))}: {source} names '{unknown[0]}', which"
                f" the decoder was not trained on. {suggest(unknown[0], classes)} Otherwise leave"
                " such rows out with the readout's `events`."
            )
    return which, [found for found, _ in parsed]


@cache
def _numbers(classes: tuple[str, ...]) -> dict[str, int]:
    """Each class's position, by its loose spelling and, before that, by its own."""
    return {canonical(c): i for i, c in enumerate(classes)} | {c: i for i, c in enumerate(classes)}


def _parse(cell: str, numbers: dict[str, int]) -> tuple[list[int], list[str]]:
    """A cell is one class, or several between bars, commas, semicolons or spaces."""
    if cell in numbers:
        return [numbers[cell]], []
    for pieces in ([cell], re.split(r"\s*[|,;]\s*", cell), cell.split()):
        found = [(p, numbers.get(p, numbers.get(canonical(p)))) for p in pieces if p]
        if not found or any(i is not None for _, i in found):
            return [i for _, i in found if i is not None], [p for p, i in found if i is None]
    return [], [cell]
