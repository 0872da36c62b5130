"""A participant's activation patterns, as images and pictures."""

import shutil

import numpy as np
import pandas as pd

from neuroreuse.extras.patterns import activation_patterns
from neuroreuse.files import write_bytes, write_json
from neuroreuse.inputs.images import Bold
from neuroreuse.masks import write_volume
from neuroreuse.pipeline.jobs import Job
from neuroreuse.pipeline.participant import Participant
from neuroreuse.preprocess.store import Store
from neuroreuse.report.brains import signed_paint, slices
from neuroreuse.seeds import generator
from neuroreuse.tsv import write_tsv


def run(job: Job) -> None:
    participant = Participant(job.plan, job.item)
    files, store, bold = (
        participant.files,
        Store(participant.files.store()),
        Bold(participant.inputs.runs[0].bold),
    )
    shutil.rmtree(
        files.folder / "patterns", ignore_errors=True
    )  # an earlier config's would mislead
    background, rows = bold.first_volume(), []
    for name in participant.settings.deciding_decoders():
        if isinstance(fits := participant.fits(name, store.scans, deciding=True), str):
            continue
        classes = next(iter(fits.values())).training.classes
        together = np.zeros((*bold.grid.shape, len(classes)), np.float32)
        for roi, fit in fits.items():
            rng = generator(*participant.stream(name, "patterns"))
            patterns = activation_patterns(
                store.signals(roi, fit.fwhm), fit.training, participant.settings.decoders[name], rng
            )
            voxels = store.voxels[(store.voxels.roi == roi) & store.voxels.usable]
            image = np.zeros_like(together)
            image[voxels.i, voxels.j, voxels.k] = together[voxels.i, voxels.j, voxels.k] = (
                patterns.T
            )
            write_volume(files.pattern(roi, name, "nii.gz"), image, bold.grid.affine)
            write_json(
                files.pattern(roi, name, "json"),
                {"Classes": classes, "Simulated": job.plan.simulated},
            )
        limit = float(np.percentile(np.abs(together[together != 0]), 98))
        for volume, label in enumerate(classes):
            picture = slices(
                background, signed_paint(together[..., volume] / limit), bold.grid.affine
            )
            write_bytes(files.pattern_picture(name, volume), picture)
            rows.append((name, label, volume, limit))
    write_tsv(
        job.plan.layout.part("patterns", job.item),
        pd.DataFrame(rows, columns=["decoder", "class", "volume", "limit"]),
    )
