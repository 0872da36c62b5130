import re
import shlex
import sys
from pathlib import Path

from neuroreuse.layout import Layout
from neuroreuse.pipeline.recipes import MAIN_STAGES, PER_PARTICIPANT, WHOLE, items, recipe
from neuroreuse.pipeline.sizes import memory_mb, minutes

SETTINGS = PLAN.settings
SUBJECTS = list(PLAN.subjects)
RESULTS = Layout(Path())
EACH = RESULTS.subject("{subject}")

# On one machine, participants run side by side and only spare cores go to threads within them.
CORES = workflow.resource_settings.cores if workflow.is_main_process else None
THREADS = max(1, min(4, CORES // max(1, len(SUBJECTS)))) if CORES else 4
JOB = shlex.join([sys.executable, "-m", "neuroreuse.pipeline.jobs", str(PLAN.path)])


wildcard_constraints:
    subject="|".join(map(re.escape, SUBJECTS)) or "none",
    item=r"[\w-]+",


def made_from(stage):
    """A rule's one param: all that its result depends on."""
    return lambda wildcards: recipe(PLAN, stage, next(iter(wildcards), WHOLE))


def receipt(stage, item=WHOLE):
    """The last file that a job writes."""
    return RESULTS.receipt(stage, item)


def receipts(*stages):
    return [receipt(stage, item) for stage in stages for item in items(PLAN, stage)]


def everyones(files):
    return expand(files, subject=SUBJECTS)


def needs(stage):
    """Memory and time for a job, from its data, doubled on each retry."""
    counts = {"smoothings": len(SETTINGS.smoothings), "participants": len(SUBJECTS)}

    def mem_mb(wildcards, threads, attempt):
        return memory_mb(
            stage, PLAN.size(wildcards.get("subject")), threads=threads, **counts
        ) * 2 ** (attempt - 1)

    def runtime(wildcards, attempt):
        return minutes(stage, PLAN.size(wildcards.get("subject")), **counts) * 2 ** (attempt - 1)

    return {"mem_mb": mem_mb, "runtime": runtime}


# The jobs that make a rule's data, if any do. The user's own files are tracked in its recipe.
EVENTS = receipts("simulate_events")
IMAGES = [
    receipt(stage, "{subject}") for stage in ("simulate_images", "fmriprep") if items(PLAN, stage)
]
