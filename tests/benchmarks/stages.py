"""The demo stage by stage, the start of each command, and the library."""

import sys

import numpy as np

import neuroreuse as nr
from benchmarks.timing import Row, job_costs, timed, timed_command
from support.running import BIN, snakemake


def rows(folder):
    out = folder / "demo"
    seconds, done = timed(lambda: snakemake(None, "--config", f"output_dir={out}"))
    disk = sum(path.stat().st_size for path in out.rglob("*"))
    yield Row("The demo, on two cores", seconds, note=f"{disk / 1e9:.1f} GB on disk")
    for stage, costs in job_costs(done.text).items():
        yield Row(
            f"... {stage}, a job",
            np.mean(costs, axis=0)[0],
            note=f"{max(mb for _, mb in costs)} MB",
        )
    yield Row(
        "A second `snakemake`", timed(lambda: snakemake(None, "--config", f"output_dir={out}"))[0]
    )

    bids = out / "sourcedata/simulated"
    commands = {"--help": [], "table": [out], "init": [bids], "design": [], "play": []}
    for name, arguments in commands.items():
        yield Row(
            f"`neuroreuse {name}`", timed_command(BIN / "neuroreuse", name, *arguments, cwd=folder)
        )
    statement = "from neuroreuse import decode"
    yield Row(f"`{statement}`", timed_command(sys.executable, "-c", statement))

    bold, events = (
        sorted(bids.rglob(f"sub-01_*task-gem*{end}")) for end in ("bold.nii.gz", "events.tsv")
    )
    seconds, runs = timed(
        lambda: nr.Runs(
            bold, events, 1.25, mask=out / "sub-01/masks/sub-01_roi-OTC_mask.nii.gz", fwhm=4
        )
    )
    yield Row("Library: `Runs`, 12 demo runs", seconds)
    seconds, decoded = timed(
        lambda: nr.decode(runs, "choice", 5, events={"trial_type": "feedback"}, hold_out="block")
    )
    yield Row("Library: `decode`", seconds)
    yield Row(
        "Library: `read_out`",
        timed(lambda: decoded.read_out("choice", (0, 15), events={"trial_type": "cue"}))[0],
    )
    yield Row(
        "Library: all figures of the demo, unsaved", timed(lambda: nr.figures(nr.Results(out)))[0]
    )
