rule generalise:
    """Train at each lag, and read out at each time."""
    input:
        settings=settings(
            "analyses.generalisation.jobs:generalise",
            "generalisation",
            version=3,
            check=check_of("generalisation"),
            **BEHIND_TABLE,
        ),
        events=found(PLAN.events),
        series=SERIES,
        choices=CHOICES,
        runs=RESULTS.group("runs"),
    output:
        RESULTS.part("generalisation", "{subject}", "npz"),
    log:
        RESULTS.log("generalise", "{subject}"),
    benchmark:
        RESULTS.benchmark("generalise", "{subject}")
    threads: THREADS
    resources:
        **needs("decode", time=8),
    shell:
        JOB


rule sum_generalisation:
    """Average the matrices, and find their clusters."""
    input:
        settings=settings(
            "analyses.generalisation.jobs:sum_generalisation",
            "seed",
            version=2,
            generalisation=CONFIG.generalisation,
            regions=list(CONFIG.rois),
            flips=CONFIG.tests.permutations,
            **CONFIG.behind_table(),
            **SAMPLE,
            **GROUPS,
        ),
        parts=everyones(rules.generalise.output),
        people=rules.participants.output.people,
    output:
        tables("generalisation"),
    log:
        RESULTS.log("sum_generalisation", WHOLE),
    benchmark:
        RESULTS.benchmark("sum_generalisation", WHOLE)
    resources:
        **needs(),
    shell:
        JOB


rule generalisation:
    input:
        rules.sum_generalisation.output,
        FINISHED,
