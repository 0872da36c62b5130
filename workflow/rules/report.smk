from neuroreuse.pipeline.output import versions


rule report:
    """Write the table, the methods, the figures and the report."""
    input:
        settings=settings(
            "stages.report:report",
            *type(CONFIG).model_fields,
            version=3,
            analyses=list(WIRING.analyses),
            software=versions(),
            style=STYLE,
        ),
        style=found(lambda _: STYLE),
        results=rules.group.output,
        analyses=WIRING.analysis_outputs(),
        behaviour=STUDY_TABLES,
        people=rules.participants.output,
        validation=rules.choose.output if CONFIG.tuned else [],
        pictures=everyones(rules.masks.output.picture),
    output:
        page=RESULTS.report,
        methods=RESULTS.group("methods", "txt"),
        table=[
            RESULTS.group("table", kind)
            for kind in ("tsv", "md", "tex")
            if CONFIG.group_tests().predictions
        ],
    log:
        RESULTS.log("report", WHOLE),
    benchmark:
        RESULTS.benchmark("report", WHOLE)
    threads: 2
    resources:
        **needs(),
    shell:
        JOB
