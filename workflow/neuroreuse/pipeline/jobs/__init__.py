"""One module a Snakemake rule. Each reads files, calls the engine and writes files."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

from neuroreuse.pipeline.plan import Plan

Key = TypeVar("Key")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Job:
    plan: Plan
    item: str  # which of the stage's jobs this is, usually a participant
    threads: int

    def each(self, work: Callable[[Key], Result], keys: Iterable[Key]) -> dict[Key, Result]:
        """Share out independent work among the job's threads."""
        keys = list(keys)
        with ThreadPoolExecutor(self.threads) as pool:
            return dict(zip(keys, pool.map(work, keys), strict=True))
