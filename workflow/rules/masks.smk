rule masks:
    """Bring each ROI onto a participant's BOLD grid."""
    input:
        settings=settings(
            "stages.masks:masks",
            version=1,
            rois=PLAN.rois,
            images=PLAN.anatomy,
            check=WIRING.check_images,
        ),
        rois=found(PLAN.rois),
        anatomy=found(PLAN.anatomy),
        fmriprep=FMRIPREP,
    output:
        masks=[own for roi in CONFIG.rois for own in map_files(EACH.mask(roi), CONFIG.space)],
        picture=EACH.roi_picture,
    log:
        RESULTS.log("masks", "{subject}"),
    benchmark:
        RESULTS.benchmark("masks", "{subject}")
    resources:
        **needs("masks"),
    shell:
        JOB


# One file stands for them all, since Snakemake spends a millisecond on each input of each job.
MASKS = rules.masks.output.picture
