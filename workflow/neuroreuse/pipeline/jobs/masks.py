"""A participant's ROI masks, on their BOLD grid."""

import numpy as np

from neuroreuse.files import write_bytes
from neuroreuse.inputs.images import Bold
from neuroreuse.masks import make_masks, write_volume
from neuroreuse.pipeline.jobs import Job
from neuroreuse.report.brains import roi_paint, slices


def run(job: Job) -> None:
    inputs, files = job.plan.subjects[job.item], job.plan.layout.subject(job.item)
    bold = Bold(inputs.runs[0].bold)
    masks = make_masks(job.plan.settings.rois, job.item, bold.grid, inputs.segmentation)
    for roi, mask in masks.items():
        write_volume(files.mask(roi), mask.astype(np.uint8), bold.grid.affine)
    paint = roi_paint(list(masks.values()))
    write_bytes(files.roi_picture, slices(bold.first_volume(), paint, bold.grid.affine))
