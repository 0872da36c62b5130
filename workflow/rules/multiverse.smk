rule respecify:
    """Repeat a participant's analysis under every specification."""
    input:
        settings=settings(
            "analyses.multiverse.jobs:respecify",
            "multiverse",
            version=3,
            check=check_of("multiverse"),
            **PREPROCESSING,
            **BEHIND_TABLE | CONFIG.behind_table(qualifiers=True),
        ),
        events=found(PLAN.events),
        series=SERIES,
        choices=CHOICES,
        images=found(PLAN.images),
        masks=MASKS,
    output:
        RESULTS.part("multiverse", "{subject}", "npz"),
    log:
        RESULTS.log("respecify", "{subject}"),
    benchmark:
        RESULTS.benchmark("respecify", "{subject}")
    threads: THREADS
    resources:
        **needs("decode", time=30, memory=2),
    shell:
        JOB


rule sum_multiverse:
    """Fill in the table under each specification."""
    input:
        settings=settings(
            "analyses.multiverse.jobs:sum_multiverse",
            version=3,
            multiverse=CONFIG.multiverse,
            cleaning=CONFIG.cleaning,
            regions=list(CONFIG.rois),
            **CONFIG.behind_table(qualifiers=True),
            **SAMPLE,
            **GROUPS,
        ),
        parts=everyones(rules.respecify.output),
        people=rules.participants.output.people,
    output:
        tables("multiverse", "specifications"),
    log:
        RESULTS.log("sum_multiverse", WHOLE),
    benchmark:
        RESULTS.benchmark("sum_multiverse", WHOLE)
    resources:
        **needs(),
    shell:
        JOB


rule multiverse:
    input:
        rules.sum_multiverse.output,
        FINISHED,
