"""Run one job of a plan: ``python -m neuroreuse.pipeline.jobs PLAN STAGE ITEM THREADS``."""

import errno
import resource
import sys
import time
from importlib import import_module
from pathlib import Path

from threadpoolctl import threadpool_limits

from neuroreuse.errors import InputError, NeuroreuseError
from neuroreuse.files import read_text, write_text
from neuroreuse.pipeline.jobs import Job
from neuroreuse.pipeline.locks import hold
from neuroreuse.pipeline.plan import Plan
from neuroreuse.pipeline.planning import after_fmriprep
from neuroreuse.pipeline.recipes import receipt_text

READ_IMAGES = ("manifest", "masks", "preprocess", "map_patterns", "vary")


def main(plan_path: str, stage: str, item: str, threads: str) -> None:
    started = time.monotonic()
    plan = Plan.load(Path(plan_path))
    module = import_module(f"neuroreuse.pipeline.jobs.{stage}")
    receipt = receipt_text(plan, stage, item)
    try:
        # A killed workflow can leave jobs running or queued. They must not write over a newer run.
        hold(plan.layout.lock(f"{stage}-{item}"), wait=True)
        if read_text(plan.layout.current_plan) != Path(plan_path).name:
            raise InputError(f"{plan.layout.root}: a newer run has taken over from this job's.")
        if plan.settings.fmriprep and stage in READ_IMAGES:
            after_fmriprep(plan, [item] if stage != "manifest" else plan.subjects)
        # Threads share out whole runs or ROIs, so no result depends on how many there are.
        with threadpool_limits(1):
            module.run(Job(plan, item, int(threads)))
        write_text(plan.layout.receipt(stage, item), receipt)
        # For those who size cluster jobs. Linux counts memory in kB, and macOS in bytes.
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
            1e6 if sys.platform == "darwin" else 1e3
        )
        print(
            f"neuroreuse: {stage} {item} took {time.monotonic() - started:.1f} s and {peak:.0f} MB",
            file=sys.stderr,
        )
    except NeuroreuseError as error:
        sys.exit(f"neuroreuse: {error}")
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        sys.exit(
            f"neuroreuse: {plan.layout.root}: {error.strerror}. Free some space and run the same"
            " command again."
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
