"""How a decoder's outputs respond when each class is really shown."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import linalg

from neuroreuse.data.hrf import expected
from neuroreuse.data.timelines import Timeline
from neuroreuse.decoding.samples import held_out_groups
from neuroreuse.readout.codes import Coding
from neuroreuse.readout.roles import Roles

PULL = 0.05  # of a fold's matrix towards the pooled one, in trials; a class may be absent from it
ROLE_DELAYS = (-1, 0, 1, 3)  # seconds: HRFs that together fit a role's response, early or late
TOGETHER = 2  # seconds within which two events' responses are as good as one


class Showings:
    """The events that show a decoder's classes, and the runs that are held out together."""

    def __init__(self, coding: Coding, runs: Sequence[Timeline]) -> None:
        decoder, self.coding = coding.decoder, coding
        self.events = coding.rows(decoder.task, decoder.showings or decoder.events, "the decoder")
        self.members = coding.of(self.events, decoder.label)
        own = [timeline for timeline in runs if timeline.task == decoder.task]
        groups = held_out_groups(coding.events, own, decoder)
        self.folds = [
            [t for t in own if groups[t.name] == group] for group in dict.fromkeys(groups.values())
        ]


class ResponseMatrices:
    """An HRF regression of held-out decision values on the classes that were shown.

    Where a readout's roles come back among the showings, they are in it too. Otherwise a competitor
    that follows its lookalike's picture would pass for a confusion between the two.
    """

    def __init__(self, showings: Showings, roles: Roles | None) -> None:
        self._centred = showings.coding.centred
        runs = [run for fold in showings.folds for run in fold]
        self.rows = np.concatenate([run.first_row + np.flatnonzero(run.kept) for run in runs])
        ends = np.cumsum([sum(run.kept.sum() for run in fold) for fold in showings.folds])[:-1]

        def cleaned(events: pd.DataFrame, members: np.ndarray, delay: float = 0) -> np.ndarray:
            whole = expected(events, runs, delay) @ members
            each = ((run, whole[run.rows]) for run in runs)
            return np.vstack([(x - run.basis @ (run.basis.T @ x))[run.kept] for run, x in each])

        shown = cleaned(showings.events, showings.members)
        others = np.empty((len(shown), 0))
        if roles:
            apart = ~_shown_then(showings, roles.events)
            named = roles.named.values()
            each = [cleaned(roles.events, own * apart, d) for own in named for d in ROLE_DELAYS]
            others = linalg.orth(np.hstack(each), 1e-6)
        own = shown - others @ (others.T @ shown)
        pooled = np.linalg.pinv(own.T @ own, 1e-10, hermitian=True) @ own.T
        pull = PULL * (shown**2).sum() / (showings.members**2).sum() * np.eye(shown.shape[1])
        # Folds x shown classes x volumes: the pooled estimate, plus the fold's of what that leaves.
        self.weights = np.zeros((len(showings.folds), *pooled.shape))
        for weights, rows in zip(self.weights, np.split(np.arange(len(shown)), ends), strict=True):
            weights[:, rows] = np.linalg.solve(shown[rows].T @ shown[rows] + pull, shown[rows].T)
            weights -= weights @ others @ others.T
            weights += pooled - weights @ shown @ pooled
        self.weights = self._centred(self.weights.swapaxes(1, 2)).swapaxes(1, 2).copy()

    def __call__(self, decisions: np.ndarray) -> np.ndarray:
        """From the values in ``rows`` to folds x outputs x shown classes, centred both ways."""
        flat = self.weights.reshape(-1, len(decisions)) @ decisions
        return self._centred(flat.reshape(*self.weights.shape[:2], -1)).swapaxes(1, 2)


def _shown_then(showings: Showings, events: pd.DataFrame) -> np.ndarray:
    """Events x classes: what is on the screen at that time anyway, and cannot be told from it."""
    shown = np.zeros((len(events), showings.members.shape[1]), bool)
    theirs = showings.events.groupby("bids_run").indices
    for run, rows in events.groupby("bids_run").indices.items():
        near = theirs.get(run, np.empty(0, int))
        gaps = events.onset.to_numpy()[rows, None] - showings.events.onset.to_numpy()[near]
        shown[rows] = (np.abs(gaps) < TOGETHER) @ (showings.members[near] != 0)
    return shown
