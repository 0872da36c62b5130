STORE = EACH.store()


rule preprocess:
    """Smooth, mask and clean every run, for all ROIs in one pass."""
    input:
        rules.masks.output,
        IMAGES,
    output:
        [STORE.array(roi, fwhm) for roi in SETTINGS.rois for fwhm in SETTINGS.smoothings],
        STORE.regressors,
        tables=[STORE.volumes, STORE.voxels],
        receipt=receipt("preprocess", "{subject}"),
    threads: THREADS
    resources:
        **needs("preprocess"),
    params:
        made_from("preprocess"),
    shell:
        "{JOB} {rule} {wildcards.subject:q} {threads}"


rule participants:
    """Flag outliers, and settle who enters the group steps."""
    input:
        everyones(rules.preprocess.output.tables),
        EVENTS,
    output:
        [RESULTS.group(name) for name in ("participants", "runs", "voxels")],
        receipt=receipt("participants"),
    resources:
        **needs("participants"),
    params:
        made_from("participants"),
    shell:
        "{JOB} {rule} {WHOLE} {threads}"
