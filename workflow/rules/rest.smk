rule measure_rest:
    """Measure how classes and their order come back in a participant's rest, before and after."""
    input:
        settings=settings(
            "analyses.rest.jobs:measure_rest",
            "rest",
            "seed",
            version=1,
            check=check_of("rest"),
            decoders=CONFIG.applied_decoders(),
            readouts={},
            **EVENTS,
        ),
        events=found(PLAN.events),
        series=SERIES,
        choices=CHOICES,
    output:
        RESULTS.part("rest", "{subject}"),
    log:
        RESULTS.log("measure_rest", "{subject}"),
    benchmark:
        RESULTS.benchmark("measure_rest", "{subject}")
    threads: THREADS
    resources:
        **needs("decode"),
    shell:
        JOB


rule sum_rest:
    """Test the change across participants."""
    input:
        settings=settings(
            "analyses.rest.jobs:sum_rest", version=1, alpha=CONFIG.tests.alpha, **SAMPLE
        ),
        parts=everyones(rules.measure_rest.output),
        people=rules.participants.output.people,
    output:
        tables("rest", "rest_by_participant"),
    log:
        RESULTS.log("sum_rest", WHOLE),
    benchmark:
        RESULTS.benchmark("sum_rest", WHOLE)
    resources:
        **needs(),
    shell:
        JOB


rule rest:
    input:
        rules.sum_rest.output,
        FINISHED,
