rule readout:
    """Lock the evidence to events and sort it by role, by both methods."""
    input:
        settings=settings(
            "stages.readout:readout",
            "decoders",
            "seed",
            version=4,
            readouts={
                name: own.model_dump(exclude=None if own.average == "event" else {"average"})
                for name, own in CONFIG.readouts.items()
            },
            tests=CONFIG.tests.of_slopes(),
            **EVENTS,
        ),
        events=found(PLAN.events),
        evidence=rules.decode.output,
        series=SERIES,
        choices=CHOICES,
    output:
        probabilities=[
            EACH.probabilities(roi, name) for roi in CONFIG.rois for name in CONFIG.readouts
        ],
        coefficients=EACH.coefficients,
        tables=[EACH.table(name) for name in ("roles", "events", "positions")],
    log:
        RESULTS.log("readout", "{subject}"),
    benchmark:
        RESULTS.benchmark("readout", "{subject}")
    resources:
        **needs("readout"),
    shell:
        JOB
