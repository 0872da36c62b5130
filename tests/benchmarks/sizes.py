"""Studies that are large in other ways than their images: 400 ROIs, and 380 participants."""

import resource

import nibabel as nib
import numpy as np

from benchmarks.timing import Row, job_costs, timed, timed_command
from support.running import BIN, snakemake
from support.studies import AFFINE, SHAPE, make_study


def largest_child():
    """The peak memory of any process so far, Snakemake's own included."""
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1000


def labels(count):
    return [f"{i + 1:03}" for i in range(count)]


def with_regions(study, count):
    """Each ROI is 20 voxels, taken at random."""
    atlas, rng = 1 + np.arange(np.prod(SHAPE), dtype="i2"), np.random.default_rng(0)
    nib.Nifti1Image(atlas.reshape(SHAPE), AFFINE).to_filename(study.root / "atlas.nii.gz")
    each = (rng.choice(atlas, 20, replace=False).tolist() for _ in range(count))
    return study.set(
        rois={f"r{i}": {"atlas": "atlas.nii.gz", "labels": own} for i, own in enumerate(each)}
    )


def whole(work, study):
    """Through Snakemake on one core, with the mean time and the peak memory of each rule's jobs."""
    yield Row(f"{work}: `check`", timed_command(BIN / "neuroreuse", "check", study.config))
    seconds, done = timed(lambda: snakemake(study.config, cores=1))
    yield Row(f"{work}: the whole workflow", seconds, note=f"{largest_child()} MB at most")
    for stage, costs in job_costs(done.text).items():
        yield Row(
            f"... {stage}", np.mean(costs, axis=0)[0], note=f"{np.max(costs, axis=0)[1]:.0f} MB"
        )
    yield Row("... run again", timed(lambda: snakemake(study.config, cores=1))[0])


def rows(folder):
    for count in (38, 380):
        yield from whole(
            f"{count} participants", make_study(folder / f"{count}/bids", labels(count))
        )
    study = with_regions(make_study(folder / "regions/bids", labels(38)), 400)
    yield from whole("38 participants, 400 ROIs", study)
