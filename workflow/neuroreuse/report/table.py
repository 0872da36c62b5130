"""The region-by-prediction table in words, for the page, Markdown, LaTeX and the terminal."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from neuroreuse import registry
from neuroreuse.readout.methods import DECONVOLVED, METHODS, PUBLISHED, Method
from neuroreuse.results import Results

TICK = "\N{CHECK MARK}"
SIMULATED = "SIMULATED DATA: these results show what was planted, and say nothing about brains."
VERDICTS = {
    "supported": "significant in the predicted direction, after correction for the family's tests",
    "ambiguous": "significant, but a rival cause may explain it",
    "opposite": "significant in the other direction",
    "unconfirmed": "a tick by the published readout alone, which its bias can produce",
    "missed": "no tick by the published readout, whose bias can hide what the other one finds",
    "absent": "the decoder works, and the data favour no effect by 3 to 1 or more",
    "inconclusive": "the decoder works, and the data don't decide",
    "undetectable": "no tick, but the decoder failed its positive control, so this says nothing",
    "not found": "no tick, and no positive control says whether the decoder works",
    "not tested": "the data don't allow the test",
}
ABOUT_NUMBERS = (
    "Numbers are those of the deciding contrast. BF is the Bayes factor for an effect in the"
    " predicted direction against none. The detectable effect is the smallest that this sample had"
    " an 80% chance of finding."
)
YES_NO = {"true": "yes", "false": "no", "": ""}
LATEX = {c: rf"\{c}" for c in "&%$#_{}"} | {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", TICK: r"$\surd$",
}  # fmt: skip


@dataclass(frozen=True)
class VerdictTable:
    predictions: pd.DataFrame  # the rows of the methods that are shown
    simulated: bool
    methods: Sequence[Method] = (DECONVOLVED, PUBLISHED)

    @classmethod
    def of(cls, results: Results) -> VerdictTable:
        """The published readout is shown for its own study, and where it alone could be tested."""
        table = results["predictions"]
        tested = set(table.method[table.supported != ""])
        both = registry.study(results.config["study"]).shows_published or tested == {PUBLISHED.name}
        names = [DECONVOLVED.name, PUBLISHED.name][: 1 + both]
        shown = table[table.method.isin(names)].sort_values("method", kind="stable")
        return cls(shown, results.simulated, [results.methods[name] for name in names])

    @property
    def units_note(self) -> str:
        cells = self.predictions.reindex(columns=["method", "unit"], fill_value="")
        units = {m.name: set(cells.unit[cells.method == m.name]) - {""} for m in self.methods}
        each = (m.in_unit(unit) for m in self.methods for unit in sorted(units[m.name]) or [""])
        return " ".join([*(method.about_effects for method in each), ABOUT_NUMBERS])

    @property
    def qualifiers(self) -> dict[str, str]:
        return {
            name: name.removeprefix("holds_").replace("_", " ")
            for name in self.predictions
            if name.startswith("holds_")
        }

    def word(self, cell: Any) -> str:
        """A verdict. A tick says which qualifiers it fails."""
        if cell["supported"] != "true":
            return cell["verdict"]
        failed = [words for name, words in self.qualifiers.items() if cell[name] == "false"]
        unconfirmed = " unconfirmed" * (cell["verdict"] == "unconfirmed")
        return TICK + unconfirmed + f", but not {' or '.join(failed)}" * bool(failed)

    def grid(self, method: str) -> pd.DataFrame:
        """Regions x predictions."""
        own = self.predictions[self.predictions.method == method]
        words = own.assign(word=[self.word(cell) for cell in own.to_dict("records")])
        return words.pivot(index="roi", columns="prediction", values="word").loc[
            own.roi.unique(), own.prediction.unique()
        ]

    def side_by_side(self) -> pd.DataFrame:
        grids = {method: self.grid(method) for method in (own.name for own in self.methods)}
        columns = {
            name + f" ({method})" * (len(grids) > 1): grid[name]
            for name in self.predictions.prediction.unique()
            for method, grid in grids.items()
        }
        return pd.DataFrame(columns).rename_axis("region").reset_index()

    def details(self) -> pd.DataFrame:
        """One row a cell, with its numbers."""
        rows = []
        for _, cell in self.predictions.iterrows():
            effect, low, high, detectable = (
                spell(cell[name] * METHODS[cell.method].in_unit(cell.get("unit", "")).scale)
                for name in ("effect", "ci_low", "ci_high", "detectable")
            )
            biased = METHODS[cell.method].biased and cell.ci_high < 0 and cell.verdict != "opposite"
            holds = {words: YES_NO[cell[name]] for name, words in self.qualifiers.items()}
            rows.append(
                {
                    "prediction": cell.prediction,
                    "region": cell.roi,
                    "method": cell.method,
                    "verdict": cell.verdict,
                    "contrast": ", ".join(filter(None, [cell.contrast, cell.get("level")])),
                    "n": spell(cell.n),
                    "effect [95% CI]": effect
                    + f" [{low}, {high}]" * bool(low)
                    + " (bias)" * bool(biased),
                    "d": low and f"{cell.d:.2f}",
                    "p (Holm)": spell_p(cell.p_holm),
                    "BF": spell(cell.bf),
                    "detectable": detectable * (cell.supported == "false"),
                    "control": cell.positive_control,
                    **holds,
                }
            )
        order = [
            self.predictions.groupby(key, sort=False).ngroup() for key in ("roi", "prediction")
        ]
        return pd.DataFrame(rows).iloc[np.lexsort(order)]

    def key(self) -> list[str]:
        """What the words and letters in this table mean."""
        present = set(self.predictions.verdict)
        return [
            f"{TICK if word == 'supported' else word}: {meaning}."
            for word, meaning in VERDICTS.items()
            if word in present
        ]

    def remarks(self) -> list[str]:
        """Which rivals remain, where the methods disagree and why, and what could not be tested."""
        cells = self.predictions
        disagree = cells.verdict.isin(["unconfirmed", "missed"])
        doubted = cells.verdict.isin(["ambiguous", "not tested"])
        noted = cells[
            disagree
            | doubted
            | cells.note.str.contains("without sub-|not ruled out|by permutation")
        ]
        lines = []
        for (prediction, note), rows in noted.groupby(["prediction", "note"], sort=False):
            one = (
                len(self.methods) > 1
                and rows.method.nunique() == 1
                and not disagree[rows.index].any()
            )
            method = f" ({METHODS[rows.method.iloc[0]].title})" * one
            lines.append(f"{prediction} in {_some(list(rows.roi.unique()))}{method}: {note}.")
        words = [self.grid(method.name).to_numpy() for method in self.methods if len(cells)]
        agree = len(words) > 1 and (words[0] == words[1]).all() and (cells.supported != "").any()
        return ["The two methods agree in every cell."] * int(agree) + lines

    def markdown(self) -> str:
        def escape(text: str) -> str:
            return re.sub(r"([\\`*_|<>\[\]&])", r"\\\1", " ".join(text.split()))

        def table(frame: pd.DataFrame) -> str:
            head, *body = (
                [escape(cell) for cell in row] for row in [frame.columns, *frame.to_numpy()]
            )
            widths = [max(3, *map(len, column)) for column in zip(head, *body, strict=True)]
            rows = head, ["-" * width for width in widths], *body
            return "\n".join(
                f"| {' | '.join(map(str.ljust, row, widths, strict=True))} |" for row in rows
            )

        notes = "\n".join(f"- {escape(line)}" for line in [*self.key(), *self.remarks()])
        parts = [f"**{SIMULATED}**"] * self.simulated + [
            table(self.side_by_side()),
            notes,
            table(self.details()),
            escape(self.units_note),
        ]
        return "\n\n".join(parts) + "\n"

    def latex(self) -> str:
        """Two floats that need the booktabs and graphicx packages."""

        def escape(text: str) -> str:
            return "".join(LATEX.get(c, c) for c in " ".join(text.split()))

        def table(frame: pd.DataFrame, caption: list[str]) -> str:
            head, *body = (
                " & ".join(map(escape, row)) + r" \\" for row in [frame.columns, *frame.to_numpy()]
            )
            return "\n".join(
                [
                    r"\begin{table}",
                    rf"\caption{{{escape(' '.join([SIMULATED] * self.simulated + caption))}}}",
                    rf"\resizebox{{\linewidth}}{{!}}{{\begin{{tabular}}{{{'l' * frame.shape[1]}}}",
                    *(r"\toprule", head, r"\midrule", *body, r"\bottomrule"),
                    r"\end{tabular}}",
                    r"\end{table}",
                ]
            )

        verdicts = table(self.side_by_side(), [*self.key(), *self.remarks()])
        return f"{verdicts}\n\n{table(self.details(), [self.units_note])}\n"


def _some(names: list[str]) -> str:
    return ", ".join(names[:12]) + f" and {len(names) - 12} more" * (len(names) > 12)


def spell(value: float) -> str:
    """Three significant digits, and nothing for a missing value."""
    return "" if pd.isna(value) else f"{value:.0f}" if 1000 <= abs(value) < 1e6 else f"{value:.3g}"


def spell_p(p: float) -> str:
    return "" if pd.isna(p) else "<0.001" if p < 0.001 else f"{p:.3f}"
