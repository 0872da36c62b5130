"""Users' tables, as programs, spreadsheets and people save them."""

import csv
import re
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from neuroreuse.config.fields import column_name
from neuroreuse.errors import InputError, suggest
from neuroreuse.files import read_text

MAX_BYTES = 200 * 2**20
MAX_TITLE_LINES = 30
MAX_CELL_LINES = 50
# NA and None are not here: they may be labels.
MISSING = frozenset({"", "n/a", "N/A", "#N/A", "NaN", "nan"})


@dataclass(frozen=True)
class Table:
    """Cells as text, with ``""`` for missing ones, under lower-case column names."""

    path: Path
    header: list[str]
    columns: dict[str, list[str]]
    lines: list[int]
    twice: set[str]  # names that two different columns share

    def __len__(self) -> int:
        return len(self.lines)

    def text(self, name: str) -> list[str]:
        if name not in self.columns:
            raise InputError(
                f"{self.path}: there is no column '{name}'. {suggest(name, self.header)}"
            )
        if name in self.twice:
            raise InputError(f"{self.path}: {two_columns(name)}")
        return self.columns[name]

    def numbers(self, name: str) -> np.ndarray:
        """A column as floats, NaN where missing."""
        return to_numbers(self.text(name), lambda row: self.place(name, row))

    def place(self, name: str, row: int) -> str:
        return f"{self.path}, line {self.lines[row]}, column '{name}'"


def two_columns(name: str) -> str:
    return f"two columns are called '{name}'. Rename or remove one."


def read_table(
    source: Path | pd.DataFrame,
    landmarks: Collection[str],
    keep: Callable[[str], bool] = lambda name: True,
) -> Table:
    """Read a table whose header is the line that holds the ``landmarks``."""
    if isinstance(source, pd.DataFrame):
        path, text = Path("the given table"), source.to_csv(sep="\t", index=False, na_rep="n/a")
        landmarks = [column_name(str(name)) for name in source]
    elif source.is_file() and source.stat().st_size > MAX_BYTES:
        raise InputError(
            f"{source}: tables are limited to {MAX_BYTES // 2**20} MB. Is it the right file?"
        )
    else:
        path, text = source, read_text(source)
    lines = text.split("\n")
    skipped, separator = _find_header(path, lines, landmarks)
    if '"' in text or separator == " ":
        (_, names), *rows = _split(lines, skipped, separator)
        header = [column_name(name) for name in names]
        rows = [(line, row) for line, row in rows if any(map(str.strip, row))]
        wanted = {i: name for i, name in enumerate(header) if name and keep(name)}
    else:
        header = [column_name(name) for name in lines[skipped].split(separator)]
        wanted = {i: name for i, name in enumerate(header) if name and keep(name)}
        rows = _split_plain(lines, skipped, separator, [-1, *wanted, len(header)])
    width = len(header)
    for line, row in rows:
        if len(row) != width:
            if any(map(str.strip, row[width:])):
                raise InputError(
                    f"{path}, line {line}: more cells than the header names. Mend the line."
                )
            row.extend([""] * (width - len(row)))
    columns: dict[str, list[str]] = {}
    twice = set()
    for i, name in wanted.items():
        cells = ["" if (cell := row[i].strip()) in MISSING else cell for _, row in rows]
        if columns.setdefault(name, cells) != cells:
            twice.add(name)
    return Table(path, list(filter(None, header)), columns, [line for line, _ in rows], twice)


def _split_plain(
    lines: list[str], skipped: int, separator: str, edges: list[int]
) -> list[tuple[int, list[str]]]:
    """Rows without quotes. The widest gap between ``edges``, the wanted columns, is left empty.

    That is most of one of fMRIPrep's tables, and parting it into cells would be most of `check`.
    """
    before, after = max(pairwise(edges), key=lambda pair: pair[1] - pair[0])
    width, gap, rows = edges[-1], [""] * (after - before - 1), []
    for number, line in enumerate(lines[skipped + 1 :], skipped + 2):
        if line.count(separator) == width - 1 and len(gap) > 20:
            head, tail = line.split(separator, before + 1), line.rsplit(separator, width - after)
            cells = head[:-1] + gap + tail[1:]
        else:
            cells = line.split(separator)
        if line[:2].strip(f"{separator} \t") or line.replace(separator, "").strip():
            rows.append((number, cells))
    return rows


def _split(lines: list[str], skipped: int, separator: str) -> list[tuple[int, list[str]]]:
    """Each row's line number and cells."""
    numbered = list(enumerate(lines[skipped:], skipped + 1))
    width, rows, first = len(_cells(lines[skipped], separator, 0)), [], 0
    while first < len(numbered):
        number, line = numbered[first]
        if line.count('"') % 2:
            # A quote goes on over a line break only if that makes one row, and swallows no other.
            rest = [text for _, text in numbered[first + 1 : first + MAX_CELL_LINES]]
            end = next((i for i, text in enumerate(rest, 1) if '"' in text), 0)
            if (whole := " ".join([line, *rest[:end]])).count(separator) == width - 1:
                line, first = whole, first + end
        rows.append((number, _cells(line, separator, width)))
        first += 1
    return rows


def _cells(line: str, separator: str, width: int) -> list[str]:
    """Quotes are a cell's own text, unless they stand around all of it."""
    plain = line.split(separator)
    with suppress(csv.Error):
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True))
        if not len(cells) < width == len(plain):
            return cells
    return [re.sub(r'^\s*"([^"]*)"\s*$', r"\1", cell) for cell in plain]


def _find_header(path: Path, lines: list[str], landmarks: Collection[str]) -> tuple[int, str]:
    """A title may mention a landmark too, so two of them count for more than one."""
    for enough, separators in ((2, "\t;,|"), (1, "\t;,|"), (2, " ")):
        for number, line in enumerate(lines[:MAX_TITLE_LINES]):
            for separator in separators:
                cells = {column_name(cell).strip('"') for cell in line.split(separator)}
                if len(cells.intersection(landmarks)) >= enough:
                    return number, separator
    wanted = " or ".join(f"'{name}'" for name in list(landmarks)[:3])
    raise InputError(f"{path}: no header line with a column {wanted} was found. Add one.")


def to_numbers(cells: Sequence[str], place: Callable[[int], str]) -> np.ndarray:
    """Floats from text with a decimal point or, throughout the column, a decimal comma."""
    with suppress(ValueError):  # plain numbers need none of the care below
        if not np.isinf(values := np.array([cell or "nan" for cell in cells], float)).any():
            return values
    commas = [row for row, cell in enumerate(cells) if "," in cell]
    if commas:
        grouped = all(re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", cells[row]) for row in commas)
        if grouped or any("." in cell for cell in cells):
            raise InputError(
                f"{place(commas[0])}: the comma in '{cells[commas[0]]}' could mark decimals or "
                "thousands. Write numbers with a decimal point and no grouping."
            )
    values = np.full(len(cells), np.nan)
    for row, cell in enumerate(cells):
        if cell in ("", "NA", "None"):
            continue
        try:
            values[row] = float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
        except ValueError:
            values[row] = np.inf
    if bad := np.flatnonzero(np.isinf(values)).tolist():
        raise InputError(
            f"{place(bad[0])}: '{cells[bad[0]]}' is not a number. Write a number or n/a."
        )
    return values
