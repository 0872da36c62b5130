CHOICES = []

if CONFIG.tuned:

    rule validate:
        """Score each candidate lag and smoothing on the decoder's own events."""
        input:
            settings=settings(
                "stages.validate:validate",
                "seed",
                version=1,
                decoders={name: decoder.as_validated() for name, decoder in CONFIG.tuned.items()},
                **EVENTS,
            ),
            events=found(PLAN.events),
            series=SERIES,
        output:
            EACH.table("validation"),
        log:
            RESULTS.log("validate", "{subject}"),
        benchmark:
            RESULTS.benchmark("validate", "{subject}")
        threads: THREADS
        resources:
            **needs("validate"),
        shell:
            JOB

    rule choose:
        """Pick each participant's lag and smoothing from the others' scores, and drop the rest."""
        input:
            settings=settings(
                "stages.choose:choose",
                version=1,
                pool={name: decoder.validation.pool for name, decoder in CONFIG.tuned.items()},
                incidental={"fixed_smoothings": CONFIG.fixed_smoothings},
                **SAMPLE,
            ),
            scores=everyones(rules.validate.output),
            people=rules.participants.output.people,
        output:
            chosen=RESULTS.group("settings"),
            scores=RESULTS.group("validation"),
        log:
            RESULTS.log("choose", WHOLE),
        benchmark:
            RESULTS.benchmark("choose", WHOLE)
        resources:
            **needs(),
        shell:
            JOB

    CHOICES = rules.choose.output.chosen


rule decode:
    """Train the decoders, and apply them to every held-out volume."""
    input:
        settings=settings(
            "stages.decode:decode",
            "seed",
            version=4,
            decoders=CONFIG.applied_decoders(),
            readouts={},
            **EVENTS,
        ),
        events=found(PLAN.events),
        series=SERIES,
        choices=CHOICES,
    output:
        evidence=[
            EACH.evidence(name, task)
            for name in CONFIG.decoders
            for task in CONFIG.evidence_tasks(name)
        ],
        counts=[EACH.table(name) for name in ("training", "confusion", "accuracy")],
    log:
        RESULTS.log("decode", "{subject}"),
    benchmark:
        RESULTS.benchmark("decode", "{subject}")
    threads: THREADS
    resources:
        **needs("decode"),
    shell:
        JOB
