"""Each learner is a choice of losses, and all of them get the same settings."""

from dataclasses import dataclass, replace
from typing import Literal


@dataclass(frozen=True)
class Method:
    all_goals: bool = False  # relabel real sequences with every other goal
    conservative: bool = False  # on those, push down the actions that were not taken
    cut_off_task: bool = True  # cut a trace where the data leave another goal's greedy policy
    simulates: Literal["", "pursued", "nearby"] = ""
    simulation_weight: float = 0
    hindsight: bool = False  # relabel with a collected object; wrong pickups don't end an episode
    successor: bool = False  # learn successor features, and answer test goals by GPI


_PREPLAY = Method(all_goals=True, conservative=True, simulates="nearby", simulation_weight=2)
LEARNERS = {
    "preplay": _PREPLAY,
    "uvf": Method(),
    "usfa": Method(successor=True, all_goals=True),  # uncut, as published, a table fails training
    "her": Method(all_goals=True, conservative=True, hindsight=True),
    "dyna": Method(simulates="pursued", simulation_weight=5),
    "no_simulation": replace(_PREPLAY, simulates=""),
    "no_cutting": replace(_PREPLAY, cut_off_task=False),
    "no_all_goals": replace(_PREPLAY, all_goals=False),
    "no_conservative": replace(_PREPLAY, conservative=False),
}


@dataclass(frozen=True)
class Schedule:
    gamma: float
    trace: float  # lambda
    alpha: float  # the weight of the conservative term
    cut_on_task: bool  # a table has nothing to smooth over exploratory actions in its returns
    epsilon: float
    lanes: int  # episodes that run side by side
    length: int  # steps that each takes between updates
    batch: int  # sequences replayed in an update
    origins: int  # replayed states from which to simulate
    rollout: int
    limit: int  # steps in an episode
    refresh: int  # updates between copies to the target


# A table overestimates nothing, and there the conservative term only stops exploration.
IN_MAZES = Schedule(
    gamma=0.992,
    trace=0.9,
    alpha=0,
    cut_on_task=True,
    epsilon=0.1,
    lanes=16,
    length=40,
    batch=32,
    origins=96,
    rollout=15,
    limit=200,
    refresh=1,
)
IN_OPEN_WORLDS = Schedule(
    gamma=0.9,
    trace=0.9,
    alpha=0.01,
    cut_on_task=False,
    epsilon=0.3,
    lanes=8,
    length=16,
    batch=16,
    origins=24,
    rollout=8,
    limit=50,
    refresh=25,
)
