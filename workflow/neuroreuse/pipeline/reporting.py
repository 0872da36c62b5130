"""Which sections a results folder's report has."""

from collections.abc import Callable

from neuroreuse.extras import sections as extras
from neuroreuse.gem.behaviour.figures import behaviour_sections
from neuroreuse.gem.paper import CITATION, RIVALS, published_grid
from neuroreuse.gem.simulate.figures import power_section
from neuroreuse.report import sections
from neuroreuse.report.figure import Figure
from neuroreuse.report.page import Section
from neuroreuse.results import Results

EXTRAS: dict[str, Callable[[Results], Section]] = {
    "permutations": extras.permutations,
    "generalisation": extras.generalisation,
    "patterns": extras.patterns,
    "multiverse": extras.multiverse,
    "power": lambda results: power_section(results["power"]),
}


def figures(results: Results) -> dict[str, Figure]:
    """Every figure of a finished run, by the name of its files."""
    whole = report_sections(results) if "timecourses" in results else behaviour_sections(results)
    return {figure.name: figure for section in whole for figure in section.figures}


def report_sections(results: Results) -> list[Section]:
    is_gem = bool(results.config["study"])
    paper = {f"The paper's own table ({CITATION})": published_grid()} if is_gem else {}
    return [
        sections.answer(results, paper, RIVALS if is_gem else ()),
        *sections.findings(results),
        *(behaviour_sections(results) if is_gem else []),
        *(EXTRAS[name](results) for name in results.analyses),
        *sections.checks(results),
        sections.provenance(results),
    ]
