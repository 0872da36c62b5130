"""The chance of each tick, by participants, blocks and effect size."""

import pandas as pd

from neuroreuse.gem.simulate.arrays import time_courses, verdicts
from neuroreuse.gem.simulate.settings import Effects, Power, Simulation
from neuroreuse.seeds import generator

GRID = ["participants", "blocks", "effect"]


def simulate_study(power: Power, seed: int, study: int) -> pd.DataFrame:
    """One study at each point of the grid. A smaller sample is the start of a larger one."""
    planted = {
        f"effect {size:g}": Effects(reactivation=size, features=size) for size in power.effects
    }
    others = {f"other {i}": Effects() for i in range(power.rois - 1)}
    tables = []
    for blocks in power.blocks:
        simulation = Simulation(participants=max(power.participants), blocks=blocks)
        own_seed = int(generator(seed, "power", study, blocks).integers(2**62))
        people = [
            time_courses(simulation, planted | others, power.voxels, own_seed, s)
            for s in simulation.subjects
        ]
        for count in power.participants:
            courses = pd.concat(people[:count])
            for roi, size in zip(planted, power.effects, strict=True):
                table = verdicts(courses[courses.roi.isin([roi, *others])])
                own = table.loc[table.roi == roi, ["method", "prediction", "supported"]]
                tables.append(
                    own.assign(participants=count, blocks=blocks, effect=size, study=study)
                )
    return pd.concat(tables)


def power_table(studies: pd.DataFrame) -> pd.DataFrame:
    ticks = (studies.supported == "true").groupby(
        [studies[key] for key in ("prediction", "method", *GRID)], sort=False
    )
    return ticks.agg(studies="size", power="mean").reset_index()
