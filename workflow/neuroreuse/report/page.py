"""report.html: one file that holds its data, its scripts and its styles."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from neuroreuse.files import write_text
from neuroreuse.report import vega
from neuroreuse.report.figure import FORMATS, Figure
from neuroreuse.report.table import spell, spell_p
from neuroreuse.tsv import write_tsv

ASSETS = Path(__file__).with_name("assets")
MAX_ROWS = 400


@dataclass(frozen=True)
class Finding:
    name: str
    question: str
    sentence: str


@dataclass(frozen=True)
class Grid:
    """Regions x predictions. With a method, each cell leads to its own view."""

    title: str
    words: pd.DataFrame
    method: str = ""


@dataclass(frozen=True)
class Answer:
    findings: Sequence[Finding]
    grids: Sequence[Grid]  # the one that decides, and any to compare it with
    terms: Mapping[str, str]
    doubts: Sequence[str]
    comparison: Sequence[str]
    cells: Sequence[dict[str, Any]]


@dataclass(frozen=True)
class Person:
    name: str
    summary: str
    stands_out: bool
    remarks: Sequence[str]
    picture: str
    tables: Mapping[str, pd.DataFrame]


@dataclass(frozen=True)
class Section:
    """Figures of one topic share a frame, with a menu for each way in which they differ."""

    title: str
    text: Sequence[str] = ()
    figures: Sequence[Figure] = ()
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    answer: Answer | None = None
    people: Sequence[Person] = ()
    listing: Mapping[str, str] = field(default_factory=dict)  # text shown as it is typed

    @property
    def anchor(self) -> str:
        return "-".join(self.title.lower().split())

    def of(self, simulated: bool, regions: Sequence[str] = ()) -> Section:
        """The same, with figures marked if the data are simulated, and perhaps of some regions."""
        marked = [
            replace(
                f, simulated=f.simulated or simulated, regions=tuple(regions) * ("roi" in f.data)
            )
            for f in self.figures
        ]
        return replace(self, figures=marked)

    @property
    def topics(self) -> list[str]:
        return list(dict.fromkeys(figure.topic for figure in self.figures))


def write_page(
    path: Path,
    title: str,
    sections: Sequence[Section],
    banner: str,
    panels: Mapping[str, str] | None = None,
    share: Callable[..., Iterable] = map,
) -> None:
    """Write the page, and each figure's files in ``figures/`` beside it.

    ``panels`` names, for some figures, the panels of a paper that they stand for.
    """
    sections = [s for s in sections if s.figures or s.tables or s.listing or s.text or s.people]
    figures = [figure for section in sections for figure in section.figures]

    def save(figure: Figure) -> None:
        figure.save(*(path.parent / "figures" / f"{figure.name}.{kind}" for kind in FORMATS))

    list(share(save, figures))
    index = [(f.name, (panels or {}).get(f.name, ""), f.title, f.about) for f in figures]
    table = pd.DataFrame(index, columns=["name", "paper", "title", "caption"])
    write_tsv(path.parent / "figures" / "index.tsv", table, any(f.simulated for f in figures))
    cells = [cell for section in sections if section.answer for cell in section.answer.cells]
    environment = Environment(
        loader=FileSystemLoader(ASSETS), autoescape=True, undefined=StrictUndefined
    )
    environment.filters["cells"] = as_text
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    page = environment.get_template("report.html").render(
        title=title,
        banner=banner,
        sections=sections,
        data={"figures": [_for_script(figure) for figure in figures], "cells": cells},
        vega=vega.script().replace("</script", r"<\/script"),
    )
    write_text(path, page)


def _for_script(figure: Figure) -> dict[str, Any]:
    return {
        "name": figure.name,
        "topic": figure.topic,
        "caption": figure.about,
        "regions": figure.regions,
        "simulated": figure.simulated,
        "variant": figure.variant,
        "controls": [asdict(control) for control in figure.controls],
        "spec": figure.template(),
        "table": _compact(figure.data),
    }


def _compact(table: pd.DataFrame) -> dict[str, Any]:
    """Columns and rows. A row ends at its last value, since most lack what only a mean has."""
    sizes = table.select_dtypes(float).abs().max().dropna()
    digits = (5 - np.log10(sizes[sizes > 0]).clip(-9, 0) // 1).astype(int).to_dict()
    split = json.loads(
        table.round(digits).to_json(orient="split", index=False, double_precision=15)
    )
    for row in split["data"]:
        while row and row[-1] is None:
            row.pop()
    return split


def as_text(table: pd.DataFrame, rows: int | None = MAX_ROWS) -> pd.DataFrame:
    """A table as text, without the columns that say nothing."""

    def text(column: pd.Series) -> pd.Series:
        if pd.api.types.is_bool_dtype(column):
            return column.map({True: "yes", False: "no"})
        if pd.api.types.is_numeric_dtype(column):
            return column.map(spell_p if column.name in ("p", "p_holm") else spell)
        return column.fillna("").astype(str)

    shown = table[:rows].items()
    cells = pd.DataFrame({name: text(column) for name, column in shown if name != "data"})
    return cells.loc[:, (cells != "").any()]
