"""Each learner is a choice of losses. The published constants go with them."""

from dataclasses import dataclass, replace
from typing import Literal


@dataclass(frozen=True)
class Method:
    all_goals: bool = False  # relabel real sequences with other goals
    conservative: bool = False  # on those, push down the actions that were not taken
    cut_off_task: bool = True  # cut a trace where the data leave another goal's greedy policy
    simulates: Literal["", "pursued", "nearby"] = ""
    hindsight: bool = False  # relabel with a goal that was reached; wrong pickups end no episode
    successor: bool = False  # learn the sum of every goal's rewards, and answer test goals by GPI


RANDOM = "random"  # the agent that Craftax's learners are held against
_PREPLAY = Method(all_goals=True, conservative=True, simulates="nearby")
LEARNERS = {
    "preplay": _PREPLAY,
    "uvf": Method(),
    "usfa": Method(successor=True, all_goals=True),  # uncut, as published, it fails training
    "her": Method(all_goals=True, conservative=True, hindsight=True),
    "dyna": Method(simulates="pursued"),
    "no_simulation": replace(_PREPLAY, simulates=""),
    "no_cutting": replace(_PREPLAY, cut_off_task=False),
    "no_all_goals": replace(_PREPLAY, all_goals=False),
    "no_conservative": replace(_PREPLAY, conservative=False),
}


@dataclass(frozen=True)
class Recipe:
    """The defaults are those published for Preplay in the mazes, but for ``imagined_epsilon``."""

    gamma: float = 0.992
    trace: float = 0.9  # lambda
    alpha: float = 0.001  # the weight of the conservative term
    epsilon: tuple[float, float] = (0.001, 0.1)  # lanes span this range on a log scale
    annealing: float = 0  # the share of training over which epsilon comes down from 1
    simulation_weight: float = 2
    goals: int = 1  # nearby ones that are preplayed from a state
    rollouts: int = 2  # for each of them; the last explores
    imagined_epsilon: float = 0.5
    guidance: float = 0  # the weight of the real goal's values in a rollout for another
    off_task_weight: float = 1  # of what that rollout teaches about the other

    @property
    def copies(self) -> int:
        """The rollouts from one state, with that for the real goal."""
        return 1 + self.goals * self.rollouts


def in_mazes(name: str) -> Recipe:
    if name in ("uvf", "usfa"):
        return Recipe(gamma=0.99, epsilon=(0.13, 0.89))
    if name == "dyna":
        return Recipe(simulation_weight=5)
    if not LEARNERS[name].simulates:
        return Recipe(annealing=0.4)  # without rollouts, so small an epsilon often finds no route
    # In so few updates, the published alpha leaves a test goal with the values of another.
    return Recipe(alpha=0.008)


IN_CRAFTAX = Recipe(
    gamma=0.99,
    alpha=0.01,
    epsilon=(0.1, 0.1),
    annealing=0.5,
    simulation_weight=5,
    goals=3,
    rollouts=1,
    guidance=0.5,
    off_task_weight=0.1,
)
