"""The Preplay report."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from neuroreuse.preplay import published
from neuroreuse.preplay.mazes import HEIGHT, WIDTH, Maze
from neuroreuse.preplay.trials import HUMANS
from neuroreuse.report.figure import Figure
from neuroreuse.report.page import Section
from neuroreuse.report.style import (
    INK,
    PALETTE,
    colour,
    colours,
    dots_with_mean,
    hover,
    layer,
    null_line,
    number,
    panel,
)

MAIN_MAZES = ["two_paths", "shortcut"]
COLOURS = colours(["preplay", "uvf", "dyna", "usfa", "her", "bfs", "dfs", published.PEOPLE])
COLOURS |= {
    HUMANS: "#332288",
    "no_simulation": "#88CCEE",
    "no_cutting": "#882255",
    "no_all_goals": "#44AA99",
    "no_conservative": "#AA4499",
}


def maze_sections(
    trials: pd.DataFrame, subjects: pd.DataFrame, tests: pd.DataFrame, mazes: Mapping[str, Maze]
) -> list[Section]:
    """``mazes`` are those of the first seed."""
    simulated = bool((subjects.method != HUMANS).any())
    rates = (
        100
        * subjects.groupby(["method", "maze"], sort=False)[
            ["train_success", "success", "unfamiliar_success", "reuse"]
        ].mean()
    )
    rates = rates.assign(cells=subjects.groupby(["method", "maze"]).cells.mean()).reset_index()
    beside = rates.merge(
        published.RATES, how="left", on=["method", "maze"], suffixes=("", "_published")
    )
    main = rates[
        ~rates.method.str.startswith("no_")
        & (rates.maze.isin(MAIN_MAZES) | (rates.method == HUMANS))
    ]
    ablated = subjects[
        (subjects.method.str.startswith("no_") | (subjects.method == "preplay"))
        & subjects.maze.isin(MAIN_MAZES)
    ]
    people = published.RATES[published.RATES.method == published.PEOPLE]
    both = pd.concat([main, people[people.maze.isin(main.maze)]])
    figures = [
        _scatter(
            "transfer",
            "Training against test",
            main,
            "train_success",
            "Training success (%)",
            simulated,
        ),
        _scatter(
            "reuse",
            "Success against reuse",
            both,
            "reuse",
            "Test paths that reuse a route (%)",
            simulated,
        ),
    ]
    text = (
        "Models are small recurrent networks that learn in mazes of our own, a new set for each"
        " seed. Published values are from other mazes, and from larger networks or people. Failed"
        " test episodes count towards reuse, so read it beside the number of cells visited: a model"
        " that stays at the start has an overlap of 1."
    )
    found = [
        f"In {maze}, success on test trials is {', '.join(map(_success, own.itertuples()))}."
        for maze, own in rates[~rates.method.str.startswith("no_")].groupby("maze", sort=False)
    ]
    return [
        Section("The answer", found),
        Section(
            "Routes",
            figures=list(
                _routes(trials[(trials.subject == "1") & (trials.method != HUMANS)], mazes)
            ),
        ),
        Section(
            "Success and reuse",
            [text],
            figures if len(main) else [],
            {"Percent, beside the authors'": beside, "Tests": tests},
        ),
        Section(
            "Junctures",
            figures=list(_familiarity(subjects.dropna(subset="familiarity_rt"), simulated)),
        ),
        Section("Ablations", figures=list(_ablations(ablated))),
    ]


def _success(row: Any) -> str:
    """To fail a test says nothing of transfer if training failed too."""
    untrained = f" ({row.train_success:.0f}% in training)" * (row.train_success < 100)
    return f"{row.success:.0f}% for {row.method}{untrained}"


def _routes(trials: pd.DataFrame, mazes: Mapping[str, Maze]) -> Iterator[Figure]:
    plan = []
    for name, maze in mazes.items():
        plan += [
            {"maze": name, "cell": cell, "wall": 1}
            for cell in np.flatnonzero(~maze.at_test().floor)
        ]
        marks = [
            *zip("ABCD", maze.objects, strict=True),
            ("S", maze.start),
            *(("+", cell) for cell in maze.opened),
        ]
        plan += [{"maze": name, "cell": cell, "label": label} for label, cell in marks]
    walls = pd.DataFrame(plan, columns=["maze", "cell", "wall", "label"])
    walls = walls.assign(row=walls.cell // WIDTH, column=walls.pop("cell") % WIDTH)
    axes = {
        "x": number("column", domain=[-0.5, WIDTH - 0.5], nice=False) | {"axis": None},
        "y": number("row", domain=[HEIGHT - 0.5, -0.5], nice=False) | {"axis": None},
    }
    lines = {"detail": {"field": "condition"}, "order": {"field": "step", "type": "quantitative"}}
    tint = colour("phase", {"train": PALETTE[5], "test": PALETTE[6]})
    width = {"condition": {"test": "datum.phase == 'train'", "value": 6}, "value": 2}
    layers = (
        layer("square", "wall", {"size": 102, "color": "#CFCFCF", "opacity": 1}, **axes),
        layer(
            "line", "step", {"strokeJoin": "round"}, **axes, **lines, color=tint, strokeWidth=width
        ),
        layer(
            "text", "label", {"fontWeight": "bold", "fontSize": 12}, **axes, text={"field": "label"}
        ),
    )
    for method, own in trials.drop_duplicates(["method", "maze", "phase", "condition"]).groupby(
        "method", sort=False
    ):
        steps = [
            (trial.maze, trial.phase, trial.condition, step, *map(int, cell.split(":")))
            for trial in own.itertuples()
            for step, cell in enumerate(trial.path.split())
        ]
        data = pd.concat(
            [
                walls,
                pd.DataFrame(
                    steps, columns=["maze", "phase", "condition", "step", "row", "column"]
                ),
            ]
        )
        caption = (
            "One training path from S to A, and one test path from each test start. B is the test"
            " goal, or C in a juncture's control; + opens at test."
        )
        yield Figure(
            "routes",
            f"{method}, first seed",
            caption,
            data,
            panel(*layers, width=10 * WIDTH, height=10 * HEIGHT),
            facet="maze",
            columns=3,
            variant={"method": method},
            simulated=True,
        )


def _scatter(
    topic: str, title: str, data: pd.DataFrame, x: str, x_title: str, simulated: bool
) -> Figure:
    tint = colour("method", COLOURS, data.method)
    tint["legend"] = {"title": None, "columns": 4}
    shape = {
        "field": "method",
        "type": "nominal",
        "legend": tint["legend"],
        "scale": {"domain": tint["scale"]["domain"]},
    }
    axes = {
        "x": number(x, x_title, domain=[-5, 105], nice=False),
        "y": number("success", "Test success (%)", domain=[-5, 105], nice=False),
    }
    points = layer(
        "point",
        x,
        {"size": 130, "strokeWidth": 2},
        **axes,
        color=tint,
        shape=shape,
        tooltip=hover(data, "method", x, "success"),
    )
    caption = (
        "Means over seeds or participants. Points that coincide lie on top of one another; the"
        " table has every number."
    )
    return Figure(
        topic,
        title,
        caption,
        data[["method", "maze", x, "success"]],
        panel(points, width=220, height=200),
        facet="maze",
        simulated=simulated,
    )


def _familiarity(subjects: pd.DataFrame, simulated: bool) -> Iterator[Figure]:
    rows = subjects[~subjects.method.str.startswith("no_")]
    if len(rows):
        title = "Unfamiliar - familiar (log units)"
        data, layers = dots_with_mean(
            rows[["maze", "method", "subject", "familiarity_rt"]],
            "method",
            "familiarity_rt",
            title,
            colour("method", COLOURS, rows.method, legend=False),
            ["maze"],
        )
        people = pd.DataFrame(published.FAMILIARITY.items(), columns=["maze", "published"]).assign(
            method=published.PEOPLE
        )
        data = pd.concat([data, people[people.maze.isin(rows.maze)]]).assign(null=0)
        diamond = layer(
            "point",
            "published",
            {"shape": "diamond", "size": 80, "color": INK, "filled": True},
            x=layers[0]["encoding"]["x"],
            y=number("published"),
            tooltip=hover(data, "method", "published"),
        )
        caption = (
            "For models this is our own proxy, and not the authors': the log of the cells that a"
            " search expands before it reaches the goal or a cell whose cached policy does. For"
            " people it is log RT, so compare signs and not sizes."
        )
        yield Figure(
            "familiarity",
            "The cost of an unfamiliar start",
            caption,
            data,
            panel(null_line(), *layers, diamond, width=210),
            facet="maze",
            simulated=simulated,
            caveat="Models: our proxy for response time",
        )


def _ablations(subjects: pd.DataFrame) -> Iterator[Figure]:
    if subjects.method.nunique() > 1:
        rows = subjects.rename(columns={"train_success": "training", "success": "test"})
        rows = rows.melt(["maze", "method", "subject"], ["training", "test"], "phase", "percent")
        rows = rows.assign(percent=100 * rows.percent, panel=rows.maze + ", " + rows.phase)
        data, layers = dots_with_mean(
            rows,
            "method",
            "percent",
            "Success (%)",
            colour("method", COLOURS, rows.method, legend=False),
            ["panel"],
        )
        caption = "Each dot is a seed; black marks the mean and one standard error."
        yield Figure(
            "ablations",
            "Preplay without each part",
            caption,
            data,
            panel(*layers, width=160),
            facet="panel",
            simulated=True,
        )
