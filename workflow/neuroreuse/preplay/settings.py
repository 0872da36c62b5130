"""The `preplay` target's settings."""

from pathlib import Path
from typing import Annotated, Literal, Self, get_args

from pydantic import Field, model_validator

from neuroreuse.config.fields import OneOrMore, Section
from neuroreuse.preplay.methods import IN_CRAFTAX, LEARNERS, RANDOM

Main = Literal["preplay", "uvf", "usfa", "her", "dyna"]
Ablation = Literal["no_simulation", "no_cutting", "no_all_goals", "no_conservative"]
Learner = Literal[Main, Ablation]
Planner = Literal["bfs", "dfs"]
MazeName = Literal[
    "two_paths", "shortcut", "start", "juncture_near", "juncture_near_unknown", "juncture_far"
]
Size = Annotated[int, Field(ge=1, le=10_000)]
Count = Annotated[int, Field(ge=1, le=10_000_000)]
Rate = Annotated[float, Field(ge=0, le=1)]
STATE_MB, SEEN_MB = 0.28, 0.017  # of one step in Craftax


class Training(Section):
    """How large a network is, and how much it learns from."""

    updates: Count = 32_000
    model_free: Annotated[float, Field(ge=1, le=100)] = 1.25
    lanes: Size = 32
    interval: Size = 5
    buffer: Count = 50_000
    batch: Size = 16
    length: Annotated[int, Field(ge=2, le=1000)] = 20
    origins: Size = 12
    rollout: Size = 15
    refresh: Count = 100
    width: Size = 32
    memory: Size = 8
    hidden: Size = 64
    depth: Annotated[int, Field(ge=1, le=10)] = 1
    learning_rate: Rate = 0.002
    final_learning_rate: Rate = 0
    weight_decay: Rate = 0.2

    @model_validator(mode="after")
    def _sequences_fit(self) -> Self:
        if self.length % self.interval:
            raise ValueError(f"length must be a multiple of interval, which is {self.interval}")
        if self.buffer < (least := self.lanes * self.length):
            raise ValueError(f"buffer must hold at least lanes x length steps, which is {least}")
        return self

    @property
    def training(self) -> Training:
        """Without the keys that only choose jobs."""
        return Training(**self.model_dump(include=set(Training.model_fields)))

    @property
    def span(self) -> int:
        """The stretches in a replayed sequence. A *stretch* is the steps between two updates."""
        return self.length // self.interval

    @property
    def stretches(self) -> int:
        return self.buffer // (self.lanes * self.interval)

    def updates_of(self, method: str) -> int:
        return round(self.updates * (1 if LEARNERS[method].simulates else self.model_free))


class Mazes(Training):
    methods: OneOrMore[Literal[Learner, Planner]] = [*get_args(Learner), *get_args(Planner)]
    names: Annotated[OneOrMore[MazeName], Field(min_length=1)] = list(get_args(MazeName))
    seeds: Annotated[int, Field(ge=1, le=1000)] = 5

    @property
    def items(self) -> list[str]:
        return [f"{method}-{seed + 1}" for method in self.methods for seed in range(self.seeds)]

    @property
    def minutes(self) -> int:
        """Ample for a job, on a slow core."""
        return 10 + len(self.names) * self.updates_of("uvf") // 5000


class OpenWorlds(Training):
    methods: OneOrMore[Learner] = list(get_args(Main))
    seeds: Annotated[int, Field(ge=1, le=1000)] = 1
    sizes: Annotated[OneOrMore[Size], Field(min_length=1)] = [64]
    unseen: Annotated[int, Field(ge=2, le=100_000)] = 256
    gpu: bool = False
    checkpoint_minutes: Annotated[float, Field(gt=0)] = 10

    updates: Count = 1500
    model_free: Annotated[float, Field(ge=1, le=100)] = 2
    lanes: Size = 16
    interval: Size = 4
    buffer: Count = 8000
    batch: Size = 12
    length: Annotated[int, Field(ge=2, le=1000)] = 16
    origins: Size = 4
    rollout: Size = 7
    refresh: Count = 25

    @property
    def items(self) -> list[str]:
        each = [(m, s + 1, n) for m in self.methods for s in range(self.seeds) for n in self.sizes]
        return [f"{m}-{s}-{n}" for m, s, n in each] + [f"{RANDOM}-1-{min(self.sizes)}"] * bool(each)

    @property
    def megabytes(self) -> int:
        """The buffer twice, since a checkpoint copies it; the worlds; and the rollouts."""
        buffer = self.buffer * (STATE_MB / self.interval + SEEN_MB)
        rollouts = self._walkers * (6 * STATE_MB + 4 * SEEN_MB * self.rollout)
        return round(4000 + 2 * buffer + 3 * STATE_MB * max(self.sizes) + rollouts)

    @property
    def minutes(self) -> int:
        """Ample for a job, on a slow core. A longer one goes on from its checkpoint."""
        real = self.model_free * (self.lanes * self.interval + self.batch * self.length)
        steps = self.updates * (real + self._walkers * self.rollout) + 1000 * self.unseen
        return min(15 + round(steps / 60_000), 12 * 60)

    @property
    def _walkers(self) -> int:
        return self.origins * IN_CRAFTAX.copies


class Settings(Section):
    mazes: Mazes = Mazes()
    worlds: OpenWorlds = OpenWorlds()
    humans: Path | None = None
