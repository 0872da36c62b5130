"""Run one job: ``python -m neuroreuse.stages SETTINGS_FILE THREADS``."""

import errno
import gc
import resource
import shutil
import sys
import time
from pathlib import Path
from pkgutil import resolve_name

from threadpoolctl import threadpool_limits

from neuroreuse import files
from neuroreuse.errors import InputError, NeuroreuseError
from neuroreuse.locks import hold


def main(settings: Path, threads: int) -> None:
    started = time.monotonic()
    hold(settings.with_suffix(".lock"), wait=True)  # a killed workflow can leave this job running
    version = _identity(settings)
    gc.disable()  # imports are much of a small job, and make no garbage
    from neuroreuse.stages.job import Job

    job = Job(settings, threads)
    work = resolve_name(f"neuroreuse.{job.function}")
    gc.freeze()
    gc.enable()

    def guard(draft: Path, path: Path) -> None:
        if _identity(settings) != version:
            raise InputError(f"{job.layout.root}: a newer run has taken over from this job's.")
        job.enter(draft, path)

    job.ledger.remove_files()
    files.guards.append(guard)
    try:
        # Threads share out whole runs or ROIs, so no result depends on how many there are.
        with threadpool_limits(1):
            work(job)
    finally:
        shutil.rmtree(job.scratch, ignore_errors=True)
    # Snakemake's benchmark can miss a short peak. Linux counts in kB, and macOS in bytes.
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (1e6 if sys.platform == "darwin" else 1e3)
    seconds = time.monotonic() - started
    print(f"neuroreuse: {job.stage} {job.item} took {seconds:.1f} s and {megabytes:.0f} MB")
    gc.freeze()


def _identity(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_ino, path.stat().st_mtime_ns) if path.exists() else None


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]), int(sys.argv[2]))
    except NeuroreuseError as error:
        sys.exit(f"neuroreuse: {error}")
    except MemoryError:
        sys.exit(
            "neuroreuse: this job ran out of memory. `neuroreuse check` says how much it needs."
        )
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        sys.exit(f"neuroreuse: {error}. Free some space and run the same command again.")
