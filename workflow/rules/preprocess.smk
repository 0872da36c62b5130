rule preprocess:
    """Smooth, mask and clean every run, for all ROIs in one pass."""
    input:
        settings=settings("stages.preprocess:preprocess", version=2, **PREPROCESSING),
        images=found(PLAN.images),
        masks=MASKS,
    output:
        series=[
            EACH.store.array(roi, fwhm) for roi in CONFIG.rois for fwhm in CONFIG.fixed_smoothings
        ],
        regressors=EACH.store.regressors,
        tables=[EACH.store.volumes, EACH.store.voxels],
    log:
        RESULTS.log("preprocess", "{subject}"),
    benchmark:
        RESULTS.benchmark("preprocess", "{subject}")
    threads: THREADS
    resources:
        **needs("preprocess"),
    shell:
        JOB


# Its tables stand for the arrays, of which there may be hundreds and only some are kept.
SERIES = rules.preprocess.output.tables


rule participants:
    """Flag outliers, and settle who enters the group steps."""
    input:
        settings=settings(
            "stages.participants:participants",
            "exclude",
            version=2,
            **SAMPLE,
            **EVENTS | ({} if CONFIG.study else {"events": {}}),
        ),
        tables=everyones(rules.preprocess.output.tables),
        events=found(PLAN.events) if CONFIG.study else [],
    output:
        people=RESULTS.group("participants"),
        counts=tables("runs", "voxels"),
    log:
        RESULTS.log("participants", WHOLE),
    benchmark:
        RESULTS.benchmark("participants", WHOLE)
    resources:
        **needs(),
    shell:
        JOB
