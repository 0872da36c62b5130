"""Multitask Preplay (Carvalho et al. 2025) and its rivals, in our mazes and in Craftax."""

from importlib.util import find_spec
from typing import Any

from neuroreuse.errors import InputError
from neuroreuse.preplay.methods import LEARNERS
from neuroreuse.preplay.settings import Settings

__all__ = ["Settings", "check"]


def check(config: Any) -> None:
    mazes, worlds = config.preplay.mazes, config.preplay.worlds
    needed = ["jax", "optax", "flax"] if set(LEARNERS) & {*mazes.methods, *worlds.methods} else []
    if not all(map(find_spec, needed + ["craftax"] * bool(worlds.methods))):
        raise InputError(
            "The preplay target needs JAX and Craftax. In the checkout, run: pip install uv && uv"
            " pip install '.[preplay]'"
        )
