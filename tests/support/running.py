"""Ways to run the pipeline: as users do, and job by job in this process, which is quicker."""

import re
import subprocess
import sys
from collections import Counter
from importlib import import_module
from pathlib import Path

from neuroreuse.errors import Problems
from neuroreuse.pipeline.checks import check_plan
from neuroreuse.pipeline.jobs import Job
from neuroreuse.pipeline.planning import make_plan
from neuroreuse.pipeline.recipes import MAIN_STAGES, items
from neuroreuse.pipeline.settings import load_settings
from neuroreuse.resources import ROOT, SNAKEFILE
from neuroreuse.results import Results

BIN = Path(sys.executable).parent
STAGES = [stage for stage in MAIN_STAGES if stage not in ("recovery", "report")]  # the slow two


def snakemake_command(config, *arguments, cores=2):
    files = ["--configfile", config] if config else []
    return [BIN / "snakemake", "--snakefile", SNAKEFILE, "--cores", str(cores), *arguments, *files]


def snakemake(config, *arguments, cores=2, cwd=ROOT, check=True):
    command = snakemake_command(config, cores=cores)
    command[1:1] = arguments  # targets must come before --configfile
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    done.text = done.stdout + done.stderr
    assert not check or done.returncode == 0, done.text[-4000:]
    return done


def jobs_of(done):
    """How many jobs of each rule a run started, or a dry run would."""
    return Counter(re.findall(r"^(?:local)?rule (?!all:)(\w+):", done.text, re.MULTILINE))


def results_of(folder):
    """The bytes of every participant's and group file."""
    files = [*folder.glob("sub-*/**/[!.]*.*"), *folder.glob("group/[!.]*")]
    return {path.relative_to(folder): path.read_bytes() for path in files}


def checked_plan(config, **overrides):
    problems = Problems()
    plan = make_plan(load_settings([config], overrides), problems)
    check_plan(plan, problems)
    problems.raise_any()
    return plan


def run_stages(plan, *stages):
    for stage in stages:
        for item in items(plan, stage):
            import_module(f"neuroreuse.pipeline.jobs.{stage}").run(Job(plan, item, 1))
    return Results(plan.layout.root)


def analyse(config, *more_stages, **overrides):
    return run_stages(checked_plan(config, **overrides), *STAGES, *more_stages)
