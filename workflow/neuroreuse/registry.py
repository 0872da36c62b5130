"""The lists of analyses and of studies. Their code is imported only when it is needed."""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from neuroreuse.resources import PACKAGE, RULES

if TYPE_CHECKING:
    from neuroreuse.study import Study

# Each is a folder of this package, with a rule file of the same name; see docs/architecture.md.
ANALYSES: Sequence[str] = (
    "analyses.permutations",
    "analyses.generalisation",
    "analyses.patterns",
    "analyses.multiverse",
    "analyses.rest",
    "analyses.searchlight",
    "analyses.power",
    "analyses.calibration",
    "preplay",
)
STUDIES: Mapping[str, str] = {"gem_collector": "studies.gem"}


def analyses() -> list[str]:
    return [package.rpartition(".")[2] for package in ANALYSES]


def analysis(name: str, part: str = "") -> ModuleType:
    """An analysis's package, or a module of it."""
    package = ANALYSES[analyses().index(name)]
    return import_module(f"neuroreuse.{package}.{part}".rstrip("."))


@cache
def study(name: str | None) -> Study:
    """A built-in study or, for None, one that adds nothing."""
    return import_module(f"neuroreuse.{STUDIES[name]}.study" if name else "neuroreuse.study").STUDY


def commands() -> list[ModuleType]:
    """The modules in which studies keep their own subcommands."""
    return [import_module(f"neuroreuse.{package}.commands") for package in STUDIES.values()]


def rule_files() -> list[Path]:
    studies = [PACKAGE.joinpath(*package.split("."), "rules.smk") for package in STUDIES.values()]
    return [*studies, *(RULES / f"{name}.smk" for name in analyses())]
