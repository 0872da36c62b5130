rule report:
    """Write the table, the methods, the figures and the report."""
    input:
        rules.describe.output,
        rules.group.output,
        [receipt(f"sum_{name}" if name in PER_PARTICIPANT else name) for name in PLAN.extras],
        receipts("behaviour_tests", "recovery"),
        rules.participants.output,
        rules.choose.output if SETTINGS.tuned else [],
        everyones(rules.masks.output.picture),
    output:
        RESULTS.report,
        RESULTS.group("methods", "txt"),
        [
            RESULTS.group("table", kind)
            for kind in ("tsv", "md", "tex")
            if SETTINGS.group_tests().predictions
        ],
        receipt=receipt("report"),
    resources:
        **needs("report"),
    params:
        made_from("report"),
    shell:
        "{JOB} {rule} {WHOLE} {threads}"
