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
