"""A participant's activation patterns as images and pictures, and an index of everyone's."""

import numpy as np
import pandas as pd

from neuroreuse.analyses.patterns.activation import activation_patterns
from neuroreuse.analyses.patterns.files import pattern_file, picture_file
from neuroreuse.data.maps import read_space, write_map
from neuroreuse.decoding.samples import MAX_CLASSES
from neuroreuse.errors import InputError
from neuroreuse.files import write_bytes, write_json
from neuroreuse.preprocess.opening import open_bold
from neuroreuse.preprocess.store import Store
from neuroreuse.report.brains import picture, signed_paint
from neuroreuse.stages.job import Job
from neuroreuse.stages.subjects import open_subject
from neuroreuse.tsv import by_subject, write_tsv


def map_patterns(job: Job) -> None:
    files, store, bold = job.files, Store(job.files.store), open_bold(job.images().runs[0])
    subject, background, rows = open_subject(job), bold.first_volume(), []
    for name in job.config.read_decoders:
        if isinstance(fits := subject.fits(name), str):
            continue
        classes = fits[0].samples.classes
        if len(classes) > MAX_CLASSES:
            raise InputError(
                f"decoders.{name}: patterns are mapped for up to {MAX_CLASSES} classes."
            )
        together = np.zeros((*bold.grid.shape, len(classes)), np.float32)
        for fit in fits:
            stream = subject.stream(name, "patterns")
            patterns = activation_patterns(subject.signals(fit), fit.samples, fit.decoder, stream)
            space = read_space(files.mask(fit.roi), bold.grid)[store.usable(fit.roi)]
            together[space.indices] = patterns.T
            image = space.image(patterns.T.astype(np.float32))
            write_map(pattern_file(files, fit.roi, name, "nii.gz"), bold.grid, image, classes)
            sidecar = {"Classes": classes, "Simulated": job.get("simulated")}
            write_json(pattern_file(files, fit.roi, name, "json"), sidecar)
        limit = float(np.percentile(np.abs(together[together != 0]), 98))
        for volume, label in enumerate(classes):
            paint = signed_paint(together[..., volume] / limit)
            write_bytes(picture_file(files, name, volume), picture(bold.grid, background, paint))
            rows.append((name, label, volume, limit))
    index = pd.DataFrame(rows, columns=["decoder", "class", "volume", "limit"])
    write_tsv(job.layout.part("patterns", job.item), index)


def sum_patterns(job: Job) -> None:
    job.write_group({"patterns": by_subject(job.parts("patterns"))})
