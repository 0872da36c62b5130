"""Read the gem collector's trials out of its events, which have one row a screen."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, NoReturn

import numpy as np
import pandas as pd

from neuroreuse.data.events import ABSENT, canonical, column, place
from neuroreuse.errors import InputError, suggest
from neuroreuse.studies.gem.task import Economy, Vector

SCREENS = ("cue", "response", "feedback")
PHASES = {"train": "train", "training": "train", "test": "test"}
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


class _Row(NamedTuple):
    position: int
    run: str
    block: int
    trial: int
    screen: str
    is_test: bool
    prices: Vector
    choice: int | None
    stocks: tuple[Vector, ...]


def read_blocks(game: pd.DataFrame) -> list[Block]:
    """``game`` holds only screens. Blocks and trials come in the order that they were played."""
    grouped: dict[int, dict[tuple[str, int], list[_Row]]] = {}
    for row in _rows(game):
        grouped.setdefault(row.block, {}).setdefault((row.run, row.trial), []).append(row)
    blocks = []
    for label, of_trial in grouped.items():
        stocks = next(iter(of_trial.values()))[0].stocks
        trials = [_trial(game, rows, stocks) for rows in of_trial.values()]
        training = dict.fromkeys(trial.prices for trial in trials if not trial.is_test)
        test = dict.fromkeys(trial.prices for trial in trials if trial.is_test)
        blocks.append(Block(str(label), Economy(stocks, tuple(training), tuple(test)), trials))
    return blocks


def _rows(game: pd.DataFrame) -> Iterator[_Row]:
    cities = city_names(game)
    positions = {name: i for i, name in enumerate(cities.values())}
    answers = dict.fromkeys(("", "na", "none"), "") | {city_key(name): name for name in positions}
    return map(
        _Row,
        range(len(game)),
        game.bids_run.to_numpy(),
        _counts(game, "block"),
        _counts(game, "trial"),
        vocabulary(game, "trial_type", {screen: screen for screen in SCREENS}),
        (vocabulary(game, "phase", PHASES) == "test").tolist(),
        _vectors(game, "prices"),
        map(positions.get, vocabulary(game, "choice", answers, city_key)),
        zip(*(_vectors(game, name) for name in cities), strict=True),
        strict=True,
    )


def _trial(game: pd.DataFrame, rows: list[_Row], stocks: tuple[Vector, ...]) -> Trial:
    first, shown = rows[0], [row.screen for row in rows]

    def refuse(row: _Row, message: str) -> NoReturn:
        raise InputError(f"{place(game, row.position)}: {message}")

    for row in rows:
        if row.stocks != stocks or any(len(stock) != len(row.prices) for stock in stocks):
            refuse(row, "a block has one set of stocks, each as long as the prices. Mend this row.")
        if (row.is_test, row.prices, row.choice) != (first.is_test, first.prices, first.choice):
            refuse(row, "a trial's rows must repeat its phase, prices and choice. Mend this row.")
    has_feedback = not first.is_test and first.choice is not None
    for screen in SCREENS[: 3 if has_feedback else 2]:
        if (count := shown.count(screen)) != 1:
            refuse(
                first,
                f"trial {first.trial} has {count} rows of trial_type '{screen}'. Give it one.",
            )
    positions = [row.position for row in rows]
    return Trial(positions, first.run, first.trial, first.is_test, first.prices, first.choice)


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
