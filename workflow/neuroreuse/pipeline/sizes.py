"""How much memory, time and disk each job needs, from the size of the data."""

from dataclasses import dataclass

from neuroreuse.gem.simulate.settings import Simulation

MB = 1e6
HEADROOM = 1.3
BASE_MB = 500  # Python, and on a cluster the two Snakemakes that start the job
SLOW_NODE = 6  # how much slower than a laptop a shared node and its file system may be


@dataclass(frozen=True)
class Size:
    """One participant's data. The defaults are those of the published study."""

    volumes: int = 8000
    longest_run: int = 401
    grid_voxels: int = 1_100_000
    roi_voxels: tuple[int, ...] = (24_000, 4300, 2400, 3500)
    trials: int = 480
    classes: int = 12
    folds: int = 12

    @classmethod
    def simulated(cls, simulation: Simulation) -> "Size":
        share = (2 * simulation.brain_scale / simulation.voxel_size) ** 3
        runs = 2 * simulation.blocks + simulation.localizer_runs
        regions = tuple(round(share * voxels) for voxels in (36_000, 5000, 6800, 4400))
        return cls(340 * runs, 401, round(share * 600_000), regions)

    def disk_bytes(self, smoothings: int) -> float:
        """The time courses, beside which all else is small."""
        return 4.0 * self.volumes * sum(self.roi_voxels) * smoothings


def memory_mb(stage: str, size: Size, smoothings: int, threads: int, participants: int) -> int:
    largest, run = max(size.roi_voxels), size.longest_run
    decoding = (
        4 * largest * (3 * size.trials + 3 * run)
        + 64 * size.trials**2
        + 4000 * size.classes * (size.trials + run)
    )
    data = {
        "masks": 1200 * MB + 150 * size.grid_voxels,  # a warp to standard space is the large part
        "preprocess": threads
        * (130 * MB + 4 * run * (smoothings * sum(size.roi_voxels) + largest)),
        "validate": threads * (decoding + 20 * largest * size.trials),
        "decode": threads * decoding + 300 * size.volumes * size.classes * len(size.roi_voxels),
        "readout": 600 * size.volumes * size.classes * len(size.roi_voxels),
        "simulate_images": 300 * MB + 4 * run * size.grid_voxels,
        "permute": threads * (decoding + 50_000 * size.classes * (size.trials + run)),
        "map_patterns": decoding + 16 * size.classes * size.grid_voxels,
    }
    data |= {"generalise": data["decode"], "vary": data["decode"] + data["preprocess"]}
    return round(HEADROOM * (BASE_MB + data.get(stage, 700 * MB + 12 * MB * participants) / MB))


def minutes(stage: str, size: Size, smoothings: int, participants: int) -> int:
    fitting = (
        size.folds
        * len(size.roi_voxels)
        * (size.classes * (size.trials / 500) ** 2 / 10 + (size.trials / 1000) ** 3)
    )
    decoding = fitting + size.volumes * size.trials * sum(size.roi_voxels) / 1e10
    seconds = {
        "preprocess": size.volumes
        * (size.grid_voxels + 10 * smoothings * sum(size.roi_voxels))
        / 1e8,
        "validate": smoothings * decoding,
        "decode": 2 * decoding,
        "permute": 20 * decoding,
        "generalise": 15 * decoding,
        "vary": 60 * decoding,
        "try_study": 200,
        "world_trials": 300,
        "simulate_images": size.volumes * size.grid_voxels / 5e7,
    }
    return round(10 + SLOW_NODE * seconds.get(stage, 60 + 2 * participants) / 60)
