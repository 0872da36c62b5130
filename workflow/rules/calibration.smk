rule calibrate:
    """Simulate one study of each scenario, without images."""
    output:
        RESULTS.part("calibration", "{item}"),
        receipt=receipt("calibrate", "{item}"),
    resources:
        **needs("calibrate"),
    params:
        made_from("calibrate"),
    shell:
        "{JOB} {rule} {wildcards.item} {threads}"


rule calibration:
    """Count each method's false ticks, and its power."""
    input:
        expand(rules.calibrate.output, item=items(PLAN, "calibrate")),
    output:
        RESULTS.group("calibration"),
        receipt=receipt("calibration"),
    resources:
        **needs("calibration"),
    params:
        made_from("calibration"),
    shell:
        "{JOB} {rule} {WHOLE} {threads}"


rule try_study:
    """Simulate one study at each point of the power grid."""
    output:
        RESULTS.part("power", "{item}"),
        receipt=receipt("try_study", "{item}"),
    resources:
        **needs("try_study"),
    params:
        made_from("try_study"),
    shell:
        "{JOB} {rule} {wildcards.item} {threads}"


rule power:
    """The chance of each tick, for planning a study."""
    input:
        expand(rules.try_study.output, item=items(PLAN, "try_study")),
    output:
        RESULTS.group("power"),
        RESULTS.page("power"),
        receipt=receipt("power"),
    resources:
        **needs("power"),
    params:
        made_from("power"),
    shell:
        "{JOB} {rule} {WHOLE} {threads}"
