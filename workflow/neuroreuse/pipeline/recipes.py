"""What each job's result depends on. A job runs again exactly when its recipe changes."""

import json
from collections.abc import Callable, Iterable
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from neuroreuse.config.preplay import Mazes, OpenWorlds
from neuroreuse.pipeline.code import stage_version
from neuroreuse.pipeline.plan import Needs, Plan

Recipe = dict[str, Any]
Items = Callable[[Plan], Iterable[str]]
Ingredients = Callable[[Plan, str], Recipe]
WHOLE = "all"  # the item of a stage that is one job
MAIN_STAGES = (
    "simulate_template", "simulate_events", "simulate_images", "fmriprep", "describe", "manifest",
    "masks", "preprocess", "participants", "validate", "choose", "decode", "readout",
    "behaviour_tests", "recovery", "group", "report",
)  # fmt: skip
# The extra analyses of a study's own data, and the stage that does each participant's share.
PER_PARTICIPANT = {
    "permutations": "permute",
    "generalisation": "generalise",
    "patterns": "map_patterns",
    "multiverse": "vary",
}
_STAGES: dict[str, tuple[Items, Ingredients]] = {}


def items(plan: Plan, stage: str) -> list[str]:
    """What tells a stage's jobs apart, such as participants; none if the plan skips it."""
    return list(_STAGES[stage][0](plan))


def recipe(plan: Plan, stage: str, item: str) -> Recipe:
    """A job's slice of the settings, the state of its input files and the version of its code."""
    return to_jsonable_python({"code": stage_version(stage)} | _STAGES[stage][1](plan, item))


def receipt_text(plan: Plan, stage: str, item: str) -> str:
    return json.dumps(recipe(plan, stage, item), indent=1) + "\n"


def discard_stale_receipts(plan: Plan) -> None:
    """Make Snakemake redo changed jobs even where its own records are lost or switched off."""
    for stage in _STAGES:
        for item in items(plan, stage):
            receipt = plan.layout.receipt(stage, item)
            if receipt.exists() and receipt.read_text() != receipt_text(plan, stage, item):
                receipt.unlink()


def _stage(stage_items: Items) -> Callable[[Ingredients], Ingredients]:
    def register(ingredients: Ingredients) -> Ingredients:
        _STAGES[ingredients.__name__] = stage_items, ingredients
        return ingredients

    return register


def _each(plan: Plan) -> list[str]:
    return list(plan.subjects) if plan.needs == Needs.IMAGES else []


def _once(plan: Plan) -> list[str]:
    return [WHOLE] if plan.needs == Needs.IMAGES else []


def _always(plan: Plan) -> list[str]:
    return [WHOLE]


def _with_games(plan: Plan) -> list[str]:
    return [WHOLE] if plan.settings.study and plan.needs >= Needs.EVENTS else []


def _if(key: str, stage_items: Items) -> Items:
    return lambda plan: stage_items(plan) if getattr(plan.settings, key) else []


def _keys(plan: Plan, *keys: str) -> Recipe:
    return {key: getattr(plan.settings, key) for key in keys}


def _files(plan: Plan, paths: Iterable[Path | None]) -> dict[str, str]:
    return {str(path): plan.stamps.get(path, "made by the workflow") for path in paths if path}


def _events(plan: Plan, *subjects: str) -> Recipe:
    paths = (path for subject in subjects for _, _, path in plan.subjects[subject].events)
    return _keys(plan, "study", "rename") | {"events": _files(plan, paths)}


def _late_choices(plan: Plan) -> Recipe:
    """Where fMRIPrep is yet to make the files, what will choose among them."""
    keys = ("tasks", "entities", "skip_runs", "rename", "freesurfer_dir")
    return _keys(plan, *keys) if plan.settings.fmriprep else {}


def _decoders(plan: Plan, names: Iterable[str], **keys: Any) -> Recipe:
    return {name: plan.settings.decoders[name].model_dump(**keys) for name in names}


@_stage(_if("simulation", _once))
def simulate_template(plan: Plan, _: str) -> Recipe:
    return {}


@_stage(_if("simulation", _with_games))
def simulate_events(plan: Plan, _: str) -> Recipe:
    assert plan.settings.simulation
    return _keys(plan, "seed") | plan.settings.simulation.model_dump(
        exclude={"effects", "voxel_size", "brain_scale"}
    )


@_stage(_if("simulation", _each))
def simulate_images(plan: Plan, _: str) -> Recipe:
    assert plan.settings.simulation
    return _keys(plan, "seed") | plan.settings.simulation.model_dump(exclude={"participants"})


@_stage(_if("fmriprep", _each))
def fmriprep(plan: Plan, subject: str) -> Recipe:
    assert plan.settings.fmriprep
    command = plan.settings.fmriprep.model_dump(include={"command", "options"})
    grid = [
        plan.settings.space,
        plan.settings.entities.get("cohort"),
        plan.settings.entities.get("res"),
    ]
    # No change to neuroreuse alters fMRIPrep's output, which takes a day to make.
    return command | {"grid": grid, "files": _files(plan, plan.subjects[subject].raw), "code": None}


@_stage(_once)
def manifest(plan: Plan, _: str) -> Recipe:
    return _late_choices(plan) | {
        "runs": {subject: inputs.runs for subject, inputs in plan.subjects.items()}
    }


@_stage(_always)
def describe(plan: Plan, _: str) -> Recipe:
    return {
        "settings": plan.settings,
        "simulated": plan.simulated,
        "package": plan.code,
        "extras": plan.extras,
    }


