rule map_patterns:
    """Map what each class looks like in a participant's voxels."""
    input:
        settings=settings(
            "analyses.patterns.jobs:map_patterns",
            version=1,
            check=check_of("patterns"),
            images=PLAN.anatomy,
            simulated=PLAN.simulated,
            **BEHIND_TABLE,
        ),
        events=found(PLAN.events),
        series=SERIES,
        choices=CHOICES,
        masks=MASKS,
    output:
        RESULTS.part("patterns", "{subject}"),
    log:
        RESULTS.log("map_patterns", "{subject}"),
    benchmark:
        RESULTS.benchmark("map_patterns", "{subject}")
    threads: THREADS
    resources:
        **needs("decode", memory=1.5),
    shell:
        JOB


rule sum_patterns:
    """List which class is in which volume of each image."""
    input:
        settings=settings("analyses.patterns.jobs:sum_patterns", version=1, **SAMPLE),
        parts=everyones(rules.map_patterns.output),
        people=rules.participants.output.people,
    output:
        tables("patterns"),
    log:
        RESULTS.log("sum_patterns", WHOLE),
    benchmark:
        RESULTS.benchmark("sum_patterns", WHOLE)
    resources:
        **needs(),
    shell:
        JOB


rule patterns:
    input:
        rules.sum_patterns.output,
        FINISHED,
