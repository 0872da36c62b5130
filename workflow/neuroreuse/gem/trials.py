"""Read the gem collector's trials out of its events, which have one row a screen."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from neuroreuse.errors import InputError, suggest
from neuroreuse.gem.task import Economy, Vector
from neuroreuse.inputs.events import ABSENT, canonical, column, place

SCREENS = ("cue", "response", "feedback")
PHASES = ("train", "test")
STOCK = "stock_"
MAX_GEMS = 6


@dataclass(frozen=True)
class Trial:
    rows: list[int]  # positions among the game's events
    run: str
    number: int
    is_test: bool
    prices: Vector
    choice: int | None  # position among the cities


@dataclass(frozen=True)
class Block:
    label: str
    economy: Economy  # its stocks are in the order of the cities
    trials: list[Trial]


def city_key(name: str) -> str:
    """New York, new_york and NewYork are one city."""
    return re.sub(r"[\W_]", "", name).casefold()


def city_names(game: pd.DataFrame) -> dict[str, str]:
    """Each city's stock column, and its name as the choices spell it."""
    columns = sorted(
        name for name in game if name.startswith(STOCK) and (game[name] != ABSENT).any()
    )
    if len(columns) != 4:
        raise InputError(
            f"{game.bids_file.iloc[0]}: there are {len(columns)} stock_<city> columns, not 4. "
            "Add them, or map your names to them with `rename.columns`."
        )
    spellings = {city_key(cell): cell for cell in sorted(set(column(game, "choice")), reverse=True)}
    return {
        name: spellings.get(city_key(name[len(STOCK) :]), name[len(STOCK) :]) for name in columns
    }


def vocabulary(
    events: pd.DataFrame, name: str, words: dict[str, str], key: Callable[[str], str] = canonical
) -> np.ndarray:
    """A column's cells translated by ``words``; any other word is an error."""
    codes, cells = pd.factorize(column(events, name))
    for i, cell in enumerate(cells):
        if key(cell) not in words:
            raise InputError(
                f"{place(events, int((codes == i).argmax()))}: '{cell or 'n/a'}' is no value of "
                f"column '{name}'. {suggest(cell, filter(None, words.values()))} Your own words "
                "can be mapped with `rename.values`."
            )
    return np.array([words[key(cell)] for cell in cells], object)[codes]


def screens(game: pd.DataFrame) -> pd.DataFrame:
    """The rows that belong to a trial, without any others such as fixation or instructions."""
    kinds = np.array([canonical(cell) for cell in column(game, "trial_type")], object)
    for screen in SCREENS:
        if screen not in kinds:
            raise InputError(
                f"{game.bids_file.iloc[0]}: no event has trial_type '{screen}'. Map your word for"
                f" it with `rename.values`; there are: {', '.join(sorted(set(kinds))[:12])}."
            )
    return game[np.isin(kinds, SCREENS)]


def read_blocks(game: pd.DataFrame) -> list[Block]:
    """``game`` holds only screens. Blocks and trials come in the order that they were played."""
    cities = city_names(game)
    names = list(cities.values())
    unanswered = dict.fromkeys(("", "na", "none"), "")
    choices = vocabulary(
        game, "choice", unanswered | {city_key(name): name for name in names}, city_key
    )
    phases = vocabulary(game, "phase", {phase: phase for phase in PHASES} | {"training": "train"})
    prices = _vectors(game, "prices")
    stocks = list(zip(*(_vectors(game, name) for name in cities), strict=True))
    runs, kinds = game.bids_run.to_numpy(), vocabulary(game, "trial_type", {s: s for s in SCREENS})

    blocks: dict[str, dict[tuple[str, int], list[int]]] = {}
    for row, (block, number) in enumerate(
        zip(_counts(game, "block"), _counts(game, "trial"), strict=True)
    ):
        blocks.setdefault(str(block), {}).setdefault((runs[row], number), []).append(row)

    def trials(rows_of: dict[tuple[str, int], list[int]], first: int) -> Iterator[Trial]:
        for (run, number), rows in rows_of.items():
            for row in rows:
                if stocks[row] != stocks[first] or {len(v) for v in stocks[row]} != {
                    len(prices[row])
                }:
                    raise InputError(
                        f"{place(game, row)}: a block has one set of stocks, each as long as the"
                        " prices. Mend this row."
                    )
                if any(cells[row] != cells[rows[0]] for cells in (phases, prices, choices)):
                    raise InputError(
                        f"{place(game, row)}: every row of trial {number} must repeat its phase,"
                        " prices and choice. Mend this row."
                    )
            shown = [kinds[row] for row in rows]
            for screen in SCREENS[: 3 if phases[row] == "train" and choices[row] else 2]:
                if shown.count(screen) != 1:
                    raise InputError(
                        f"{place(game, row)}: trial {number} has {shown.count(screen)} rows of"
                        f" trial_type '{screen}'. Give it one."
                    )
            choice = names.index(choices[row]) if choices[row] else None
            yield Trial(rows, run, number, phases[row] == "test", prices[row], choice)

    result = []
    for label, rows_of in blocks.items():
        first = next(iter(rows_of.values()))[0]
        played = list(trials(rows_of, first))
        tasks = (
            tuple(dict.fromkeys(t.prices for t in played if t.is_test == test))
            for test in (False, True)
        )
        result.append(Block(label, Economy(stocks[first], *tasks), played))
    return result


def _counts(game: pd.DataFrame, name: str) -> list[int]:
    cells = column(game, name)
    for row, cell in enumerate(cells):
        if not cell.isdecimal():
            raise InputError(
                f"{place(game, row)}: {name} is '{cell or 'n/a'}'. Give a whole number on every"
                " row."
            )
    return [int(cell) for cell in cells]


def _vectors(game: pd.DataFrame, name: str) -> list[Vector]:
    vectors = [parse_vector(cell) for cell in column(game, name)]
    if () in vectors:
        row = vectors.index(())
        raise InputError(
            f"{place(game, row)}: {name} is '{game[name].iloc[row] or 'n/a'}'. Give 2 to {MAX_GEMS}"
            " numbers with spaces between them, one a gem."
        )
    return vectors


@cache
def parse_vector(cell: str) -> Vector:
    """``1 -1 0``, or the same as a program prints a list. Empty if it is neither."""
    text = cell.strip("'[]() ").replace("\N{MINUS SIGN}", "-")
    try:
        vector = tuple(map(float, re.split(r"\s*[,;|]\s+|\s+" if " " in text else "[,;|]", text)))
    except ValueError:
        return ()
    return vector if 2 <= len(vector) <= MAX_GEMS and np.isfinite(vector).all() else ()