@_stage(_each)
def masks(plan: Plan, subject: str) -> Recipe:
    inputs = plan.subjects[subject]
    anatomy = (
        [inputs.segmentation.image, *inputs.segmentation.transforms] if inputs.segmentation else []
    )
    own = [roi.image(subject) for roi in plan.settings.rois.values()]
    return (
        _keys(plan, "rois")
        | _late_choices(plan)
        | {"files": _files(plan, [*(run.bold for run in inputs.runs[:1]), *anatomy, *own])}
    )


@_stage(_each)
def preprocess(plan: Plan, subject: str) -> Recipe:
    runs = plan.subjects[subject].runs
    files = (
        path for run in runs for path in (run.bold, run.confounds, *run.sidecars, *run.raw_sidecars)
    )
    names = {run.name: run.task for run in runs}
    return (
        _keys(plan, "cleaning", "start_time", "smoothings")
        | _late_choices(plan)
        | {
            "runs": names,
            "files": _files(plan, files),
        }
    )


@_stage(_if("tuned", _each))
def validate(plan: Plan, subject: str) -> Recipe:
    unused = {"resamples": True, "hold_out": True, "apply_to": True, "validation": {"pool"}}
    return (
        _events(plan, subject)
        | _keys(plan, "seed")
        | {"decoders": _decoders(plan, plan.settings.tuned, exclude=unused)}
    )


@_stage(_once)
def participants(plan: Plan, _: str) -> Recipe:
    return _events(plan, *plan.subjects) | _keys(plan, "exclude")


@_stage(_if("tuned", _once))
def choose(plan: Plan, _: str) -> Recipe:
    return _decoders(plan, plan.settings.tuned, include={"validation": {"pool"}})


@_stage(_each)
def decode(plan: Plan, subject: str) -> Recipe:
    settings = plan.settings
    return _events(plan, subject) | {
        "seed": settings.seed,
        "decoders": _decoders(plan, settings.decoders, exclude={"validation"}),
        "applied_to": {name: settings.applied_tasks(name) for name in settings.decoders},
    }


@_stage(_each)
def readout(plan: Plan, subject: str) -> Recipe:
    readouts = {
        name: r.model_dump(exclude={"average"}) for name, r in plan.settings.readouts.items()
    }
    return _events(plan, subject) | {"readouts": readouts}


@_stage(_with_games)
def behaviour_tests(plan: Plan, _: str) -> Recipe:
    estimates = _files(plan, (inputs.estimates for inputs in plan.subjects.values()))
    flags = {"simulated": plan.simulated, "by_motion": plan.excludes_by_motion}
    return (
        _events(plan, *plan.subjects)
        | _keys(plan, "exclude", "seed")
        | flags
        | {"estimates": estimates}
    )


@_stage(_with_games)
def recovery(plan: Plan, item: str) -> Recipe:
    return behaviour_tests(plan, item) | _keys(plan, "recoveries")


@_stage(_with_games)
def behaviour(plan: Plan, _: str) -> Recipe:
    return {}


@_stage(_once)
def group(plan: Plan, _: str) -> Recipe:
    measures = [plan.settings.bids_dir / "participants.tsv"]
    files = _files(plan, measures if plan.settings.tests.correlations else [])
    return _keys(plan, "readouts", "tests", "seed") | {"files": files, "simulated": plan.simulated}


@_stage(_once)
def report(plan: Plan, _: str) -> Recipe:
    return {}  # every setting reaches it through the files of `describe`


@_stage(lambda plan: map(str, range(1, plan.settings.calibration.studies + 1)))
def calibrate(plan: Plan, _: str) -> Recipe:
    return _keys(plan, "seed") | plan.settings.calibration.model_dump(exclude={"studies"})


@_stage(_always)
def calibration(plan: Plan, _: str) -> Recipe:
    return _keys(plan, "calibration")


@_stage(lambda plan: map(str, range(1, plan.settings.power.studies + 1)))
def try_study(plan: Plan, _: str) -> Recipe:
    return _keys(plan, "seed") | plan.settings.power.model_dump(exclude={"studies"})


@_stage(_always)
def power(plan: Plan, _: str) -> Recipe:
    return _keys(plan, "power")


def _runs_of(part: Mazes | OpenWorlds) -> list[str]:
    return [f"{method}-{seed + 1}" for method in part.methods for seed in range(part.seeds)]


@_stage(lambda plan: _runs_of(plan.settings.preplay.mazes))
def maze_trials(plan: Plan, _: str) -> Recipe:
    return _keys(plan, "seed") | {"updates": plan.settings.preplay.mazes.updates}


@_stage(lambda plan: _runs_of(plan.settings.preplay.worlds))
def world_trials(plan: Plan, _: str) -> Recipe:
    return _keys(plan, "seed") | plan.settings.preplay.worlds.model_dump(
        exclude={"methods", "seeds"}
    )


@_stage(_always)
def preplay(plan: Plan, _: str) -> Recipe:
    humans = plan.settings.preplay.humans
    content = humans.read_bytes() if humans and humans.is_file() else b""
    return _keys(plan, "preplay", "seed") | {"humans": sha256(content).hexdigest()}


def _share(analysis: str, plan: Plan, subject: str) -> Recipe:
    own = {} if analysis == "patterns" else _keys(plan, analysis, "readouts")
    return decode(plan, subject) | own | {"entries": plan.settings.deciding_entries()}


def _sum(plan: Plan, _: str) -> Recipe:
    return _keys(plan, "tests", "seed") | {"simulated": plan.simulated}


for _analysis, _name in PER_PARTICIPANT.items():
    _STAGES[_name] = _each, partial(_share, _analysis)
    _STAGES[f"sum_{_analysis}"] = _once, _sum
