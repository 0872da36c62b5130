"""Training that a kill does not undo."""

import time
from dataclasses import dataclass
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np

from neuroreuse.files import replacing
from neuroreuse.preplay.agent import Agent, Parameters
from neuroreuse.preplay.training import Progress, advance, begin
from neuroreuse.preplay.world import World

ROUND = 25  # updates between two looks at the clock


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    settings: str  # a digest. A checkpoint of other settings is passed over
    minutes: float

    def train(self, agent: Agent, key: jax.Array, world: World) -> Parameters:
        """Go on from the checkpoint, if there is one, to the same numbers as without a break."""
        size, progress = agent.training, self._restored(begin(agent, key, world))
        saved = time.monotonic()
        while (count := int(progress.updates)) < size.updates:
            until, started = min(count + ROUND, size.updates), time.monotonic()
            progress = jax.block_until_ready(advance(agent, key, world, progress, until))
            if (now := time.monotonic()) - saved > 60 * self.minutes or until == size.updates:
                self._save(progress)
                rate, saved = (until - count) * size.lanes * size.interval, time.monotonic()
                print(f"Saved update {until}, at {rate / (now - started):.0f} steps/s.", flush=True)
        return progress.online

    def _save(self, progress: Progress) -> None:
        with replacing(self.path) as draft, draft.open("wb") as file:
            np.savez(file, *jax.tree.leaves(progress), settings=self.settings)

    def _restored(self, fresh: Progress) -> Progress:
        if not self.path.exists():
            return fresh
        with np.load(self.path) as stored:
            if stored["settings"] != self.settings:
                return fresh
            leaves, structure = jax.tree.flatten(fresh)
            for leaf in leaves:  # a GPU may not hold the buffer twice
                leaf.delete()
            arrays = [jnp.array(stored[f"arr_{i}"]) for i in range(len(leaves))]
        progress = jax.tree.unflatten(structure, arrays)
        print(f"Resumed from update {progress.updates}.", flush=True)
        return progress
