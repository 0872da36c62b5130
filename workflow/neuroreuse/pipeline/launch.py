"""What the Snakefile does before its rules: settle on one plan, here and on every node."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from snakemake.cli import get_argument_parser

from neuroreuse.config.schema import UNSET
from neuroreuse.errors import InputError, NeuroreuseError, Problems
from neuroreuse.files import write_text
from neuroreuse.pipeline.locks import hold
from neuroreuse.pipeline.plan import Needs, Plan
from neuroreuse.pipeline.planning import make_plan
from neuroreuse.pipeline.recipes import PER_PARTICIPANT, discard_stale_receipts
from neuroreuse.pipeline.settings import Settings, load_settings, parse_overrides

PLAN_VARIABLE = "NEUROREUSE_PLAN"
EXTRAS = (*PER_PARTICIPANT, "power")
WITHOUT_DATA = ("calibration", "power", "preplay")


def launch(workflow: Any) -> Plan:
    """The plan for a Snakemake workflow. A cluster job's second parse gets the first one's."""
    # Snakemake's record of past runs must live with the results, whatever --directory says.
    workflow.overwrite_workdir = None
    if not workflow.is_main_process:
        return Plan.load(Path(os.environ[PLAN_VARIABLE]))
    targets, dry_run = _request()
    with _without_traceback():
        # Snakemake's own reading of a config turns the label 010 into the number 8.
        given = workflow.config_settings
        settings = load_settings(given.configfiles, parse_overrides(list(given.config_args or [])))
        plan = _checked_plan(settings, targets)
        try:
            _take_over(plan, dry_run)
        except OSError as error:
            raise InputError(
                f"{plan.layout.root}: {error.strerror}. Choose another `output_dir`."
            ) from None
    os.environ[PLAN_VARIABLE] = str(plan.path)
    return plan


def _request() -> tuple[list[str], bool]:
    """The targets, and whether this is a dry run. Snakemake tells a Snakefile neither."""
    if "snakemake" not in sys.argv[0]:
        return ["all"], False
    arguments, _ = get_argument_parser().parse_known_args(sys.argv[1:])
    only_looks = (
        "dryrun", "dag", "rulegraph", "filegraph", "summary", "list_rules", "lint", "unlock",
    )  # fmt: skip
    return arguments.targets or ["all"], any(getattr(arguments, flag) for flag in only_looks)


def _needs(settings: Settings, target: str) -> Needs:
    if target == "behaviour":
        if not settings.study:
            raise InputError("The behaviour target needs `study: gem_collector` in the config.")
        # Head motion is one of the two reasons to be flagged.
        by_motion = settings.exclude.flagged and settings.derivatives_dir != UNSET
        return Needs.IMAGES if by_motion else Needs.EVENTS
    learns = settings.preplay.mazes.methods or settings.preplay.worlds.methods
    if target == "preplay" and learns and not (find_spec("jax") and find_spec("optax")):
        raise InputError(
            "The preplay target needs JAX and Optax. In the checkout, run: pip install '.[preplay]'"
        )
    return Needs.NOTHING if target in WITHOUT_DATA else Needs.IMAGES


def _checked_plan(settings: Settings, targets: list[str]) -> Plan:
    problems = Problems()
    plan = make_plan(settings, problems, max(_needs(settings, target) for target in targets))
    # An extra analysis stays in the report, and up to date, until its folder is deleted.
    kept = [
        name
        for name in EXTRAS
        if plan.layout.group(name).exists() and (plan.layout.root / name).is_dir()
    ]
    plan.extras = [name for name in EXTRAS if name in {*targets, *kept}]
    # A plan is saved only once it has passed, and its name covers the state of every input.
    if plan.path.exists() and not problems.messages:
        return Plan.load(plan.path)
    from neuroreuse.pipeline.checks import check_plan

    check_plan(plan, problems)
    problems.raise_any()
    return plan


def _take_over(plan: Plan, dry_run: bool) -> None:
    """Save the plan, and clear what a killed run has left in the way."""
    layout = plan.layout
    write_text(plan.path, plan.model_dump_json())
    lock = hold(layout.lock("workflow"), wait=False)
    if lock == "held":
        # Files appear whole or not at all, and a job without its receipt runs again.
        for leftover in ("locks", "incomplete"):
            shutil.rmtree(layout.root / ".snakemake" / leftover, ignore_errors=True)
    if dry_run:
        return
    if lock == "taken":
        raise InputError(
            f"{layout.root}: another run is writing here. Wait for it to end, or stop it."
        )
    write_text(layout.current_plan, plan.path.name)
    discard_stale_receipts(plan)


@contextmanager
def _without_traceback() -> Iterator[None]:
    try:
        yield
    except NeuroreuseError as error:
        raise SystemExit(f"neuroreuse cannot start:\n{error}") from None
