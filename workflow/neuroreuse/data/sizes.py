"""How large a participant's data are, and what that costs in memory, time and disk."""

import os
import resource
from dataclasses import dataclass

from neuroreuse.errors import InputError

MB = 1e6
HEADROOM = 1.3
BASE_MB = 500  # Python, and on a cluster the two Snakemakes that start the job
SLOW_NODE = 6  # how much slower than a laptop a shared node and its file system may be
REMEDIES = {
    "preprocess": "smaller ROIs",
    "decode": "fewer trials, classes or voxels",
    "readout": "fewer classes or ROIs",
}


@dataclass(frozen=True)
class Size:
    """The defaults are those of a large study."""

    volumes: int = 8000
    longest_run: int = 401
    grid_voxels: int = 1_100_000
    roi_voxels: tuple[int, ...] = (24_000, 4300, 2400, 3500)
    trials: int = 480
    classes: int = 12
    items: int = 0  # the classes of a decoder that has too many to list
    folds: int = 12
    smoothings: int = 3
    participants: int = 38

    def disk_bytes(self, smoothings: int) -> float:
        """The time series, and the tables of evidence beside them."""
        tables = 50 * self.classes * len(self.roi_voxels)
        return self.volumes * (4.0 * sum(self.roi_voxels) * smoothings + tables)

    @property
    def brain_bytes(self) -> float:
        """The whole brain's time series at one smoothing. It fills under half of its grid."""
        return 4.0 * self.volumes * self.grid_voxels / 2

    def memory_mb(self, work: str, threads: int = 1) -> int:
        largest, run, every = max(self.roi_voxels), self.longest_run, sum(self.roi_voxels)
        evidence = self.volumes * self.classes * len(self.roi_voxels)
        decoding = (
            12 * largest * (self.trials + run)
            + 64 * self.trials**2
            + 4000 * self.classes * (self.trials + run)
        )
        items = self.items * (4 * largest + 8 * self.volumes * (1 + len(self.roi_voxels)))
        data = {
            "masks": 1200 * MB + 150 * self.grid_voxels,  # mostly a warp to standard space
            "preprocess": threads * (130 * MB + 4 * run * (self.smoothings * every + largest)),
            "validate": threads * (decoding + 20 * largest * self.trials),
            "decode": threads * decoding + 300 * evidence + items,
            "readout": 600 * evidence
            + 200 * MB
            + items
            + self.items * (4 * largest + 50 * self.volumes),
            "image": 300 * MB + 4 * run * self.grid_voxels,
            "searchlight": 1500 * MB + threads * 3 * run * self.grid_voxels,
            "tables": 700 * MB + 12 * MB * self.participants,
        }
        again = data["preprocess"] * self._may_preprocess(work)
        return round(HEADROOM * (BASE_MB + max(data[work], again) / MB))

    def require_memory(self, subject: str) -> None:
        """Refuse at once what this machine would run out of memory on, perhaps hours later."""
        limit = resource.getrlimit(resource.RLIMIT_AS)[0]
        has = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
        has = has if limit == resource.RLIM_INFINITY else min(has, limit)
        for work, remedy in REMEDIES.items():
            if (needed := self.memory_mb(work) / HEADROOM * MB) > has:
                raise InputError(
                    f"sub-{subject}: `{work}` needs about {needed / 1e9:.0f} GB of memory, and"
                    f" {has / 1e9:.0f} GB are allowed here. Use a larger node, or {remedy}."
                )

    def minutes(self, work: str, repeats: float = 1) -> int:
        every = sum(self.roi_voxels)
        fit = self.classes * (self.trials / 500) ** 2 / 10 + (self.trials / 1000) ** 3
        decoding = (
            self.folds * len(self.roi_voxels) * fit + self.volumes * self.trials * every / 1e10
        )
        seconds = {
            "preprocess": self.volumes * (self.grid_voxels + 10 * self.smoothings * every) / 1e8,
            "validate": self.smoothings * decoding,
            "decode": 2 * decoding,
            "searchlight": self.volumes * self.grid_voxels / 2e7,
            "image": self.volumes * self.grid_voxels / 5e7,
        }
        own = repeats * seconds.get(work, 60 + 2 * self.participants)
        return round(
            10 + SLOW_NODE * (own + seconds["preprocess"] * self._may_preprocess(work)) / 60
        )

    def _may_preprocess(self, work: str) -> bool:
        """A job that needs a smoothing which was not kept makes it again."""
        return self.smoothings > 1 and work in ("validate", "decode")
