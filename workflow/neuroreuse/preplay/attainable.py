"""Which of Craftax's achievements are attainable: the off-task goals that an agent may preplay."""

import jax.numpy as jnp
import numpy as np
from craftax.craftax.constants import MOB_ACHIEVEMENT_MAP, Achievement, BlockType, ItemType
from craftax.craftax.craftax_state import EnvState
from jax import Array

# The observation lists melee mobs before passive ones, and the package's table after them.
MOBS = np.asarray(MOB_ACHIEVEMENT_MAP)[[1, 0, 2]].ravel()
FIRST_MOB = len(BlockType) + len(ItemType)


def attainable(state: EnvState, in_view: Array) -> Array:
    """Those not yet won whose object is in view, and whose tools and materials are at hand.

    ``in_view`` tells, for each channel of the observation's map, whether any tile shows it.
    """
    has, sees = state.inventory, {block.name.lower(): in_view[block.value] for block in BlockType}
    bench = sees["crafting_table"] & (has.wood >= 1)
    masonry = bench & (has.stone >= 1)
    smelting = sees["crafting_table"] & sees["furnace"] & (has.coal >= 1) & (has.iron >= 1)
    able = {
        "collect_wood": sees["tree"] | sees["fire_tree"] | sees["ice_shrub"],
        "collect_sapling": sees["grass"],
        "collect_drink": sees["water"] | sees["fountain"],
        "collect_stone": sees["stone"] & (has.pickaxe >= 1),
        "collect_coal": sees["coal"] & (has.pickaxe >= 1),
        "collect_iron": sees["iron"] & (has.pickaxe >= 2),
        "collect_diamond": sees["diamond"] & (has.pickaxe >= 3),
        "collect_sapphire": sees["sapphire"] & (has.pickaxe >= 4),
        "collect_ruby": sees["ruby"] & (has.pickaxe >= 4),
        "place_table": has.wood >= 2,
        "place_stone": has.stone >= 1,
        "place_furnace": has.stone >= 1,
        "place_plant": has.sapling >= 1,
        "place_torch": has.torches >= 1,
        "make_wood_pickaxe": bench,
        "make_wood_sword": bench,
        "make_torch": bench & (has.coal >= 1),
        "make_arrow": masonry,
        "make_stone_pickaxe": masonry,
        "make_stone_sword": masonry,
        "make_iron_pickaxe": masonry & smelting,
        "make_iron_sword": masonry & smelting,
        "make_iron_armour": smelting & (has.coal >= 3) & (has.iron >= 3),
        "make_diamond_pickaxe": bench & (has.diamond >= 3),
        "make_diamond_sword": bench & (has.diamond >= 2),
        "make_diamond_armour": sees["crafting_table"] & (has.diamond >= 3),
        "eat_plant": sees["ripe_plant"],
        "open_chest": sees["chest"],
        "drink_potion": has.potions.any(),
        "fire_bow": (has.bow >= 1) & (has.arrows >= 1),
        "wake_up": state.is_sleeping,
    }
    numbers = np.append([Achievement[name.upper()].value for name in able], MOBS)
    flags = jnp.append(jnp.array(list(able.values())), in_view[FIRST_MOB : FIRST_MOB + len(MOBS)])
    own = np.equal.outer(range(len(Achievement)), numbers)
    return (own & flags).any(axis=1) & ~state.achievements
