GROUP_TABLES = "timecourses averages statistics clusters correlations brain_behaviour predictions training confusion"


rule group:
    """Test the group, and fill in the region-by-prediction table."""
    input:
        everyones(rules.readout.output),
        everyones([EACH.table("training"), EACH.table("confusion")]),
        rules.participants.output,
        rules.behaviour_tests.output if SETTINGS.study else [],
    output:
        [RESULTS.group(name) for name in GROUP_TABLES.split()],
        receipt=receipt("group"),
    resources:
        **needs("group"),
    params:
        made_from("group"),
    shell:
        "{JOB} {rule} {WHOLE} {threads}"
