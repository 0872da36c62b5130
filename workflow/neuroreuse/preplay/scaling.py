"""The report's section on Craftax."""

import pandas as pd

from neuroreuse.preplay import published
from neuroreuse.preplay.methods import RANDOM
from neuroreuse.preplay.sections import COLOURS
from neuroreuse.report.figure import Figure
from neuroreuse.report.page import Section
from neuroreuse.report.style import colour, hover, layer, mean_and_error, null_line, number, panel

TESTED = {"unseen_reward": "unseen worlds", "train_reward": "training worlds"}


def scaling_section(table: pd.DataFrame) -> Section:
    chance, learners = table[table.method == RANDOM].iloc[0], table[table.method != RANDOM]
    rows = learners.rename(columns=TESTED).melt(
        ["method", "worlds"], list(TESTED.values()), "tested", "reward"
    )
    data = mean_and_error(rows, ["tested", "method", "worlds"], "reward")
    unseen = data[data.tested == TESTED["unseen_reward"]]
    found = [
        f"With {worlds} training worlds, an episode's reward in unseen ones is "
        + ", ".join(
            f"{row.reward:.1f} for {row.method}"
            for row in own.sort_values("reward")[::-1].itertuples()
        )
        + "."
        for worlds, own in unseen.groupby("worlds")
        if worlds in (unseen.worlds.min(), unseen.worlds.max())
    ]
    text = (
        f"A random agent gets {chance.unseen_reward:.1f}, and the most is {published.MOST_REWARD}."
        " The authors trained Preplay and Dyna for 1,000,000 steps; the table gives ours."
    )
    means = learners.groupby(["method", "worlds"], sort=False, as_index=False).agg(
        seeds=("subject", "size"), steps=("steps", "first"), reward=("unseen_reward", "mean")
    )
    means = means.assign(percent=100 * means.reward / published.MOST_REWARD)
    beside = means.merge(published.CRAFTAX, how="left", on=["method", "worlds"])
    figure = _scaling(data.assign(null=chance.unseen_reward))
    return Section("Craftax", [*found, text], [figure], {"Reward in unseen worlds": beside})


def _scaling(data: pd.DataFrame) -> Figure:
    sizes = sorted(data.worlds.unique().tolist())
    scale = {"type": "log", "base": 2, "domain": [sizes[0] / 1.5, sizes[-1] * 1.5], "nice": False}
    x = number("worlds", "Training worlds") | {"scale": scale, "axis": {"values": sizes}}
    tint = colour("method", COLOURS, data.method)
    y = number("reward", "Reward in an episode", zero=True)
    tooltip = hover(data, "method", "worlds", "reward")
    layers = (
        layer(
            "area", "low", {"opacity": 0.2}, x=x, y=number("low"), y2={"field": "high"}, color=tint
        ),
        null_line(),
        layer("line", None, {"point": True}, x=x, y=y, color=tint, tooltip=tooltip),
    )
    return Figure(
        "scaling",
        "From some worlds to new ones",
        "Mean over seeds, with one standard error either side. The dashed line is a random agent in"
        " unseen worlds.",
        data,
        panel(*layers, width=260, height=200),
        facet="tested",
        simulated=True,
    )
