"""What the Snakefile does before its rules: settle on one config, here and on every node."""

import json
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from neuroreuse.config.reading import parse_yaml
from neuroreuse.errors import InputError, NeuroreuseError, grouped
from neuroreuse.files import read_text, write_text
from neuroreuse.layout import Layout
from neuroreuse.pipeline.output import require_own_folder
from neuroreuse.pipeline.plan import Plan
from neuroreuse.pipeline.settings import load_settings, parse_overrides, read_layers, settings_model
from neuroreuse.resources import DEMO_CONFIG

CACHE = Path(".snakemake", "neuroreuse")  # nothing in it is a result, or vouches for one
CONSIDERED = 24  # waiting jobs, in a round of scheduling


def launch(workflow: Any, config: Mapping[str, Any]) -> tuple[Plan, Path]:
    """The plan, and `output_dir` as the rules spell it.

    A cluster job parses the Snakefile again, and gets these as they were at the first parse.
    """
    names = [modifier.namespace for modifier in workflow.modifier_stack if modifier.namespace]
    variable = "_".join(["NEUROREUSE_PLAN", *names])
    if not workflow.is_main_process and variable in os.environ:
        frozen = json.loads(Path(os.environ[variable]).read_bytes())
        settings = settings_model().model_validate(frozen["config"])
        return Plan(settings, frozen["subjects"]), Path(frozen["root"])

    output_dir = None
    with refusing(lambda: output_dir, not {"-n", "--dry-run", "--dryrun"} & set(sys.argv)):
        files, overrides = _sources(workflow, config)
        output_dir = Path(str(read_layers(files, overrides)["output_dir"]))
        plan = Plan(load_settings(files, overrides))
        require_own_folder(plan.config)
    root = _spelling(plan.layout.root, files, overrides, stands_alone(workflow))
    frozen = {
        "config": plan.config.model_dump(mode="json"),
        "subjects": plan.subjects,
        "root": str(root),
    }
    text = json.dumps(frozen)
    path = CACHE.absolute() / f"plan-{sha256(text.encode()).hexdigest()[:16]}.json"
    write_text(path, text)
    os.environ[variable] = str(path)
    return plan, root


def stands_alone(workflow: Any) -> bool:
    """Whether ours is the Snakefile that was started, and not part of a lab's own."""
    return len(workflow.included_stack) == 1


def calm_scheduler(workflow: Any) -> None:
    """Keep Snakemake from taking a core for itself, unless the user has set these options.

    Under its default rate limit, which no run of ours reaches, each finished job adds one more
    round of scheduling a second. And each round looks at every input of every waiting job.
    """
    scheduling, resources = workflow.scheduling_settings, workflow.resource_settings
    if (rate := scheduling.max_jobs_per_timespan) and (rate.max_jobs, rate.timespan) == (100, 1):
        scheduling.max_jobs_per_timespan = None
    if not scheduling.subsample:
        scheduling.subsample = max(CONSIDERED, resources.nodes or resources.cores or 0)


@contextmanager
def refusing(output_dir: Callable[[], Path | None], real: bool) -> Iterator[None]:
    """Stop without a traceback, and leave word with any results that are now in doubt."""
    try:
        yield
    except NeuroreuseError as error:
        folder = output_dir()
        if (
            real
            and folder
            and Layout(folder).versions.exists()
            and Layout(folder).description.exists()
        ):
            with suppress(OSError):
                write_text(Layout(folder).refusal, grouped(str(error)))
        raise SystemExit(f"neuroreuse cannot start:\n{grouped(str(error))}") from None


def _sources(workflow: Any, config: Mapping[str, Any]) -> tuple[list[Path], dict[str, Any]]:
    """Config files and overrides. Snakemake's own reading turns the label 010 into the number 8."""
    if stands_alone(workflow):
        given = workflow.config_settings
        overrides = parse_overrides(given.config_args) if given.config_args else dict(given.config)
        has_study = overrides.keys() & {"study", "bids_dir", "derivatives_dir"}
        return list(given.configfiles) or ([] if has_study else [DEMO_CONFIG]), overrides
    if not config:
        raise InputError('The module has no config. Give it `config: {"configfile": PATH}`.')
    overrides = dict(config)
    return [Path(overrides.pop("configfile"))] if "configfile" in config else [], overrides


def _spelling(
    folder: Path, files: Sequence[Path], overrides: Mapping[str, Any], alone: bool
) -> Path:
    """Snakemake matches paths as text, so ours must be spelt as the user spells them."""
    layers = [(path.parent, parse_yaml(read_text(path), path)) for path in files]
    typed, start = Path("results"), Path()
    for origin, layer in [*layers, (Path(), overrides)]:
        if layer.get("output_dir"):
            typed, start = Path(layer["output_dir"]).expanduser(), origin
    own = typed if typed.is_absolute() else Path(os.path.relpath(start / typed))
    targets = [word for word in sys.argv[1:] if alone and not word.endswith((".yaml", ".yml"))]
    candidates = [parent for word in targets if "/" in word for parent in Path(word).parents]
    if not (alone and own.parts[:1] == ("..",)):
        candidates.append(own)
    return next((path for path in candidates if os.path.realpath(path) == str(folder)), folder)
