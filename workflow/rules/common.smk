import re
import shlex
import sys
from pathlib import Path

from neuroreuse.layout import Layout
from neuroreuse.pipeline.recipes import WHOLE, items, recipe

SETTINGS = PLAN.settings
SUBJECTS = list(PLAN.subjects)
RESULTS = Layout(Path())
EACH = RESULTS.subject("{subject}")

# Participants run side by side; spare cores go to threads within them.
THREADS = max(1, min(4, (workflow.resource_settings.cores or 1) // max(1, len(SUBJECTS))))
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


def simulated(stage):
    """The simulation job that makes a rule's input. Real inputs are tracked in its recipe."""
    return getattr(rules, stage).output if SETTINGS.simulation else []
