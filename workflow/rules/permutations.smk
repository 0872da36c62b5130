rule permute:
    """Refit a participant's decoders with their classes relabelled."""
    input:
        settings=settings(
            "analyses.permutations.jobs:permute",
            "permutations",
            version=3,
            check=check_of("permutations"),
            **BEHIND_TABLE,
            **GROUPS,
        ),
        events=found(PLAN.events),
        series=SERIES,
        choices=CHOICES,
    output:
        RESULTS.part("permutations", "{subject}"),
    log:
        RESULTS.log("permute", "{subject}"),
    benchmark:
        RESULTS.benchmark("permute", "{subject}")
    threads: THREADS
    resources:
        **needs("decode", time=10, memory=2),
    shell:
        JOB


rule sum_permutations:
    """Give p values for each participant, and for the group."""
    input:
        settings=settings("analyses.permutations.jobs:sum_permutations", version=2, **SAMPLE),
        parts=everyones(rules.permute.output),
        people=rules.participants.output.people,
    output:
        tables("permutations", "permutations_by_participant"),
    log:
        RESULTS.log("sum_permutations", WHOLE),
    benchmark:
        RESULTS.benchmark("sum_permutations", WHOLE)
    resources:
        **needs(),
    shell:
        JOB


rule permutations:
    input:
        rules.sum_permutations.output,
        FINISHED,
