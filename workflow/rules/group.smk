MEASURES = PLAN.participants_table if CONFIG.tests.correlations or CONFIG.tests.groupings else None
INCLUDED = [subject for subject in SUBJECTS if subject not in CONFIG.exclude.participants]
ALONE = INCLUDED if len(INCLUDED) == 1 and CONFIG.group_tests().families else []


rule relabel:
    """Give a study of one participant its null distributions."""
    input:
        settings=settings(
            "stages.relabelled:relabel",
            "seed",
            "decoders",
            "readouts",
            version=2,
            tests=CONFIG.group_tests(),
            **EVENTS,
        ),
        events=found(PLAN.events),
        series=SERIES,
        choices=CHOICES,
    output:
        EACH.table("nulls"),
    log:
        RESULTS.log("relabel", "{subject}"),
    benchmark:
        RESULTS.benchmark("relabel", "{subject}")
    threads: THREADS
    resources:
        **needs("decode", time=10, memory=2),
    shell:
        JOB


rule group:
    """Test the group, and fill in the region-by-prediction table."""
    input:
        settings=settings(
            "stages.group:group",
            "study",
            "readouts",
            "tests",
            "seed",
            version=5,
            regions=list(CONFIG.rois),
            participants_table=MEASURES,
            alone=ALONE,
            **SAMPLE,
        ),
        coefficients=everyones(rules.readout.output.coefficients),
        events=everyones(rules.readout.output.tables),
        counts=everyones(rules.decode.output.counts),
        people=rules.participants.output.people,
        measures=found(lambda _: None if PLAN.simulation else MEASURES),
        behaviour=STUDY_MEASURES,
        nulls=everyones(rules.relabel.output) if ALONE else [],
    output:
        tables("timecourses", "averages", "statistics", "clusters", "predictions"),
        tables("correlations", "brain_behaviour", "training", "confusion", "accuracy"),
        tables("trials", *["positions", "periods"] * any(r.order for r in CONFIG.readouts.values())),
        everyones(EACH.table("timecourses")),
    log:
        RESULTS.log("group", WHOLE),
    benchmark:
        RESULTS.benchmark("group", WHOLE)
    resources:
        **needs(),
    shell:
        JOB
